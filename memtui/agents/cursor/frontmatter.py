"""A rule's frontmatter as Cursor reads it: line by line, and not as YAML."""

import re
from functools import lru_cache

from memtui.formats.frontmatter.header import (
    MAX_LENGTH,
    TOO_COMPLEX,
    Header,
    span_to_next_dashes,
    split_commas,
    unreadable_header,
)
from memtui.model import Pattern
from memtui.text.lines import JS_SPACE, line_at

GLOBS = "globs"

_OPENING_FENCE = re.compile(f"[{JS_SPACE}\ufeff]*+---")
_ITEM = re.compile(r"\s+-\s+(?P<text>.*)")
_QUOTED = re.compile(r"""(["']).*\1""")
# Quoted text is matched only so that a # in it starts no comment.
_QUOTED_OR_COMMENT = re.compile(r"""\"[^"]*"|'[^']*'|(?P<comment>(?:^|\s)#)""")


@lru_cache(maxsize=4096)
def read(text: str) -> Header | None:
    """Read a rule's frontmatter, which ends at the next `---`, even one within a line.

    `unquoted` has the values that stand on their key's line without quotes.
    """
    span = span_to_next_dashes(text, _OPENING_FENCE)
    if not span:
        return None
    start, end = span
    if end - start > MAX_LENGTH:
        return unreadable_header(start, end, TOO_COMPLEX)
    reader = _Reader()
    for number, line in enumerate(text[start:end].split("\n"), line_at(text, start)):
        reader.add_line(number, line.rstrip("\r"))
    return Header(
        reader.values,
        reader.lines,
        reader.items,
        start,
        end,
        last_lines=reader.last_lines,
        unquoted=reader.unquoted,
    )


class _Reader:
    """Gathers keys and their values, one line at a time. Of two with one key, the last counts."""

    def __init__(self) -> None:
        self.values: dict[str, object] = {}
        self.lines: dict[str, int] = {}
        self.last_lines: dict[str, int] = {}
        self.items: dict[str, list[int]] = {}
        self.unquoted: dict[str, str] = {}
        self._key = ""  # The latest.
        self._open_list: list[str] | None = None  # The items of `globs`, while more may follow.

    def add_line(self, number: int, line: str) -> None:
        """Take in one line: a comment, an item of `globs`, a key, or something that is skipped."""
        content = line.strip(JS_SPACE)
        if content.startswith("#"):
            return
        item = _ITEM.match(line)
        if item and self._open_list is not None:
            self._add_item(number, item["text"], self._open_list)
            return
        self._open_list = None

        is_indented = line.startswith((" ", "\t"))
        is_metadata = is_indented and self._key == "metadata"
        if ":" in content and not is_metadata:
            self._add_key(number, content)
        elif self._key and (content.startswith(("-", "]")) or (is_indented and content)):
            self.last_lines[self._key] = number  # Cursor skips it, but an edit must replace it.

    def _add_item(self, number: int, written: str, items: list[str]) -> None:
        items.append(_unquote(_drop_comment(written)))
        self.values[GLOBS] = items
        self.items.setdefault(GLOBS, []).append(number)
        self.last_lines[GLOBS] = number

    def _add_key(self, number: int, content: str) -> None:
        """Split a line at its first colon, and keep its value. An empty `globs` opens a list."""
        key, _, written = content.partition(":")
        key = key.strip(JS_SPACE)
        written = written.strip(JS_SPACE)
        if key != "description":
            written = _drop_comment(written)

        self._key = key
        self.lines[key] = number
        self.last_lines[key] = number
        self.items.pop(key, None)
        self.unquoted.pop(key, None)
        if written in ("true", "false"):
            self.values[key] = written == "true"
        else:
            self.values[key] = _unquote(written)
        if not _QUOTED.fullmatch(written):
            self.unquoted[key] = written
        if key == GLOBS and not written:
            self._open_list = []


def _drop_comment(value: str) -> str:
    for match in _QUOTED_OR_COMMENT.finditer(value):
        if match["comment"]:
            return value[: match.start()].strip(JS_SPACE)
    return value.strip(JS_SPACE)


def _unquote(value: str) -> str:
    return value[1:-1] if _QUOTED.fullmatch(value) else value


def read_description(header: Header) -> str:
    description = header.values.get("description")
    return description.strip(JS_SPACE) if isinstance(description, str) else ""


def read_patterns(header: Header) -> tuple[Pattern, ...]:
    """Return the patterns under `globs`. A text is split at commas, and a list's items aren't."""
    value = header.values.get(GLOBS)
    if isinstance(value, list):
        items = zip(value, header.items[GLOBS], strict=True)
        return tuple(Pattern(text, line) for text, line in items if text)
    if not isinstance(value, str):
        return ()
    *pieces, last = split_commas(value)
    has_open_brace = last.count("{") > last.count("}")
    pieces += last.split(",") if has_open_brace else [last]
    texts = [piece.strip(JS_SPACE) for piece in pieces]
    return tuple(Pattern(text, header.lines[GLOBS]) for text in texts if text)
