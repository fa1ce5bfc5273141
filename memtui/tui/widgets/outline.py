"""The lines of a list whose groups and rows fold. Only the user folds them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from memtui.report import Group


class Entry(NamedTuple):
    """One line: a group's heading, or one of its items."""

    group: Group
    item: Any = None  # None for the heading.
    depth: int = 0
    key: object = None  # The same for one item from filling to filling.

    @property
    def id(self) -> object:
        return self.group.title if self.item is None else self.key


class Outline:
    def __init__(
        self, key_of: Callable[[Any], object], children: Callable[[Any], Sequence[Any]]
    ) -> None:
        self._key_of = key_of
        self._children = children
        self.groups: Sequence[Group] = ()
        self.entries: list[Entry] = []
        self.folded: set[str] = set()  # The titles of groups, which start unfolded.
        self.opened: set[object] = set()  # The keys of items, which start closed.

    def fill(self, groups: Sequence[Group]) -> None:
        self.groups = [group for group in groups if group.items]
        self.entries = []
        for group in self.groups:
            if group.title:
                self.entries.append(Entry(group))
            if group.title not in self.folded:
                self.entries += self._entries_for(group, group.items, 0)

    def _entries_for(self, group: Group, items: Sequence[Any], depth: int) -> Iterator[Entry]:
        for item in items:
            key = self._key_of(item)
            yield Entry(group, item, depth, key)
            if key in self.opened:
                yield from self._entries_for(group, self._children(item), depth + 1)

    def is_open(self, entry: Entry) -> bool:
        if entry.item is None:
            return entry.group.title not in self.folded
        return entry.key in self.opened

    def set_open(self, entry: Entry, is_open: bool) -> None:
        if entry.item is None and is_open:
            self.folded.discard(entry.group.title)
        elif entry.item is None:
            self.folded.add(entry.group.title)
        elif is_open:
            self.opened.add(entry.key)
        else:
            self.opened.discard(entry.key)
        self.fill(self.groups)

    def is_stop(self, at: int) -> bool:
        """Whether the cursor can rest on a line. It passes over the heading of an open group."""
        entry = self.entries[at]
        return entry.item is not None or not self.is_open(entry)

    def stop_near(self, at: int, direction: int = 1) -> int:
        """The line itself, or else the next one in that direction where the cursor can rest."""
        at = max(0, min(at, len(self.entries) - 1))
        if not self.entries or self.is_stop(at):
            return at
        return at - 1 if direction < 0 and at else at + 1

    def parent_of(self, at: int) -> int | None:
        """The line of the row that an item lies in, or of its group's heading."""
        entry = self.entries[at]
        if entry.item is None:
            return None
        for above in range(at - 1, -1, -1):
            if self.entries[above].item is None or self.entries[above].depth < entry.depth:
                return above
        return None

    def position(self, at: int) -> tuple[int, int]:
        """The cursor's number among the lines where it can rest, and how many those are."""
        stops = [line for line in range(len(self.entries)) if self.is_stop(line)]
        return stops.index(at) + 1, len(stops)
