"""Memories, which are one file each and which the agent limits to 2,000 characters."""

from collections.abc import Sequence
from datetime import UTC
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Form, MemoryStore
from memtui.agents.kit.file_names import find_unused_path, resolve_typed_name, slug
from memtui.agents.kit.text_form import with_body, with_final_newline
from memtui.agents.kodacode.memories import newest_first
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Refused, Source, Values
from memtui.text.display import first_words
from memtui.text.secrets import without_secrets
from memtui.text.splice import normalize_line_ends

MAX_CHARACTERS = 2000


class FileStore(MemoryStore):
    """The folder of memories."""

    def __init__(self, view: DiskView, folder: Path, plan: Sequence[Source]) -> None:
        self._view = view
        self._folder = folder
        self._plan = plan
        self.places = [folder]

    @cached_property
    def sources(self) -> Sequence[Source]:
        return newest_first([source for source in self._plan if source.kind == "memory"])

    def form(self, memory: Source | None) -> Form:
        return MemoryForm(self._view, self._folder, memory)


class MemoryForm(Form):
    """The form for one memory, or a new one. Long text can go into a project file instead."""

    fields = (
        Field("file", "Keep in", "text", "for long text: a project file that the memory will name"),
        Field("body", "Text", "body", limit=MAX_CHARACTERS),
    )

    def __init__(self, view: DiskView, folder: Path, memory: Source | None) -> None:
        self._view = view
        self._folder = folder
        self.title = "New memory"
        self.values = {"file": "", "body": ""}
        if memory:
            self.path = memory.path
            self.title = memory.path.stem
            self.values["body"] = normalize_line_ends(Batch(view).text(memory.path))

    def apply(self, given: Values, batch: Batch) -> Path:
        """Rewrite the memory's file, or make one that is named by the time, as the agent does."""
        values = self.values | given
        if self.path and values == self.values:
            return self.path
        body = str(values["body"])
        if not body.strip():
            raise Refused("a memory needs some text")
        if str(values["file"]).strip():
            body = self._keep_in_project_file(batch, str(values["file"]), body)
        else:
            self._require_short(body)

        if self.path:
            batch.rewrite(self.path, lambda text: with_body(text, start=0, body=body))
            return self.path
        now = self._view.now.astimezone(UTC)
        path = find_unused_path(batch.view, self._folder, f"{now:%Y%m%d-%H%M%S.%f}000")
        batch.create(path, body.strip() + "\n")
        return path

    def _keep_in_project_file(self, batch: Batch, name: str, text: str) -> str:
        """Put a text into a new project file, and return a short memory that names that file."""
        cwd = self._view.cwd
        path = resolve_typed_name(self._view, cwd, name, endings=(".md", ".txt"))
        batch.create(path, with_final_newline(text))
        summary = first_words(without_secrets(text), limit=160)
        return f"{summary} (in full: {path.relative_to(cwd).as_posix()})\n"

    def _require_short(self, text: str) -> None:
        """Refuse a text that is too long for a memory, and offer to keep it in a file in docs/."""
        length = len(text.strip())
        if length <= MAX_CHARACTERS:
            return
        stem = slug(first_words(without_secrets(text), limit=30), joiner="-")
        free_path = find_unused_path(self._view, self._view.cwd / "docs", stem)
        name = f"docs/{free_path.name}"
        way_out = f"Keep it in {name}, and save a short memory that names that file"
        raise Refused(
            f"it has {length:,} characters, and the limit is {MAX_CHARACTERS:,}",
            offer=(way_out, {"file": name}),
        )
