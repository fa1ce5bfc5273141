"""The three widgets that every screen is made of. They draw only the lines in view."""

from collections.abc import Callable, Sequence
from typing import Any

from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from memtui.report import Line
from memtui.report.rows import Row
from memtui.tui import paint

Clickable = Sequence[tuple[Line, str]]  # Pieces of a bar, each with the action that a click runs.


class Bar(Widget):
    """One line."""

    ALLOW_SELECT = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.pieces: Clickable = ()

    def show(self, *pieces: tuple[Line, str]) -> None:
        if pieces != self.pieces:
            self.pieces = pieces
            self.refresh()

    def render_line(self, y: int) -> Strip:
        line = [part for piece, _ in self.pieces for part in piece]
        return paint.strip(self.app, [] if y else line, self.size.width, self.rich_style)

    async def on_click(self, event: events.Click) -> None:
        left = event.get_content_offset_capture(self).x
        for piece, action in self.pieces:
            left -= sum(cell_len(text) for text, _ in piece)
            if left < 0:
                await self.run_action(action or "ignore")
                break


class Lines(ScrollView, can_focus=True):
    """Text that wraps and scrolls."""

    ALLOW_SELECT = False
    BINDINGS = [Binding("j", "scroll_down"), Binding("k", "scroll_up")]

    def __init__(self, lines: Sequence[Line] = (), **options: Any) -> None:
        super().__init__(**options)
        self.lines = lines
        self.tail: Sequence[str] = ()
        self._rows: list[Line] = []
        self._starts: list[int] = []
        self._marked: int | None = None

    def show(
        self, lines: Sequence[Line], tail: Sequence[str] = (), marked: int | None = None
    ) -> None:
        """`tail` may be very long, and isn't wrapped. The `marked` line is lit, and in view."""
        if (lines, marked) != (self.lines, self._marked) or (
            tail is not self.tail and (tail or self.tail)
        ):
            self.lines, self.tail, self._marked = lines, tail, marked
            self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        self._rows, self._starts = paint.wrapped(self.lines, self.size.width - 1)
        fit_height(self, len(self._rows) + len(self.tail))
        if self._marked is not None and self._marked < len(self._starts):
            self.scroll_to(y=max(0, self._starts[self._marked] - 3), animate=False, force=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        at = y + self.scroll_offset.y
        beyond = at - len(self._rows)
        line: Line = (
            self._rows[at] if beyond < 0 else [(t, "") for t in self.tail[beyond : beyond + 1]]
        )
        lit = self._marked is not None and at in self._starts[self._marked : self._marked + 1]
        return paint.strip(self.app, line, self.size.width, self.rich_style, "cursor" * lit)


def fit_height(view: ScrollView, rows: int) -> None:
    """A new virtual size lays the whole screen out again, so one that fits stays as it is."""
    size = Size(0, rows if rows > view.size.height else 0)
    if (size.height or view.max_scroll_y) and size != view.virtual_size:
        view.virtual_size = size


class RowList(ScrollView, can_focus=True):
    """Rows with a cursor, which passes over headings and stays on its row when they change."""

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown", "step(15)"),
        Binding("pageup", "step(-15)"),
        Binding("home", "step(-1000000)"),
        Binding("end", "step(1000000)"),
        Binding("enter", "choose"),
    ]

    class Moved(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self._drawn: dict[int, tuple[Line, str]] = {}

    @property
    def current(self) -> Row | None:
        row = self.rows[self.cursor] if self.cursor < len(self.rows) else None
        return row if row and row.key is not None else None

    def show(self, rows: Sequence[Row], key: object = None) -> None:
        key = key if key is not None else self.current and self.current.key
        self.rows = rows
        fit_height(self, len(rows))
        if key is None or not self.select(lambda row: row.key == key):
            self.move_to(self.cursor, 1)

    def select(self, wanted: Callable[[Row], object]) -> bool:
        near = (
            self.cursor if self.cursor < len(self.rows) and wanted(self.rows[self.cursor]) else None
        )
        found = near or next((at for at, row in enumerate(self.rows) if wanted(row)), None)
        if found is not None:
            self.move_to(found, 1)
        return found is not None

    def move_to(self, at: int, direction: int) -> None:
        at, was = max(0, min(at, len(self.rows) - 1)), self.cursor
        onward = range(at, len(self.rows)) if direction > 0 else range(at, -1, -1)
        back = range(at, -1, -1) if direction > 0 else range(at, len(self.rows))
        found = (
            n for way in (onward, back) for n in way if self.rows and self.rows[n].key is not None
        )
        self.cursor = next(found, 0)
        if self.cursor != was:
            self._reveal()
        for y, drawn in list(self._drawn.items()):
            if self._line(y) != drawn:
                self.refresh(Region(0, y, self.size.width, 1))

    def _reveal(self) -> None:
        region = Region(0, max(0, self.cursor - 1), 1, 3)
        self.scroll_to_region(region, animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        fit_height(self, len(self.rows))
        self._reveal()

    def action_step(self, rows: int) -> None:
        self.move_to(self.cursor + rows, rows)
        self.post_message(self.Moved())

    def action_choose(self) -> None:
        if self.current:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y + self.scroll_offset.y < len(self.rows):
            self.action_step(offset.y + self.scroll_offset.y - self.cursor)
            if event.chain > 1:
                self.action_choose()

    def _line(self, y: int) -> tuple[Line, str]:
        at = y + self.scroll_offset.y
        if at >= len(self.rows):
            return [], ""
        here = at == self.cursor and self.rows[at].key is not None
        line: Line = [("▸" if here else " ", "accent"), *self.rows[at].draw(self.size.width - 2)]
        return line, ("cursor" if self.has_focus else "resting") if here else ""

    def render_line(self, y: int) -> Strip:
        line, backdrop = self._drawn[y] = self._line(y)
        return paint.strip(self.app, line, self.size.width, self.rich_style, backdrop)
