"""The memory of an agent that keeps it in folders of files, each with an index."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.memory.file_form import MemoryFileForm
from memtui.agents.kit.memory.folder import MemoryFolder
from memtui.disk.batch import Batch
from memtui.model import Source


class IndexedMemory(MemoryStore):
    def __init__(self, *folders: MemoryFolder) -> None:
        self.indexes = self.folders = folders
        self.places = [folder.path for folder in folders]

    @cached_property
    def sources(self) -> Sequence[Source]:
        return [source for folder in self.folders for source in folder.sources]

    def form(self, memory: Source | None) -> Form:
        return MemoryFileForm(self.folders, memory)

    def loose(self) -> Iterable[Source]:
        return (fact for folder in self.folders for fact in folder.facts())

    def index_lines(self, memory: Source) -> list[str]:
        lines = []
        for folder in self.folders:
            if folder.scope == memory.scope and memory.kind in ("memory", "index-line"):
                lines += folder.lines_about(folder.entry(_file_of(memory), memory.raw))
        return lines

    def remove(self, batch: Batch, memories: Sequence[Source]) -> None:
        texts = {memory.path: memory.raw for memory in memories}
        super().remove(batch, memories)
        for folder in self.folders:
            rows = [m for m in memories if m.kind != "entry" and m.scope == folder.scope]
            paths = map(_file_of, rows)
            folder.forget(batch, [folder.entry(path, texts.get(path, "")) for path in paths])


def _file_of(row: Source) -> Path:
    """A memory's file, or the missing one that an index line links to."""
    return Path(row.key) if row.kind == "index-line" else row.path
