"""What every tab is: a list, and a preview of its selected row."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.reactive import var
from textual.widget import Widget

from memtui.model import Source
from memtui.report import Group, Line, say
from memtui.store.workspace import Snapshot
from memtui.text.tokens import estimate
from memtui.text.words import plural
from memtui.tui.messages import KeyChosen, Selection, SelectionMoved
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.preview import Details, Preview
from memtui.tui.widgets.row_list import RowList, RowSource

ORDERS = ("order", "cost", "name", "age")


def offer(key: str, effect: str) -> Line:
    """A line of a preview that says what a key would do."""
    return [("  ", ""), (f" {key} ", "chosen"), (f" {effect}", "")]


class View(Widget, RowSource):
    TITLE: ClassVar[str]
    HELP: ClassVar[str]
    FOOTER: ClassVar[Sequence[str]]  # The keys of its daily actions, the most useful first.
    LIST_TITLE: ClassVar[str]
    MANAGES = False  # Whether its rows can be marked and sorted.
    SHOWS_PATHS = False  # Whether it follows the path that is typed.
    FOLLOWS_SAVES = False  # Whether a saved file is then selected, in whichever tab lists it.

    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList(self, classes="pane")
        self.preview = Preview()
        self.line = 0  # A line of the selected file that the preview points at.
        self.order = ORDERS[0]

    # What a tab provides, besides the answers of a `RowSource`.

    def groups(self, snapshot: Snapshot) -> list[Group]:
        raise NotImplementedError

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        """The names of the list's columns."""
        raise NotImplementedError

    def empty(self, snapshot: Snapshot) -> list[Line]:
        """What an empty list says."""
        raise NotImplementedError

    def details(self, snapshot: Snapshot, item: Any) -> Details:
        raise NotImplementedError

    def selected(self, item: Any) -> Selection:
        """What the keys act on. With no row under the cursor, the item is None."""
        return Selection(item, line=self.line)

    def list_title(self, snapshot: Snapshot) -> str:
        return self.LIST_TITLE

    def key_of(self, item: Any) -> object:
        return item.id

    def mark_of(self, item: Any) -> object:
        """A key may be a line's number, and a mark must not pass to other text on that line."""
        return item.id, item.raw if item.line else ""

    def choose(self, item: Any) -> None:
        """What Enter does."""
        self.post_message(KeyChosen("e"))

    @property
    def is_loading_rows(self) -> bool:
        """Tests wait for this."""
        return False

    @classmethod
    def is_offered(cls, snapshot: Snapshot) -> bool:
        """Whether the header has its tab."""
        return True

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
        marked = tuple(map(self.selected, self.rows.marked_items))
        return self.selected(self.rows.current)._replace(marked=marked, can_mark=self.MANAGES)

    def next_order(self) -> None:
        self.order = ORDERS[(ORDERS.index(self.order) + 1) % len(ORDERS)]
        self.catch_up(keep=False)

    def in_order(self, snapshot: Snapshot, group: Group) -> Group:
        if self.order == ORDERS[0] or not isinstance(next(iter(group.items), None), Source):
            return group
        return group._replace(items=sorted(group.items, key=partial(self._rank, snapshot)))

    def _rank(self, snapshot: Snapshot, source: Source) -> Any:
        """The costliest and the newest come first."""
        if self.order == "name":
            return (source.name or snapshot.analysis.name_of(source.path)).casefold()
        if self.order == "cost":
            return -estimate(source.text)
        return -source.modified, -source.line

    def watch_snapshot(self) -> None:
        if self.display:
            self.catch_up()

    def catch_up(self, keep: bool = True) -> None:
        if snapshot := self.snapshot:
            self.refill(snapshot, keep)
            self.present()

    def refill(self, snapshot: Snapshot, keep: bool) -> None:
        groups = [self.in_order(snapshot, group) for group in self.groups(snapshot)]
        is_empty = not any(group.items for group in groups)
        self.rows.headings = partial(self.headings, snapshot)
        self.rows.show(groups, self.empty(snapshot) if is_empty else (), keep)
        if self.has_class("empty") != is_empty:
            self.set_class(is_empty, "empty")
        title = self.list_title(snapshot)
        if self.order != ORDERS[0]:
            title += f", by {self.order}"
        entitle(self.rows, title, _about_the_path(snapshot) if self.SHOWS_PATHS else "")

    def present(self) -> None:
        entry = self.rows.entry
        if not (self.snapshot and entry):
            self.preview.present(Details())
        elif entry.item is None:
            lines = [say(plural(len(entry.group.items), "row") + ", folded"), offer("l", "Unfold")]
            self.preview.present(Details(entry.group.title, lambda width: lines))
        else:
            self.preview.present(self.details(self.snapshot, entry.item))
        if self.has_focus_within:
            self.post_message(SelectionMoved())

    def reveal(self, source: Source, line: int) -> None:
        self.rows.select(lambda item: self.key_of(item) == source.id)
        self.line = line
        self.present()

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()
        self.line = 0
        self.present()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        if self.rows.current is not None:
            self.choose(self.rows.current)


def _about_the_path(snapshot: Snapshot) -> str:
    """What a user might overlook about the path that is tested."""
    analysis = snapshot.analysis
    if not snapshot.conversation.turns or snapshot.conversation.turns[-1].is_mention:
        return ""
    said = f" · for {snapshot.tool}" if snapshot.tool else ""
    if not analysis.view.exists(snapshot.conversation.turns[-1].touch.path):
        said += " · No such file; tested as a new one"
    return said
