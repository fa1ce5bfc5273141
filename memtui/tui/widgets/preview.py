"""The preview of a row: its verdict and what goes with that on top, and its text below."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.report import Line
from memtui.tui import render
from memtui.tui.widgets.canvas import Row, entitle, set_caption
from memtui.tui.widgets.lines import Lines, Pager

LEAST_HEAD = 6  # Lines that the head may take, however little that leaves for the text.


class Details(NamedTuple):
    title: str = ""
    head: Callable[[int], list[Line]] = lambda width: []  # At a width. It doesn't scroll.
    text: Sequence[Line] = ()
    top: int = 0  # The line of the text to start at.
    marked: int | None = None
    note: str = ""  # For the lower border.
    identity: object = None  # While it is the same, the text keeps its scroll position.
    holds_still: bool = False  # The head doesn't shrink, so that the text doesn't jump with a key.


class Preview(Lines):
    def __init__(self) -> None:
        super().__init__(focusable=True, classes="pane")
        self._details = Details()
        self._head_height = 0

    def present(self, details: Details) -> None:
        was = self._details
        self._details = details
        if (details.identity, details.marked) != (was.identity, was.marked):
            self.pager = Pager(details.text, details.top, details.marked)
        elif details.text is not was.text:
            self.pager = Pager(details.text, self.pager.top[0], details.marked)
        self._update_borders()
        self.repaint()

    def _update_borders(self) -> None:
        entitle(self, self._details.title)
        set_caption(self, self._details.note)

    def on_resize(self) -> None:
        self._update_borders()

    def _head(self, width: int) -> list[Line]:
        head = render.wrapped(self._details.head(width), width)
        if self._details.holds_still:
            gap = head.index([]) if [] in head else len(head)
            for _ in range(self._head_height - len(head)):
                head.insert(gap, [])
        self._head_height = len(head)
        return head

    def paint(self, width: int, height: int) -> list[Row]:
        head = self._head(width - 1)
        if self._details.text and head:
            most = max(height * 2 // 3, LEAST_HEAD) if self.has_focus else height
            head = [*head[:most], []]
        rows: list[Row] = [(line, "") for line in head]
        if len(rows) < height:
            rows += self.pager.window(width, height - len(rows))
        return rows

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.repaint()
