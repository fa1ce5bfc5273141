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
Record = dict[str, Any]


def blob_to_json(blob: Blob) -> Record:
    data = None if blob.data is None else base64.b64encode(blob.data).decode()
    return blob._asdict() | {"data": data}


def blob_from_json(record: Record) -> Blob:
    data = None if record["data"] is None else base64.b64decode(record["data"], validate=True)
    owner = tuple(record["owner"]) if record.get("owner") else None
    return Blob(data, record["link"], record["mode"], record["modified"], owner)


def write_new(path: Path, data: bytes, mode: int) -> None:
    """Create a file, and don't return before its bytes are on the disk."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some file systems can't, and needn't.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


class StateFolder:
    def __init__(self, environment: Environment) -> None:
        self.path = environment.state

    def make(self, folder: Path) -> None:
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other copies of memtui out. The system drops the lock if this one dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / "lock", timeout=15, mode=0o600)
        try:
            self.make(self.path)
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

    def names(self, folder: str) -> list[str]:
        """The records in a folder, in order of name."""
        try:
            found = os.listdir(self.path / folder)
        except OSError:
            return []
        return sorted(f"{folder}/{name}" for name in found if name.endswith(".json"))

    def load(self, name: str) -> Record | None:
        """None if it is absent, damaged or from a later memtui. Such a file is left alone."""
        try:
            record = json.loads((self.path / name).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        return record if isinstance(record, dict) and record.get("version") == VERSION else None

    def save(self, name: str, record: Record) -> None:
        path = self.path / name
        self.make(path.parent)
        staged = path.with_suffix(f".{os.getpid()}.tmp")
        try:
            staged.unlink(missing_ok=True)
            write_new(staged, json.dumps({"version": VERSION} | record).encode(), 0o600)
            os.replace(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        sync_folder(path.parent)

    def rename(self, old: str, new: str) -> None:
        self.make((self.path / new).parent)
        os.replace(self.path / old, self.path / new)
        sync_folder((self.path / new).parent)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def surplus(self, folder: str, count: int, size: int) -> list[str]:
        """The oldest records, past either bound. The newest is never among them."""
        found = []
        with suppress(OSError):
            statuses = {name: (self.path / name).stat() for name in self.names(folder)}
            names = sorted(statuses, key=lambda name: (statuses[name].st_mtime_ns, name))
            for rank, name in enumerate(reversed(names)):
                size -= statuses[name].st_size
                if rank and (rank >= count or size < 0):
                    found.append(name)
        return found
