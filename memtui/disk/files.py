"""The project's files, less those that git ignores."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.disk.nearby import list_nearby
from memtui.disk.reading import read_blob
from memtui.disk.view import MAX_DEPTH, Environment
from memtui.model import Refused

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILES = 500_000
WIDE_DEPTH = 2  # How many levels of folders are listed in a start folder that is too wide.
_GIT_TIMEOUT_SECONDS = 20

# Git sets these for a hook, and they hold only in the folder that the hook started in.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")

# It lists cached, other and deleted files. Each entry is a tag, a space, the path and a NUL.
_LIST_TAGGED_FILES = ("ls-files", "-ztcod", "--exclude-standard")
_LIST_IGNORED = ("ls-files", "-zoi", "--directory", "--exclude-standard")
_ANY_ENTRY = ". ([^\0]+)\0"
_DELETED_ENTRY = "\0R ([^\0]+)"
_SUBMODULE_PATH = r"(?m)^\s*path\s*=\s*(.*\S)"

# The folder and the patterns of each `.gitignore` that applies, the deepest first.
_IgnoreFiles = tuple[tuple[str, "GitIgnoreSpec"], ...]


def run_git(environment: Environment, folder: Path, *arguments: str, stdin: str = "") -> str | None:
    """Run git in the folder and return its output, or None if it failed or isn't installed."""
    import subprocess

    # A repository's own configuration must not make git start a program.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    variables = dict(environment.env)
    for name in _SET_FOR_HOOKS:
        variables.pop(name, None)
    variables["GIT_ALLOW_PROTOCOL"] = ""  # A partial clone would fetch the objects that it lacks.
    try:
        process = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            input=os.fsencode(stdin),
            capture_output=True,
            timeout=_GIT_TIMEOUT_SECONDS,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    if process.returncode != 0:
        return None
    return os.fsdecode(process.stdout)


def _can_git_list(folder: Path) -> bool:
    """Whether a folder lies in a checkout, and git wouldn't stall there."""
    is_in_checkout = any(os.path.lexists(f"{above}/.git") for above in (folder, *folder.parents))
    return is_in_checkout and not _would_stall_git(folder)


def _would_stall_git(folder: Path) -> bool:
    """Whether a `.gitignore` in or above the folder is a pipe, on which git would wait for ever."""
    for above in (folder, *folder.parents):
        gitignore = above / ".gitignore"
        if os.path.exists(gitignore) and gitignore.is_fifo():
            return True
    return False


def ignored_among(environment: Environment, top: Path, paths: Iterable[Path]) -> set[Path]:
    """Return those of the paths that git ignores in the checkout at `top`. They needn't exist."""
    inside = [path for path in paths if path.is_relative_to(top)]
    folders = {path.parent for path in inside}
    if not inside or any(_would_stall_git(folder) for folder in folders):
        return set()
    stdin = "".join(f"{path.relative_to(top).as_posix()}\0" for path in inside)
    listing = run_git(environment, top, "check-ignore", "-z", "--stdin", stdin=stdin) or ""
    return {top / name for name in listing.split("\0") if name}


def is_unignored(environment: Environment, path: Path) -> bool:
    """Whether git tracks the file, or would offer to."""
    if not _can_git_list(path.parent):
        return False
    tracked_or_not_ignored = ("ls-files", "--cached", "--others", "--exclude-standard")
    only_this_file = f":(literal){path.name}"
    return bool(run_git(environment, path.parent, *tracked_or_not_ignored, "--", only_this_file))


def is_too_wide(environment: Environment) -> bool:
    """Whether the start folder is the home folder or one above it.

    Such a folder is no project, and may hold millions of files.
    """
    return environment.home.is_relative_to(environment.cwd)


def list_known_to_git(environment: Environment) -> list[str]:
    """List the project's files by asking git. The list is empty where git can't tell.

    Nearly all of its time is spent waiting, so it can run in a thread beside other work.
    """
    if is_too_wide(environment):
        return []
    return _list_with_git(environment, environment.cwd)[:MAX_FILES]


