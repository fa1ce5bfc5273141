"""The three widgets that every screen is made of. They draw only the lines in view."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from rich.cells import cell_len
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from memtui.formats.text import inert
from memtui.report import Line
from memtui.report.rows import Row
from memtui.tui import paint

Clickable = Sequence[tuple[Line, str]]  # Pieces of a bar, each with the action that a click runs.


def entitle(widget: Widget, title: str) -> None:
    content = Content(inert(title))
    if (widget.border_title or "") != content.markup:
        widget.border_title = content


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


class Surface(ScrollView, can_focus=True):
    """Scrolling lines, of which only those that change are drawn again."""

    ALLOW_SELECT = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._drawn: dict[int, tuple[Line, str]] = {}
        self._height = 0
        self.resizing: Timer | None = None

    def row(self, at: int) -> tuple[Line, str]:
        """The row, and the name of its backdrop."""
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        line, backdrop = self._drawn[y] = self.row(y + self.scroll_offset.y)
        return paint.strip(self.app, line, self.size.width, self.rich_style, backdrop)

    def refresh_changed(self) -> None:
        top, width = self.scroll_offset.y, self.size.width
        if changed := [y for y, drawn in self._drawn.items() if self.row(y + top) != drawn]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def set_height(self, rows: int) -> None:
        """A new virtual size lays the whole screen out again, which is too slow for every key.

        So while a text field has the keys, the scroll bar waits until they pause.
        """
        self._height = rows
        focused = self.app.focused if self.is_mounted else None
        if not (focused and focused.check_consume_key("a", "a")):
            self._apply_height()
        elif self._wanted_size() != self.virtual_size:
            if self.resizing:
                self.resizing.stop()
            self.resizing = self.set_timer(0.3, self._apply_height)

    def _wanted_size(self) -> Size:
        fits = self._height <= self.size.height
        return self.virtual_size if fits and not self.max_scroll_y else Size(0, self._height)

    def _apply_height(self) -> None:
        self.resizing = None
        self.virtual_size = self._wanted_size()

    def reveal(self, top: int) -> None:
        self._apply_height()
        self.scroll_to(y=max(0, top), animate=False, force=True, immediate=True)

    def rewind(self) -> None:
        if self.scroll_offset.y:
            self.reveal(0)


class Tail:
    """Very many lines, made only as they come into view."""

    def __init__(self, lines: Iterator[str], count: int) -> None:
        self._lines, self.count = lines, count
        self._made: list[str] = []

    def line(self, at: int) -> Line:
        self._made += islice(self._lines, max(0, at + 1 - len(self._made)))
        return [(text, "") for text in self._made[at : at + 1]]


_NO_TAIL = Tail(iter(()), 0)


class Lines(Surface):
    """Text that wraps."""

    BINDINGS = [Binding("j", "scroll_down"), Binding("k", "scroll_up")]

    def __init__(self, lines: Sequence[Line] = (), **options: Any) -> None:
        super().__init__(**options)
        self.lines, self._tail = lines, _NO_TAIL
        self._rows: list[Line] = []
        self._marked: int | None = None
        self._lit: int | None = None
        self._partial = False

    def show(self, lines: Sequence[Line], tail: Tail = _NO_TAIL, marked: int | None = None) -> None:
        """The `marked` line is lit, and brought into view."""
        if (lines, tail, marked) != (self.lines, self._tail, self._marked):
            self.lines, self._tail, self._marked = lines, tail, marked
            self._wrap()

    def on_resize(self) -> None:
        self._wrap()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.on_focus()

    def on_focus(self) -> None:
        if self._partial:
            self.call_later(self._wrap)

    def _wrap(self) -> None:
        if not self.size.width:
            return
        # Passing over a long file shouldn't cost more than its first screen.
        is_read = self.has_focus or self.scroll_offset.y or self._marked is not None
        lines = self.lines if is_read else self.lines[: self.size.height + 1]
        self._rows, starts = paint.wrapped(lines, self.size.width - 1)
        self._partial = len(lines) < len(self.lines)
        self.set_height(len(self._rows) + len(self.lines) - len(lines) + self._tail.count)
        self._lit = None if self._marked is None else starts[self._marked]
        if self._lit is not None:
            self.reveal(self._lit - 3)
        self.refresh_changed()

    def row(self, at: int) -> tuple[Line, str]:
        beyond = at - len(self._rows)
        line = self._rows[at] if beyond < 0 else self._tail.line(beyond)
        return line, "cursor" * (at == self._lit)


class RowList(Surface):
    """Rows with a cursor, which passes over headings and stays on its row when they change."""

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

    @property
    def current(self) -> Row | None:
        row = self.rows[self.cursor] if self.cursor < len(self.rows) else None
        return row if row and row.key is not None else None

    def show(self, rows: Sequence[Row], key: object = None) -> None:
        key = key if key is not None else self.current and self.current.key
        self.rows = rows
        self.set_height(len(rows))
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
        self.refresh_changed()

    def _reveal(self) -> None:
        top, height = self.scroll_offset.y, self.size.height
        self.reveal(min(max(top, self.cursor + 2 - height), self.cursor - 1) if height else 0)

    def on_resize(self) -> None:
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

    def row(self, at: int) -> tuple[Line, str]:
        if at >= len(self.rows):
            return [], ""
        here = at == self.cursor and self.rows[at].key is not None
        line: Line = [("▸" if here else " ", "accent"), *self.rows[at].draw(self.size.width - 2)]
        return line, ("cursor" if self.has_focus else "resting") if here else ""
