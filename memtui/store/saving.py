"""Commit and undo. Everything that memtui writes to a user's files passes here."""

from memtui.disk import history, writer
from memtui.disk.history import Entry
from memtui.disk.state import StateFolder
from memtui.disk.view import Place, read_blob
from memtui.model import Change, Refused

__all__ = ["RESTART", "Entry", "commit", "past", "undo"]

RESTART = "A running agent needs a restart to see it."
commit = writer.commit


def past(place: Place) -> list[tuple[Entry, bool]]:
    """This project's changes, newest first, and whether each stands undone."""
    entries = history.entries(StateFolder(place), place.cwd)
    undone = history.undone(entries)
    return [(entry, entry.id in undone) for entry in entries]


def undo(place: Place, number: int | None = None) -> tuple[Change, Entry]:
    """The change that takes back the given one, or else the last that still stands."""
    standing = [entry for entry, undone in past(place) if not undone]
    chosen = (e for e in standing if (e.id == number if number else not e.undoes))
    if not (entry := next(chosen, None)):
        raise Refused(
            f"there is no change {number} to undo" if number else "there is nothing to undo"
        )
    for edit in entry.change.edits:
        if read_blob(edit.path).content != edit.after.content:
            raise Refused(
                f"{edit.path} has changed since “{entry.change.title}”, and an undo would "
                f"overwrite that. `memtui history {entry.id}` shows the old text"
            )
    return history.reverse(entry), entry
