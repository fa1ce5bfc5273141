"""What git knows of the files that a project no longer has."""

from collections import Counter
from functools import cached_property, lru_cache
from pathlib import Path

from memtui.disk.files import run_git
from memtui.disk.view import Environment

MAX_COMMITS = 10_000  # That delete a file, counted from the newest.
MAX_COMMITS_COMPARED = 40  # In search of renames, for one state of the project.
MAX_RENAMES_FOLLOWED = 8

_COMMIT_MARK = "\x01"
_STAGED = ""  # It stands for the commit of a change that isn't committed yet.
# Nothing that a repository's configuration names may be run.
_PLAIN_NAMES = ("-z", "--no-ext-diff", "--no-textconv", "--no-relative")
_FIND_RENAMES = ("-M", "-l2000", "--diff-filter=R", "--name-status", *_PLAIN_NAMES)
_LIST_DELETED = ("--no-renames", "--diff-filter=D", "--name-only", *_PLAIN_NAMES)


class GitHistory:
    """The deletions and renames of one checkout. All paths are from its top.

    Nothing is read until it is asked for, and then only once.
    """

    def __init__(self, environment: Environment, top: Path) -> None:
        self._environment = environment
        self._top = top
        self._renames_by_commit: dict[str, dict[str, str]] = {}

    def _git(self, *arguments: str) -> str:
        return run_git(self._environment, self._top, *arguments) or ""

    @cached_property
    def _deleted(self) -> dict[str, str]:
        """The last commit that deleted or renamed each file, by the file's path, newest first."""
        head = self._git("rev-parse", "--verify", "--quiet", "HEAD").strip()
        if not head:
            return {}
        uncommitted = self._git("diff-index", "--cached", *_LIST_DELETED, head, "--")
        uncommitted += self._git("ls-files", "-z", "--deleted")
        deleted = dict.fromkeys(filter(None, uncommitted.split("\0")), _STAGED)
        variables = tuple(self._environment.env.items())
        for path, commit in _read_log(self._top, head, variables).items():
            deleted.setdefault(path, commit)
        return deleted

    @cached_property
    def _files_by_folder(self) -> dict[str, list[str]]:
        """The deleted files in and below each folder, the last deleted first."""
        files_by_folder: dict[str, list[str]] = {}
        for path in self._deleted:
            folder = path.rpartition("/")[0]
            while folder:
                files_by_folder.setdefault(folder, []).append(path)
                folder = folder.rpartition("/")[0]
        return files_by_folder

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        files_by_name: dict[str, list[str]] = {}
        for path in self._deleted:
            files_by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return files_by_name

    def had_file(self, path: str) -> bool:
        """Whether a file was once deleted from this path. There may be one there again."""
        return path in self._deleted

    def files_in(self, folder: str) -> list[str]:
        """Return the files that were once deleted from a folder, or from below it."""
        return self._files_by_folder.get(folder, [])

    def files_ending_in(self, tail: str) -> list[str]:
        """Return the deleted files whose last names are these, as in `api/user.ts`."""
        namesakes = self._files_by_name.get(tail.rpartition("/")[2], ())
        return [path for path in namesakes if path.endswith("/" + tail)]

    def find_new_path(self, path: str) -> str:
        """Follow a file or a folder through its renames to one that exists. Else return ""."""
        for _ in range(MAX_RENAMES_FOLLOWED):
            if self.had_file(path):
                path = self._renames_in(self._deleted[path]).get(path, "")
            elif self.files_in(path):
                path = self._find_new_folder(path)
            else:
                break
            if path and (self._top / path).exists():
                return path
        return ""

    def _find_new_folder(self, folder: str) -> str:
        """Return the folder that most of a folder's last files went to, under the same names."""
        files = self._files_by_folder[folder]
        commit = self._deleted[files[0]]
        last_files = [path for path in files if self._deleted[path] == commit]
        renames = self._renames_in(commit)
        new_folders: Counter[str] = Counter()
        for path in last_files:
            inner_path = path.removeprefix(folder)
            if renames.get(path, "").endswith(inner_path):
                new_folders[renames[path].removesuffix(inner_path)] += 1
        for new_folder, count in new_folders.items():
            if count > len(last_files) / 2:
                return new_folder
        return ""

    def _renames_in(self, commit: str) -> dict[str, str]:
        """Return the new path of each file that a commit renamed, by its old one."""
        if commit in self._renames_by_commit:
            return self._renames_by_commit[commit]
        if len(self._renames_by_commit) >= MAX_COMMITS_COMPARED:
            return {}
        if commit == _STAGED:
            listing = self._git("diff-index", "--cached", *_FIND_RENAMES, "HEAD", "--")
        else:
            listing = _compare_commit(self._top, commit, tuple(self._environment.env.items()))
        fields = listing.split("\0")  # Each rename has three: its score and its two paths.
        renames = dict(zip(fields[1::3], fields[2::3], strict=False))
        self._renames_by_commit[commit] = renames
        return renames


# A commit never changes, so these answers outlast any state of the project.

_Variables = tuple[tuple[str, str], ...]


@lru_cache(maxsize=2)
def _read_log(top: Path, head: str, variables: _Variables) -> dict[str, str]:
    """Return the last commit that deleted each file, by the file's path, newest first."""
    options = (f"--max-count={MAX_COMMITS}", f"--format={_COMMIT_MARK}%H", "--no-show-signature")
    environment = Environment(top, top, dict(variables))
    listing = run_git(environment, top, "log", *options, *_LIST_DELETED, head, "--") or ""
    commits: dict[str, str] = {}
    commit = ""
    for field in listing.split("\0"):
        field = field.lstrip("\n")
        if field.startswith(_COMMIT_MARK):
            commit = field.removeprefix(_COMMIT_MARK)
        elif field:
            commits.setdefault(field, commit)
    return commits


@lru_cache(maxsize=MAX_COMMITS_COMPARED)
def _compare_commit(top: Path, commit: str, variables: _Variables) -> str:
    environment = Environment(top, top, dict(variables))
    arguments = ("diff-tree", "-r", "--no-commit-id", *_FIND_RENAMES, commit, "--")
    return run_git(environment, top, *arguments) or ""
