"""What every tab is: a list, and a preview of its selected row."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.reactive import var
from textual.widget import Widget

from memtui.formats.tokens import estimate
from memtui.model import Source
from memtui.report import Group, Line
from memtui.store.workspace import Snapshot
from memtui.tui.messages import KeyChosen, Selection, SelectionMoved
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.preview import TEXT, Details, Preview
from memtui.tui.widgets.row_list import RowList

ORDERS = ("order", "cost", "name", "age")


class View(Widget):
    TITLE: ClassVar[str]
    KEY: ClassVar[str]
    HELP: ClassVar[str]
    FOOTER: ClassVar[Sequence[str]]  # The keys of its daily actions, the most useful first.
    LIST_TITLE: ClassVar[str]
    MANAGES = False  # Whether its rows can be marked and sorted.
    SHOWS_PATHS = False  # Whether it follows the path that is typed.
    HOLDS_SWITCH = False  # Whether a narrow header shows auto memory's state by its title.
    FOLLOWS_SAVES = False  # Whether a saved file is then selected, in whichever tab lists it.

    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.preview = RowList(self.key_of, self.mark_of, classes="pane"), Preview()
        self.line = 0  # A line of the selected file that the preview points at.
        self.order = ORDERS[0]
        entitle(self.rows, self.LIST_TITLE)

    # What a tab provides.

    def groups(self, snapshot: Snapshot) -> list[Group]:
        raise NotImplementedError

    def empty(self, snapshot: Snapshot) -> list[Line]:
        """What an empty list says."""
        raise NotImplementedError

    def details(self, snapshot: Snapshot, item: Any) -> Details:
        raise NotImplementedError

    def key_of(self, item: Any) -> object:
        """The same for one row from snapshot to snapshot."""
        return item.id

    def mark_of(self, item: Any) -> object:
        """A key may be a line's number, and a mark must not pass to other text on that line."""
        return item.id, item.raw if item.line else ""

    def selected(self, item: Any) -> Selection:
        return Selection(item)

    def keeps_cursor(self, snapshot: Snapshot) -> bool:
        return True

    @property
    def is_loading_rows(self) -> bool:
        """Tests wait for this."""
        return False

    @classmethod
    def badge(cls, snapshot: Snapshot) -> str:
        """What follows its title in the header."""
        return ""

    @classmethod
    def lists(cls, snapshot: Snapshot, source: Source) -> bool:
        """Whether `reveal` finds it here."""
        return False

    # How it runs.

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.preview

    @property
    def selection(self) -> Selection:
        page = self.preview.page
        marked = tuple(map(self.selected, self.rows.marked_items))
        return self.selected(self.rows.current)._replace(
            page=page.key if page else "", marked=marked
        )

    def next_order(self) -> None:
        self.order = ORDERS[(ORDERS.index(self.order) + 1) % len(ORDERS)]
        self.catch_up(keep=False)

    def in_order(self, snapshot: Snapshot, group: Group) -> Group:
        if self.order == ORDERS[0]:
            return group
        items = sorted(group.items, key=lambda item: self.rank(snapshot, item))
        return group._replace(items=items, title=f"{group.title}, by {self.order}")

    def rank(self, snapshot: Snapshot, item: Any) -> Any:
        """The costliest and the newest come first."""
        if self.order == "name":
            return (item.name or snapshot.analysis.name_of(item.path)).casefold()
        return -estimate(item.text) if self.order == "cost" else (-item.modified, -item.line)

    def watch_snapshot(self) -> None:
        if self.display:
            self.catch_up()

    def catch_up(self, keep: bool = True) -> None:
        if snapshot := self.snapshot:
            groups = [self.in_order(snapshot, group) for group in self.groups(snapshot)]
            is_empty = not any(group.items for group in groups)
            empty = self.empty(snapshot) if is_empty else ()
            self.rows.show(groups, empty, self.keeps_cursor(snapshot) and keep)
            if self.has_class("empty") != is_empty:
                self.set_class(is_empty, "empty")
            self._present()

    def _present(self, page: str = "") -> None:
        snapshot, item = self.snapshot, self.rows.current
        self.preview.present(self.details(snapshot, item) if snapshot and item else Details(), page)
        self.post_message(SelectionMoved())

    def reveal(self, source: Source, line: int) -> None:
        self.rows.select(lambda item: item.id == source.id)
        self.line = line
        self._present(TEXT if line else "")

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()
        self.line = 0
        self._present()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self.post_message(KeyChosen("e"))
