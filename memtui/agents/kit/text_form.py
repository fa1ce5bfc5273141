"""The form for a file's whole text, and what every form does with its text."""

from pathlib import Path

from memtui.agents.api import Form
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Field, Values
from memtui.text.lines import usual_line_end
from memtui.text.splice import normalize_line_ends, restore_line_ends

BODY = Field("body", "Text", "body")


class TextForm(Form):
    """A form with one field, which holds a file's whole text."""

    fields = (BODY,)

    def __init__(self, view: DiskView, path: Path) -> None:
        self.title = path.name
        self.path = path
        self._file = path  # The same, but known not to be None.
        self.values = {"body": normalize_line_ends(Batch(view).text(path))}

    def apply(self, given: Values, batch: Batch) -> Path:
        """Write the edited text into the file, which keeps its own line ends."""
        values = self.values | given
        old_text = batch.text(self._file)
        batch.write(self._file, restore_line_ends(old_text, str(values["body"])))
        return self._file


def with_body(text: str, start: int, body: str) -> str:
    """Return the text with all that follows `start` replaced by `body`, in the text's line ends."""
    newline = usual_line_end(text)
    frontmatter = text[:start]
    fence_lacks_line_end = start == len(text) and frontmatter.endswith("---")
    if body and fence_lacks_line_end:
        frontmatter += newline
    return frontmatter + restore_line_ends(text[start:], body, newline)


def guard_leading_ruler(text: str) -> str:
    """Put a blank line before a text that starts with a ruler, so no agent sees frontmatter."""
    if text.startswith("---"):
        return "\n" + text
    return text


def with_final_newline(text: str) -> str:
    """Return the text with a line end after its last line. An empty text stays empty."""
    if text and not text.endswith("\n"):
        return text + "\n"
    return text


def one_line(value: object) -> str:
    """Return the value as one line of text, with a space in place of each run of line breaks."""
    lines = [line.strip() for line in str(value).splitlines()]
    return " ".join(line for line in lines if line)
