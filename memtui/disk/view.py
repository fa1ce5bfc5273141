"""A read-only view of the disk, with unsaved drafts laid over it.

A view remembers what it has read, so a plan sees each file once, and so it can tell later whether
anything that it looked at has changed.
"""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.model import Blob, Refused

MAX_BYTES = 8 * 2**20
HEAD_BYTES = 2**20 + 4  # What is kept of a larger file: enough for any agent that cuts files.
MAX_DEPTH = 64
MAX_LINKS = 40
MAX_WALKED = 10_000

Kind = Literal["file", "folder", "absent", "broken", "special"]
Stamp = tuple[int, int, int, int, int] | None


class Environment(NamedTuple):
    """Where and how the agent would start."""

    cwd: Path
    home: Path
    env: Mapping[str, str]
    options: Mapping[str, str] = {}
    temporary: bool = False  # The demo, of which nothing outlives the run.
    clock: datetime | None = None  # A fixed time, for the demo's pictures.

    @property
    def state(self) -> Path:
        """memtui's own folder, for history and drafts."""
        for variable in ("XDG_STATE_HOME", *(["LOCALAPPDATA"] if os.name == "nt" else [])):
            if os.path.isabs(self.env.get(variable, "")):
                return Path(self.env[variable], "memtui")
        return self.home / ".local" / "state" / "memtui"


class File(NamedTuple):
    data: bytes = b""
    size: int = 0
    modified: float = 0
    error: str = ""
    owner: tuple[int, int] | None = None

    @property
    def text(self) -> str:
        return self.data.decode("utf-8", "replace")

    @property
    def whole(self) -> bool:
        return self.size <= MAX_BYTES


