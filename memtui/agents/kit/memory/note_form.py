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
from memtui.text.splice import append_line, normalize_line_ends

_START_OF_UNINDENTED_LINE = r"(?m)^(?!  )"


class NoteForm(Form):
    """The form for a new memory, which becomes a list item in one of the agent's notes."""

    title = "New memory"

    def __init__(self, notes: Mapping[str, Path]) -> None:
        """Offer a choice of these notes, which are given by scope. The first is the default."""
        self._notes = notes
        scopes = tuple(notes)
        self.values = {"scope": scopes[0], "body": ""}
        self.fields = (Field("scope", "Layer", "choice", choices=scopes), BODY)

    def apply(self, given: Values, batch: Batch) -> Path:
        """Add the text to the chosen note, and return that note."""
        values = self.values | given
        note = self._notes[str(values["scope"])]
        return add_item(batch, note, str(values["body"]))


def add_item(batch: Batch, note: Path, text: str) -> Path:
    """Add a text to the end of a note as one list item, and return the note."""
    text = normalize_line_ends(text).strip()
    if not text:
        raise Refused("a note needs some text")
    item = "- " + text.replace("\n", "\n  ")  # Indented, further lines stay in the item.
    batch.write(note, append_line(batch.text(note), item))
    return note


def read_list_items(view: DiskView, note: Source) -> Iterator[Source]:
    """Yield a row for each top-level list item of a note, with the indented lines below it."""
    text, _encoding = decode(view.read(note.path).data)
    line = 1
    for block in re.split(_START_OF_UNINDENTED_LINE, text):
        if block.startswith("- "):
            yield note.line_as_entry(line, block)
        line += block.count("\n")
