"""The large pane: a row's verdict on top, and one of its pages below."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events

from memtui.report import Line, cells, say, spread
from memtui.tui import render
from memtui.tui.messages import KeyChosen
from memtui.tui.widgets.canvas import Piece, Row, entitle, piece_at
from memtui.tui.widgets.lines import Lines, Pager

SIDE_BY_SIDE_FROM = 104  # Columns of the pane.
WHY, TEXT, MATCHES, OTHERS = "2", "3", "4", "5"  # The keys of the pages.


class Page(NamedTuple):
    key: str
    title: str
    lines: Callable[[], Sequence[Line]]
    top: int = 0  # The line to start at.
    marked: int | None = None


class Details(NamedTuple):
    title: str = ""
    verdict: Callable[[int], list[Line]] = lambda width: []  # At a width.
    pages: Sequence[Page] = ()  # The first is the usual one.
    note: str = ""
    beside: Page | None = None  # It is shown with the first page, where there is room.
    identity: object = None  # While it is the same, the page keeps its scroll position.


class Preview(Lines):
    def __init__(self) -> None:
        super().__init__(focusable=True, classes="pane")
        self._details, self._wanted, self._shown = Details(), TEXT, object()
        self._tabs_y = -1

    @property
    def page(self) -> Page | None:
        pages = self._details.pages
        return next((page for page in pages if page.key == self._wanted), next(iter(pages), None))

    def present(self, details: Details | None = None, page: str = "") -> None:
        self._details, self._wanted = details or self._details, page or self._wanted
        entitle(self, self._details.title)
        now, was = self.page, self.pager
        shown, lines = (
            now and (self._details.identity, now.key, now.marked),
            now.lines() if now else (),
        )
        if shown != self._shown:
            self.pager = Pager(lines, now.top, now.marked) if now else Pager()
        elif lines is not was.lines:
            self.pager = Pager(lines, was.top[0], was.marked)
        self._shown = shown
        self.repaint()

    def _tabs(self) -> list[Piece]:
        pieces: list[Piece] = []
        for page in sorted(self._details.pages, key=lambda page: page.key):
            is_open = page is self.page
            label: Line = [(f" {page.key} ", "dim"), (f"{page.title} ", "")]
            pieces.append(
                (say(f" {page.key} {page.title} ", "chosen") if is_open else label, page.key)
            )
        return pieces

    def paint(self, width: int, height: int) -> list[Row]:
        details, is_roomy = self._details, height > 12
        head = render.wrapped(details.verdict(width - 1), width - 1)
        head = head[: max(height * 2 // 3, 6)] if details.pages else head
        self._tabs_y = -1
        if len(details.pages) > (not is_roomy) and height - len(head) > 2:
            head += [[]] if head and is_roomy else []
            tabs = [part for line, _ in self._tabs() for part in line]
            note = say(details.note + " ", "dim")
            self._tabs_y = len(head)
            head.append(spread(tabs, note if cells(tabs + note) < width else [], width))
            head += [say("─" * (width - 1), "rule")] if is_roomy else []
        return [*((line, "") for line in head), *self._body(width, height - len(head))]

    def _body(self, width: int, height: int) -> list[Row]:
        beside = self._details.beside
        if height < 1:
            return []
        if not (beside and self.page is self._details.pages[0]):
            return self.pager.window(width, height)
        heading: Row = (say(beside.title, "head"), "")
        if width < SIDE_BY_SIDE_FROM:
            rows = self.pager.window(width, height)
            room = height - len(rows) - 2
            below = (
                [([], ""), heading, *Pager(beside.lines()).window(width, room)] if room > 1 else []
            )
            return rows + below
        side = width // 3
        left, right = self.pager.window(width - side - 2, height), [heading]
        right += Pager(beside.lines()).window(side, height - 1)
        left, right = (rows + [([], "")] * (height - len(rows)) for rows in (left, right))
        return [
            ([*spread(text, [("│ ", "rule")], width - side), *other], backdrop)
            for (text, backdrop), (other, _) in zip(left, right, strict=False)
        ]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y == self._tabs_y:
            self.post_message(KeyChosen(piece_at(self._tabs(), offset.x)))
