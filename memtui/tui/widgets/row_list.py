"""A list in groups, which scrolls and folds. Only the lines in view are drawn."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import Any

from textual import events
from textual.binding import Binding
from textual.message import Message

from memtui.report import Group, Line, Part, align_left_and_right, make_line
from memtui.tui import render
from memtui.tui.widgets.borders import set_caption
from memtui.tui.widgets.canvas import Canvas, Row
from memtui.tui.widgets.outline import Entry, Outline

SCROLL_MARGIN = 2  # Lines that stay in view above and below the cursor.
GUTTER_WIDTH = 3  # Columns for the cursor and a row's fold sign.
INDENT_WIDTH = 2  # Columns for each level of nesting.
LEAST_HEIGHT_FOR_HEADINGS = 5  # A lower list doesn't name its columns.
PAGE_OVERLAP = 3  # A page is so many lines less than the list's height.


class RowSource:
    """What a list asks about its items. These answers suit a flat list of plain values."""

    CHILD_INDENT = 0  # Further columns, for rows that stand under a name further in.

    def key_of(self, item: Any) -> object:
        """Return a value that is the same for one row from snapshot to snapshot."""
        return item

    def mark_of(self, item: Any) -> object:
        """Return a value that is the same for as long as a mark should stay on the row."""
        return self.key_of(item)

    def children_of(self, item: Any) -> Sequence[Any]:
        """Return the rows that an item opens into."""
        return ()

    def has_fold_sign(self, item: Any) -> bool:
        """Whether an item is shown as a row that opens. It is asked of each row in view."""
        return False


class RowList(Canvas, can_focus=True):
    """A list of items under group headings, with a cursor. Rows can be opened and marked."""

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
        """The user has moved the cursor, or has folded or marked a row."""

    class Chosen(Message):
        """The user has pressed Enter on an item, or has double-clicked it."""

    def __init__(self, source: RowSource | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._source = source or RowSource()
        self.outline = Outline(self._source.key_of, self._source.children_of)
        self.headings: Callable[[int], Line] | None = None  # Of the columns, at a width.
        self.marked: set[object] = set()  # What `mark_of` gives for each marked item.
        self._empty_text: Sequence[Line] = ()
        self._cursor = 0  # A line of the outline.
        self._top = 0  # The first line in view.
        # The outline's line on each row of the screen. None for the columns' headings.
        self._painted_lines: list[int | None] = []

    @property
    def groups(self) -> Sequence[Group]:
        return self.outline.groups

    @property
    def current_entry(self) -> Entry | None:
        """The line under the cursor. An empty list has none."""
        if not self.groups:
            return None
        return self.outline.entries[self._cursor]

    @property
    def current_item(self) -> Any:
        """The item under the cursor. A folded group has none."""
        entry = self.current_entry
        if not entry:
            return None
        return entry.item

    def show(self, groups: Sequence[Group], empty: Sequence[Line] = (), keep: bool = True) -> None:
        """Fill the list with these groups, or with the text `empty` if they have no items.

        With `keep`, the cursor stays on its item, or on its line if the item is gone. Without, it
        goes to the top.
        """
        previous = self.current_entry
        self._empty_text = empty
        self.outline.fill(groups)
        if not keep or not previous:
            self.go_to_top()
            return
        line = self.outline.find_line(previous.id)
        if line is None:
            line = self._cursor
        self._move_cursor(line)

    def select(self, wanted: Callable[[Any], object]) -> None:
        """Move to the first item that is wanted. If its group is folded, that is opened."""
        for group in self.groups:
            if group.title in self.outline.folded and any(wanted(item) for item in group.items):
                self.outline.unfold(Entry(group))
                break
        for line, entry in enumerate(self.outline.entries):
            if entry.item is not None and wanted(entry.item):
                self._move_cursor(line)
                return

    def go_to_top(self) -> None:
        self._top = 0
        self._move_cursor(0)

    def _move_cursor(self, line: int, direction: int = 1) -> None:
        """Put the cursor on a line, or on the next in that direction where it can rest."""
        self._cursor = self.outline.find_nearest_stop(line, direction)
        self.repaint()
        self._update_caption()

    def _announce_change(self) -> None:
        """Settle the cursor where it can rest, repaint and post `Moved`, as a step does."""
        self.action_step(0)

    # Marks.

    def mark(self, keys: Container[object]) -> None:
        """Mark the items that have these keys, and no others."""
        marked = set()
        for group in self.groups:
            for item in group.items:
                if self._source.key_of(item) in keys:
                    marked.add(self._source.mark_of(item))
        self.marked = marked
        self._announce_change()

    def unmark(self) -> None:
        self.marked = set()
        self.repaint()

    def toggle_mark(self, whole_group: bool) -> None:
        """Mark the cursor's row and step on, or mark its whole group.

        If those rows are all marked already, they are unmarked instead.
        """
        entry = self.current_entry
        if not entry:
            return
        items: Sequence[Any] = [entry.item]
        is_on_heading = entry.item is None
        if whole_group or is_on_heading:
            items = entry.group.items
        marks = {self._source.mark_of(item) for item in items}
        if marks.issubset(self.marked):
            self.marked -= marks
        else:
            self.marked |= marks
        if whole_group:
            self._announce_change()
        else:
            self.action_step(1)

    @property
    def marked_items(self) -> list[Any]:
        """The marked items. A mark counts in a folded group too, but not inside a closed row."""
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
        """Return the columns' headings and the lines in view, or the text for an empty list."""
        if not self.groups:
            return [
                Row(make_line(" ") + line)
                for line in render.wrap_lines(self._empty_text, width - 2)
            ]
        rows = []
        self._painted_lines = []
        if self.headings and height >= LEAST_HEIGHT_FOR_HEADINGS:
            headings = self.headings(width - GUTTER_WIDTH - 1)
            rows.append(Row(make_line(" " * GUTTER_WIDTH) + headings))
            self._painted_lines.append(None)
        room = height - len(rows)
        self._scroll_to_cursor(room)
        lines = self._list_lines_in_view(room)
        self._painted_lines += lines
        return rows + [self._paint_line(line, width) for line in lines]

    def _scroll_to_cursor(self, height: int) -> None:
        """Scroll as little as will show the cursor and a margin, but never past the list's ends."""
        margin = min(SCROLL_MARGIN, (height - 1) // 2)
        top = max(self._top, self._cursor + margin + 1 - height)  # Keep the margin below it.
        top = min(top, self._cursor - margin)  # Keep the margin above it.
        top_of_last_page = len(self.outline.entries) - height
        self._top = max(0, min(top, top_of_last_page))

    def _list_lines_in_view(self, height: int) -> list[int]:
        """Return the outline's lines that are in view.

        The top one is replaced by its group's heading, which so stays in view, unless the cursor is
        on it.
        """
        entries = self.outline.entries
        end = min(len(entries), self._top + height)
        lines = list(range(self._top, end))
        top_group = entries[self._top].group
        if top_group.title and self._top != self._cursor:
            lines[0] = self.outline.find_first_line(top_group)
        return lines

    def _paint_line(self, line: int, width: int) -> Row:
        """Return the row for one line of the outline, highlighted if the cursor is on it."""
        entry = self.outline.entries[line]
        gutter: Part = (" ", "accent")
        backdrop = ""
        if line == self._cursor:
            gutter = ("▌", "accent")
            backdrop = "cursor" if self.has_focus else "resting"
        if entry.item is None:
            return Row(self._draw_group_heading(entry, gutter, width), backdrop or "heading")
        if self.marked and self._source.mark_of(entry.item) in self.marked:
            gutter = ("✓", "chosen")
        lead = " " * self._indent_of(entry) + self._fold_sign(entry)
        content = entry.group.draw(entry.item, width - len(lead) - 2)  # Less gutter and margin.
        return Row([gutter, (lead, "dim"), *content], backdrop)

    def _draw_group_heading(self, entry: Entry, gutter: Part, width: int) -> Line:
        """Return a group's title and size on the left, and its summary on the right."""
        group = entry.group
        left: Line = [
            gutter,
            (self._fold_sign(entry), "dim"),
            (group.title, group.role),
            (f"  {len(group.items):,}", "dim"),
        ]
        return align_left_and_right(left, group.summary, width - 1)

    def _fold_sign(self, entry: Entry) -> str:
        """Return the sign for a line that is open, one that can be opened, or one that can't."""
        if self.outline.is_open(entry):
            return "▾ "
        if entry.item is None or self._source.has_fold_sign(entry.item):
            return "▸ "
        return "  "

    def _indent_of(self, entry: Entry) -> int:
        if not entry.depth:
            return 0
        return INDENT_WIDTH * entry.depth + self._source.CHILD_INDENT

    def _update_caption(self) -> None:
        """Write the groups' sizes and the cursor's position on the lower border, if it has one."""
        if not self.has_class("pane"):
            return
        counts: Counter[str] = Counter()
        for group in self.groups:
            if group.short:
                counts[group.short] += len(group.items)
        sizes = " · ".join(f"{name} {count:,}" for name, count in counts.items())
        position = ""
        if self.groups:
            number, total = self.outline.rank_among_stops(self._cursor)
            position = f"{number:,} of {total:,}"
        set_caption(self, sizes, position)

    def on_resize(self) -> None:
        self._update_caption()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.repaint()
        self._update_caption()

    # Keys and the mouse.

    def action_step(self, rows: int) -> None:
        """Move the cursor down, or up if `rows` is negative, and post `Moved`."""
        self._move_cursor(self._cursor + rows, direction=rows)
        self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(1, self.size.height - PAGE_OVERLAP))

    def action_step_group(self, step: int) -> None:
        """Move the cursor to the start of the next group, or with -1 of the previous one."""
        entry = self.current_entry
        if not entry:
            return
        group = self.outline.find_group_after(entry.group, step)
        self._move_cursor(self.outline.find_first_line(group))
        self._announce_change()

    def action_unfold(self) -> None:
        """Open the row, or if it is open already, go into it."""
        entry = self.current_entry
        if not entry:
            return
        if not self.outline.is_open(entry):
            if self._can_open(entry):
                self.outline.unfold(entry)
                self._announce_change()
        elif self.outline.is_followed_by_child(self._cursor):
            self.action_step(1)
        else:
            self._announce_change()

    def _can_open(self, entry: Entry) -> bool:
        """Whether a line is a group's heading, or an item that has or may have children."""
        if entry.item is None:
            return True
        return self._source.has_fold_sign(entry.item) or bool(self._source.children_of(entry.item))

    def action_fold(self) -> None:
        """Close the row, or if it is closed already, the row or the group that it lies in."""
        entry = self.current_entry
        if not entry:
            return
        line: int | None = self._cursor
        if not self.outline.is_open(entry):
            line = self.outline.find_parent(self._cursor)
        if line is None:
            return
        self.outline.fold(self.outline.entries[line])
        self._cursor = line
        self._announce_change()

    def action_toggle_group(self, title: str) -> None:
        """Fold or unfold a group, wherever the cursor is."""
        entry = self.current_entry
        self.outline.folded ^= {title}
        self.show(self.groups, self._empty_text)
        if entry and entry.group.title == title:
            self._cursor = self.outline.find_first_line(entry.group)
        self._announce_change()

    def toggle_fold(self) -> None:
        if self.current_entry and self.outline.is_open(self.current_entry):
            self.action_fold()
        else:
            self.action_unfold()

    def action_choose(self) -> None:
        """Post `Chosen` for the cursor's item, or open the folded group that the cursor is on."""
        if self.current_item is None:
            self.action_unfold()
        else:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        """Select the clicked line. A heading or a fold sign folds, and a double click chooses."""
        offset = event.get_content_offset(self)
        if offset is None or not self.groups or offset.y >= len(self._painted_lines):
            return
        line = self._painted_lines[offset.y]
        if line is None:
            return
        self._cursor = line
        entry = self.outline.entries[line]
        is_on_fold_sign = offset.x < GUTTER_WIDTH + self._indent_of(entry)
        if entry.item is None or is_on_fold_sign:
            self.toggle_fold()
        elif event.chain > 1:
            self.action_choose()
        self._announce_change()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_step(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_step(-1)
