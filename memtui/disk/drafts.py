"""Where a draft waits out a crash. While a process has it open, no other can take it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from memtui.disk.state import Record, StateFolder, write_new

MAX_DRAFTS = 50
MAX_BYTES = 32 * 2**20


class DraftSlot:
    def __init__(self, state: StateFolder, name: str = "") -> None:
        self._state = state
        self.name = name or f"drafts/{os.urandom(6).hex()}.json"
        stem = Path(self.name).stem
        self._folder = state.path / "editing" / stem  # For the lock, and an editor's copy.
        self._lock = FileLock(self._folder / ".lock", mode=0o600, thread_local=False)

    def claim(self) -> bool:
        """False if another process has it. The system drops a lock when its process dies."""
        if not self._lock.is_locked:
            for folder in (self._folder.parent, self._folder):
                self._state.make(folder)
            with suppress(TimeoutError):
                self._lock.acquire(blocking=False)
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release(force=True)

    def load(self) -> Record:
        return self._state.load(self.name) or {}

    def save(self, record: Record) -> None:
        is_new = not (self._state.path / self.name).exists()
        self.claim()
        self._state.save(self.name, record)
        for name in self._state.surplus("drafts", MAX_DRAFTS, MAX_BYTES) if is_new else ():
            if (oldest := DraftSlot(self._state, name)).claim():
                oldest.remove()

    def copy_path(self, name: str) -> Path:
        return self._folder / Path(name).name

    def write_copy(self, name: str, data: bytes) -> Path:
        self.claim()
        (path := self.copy_path(name)).unlink(missing_ok=True)
        write_new(path, data, 0o600)
        return path

    def remove(self) -> None:
        if self._lock.is_locked:
            self._state.remove(self.name)
            self.release()
            shutil.rmtree(self._folder, ignore_errors=True)


def abandoned(state: StateFolder, project: Path) -> Iterator[DraftSlot]:
    """The project's drafts that no process has, each claimed until the next is asked for."""
    for name in state.names("drafts"):
        slot = DraftSlot(state, name)
        with suppress(OSError):
            if Path(str(slot.load().get("project"))) == project and slot.claim():
                yield slot
                slot.release()
