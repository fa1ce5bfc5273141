"""The one writer of users' files. A change is whole or undone, even after a kill.

1. The change, with every old byte, is saved as `pending.json`.
2. The new and the old version of each file are staged beside it, so going back needs no space.
3. Each new version is renamed into place.
4. `pending.json` is renamed into the history. That is the moment at which the change counts.

Whoever finds `pending.json` while holding the lock puts the old versions back.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from memtui.disk import history
from memtui.disk.history import Entry
from memtui.disk.state import StateFolder, sync_folder, write_new
from memtui.disk.view import Place, read_blob
from memtui.model import Blob, Change, Conflict, Edit, Refused

_PENDING = "pending.json"
_SWEEP = "sweep.json"  # Names the staged files, so that none outlives a kill after step 4.


def commit(place: Place, change: Change, undoes: Entry | None = None) -> Entry:
    state = StateFolder(place)
    change = change._replace(
        edits=tuple(e for e in change.edits if e.before.content != e.after.content)
    )
    with state.locked():
        _recover(state)
        for edit in change.edits:
            _check(edit)
        made = (f for edit in change.edits if not edit.after.absent for f in edit.path.parents)
        folders = tuple(sorted({folder for folder in made if not os.path.lexists(folder)}))
        number = history.next_id(state)
        entry = Entry(number, time.time(), place.cwd, change, folders, undoes and undoes.id)
        try:
            state.save(_SWEEP, {"paths": [str(path) for path in _all_staged(entry)]})
            state.save(_PENDING, entry.to_json())
            _apply(entry)
            state.rename(_PENDING, entry.name)
        except BaseException as error:
            _recover(state)
            if not isinstance(error, OSError):
                raise
            paths = ", ".join(str(edit.path) for edit in change.edits[:3])
            raise Refused(f"can't save {paths}: {error.strerror}; nothing was changed") from None
        _sweep(state)
        _remove_empty(undoes.folders if undoes else ())
        state.prune("history", history.MAX_ENTRIES, history.MAX_BYTES)
    return entry


def recover(place: Place) -> str:
    """Take back a change that was cut short, and say so."""
    state = StateFolder(place)
    try:
        with state.locked():
            entry = _recover(state)
    except Refused as error:  # It stands in the way of the next save, but not of reading.
        return str(error)
    return f"An interrupted change was taken back: {entry.change.title}" if entry else ""


def _check(edit: Edit) -> None:
    if read_blob(edit.path).content != edit.before.content:
        raise Conflict(edit.path)
    if edit.before.data is None or edit.after.absent:
        return
    if edit.path.stat().st_nlink > 1:
        raise Refused(f"{edit.path} has hard links, which an atomic save would cut")
    if not os.access(edit.path, os.W_OK):
        raise Refused(f"{edit.path} is read-only")


def _staged(entry: Entry, place: int, version: str) -> Path:
    # No agent reads a name with this ending.
    return entry.change.edits[place].path.with_name(f".memtui-{entry.id}-{place}.{version}")


def _all_staged(entry: Entry) -> list[Path]:
    return [_staged(entry, n, v) for n in range(len(entry.change.edits)) for v in ("old", "new")]


def _stage(staged: Path, blob: Blob, like: Path) -> None:
    """A file with the blob's bytes, and the mode, owner and attributes of `like` if it exists."""
    staged.unlink(missing_ok=True)
    if blob.link:
        os.symlink(blob.link, staged)
    elif blob.data is not None:
        write_new(staged, blob.data, 0o666 if blob.mode is None else 0o600)
        if like.is_file() and not like.is_symlink():
            status = like.stat()
            with suppress(AttributeError, PermissionError):
                os.chown(staged, status.st_uid, status.st_gid)
            shutil.copystat(like, staged)
        elif blob.mode is not None:
            os.chmod(staged, blob.mode)
        # Some agents order memories by this time, so an undo or a move must keep it.
        os.utime(staged, (time.time(), blob.modified or time.time()))


def _apply(entry: Entry) -> None:
    edits = entry.change.edits
    for folder in entry.folders:
        folder.mkdir(exist_ok=True)
    for place, (path, before, after) in enumerate(edits):
        _stage(_staged(entry, place, "old"), before, path)
        _stage(_staged(entry, place, "new"), after, path)
    for place, edit in enumerate(edits):
        _check(edit)  # Again, as late as can be: other programs don't take the lock.
        if edit.after.absent:
            edit.path.unlink()
        else:
            os.replace(_staged(entry, place, "new"), edit.path)
    for folder in {edit.path.parent for edit in edits}:
        sync_folder(folder)


def _recover(state: StateFolder) -> Entry | None:
    entry = history.load_entry(state, _PENDING)
    if not entry and os.path.exists(state.path / _PENDING):
        raise Refused(f"{state.path / _PENDING} is damaged or from a later memtui; move it away")
    try:
        for place, (path, before, after) in enumerate(entry.change.edits if entry else ()):
            # A file with other content was not reached, or has been edited since.
            if not entry or not _holds(path, after):
                continue
            old = _staged(entry, place, "old")
            if before.absent:
                path.unlink(missing_ok=True)
                continue
            if not _holds(old, before):
                _stage(old, before, path)
            os.replace(old, path)
        state.remove(_PENDING)
    except OSError as error:
        raise Refused(
            f"an interrupted change can't be taken back yet: {error.strerror}. "
            f"memtui tries again at each start. The old text is safe in {state.path / _PENDING}; "
            "move that file away to give up"
        ) from None
    _sweep(state)
    _remove_empty(entry.folders if entry else ())
    return entry


def _holds(path: Path, blob: Blob) -> bool:
    try:
        return read_blob(path).content == blob.content
    except Refused:
        return False


def _sweep(state: StateFolder) -> None:
    with suppress(OSError):  # The list then stays, for the next start to try again.
        for path in filter(os.path.lexists, (state.load(_SWEEP) or {}).get("paths", ())):
            os.unlink(path)
        state.remove(_SWEEP)


def _remove_empty(folders: tuple[Path, ...]) -> None:
    # An empty folder isn't harmless: it can hide an older memory folder from the agent.
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()
