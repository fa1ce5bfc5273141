"""Memories, which are one file each and which the agent limits to 2,000 characters."""

from collections.abc import Sequence
from datetime import UTC
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.file_names import inside, slug, unused
from memtui.agents.kit.text_form import ended, with_body
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Refused, Source, Values
from memtui.text.display import first_words
from memtui.text.secrets import without_secrets
from memtui.text.splice import normalized

MAX_CHARACTERS = 2000


class FileStore(MemoryStore):
    def __init__(self, view: DiskView, folder: Path, plan: Sequence[Source]) -> None:
        self._view, self._plan, self.places = view, plan, [folder]

    @cached_property
    def sources(self) -> Sequence[Source]:
        rows = (source for source in self._plan if source.kind == "memory")
        return sorted(rows, key=lambda row: (row.modified, row.path.name), reverse=True)

    def form(self, memory: Source | None) -> Form:
        return MemoryForm(self._view, self.places[0], memory)


class MemoryForm(Form):
    fields = (
        Field("file", "Keep in", "text", "for long text: a project file that the memory will name"),
        Field("body", "Text", "body", limit=MAX_CHARACTERS),
    )

    def __init__(self, view: DiskView, folder: Path, memory: Source | None) -> None:
        self._view, self._folder = view, folder
        self.path = memory.path if memory else None
        self.title = memory.path.stem if memory else "New memory"
        self.values = {
            "file": "",
            "body": normalized(Batch(view).text(self.path)) if self.path else "",
        }

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        body, view = str(values["body"]), self._view
        if self.path and values == self.values:
            return self.path
        if not body.strip():
            raise Refused("a memory needs some text")
        if str(values["file"]).strip():
            kept = inside(view, view.cwd, str(values["file"]), (".md", ".txt"))
            batch.create(kept, ended(body))
            summary = first_words(without_secrets(body), 160)
            body = f"{summary} (in full: {kept.relative_to(view.cwd).as_posix()})\n"
        elif len(body.strip()) > MAX_CHARACTERS:
            stem = slug(first_words(without_secrets(body), 30), "-")
            name = f"docs/{unused(view, view.cwd / 'docs', stem).name}"
            raise Refused(
                f"it has {len(body.strip()):,} characters, and the limit is {MAX_CHARACTERS:,}",
                (
                    f"Keep it in {name}, and save a short memory that names that file",
                    {"file": name},
                ),
            )
        if self.path:
            batch.rewrite(self.path, lambda text: with_body(text, 0, body))
            return self.path
        now = view.now.astimezone(UTC)
        path = unused(batch.view, self._folder, f"{now:%Y%m%d-%H%M%S.%f}000")
        batch.create(path, body.strip() + "\n")
        return path
