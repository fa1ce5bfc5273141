"""Edit one line of a file, as many fixes do."""

from collections.abc import Callable
from pathlib import Path

from memtui.disk.batch import Batch
from memtui.text.lines import split_lines
from memtui.text.splice import replace_line


def line_of(text: str, number: int) -> str:
    """Return a text's line, counted from 1, without its line end."""
    return split_lines(text)[number - 1].rstrip("\r\n")


def edit_line(batch: Batch, path: Path, number: int, edit: Callable[[str], str]) -> None:
    """Replace one line of a file with what `edit` makes of it. Its line end stays."""

    def with_edited_line(text: str) -> str:
        return replace_line(text, number, edit(line_of(text, number)))

    batch.rewrite(path, with_edited_line)
