"""A read-only view of the disk, with unsaved drafts laid over it.

A view remembers what it has read, so a plan sees each file once, and so it can tell later whether
anything that it looked at has changed.
"""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.disk.nearby import list_nearby
from memtui.disk.reading import (
    File,
    Stamp,
    blob_of_file,
    describe_error,
    mode_in,
    read_blob,
    read_file,
    read_stamp,
)
from memtui.model import Blob

MAX_DEPTH = 64
MAX_LINKS = 40
MAX_WALKED = 10_000
_MAX_RESOLVED_PARTS = 2 * MAX_DEPTH  # Links are resolved by recursion, which must end.

Kind = Literal["file", "folder", "absent", "broken", "special"]


class Environment(NamedTuple):
    """Where and how the agent would start."""

    cwd: Path
    home: Path
    env: Mapping[str, str]
    options: Mapping[str, str] = {}
    temporary: bool = False  # The demo, of which nothing outlives the run.
    clock: datetime | None = None  # A fixed time, for the demo's pictures.

    @property
    def state_folder(self) -> Path:
        """memtui's own folder, for history and drafts."""
        variables = ["XDG_STATE_HOME"]
        if os.name == "nt":
            variables.append("LOCALAPPDATA")
        for variable in variables:
            folder = self.env.get(variable, "")
            if os.path.isabs(folder):
                return Path(folder, "memtui")
        return self.home / ".local" / "state" / "memtui"


class _DiskCache:
    """What has been read, shared by a view and those that lay drafts over it.

    The keys are paths as text, since a `Path` is slow to hash and to compare.
    """

    def __init__(self) -> None:
        self.stamps: dict[str, Stamp] = {}
        self.real_paths: dict[str, Path] = {}
        self.locations: set[str] = set()  # Paths known to have no link among their folders.
        self.files: dict[str, File] = {}
        self.listings: dict[tuple[str, str], dict[str, Path]] = {}  # By path and real path.
        self.nested_names: dict[str, set[str]] = {}  # By start folder.
        self.listing_errors: dict[str, str] = {}  # For each folder that was listed; empty if none.


