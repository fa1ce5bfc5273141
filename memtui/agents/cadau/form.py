"""A new memory goes to one of two layers: an entry, or today's note."""

from pathlib import Path

from memtui.agents.forms.memory import MemoryFileForm
from memtui.agents.kit.memory_folder import MemoryFolder
from memtui.disk.batch import Batch
from memtui.formats.splice import append_line
from memtui.model import Field, Refused, Values


class NewMemoryForm(MemoryFileForm):
    def __init__(self, shelf: MemoryFolder, today: Path) -> None:
        super().__init__([shelf], None)
        self._today = today
        self.fields = (
            Field("scope", "Layer", "choice", choices=(shelf.scope, "daily")),
            *self.fields,
        )

    def apply(self, values: Values, batch: Batch) -> Path:
        if values["scope"] != "daily":
            return super().apply(values, batch)
        text = str(values["body"]).strip().replace("\n", "\n  ")
        if not text:
            raise Refused("a note needs some text")
        batch.rewrite(self._today, lambda note: append_line(note, f"- {text}"))
        return self._today
