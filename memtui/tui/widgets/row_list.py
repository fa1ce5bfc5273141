"""A list in groups. Every heading stays in view, and each group scrolls within its share."""

from collections.abc import Callable, Container, Sequence
from typing import Any

from textual import events
from textual.binding import Binding
from textual.message import Message

from memtui.report import Group, Line, Part, say, spread
from memtui.tui import render
from memtui.tui.widgets.canvas import Canvas, Row

HEADING, MORE = -1, -2
Key = Callable[[Any], object]


def shares(groups: Sequence[Group], current: int, height: int) -> list[int]:
    """How many lines each group gets below its heading. The cursor's group gets the most."""
    room = height - sum(bool(group.title) for group in groups)
    room = max(room, min(4, height - 1))  # With very many groups, the headings scroll too.
    given = [0] * len(groups)

    def give(at: int, most: int) -> None:
        most = min(most, len(groups[at].items), given[at] + room - sum(given))
        if most > 2 or most == len(groups[at].items) or (at == current and most > 1):
            given[at] = max(given[at], most)

    others = sorted(set(range(len(groups))) - {current}, key=lambda at: len(groups[at].items))
    give(current, 3)
    for at in (at for at in others if groups[at].stays_open):
        give(at, room * 2 // 3)
    give(current, max(6, room // 2) if not groups[current].stays_open else room)
    for place, at in enumerate(others):
        give(at, (room - sum(given)) * 3 // 4 // (len(others) - place))
    for at in (current, *sorted(others)):
        give(at, room)
    return given


class RowList(Canvas, can_focus=True):
    BINDINGS = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown", "step(12)"),
        Binding("pageup", "step(-12)"),
        Binding("home", "step(-1000000)"),
        Binding("end", "step(1000000)"),
        Binding("right_square_bracket", "step_group(1)"),
        Binding("left_square_bracket", "step_group(-1)"),
        Binding("enter", "choose"),
    ]

    class Moved(Message):
        pass

    class Chosen(Message):
        pass

    def __init__(self, key_of: Key = lambda item: item, mark_of: Key = id, **options: Any) -> None:
        super().__init__(**options)
        self.groups: Sequence[Group] = ()
        self.marked: set[object] = set()  # What `mark_of` gives for each marked item.
        self._key_of, self._mark_of = key_of, mark_of
        self._empty: Sequence[Line] = ()
        self._cursor = (0, 0)  # A group, and an item of it.
        self._tops: dict[str, int] = {}  # The first item in view, by the group's title.
        self._slots: list[tuple[int, int]] = []  # What stands on each line.

    @property
    def current(self) -> Any:
        return self.groups[self._cursor[0]].items[self._cursor[1]] if self.groups else None

    def show(self, groups: Sequence[Group], empty: Sequence[Line] = (), keep: bool = True) -> None:
        """With `keep`, the cursor stays on its item, or else in its place."""
        was, key = self._flat() if keep else 0, self.groups and self._key_of(self.current)
        self.groups, self._empty = [group for group in groups if group.items], empty
        self._tops = self._tops if keep else {}
        if not (keep and self.select(lambda item: self._key_of(item) == key)):
            self._move_to(was)

    def select(self, wanted: Callable[[Any], object]) -> bool:
        found = (
            (at, place)
            for at, group in enumerate(self.groups)
            for place, item in enumerate(group.items)
            if wanted(item)
        )
        if cursor := next(found, None):
            self._cursor = cursor
            self.repaint()
        return bool(cursor)

    def mark(self, keys: Container[object]) -> None:
        items = (item for group in self.groups for item in group.items) if keys else ()
        self.marked = {self._mark_of(item) for item in items if self._key_of(item) in keys}
        self.action_step(0)

    def toggle_mark(self, whole_group: bool) -> None:
        if self.groups:
            items = self.groups[self._cursor[0]].items if whole_group else [self.current]
            keys = set(map(self._mark_of, items))
            self.marked = self.marked - keys if keys <= self.marked else self.marked | keys
            self.action_step(0 if whole_group else 1)

    @property
    def marked_items(self) -> list[Any]:
        items = (item for group in self.groups for item in group.items) if self.marked else ()
        return [item for item in items if self._mark_of(item) in self.marked]

    def _flat(self) -> int:
        return sum(len(group.items) for group in self.groups[: self._cursor[0]]) + self._cursor[1]

    def _move_to(self, flat: int) -> None:
        self._cursor = (0, 0)
        for at, group in enumerate(self.groups):
            if flat >= 0:
                self._cursor = (at, min(flat, len(group.items) - 1))
            flat -= len(group.items)
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        if not self.groups:
            return [([(" ", ""), *line], "") for line in render.wrapped(self._empty, width - 2)]
        given, slots = shares(self.groups, self._cursor[0], height), []
        for at, (group, share) in enumerate(zip(self.groups, given, strict=True)):
            slots += [(at, HEADING)] if group.title else []
            cut = 0 < share < len(group.items)
            top = self._top(at, share - cut)
            slots += [(at, place) for place in range(top, top + share - cut)]
            slots += [(at, MORE)] if cut else []
        start = slots.index(self._cursor) - height // 2 if self._cursor in slots else 0
        self._slots = slots[max(0, min(start, len(slots) - height)) :][:height]
        return [self._row(at, place, given[at], width) for at, place in self._slots]

    def _top(self, at: int, shown: int) -> int:
        group = self.groups[at]
        top = self._tops.get(group.title, 0)
        if at == self._cursor[0]:
            top = min(max(top, self._cursor[1] + 1 - shown), self._cursor[1])
        self._tops[group.title] = top = max(0, min(top, len(group.items) - shown))
        return top

    def _row(self, at: int, place: int, share: int, width: int) -> Row:
        group = self.groups[at]
        if place == HEADING:
            title = f"{'▾' if share else '▸'} {group.title}"
            left: Line = [(title, group.role), (f"  {len(group.items):,}", "bold")]
            return spread(left, [*group.summary, (" ", "")], width), "heading"
        if place == MORE:
            above = self._tops[group.title]
            below = len(group.items) - above - share + 1
            counts = [f"{n:,} {where}" for n, where in ((above, "above"), (below, "more")) if n]
            return say("     … " + ", ".join(counts), "dim"), ""
        here = (at, place) == self._cursor
        is_marked = self.marked and self._mark_of(group.items[place]) in self.marked
        gutter: Part = ("✓", "chosen") if is_marked else ("▌" if here else " ", "accent")
        line: Line = [gutter, *group.draw(group.items[place], width - 2)]
        return line, ("cursor" if self.has_focus else "resting") if here else ""

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self.repaint()

    def action_step(self, rows: int) -> None:
        self._move_to(self._flat() + rows)
        self.post_message(self.Moved())

    def action_step_group(self, step: int) -> None:
        if self.groups:
            self._cursor = ((self._cursor[0] + step) % len(self.groups), 0)
            self.action_step(0)

    def action_choose(self) -> None:
        if self.groups:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self.groups and offset.y < len(self._slots):
            at, place = self._slots[offset.y]
            self._cursor = (at, place if place >= 0 else self._tops[self.groups[at].title])
            self.action_step(0)
            if event.chain > 1 and place >= 0:
                self.action_choose()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_step(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_step(-1)
