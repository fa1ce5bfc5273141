"""Widgets that draw lines of words. They never change size, as that lays out the whole screen."""

from collections.abc import Sequence
from typing import Any

from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from memtui.report import Line, cells
from memtui.text.display import fit, inert, width
from memtui.tui import render
from memtui.tui.messages import KeyChosen

Row = tuple[Line, str]  # A line, and the name of its backdrop.
Piece = tuple[Line, str]  # A part of a bar, and the key that a click on it stands for.
_BLANK: Row = ([], "")
_CORNERS = 6  # Columns of a border that no title can use.


def entitle(widget: Widget, title: str, warning: str = "") -> None:
    """Set a pane's title. That draws the whole pane again, so it is done only for a new one."""
    room = widget.outer_size.width - _CORNERS - width(warning)
    if 0 < room < width(title):
        title = fit(title, room, keep_end="/" in title)
    content = Content.assemble(inert(title), (inert(warning), "not bold $text-warning"))
    if (widget.border_title or "") != content.markup:
        widget.border_title = content


def set_caption(widget: Widget, left: str, right: str = "") -> None:
    """Write at the two ends of a pane's lower border. The left one gives way."""
    room = widget.outer_size.width - _CORNERS
    content = Content(inert(left))
    if right:
        left = fit(left, max(0, min(width(left), room - width(right) - 3)))
        line = "─" * (room - width(left + right) - 2)
        colour = "$primary" if widget.has_focus else "$foreground 25%"
        gap = " " if left else ("─", colour)
        content = Content.assemble(left, gap, (line, colour), " ", right)
    if (widget.border_subtitle or "") != content.markup:
        widget.border_subtitle = content


def piece_at(pieces: Sequence[Piece], x: int) -> str:
    for line, key in pieces:
        if (x := x - cells(line)) < 0:
            return key
    return ""


class Canvas(Widget):
    """Only the rows that have changed are drawn again."""

    ALLOW_SELECT = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._painted: list[Row] = []
        self._painted_size = (0, 0)
        self._base: Style | None = None

    def paint(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def repaint(self) -> None:
        width, height = self._painted_size
        if not (width and height):
            return  # It is painted when it first comes into view.
        old, self._painted = self._painted, self._filled(width, height)
        if changed := [y for y, row in enumerate(self._painted) if row != old[y]]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def _filled(self, width: int, height: int) -> list[Row]:
        return [*self.paint(width, height), *[_BLANK] * height][:height]

    def render_lines(self, crop: Region) -> list[Strip]:
        if (size := self.size) != self._painted_size:
            self._painted, self._painted_size = self._filled(*size), size
        self._base = None  # It is slow to look up, so that waits for a line that has changed.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line, backdrop = self._painted[y] if y < len(self._painted) else _BLANK
        self._base = self._base or self.rich_style
        return render.strip(self.app, line, self._painted_size[0], self._base, backdrop)


class Bar(Canvas):
    """One line, of pieces that can be clicked."""

    def pieces(self, width: int) -> Sequence[Piece]:
        raise NotImplementedError

    def paint(self, width: int, height: int) -> list[Row]:
        return [([part for line, _ in self.pieces(width) for part in line], "")]

    def on_click(self, event: events.Click) -> None:
        x = event.get_content_offset_capture(self).x
        if key := piece_at(self.pieces(self.size.width), x):
            self.choose(key)

    def choose(self, key: str) -> None:
        self.post_message(KeyChosen(key))
