"""List past changes, and take one back."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from memtui.disk import history
from memtui.disk.history import Entry
from memtui.disk.reading import read_blob
from memtui.disk.state import StateFolder
from memtui.disk.view import Environment
from memtui.formats.frontmatter.header import frontmatter_end
from memtui.model import Blob, Change, Refused
from memtui.store.changes.gate.lines import normalize_line, quote_line
from memtui.store.changes.intent import Intent
from memtui.store.project import Project
from memtui.text.encoding import decode
from memtui.text.words import plural


class PastChange(NamedTuple):
    """A change that was saved, and whether it stands undone now."""

    entry: Entry
    is_undone: bool


class Past(NamedTuple):
    """What the history holds for one project."""

    changes: list[PastChange]  # The newest first.
    # By id, a message for each record that can't be read, and so may be this project's.
    faults: dict[int, str]


def read_past(environment: Environment) -> Past:
    """Read this project's past changes from the history."""
    entries, unreadable = history.load_entries(StateFolder(environment), environment.cwd)
    undone_ids = history.find_undone_ids(entries)
    changes = [PastChange(entry, is_undone=entry.id in undone_ids) for entry in entries]
    faults = {}
    for number, path in unreadable.items():
        faults[number] = f"the record of change {number} is damaged or from a later memtui: {path}"
    return Past(changes, faults)


def undo(project: Project, number: int | None = None) -> Intent:
    """Return the change that takes back the given one, or else the last that still stands."""
    entry = _find_change_to_undo(project.environment, number)
    _require_unchanged_since(entry)

    intent = Intent(project)
    change = history.make_undo_change(entry)
    notes = tuple(_describe_losses(project, change))
    intent.change = change._replace(notes=notes)
    intent.undoes = entry
    return intent


def _find_change_to_undo(environment: Environment, number: int | None) -> Entry:
    """Return the change with this id, or else the last one. It must not be undone already."""
    changes, faults = read_past(environment)
    if number in faults:
        raise Refused(faults[number])
    standing = [change.entry for change in changes if not change.is_undone]
    if not number:
        return _find_last_change(standing, faults)
    for entry in standing:
        if entry.id == number:
            return entry
    raise Refused(f"there is no change {number} to undo")


def _find_last_change(standing: Sequence[Entry], faults: Mapping[int, str]) -> Entry:
    """Return the newest of the changes that isn't itself an undo. They are given newest first.

    It is refused if there is none, or if a record that can't be read is newer.
    """
    newest_unreadable = max(faults, default=0)
    candidates = [entry for entry in standing if not entry.undoes]
    if not candidates:
        if newest_unreadable > 0:
            raise Refused(f"{faults[newest_unreadable]}. There is nothing else to undo")
        raise Refused("there is nothing to undo")
    last = candidates[0]
    if newest_unreadable > last.id:
        raise Refused(
            f"{faults[newest_unreadable]}. "
            "It may be the last change here, so give the id of the one to undo: "
            f"`memtui undo {last.id}` takes back “{last.change.title}”"
        )
    return last


def _require_unchanged_since(entry: Entry) -> None:
    """Refuse to undo a change if any of its files is no longer as that change left it."""
    for edit in entry.change.edits:
        current = read_blob(edit.path)
        if current.content != edit.after.content:
            raise Refused(
                f"nothing was undone. {edit.path} has changed since “{entry.change.title}”, and "
                f"an undo would lose {_describe_later_change(edit.after, current)}. "
                f"`memtui history {entry.id}` shows the old text"
            )


def _describe_later_change(saved: Blob, current: Blob) -> str:
    """Name what has happened to a file since it was saved, to follow "an undo would lose"."""
    if current.is_absent:
        return "its later deletion"
    added_lines = _describe_lines_only_in(current, compared_with=saved)
    if added_lines:
        return f"what was written since: {added_lines}"
    return "that later change"


def _describe_losses(project: Project, undo_change: Change) -> Iterator[str]:
    """Yield a note for each file from which an undo takes lines that it puts nowhere else."""
    new_contents = [edit.after.data or b"" for edit in undo_change.edits]
    all_that_stays = Blob(b"\n".join(new_contents))
    for edit in undo_change.edits:
        label = project.analysis.label(edit.old_path)
        lost_lines = _describe_lines_only_in(edit.before, compared_with=all_that_stays)
        if not lost_lines:
            continue
        if edit.after.is_absent:
            yield f"This deletes {label}, and with it {lost_lines}"
        else:
            yield f"This takes {lost_lines} out of {label}"


def _describe_lines_only_in(blob: Blob, compared_with: Blob) -> str:
    """Quote the first line that one blob has and the other lacks, and count the rest.

    A line of the body is quoted rather than one of the frontmatter. If there is none, return "".
    """
    text = _text_of(blob)
    other_lines = {line.strip() for line in _text_of(compared_with).split("\n")}
    body_start = frontmatter_end(text)
    body_first = text[body_start:] + "\n" + text[:body_start]
    lines = [line.strip() for line in body_first.split("\n")]
    unique_lines = [line for line in lines if line not in other_lines and re.search(r"\w", line)]
    if not unique_lines:
        return ""
    quotation = quote_line(normalize_line(unique_lines[0]), text)
    if len(unique_lines) == 1:
        return quotation
    return f"{quotation} and {plural(len(unique_lines) - 1, 'more line')}"


def _text_of(blob: Blob) -> str:
    text, _encoding = decode(blob.data or b"")
    return text
