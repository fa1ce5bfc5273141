"""Frontmatter's values as a person means them, whatever a parser makes of them.

A value runs from its key's colon to the next line that isn't indented.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.formats.frontmatter import flat_header, yaml_header
from memtui.formats.frontmatter.header import MAX_LENGTH, frontmatter_end
from memtui.formats.frontmatter.spelling import entry_lines, spellings_of
from memtui.text.lines import line_at, usual_line_end

_ENTRY = re.compile(
    r"(?m)^(?P<key>[\w-]+):"
    r"(?P<value>[^\r\n]*+(?>(?:\r?\n[ \t]*+)+(?<=[ \t])[^\r\n]++)*+)"  # Indented lines go with it.
)
_BLOCK_MARK = r"[|>][-+\d]*\s*(#.*)?"
_ITEM_OR_KEY = r"-\s|[\w-]+:(\s|$)"
_IN_QUOTES = r"""(["'])((?!\1).)*\1"""


class Written(NamedTuple):
    """One top-level key, with its value as it stands in the file."""

    key: str
    lines: list[str]  # The value's lines, trimmed. The first is what follows the colon.
    line: int
    start: int  # The offsets of the key's start and the value's end.
    end: int

    @property
    def value(self) -> str:
        """The value on one line."""
        return " ".join(line for line in self.lines if line)

    @property
    def is_running_text(self) -> bool:
        """Whether the value is words, and no list, mapping or block of text."""
        if self.lines[0]:
            return not re.fullmatch(_BLOCK_MARK, self.lines[0])
        return bool(self.value) and not re.match(_ITEM_OR_KEY, self.value)


def list_written(text: str) -> Iterator[Written]:
    """Yield the top-level keys of a text's frontmatter."""
    end = min(frontmatter_end(text), MAX_LENGTH)
    for entry in _ENTRY.finditer(text, 0, end):
        lines = [line.strip() for line in entry["value"].split("\n")]
        yield Written(entry["key"], lines, line_at(text, entry.start()), entry.start(), entry.end())


def find_written(text: str, key: str) -> Written | None:
    for written in list_written(text):
        if written.key == key:
            return written
    return None


def find_needing_quotes(text: str) -> Written | None:
    """Find the first key whose value is words that YAML can't read without quotes."""
    for written in list_written(text):
        if not written.is_running_text:
            continue
        if yaml_header.read_between(text, written.start, written.end).error:
            return written
    return None


def with_value_quoted(text: str, key: str) -> str:
    """Return the text with a key's value on one line, spelt so that every reader gets all of it.

    If there is no such spelling, the text stays as it is.
    """
    written = find_written(text, key)
    if not written or not written.is_running_text:
        return text
    value = written.value
    if re.fullmatch(_IN_QUOTES, value):
        value = value[1:-1]
    newline = usual_line_end(text)
    for spelling in spellings_of(value):
        entry = newline.join(entry_lines(key, spelling, indent=""))
        if _is_read_by_all(entry, key, value):
            return text[: written.start] + entry + text[written.end :]
    return text


def _is_read_by_all(entry: str, key: str, value: str) -> bool:
    """Whether YAML reads an entry as the value, and a reader of plain lines does too."""
    frontmatter = f"---\n{entry}\n---\n"
    as_yaml = yaml_header.read(frontmatter, repair=False)
    as_lines = flat_header.read(frontmatter)
    if not as_yaml or not as_lines:
        return False
    return as_yaml.values.get(key) == value and as_lines.values.get(key) == value
