"""The Rules tab: the load order, and what the typed path triggers."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import on

from memtui.model import Source
from memtui.report import Group, Line, costs, make_line, why
from memtui.report.load_order import LoadOrder
from memtui.store.workspace import Snapshot
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural
from memtui.tui.selection import Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import (
    file_details,
    offer_savings,
    offers_suggestion,
    with_file_text,
)
from memtui.tui.views.path_details import as_near_miss, find_nearest_miss
from memtui.tui.widgets.preview import Details
from memtui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from memtui.store.queries.outline import Heading

AGENT_ROW = "own"  # The item of the row for the text that the agent adds by itself.


class RulesView(View):
    """A row for each source, which opens into its headings, and one for the agent's own text.

    So an item is a `Source`, a `Heading` or `AGENT_ROW`.
    """

    TITLE = "Rules"
    HELP = "Rules: what loads, in order, and what it costs"
    LIST_TITLE = "Load order"
    CAN_MARK_AND_SORT = True
    FOLLOWS_PATH = True
    FOLLOWS_SAVES = True
    CHILD_INDENT = 3
    FOOTER = ("f", "x", "e", "space", "l", "n", "/", "z", "c")

    def __init__(self) -> None:
        super().__init__()
        self._listed_snapshot: Snapshot | None = None  # The list was last filled from it.
        self._chosen_key: object = None  # Of the row that the user last moved to.

    # The rows.

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Return the load order's groups, and last a row for the agent's own text and limits."""
        table = _make_load_order(snapshot)
        groups = []
        for group in table.groups():
            groups.append(group._replace(draw=partial(_draw_source_or_heading, table, group)))
        plan = snapshot.analysis.plan
        if groups and (plan.fixed or plan.limits or plan.facts):
            groups.append(_make_agent_group(table, snapshot.meter.fixed))
        return groups

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        return _make_load_order(snapshot).headings(width)

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        hint = make_line("Press i to start one, or a for another agent.", "bold")
        return [*why.describe_nothing_found(snapshot.analysis), [], hint]

    def key_of(self, item: Any) -> object:
        if item is AGENT_ROW:
            return AGENT_ROW
        return item.id

    def mark_of(self, item: Any) -> object:
        if isinstance(item, Source):
            return super().mark_of(item)
        return self.key_of(item)

    def children_of(self, item: Any) -> "Sequence[Heading]":
        """Return a file's headings or a heading's subheadings, by cost if the list is so sorted."""
        from memtui.store.queries.outline import headings_of

        if item is AGENT_ROW or not self.snapshot:
            return ()
        if isinstance(item, Source):
            headings = headings_of(self.snapshot.analysis, item)
        else:
            headings = item.children
        if self.row_order == "cost":
            return sorted(headings, key=lambda heading: estimate_tokens(heading.text), reverse=True)
        return headings

    def has_fold_sign(self, item: Any) -> bool:
        """Whether a row is a heading with subheadings. A file opens too, but shows no sign."""
        return _is_heading(item) and bool(item.children)

    @classmethod
    def has_row_for(cls, snapshot: Snapshot, source: Source) -> bool:
        """Whether a source is in the load order. Memories and index lines have their own tab."""
        if source.is_memory or source.kind == "index-line":
            return False
        return any(row.id == source.id for row in snapshot.conversation.sources)

    # The cursor's row.

    def selection_of(self, item: Any) -> Selection:
        """Select a heading's section, or a source at the line that was revealed or is at fault."""
        if _is_heading(item):
            return Selection(item.source, section=item.section, line=item.section.line)
        if not isinstance(item, Source) or not self.snapshot:
            return Selection()
        conversation = self.snapshot.conversation
        reason = conversation.verdict(item).reason
        line = self.revealed_line
        if not line and reason.path == item.path:
            line = reason.line
        selection = Selection(item, line=line)
        if offers_suggestion(self.snapshot, item):
            selection = selection._replace(near_miss=as_near_miss(conversation, item))
        return selection._replace(creates="skill") if item.is_skill else selection

    def details_of(self, snapshot: Snapshot, item: Any) -> Details:
        if item is AGENT_ROW:
            return _agent_details(snapshot)
        if _is_heading(item):
            return _heading_details(snapshot, item)
        return file_details(snapshot, item, self.revealed_line)

    # Following the typed path.

    def update_list(self, snapshot: Snapshot, keep_cursor: bool) -> None:
        """Fill the list, and if a new path is being tested, move the cursor to its answer."""
        previous = self._listed_snapshot
        touches = _touches_as_text(snapshot)
        if previous and touches and not snapshot.settled:
            return  # In a large project, the rows hold still until the typing pauses.
        self._listed_snapshot = snapshot
        super().update_list(snapshot, keep_cursor)
        if not previous or not touches:
            return
        is_new_path = touches != _touches_as_text(previous)
        if is_new_path and not self._is_on_chosen_rule():
            self._go_to_answer(snapshot)

    def _is_on_chosen_rule(self) -> bool:
        """Whether the cursor is on a rule with a trigger, and the user moved it there.

        Whoever has moved to a rule and then types a path is asking about that rule.
        """
        item = self.rows.current_item
        if not isinstance(item, Source) or not item.trigger:
            return False
        return item.id == self._chosen_key

    def _go_to_answer(self, snapshot: Snapshot) -> None:
        """Move the cursor to the nearest miss if that has a fix, and else to the top."""
        self.rows.go_to_top()
        nearest = find_nearest_miss(snapshot.conversation)
        if nearest:
            self.select_source(nearest.rule)

    def reveal(self, source: Source, line: int) -> None:
        """Select a source's row, and count it as chosen by the user."""
        self._chosen_key = source.id
        super().reveal(source, line)

    @on(RowList.Moved)
    def _remember_chosen_row(self) -> None:
        entry = self.rows.current_entry
        self._chosen_key = entry.key if entry else None


