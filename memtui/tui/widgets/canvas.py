"""Widgets that draw lines of words. They never change size, as that lays out the whole screen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from memtui.report import Line, count_cells
from memtui.tui import render
from memtui.tui.messages import KeyChosen


class Row(NamedTuple):
    """One line of a canvas, as it is drawn."""

    line: Line
    backdrop: str = ""  # The name of the style behind the whole line, such as "cursor".


class Piece(NamedTuple):
    """A part of a bar."""

    line: Line
    key: str = ""  # The key that a click on it stands for, if any.


_BLANK = Row([])


class Canvas(Widget):
    """A widget that shows the rows that `paint` gives. Only rows that change are drawn again."""

    ALLOW_SELECT = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._painted: list[Row] = []
        self._painted_size = Size(0, 0)
        self._base_style: Style | None = None

    def paint(self, width: int, height: int) -> list[Row]:
        """Return the rows to show at this size, from the top. There may be too few or too many."""
        raise NotImplementedError

    def repaint(self) -> None:
        """Paint the rows anew, and have Textual draw those that have changed."""
        width, height = self._painted_size
        if not (width and height):
            return  # It is painted when it first comes into view.
        old_rows = self._painted
        self._painted = self._paint_full_height(width, height)
        changed = [y for y, row in enumerate(self._painted) if row != old_rows[y]]
        if changed:
            regions = [Region(0, y, width, 1) for y in changed]
            self.refresh(*regions)

    def _paint_full_height(self, width: int, height: int) -> list[Row]:
        """Return exactly `height` rows: the painted ones, cut off or padded with blank ones."""
        rows = self.paint(width, height)[:height]
        return rows + [_BLANK] * (height - len(rows))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Draw a region for Textual, after painting anew if the size has changed."""
        size = self.size
        if size != self._painted_size:
            self._painted = self._paint_full_height(size.width, size.height)
            self._painted_size = size
        self._base_style = None  # It is slow to look up, so that waits for a line that has changed.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        """Draw one of the painted rows for Textual."""
        row = self._painted[y] if y < len(self._painted) else _BLANK
        if not self._base_style:
            self._base_style = self.rich_style
        width = self._painted_size.width
        return render.to_strip(self.app, row.line, width, self._base_style, row.backdrop)


class Bar(Canvas):
    """One line, of pieces that can be clicked."""

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return the pieces to show from left to right, in a bar that is so many columns wide."""
        raise NotImplementedError

    def paint(self, width: int, height: int) -> list[Row]:
        line: Line = []
        for piece in self.make_pieces(width):
            line += piece.line
        return [Row(line)]

    def on_click(self, event: events.Click) -> None:
        column = event.get_content_offset_capture(self).x
        key = _find_key_at(self.make_pieces(self.size.width), column)
        if key:
            self.handle_click(key)

    def handle_click(self, key: str) -> None:
        """Act on a click on the piece with this key, as if the key had been pressed."""
        self.post_message(KeyChosen(key))


def _find_key_at(pieces: Sequence[Piece], column: int) -> str:
    """Return the key of the piece that covers a column of a bar, or "" if there is none."""
    end = 0
    for piece in pieces:
        end += count_cells(piece.line)
        if column < end:
            return piece.key
    return ""
