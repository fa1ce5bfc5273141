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
from typing import NamedTuple

from memtui.disk import history
from memtui.disk.history import Entry
from memtui.disk.reading import read_blob, require_editable
from memtui.disk.state import PRIVATE_FILE_MODE, StateFolder, sync_folder, write_new_file
from memtui.disk.view import Environment
from memtui.model import Blob, Change, Conflict, Edit, Refused

_PENDING = "pending.json"
_SWEEP = "sweep.json"  # Names the staged files, so that none outlives a kill after step 4.
_USUAL_FILE_MODE = 0o666  # The user's umask narrows it.
_MAX_PATHS_IN_MESSAGE = 3


class _StagedEdit(NamedTuple):
    """An edit, with the paths at which the old and the new version of its file wait."""

    edit: Edit
    old_version: Path
    new_version: Path


def commit(environment: Environment, change: Change, undoes: Entry | None = None) -> Entry:
    """Write the change, whole or not at all, and return its new entry in the history.

    `undoes` is the entry that the change reverses, if any. The folders which that one made are
    removed if they are now empty.
    """
    state = StateFolder(environment)
    real_edits = tuple(edit for edit in change.edits if edit.moved_from or not edit.keeps_content)
    change = change._replace(edits=real_edits)
    with state.locked():
        _take_back_pending_change(state)
        _check_edits(change)
        folders = _find_missing_folders(change)
        undone_id = undoes.id if undoes else None
        entry_id = history.next_id(state)
        entry = Entry(entry_id, time.time(), environment.cwd, change, folders, undone_id)
        _write_or_take_back(state, entry)

        _sweep_staged_files(state)
        if undoes:
            _remove_empty_folders(undoes.folders)
        with suppress(OSError):
            for name in state.find_surplus("history", history.MAX_ENTRIES, history.MAX_BYTES):
                state.remove(name)
    return entry


def recover(environment: Environment) -> str:
    """Take back a change that was cut short, and return a message that says so, or why it failed.

    The message is empty if there was no such change.
    """
    state = StateFolder(environment)
    try:
        with state.locked():
            entry = _take_back_pending_change(state)
    except Refused as error:  # It stands in the way of the next save, but not of reading.
        return str(error)
    if not entry:
        return ""
    return f"An interrupted change was taken back: {entry.change.title}"


def _check_edits(change: Change) -> None:
    """Refuse the change if any of its edits can't be made, taking them in order."""
    vacated: set[Path] = set()
    for edit in change.edits:
        _check_edit(edit, vacated)
        if _vacates_old_path(edit):
            vacated.add(edit.old_path)


def _check_edit(edit: Edit, vacated: Container[Path] = ()) -> None:
    """Refuse an edit that can't be made. `vacated` has the paths that earlier edits will leave."""
    old_path = edit.old_path
    if old_path not in vacated and read_blob(old_path).content != edit.before.content:
        raise Conflict(old_path)
    if edit.moved_from and edit.path not in vacated and _would_overwrite(old_path, edit.path):
        raise Conflict(edit.path)

    rewrites_file = edit.before.data is not None and not edit.after.is_absent
    if not rewrites_file or _is_plain_rename(edit):
        return
    # A move to another file system is a copy. It spares the text, but would cut hard links.
    if not edit.keeps_content or old_path.stat().st_nlink > 1:
        require_editable(old_path)


def _would_overwrite(source: Path, target: Path) -> bool:
    """Whether a move would replace another file, and not just change its own letter case."""
    if not os.path.lexists(target):
        return False
    if str(source).casefold() != str(target).casefold():
        return True
    return not os.path.samestat(source.lstat(), target.lstat())


def _vacates_old_path(edit: Edit) -> bool:
    """Whether the edit moves or deletes its file."""
    return edit.moved_from is not None or edit.after.is_absent


def _is_plain_rename(edit: Edit) -> bool:
    """Whether the very same file can take the new name, with its hard links and its owner.

    It can if the edit only moves it, and within one file system.
    """
    if not edit.moved_from or not edit.keeps_content:
        return False
    existing_folders = (folder for folder in edit.path.parents if folder.exists())
    nearest_folder = next(existing_folders)
    return nearest_folder.stat().st_dev == edit.moved_from.parent.stat().st_dev


def _find_missing_folders(change: Change) -> tuple[Path, ...]:
    """Find the folders that the change has to make, outermost first."""
    missing = set()
    for edit in change.edits:
        if edit.after.is_absent:
            continue
        for folder in edit.path.parents:
            if not os.path.lexists(folder):
                missing.add(folder)
    return tuple(sorted(missing))


