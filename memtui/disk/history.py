"""The record of each change, which serves first as its journal and then for undo."""

from pathlib import Path
from typing import NamedTuple

from memtui.disk.state import Record, StateFolder, blob_from_json, blob_to_json
from memtui.model import Blob, Change, Edit

MAX_ENTRIES = 500
MAX_BYTES = 64 * 2**20


class Entry(NamedTuple):
    """One change in the history, with all that it takes to undo it."""

    id: int
    time: float
    project: Path
    change: Change
    folders: tuple[Path, ...]  # Those that the change had to make, outermost first.
    undoes: int | None = None  # The id of the entry that this one undoes.

    @property
    def name(self) -> str:
        """The name of its record in memtui's own folder."""
        return f"history/{self.id:08}.json"

    def to_json(self) -> Record:
        """Return the record that stores this entry."""
        edit_records = []
        for edit in self.change.edits:
            edit_records += _edit_to_json(edit)
        return {
            "id": self.id,
            "time": self.time,
            "project": str(self.project),
            "title": self.change.title,
            "edits": edit_records,
            "folders": [str(folder) for folder in self.folders],
            "undoes": self.undoes,
        }


def _edit_to_json(edit: Edit) -> list[Record]:
    """Return an edit's records. A move has two: the file that comes, then the one that goes."""
    if not edit.moved_from:
        return [_file_to_json(edit.path, edit.before, edit.after)]
    comes = _file_to_json(edit.path, before=Blob(), after=edit.after)
    goes = _file_to_json(edit.moved_from, before=edit.before, after=Blob())
    goes["moved"] = True
    return [comes, goes]


def _file_to_json(path: Path, before: Blob, after: Blob) -> Record:
    return {"path": str(path), "before": blob_to_json(before), "after": blob_to_json(after)}


def _edits_from_json(records: list[Record]) -> tuple[Edit, ...]:
    """Rebuild the edits. A record marked as moved joins the one before it, to make one move."""
    edits: list[Edit] = []
    for record in records:
        path = Path(record["path"])
        before = blob_from_json(record["before"])
        if record.get("moved"):
            edits[-1] = edits[-1]._replace(before=before, moved_from=path)
        else:
            edits.append(Edit(path, before, blob_from_json(record["after"])))
    return tuple(edits)


def load_entry(state: StateFolder, name: str) -> Entry | None:
    """Load the entry that is stored under this name, or return None if it can't be read."""
    record = state.load(name) or {}
    try:
        entry = Entry(
            id=int(record["id"]),
            time=float(record["time"]),
            project=Path(record["project"]),
            change=Change(str(record["title"]), _edits_from_json(record["edits"])),
            folders=tuple(Path(folder) for folder in record["folders"]),
            undoes=record["undoes"],
        )
        if entry.undoes:
            entry = entry._replace(undoes=int(entry.undoes))
    except (LookupError, TypeError, ValueError):
        return None
    return entry


def _record_names_by_id(state: StateFolder) -> dict[int, str]:
    """Return the name of each history record by its id. Files with other names are left out."""
    names = {}
    for name in state.list_records("history"):
        stem = Path(name).stem
        if stem.isdecimal():
            names[int(stem)] = name
    return names


def next_id(state: StateFolder) -> int:
    """Return the id for a new entry, which is one more than the highest so far."""
    return max(_record_names_by_id(state), default=0) + 1


def load_entries(state: StateFolder, project: Path) -> tuple[list[Entry], dict[int, Path]]:
    """Return a project's entries, newest first, and by id the records that can't be read."""
    names = _record_names_by_id(state)
    project_entries = []
    unreadable = {}
    for entry_id in sorted(names, reverse=True):
        entry = load_entry(state, names[entry_id])
        if entry is None:
            unreadable[entry_id] = state.path / names[entry_id]
        elif entry.project == project:
            project_entries.append(entry)
    return project_entries, unreadable


def find_undone_ids(newest_first: list[Entry]) -> set[int]:
    """Return the ids of the changes that stand undone. Undoing an undo brings its change back."""
    undone_ids: set[int] = set()
    for entry in newest_first:
        if entry.undoes and entry.id not in undone_ids:
            undone_ids.add(entry.undoes)
    return undone_ids


def make_undo_change(entry: Entry) -> Change:
    """Return the change that undoes the entry: the opposite of each edit, the last one first."""
    edits = []
    for edit in reversed(entry.change.edits):
        opposite = Edit(edit.old_path, before=edit.after, after=edit.before)
        if edit.moved_from:
            opposite = opposite._replace(moved_from=edit.path)
        edits.append(opposite)
    return Change(f"Undo: {entry.change.title}", tuple(edits))
