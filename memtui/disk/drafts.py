"""Where a draft waits out a crash. While a process has it open, no other can take it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from memtui.disk.state import PRIVATE_FILE_MODE, Record, StateFolder, write_new_file

MAX_DRAFTS = 50
MAX_BYTES = 32 * 2**20


class DraftSlot:
    """One draft's place in memtui's own folder: its record, its lock, and a copy for an editor."""

    def __init__(self, state: StateFolder, name: str = "") -> None:
        """Refer to the slot of the record with this name, or with no name to a new, random one."""
        self._state = state
        self.name = name or f"drafts/{os.urandom(6).hex()}.json"
        stem = Path(self.name).stem
        self._folder = state.path / "editing" / stem  # For the lock, and an editor's copy.
        self._lock = FileLock(self._folder / ".lock", mode=PRIVATE_FILE_MODE, thread_local=False)

    def claim(self) -> bool:
        """Try to lock the slot for this process, and return False if another has it.

        The system drops a lock when its process dies.
        """
        if not self._lock.is_locked:
            self._state.make_folder(self._folder.parent)
            self._state.make_folder(self._folder)
            with suppress(TimeoutError):
                self._lock.acquire(blocking=False)
        return self._lock.is_locked

    def release(self) -> None:
        """Unlock the slot, so that another process may take its draft."""
        self._lock.release(force=True)

    def load(self) -> Record:
        """Return the stored draft, which is empty if it is absent or can't be read."""
        return self._state.load(self.name) or {}

    def save(self, record: Record) -> None:
        """Store the draft. A new one pushes out the oldest, if there are now too many."""
        is_new = not (self._state.path / self.name).exists()
        self.claim()
        self._state.save(self.name, record)
        if is_new:
            self._remove_surplus_drafts()

    def _remove_surplus_drafts(self) -> None:
        """Remove the oldest drafts past the limits, but not one that a process has open."""
        for name in self._state.find_surplus("drafts", MAX_DRAFTS, MAX_BYTES):
            slot = DraftSlot(self._state, name)
            if slot.claim():
                slot.remove()

    def copy_path(self, name: str) -> Path:
        """Return where an editor's copy of the file with this name stands."""
        return self._folder / Path(name).name

    def write_copy(self, name: str, data: bytes) -> Path:
        """Write a private copy of a file for an editor to work on, and return its path."""
        self.claim()
        path = self.copy_path(name)
        path.unlink(missing_ok=True)
        write_new_file(path, data, PRIVATE_FILE_MODE)
        return path

    def remove(self) -> None:
        """Delete the draft and any copies, but only if this process has the slot."""
        if self._lock.is_locked:
            self._state.remove(self.name)
            self.release()
            shutil.rmtree(self._folder, ignore_errors=True)


def find_abandoned_drafts(state: StateFolder, project: Path) -> Iterator[DraftSlot]:
    """Yield the project's drafts that no process has, each claimed until the next is asked for."""
    for name in state.list_records("drafts"):
        slot = DraftSlot(state, name)
        with suppress(OSError):
            draft_project = Path(str(slot.load().get("project")))
            if draft_project == project and slot.claim():
                yield slot
                slot.release()
