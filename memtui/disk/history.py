"""The record of each change, which serves first as its journal and then for undo."""

from pathlib import Path
from typing import NamedTuple

from memtui.disk.state import Record, StateFolder, blob_from_json, blob_to_json
from memtui.model import Blob, Change, Edit

MAX_ENTRIES = 500
MAX_BYTES = 64 * 2**20


class Entry(NamedTuple):
    id: int
    time: float
    project: Path
    change: Change
    folders: tuple[Path, ...]  # Those that the change had to make, outermost first.
    undoes: int | None = None

    @property
    def name(self) -> str:
        return f"history/{self.id:08}.json"

    def to_json(self) -> Record:
        return {
            "id": self.id,
            "time": self.time,
            "project": str(self.project),
            "title": self.change.title,
            "edits": [record for edit in self.change.edits for record in _edit_to_json(edit)],
            "folders": [str(folder) for folder in self.folders],
            "undoes": self.undoes,
        }


def _edit_to_json(edit: Edit) -> list[Record]:
    """A move is stored as the file that comes, then the one that goes."""

    def record(path: Path, before: Blob, after: Blob) -> Record:
        return {"path": str(path), "before": blob_to_json(before), "after": blob_to_json(after)}

    if not edit.moved_from:
        return [record(edit.path, edit.before, edit.after)]
    goes = record(edit.moved_from, edit.before, Blob()) | {"moved": True}
    return [record(edit.path, Blob(), edit.after), goes]


def _edits_from_json(records: list[Record]) -> tuple[Edit, ...]:
    edits: list[Edit] = []
    for record in records:
        path, before = Path(record["path"]), blob_from_json(record["before"])
        if record.get("moved"):
            edits[-1] = edits[-1]._replace(before=before, moved_from=path)
        else:
            edits.append(Edit(path, before, blob_from_json(record["after"])))
    return tuple(edits)


def load_entry(state: StateFolder, name: str) -> Entry | None:
    record = state.load(name) or {}
    try:
        return Entry(
            int(record["id"]),
            float(record["time"]),
            Path(record["project"]),
            Change(str(record["title"]), _edits_from_json(record["edits"])),
            tuple(map(Path, record["folders"])),
            record["undoes"] and int(record["undoes"]),
        )
    except (LookupError, TypeError, ValueError):
        return None


def _numbered(state: StateFolder) -> dict[int, str]:
    stems = ((Path(name).stem, name) for name in state.names("history"))
    return {int(stem): name for stem, name in stems if stem.isdecimal()}


def next_id(state: StateFolder) -> int:
    return max(_numbered(state), default=0) + 1


def entries(state: StateFolder, project: Path) -> tuple[list[Entry], dict[int, Path]]:
    """A project's changes, newest first, and by id the records that can't be read."""
    names = _numbered(state)
    found = {number: load_entry(state, names[number]) for number in sorted(names, reverse=True)}
    unreadable = {number: state.path / names[number] for number in found if not found[number]}
    return [entry for entry in found.values() if entry and entry.project == project], unreadable


def undone(newest_first: list[Entry]) -> set[int]:
    """The changes that stand undone. Undoing an undo brings its change back."""
    ids: set[int] = set()
    for entry in newest_first:
        if entry.undoes and entry.id not in ids:
            ids.add(entry.undoes)
    return ids


def reverse(entry: Entry) -> Change:
    edits = tuple(
        Edit(edit.old_path, edit.after, edit.before, edit.moved_from and edit.path)
        for edit in reversed(entry.change.edits)
    )
    return Change(f"Undo: {entry.change.title}", edits)