def stamp(path: Path | str) -> Stamp:
    try:
        return _stamp(os.lstat(path))
    except (OSError, ValueError):
        return None


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def read_blob(path: Path) -> Blob:
    """What stands at a path right now, not following a link."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return Blob(link=os.readlink(path))
    except (FileNotFoundError, NotADirectoryError):
        return Blob()
    except (OSError, ValueError) as error:
        raise Refused(f"{path}: {getattr(error, 'strerror', error)}") from None
    return _blob(path, _read(path, status.st_mode), status.st_mode)


def require_editable(path: Path) -> None:
    """Refuse a file whose text can't be replaced without harm, or against its owner's wish."""
    status = path.stat()
    if status.st_nlink > 1:
        raise Refused(f"{path} has hard links, which an atomic save would cut")
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise Refused(f"{path} is read-only")


def _blob(path: Path, file: File, mode: int) -> Blob:
    if file.error or not file.whole:
        cause = file.error or f"it is over {MAX_BYTES >> 20} MiB"
        raise Refused(f"{path} can't be changed safely: {cause}")
    return Blob(file.data, mode=stat.S_IMODE(mode), modified=file.modified, owner=file.owner)


def _read(path: Path, mode: int) -> File:
    if not stat.S_ISREG(mode):
        return File(error="it is not a regular file" if mode else "no such file")
    try:
        with open(path, "rb", opener=_open_without_blocking) as stream:
            status = os.fstat(stream.fileno())
            data = stream.read(status.st_size if status.st_size <= MAX_BYTES else HEAD_BYTES)
        owner = (status.st_uid, status.st_gid)
        return File(data or b"", status.st_size, status.st_mtime, owner=owner)
    except OSError as error:
        return File(error=(error.strerror or str(error)).lower())


def _open_without_blocking(name: str, flags: int) -> int:
    """In case the file has just become a pipe."""
    return os.open(name, flags | getattr(os, "O_NONBLOCK", 0))


class _Seen:
    """What has been read, shared by a view and those that lay drafts over it."""

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self.reals: dict[Path, Path] = {}
        self.plain: set[Path] = set()  # Known to have no link among their folders.
        self.files: dict[Path, File] = {}
        self.listings: dict[Path, dict[str, Path]] = {}
        self.errors: dict[Path, str] = {}  # For each folder that was listed; empty if none.


class DiskView:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.cwd, self.home, self.env = environment.cwd, environment.home, environment.env
        self.now = environment.clock or datetime.now().astimezone()
        self.drafts: dict[Path, Blob] = {}
        self._draft_folders: set[Path] = set()
        self._draft_children: dict[Path, dict[str, Path]] = {}
        self._draft_relinks = False  # A draft is a link, or takes the place of one.
        self._seen = _Seen()

    def under(
        self, drafts: Mapping[Path, Blob], environment: Environment | None = None
    ) -> "DiskView":
        """The same disk with more drafts over it. Their paths are locations."""
        view = DiskView(environment or self.environment)
        view._seen = self._seen
        for location, blob in {**self.drafts, **drafts}.items():
            view.lay(location, blob)
        return view

    def lay(self, location: Path, blob: Blob) -> None:
        """Add a draft in place. Only the maker of a view may, or plans made from it go stale."""
        self.drafts[location] = blob
        if blob.link or stat.S_ISLNK(self._mode(location)):
            self._draft_relinks = True
        while (folder := location.parent) != location:
            self._draft_children.setdefault(folder, {})[location.name] = location
            if blob.absent or folder in self._draft_folders:
                break
            self._draft_folders.add(location := folder)

    def changed(self) -> bool:
        """Whether anything that was looked at is different now."""
        # Other threads add stamps meanwhile. They can interrupt `list(….items())`, but not `copy`.
        for path, was in self._seen.stamps.copy().items():
            now = stamp(path)
            # A folder that was only passed through, such as the home folder, may be busy.
            passed = was and now and was[0] == now[0] and stat.S_ISDIR(now[0])
            if now != was and (not passed or path in self._seen.errors):
                return True
        return False

    @property
    def repository(self) -> Path:
        """The top of the git checkout, or else the start folder."""
        return self.marked_root(self.cwd, [".git"])

    def main_checkout(self, top: Path) -> Path:
        """A worktree's `.git` is a file that leads, by way of `commondir`, to the main one."""
        pointer = self.read(top / ".git").text.strip()
        if not pointer.startswith("gitdir:"):
            return top
        own = normal(top / pointer.removeprefix("gitdir:").strip())
        common = self.read(own / "commondir").text.strip()
        shared = self.real(normal(own / common))
        return top if not common else shared.parent if shared.name == ".git" else shared

    def marked_root(self, folder: Path, markers: Sequence[str]) -> Path:
        """The nearest folder from this one upwards that holds a marker, or else this one."""
        marked = (f for f in (folder, *folder.parents) if any(self.exists(f / m) for m in markers))
        return next(marked, folder)

    def path(self, typed: str) -> Path:
        """What a path from the start folder, or from `~/`, stands for."""
        return normal(self.home / typed[2:] if typed.startswith("~/") else self.cwd / typed)

    def folder_from(self, variable: str, default: Path) -> Path:
        return normal(self.cwd / self.env[variable]) if self.env.get(variable) else default

    def _mode(self, path: Path) -> int:
        stamps = self._seen.stamps
        if path not in stamps:
            stamps[path] = stamp(path)
        found = stamps[path]
        return found[0] if found else 0

    def location(self, path: Path) -> Path:
        """The path with links resolved in its folders, but not in its own name."""
        if path in self._seen.plain:
            return path
        parent = path.parent
        real = self.real(parent) if parent != path else parent
        return path if real == parent else real / path.name

    def real(self, path: Path) -> Path:
        """The path with every link resolved, drafted ones included."""
        if not self._draft_relinks:
            return self._real_on_disk(path)
        for _ in range(MAX_LINKS):
            path = self.location(path)
            if path not in self.drafts and self._real_on_disk(path) == path:
                break
            link = self.blob(path).link
            if not link:
                break
            path = normal(path.parent / link)
        return path

    def _real_on_disk(self, path: Path) -> Path:
        if (real := self._seen.reals.get(path)) is None:
            if len(path.parts) > MAX_DEPTH * 2:
                return path
            location = self.location(path)
            is_link = stat.S_ISLNK(self._mode(location))
            real = self._seen.reals[path] = (
                Path(os.path.realpath(location)) if is_link else location
            )
        return real

    def kind(self, path: Path) -> Kind:
        real = self.real(path)
        if self.drafts and real in self._draft_folders:
            return "folder"
        if self.drafts and real in self.drafts:
            if self.drafts[real].data is not None:
                return "file"
        elif stat.S_ISREG(mode := self._mode(real)):
            return "file"
        elif stat.S_ISDIR(mode):
            return "folder"
        elif mode:
            return "broken" if stat.S_ISLNK(mode) else "special"
        return "absent" if real == self.location(path) else "broken"

    def loops(self, link: Path) -> bool:
        """Whether a broken link goes round in a circle, rather than to nothing."""
        return self.kind(self.real(link)) == "broken"

    def exists(self, path: Path) -> bool:
        return self.kind(path) != "absent"

    def is_file(self, path: Path) -> bool:
        return self.kind(path) == "file"

    def read(self, path: Path) -> File:
        real = self.real(path)
        if blob := self.drafts.get(real):
            if blob.data is None:
                return File(error="no such file or directory")
            return File(blob.data, len(blob.data), blob.modified or self.now.timestamp())
        if (file := self._seen.files.get(real)) is None:
            file = self._seen.files[real] = _read(real, self._mode(real))
        return file

    def blob(self, location: Path) -> Blob:
        """What a change to this location would replace."""
        if location in self.drafts:
            return self.drafts[location]
        mode = self._mode(location)
        if stat.S_ISLNK(mode):
            return read_blob(location)
        return _blob(location, self.read(location), mode) if mode else Blob()

    def children(self, folder: Path) -> list[Path]:
        """In byte order. A folder that can't be listed has none, and `listing_error` says why."""
        real, listings = self.real(folder), self._seen.listings
        if folder not in listings:
            names = []
            if stat.S_ISDIR(self._mode(real)):
                try:
                    names = sorted(os.listdir(real), key=os.fsencode)
                    self._seen.errors[real] = ""
                except OSError as error:
                    self._seen.errors[real] = (error.strerror or str(error)).lower()
            listings[folder] = {name: folder / name for name in names}
            if real == folder:
                self._seen.plain.update(listings[folder].values())
        found = listings[folder]
        if not (drafted := self._draft_children.get(real)):
            return list(found.values())
        gone = {name for name, p in drafted.items() if p in self.drafts and self.drafts[p].absent}
        names = sorted((found.keys() | drafted.keys()) - gone - {""}, key=os.fsencode)
        return [found.get(name) or folder / name for name in names]

    def listing_error(self, folder: Path) -> str:
        return self._seen.errors.get(self.real(folder), "")

    def walk(self, top: Path) -> Iterator[Path]:
        """Everything under a folder, depth first, following links once.

        A folder is given only if it couldn't be entered.
        """
        visited = {self.real(top)}
        pending = self.children(top)[::-1] or ([top] if self.listing_error(top) else [])
        while pending:
            path = pending.pop()
            if self.kind(path) != "folder":
                yield path
            elif path == top or self.real(path) not in visited:
                visited.add(self.real(path))
                far = len(path.parts) - len(top.parts) > MAX_DEPTH or len(visited) > MAX_WALKED
                inside = [] if far else self.children(path)
                if far or self.listing_error(path):
                    yield path
                pending += inside[::-1]


def normal(path: Path) -> Path:
    """Without `.` and `..`, and with links left as they are."""
    return Path(os.path.normpath(path))
