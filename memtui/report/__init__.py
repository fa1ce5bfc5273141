"""Plans and verdicts in words, for the screens and the commands alike.

A line is a list of parts, each with a role that a screen turns into a colour. Parts hold users'
text as it is. Whoever shows a line must pass each part through `terminal_safe`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from memtui.text.display import fit, terminal_safe, width

Role = Literal[
    "", "dim", "bold", "head", "good", "warn", "bad", "accent", "mark", "cut", "chosen", "code",
    "found", "rule", "gutter", "start", "waiting", "user", "feedback", "project", "reference",
]  # fmt: skip
Part = tuple[str, Role]
Line = list[Part]

BLANK: Line = []  # It is shared, so never add to it.


class Group(NamedTuple):
    """Rows under one heading. Only those in view are drawn."""

    title: str
    items: Sequence[Any]
    draw: Callable[[Any, int], Line]  # Makes the row for an item, at a width.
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

    def __getitem__(self, index: Any) -> Any:
        """Make the line at an index. As in a list, a negative one counts from the end."""
        index_from_start = range(self._count)[index]  # Raises IndexError if there is none.
        return self._make(index_from_start)


def make_line(text: str, role: Role = "") -> Line:
    """Return a line that has just one part."""
    return [(text, role)]


def indented(line: Line, columns: int = 2) -> Line:
    """Return the line with spaces before it."""
    return [(" " * columns, ""), *line]


def count_cells(line: Line) -> int:
    """Return how many terminal cells a line takes."""
    return sum(width(terminal_safe(text)) for text, _role in line)


def align_left_and_right(left: Line, right: Line, row_width: int) -> Line:
    """Return a row with `left` at its start and `right` at its end. `left` is cut if need be."""
    line: Line = []
    room = row_width - count_cells(right)
    for text, role in left:
        needed = width(terminal_safe(text))
        if needed > room:
            # One cell is kept as a gap between the two sides.
            line.append((fit(text, max(0, room - 1)), role))
            room = min(room, 1)
            break
        line.append((text, role))
        room -= needed
    gap = " " * room
    return [*line, (gap, ""), *right]


def as_sentence(text: str) -> str:
    """Return a clause as a sentence, with a capital first and a full stop last.

    A first word that isn't all letters, such as a path or a flag, keeps its case, and so does
    "memtui". Any other name is capitalised like an ordinary word: "npm" becomes "Npm".
    """
    if not text:
        return ""
    first_word = text.partition(" ")[0]
    letters = first_word.replace("'", "").rstrip(",")
    takes_capital = letters.isalpha() and letters != "memtui"
    if takes_capital:
        text = text[0].upper() + text[1:]
    if text.endswith((".", "?", "…")):
        return text
    return text + "."