class DiskView:
    """The disk as it was when first read, and as it would be with the drafts saved.

    A path's *location* has the links in its folders resolved. Its *real* path has all resolved.
    """

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.cwd = environment.cwd
        self.home = environment.home
        self.env = environment.env
        self.now = environment.clock or datetime.now().astimezone()
        self.drafts: dict[Path, Blob] = {}
        self._draft_folders: set[Path] = set()  # All that lie above a drafted file.
        self._draft_children: dict[Path, dict[str, Path]] = {}
        self._drafts_change_links = False  # A draft is a link, or takes the place of one.
        self._replaced_links: set[Path] = set()
        self._real_paths_with_drafts: dict[Path, Path] = {}  # Other views share `_cache`.
        self._cache = _DiskCache()

    def with_drafts(
        self, drafts: Mapping[Path, Blob], environment: Environment | None = None
    ) -> "DiskView":
        """Return a new view of the same disk with more drafts over it, given by their locations."""
        view = DiskView(environment or self.environment)
        view._cache = self._cache
        for location, blob in {**self.drafts, **drafts}.items():
            view.add_draft(location, blob)
        return view

    def add_draft(self, location: Path, blob: Blob) -> None:
        """Lay a draft over this view, in place.

        Only the code that made the view may, since what others have worked out from it goes stale.
        """
        self.drafts[location] = blob
        self._real_paths_with_drafts = {}
        if stat.S_ISLNK(self._mode(location)):
            self._replaced_links.add(location)
        if blob.link or self._replaced_links:
            self._drafts_change_links = True
        # A drafted file brings the folders above it into being. A deletion doesn't.
        child = location
        folder = child.parent
        while folder != child:
            self._draft_children.setdefault(folder, {})[child.name] = child
            if blob.is_absent or folder in self._draft_folders:
                break
            self._draft_folders.add(folder)
            child = folder
            folder = child.parent

    def has_changed(self) -> bool:
        """Whether anything that was looked at is different on the disk now.

        A folder's new time alone counts only if that folder was listed.
        """
        # Other threads add stamps meanwhile. They can interrupt `list(….items())`, but not `copy`.
        for path, old_stamp in self._cache.stamps.copy().items():
            new_stamp = read_stamp(path)
            if new_stamp == old_stamp:
                continue
            # A folder that was only passed through, such as the home folder, may be busy.
            mode = mode_in(new_stamp)
            is_still_a_folder = stat.S_ISDIR(mode) and mode == mode_in(old_stamp)
            was_listed = path in self._cache.listing_errors  # It has an entry even with no error.
            if was_listed or not is_still_a_folder:
                return True
        return False

    @cached_property
    def repository(self) -> Path:
        """The top of the git checkout, or else the start folder."""
        return self.find_marked_root(self.cwd, [".git"])

    def main_checkout(self, top: Path) -> Path:
        """Return the main checkout of the worktree at `top`, or `top` itself if it is no worktree.

        A worktree's `.git` is a file that leads, by way of `commondir`, to the main one.
        """
        pointer = self.read(top / ".git").text.strip()
        if not pointer.startswith("gitdir:"):
            return top
        git_folder = normalize_path(top / pointer.removeprefix("gitdir:").strip())
        commondir = self.read(git_folder / "commondir").text.strip()
        main_git_folder = self.real(normalize_path(git_folder / commondir))
        if not commondir:
            return top
        if main_git_folder.name == ".git":
            return main_git_folder.parent
        return main_git_folder  # A bare repository.

    def find_marked_root(self, folder: Path, markers: Sequence[str]) -> Path:
        """Return the nearest folder from this one upwards that holds a marker, or else this one."""
        for candidate in (folder, *folder.parents):
            if any(self.exists(candidate / marker) for marker in markers):
                return candidate
        return folder

    def path(self, typed: str) -> Path:
        """Return the absolute path for one that starts from the start folder, or from `~/`."""
        if typed.startswith("~/"):
            return normalize_path(self.home / typed.removeprefix("~/"))
        return normalize_path(self.cwd / typed)

    def describe(self, path: Path) -> str:
        """Return a path for a message: from the start folder or the home folder, if it can be."""
        if path.is_relative_to(self.cwd):
            name = path.relative_to(self.cwd).as_posix()
            return f"./{name}" if name.startswith("~") else name
        if path.is_relative_to(self.home):
            return Path("~", path.relative_to(self.home)).as_posix()
        return path.as_posix()

    def folder_from_variable(self, variable: str, default: Path) -> Path:
        """Return the folder that an environment variable names, or the default if it is empty."""
        value = self.env.get(variable)
        if not value:
            return default
        return normalize_path(self.cwd / value)

    def _mode(self, path: Path) -> int:
        """Return the path's own mode on the disk, or 0 if it is absent, and keep its stamp."""
        if self._replaced_links and not self._replaced_links.isdisjoint(path.parents):
            return 0  # On the disk it is reached by a link, which a draft takes away.
        stamps = self._cache.stamps
        name = str(path)
        if name not in stamps:
            stamps[name] = read_stamp(name)
        return mode_in(stamps[name])

    def location(self, path: Path) -> Path:
        """Return the path with links resolved in its folders, but not in its own name."""
        if str(path) in self._cache.locations or not path.name:  # The disk's root has no name.
            return path
        folder = path.parent
        real_folder = self.real(folder)
        if str(real_folder) == str(folder):
            return path
        return real_folder / path.name

    def real(self, path: Path) -> Path:
        """Return the path with every link resolved, drafted ones included."""
        if not self._drafts_change_links:
            return self._real_on_disk(path)
        return self._real_with_drafts(path, MAX_LINKS)

    def _real_with_drafts(self, path: Path, links_left: int) -> Path:
        """Resolve links one by one. An answer is kept unless a link has led to the question."""
        if links_left < MAX_LINKS:
            return self._resolve_drafted(path, links_left)
        real = self._real_paths_with_drafts.get(path)
        if real is None:
            real = self._resolve_drafted(path, links_left)
            self._real_paths_with_drafts[path] = real
        return real

    def _resolve_drafted(self, path: Path, links_left: int) -> Path:
        if path.parent == path or len(path.parts) > _MAX_RESOLVED_PARTS:
            return path
        if str(path) not in self._cache.locations:
            path = self._real_with_drafts(path.parent, links_left) / path.name
        may_be_a_link = path in self.drafts or stat.S_ISLNK(self._mode(path))
        link = self.blob(path).link if may_be_a_link else ""
        if not link or not links_left:
            return path
        return self._real_with_drafts(normalize_path(path.parent / link), links_left - 1)

    def _real_on_disk(self, path: Path) -> Path:
        """Return the path with the disk's links resolved. A very deep path is left as it is."""
        real = self._cache.real_paths.get(str(path))
        if real is not None:
            return real
        if len(path.parts) > _MAX_RESOLVED_PARTS:
            return path
        real = self.location(path)
        if stat.S_ISLNK(self._mode(real)):
            real = Path(os.path.realpath(real))
        self._cache.real_paths[str(path)] = real
        return real

    def kind(self, path: Path) -> Kind:
        """Say what the path leads to, drafts included. "broken" is a link that leads nowhere."""
        real = self.real(path)
        # Most views have no drafts, and are spared the look-ups.
        if self.drafts and real in self._draft_folders:
            return "folder"
        if self.drafts and real in self.drafts:
            if self.drafts[real].data is not None:
                return "file"
        else:
            mode = self._mode(real)
            if stat.S_ISREG(mode):
                return "file"
            if stat.S_ISDIR(mode):
                return "folder"
            if stat.S_ISLNK(mode):  # Only a loop of links is still a link once resolved.
                return "broken"
            if mode:
                return "special"
        # Nothing is at the real path, or a draft deletes it.
        is_link = str(real) != str(path) and real != self.location(path)
        return "broken" if is_link else "absent"

    def is_link(self, path: Path) -> bool:
        """Whether the path's own name is a link, whatever its folders are."""
        return self.real(path) != self.location(path)

    def is_link_loop(self, link: Path) -> bool:
        """Whether a broken link goes round in a circle, rather than to nothing."""
        # A link to nothing resolves to an absent path, but a loop resolves to a link again.
        return self.kind(self.real(link)) == "broken"

    def exists(self, path: Path) -> bool:
        """Whether anything stands at the path, even a broken link."""
        return self.kind(path) != "absent"

    def is_file(self, path: Path) -> bool:
        return self.kind(path) == "file"

    def read(self, path: Path) -> File:
        """Return the file that the path leads to: its draft, or else what was first read of it."""
        real = self.real(path)
        if self.drafts and real in self.drafts:
            draft = self.drafts[real]
            if draft.data is None:
                return File(error="no such file or directory")
            return File(draft.data, len(draft.data), draft.modified or self.now.timestamp())
        file = self._cache.files.get(str(real))
        if file is None:
            file = read_file(real, self._mode(real))
            self._cache.files[str(real)] = file
        return file

    def blob(self, location: Path) -> Blob:
        """Return what a change to this location would replace: bytes, a link or nothing."""
        if location in self.drafts:
            return self.drafts[location]
        mode = self._mode(location)
        if not mode:
            return Blob()
        if stat.S_ISLNK(mode):
            return read_blob(location)
        return blob_of_file(location, self.read(location), mode)

    def children(self, folder: Path) -> list[Path]:
        """Return what the folder holds, drafts included, in byte order.

        A folder that can't be listed has no children, and `listing_error` says why.
        """
        real = self.real(folder)
        on_disk = self._children_on_disk(folder, real)
        if not self.drafts or real not in self._draft_children:
            return list(on_disk.values())

        drafted = self._draft_children[real]
        names = on_disk.keys() | drafted.keys()
        names.discard("")  # A path with no name of its own is no child.
        for name, location in drafted.items():
            is_deleted = location in self.drafts and self.drafts[location].is_absent
            if is_deleted:
                names.discard(name)
        return [on_disk.get(name) or folder / name for name in sorted(names, key=os.fsencode)]

    def _children_on_disk(self, folder: Path, real: Path) -> dict[str, Path]:
        """Return the folder's children by name, leaving drafts aside. It is listed only once."""
        listings = self._cache.listings
        key = (str(folder), str(real))  # A drafted link can make one path lead to another folder.
        if key not in listings:
            listings[key] = {name: folder / name for name in self._list_names(real)}
            if real == folder:
                self._cache.locations.update(map(str, listings[key].values()))
        return listings[key]

    def _list_names(self, real_folder: Path) -> list[str]:
        """List a folder's names in byte order, and record whether that failed."""
        if not stat.S_ISDIR(self._mode(real_folder)):
            return []
        try:
            names = sorted(os.listdir(real_folder), key=os.fsencode)
        except OSError as error:
            self._cache.listing_errors[str(real_folder)] = describe_error(error)
            return []
        self._cache.listing_errors[str(real_folder)] = ""
        return names

    def nested_names(self) -> set[str]:
        """Return the names that the nearest subfolders hold, without drafts. None is watched."""
        key = str(self.cwd)
        if key not in self._cache.nested_names:
            paths = list_nearby(self.cwd, [""])
            names = {path.rpartition("/")[2] for path in paths if "/" in path}
            self._cache.nested_names[key] = names
        return self._cache.nested_names[key]

    def listing_error(self, folder: Path) -> str:
        """Say why `children` couldn't list the folder. It is empty if no attempt has failed."""
        return self._cache.listing_errors.get(str(self.real(folder)), "")

    def walk(self, top: Path) -> Iterator[Path]:
        """Yield all but the folders under `top`, depth first. Links are followed.

        No folder is entered twice, however many links lead to it.
        A folder itself is yielded only if it couldn't be listed, or lies past a limit.
        """
        visited = {self.real(top)}
        pending = list(reversed(self.children(top)))
        if not pending and self.listing_error(top):
            pending = [top]  # The loop then yields it, like any folder that can't be listed.
        while pending:
            path = pending.pop()
            if self.kind(path) != "folder":
                yield path
                continue
            real = self.real(path)
            if real in visited and path != top:
                continue
            visited.add(real)
            depth = len(path.parts) - len(top.parts)
            if depth > MAX_DEPTH or len(visited) > MAX_WALKED:
                yield path
                continue
            children = self.children(path)
            if self.listing_error(path):
                yield path
            pending += reversed(children)


def normalize_path(path: Path) -> Path:
    """Return the path without `.` and `..`, and with links left as they are."""
    return Path(os.path.normpath(path))
