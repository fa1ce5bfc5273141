"""The load order, and with a path, what it triggers. A file opens into its headings."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import on

from memtui.model import Source
from memtui.report import Group, Line, costs, say, why
from memtui.report.load_order import LoadOrder
from memtui.store.workspace import Snapshot
from memtui.text.tokens import estimate
from memtui.text.words import plural
from memtui.tui.messages import Selection
from memtui.tui.views.base import View, offer
from memtui.tui.views.file_details import file_details, near_miss, with_text
from memtui.tui.widgets.preview import Details
from memtui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from memtui.store.queries.outline import Heading

OWN = "own"  # The row for what the agent adds by itself. The others are sources and headings.


class RulesView(View):
    TITLE = "Rules"
    HELP = "Rules: what loads, in order, and what it costs"
    LIST_TITLE = "Load order"
    FOLLOWS_SAVES = SHOWS_PATHS = MANAGES = True
    CHILD_INDENT = 3
    FOOTER = ("f", "x", "e", "space", "l", "n", "/", "z")

    _listed: Snapshot | None = None  # The one that the list was last filled from.
    _chosen: object = None  # The key of the row that the user last moved to.

    def groups(self, snapshot: Snapshot) -> list[Group]:
        table = _table(snapshot)
        groups = [each._replace(draw=partial(_draw, table, each)) for each in table.groups()]
        plan = snapshot.analysis.plan
        if groups and (plan.fixed or plan.limits or plan.facts):
            fixed = snapshot.meter.fixed
            groups.append(Group("The agent", [OWN], lambda _, w: table.own_row(fixed, w), "dim"))
        return groups

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        return _table(snapshot).headings(width)

    def empty(self, snapshot: Snapshot) -> list[Line]:
        hint = say("Press i to start one, or a for another agent.", "bold")
        return [*why.nothing_found(snapshot.analysis), [], hint]

    def key_of(self, item: Any) -> object:
        return OWN if item is OWN else item.id

    def mark_of(self, item: Any) -> object:
        return super().mark_of(item) if isinstance(item, Source) else self.key_of(item)

    def children_of(self, item: Any) -> "Sequence[Heading]":
        from memtui.store.queries.outline import headings_of

        if item is OWN or not self.snapshot:
            return ()
        is_file = isinstance(item, Source)
        found = headings_of(self.snapshot.analysis, item) if is_file else item.children
        if self.order == "cost":
            return sorted(found, key=lambda heading: -estimate(heading.text))
        return found

    def has_fold_sign(self, item: Any) -> bool:
        return _is_heading(item) and bool(item.children)

    def selected(self, item: Any) -> Selection:
        if _is_heading(item):
            return Selection(item.source, section=item.section, line=item.section.line)
        if not (isinstance(item, Source) and self.snapshot):
            return Selection()
        reason = self.snapshot.conversation.verdict(item).reason
        line = self.line or (reason.line if reason.path == item.path else 0)
        return Selection(item, near_miss=near_miss(self.snapshot, item), line=line)

    def details(self, snapshot: Snapshot, item: Any) -> Details:
        if item is OWN:
            lines = costs.own_costs(snapshot.analysis, snapshot.meter)
            cost = plural(snapshot.meter.fixed, "token")
            head = say(f"It adds {cost} of its own around your files.", "start")
            return Details(snapshot.analysis.full_title, lambda _: [head], lines, identity=OWN)
        if _is_heading(item):
            return _heading_details(snapshot, item)
        return file_details(snapshot, item, self.line)

    @classmethod
    def lists(cls, snapshot: Snapshot, source: Source) -> bool:
        is_memory = source.kind in ("memory", "entry", "index-line")
        return not is_memory and any(row.id == source.id for row in snapshot.conversation.sources)

    def refill(self, snapshot: Snapshot, keep: bool) -> None:
        was = self._listed
        is_new_path = was is not None and _touches(was) != _touches(snapshot)
        if was and _touches(snapshot) and not snapshot.settled:
            return  # In a large project, the rows hold still until the typing pauses.
        self._listed = snapshot
        super().refill(snapshot, keep)
        if is_new_path and _touches(snapshot) and not self._is_on_chosen_rule():
            self._go_to_answer(snapshot)

    def _is_on_chosen_rule(self) -> bool:
        """Whoever has moved to a rule and then types a path is asking about that rule."""
        item = self.rows.current
        return isinstance(item, Source) and bool(item.trigger) and item.id == self._chosen

    def _go_to_answer(self, snapshot: Snapshot) -> None:
        """To the nearest miss if that has a fix, and else to the top."""
        conversation = snapshot.conversation
        nearest = conversation.nearest_first(conversation.misses)[:1]
        self.rows.go_to_top()
        if nearest and conversation.verdict(nearest[0]).near:
            self.rows.select(lambda item: self.key_of(item) == nearest[0].id)

    def reveal(self, source: Source, line: int) -> None:
        self._chosen = source.id
        super().reveal(source, line)

    @on(RowList.Moved)
    def _remember_choice(self) -> None:
        self._chosen = self.rows.entry and self.rows.entry.key


def _touches(snapshot: Snapshot) -> list[str]:
    return [str(turn.touch) for turn in snapshot.conversation.turns]


def _is_heading(item: Any) -> bool:
    return not (item is None or item is OWN or isinstance(item, Source))


def _table(snapshot: Snapshot) -> LoadOrder:
    return LoadOrder(
        snapshot.conversation, snapshot.problems, snapshot.usage, snapshot.has_transcripts
    )


def _draw(table: LoadOrder, group: Group, item: Any, width: int) -> Line:
    if isinstance(item, Source):
        return group.draw(item, width)
    return table.heading_row(item.section.title, estimate(item.text), width)


def _heading_details(snapshot: Snapshot, heading: "Heading") -> Details:
    source, section = heading.source, heading.section
    cost = estimate(heading.text)
    share = cost / max(1, estimate(source.text))
    lines: list[Line] = [[(plural(cost, "token"), "start"), (f", {share:.0%} of the file", "dim")]]
    if snapshot.analysis.dialect and not source.trigger:
        lines.append(offer("M", "Send it only for matching files"))
    title = snapshot.analysis.full_label(source.path, section.line)
    details = with_text(Details(title, lambda width: lines, identity=heading.id), source)
    return details._replace(top=section.line - 1)
