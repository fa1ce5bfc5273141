"""Read what stands at a path right now, with no cache and no drafts."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from memtui.model import Blob, Refused

MAX_BYTES = 8 * 2**20
HEAD_BYTES = 2**20 + 4  # What is kept of a larger file: enough for any agent that cuts files.

_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH

# A path's mode, size, two times and inode, or None if nothing is there. It is a plain tuple for
# speed, since one is made for each path at each look for changes.
Stamp = tuple[int, int, int, int, int] | None


class File(NamedTuple):
    """A file's bytes and status, or the reason why it couldn't be read."""

    data: bytes = b""
    size: int = 0
    modified: float = 0
    error: str = ""
    owner: tuple[int, int] | None = None  # The user and the group.

    @property
    def text(self) -> str:
        """The bytes read as UTF-8, with a replacement character for each that is invalid."""
        return self.data.decode("utf-8", "replace")

    @property
    def is_whole(self) -> bool:
        """Whether `data` is all of the file. Of a very large one, it is only the start."""
        return self.size <= MAX_BYTES


def read_stamp(path: Path | str) -> Stamp:
    """Return a value that changes whenever the path's file does. A link isn't followed."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def mode_in(path_stamp: Stamp) -> int:
    """Return the file type and permissions that a stamp holds, or 0 if nothing was there."""
    if path_stamp is None:
        return 0
    return path_stamp[0]


def find_unprotected(path: Path) -> Path | None:
    """Return the path or a folder above it, if someone other than root owns it or may write it."""
    if os.name == "nt":
        return None
    for candidate in (path, *path.parents):
        try:
            status = candidate.stat()
        except OSError:
            continue
        if status.st_uid != 0 or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            return candidate
    return None


def read_blob(path: Path) -> Blob:
    """Return what stands at a path right now, not following a link.

    Raises `Refused` if that is no regular file or link, or can't be read whole.
    """
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return Blob(link=os.readlink(path))
    except (FileNotFoundError, NotADirectoryError):
        return Blob()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Refused(f"{path}: {cause}") from None
    file = read_file(path, status.st_mode)
    return blob_of_file(path, file, status.st_mode)


def blob_of_file(path: Path, file: File, mode: int) -> Blob:
    """Turn a file into a blob for a change. Raises `Refused` unless all of it was read."""
    if file.error or not file.is_whole:
        cause = file.error or f"it is over {MAX_BYTES // 2**20} MiB"
        raise Refused(f"{path} can't be changed safely: {cause}")
    return Blob(file.data, mode=stat.S_IMODE(mode), modified=file.modified, owner=file.owner)


def read_file(path: Path, mode: int) -> File:
    """Read a regular file, or the start of a very large one. A failure goes in its `error`.

    `mode` is what `lstat` gave for the path, or 0 if nothing is there.
    """
    if not mode:
        return File(error="no such file")
    if not stat.S_ISREG(mode):
        return File(error="it is not a regular file")
    try:
        with open(path, "rb", opener=_open_without_blocking) as stream:
            status = os.fstat(stream.fileno())
            byte_count = status.st_size if status.st_size <= MAX_BYTES else HEAD_BYTES
            data = stream.read(byte_count)
    except OSError as error:
        return File(error=describe_error(error))
    owner = (status.st_uid, status.st_gid)
    return File(data or b"", status.st_size, status.st_mtime, owner=owner)


def _open_without_blocking(name: str, flags: int) -> int:
    """Open a file so that it can't hang memtui, even if it has just become a pipe."""
    return os.open(name, flags | getattr(os, "O_NONBLOCK", 0))


def describe_error(error: OSError) -> str:
    """Return the system's words for an error, in lower case so that they fit in a sentence."""
    return (error.strerror or str(error)).lower()


def require_editable(path: Path) -> None:
    """Refuse a file whose text can't be replaced without harm, or against its owner's wish."""
    status = path.stat()
    if status.st_nlink > 1:
        raise Refused(f"{path} has hard links, which an atomic save would cut")
    is_writable = status.st_mode & _WRITE_PERMISSIONS and os.access(path, os.W_OK)
    if not is_writable:
        raise Refused(f"{path} is read-only")
