"""Edits of entries. Every other line of their file stays as it is."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from memtui.agents.api import Form, MemoryStore, lines_of_entries
from memtui.agents.atomcode import entries
from memtui.agents.atomcode.block import ENTRY_CHARACTERS
from memtui.agents.atomcode.entries import Entry
from memtui.agents.kit.text_form import one_line
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Refused, Source, Values
from memtui.text.encoding import decode
from memtui.text.lines import BOM, line_end
from memtui.text.splice import append_line, move_line, remove_lines, replace_line

_MARKER_FIELDS = (
    Field("status", "Status", "choice", choices=entries.STATUSES),
    Field("pinned", "Pinned", "flag"),
    Field("expires_at", "Expires", "text", "never, or a day such as 2027-01-31"),
    Field("topic", "Topic", "text", limit=128),
)


class EntryStore(MemoryStore):
    def __init__(
        self, view: DiskView, files: Mapping[str, Path], markers: bool, plan: Sequence[Source]
    ) -> None:
        self._view, self._files, self._markers, self._plan = view, files, markers, plan
        self.places = list(files.values())

    @cached_property
    def sources(self) -> Sequence[Source]:
        return [source for source in self._plan if source.kind != "main"]

    def form(self, memory: Source | None) -> Form:
        return EntryForm(self._view, self._files, self._markers, memory)

    def words(self, memory: Source) -> str:
        return next(entries.parse(memory.raw, self._markers)).text

    def remove(self, batch: Batch, memories: Sequence[Source]) -> None:
        for path, numbers in lines_of_entries(batch.view, memories).items():
            _rewrite(batch, path, partial(remove_lines, numbers=numbers))


class EntryForm(Form):
    def __init__(
        self, view: DiskView, files: Mapping[str, Path], markers: bool, row: Source | None
    ) -> None:
        self._view, self._files, self._markers = view, files, markers
        self.path = row.path if row else None
        self.title = row.name if row else "New entry"
        self._entry = Entry(0, "- ", 2, "", {})
        if row and Batch(view).text(row.path).split("\n")[row.line - 1].rstrip(
            "\r"
        ) != row.raw.removeprefix(BOM):
            raise Refused(f"{row.path}:{row.line} isn't valid UTF-8, so it can't be edited safely")
        if row:
            self._entry = next(entries.parse(row.raw.removeprefix(BOM), markers))._replace(
                line=row.line
            )
        marker = self._entry.marker
        self.values = {
            "scope": row.scope if row else "project",
            "status": self._entry.status,
            "pinned": bool(marker.get("pinned")),
            "expires_at": marker.get("expires_at") or "",
            "topic": marker.get("topic") or "",
            "body": self._entry.text,
        }
        self.fields = (
            Field("scope", "Scope", "choice", choices=tuple(files)),
            *(_MARKER_FIELDS if markers else ()),
            Field("body", "Text", "body", "one line", limit=ENTRY_CHARACTERS if markers else 0),
        )

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        path, line = self._files[str(values["scope"])], self._line(values)
        encoding = decode(batch.view.read(path).data)[1]
        if encoding.codec != "utf-8":
            raise Refused(f"{path} is saved as {encoding.name}, so AtomCode reads it as empty")
        if self.path and self._view.real(path) == self._view.real(self.path):
            batch.rewrite(path, lambda text: replace_line(text, self._entry.line, line))
            return path
        if self.path:
            _rewrite(batch, self.path, lambda text: remove_lines(text, {self._entry.line}))
        _rewrite(batch, path, lambda text: append_line(text, line.lstrip()))
        if values["scope"] == "local" and not batch.view.exists(path.with_name(".gitignore")):
            batch.create(path.with_name(".gitignore"), "*\n")
        return path

    def _line(self, values: Values) -> str:
        entry = self._entry
        text = entry.text if values["body"] == entry.text else one_line(values["body"])
        if not text:
            raise Refused("an entry needs some text")
        if text != entry.text and entries.MARKER in text:
            raise Refused("the text holds a marker, which could make AtomCode drop the whole file")
        changed = {
            f.key: values[f.key] for f in _MARKER_FIELDS if values[f.key] != self.values[f.key]
        }
        if not changed:
            return entry.raw[: entry.start] + text + entry.raw[entry.start + len(entry.text) :]
        if entry.fault:
            raise Refused(f"mend this entry's marker in the file first: {entry.fault}")
        marker = self._marker(text, changed)
        indent = re.sub(r"(> )?- $", "", entry.raw[: entry.start])
        lead = "- " if marker.get("status", "active") == "active" else "> - "
        return f"{indent}{lead}{text} {entries.spelt(marker)}"

    def _marker(self, text: str, changed: Values) -> dict[str, Any]:
        seed = f"{self._view.now.isoformat()} {text}".encode("utf-8", "replace")
        fresh = {
            "id": "m-" + hashlib.sha256(seed).hexdigest()[:12],
            "status": "active",
            "pinned": False,
        }
        marker = (self._entry.marker or fresh) | changed
        if re.fullmatch(r"\d{4}-\d\d-\d\d", str(marker.get("expires_at"))):
            marker["expires_at"] = f"{marker['expires_at']}T00:00:00Z"
        marker = {key: value for key, value in marker.items() if value != ""}
        try:
            entries.check_marker(marker)
        except ValueError as error:
            raise Refused(f"AtomCode would refuse this marker: {error}") from None
        return marker

    def reorder(self, batch: Batch, places: int) -> None:
        if self.path:
            lines = [entry.line for entry in entries.parse(batch.text(self.path), self._markers)]
            to = lines[max(0, min(len(lines) - 1, lines.index(self._entry.line) + places))]
            _rewrite(batch, self.path, lambda text: move_line(text, self._entry.line, to))


def _rewrite(batch: Batch, path: Path, edit: Callable[[str], str]) -> None:
    """A BOM hides an entry on the first line, so no other entry may come to stand there."""
    old = batch.text(path)
    new = edit(old)
    first = new.partition("\n")[0].strip()
    moved_up = first.startswith("- ") and first != old.partition("\n")[0].strip()
    behind_bom = moved_up and batch.view.read(path).text.startswith(BOM)
    batch.write(path, line_end(old) + new if behind_bom else new)
