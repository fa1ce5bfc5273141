"""Memory has two layers: entries, and daily notes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.api import Form
from memtui.agents.kit.memory.file_form import MemoryFileForm
from memtui.agents.kit.memory.folder import MemoryFolder
from memtui.agents.kit.memory.indexed import IndexedMemory
from memtui.agents.kit.memory.note_form import add_item, read_list_items
from memtui.disk.batch import Batch
from memtui.model import Field, Source, Values


class CadauMemory(IndexedMemory):
    """The folder of entries with its index, and the daily notes."""

    def __init__(self, entries: MemoryFolder, rows: Sequence[Source], todays_note: Path) -> None:
        super().__init__(entries)
        self.sources = rows
        self._entries = entries
        self._todays_note = todays_note

    def form(self, memory: Source | None) -> Form:
        if memory:
            return super().form(memory)
        return NewMemoryForm(self._entries, self._todays_note)

    def unlisted_entries(self) -> Iterator[Source]:
        """Yield the facts in the index, and the list items of the daily notes."""
        yield from super().unlisted_entries()
        for source in self.sources:
            if source.scope == "daily":
                yield from read_list_items(self._entries.view, source)


class NewMemoryForm(MemoryFileForm):
    """The form for a new memory, which becomes an entry or an item of today's note."""

    def __init__(self, folder: MemoryFolder, todays_note: Path) -> None:
        super().__init__([folder], None)
        self._todays_note = todays_note
        layer = Field("scope", "Layer", "choice", choices=(folder.scope, "daily"))
        self.fields = (layer, *self.fields)

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        if values["scope"] == "daily":
            return add_item(batch, self._todays_note, str(values["body"]))
        return super().apply(given, batch)
