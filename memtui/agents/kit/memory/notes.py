"""The memory of an agent that keeps it in a few files of list items."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.memory.note_form import NoteForm, read_list_items
from memtui.disk.view import DiskView
from memtui.model import Source


class NoteMemory(MemoryStore):
    """A memory store made of one folder of notes, in which each list item is a memory."""

    def __init__(self, view: DiskView, rows: Sequence[Source], notes: Mapping[str, Path]) -> None:
        """Keep the agent's `rows`, and by scope the `notes` that a new memory can go into."""
        self._view = view
        self._rows = rows
        self._notes = notes
        first_note = next(iter(notes.values()))
        self._folder = first_note.parent
        self.places = [self._folder]

    @cached_property
    def sources(self) -> Sequence[Source]:
        """Those of the agent's rows that lie in the folder of notes."""
        return [row for row in self._rows if self._folder in row.path.parents]

    def form(self, memory: Source | None) -> Form:
        """Return the form that adds a new item, whichever memory is given."""
        return NoteForm(self._notes)

    def unlisted_entries(self) -> Iterator[Source]:
        """Yield the list items of every note."""
        for note in self.sources:
            yield from read_list_items(self._view, note)
