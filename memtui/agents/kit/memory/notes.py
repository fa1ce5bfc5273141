"""The memory of an agent that keeps it in a few files of list items."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.memory.note_form import NoteForm, items_of
from memtui.disk.view import DiskView
from memtui.model import Source


class NoteMemory(MemoryStore):
    def __init__(self, view: DiskView, rows: Sequence[Source], notes: Mapping[str, Path]) -> None:
        """`notes` has the files that a new memory can go into, by scope."""
        self._view, self._rows, self._notes = view, rows, notes
        self.places = [next(iter(notes.values())).parent]

    @cached_property
    def sources(self) -> Sequence[Source]:
        return [row for row in self._rows if self.places[0] in row.path.parents]

    def form(self, memory: Source | None) -> Form:
        return NoteForm(self._notes)

    def loose(self) -> Iterator[Source]:
        return (item for note in self.sources for item in items_of(self._view, note))
