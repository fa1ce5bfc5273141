"""List past changes, and take one back."""

from memtui.disk import history
from memtui.disk.history import Entry
from memtui.disk.state import StateFolder
from memtui.disk.view import Environment, read_blob
from memtui.model import Refused
from memtui.store.changes.intent import Intent
from memtui.store.project import Project


def past(environment: Environment) -> tuple[list[tuple[Entry, bool]], dict[int, str]]:
    """This project's changes, newest first, and whether each stands undone.

    Also, by id, a message for each record that can't be read, and so may be this project's.
    """
    entries, unreadable = history.entries(StateFolder(environment), environment.cwd)
    undone = history.undone(entries)
    faults = {
        number: f"the record of change {number} is damaged or from a later memtui: {path}"
        for number, path in unreadable.items()
    }
    return [(entry, entry.id in undone) for entry in entries], faults


def undo(project: Project, number: int | None = None) -> Intent:
    """The change that takes back the given one, or else the last that still stands."""
    changes, faults = past(project.environment)
    standing = (entry for entry, undone in changes if not undone)
    entry = next((e for e in standing if (e.id == number if number else not e.undoes)), None)
    if number in faults:
        raise Refused(faults[number or 0])
    if not number and (newest := max(faults, default=0)) > (entry.id if entry else 0):
        older = entry and (
            f". It may be the last change here, so give the id of the one to undo: "
            f"`memtui undo {entry.id}` takes back “{entry.change.title}”"
        )
        raise Refused(faults[newest] + (older or ". There is nothing else to undo"))
    if not entry:
        raise Refused(
            f"there is no change {number} to undo" if number else "there is nothing to undo"
        )
    for edit in entry.change.edits:
        if read_blob(edit.path).content != edit.after.content:
            raise Refused(
                f"{edit.path} has changed since “{entry.change.title}”, and an undo would "
                f"overwrite that. `memtui history {entry.id}` shows the old text"
            )
    intent = Intent(project)
    intent.change = history.reverse(entry)
    intent.undoes = entry
    return intent