def _write_or_take_back(state: StateFolder, entry: Entry) -> None:
    """Journal the change, make it, and enter it in the history. On any failure, take it back."""
    try:
        state.save(_SWEEP, {"paths": [str(path) for path in _staged_paths(entry)]})
        state.save(_PENDING, entry.to_json())
        _write_files(entry)
        state.rename(_PENDING, entry.name)
    except BaseException as error:
        _take_back_pending_change(state)
        if not isinstance(error, OSError):
            raise
        first_edits = entry.change.edits[:_MAX_PATHS_IN_MESSAGE]
        paths = ", ".join(str(edit.path) for edit in first_edits)
        raise Refused(f"can't save {paths}: {error.strerror}; nothing was changed") from None


def _staged_edits(entry: Entry) -> list[_StagedEdit]:
    """Return each edit with the paths, beside its file, for its old and its new version.

    Nothing is written here. No agent reads a file that ends in `.old` or `.new`.
    """
    staged_edits = []
    for index, edit in enumerate(entry.change.edits):
        stem = f".memtui-{entry.id}-{index}"
        old_version = edit.old_path.with_name(f"{stem}.old")
        new_version = edit.path.with_name(f"{stem}.new")
        staged_edits.append(_StagedEdit(edit, old_version, new_version))
    return staged_edits


def _staged_paths(entry: Entry) -> list[Path]:
    """Return every path at which a version of one of the change's files may wait."""
    paths = []
    for staged in _staged_edits(entry):
        paths += [staged.old_version, staged.new_version]
    return paths


def _write_files(entry: Entry) -> None:
    """Make the change on the disk. Every version is staged before the first file is touched."""
    for folder in entry.folders:
        folder.mkdir(exist_ok=True)
    staged_edits = _staged_edits(entry)
    for staged in staged_edits:
        _stage_versions(staged)
    for staged in staged_edits:
        _rename_into_place(staged)
    for folder in {path.parent for path in entry.change.paths}:
        sync_folder(folder)


def _stage_versions(staged: _StagedEdit) -> None:
    """Write the old and the new version of an edit's file beside it, as far as they are needed."""
    edit = staged.edit
    if not _vacates_old_path(edit):  # Otherwise the file itself will be renamed aside.
        _stage_blob(edit.before, staged.old_version, original=edit.path)
    if not _is_plain_rename(edit):
        _stage_blob(edit.after, staged.new_version, original=edit.old_path)
        if edit.changes_mode and edit.after.mode:
            os.chmod(staged.new_version, edit.after.mode)


def _stage_blob(blob: Blob, staged_path: Path, original: Path) -> None:
    """Put the blob's link or bytes at the staged path. For an absent blob, leave nothing there.

    A file gets the owner, mode and attributes of `original` if that exists, and else the blob's.
    """
    _remove_staged(staged_path)
    if blob.link:
        os.symlink(blob.link, staged_path)
    elif blob.data is not None:
        # A file that has a mode of its own stays private until it gets that mode, below.
        first_mode = _USUAL_FILE_MODE if blob.mode is None else PRIVATE_FILE_MODE
        write_new_file(staged_path, blob.data, first_mode)
        if original.is_file() and not original.is_symlink():
            _copy_metadata(original, staged_path, blob.modified)
        else:
            _restore_metadata(blob, staged_path)


def _copy_metadata(original: Path, staged_path: Path, modified: float | None) -> None:
    """Give a staged file the original's owner, attributes and mode, and the time `modified`.

    With no such time, it gets the present. Refuses if the original's owner can't be kept.
    """
    status = original.stat()
    _try_to_set_owner(staged_path, (status.st_uid, status.st_gid))
    if staged_path.stat().st_uid != status.st_uid:
        raise Refused(f"{original} belongs to another user, and a save would make it yours")
    shutil.copystat(original, staged_path)
    _set_modified_time(staged_path, modified)
    os.chmod(staged_path, stat.S_IMODE(status.st_mode))


def _restore_metadata(blob: Blob, staged_path: Path) -> None:
    """Give a staged file the owner, time and mode that the blob records, where it has them."""
    if blob.owner:
        _try_to_set_owner(staged_path, blob.owner)
    _set_modified_time(staged_path, blob.modified)
    if blob.mode is not None:
        os.chmod(staged_path, stat.S_IMODE(blob.mode))


