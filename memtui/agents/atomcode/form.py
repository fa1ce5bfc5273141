"""Edits of entries. Every other line of their file stays as it is."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from memtui.agents.api import Form, MemoryStore, lines_of_entries
from memtui.agents.atomcode import entries
from memtui.agents.atomcode.block import ENTRY_CHARACTERS
from memtui.agents.atomcode.entries import BULLET, QUOTED_BULLET, Entry
from memtui.agents.kit.text_form import one_line
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Refused, Source, Values
from memtui.text.display import first_line
from memtui.text.encoding import decode
from memtui.text.lines import BOM, split_lines, usual_line_end
from memtui.text.secrets import redacted
from memtui.text.splice import append_line, move_line, remove_lines, replace_line
from memtui.text.words import plural

_MARKER_FIELDS = (
    Field("status", "Status", "choice", choices=entries.STATUSES),
    Field("pinned", "Pinned", "flag"),
    Field("expires_at", "Expires", "text", "never, or a day such as 2027-01-31"),
    Field("topic", "Topic", "text", limit=128),
)
_NEW_ENTRY = Entry(line=0, raw=BULLET, start=len(BULLET), text="", marker={})


class EntryStore(MemoryStore):
    """The memory files by scope. `markers` says whether the agent's version reads markers."""

    def __init__(
        self, view: DiskView, files: Mapping[str, Path], plan: Sequence[Source], markers: bool
    ) -> None:
        self._view = view
        self._files = files
        self._plan = plan
        self._markers = markers
        self.places = list(files.values())

    @cached_property
    def sources(self) -> Sequence[Source]:
        return [source for source in self._plan if source.kind != "main"]

    def form(self, memory: Source | None) -> Form:
        return EntryForm(self._view, self._files, self._markers, memory)

    def users_words(self, memory: Source) -> str:
        """Return an entry's whole text, without its bullet and marker, even if it isn't sent."""
        return next(entries.parse(memory.raw, self._markers)).text

    def remove(self, batch: Batch, memories: Sequence[Source]) -> None:
        for path, numbers in lines_of_entries(batch.view, memories).items():
            _remove_entries(batch, path, numbers)


def _entry_to_edit(view: DiskView, row: Source, markers: bool) -> Entry:
    """Parse a row's line into an entry. Refuse a line that was garbled by being read as UTF-8."""
    raw = row.raw.removeprefix(BOM)
    in_file = Batch(view).text(row.path).split("\n")[row.line - 1]
    if in_file.rstrip("\r") != raw:
        raise Refused(f"{row.path}:{row.line} isn't valid UTF-8, so it can't be edited safely")
    entry = next(entries.parse(raw, markers))
    return entry._replace(line=row.line)


