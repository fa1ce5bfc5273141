"""The form for one memory, which the agent limits to 2,000 characters."""

from datetime import UTC
from pathlib import Path

from memtui.agents.forms.text import Form, ended, inside, slug, unused, with_body
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.splice import normalized
from memtui.formats.text import first_words
from memtui.model import Field, Refused, Source, Values

MAX_CHARACTERS = 2000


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

    def apply(self, values: Values, batch: Batch) -> Path:
        body, view = str(values["body"]), self._view
        if self.path and values == self.values:
            return self.path
        if not body.strip():
            raise Refused("a memory needs some text")
        if str(values["file"]).strip():
            kept = inside(view, view.cwd, str(values["file"]), (".md", ".txt"))
            batch.create(kept, ended(body))
            body = f"{first_words(body, 160)} (in full: {kept.relative_to(view.cwd).as_posix()})\n"
        elif len(body.strip()) > MAX_CHARACTERS:
            name = f"docs/{unused(view, view.cwd / 'docs', slug(first_words(body, 30), '-')).name}"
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
