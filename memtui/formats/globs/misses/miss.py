"""One cause of a pattern's not matching a path."""

from enum import IntEnum
from typing import NamedTuple

from memtui.formats.globs.misses.written import WrittenPattern
from memtui.formats.globs.route import Names
from memtui.model import Span

NO_SPAN = (0, 0)


class Nearness(IntEnum):
    """How likely it is that the pattern was meant to match. Only `FAR` gets no suggestion."""

    FAR = 0
    SIBLING = 1  # Another package of the same kind.
    TWO_FAULTS = 2
    LAYOUT = 3  # The same folders, under a package.
    DEPTH = 4
    WORD = 5  # A related extension, a plural, and the like.
    MATCHER = 6  # Letter case or a leading dot, which few people know to matter.
    MISSPELT = 7  # The pattern doesn't say what it was meant to.


class Miss(NamedTuple):
    """One fault that keeps a pattern from matching a path, and the edit that mends it."""

    code: str
    text: str
    span: Span = NO_SPAN  # The part of the path that fails.
    nearness: Nearness = Nearness.FAR
    edited: WrittenPattern | None = None  # For a near miss: the pattern without this fault.
    folder: str = ""  # The folder that the file isn't under, as the pattern spells it.


def span_of(names: Names, start: int, end: int) -> Span:
    """Return where `names[start:end]` stand in the text of their path, which slashes join."""
    if start >= end:
        return NO_SPAN
    offset = sum(len(name) + len("/") for name in names[:start])
    length = len("/".join(names[start:end]))
    return offset, offset + length
