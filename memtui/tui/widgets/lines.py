"""Text that wraps and scrolls. Only the lines in view are wrapped, however many there are."""

from collections.abc import Sequence
from typing import Any

from textual import events
from textual.binding import Binding

from memtui.report import Line, spread
from memtui.tui import render
from memtui.tui.widgets.canvas import Canvas, Row

Position = tuple[int, int]  # A line, and a row of it once wrapped.


class Pager:
    def __init__(self, lines: Sequence[Line] = (), top: int = 0, marked: int | None = None) -> None:
        self.lines, self.marked = lines, marked
        self.top: Position = (top, 0)
        self._wrapped: dict[int, list[Line]] = {}
        self._width, self.height, self._has_aimed = 80, 1, False

    def _rows(self, at: int) -> list[Line]:
        if at not in self._wrapped:
            self._wrapped[at] = render.wrapped([self.lines[at]], self._width)
        return self._wrapped[at]

    def _moved(self, start: Position, rows: int) -> Position:
        at, row = start[0], start[1] + rows
        while row < 0 and at:
            at -= 1
            row += len(self._rows(at))
        while at < len(self.lines) and row >= len(self._rows(at)):
            row -= len(self._rows(at))
            at += 1
        return at, max(0, row)

    def scroll(self, rows: int) -> None:
        self.top = self._moved(self.top, rows)

    def window(self, width: int, height: int) -> list[Row]:
        """The rows in view, with a thumb in the last column if there are more."""
        if width - 1 != self._width:
            self._wrapped, self.top = {}, (self.top[0], 0)
        self._width, self.height, count = width - 1, height, len(self.lines)
        if self.top == (self.marked, 0) and not self._has_aimed:
            self.scroll(-(height // 4))  # Some of what leads up to it.
        self._has_aimed = True
        if self.top > (0, 0):
            self.top = min(self.top, self._moved((count, 0), -height))
        (at, skip), rows = self.top, list[Row]()
        while at < count and len(rows) <= height:
            rows += [(row, "cursor" if at == self.marked else "") for row in self._rows(at)[skip:]]
            at, skip = at + 1, 0
        if len(rows) <= height and self.top == (0, 0):
            return rows
        size = max(1, height * (at - self.top[0]) // (count + 1))
        start = height - size if len(rows) <= height else self.top[0] * height // count
        for y in range(max(0, start), min(start + size, len(rows))):
            rows[y] = (spread(rows[y][0], [("▐", "dim")], width), rows[y][1])
        return rows[:height]


class Lines(Canvas, can_focus=True):
    BINDINGS = [
        Binding("down,j", "move(1)"),
        Binding("up,k", "move(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("g,home", "jump(0)"),
        Binding("G,end", "jump(1)"),
    ]

    def __init__(self, lines: Sequence[Line] = (), focusable: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.pager, self.can_focus = Pager(lines), focusable

    def show(self, lines: Sequence[Line]) -> None:
        self.pager = Pager(lines)
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        return self.pager.window(width, height)

    def action_move(self, rows: int) -> None:
        self.pager.scroll(rows)
        self.repaint()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(1, self.pager.height - 1))

    def action_jump(self, to_end: int) -> None:
        self.pager.top = (len(self.pager.lines) if to_end else 0, 0)
        self.repaint()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(-3)
