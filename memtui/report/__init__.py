"""Plans and verdicts in words, for the screens and the commands alike.

A line is a list of parts, each with a role that a screen turns into a colour. Parts hold users'
text as it is. Whoever shows a line must pass each part through `inert`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from memtui.text.display import fit, inert, width

Role = Literal[
    "", "dim", "bold", "head", "good", "warn", "bad", "accent", "mark", "cut", "chosen", "code",
    "found", "rule", "gutter", "start", "waiting", "user", "feedback", "project", "reference",
]  # fmt: skip
Part = tuple[str, Role]
Line = list[Part]


class Group(NamedTuple):
    """Rows under one heading. Only those in view are drawn."""

    title: str
    items: Sequence[Any]
    draw: Callable[[Any, int], Line]  # An item, at a width.
    role: Role = "head"
    summary: Line = []  # It stands at the heading's right.
    short: str = ""  # Its name among the counts in a list's border.


class LazyLines(Sequence[Line]):
    """Very many lines, each made when it comes into view."""

    def __init__(self, count: int, make: Callable[[int], Line]) -> None:
        self._count = count
        self._make = make

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, at: Any) -> Any:
        return self._make(range(self._count)[at])


def cells(line: Line) -> int:
    return sum(width(inert(text)) for text, _ in line)


def spread(left: Line, right: Line, total: int) -> Line:
    """One part at each end of a line. The left one gives way."""
    room, line = total - cells(right), []
    for text, role in left:
        if (needed := width(inert(text))) > room:
            line.append((fit(text, max(0, room - 1)), role))
            room = min(room, 1)
            break
        line.append((text, role))
        room -= needed
    return [*line, (" " * room, ""), *right]


def say(text: str, role: Role = "") -> Line:
    return [(text, role)]


def sentence(text: str) -> str:
    """With a capital where that can't change a name, and a full stop."""
    if not text:
        return ""
    first = text.partition(" ")[0].replace("'", "").rstrip(",")
    text = text[0].upper() + text[1:] if first.isalpha() and first != "memtui" else text
    return text if text.endswith((".", "?", "…")) else text + "."