def list_files(environment: Environment, known_to_git: list[str]) -> list[str]:
    """Return the project's files: those known to git, or else all that a walk finds.

    The paths are from the start folder, in no order. One with a merge conflict is there repeatedly.
    """
    if known_to_git:
        return known_to_git
    max_depth = WIDE_DEPTH if is_too_wide(environment) else MAX_DEPTH
    return list(islice(_walk_folder(environment.cwd, max_depth), MAX_FILES))


def list_ignored_markdown(environment: Environment) -> list[str]:
    """List the Markdown files that git ignores, since agents read them all the same.

    In a folder that is ignored whole, only the nearest are found.
    """
    top = environment.cwd
    if is_too_wide(environment) or not _can_git_list(top):
        return []
    paths = (run_git(environment, top, *_LIST_IGNORED) or "").split("\0")
    folders = [path for path in paths if path.endswith("/")]
    paths += list_nearby(top, folders)
    return [path for path in paths if path.endswith((".md", ".mdc"))]


def _list_with_git(environment: Environment, top: Path) -> list[str]:
    """List the files that git tracks or would offer to, in nested repositories too."""
    if not _can_git_list(top):
        return []
    listing = run_git(environment, top, *_LIST_TAGGED_FILES) or ""
    deleted = set(re.findall(_DELETED_ENTRY, listing))
    submodules = set(re.findall(_SUBMODULE_PATH, _read_text_or_nothing(top / ".gitmodules")))
    paths = []
    for path in re.findall(_ANY_ENTRY, listing):
        is_repository = path[-1] == "/" or path in submodules  # Git gives one entry for all of it.
        if is_repository:
            folder = path.rstrip("/")
            if (top / folder / ".git").exists():
                for inner_path in _list_with_git(environment, top / folder):
                    paths.append(f"{folder}/{inner_path}")
        elif path not in deleted:
            paths.append(path)
    return paths


def _read_text_or_nothing(path: Path) -> str:
    """Return a file's text, which is empty if the file is absent, a link or unreadable."""
    try:
        data = read_blob(path).data or b""
    except Refused:
        return ""
    return data.decode("utf-8-sig", "replace")


def _walk_folder(
    top: Path, max_depth: int, folder: str = "", ignore_files: _IgnoreFiles = ()
) -> Iterator[str]:
    """Yield the files under a folder that no `.gitignore` leaves out. Links aren't followed.

    `folder` and the results are paths from `top`. A folder's path ends in a slash.
    `ignore_files` has the `.gitignore` files of the folders above, the deepest first.
    """
    try:
        with os.scandir(top / folder) as listing:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
    except OSError:
        return
    if ".gitignore" in entries:
        spec = parse_gitignore(_read_text_or_nothing(top / folder / ".gitignore"))
        ignore_files = ((folder, spec), *ignore_files)

    for name, is_folder in entries.items():
        path = folder + name
        if is_folder:
            path += "/"
        if name == ".git" or _is_ignored(path, ignore_files):
            continue
        if not is_folder:
            yield path
        elif path.count("/") <= max_depth:
            yield from _walk_folder(top, max_depth, path, ignore_files)


def _is_ignored(path: str, ignore_files: _IgnoreFiles) -> bool:
    """Whether the path is ignored. The deepest `.gitignore` with a pattern for it decides."""
    for folder, spec in ignore_files:
        # To pathspec, `include` means that an ignoring pattern matches. With no match, it is None.
        is_ignored = spec.check_file(path.removeprefix(folder)).include
        if is_ignored is not None:
            return is_ignored
    return False


def parse_gitignore(text: str) -> "GitIgnoreSpec":
    """Parse the text of a `.gitignore`, leaving out any line that is no valid pattern."""
    from pathspec import GitIgnoreSpec

    valid_lines = []
    for line in text.splitlines():
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            continue
        valid_lines.append(line)
    return GitIgnoreSpec.from_lines(valid_lines)
