"""The record of each change, which serves first as its journal and then for undo."""

from pathlib import Path
from typing import NamedTuple

from memtui.disk.state import Record, StateFolder, blob_from_json, blob_to_json
from memtui.model import Change, Edit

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
        edits = [
            {"path": str(path), "before": blob_to_json(before), "after": blob_to_json(after)}
            for path, before, after in self.change.edits
        ]
        return {
            "id": self.id,
            "time": self.time,
            "project": str(self.project),
            "title": self.change.title,
            "edits": edits,
            "folders": [str(folder) for folder in self.folders],
            "undoes": self.undoes,
        }


def load_entry(state: StateFolder, name: str) -> Entry | None:
    record = state.load(name) or {}
    try:
        edits = tuple(
            Edit(Path(edit["path"]), blob_from_json(edit["before"]), blob_from_json(edit["after"]))
            for edit in record["edits"]
        )
        return Entry(
            int(record["id"]),
            float(record["time"]),
            Path(record["project"]),
            Change(str(record["title"]), edits),
            tuple(map(Path, record["folders"])),
            record["undoes"],
        )
    except (KeyError, TypeError, ValueError):
        return None


def next_id(state: StateFolder) -> int:
    stems = (Path(name).stem for name in state.names("history"))
    return max((int(stem) for stem in stems if stem.isdecimal()), default=0) + 1


def entries(state: StateFolder, project: Path) -> list[Entry]:
    """A project's changes, newest first."""
    found = (load_entry(state, name) for name in reversed(state.names("history")))
    return [entry for entry in found if entry and entry.project == project]


def undone(newest_first: list[Entry]) -> set[int]:
    """The changes that stand undone. Undoing an undo brings its change back."""
    ids: set[int] = set()
    for entry in newest_first:
        if entry.undoes and entry.id not in ids:
            ids.add(entry.undoes)
    return ids


def reverse(entry: Entry) -> Change:
    edits = tuple(Edit(path, after, before) for path, before, after in entry.change.edits[::-1])
    return Change(f"Undo: {entry.change.title}", edits)
