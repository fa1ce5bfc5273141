"""The project's files, less those that git ignores."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.disk.view import MAX_DEPTH, Environment, read_blob
from memtui.model import Refused

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILES = 500_000
WIDE_DEPTH = 2
_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]

# Git sets these for a hook, and they hold only in the folder that the hook started in.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def git(environment: Environment, folder: Path, *arguments: str, given: str = "") -> str | None:
    """Git's output, or None if it failed or isn't installed."""
    import subprocess

    # A repository's own configuration must not make git start a program.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={k: v for k, v in environment.env.items() if k not in _SET_FOR_HOOKS},
            input=os.fsencode(given),
            capture_output=True,
            timeout=20,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def _would_stall_git(folder: Path) -> bool:
    """Git would wait for ever on a `.gitignore` that is a pipe."""
    files = (above / ".gitignore" for above in (folder, *folder.parents))
    return any(path.is_fifo() for path in filter(os.path.exists, files))


def ignored_among(environment: Environment, top: Path, paths: Iterable[Path]) -> set[Path]:
    """Those of the files that git ignores. They needn't exist."""
    inside = [path for path in paths if path.is_relative_to(top)]
    if not inside or any(map(_would_stall_git, {path.parent for path in inside})):
        return set()
    given = "".join(f"{path.relative_to(top).as_posix()}\0" for path in inside)
    listing = git(environment, top, "check-ignore", "-z", "--stdin", given=given) or ""
    return {top / name for name in listing.split("\0") if name}


def is_unignored(environment: Environment, path: Path) -> bool:
    """Whether git tracks the file, or would offer to."""
    listing = ("ls-files", "-co", "--exclude-standard", "--", f":(literal){path.name}")
    return not _would_stall_git(path.parent) and bool(git(environment, path.parent, *listing))


def is_too_wide(environment: Environment) -> bool:
    """The home folder, or one above it, is no project, and may hold millions of files."""
    return environment.home.is_relative_to(environment.cwd)


def list_files(environment: Environment) -> list[str]:
    """Paths from the start folder, in no order. One with a merge conflict is there repeatedly."""
    top, is_wide = environment.cwd, is_too_wide(environment)
    known = [] if is_wide else list(islice(_from_git(environment, top), MAX_FILES))
    return known or list(
        islice(_walk(top, "", (), WIDE_DEPTH if is_wide else MAX_DEPTH), MAX_FILES)
    )


def _from_git(environment: Environment, top: Path) -> Iterator[str]:
    if _would_stall_git(top):
        return
    listing = git(environment, top, "ls-files", "-ztcod", "--exclude-standard") or ""
    deleted = set(re.findall("\0R ([^\0]+)", listing))
    modules = set(re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", _text(top / ".gitmodules")))
    for path in re.findall(". ([^\0]+)\0", listing):
        if path[-1] == "/" or path in modules:  # A repository within this one is one entry.
            folder = path.rstrip("/")
            if (top / folder / ".git").exists():
                yield from (f"{folder}/{inner}" for inner in _from_git(environment, top / folder))
        elif path not in deleted:
            yield path


def _text(path: Path) -> str:
    try:
        return (read_blob(path).data or b"").decode("utf-8-sig", "replace")
    except Refused:
        return ""


def _walk(top: Path, prefix: str, ignores: _Ignores, depth: int) -> Iterator[str]:
    try:
        with os.scandir(top / prefix) as listing:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
    except OSError:
        return
    if ".gitignore" in entries:
        ignores = ((prefix, ignore_spec(_text(top / prefix / ".gitignore"))), *ignores)
    for name, is_folder in entries.items():
        path = prefix + name + "/" * is_folder
        verdicts = (spec.check_file(path[len(base) :]).include for base, spec in ignores)
        if name == ".git" or next((v for v in verdicts if v is not None), False):
            continue
        if not is_folder:
            yield path
        elif path.count("/") <= depth:
            yield from _walk(top, path, ignores, depth)


def ignore_spec(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(valid, text.splitlines()))
