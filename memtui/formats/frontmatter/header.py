"""Frontmatter as an agent has read it, and where a person would see it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

MAX_NESTING = 64
MAX_LENGTH = 65_536
TOO_COMPLEX = f"it has over {MAX_NESTING} levels or {MAX_LENGTH:,} characters"

_FENCED = re.compile(r"(?ms)\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*\r?(?:\n|\Z)")
_FIRST_KEY = re.compile(r"""(?:[ \t]*+(?:#.*+)?\r?\n)*+[ \t]*(?:\{|["']?[\w.-]+["']?[:：])""")


class Header(NamedTuple):
    values: Mapping[str, object]
    lines: Mapping[str, int]  # The line of each key.
    items: Mapping[str, Sequence[int]]  # The lines of each key's list items.
    start: int  # `text[start:end]` lies between the fences.
    end: int
    error: str = ""
    last_lines: Mapping[str, int] = {}  # The line on which each key's value ends.
    error_line: int = 0

    @property
    def after(self) -> int:
        return self.end + 3


Reader = Callable[[str], Header | None]
Value = bool | str | list[str]


def frontmatter_end(text: str) -> int:
    """Where the frontmatter ends, or 0 if there is none. Prose between two rulers is none.

    This is for all code that needs no particular agent's reading of it.
    """
    fenced = _FENCED.match(text)
    if not fenced:
        return 0
    keys = fenced[1]
    if keys.strip() and not _FIRST_KEY.match(keys):
        return 0
    return fenced.end()


def body_start(text: str, header: Header | None) -> int:
    """Where the body's first line starts."""
    if not header:
        return 0
    rest = re.compile(r"[ \t]*\r?\n").match(text, header.after)
    return rest.end() if rest else header.after


def split_commas(text: str) -> list[str]:
    """The pieces between commas that are outside braces."""
    pieces, depth, start = [], 0, 0
    for mark in re.finditer(r"[{},]", text):
        if mark[0] != ",":
            depth = max(0, depth + (1 if mark[0] == "{" else -1))
        elif not depth:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [*pieces, text[start:]]
