"""The lines of a list whose groups and rows fold. Only the user folds them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from memtui.report import Group


class Entry(NamedTuple):
    """One line: a group's heading, or one of its items."""

    group: Group
    item: Any = None  # None for the heading.
    depth: int = 0  # How many opened items it lies in.
    key: object = None  # The same for one item from filling to filling.

    @property
    def id(self) -> object:
        """What finds this line again after a new filling: its group's title or its item's key."""
        if self.item is None:
            return self.group.title
        return self.key


class Outline:
    """Groups of items that may have children, flattened into the lines that aren't folded away."""

    def __init__(
        self, key_of: Callable[[Any], object], children_of: Callable[[Any], Sequence[Any]]
    ) -> None:
        self._key_of = key_of
        self._children_of = children_of
        self.groups: Sequence[Group] = ()
        self.entries: list[Entry] = []
        self.folded: set[str] = set()  # The titles of groups, which start unfolded.
        self.opened: set[object] = set()  # The keys of items, which start closed.

    def fill(self, groups: Sequence[Group]) -> None:
        """Make the lines anew from these groups. An empty group is left out."""
        self.groups = [group for group in groups if group.items]
        self.entries = []
        for group in self.groups:
            if group.title:
                self.entries.append(Entry(group))
            if group.title not in self.folded:
                self.entries += self._walk_items(group, group.items, depth=0)

    def _walk_items(self, group: Group, items: Sequence[Any], depth: int) -> Iterator[Entry]:
        """Yield an entry for each item, and after an opened item those for its children."""
        for item in items:
            key = self._key_of(item)
            yield Entry(group, item, depth, key)
            if key in self.opened:
                yield from self._walk_items(group, self._children_of(item), depth + 1)

    def is_open(self, entry: Entry) -> bool:
        """Whether a heading shows its items, or an item its children."""
        if entry.item is None:
            return entry.group.title not in self.folded
        return entry.key in self.opened

    def unfold(self, entry: Entry) -> None:
        """Show what lies under a heading or an item."""
        if entry.item is None:
            self.folded.discard(entry.group.title)
        else:
            self.opened.add(entry.key)
        self.fill(self.groups)

    def fold(self, entry: Entry) -> None:
        """Hide what lies under a heading or an item."""
        if entry.item is None:
            self.folded.add(entry.group.title)
        else:
            self.opened.discard(entry.key)
        self.fill(self.groups)

    def is_stop(self, line: int) -> bool:
        """Whether the cursor can rest on a line. It passes over the heading of an open group."""
        entry = self.entries[line]
        return entry.item is not None or not self.is_open(entry)

    def find_nearest_stop(self, line: int, direction: int = 1) -> int:
        """Return this line if the cursor can rest on it, or else the next one in that direction.

        A line beyond either end of the list counts as the one at that end. One step is enough, as
        only an open group's heading is passed over, and no two of those stand together.
        """
        line = max(0, min(line, len(self.entries) - 1))
        if not self.entries or self.is_stop(line):
            return line
        if direction < 0 and line > 0:
            return line - 1
        return line + 1

    def rank_among_stops(self, line: int) -> tuple[int, int]:
        """Return a line's number among those where the cursor can rest, and how many those are."""
        stops = [index for index in range(len(self.entries)) if self.is_stop(index)]
        return stops.index(line) + 1, len(stops)

    def find_line(self, entry_id: object) -> int | None:
        """Return the line of the entry with this id, or None if it isn't listed."""
        for line, entry in enumerate(self.entries):
            if entry.id == entry_id:
                return line
        return None

    def find_first_line(self, group: Group) -> int:
        """Return the line that one of the outline's groups starts on."""
        for line, entry in enumerate(self.entries):
            if entry.group is group:
                return line
        raise LookupError(group.title)

    def find_parent(self, line: int) -> int | None:
        """Return the line of the item or heading that this line's item lies under, or else None."""
        entry = self.entries[line]
        if entry.item is None:
            return None
        for earlier_line in reversed(range(line)):
            earlier = self.entries[earlier_line]
            if earlier.item is None or earlier.depth < entry.depth:
                return earlier_line
        return None

    def is_followed_by_child(self, line: int) -> bool:
        """Whether the next line lies inside the item on this one."""
        if line + 1 >= len(self.entries):
            return False
        return self.entries[line + 1].depth > self.entries[line].depth

    def find_group_after(self, group: Group, steps: int) -> Group:
        """Return the group so many steps after this one, going round at the ends of the list."""
        for index, candidate in enumerate(self.groups):
            if candidate is group:
                return self.groups[(index + steps) % len(self.groups)]
        raise LookupError(group.title)
