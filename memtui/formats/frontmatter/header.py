"""Frontmatter as an agent has read it, and where a person would see it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memtui.model import Span
from memtui.text.lone_cr import convert_lone_crs

MAX_NESTING = 64
MAX_LENGTH = 65_536
TOO_COMPLEX = f"it has over {MAX_NESTING} levels or {MAX_LENGTH:,} characters"

_FENCED = re.compile(r"(?ms)\ufeff?---[ \t]*\r?\n(?P<content>.*?)^---[ \t]*\r?(?:\n|\Z)")
_FIRST_KEY = re.compile(
    r"(?>[ \t]*+(?:#.*+)?\r?\n)*+"  # Any blank lines and comments,
    r"""[ \t]*(?:\{|["']?[\w.-]+["']?[:：])"""  # and then a brace, or a key with its colon.
)


class Header(NamedTuple):
    """The keys that were read from a file's frontmatter, with the lines that they stand on."""

    values: Mapping[str, object]
    lines: Mapping[str, int]  # The line of each key.
    items: Mapping[str, Sequence[int]]  # The lines of each key's list items.
    start: int  # `text[start:end]` lies between the fences.
    end: int
    error: str = ""
    last_lines: Mapping[str, int] = {}  # The line on which each key's value ends.
    error_line: int = 0
    # Only YAML has these. A number's value is None, so its digits are in `unquoted`.
    unquoted: Mapping[str, str] = {}  # Each value that stands without quotes, as it is written.
    repeated: tuple[str, ...] = ()  # The keys that stand twice.

    @property
    def fence_end(self) -> int:
        """The offset just past the closing fence."""
        return self.end + len("---")


class Bare(str):
    """A value that must be written without quotes, even if that isn't valid YAML."""


Reader = Callable[[str], Header | None]
Value = bool | str | list[str]


def unreadable_header(start: int, end: int, error: str, error_line: int = 0) -> Header:
    """Return a header with no keys, for frontmatter that is there but can't be read."""
    return Header(
        values={}, lines={}, items={}, start=start, end=end, error=error, error_line=error_line
    )


def span_to_next_dashes(text: str, opening_fence: re.Pattern[str]) -> Span | None:
    """Return the span between the opening fence and the next `---`, even one within a line."""
    opening = opening_fence.match(text)
    if not opening:
        return None
    start = opening.end()
    end = text.find("---", start)
    if end == -1:
        return None
    return start, end


def frontmatter_end(text: str) -> int:
    """Return the offset past the frontmatter's closing line, or 0 if the text has none.

    Prose between two rulers isn't frontmatter. This is for all code that needs no particular
    agent's reading of it.
    """
    fenced = _FENCED.match(text)
    if not fenced:
        return 0
    content = fenced["content"]
    is_prose = content.strip() and not _FIRST_KEY.match(content)
    if is_prose:
        return 0
    return fenced.end()


def has_lone_cr_in_frontmatter(text: str) -> bool:
    """Whether a lone CR ends a line of what an editor would show as the frontmatter."""
    converted = convert_lone_crs(text)
    end = frontmatter_end(converted)
    return not text.startswith(converted[:end])


def body_start(text: str, header: Header | None) -> int:
    """Return the offset where the body starts: past the closing fence and its line end, if any."""
    if not header:
        return 0
    rest_of_fence_line = re.compile(r"[ \t]*\r?\n").match(text, header.fence_end)
    if rest_of_fence_line:
        return rest_of_fence_line.end()
    return header.fence_end


def split_commas(text: str) -> list[str]:
    """Split a text at the commas that are outside braces, so that `*.{ts,js}` stays whole."""
    pieces = []
    piece_start = 0
    open_braces = 0
    for mark in re.finditer(r"[{},]", text):
        if mark[0] == "{":
            open_braces += 1
        elif mark[0] == "}":
            open_braces = max(0, open_braces - 1)
        elif open_braces == 0:
            pieces.append(text[piece_start : mark.start()])
            piece_start = mark.end()
    pieces.append(text[piece_start:])
    return pieces
