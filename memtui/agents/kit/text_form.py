"""The form for a file's whole text, and what every form does with its text."""

from pathlib import Path

from memtui.agents.api import Form
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Values
from memtui.text.lines import line_end
from memtui.text.splice import normalized, splice

BODY = Field("body", "Text", "body")


class TextForm(Form):
    """A file's whole text."""

    fields = (BODY,)

    def __init__(self, view: DiskView, path: Path) -> None:
        self.title, self.path = path.name, path
        self._file = path
        self.values = {"body": normalized(Batch(view).text(path))}

    def apply(self, given: Values, batch: Batch) -> Path:
        values = self.values | given
        batch.rewrite(self._file, lambda text: splice(text, str(values["body"])))
        return self._file


def with_body(text: str, start: int, body: str) -> str:
    """The text with what follows `start` edited to be `body`."""
    head = text[:start]
    if body and head.endswith("---") and start == len(text):
        head += line_end(text)
    return head + splice(text[start:], body, line_end(text))


def as_body(text: str) -> str:
    """Text that no agent will take for frontmatter, even if it starts with a ruler."""
    return "\n" + text if text.startswith("---") else text


def ended(text: str) -> str:
    """A new file's text, with its last line end."""
    return text if text.endswith("\n") or not text else text + "\n"


def one_line(value: object) -> str:
    return " ".join(filter(None, (line.strip() for line in str(value).splitlines())))
