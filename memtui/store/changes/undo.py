"""List past changes, and take one back."""

import re
from collections.abc import Iterator

from memtui.disk import history
from memtui.disk.history import Entry
from memtui.disk.state import StateFolder
from memtui.disk.view import Environment, read_blob
from memtui.formats.frontmatter.header import frontmatter_end
from memtui.model import Blob, Change, Refused
from memtui.store.changes.gate.lines import plain, quoted
from memtui.store.changes.intent import Intent
from memtui.store.project import Project
from memtui.text.encoding import decode
from memtui.text.words import plural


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
        now = read_blob(edit.path)
        if now.content != edit.after.content:
            raise Refused(
                f"nothing was undone. {edit.path} has changed since “{entry.change.title}”, and "
                f"an undo would lose {_later_change(edit.after, now)}. "
                f"`memtui history {entry.id}` shows the old text"
            )
    intent = Intent(project)
    change = history.reverse(entry)
    intent.change = change._replace(notes=tuple(_losses(project, change)))
    intent.undoes = entry
    return intent


def _later_change(saved: Blob, now: Blob) -> str:
    if now.absent:
        return "its later deletion"
    written = _lines_only_in(now, saved)
    return f"what was written since: {written}" if written else "that later change"


def _losses(project: Project, change: Change) -> Iterator[str]:
    """What an undo takes away: files, and lines that it puts nowhere else."""
    kept = Blob(b"\n".join(edit.after.data or b"" for edit in change.edits))
    for edit in change.edits:
        name = project.analysis.label(edit.old_path)
        lost = _lines_only_in(edit.before, kept)
        if edit.after.absent and lost:
            yield f"This deletes {name}, and with it {lost}"
        elif lost:
            yield f"This takes {lost} out of {name}"


def _lines_only_in(blob: Blob, other: Blob) -> str:
    """The first of them in quotes, and a count of the rest. The text comes before frontmatter."""
    text = decode(blob.data or b"")[0]
    others = {line.strip() for line in decode(other.data or b"")[0].split("\n")}
    start = frontmatter_end(text)
    lines = [line.strip() for line in (text[start:] + "\n" + text[:start]).split("\n")]
    lines = [line for line in lines if line not in others and re.search(r"\w", line)]
    if not lines:
        return ""
    first = quoted(plain(lines[0]), text)
    return f"{first} and {plural(len(lines) - 1, 'more line')}" if lines[1:] else first