class EntryForm(Form):
    """The form for one entry, or a new one: its scope, its text and its marker's values."""

    def __init__(
        self, view: DiskView, files: Mapping[str, Path], markers: bool, row: Source | None
    ) -> None:
        self._view = view
        self._files = files
        self._markers = markers
        if row:
            self.path = row.path
            self.title = row.name
            self._entry = _entry_to_edit(view, row, markers)
            scope = row.scope
        else:
            self.title = "New entry"
            self._entry = _NEW_ENTRY
            scope = "project"
        self.values = {
            "scope": scope,
            "status": self._entry.status,
            "pinned": self._entry.is_pinned,
            "expires_at": self._entry.marker.get("expires_at") or "",
            "topic": self._entry.marker.get("topic") or "",
            "body": self._entry.text,
        }
        scope_field = Field("scope", "Scope", "choice", choices=tuple(files))
        body_field = Field("body", "Text", "body", "one line")
        if markers:
            self.fields = (
                scope_field,
                *_MARKER_FIELDS,
                body_field._replace(limit=ENTRY_CHARACTERS),
            )
        else:
            self.fields = (scope_field, body_field)

    def apply(self, given: Values, batch: Batch) -> Path:
        """Rewrite the entry's line, or add it to the end of its new scope's file.

        A local file's folder is also kept out of git.
        """
        values = self.values | given
        path = self._files[str(values["scope"])]
        line = self._format_line(values)
        _, encoding = decode(batch.view.read(path).data)
        if encoding.codec != "utf-8":
            raise Refused(f"{path} is saved as {encoding.name}, so AtomCode reads it as empty")
        if self.path:
            batch.require_separate_lines(self.path)
        if self.path and self._view.real(path) == self._view.real(self.path):
            batch.rewrite(path, lambda text: replace_line(text, self._entry.line, line))
            return path

        if self.path:
            _remove_entries(batch, self.path, {self._entry.line})
        _write_entries(batch, path, append_line(batch.text(path), line.lstrip()))
        ignore_file = path.with_name(".gitignore")
        if values["scope"] == "local" and not batch.view.exists(ignore_file):
            batch.create(ignore_file, "*\n")
        return path

    def _format_line(self, values: Values) -> str:
        """Return the entry's line for these values. Its marker is rewritten only if it changes."""
        entry = self._entry
        text = entry.text
        if values["body"] != entry.text:
            text = one_line(values["body"])
        if not text:
            raise Refused("an entry needs some text")
        if text != entry.text and entries.MARKER in text:
            raise Refused("the text holds a marker, which could make AtomCode drop the whole file")

        marker_changes: Values = {}
        for field in _MARKER_FIELDS:
            if values[field.key] != self.values[field.key]:
                marker_changes[field.key] = values[field.key]
        before_text = entry.raw[: entry.start]
        if not marker_changes:
            return before_text + text + entry.raw[entry.start + len(entry.text) :]
        if entry.fault:
            raise Refused(f"mend this entry's marker in the file first: {entry.fault}")

        marker = self._changed_marker(text, marker_changes)
        indent = re.sub(r"(> )?- $", "", before_text)
        bullet = BULLET if marker.get("status", "active") == "active" else QUOTED_BULLET
        return f"{indent}{bullet}{text} {entries.write_marker(marker)}"

    def _changed_marker(self, text: str, changes: Values) -> dict[str, Any]:
        """Return the entry's marker, or a new one, with these changes. Refuse an invalid result."""
        marker = (self._entry.marker or self._new_marker(text)) | changes
        is_bare_day = re.fullmatch(r"\d{4}-\d\d-\d\d", str(marker.get("expires_at")))
        if is_bare_day:
            marker["expires_at"] = f"{marker['expires_at']}T00:00:00Z"
        marker = {key: value for key, value in marker.items() if value != ""}
        try:
            entries.check_marker(marker)
        except ValueError as error:
            raise Refused(f"AtomCode would refuse this marker: {error}") from None
        return marker

    def _new_marker(self, text: str) -> dict[str, Any]:
        """Return the marker of an active entry, with an id made from the time and the text."""
        seed = f"{self._view.now.isoformat()} {text}".encode("utf-8", "replace")
        entry_id = "m-" + hashlib.sha256(seed).hexdigest()[:12]
        return {"id": entry_id, "status": "active", "pinned": False}

    def reorder(self, batch: Batch, places: int) -> None:
        """Move the entry past so many others, and no further than the first or the last."""
        if not self.path:
            return
        batch.require_separate_lines(self.path)
        text = batch.text(self.path)
        entry_lines = [entry.line for entry in entries.parse(text, self._markers)]
        new_index = entry_lines.index(self._entry.line) + places
        new_index = max(0, min(new_index, len(entry_lines) - 1))
        if entry_lines[new_index] != self._entry.line:
            _note_lines_left_behind(batch, self.path, {self._entry.line})
        _write_entries(batch, self.path, move_line(text, self._entry.line, entry_lines[new_index]))


def _remove_entries(batch: Batch, path: Path, numbers: set[int]) -> None:
    """Take these entries' lines out of a memory file."""
    batch.require_separate_lines(path)
    _note_lines_left_behind(batch, path, numbers)
    _write_entries(batch, path, remove_lines(batch.text(path), numbers))


def _note_lines_left_behind(batch: Batch, path: Path, entry_lines: set[int]) -> None:
    """Add a note for each of these entries that has indented lines below it.

    They stay, since AtomCode takes them for no part of the entry, and its row doesn't show them.
    """
    lines = split_lines(batch.text(path))
    for entry_line in sorted(entry_lines):
        numbers = entries.find_wrapped_lines(lines, entry_line)
        if not numbers:
            continue
        quote = first_line(redacted(lines[numbers[0] - 1]), limit=60)
        batch.note(
            f"{path.name} keeps {plural(len(numbers), 'indented line')} from below the entry, "
            f"which AtomCode doesn't read as part of it: “{quote}”"
        )


def _write_entries(batch: Batch, path: Path, text: str) -> None:
    """Write a memory file, with a blank first line if an entry would come to stand behind a BOM.

    There the agent wouldn't see it.
    """
    old_text = batch.text(path)
    new_first_line = text.partition("\n")[0].strip()
    old_first_line = old_text.partition("\n")[0].strip()
    entry_moved_up = new_first_line.startswith(BULLET) and new_first_line != old_first_line
    if entry_moved_up and batch.view.read(path).text.startswith(BOM):
        text = usual_line_end(old_text) + text
    batch.write(path, text)
