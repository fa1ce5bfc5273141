"""Memory has two layers: entries, and daily notes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.api import Form
from memtui.agents.kit.memory.file_form import MemoryFileForm
from memtui.agents.kit.memory.folder import MemoryFolder
from memtui.agents.kit.memory.indexed import IndexedMemory
from memtui.agents.kit.memory.note_form import add_item, items_of
from memtui.disk.batch import Batch
from memtui.model import Field, Source, Values


class CadauMemory(IndexedMemory):
    def __init__(self, entries: MemoryFolder, rows: Sequence[Source], today: Path) -> None:
        super().__init__(entries)
        self.sources, self._today = rows, today

    def form(self, memory: Source | None) -> Form:
        return super().form(memory) if memory else NewMemoryForm(self.folders[0], self._today)

    def loose(self) -> Iterator[Source]:
        yield from super().loose()
        for note in (source for source in self.sources if source.scope == "daily"):
            yield from items_of(self.folders[0].view, note)


class NewMemoryForm(MemoryFileForm):
    def __init__(self, folder: MemoryFolder, today: Path) -> None:
        super().__init__([folder], None)
        self._today = today
        self.fields = (
            Field("scope", "Layer", "choice", choices=(folder.scope, "daily")),
            *self.fields,
        )

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        if values["scope"] != "daily":
            return super().apply(given, batch)
        return add_item(batch, self._today, str(values["body"]))
