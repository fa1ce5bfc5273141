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
    """A memory store made of indexed folders, one for each scope."""

    def __init__(self, *folders: MemoryFolder) -> None:
        self.folders = folders
        self.indexes = folders
        self.places = [folder.path for folder in folders]

    @cached_property
    def sources(self) -> Sequence[Source]:
        """The rows of all the folders."""
        rows = []
        for folder in self.folders:
            rows += folder.sources
        return rows

    def form(self, memory: Source | None) -> Form:
        return MemoryFileForm(self.folders, memory)

    def unlisted_entries(self) -> Iterable[Source]:
        """Yield the list items of each index that are memories themselves, with no file."""
        for folder in self.folders:
            yield from folder.inline_memories()

    def index_lines(self, memory: Source) -> list[str]:
        """Return the lines about a memory's file in the index of its own folder."""
        if memory.kind not in ("memory", "index-line"):
            return []
        lines = []
        for folder in self.folders:
            if folder.scope == memory.scope:
                entry = folder.entry(_file_of(memory), memory.raw)
                lines += folder.lines_about(entry)
        return lines

    def remove(self, batch: Batch, memories: Sequence[Source]) -> None:
        """Remove these memories, and take their files' lines out of the indexes."""
        text_by_path = {memory.path: memory.raw for memory in memories}
        super().remove(batch, memories)
        for folder in self.folders:
            entries = []
            for memory in memories:
                if memory.kind != "entry" and memory.scope == folder.scope:
                    path = _file_of(memory)
                    entries.append(folder.entry(path, text_by_path.get(path, "")))
            folder.forget(batch, entries)


def _file_of(row: Source) -> Path:
    """Return a memory's file, or the missing one that an index line links to."""
    if row.kind == "index-line":
        return Path(row.key)
    return row.path
