"""The preview of a row: its verdict and what goes with that on top, and its text below."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.report import Line
from memtui.tui import render
from memtui.tui.widgets.borders import set_caption, set_pane_title
from memtui.tui.widgets.canvas import Row
from memtui.tui.widgets.lines import Lines, Pager

LEAST_HEAD_HEIGHT = 6  # Lines that the head may take, however little that leaves for the text.


class Details(NamedTuple):
    """What the preview shows of one row."""

    title: str = ""
    head: Callable[[int], list[Line]] = lambda width: []  # At a width. It doesn't scroll.
    text: Sequence[Line] = ()
    top: int = 0  # The line of the text to start at.
    marked: int | None = None  # The line of the text to highlight.
    note: str = ""  # For the lower border.
    identity: object = None  # While it is the same, the text keeps its scroll position.
    holds_still: bool = False  # The head doesn't shrink, so that the text doesn't jump with a key.


class Preview(Lines):
    """The pane beside a list: a fixed head, and below it a text that scrolls."""

    def __init__(self) -> None:
        super().__init__(focusable=True, classes="pane")
        self._details = Details()
        self._head_height = 0

    def present(self, details: Details) -> None:
        """Show these details. The same row with the same marked line stays scrolled as it is."""
        previous = self._details
        self._details = details
        is_same_place = details.identity == previous.identity and details.marked == previous.marked
        if not is_same_place:
            self.pager = Pager(details.text, details.top, details.marked)
        elif details.text is not previous.text:
            self.pager = Pager(details.text, self.pager.top.line, details.marked)
        self._update_borders()
        self.repaint()

    def _update_borders(self) -> None:
        set_pane_title(self, self._details.title)
        set_caption(self, self._details.note)

    def on_resize(self) -> None:
        self._update_borders()

    def _wrap_head(self, width: int) -> list[Line]:
        """Return the head's rows. One that holds still is padded to the height that it last had."""
        head = render.wrap_lines(self._details.head(width), width)
        if self._details.holds_still:
            _pad_at_first_blank(head, self._head_height)
        self._head_height = len(head)
        return head

    def paint(self, width: int, height: int) -> list[Row]:
        """Return the head, a blank row, and as much of the text as then fits.

        While the pane has the focus, a long head is cut short to leave room for the text.
        """
        head = self._wrap_head(width - 1)
        if self._details.text and head:
            max_head_height = height
            if self.has_focus:
                max_head_height = max(height * 2 // 3, LEAST_HEAD_HEIGHT)
            head = head[:max_head_height]
            head.append([])
        rows = [Row(line) for line in head]
        if len(rows) < height:
            rows += self.pager.paint(width, height - len(rows))
        return rows

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.repaint()


def _pad_at_first_blank(lines: list[Line], height: int) -> None:
    """Add blank lines until there are `height` lines: at the first blank one, or at the end."""
    gap = len(lines)
    if [] in lines:
        gap = lines.index([])
    while len(lines) < height:
        lines.insert(gap, [])
