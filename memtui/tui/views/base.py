"""What every tab is: a list, and a preview of its selected row."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.reactive import var
from textual.widget import Widget

from memtui.analysis import Analysis
from memtui.model import Source
from memtui.report import Group, Line, make_line
from memtui.store.workspace import Snapshot
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural
from memtui.tui.messages import KeyChosen, SelectionMoved
from memtui.tui.selection import Selection
from memtui.tui.views.loader import Loader
from memtui.tui.widgets.borders import set_pane_title
from memtui.tui.widgets.preview import Details, Preview
from memtui.tui.widgets.row_list import RowList, RowSource

UNSORTED = "order"  # The rows stand as the view gives them.
ROW_ORDERS = (UNSORTED, "cost", "name", "age")


def offer_key(key: str, effect: str) -> Line:
    """Return a line for a preview that says what a key would do."""
    return [("  ", ""), (f" {key} ", "chosen"), (f" {effect}", "")]


class View(Widget, RowSource):
    """One tab. A subclass says which rows a snapshot has, and how each is previewed.

    Those methods run for every key. For anything slow, call `self.loader.request` in
    `build_groups`, and build the rows from `self.loader.result`, as `compare.py` does.
    """

    TITLE: ClassVar[str]
    HELP: ClassVar[str]
    FOOTER: ClassVar[Sequence[str]]  # The keys of its daily actions, the most useful first.
    LIST_TITLE: ClassVar[str]
    # For a view that has no tab of its own: the tab that opens it, and that Esc goes back to.
    PART_OF: "ClassVar[type[View] | None]" = None
    CAN_MARK_AND_SORT = False
    FOLLOWS_PATH = False  # Whether its rows answer the path that is typed.
    FOLLOWS_SAVES = False  # Whether a saved file is then selected, in whichever tab lists it.

    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def __init__(self) -> None:
        super().__init__()
        self.rows = RowList(self, classes="pane")
        self.preview = Preview()
        self.loader: Loader[Any] = Loader(self, on_loaded=self.show_loaded)
        self.revealed_line = 0  # A line of the selected file that the preview points at.
        self.row_order = UNSORTED

    # What a tab must provide.

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Return the list's rows, in groups."""
        raise NotImplementedError

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        """Return the line that names the list's columns."""
        raise NotImplementedError

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        """Return what the list says when it has no rows."""
        raise NotImplementedError

    def details_of(self, snapshot: Snapshot, item: Any) -> Details:
        """Return what the preview shows for a row."""
        raise NotImplementedError

    # What a tab may change, with the answers of a `RowSource`. These suit rows that are sources.

    def selection_of(self, item: Any) -> Selection:
        """Return what the keys act on in a row. With no row under the cursor, the item is None."""
        return Selection(item, line=self.revealed_line)

    def list_title(self, snapshot: Snapshot) -> str:
        return self.LIST_TITLE

    def key_of(self, item: Any) -> object:
        """Return what identifies a row from snapshot to snapshot."""
        return item.id

    def mark_of(self, item: Any) -> object:
        """Return what a mark sticks to: the source's id, and for one entry of a file its text too.

        An entry's id may be its line's number, and a mark must not pass to other text on that line.
        """
        if item.line:
            return item.id, item.raw
        return item.id, ""

    def choose(self, item: Any) -> None:
        """Act on Enter or a double click on a row. By default that edits it, as `e` does."""
        self.post_message(KeyChosen("e"))

    @property
    def is_loading_rows(self) -> bool:
        """Whether background work is about to replace the rows. Tests wait for this."""
        return self.loader.is_running

    def show_loaded(self) -> None:
        """Show the result of a background job that has just ended."""
        self.redraw_if_shown()

    @classmethod
    def is_offered(cls, snapshot: Snapshot) -> bool:
        """Whether the header has this tab."""
        return True

    @classmethod
    def badge(cls, snapshot: Snapshot) -> str:
        """Return what follows the tab's title in the header, such as a count."""
        return ""

    @classmethod
    def has_row_for(cls, snapshot: Snapshot, source: Source) -> bool:
        """Whether this tab lists a source, so that `reveal` can select it."""
        return False

    # What the controller asks of it.

    @property
    def selection(self) -> Selection:
        """What the keys act on: the cursor's row, with the marked rows."""
        marked = tuple(self.selection_of(item) for item in self.rows.marked_items)
        at_cursor = self.selection_of(self.rows.current_item)
        return at_cursor._replace(marked=marked, can_mark=self.CAN_MARK_AND_SORT)

    def reveal(self, source: Source, line: int) -> None:
        """Move the cursor to a source's row, and point the preview at one of its lines."""
        self.select_source(source)
        self.revealed_line = line
        self.update_preview()

    def select_source(self, source: Source) -> None:
        self.rows.select(lambda item: self.key_of(item) == source.id)

    def sort_by_next_order(self) -> None:
        """Sort the list in the next of `ROW_ORDERS`, and go to its top."""
        position = ROW_ORDERS.index(self.row_order)
        self.row_order = ROW_ORDERS[(position + 1) % len(ROW_ORDERS)]
        self.redraw(keep_cursor=False)

    # Drawing.

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.preview

    def watch_snapshot(self) -> None:
        self.redraw_if_shown()

    def redraw_if_shown(self) -> None:
        """Redraw the tab unless it is hidden. A hidden tab catches up when it is shown."""
        if self.display:
            self.redraw()

    def redraw(self, keep_cursor: bool = True) -> None:
        """Fill the list and the preview from the present snapshot."""
        if self.snapshot:
            self.update_list(self.snapshot, keep_cursor)
            self.update_preview()

    def update_list(self, snapshot: Snapshot, keep_cursor: bool) -> None:
        """Fill the list with a snapshot's rows, or say that there are none, and set its title."""
        groups = [self._sort_group(snapshot, group) for group in self.build_groups(snapshot)]
        is_empty = not any(group.items for group in groups)
        empty_text = self.describe_empty_list(snapshot) if is_empty else []
        self.rows.headings = partial(self.column_headings, snapshot)
        self.rows.show(groups, empty_text, keep_cursor)
        if self.has_class("empty") != is_empty:
            self.set_class(is_empty, "empty")
        self._update_list_title(snapshot)

    def _sort_group(self, snapshot: Snapshot, group: Group) -> Group:
        """Return a group in the chosen order. Only a group of sources can be sorted."""
        if self.row_order == UNSORTED:
            return group
        if not group.items or not isinstance(group.items[0], Source):
            return group
        return group._replace(items=_sort_sources(snapshot.analysis, group.items, self.row_order))

    def _update_list_title(self, snapshot: Snapshot) -> None:
        """Put the list's title in its border, with the sort order and remarks on the path."""
        title = self.list_title(snapshot)
        if self.row_order != UNSORTED:
            title += f", by {self.row_order}"
        remarks = ""
        if self.FOLLOWS_PATH:
            remarks = _remark_on_tested_path(snapshot)
        set_pane_title(self.rows, title, remarks)

    def update_preview(self) -> None:
        """Show the cursor's row in the preview, and let the footer know."""
        entry = self.rows.current_entry
        if not self.snapshot or not entry:
            details = Details()
        elif entry.item is None:  # A heading, which the cursor rests on only while it is folded.
            details = _folded_group_details(entry.group)
        else:
            details = self.details_of(self.snapshot, entry.item)
        self.preview.present(details)
        if self.has_focus_within:
            self.post_message(SelectionMoved())

    # Messages from the list.

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()
        self.revealed_line = 0
        self.update_preview()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        if self.rows.current_item is not None:
            self.choose(self.rows.current_item)