def _try_to_set_owner(path: Path, user_and_group: tuple[int, int]) -> None:
    with suppress(AttributeError, OSError):  # Windows has no owners to set.
        os.chown(path, *user_and_group)


def _set_modified_time(path: Path, modified: float | None) -> None:
    """Set the file's time of modification, or the present if there is none. It is left writable.

    Some agents order memories by this time, so an undo or a move must keep it.
    """
    os.chmod(path, path.stat().st_mode | stat.S_IWUSR)  # Windows needs it to set times.
    os.utime(path, (time.time(), modified or time.time()))


def _rename_into_place(staged: _StagedEdit) -> None:
    """Make one staged edit, by renames alone. A file that goes or moves is first renamed aside."""
    edit = staged.edit
    _check_edit(edit)  # Again, as late as can be: other programs don't take the lock.
    if _vacates_old_path(edit):
        os.replace(edit.old_path, staged.old_version)
    if not edit.after.is_absent:
        os.replace(_version_to_place(staged), edit.path)


def _version_to_place(staged: _StagedEdit) -> Path:
    """Return the staged file that is to stand at the edit's path: for a rename, the old one."""
    if _is_plain_rename(staged.edit):
        return staged.old_version
    return staged.new_version


def _take_back_pending_change(state: StateFolder) -> Entry | None:
    """Undo the change that the journal holds, if any, and return it. Clear away staged files too.

    The caller must hold the lock. If this is refused, the journal stays for another try.
    """
    journal = state.path / _PENDING
    entry = history.load_entry(state, _PENDING)
    if not entry and os.path.exists(journal):
        raise Refused(f"{journal} is damaged or from a later memtui; move it away")
    try:
        if entry:
            for staged in reversed(_staged_edits(entry)):
                _take_back_edit(staged)
            for path in _staged_paths(entry):
                _remove_staged(path)
        state.remove(_PENDING)
    except OSError as error:
        raise Refused(
            f"an interrupted change can't be taken back yet: {error.strerror}. "
            f"memtui tries again at each start. The old text is safe in {journal}; "
            "move that file away to give up"
        ) from None
    _sweep_staged_files(state)
    if entry:
        _remove_empty_folders(entry.folders)
    return entry


def _take_back_edit(staged: _StagedEdit) -> None:
    """Undo one edit, however far it got.

    A file with other content than the edit's was not reached, or has been edited since, and stays.
    """
    edit = staged.edit
    was_made = _has_content(edit.path, edit.after)
    moves_or_creates = edit.moved_from is not None or edit.before.is_absent
    if not moves_or_creates:
        if was_made:
            _put_back_old_version(staged)
        return

    # Rename the file from its new path back to where it was staged. A moved one then goes home.
    if was_made:
        os.replace(edit.path, _version_to_place(staged))
    old_file_is_missing = not edit.before.is_absent and not os.path.lexists(edit.old_path)
    if old_file_is_missing:
        _put_back_old_version(staged)


def _put_back_old_version(staged: _StagedEdit) -> None:
    """Rename the old version into its old place. If it is lost, write it anew from the journal."""
    edit = staged.edit
    if not _has_content(staged.old_version, edit.before):
        _stage_blob(edit.before, staged.old_version, original=edit.old_path)
    os.replace(staged.old_version, edit.old_path)


def _has_content(path: Path, blob: Blob) -> bool:
    """Whether the path holds just what the blob does: the same bytes, the same link, or nothing."""
    try:
        return read_blob(path).content == blob.content
    except Refused:
        return False


def _remove_staged(path: Path) -> None:
    """Delete a staged file or link, if it exists."""
    if not os.path.lexists(path):
        return
    if os.name == "nt" and not path.is_symlink():  # There, a read-only file can't be removed.
        os.chmod(path, stat.S_IWRITE)
    os.unlink(path)


def _sweep_staged_files(state: StateFolder) -> None:
    """Delete the staged files that the last change listed, and then the list."""
    with suppress(OSError):  # The list then stays, for the next start to try again.
        record = state.load(_SWEEP) or {}
        for path in record.get("paths", ()):
            _remove_staged(Path(path))
        state.remove(_SWEEP)


def _remove_empty_folders(outermost_first: tuple[Path, ...]) -> None:
    """Remove those of the folders that are empty.

    An empty folder isn't harmless: it can hide an older memory folder from the agent.
    """
    for folder in reversed(outermost_first):
        with suppress(OSError):
            folder.rmdir()
