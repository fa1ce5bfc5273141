"""The one writer of users' files. A change is whole or undone, even after a kill.

1. The change, with every old byte, is saved as `pending.json`.
2. The new and the old version of each file are staged beside it, so going back needs no space.
3. Each new version is renamed into place. A file that goes or moves is first renamed aside.
4. `pending.json` is renamed into the history. That is the moment at which the change counts.

Whoever finds `pending.json` while holding the lock puts the old versions back.
"""

import os
import shutil
import stat
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from memtui.disk import history
from memtui.disk.history import Entry
from memtui.disk.state import StateFolder, sync_folder, write_new
from memtui.disk.view import Environment, read_blob, require_editable
from memtui.model import Blob, Change, Conflict, Edit, Refused

_PENDING = "pending.json"
_SWEEP = "sweep.json"  # Names the staged files, so that none outlives a kill after step 4.


def commit(environment: Environment, change: Change, undoes: Entry | None = None) -> Entry:
    state = StateFolder(environment)
    change = change._replace(
        edits=tuple(edit for edit in change.edits if edit.moved_from or not edit.keeps_content)
    )
    with state.locked():
        _recover(state)
        vacated: set[Path] = set()
        for edit in change.edits:
            _check(edit, vacated)
            if edit.moved_from or edit.after.absent:
                vacated.add(edit.old_path)
        made = (f for edit in change.edits if not edit.after.absent for f in edit.path.parents)
        folders = tuple(sorted({folder for folder in made if not os.path.lexists(folder)}))
        number = history.next_id(state)
        entry = Entry(number, time.time(), environment.cwd, change, folders, undoes and undoes.id)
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
        with suppress(OSError):
            for name in state.surplus("history", history.MAX_ENTRIES, history.MAX_BYTES):
                state.remove(name)
    return entry


def recover(environment: Environment) -> str:
    """Take back a change that was cut short, and say so."""
    state = StateFolder(environment)
    try:
        with state.locked():
            entry = _recover(state)
    except Refused as error:  # It stands in the way of the next save, but not of reading.
        return str(error)
    return f"An interrupted change was taken back: {entry.change.title}" if entry else ""


def _check(edit: Edit, vacated: Container[Path] = ()) -> None:
    """Refuse an edit that can't be made. `vacated` has the paths that earlier edits will leave."""
    path = edit.old_path
    if path not in vacated and read_blob(path).content != edit.before.content:
        raise Conflict(path)
    if edit.moved_from and edit.path not in vacated and os.path.lexists(edit.path):
        only_case = str(path).casefold() == str(edit.path).casefold()
        if not (only_case and os.path.samestat(path.lstat(), edit.path.lstat())):
            raise Conflict(edit.path)
    if edit.before.data is None or edit.after.absent or _is_rename(edit):
        return
    if not edit.keeps_content or path.stat().st_nlink > 1:
        require_editable(path)


def _is_rename(edit: Edit) -> bool:
    """Whether the very same file can take the new name, with its hard links and its owner."""
    if not (edit.moved_from and edit.keeps_content):
        return False
    folder = next(folder for folder in edit.path.parents if folder.exists())
    return folder.stat().st_dev == edit.moved_from.parent.stat().st_dev


def _staged(entry: Entry, place: int) -> tuple[Path, Path]:
    """Where the old and the new version wait. No agent reads a name with these endings."""
    edit, name = entry.change.edits[place], f".memtui-{entry.id}-{place}"
    return edit.old_path.with_name(f"{name}.old"), edit.path.with_name(f"{name}.new")


def _all_staged(entry: Entry) -> list[Path]:
    return [path for place in range(len(entry.change.edits)) for path in _staged(entry, place)]


def _stage(staged: Path, blob: Blob, like: Path) -> None:
    """A file with the blob's bytes, and the mode, owner and attributes of `like` if it exists."""
    _remove(staged)
    if blob.link:
        os.symlink(blob.link, staged)
    elif blob.data is not None:
        write_new(staged, blob.data, 0o666 if blob.mode is None else 0o600)
        status = like.stat() if like.is_file() and not like.is_symlink() else None
        if owner := (status.st_uid, status.st_gid) if status else blob.owner:
            with suppress(AttributeError, OSError):  # Windows has no owners to set.
                os.chown(staged, *owner)
        if status and staged.stat().st_uid != status.st_uid:
            raise Refused(f"{like} belongs to another user, and a save would make it yours")
        if status:
            shutil.copystat(like, staged)
        os.chmod(staged, staged.stat().st_mode | stat.S_IWUSR)  # Windows needs it to set times.
        # Some agents order memories by this time, so an undo or a move must keep it.
        os.utime(staged, (time.time(), blob.modified or time.time()))
        if (mode := status.st_mode if status else blob.mode) is not None:
            os.chmod(staged, stat.S_IMODE(mode))


def _apply(entry: Entry) -> None:
    edits = entry.change.edits
    for folder in entry.folders:
        folder.mkdir(exist_ok=True)
    for place, edit in enumerate(edits):
        old, new = _staged(entry, place)
        if not (edit.moved_from or edit.after.absent):
            _stage(old, edit.before, edit.path)
        if not _is_rename(edit):
            _stage(new, edit.after, edit.old_path)
            if edit.changes_mode and edit.after.mode:
                os.chmod(new, edit.after.mode)
    for place, edit in enumerate(edits):
        old, new = _staged(entry, place)
        _check(edit)  # Again, as late as can be: other programs don't take the lock.
        if edit.moved_from or edit.after.absent:
            os.replace(edit.old_path, old)
        if not edit.after.absent:
            os.replace(old if _is_rename(edit) else new, edit.path)
    for folder in {path.parent for path in entry.change.paths}:
        sync_folder(folder)


def _take_back(edit: Edit, old: Path, new: Path) -> None:
    """A file with other content than the edit's was not reached, or has been edited since."""
    reached = _holds(edit.path, edit.after)
    if edit.moved_from or edit.before.absent:
        if reached:
            os.replace(edit.path, old if _is_rename(edit) else new)
        reached = not (edit.before.absent or os.path.lexists(edit.old_path))
    if reached:
        if not _holds(old, edit.before):
            _stage(old, edit.before, edit.old_path)
        os.replace(old, edit.old_path)


def _recover(state: StateFolder) -> Entry | None:
    entry = history.load_entry(state, _PENDING)
    if not entry and os.path.exists(state.path / _PENDING):
        raise Refused(f"{state.path / _PENDING} is damaged or from a later memtui; move it away")
    try:
        if entry:
            for place, edit in reversed(list(enumerate(entry.change.edits))):
                _take_back(edit, *_staged(entry, place))
            for path in _all_staged(entry):
                _remove(path)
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


def _remove(staged: Path) -> None:
    if not os.path.lexists(staged):
        return
    if os.name == "nt" and not staged.is_symlink():  # There, a read-only file can't be removed.
        os.chmod(staged, stat.S_IWRITE)
    os.unlink(staged)


def _holds(path: Path, blob: Blob) -> bool:
    try:
        return read_blob(path).content == blob.content
    except Refused:
        return False


def _sweep(state: StateFolder) -> None:
    with suppress(OSError):  # The list then stays, for the next start to try again.
        for path in (state.load(_SWEEP) or {}).get("paths", ()):
            _remove(Path(path))
        state.remove(_SWEEP)


def _remove_empty(folders: tuple[Path, ...]) -> None:
    # An empty folder isn't harmless: it can hide an older memory folder from the agent.
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()
