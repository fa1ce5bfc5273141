"""Text that wraps and scrolls. Only the lines in view are wrapped, however many there are."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from textual import events
from textual.binding import Binding

from memtui.report import Line, align_left_and_right, make_line
from memtui.tui import render
from memtui.tui.widgets.canvas import Canvas, Row

_WHEEL_ROWS = 3
_THUMB = make_line("▐", "dim")


class Position(NamedTuple):
    """A place in wrapped text."""

    line: int
    row: int = 0  # Among the rows that the line is wrapped into.


_START = Position(0)


class Pager:
    """Some lines, and how far they are scrolled. The line at `marked` is highlighted."""

    def __init__(self, lines: Sequence[Line] = (), top: int = 0, marked: int | None = None) -> None:
        self.lines = lines
        self.marked = marked
        self.top = Position(top)
        self.height = 1
        self._text_width = 80
        self._wrapped: dict[int, list[Line]] = {}  # The rows of a line, by its index.
        self._was_painted = False

    def _wrap_line(self, index: int) -> list[Line]:
        """Return the rows that one line takes at the present width. They are cached."""
        if index not in self._wrapped:
            self._wrapped[index] = render.wrap_lines([self.lines[index]], self._text_width)
        return self._wrapped[index]

    def _position_after(self, start: Position, rows: int) -> Position:
        """Return the position so many rows below `start`, or above it if `rows` is negative."""
        line = start.line
        row = start.row + rows
        while row < 0 and line > 0:
            line -= 1
            row += len(self._wrap_line(line))
        while line < len(self.lines) and row >= len(self._wrap_line(line)):
            row -= len(self._wrap_line(line))
            line += 1
        return Position(line, max(0, row))

    def scroll(self, rows: int) -> None:
        self.top = self._position_after(self.top, rows)

    def paint(self, width: int, height: int) -> list[Row]:
        """Return the rows in view, with a scroll bar in the last column if there are more."""
        self._set_size(width - 1, height)
        self._adjust_top()
        rows, end_line = self._wrap_from_top()
        shows_everything = self.top == _START and len(rows) <= height
        if shows_everything:
            return rows
        for y in self._find_thumb_rows(len(rows), end_line):
            line, backdrop = rows[y]
            rows[y] = Row(align_left_and_right(line, _THUMB, width), backdrop)
        return rows[:height]

    def _set_size(self, text_width: int, height: int) -> None:
        """Take on a size. At a new width, all that was wrapped is out of date."""
        if text_width != self._text_width:
            self._text_width = text_width
            self._wrapped = {}
            self.top = Position(self.top.line)
        self.height = height

    def _adjust_top(self) -> None:
        """Scroll back if the view runs past the end, or first opens right at the marked line."""
        starts_at_marked_line = self.top.line == self.marked and self.top.row == 0
        if starts_at_marked_line and not self._was_painted:
            self.scroll(-(self.height // 4))  # Show some of what leads up to it.
        self._was_painted = True
        if self.top > _START:
            end = Position(len(self.lines))
            last_page = self._position_after(end, -self.height)
            self.top = min(self.top, last_page)

    def _wrap_from_top(self) -> tuple[list[Row], int]:
        """Wrap lines from the top of the view until they overflow it, or there are no more.

        Return the rows, and the index of the first line that wasn't needed.
        """
        rows: list[Row] = []
        line_count = len(self.lines)
        index, rows_above_view = self.top
        while index < line_count and len(rows) <= self.height:
            backdrop = "cursor" if index == self.marked else ""
            for line in self._wrap_line(index)[rows_above_view:]:
                rows.append(Row(line, backdrop))
            rows_above_view = 0
            index += 1
        return rows, index

    def _find_thumb_rows(self, row_count: int, end_line: int) -> range:
        """Return which rows of the view the scroll bar's thumb covers.

        The lines from the top of the view up to `end_line` were wrapped into `row_count` rows.
        """
        line_count = len(self.lines)
        lines_in_view = end_line - self.top.line
        length = max(1, self.height * lines_in_view // (line_count + 1))
        start = self.height - length  # At the bottom, unless more rows follow those in view.
        if row_count > self.height:
            start = self.top.line * self.height // line_count
        return range(max(0, start), min(start + length, row_count))


class Lines(Canvas, can_focus=True):
    """A widget that shows wrapped text, which the keys and the mouse wheel scroll."""

    BINDINGS = [
        Binding("down,j", "move(1)"),
        Binding("up,k", "move(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("g,home", "go_to_start"),
        Binding("G,end", "go_to_end"),
    ]

    def __init__(self, lines: Sequence[Line] = (), focusable: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.pager = Pager(lines)
        self.can_focus = focusable

    def show(self, lines: Sequence[Line]) -> None:
        """Replace the text, and show it from its start."""
        self.pager = Pager(lines)
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        return self.pager.paint(width, height)

    def action_move(self, rows: int) -> None:
        self.pager.scroll(rows)
        self.repaint()

    def action_page(self, pages: int) -> None:
        """Scroll by so many pages. One row of the page before stays in view."""
        page_rows = max(1, self.pager.height - 1)
        self.action_move(pages * page_rows)

    def action_go_to_start(self) -> None:
        self.pager.top = _START
        self.repaint()

    def action_go_to_end(self) -> None:
        self.pager.top = Position(len(self.pager.lines))
        self.repaint()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(-_WHEEL_ROWS)
