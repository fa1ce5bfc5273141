"""What the agent has remembered, by scope and type."""

from memtui.model import Source
from memtui.report import Group, Line, rows, say
from memtui.store.workspace import Snapshot
from memtui.tui.messages import Selection
from memtui.tui.views.base import ORDERS, View
from memtui.tui.views.file_details import file_details
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.preview import Details


class MemoriesView(View):
    TITLE, KEY, HELP = "Memories", "m", "Memories: what the agent has saved"
    LIST_TITLE = "Memories"
    FOLLOWS_SAVES = MANAGES = HOLDS_SWITCH = True
    FOOTER = ("f", "e", "n", "w", "M", "d", "s", "/", "V", "S", "K", "J", "I", "z", "a")

    def groups(self, snapshot: Snapshot) -> list[Group]:
        analysis = snapshot.analysis
        limits = analysis.plan.limits if any(m.sent for m in analysis.memories) else ()
        room = [f"{label}: {used:,} of {cap:,} {unit}" for label, used, cap, unit in limits[:1]]
        states = (
            f"{s.label.lower()} {'on' if s.on else 'off'}" for s in analysis.plan.switches[:1]
        )
        entitle(self.rows, " · ".join([self.LIST_TITLE, *states]), "".join(room))
        groups = rows.memories(analysis, analysis.memories, snapshot.problems)
        if groups and self.order != ORDERS[0]:
            return [Group("All", analysis.memories, groups[0].draw)]
        return groups

    def empty(self, snapshot: Snapshot) -> list[Line]:
        analysis = snapshot.analysis
        facts = [say(f"{name}: {text}", "dim") for name, text in analysis.plan.facts.items()]
        if not (memory := analysis.agent.memory):
            return [say(f"{analysis.info.title} keeps no memories here."), *facts]
        return [
            say(f"{analysis.info.title} has no memories here. memtui looked in:"),
            *(say(f"  {place}", "accent") for place in memory.places),
            *facts,
            [],
            say("Press n for a first memory.", "bold"),
        ]

    def details(self, snapshot: Snapshot, item: Source) -> Details:
        return file_details(snapshot, item, self.line)

    def selected(self, item: Source | None) -> Selection:
        return Selection(item, creates="memory")

    @classmethod
    def lists(cls, snapshot: Snapshot, source: Source) -> bool:
        return any(row.id == source.id for row in snapshot.analysis.memories)
