"""Widgets that draw lines of words. They never change size, as that lays out the whole screen."""

from collections.abc import Sequence
from typing import Any

from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from memtui.formats.text import inert
from memtui.report import Line, cells
from memtui.tui import render
from memtui.tui.messages import KeyChosen

Row = tuple[Line, str]  # A line, and the name of its backdrop.
Piece = tuple[Line, str]  # A part of a bar, and the key that a click on it stands for.
_BLANK: Row = ([], "")


def entitle(widget: Widget, title: str, subtitle: str = "") -> None:
    for name, text in (("border_title", title), ("border_subtitle", subtitle)):
        content = Content(inert(text))
        if (getattr(widget, name) or "") != content.markup:
            setattr(widget, name, content)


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