def _touches_as_text(snapshot: Snapshot) -> list[str]:
    """Return the tested touches as text, to tell whether two snapshots test the same."""
    return [str(turn.touch) for turn in snapshot.conversation.turns]


def _is_heading(item: Any) -> bool:
    """Whether an item is a `Heading`.

    That class isn't imported until a file is opened, so the other kinds of item are ruled out.
    """
    if item is None or item is AGENT_ROW:
        return False
    return not isinstance(item, Source)


def _make_load_order(snapshot: Snapshot) -> LoadOrder:
    return LoadOrder(
        snapshot.conversation, snapshot.problems, snapshot.usage, snapshot.has_transcripts
    )


def _draw_source_or_heading(table: LoadOrder, group: Group, item: Any, width: int) -> Line:
    if isinstance(item, Source):
        return group.draw(item, width)
    return table.draw_section_row(item.section.title, estimate_tokens(item.text), width)


def _make_agent_group(table: LoadOrder, tokens: int) -> Group:
    """Return the group whose one row shows the tokens that the agent adds by itself."""

    def draw(item: str, width: int) -> Line:
        return table.draw_agent_row(tokens, width)

    return Group("The agent", [AGENT_ROW], draw, role="dim")


def _agent_details(snapshot: Snapshot) -> Details:
    """Return the preview of the agent's row: what it adds by itself, and its limits."""
    text = costs.list_agent_costs(snapshot.analysis, snapshot.meter)
    cost = plural(snapshot.meter.fixed, "token")
    head = [make_line(f"It adds {cost} of its own around your files.", "start")]
    return Details(snapshot.analysis.full_title, lambda width: head, text, identity=AGENT_ROW)


def _heading_details(snapshot: Snapshot, heading: "Heading") -> Details:
    """Return the preview of a section: its cost, above its file opened at the heading."""
    source = heading.source
    tokens = estimate_tokens(heading.text)
    share = tokens / max(1, estimate_tokens(source.text))
    head = [
        make_line(plural(tokens, "token"), "start") + make_line(f", {share:.0%} of the file", "dim")
    ]
    if not source.trigger:
        head += offer_savings(snapshot.analysis, heading.text)
    title = snapshot.analysis.full_label(source.path, heading.section.line)
    details = with_file_text(Details(title, lambda width: head, identity=heading.id), source)
    return details._replace(top=heading.section.line - 1)