def _sort_sources(analysis: Analysis, sources: Sequence[Source], order: str) -> list[Source]:
    """Sort sources by "name", by "cost" with the costliest first, or else with the newest first."""

    def folded_name(source: Source) -> str:
        name = source.name or analysis.name_of(source.path)
        return name.casefold()

    if order == "name":
        return sorted(sources, key=folded_name)
    if order == "cost":
        return sorted(sources, key=lambda source: estimate_tokens(source.text), reverse=True)
    return sorted(sources, key=lambda source: (source.modified, source.line), reverse=True)


def _folded_group_details(group: Group) -> Details:
    """Return the preview of a folded group: how many rows it hides, and how to unfold it."""
    row_count = plural(len(group.items), "row")
    head = [make_line(f"{row_count}, folded"), offer_key("l", "Unfold")]
    return Details(group.title, lambda width: head)


def _remark_on_tested_path(snapshot: Snapshot) -> str:
    """Say what a user might overlook about the tested path: the tool, or that no file is there."""
    turns = snapshot.conversation.turns
    if not turns or turns[-1].is_mention:
        return ""
    remarks = ""
    if snapshot.tool:
        remarks += f" · for {snapshot.tool}"
    if not snapshot.analysis.view.exists(turns[-1].touch.path):
        remarks += " · No such file; tested as a new one"
    return remarks
