"""Notes are files that grow by one list item at a time."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from memtui.agents.api import Form
from memtui.agents.kit.text_form import BODY
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Refused, Source, Values
from memtui.text.encoding import decode
from memtui.text.splice import append_line, normalized


class NoteForm(Form):
    title = "New memory"

    def __init__(self, notes: Mapping[str, Path]) -> None:
        self._notes = notes
        self.values = {"scope": next(iter(notes)), "body": ""}
        self.fields = (Field("scope", "Layer", "choice", choices=tuple(notes)), BODY)

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        return add_item(batch, self._notes[str(values["scope"])], str(values["body"]))


def add_item(batch: Batch, note: Path, text: str) -> Path:
    if not (item := normalized(text).strip().replace("\n", "\n  ")):
        raise Refused("a note needs some text")
    batch.rewrite(note, lambda old: append_line(old, f"- {item}"))
    return note


def items_of(view: DiskView, note: Source) -> Iterator[Source]:
    line = 1
    for block in re.split(r"(?m)^(?!  )", decode(view.read(note.path).data)[0]):
        if block.startswith("- "):
            yield note.line_as_entry(line, block)
        line += block.count("\n")
