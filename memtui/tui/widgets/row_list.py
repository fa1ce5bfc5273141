"""A list in groups, which scrolls and folds. Only the lines in view are drawn."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import Any

from textual import events
from textual.binding import Binding
from textual.message import Message

from memtui.report import Group, Line, Part, say, spread
from memtui.tui import render
from memtui.tui.widgets.canvas import Canvas, Row, set_caption
from memtui.tui.widgets.outline import Entry, Outline

MARGIN = 2  # Lines that stay in view above and below the cursor.
INDENT = 3  # Columns for the cursor and a row's fold sign.


class RowSource:
    """What a list asks about its items. These answers suit a flat list of plain values."""

    CHILD_INDENT = 0  # Further columns, for rows that stand under a name further in.

    def key_of(self, item: Any) -> object:
        """The same for one row from snapshot to snapshot."""
        return item

    def mark_of(self, item: Any) -> object:
        """The same for as long as a mark should stay on the row."""
        return self.key_of(item)

    def children_of(self, item: Any) -> Sequence[Any]:
        """The rows that it opens into."""
        return ()

    def has_fold_sign(self, item: Any) -> bool:
        """Whether it is shown as a row that opens. It is asked of each row in view."""
        return False


class RowList(Canvas, can_focus=True):
    BINDINGS = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("g,home", "step(-1000000)"),
        Binding("G,end", "step(1000000)"),
        Binding("l,right", "unfold"),
        Binding("h,left", "fold"),
        Binding("right_square_bracket", "step_group(1)"),
        Binding("left_square_bracket", "step_group(-1)"),
        Binding("enter", "choose"),
    ]

    class Moved(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self, source: RowSource | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._source = source or RowSource()
        self.outline = Outline(self._source.key_of, self._source.children_of)
        self.headings: Callable[[int], Line] | None = None  # Of the columns, at a width.
        self.marked: set[object] = set()  # What `mark_of` gives for each marked item.
        self._empty: Sequence[Line] = ()
        self._cursor = 0
        self._top = 0  # The first line in view.
        self._painted_lines: list[int | None] = []

    @property
    def groups(self) -> Sequence[Group]:
        return self.outline.groups

    @property
    def entry(self) -> Entry | None:
        return self.outline.entries[self._cursor] if self.groups else None

    @property
    def current(self) -> Any:
        """The cursor's item. A folded group has none."""
        return self.entry.item if self.entry else None

    def show(self, groups: Sequence[Group], empty: Sequence[Line] = (), keep: bool = True) -> None:
        """With `keep`, the cursor stays on its item, or else in its place."""
        was = self.entry
        self._empty = empty
        self.outline.fill(groups)
        if not (keep and was):
            self.go_to_top()
            return
        same = (at for at, entry in enumerate(self.outline.entries) if entry.id == was.id)
        self._go_to(next(same, self._cursor))

    def select(self, wanted: Callable[[Any], object]) -> None:
        """Move to the first item that is wanted. If its group is folded, that is opened."""
        for group in self.groups:
            if group.title in self.outline.folded and any(map(wanted, group.items)):
                self.outline.set_open(Entry(group), True)
                break
        for at, entry in enumerate(self.outline.entries):
            if entry.item is not None and wanted(entry.item):
                self._go_to(at)
                return

    def go_to_top(self) -> None:
        self._top = 0
        self._go_to(0)

    def _go_to(self, at: int, direction: int = 1) -> None:
        self._cursor = self.outline.stop_near(at, direction)
        self.repaint()
        self._update_caption()

    # Marks.

    def mark(self, keys: Container[object]) -> None:
        items = (item for group in self.groups for item in group.items)
        self.marked = {self._source.mark_of(i) for i in items if self._source.key_of(i) in keys}
        self.action_step(0)

    def unmark(self) -> None:
        self.marked = set()
        self.repaint()

    def toggle_mark(self, whole_group: bool) -> None:
        if not (entry := self.entry):
            return
        items = entry.group.items if whole_group or entry.item is None else [entry.item]
        keys = set(map(self._source.mark_of, items))
        self.marked = self.marked - keys if keys <= self.marked else self.marked | keys
        self.action_step(0 if whole_group else 1)

    @property
    def marked_items(self) -> list[Any]:
        """A mark counts in a folded group too, but not inside a closed row."""
        if not self.marked:
            return []
        items = []
        for entry in self.outline.entries:
            if entry.item is not None:
                items.append(entry.item)
            elif not self.outline.is_open(entry):
                items += entry.group.items
        return [item for item in items if self._source.mark_of(item) in self.marked]

    # Drawing.

    def paint(self, width: int, height: int) -> list[Row]:
        if not self.groups:
            return [([(" ", ""), *line], "") for line in render.wrapped(self._empty, width - 2)]
        rows: list[Row] = []
        if self.headings and height > 4:
            rows.append(([(" " * INDENT, ""), *self.headings(width - INDENT - 1)], ""))
        lines = self._lines_in_view(height - len(rows))
        self._painted_lines = [*[None] * len(rows), *lines]
        return rows + [self._row(at, width) for at in lines]

    def _lines_in_view(self, height: int) -> list[int]:
        entries = self.outline.entries
        margin = min(MARGIN, (height - 1) // 2)
        top = min(max(self._top, self._cursor + margin + 1 - height), self._cursor - margin)
        self._top = max(0, min(top, len(entries) - height))
        lines = list(range(self._top, min(len(entries), self._top + height)))
        # The first line keeps the heading of the group that has scrolled by.
        group = entries[self._top].group
        if group.title and self._top != self._cursor:
            lines[0] = next(at for at, entry in enumerate(entries) if entry.group is group)
        return lines

    def _row(self, at: int, width: int) -> Row:
        entry = self.outline.entries[at]
        is_open = self.outline.is_open(entry)
        gutter: Part = ("▌" if at == self._cursor else " ", "accent")
        backdrop = ""
        if at == self._cursor:
            backdrop = "cursor" if self.has_focus else "resting"
        if entry.item is None:
            group = entry.group
            title: Line = [("▾ " if is_open else "▸ ", "dim"), (group.title, group.role)]
            count = say(f"  {len(group.items):,}", "dim")
            return spread([gutter, *title, *count], group.summary, width - 1), backdrop or "heading"
        if self.marked and self._source.mark_of(entry.item) in self.marked:
            gutter = ("✓", "chosen")
        sign = "▸ " if self._source.has_fold_sign(entry.item) else "  "
        lead = " " * self._indent(entry) + ("▾ " if is_open else sign)
        return [
            gutter,
            (lead, "dim"),
            *entry.group.draw(entry.item, width - len(lead) - 2),
        ], backdrop

    def _indent(self, entry: Entry) -> int:
        return 2 * entry.depth + self._source.CHILD_INDENT if entry.depth else 0

    def _update_caption(self) -> None:
        """The lower border counts each group, and gives the cursor's position."""
        if not self.has_class("pane"):
            return
        counts: Counter[str] = Counter()
        for group in self.groups:
            if group.short:
                counts[group.short] += len(group.items)
        left = " · ".join(f"{name} {count:,}" for name, count in counts.items())
        right = "{:,} of {:,}".format(*self.outline.position(self._cursor)) if self.groups else ""
        set_caption(self, left, right)

    def on_resize(self) -> None:
        self._update_caption()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.repaint()
        self._update_caption()

    # Keys and the mouse.

    def action_step(self, rows: int) -> None:
        self._go_to(self._cursor + rows, direction=rows)
        self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(1, self.size.height - 3))

    def action_step_group(self, step: int) -> None:
        if not (entry := self.entry):
            return
        now = next(at for at, group in enumerate(self.groups) if group is entry.group)
        wanted = self.groups[(now + step) % len(self.groups)]
        self._go_to(next(at for at, e in enumerate(self.outline.entries) if e.group is wanted))
        self.action_step(0)

    def action_unfold(self) -> None:
        """Open the row, or if it is open already, go into it."""
        if not (entry := self.entry):
            return
        if self.outline.is_open(entry):
            following = self.outline.entries[self._cursor + 1 : self._cursor + 2]
            self.action_step(int(any(each.depth > entry.depth for each in following)))
        elif entry.item is None or self._opens(entry.item):
            self.outline.set_open(entry, True)
            self.action_step(0)

    def _opens(self, item: Any) -> bool:
        return self._source.has_fold_sign(item) or bool(self._source.children_of(item))

    def action_fold(self) -> None:
        """Close the row, or if it is closed already, the row or the group that it lies in."""
        if not (entry := self.entry):
            return
        at = self._cursor if self.outline.is_open(entry) else self.outline.parent_of(self._cursor)
        if at is not None:
            self.outline.set_open(self.outline.entries[at], False)
            self._cursor = at
            self.action_step(0)

    def toggle_fold(self) -> None:
        if self.entry and self.outline.is_open(self.entry):
            self.action_fold()
        else:
            self.action_unfold()

    def action_choose(self) -> None:
        if self.current is None:
            self.action_unfold()
        else:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or not self.groups or offset.y >= len(self._painted_lines):
            return
        if (at := self._painted_lines[offset.y]) is None:
            return
        self._cursor = at
        entry = self.outline.entries[at]
        if entry.item is None or offset.x < INDENT + self._indent(entry):
            self.toggle_fold()
        elif event.chain > 1:
            self.action_choose()
        self.action_step(0)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_step(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_step(-1)
