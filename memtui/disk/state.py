"""memtui's own folder: private, versioned JSON records. docs/safety.md gives the formats."""

import base64
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memtui.disk.view import Environment
from memtui.model import Blob, Refused

VERSION = 1
PRIVATE_FILE_MODE = 0o600
_PRIVATE_FOLDER_MODE = 0o700
_LOCK_TIMEOUT_SECONDS = 15

Record = dict[str, Any]


def blob_to_json(blob: Blob) -> Record:
    """Return a record of the blob's fields, with its bytes in Base64."""
    record = blob._asdict()
    if blob.data is not None:
        record["data"] = base64.b64encode(blob.data).decode()
    return record


def blob_from_json(record: Record) -> Blob:
    """Rebuild a blob from the record that `blob_to_json` made of it."""
    data = None
    if record["data"] is not None:
        data = base64.b64decode(record["data"], validate=True)
    owner = None
    if record.get("owner"):
        owner = tuple(record["owner"])
    return Blob(data, record["link"], record["mode"], record["modified"], owner)


def write_new_file(path: Path, data: bytes, mode: int) -> None:
    """Create a file that mustn't exist yet, and don't return before its bytes are on the disk."""

    def open_with_mode(name: str, flags: int) -> int:
        return os.open(name, flags, mode)

    with open(path, "xb", opener=open_with_mode) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def sync_folder(folder: Path) -> None:
    """Flush the folder's list of names to the disk, so that a rename outlasts a power cut."""
    with suppress(OSError):  # Windows and some file systems can't, and needn't.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


class StateFolder:
    """The records in memtui's own folder. A record's name is its path from there."""

    def __init__(self, environment: Environment) -> None:
        self.path = environment.state_folder

    def make_folder(self, folder: Path) -> None:
        """Make memtui's own folder and this one in it, both private, unless they exist."""
        self.path.mkdir(_PRIVATE_FOLDER_MODE, parents=True, exist_ok=True)
        folder.mkdir(_PRIVATE_FOLDER_MODE, exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other copies of memtui out. The system drops the lock if this one dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / "lock", timeout=_LOCK_TIMEOUT_SECONDS, mode=PRIVATE_FILE_MODE)
        try:
            self.make_folder(self.path)
            lock.acquire()
        except Timeout:
            raise Refused("another memtui is still saving; try again") from None
        except OSError as error:
            raise Refused(
                f"{self.path} can't hold the undo history ({error.strerror}), so nothing was "
                "written. Set XDG_STATE_HOME to a folder that can"
            ) from None
        try:
            yield
        finally:
            lock.release()

    def list_records(self, folder: str) -> list[str]:
        """Return the names of the records in a folder, in order."""
        try:
            file_names = os.listdir(self.path / folder)
        except OSError:
            return []
        return sorted(f"{folder}/{name}" for name in file_names if name.endswith(".json"))

    def load(self, name: str) -> Record | None:
        """Return the record, or None if it is absent, damaged or from a later memtui.

        A file that can't be understood is left alone.
        """
        try:
            record = json.loads((self.path / name).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        if not isinstance(record, dict) or record.get("version") != VERSION:
            return None
        return record

    def save(self, name: str, record: Record) -> None:
        """Store the record with its version, whole or not at all, by renaming a temporary file."""
        path = self.path / name
        self.make_folder(path.parent)
        staged = path.with_suffix(f".{os.getpid()}.tmp")
        try:
            staged.unlink(missing_ok=True)
            data = json.dumps({"version": VERSION} | record).encode()
            write_new_file(staged, data, PRIVATE_FILE_MODE)
            os.replace(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        sync_folder(path.parent)

    def rename(self, old: str, new: str) -> None:
        """Give a record another name in one step, and see that this reaches the disk."""
        new_path = self.path / new
        self.make_folder(new_path.parent)
        os.replace(self.path / old, new_path)
        sync_folder(new_path.parent)

    def remove(self, name: str) -> None:
        """Delete the record, if it exists."""
        (self.path / name).unlink(missing_ok=True)

    def find_surplus(self, folder: str, max_count: int, max_bytes: int) -> list[str]:
        """Return the folder's oldest records, past either limit. The newest is never among them."""
        try:
            statuses = {name: (self.path / name).stat() for name in self.list_records(folder)}
        except OSError:
            return []

        def time_then_name(name: str) -> tuple[int, str]:
            return statuses[name].st_mtime_ns, name

        newest_first = sorted(statuses, key=time_then_name, reverse=True)
        surplus = []
        total_bytes = 0
        for count, name in enumerate(newest_first, start=1):
            total_bytes += statuses[name].st_size
            is_past_a_limit = count > max_count or total_bytes > max_bytes
            if is_past_a_limit and count > 1:
                surplus.append(name)
        return surplus
