"""What the agent has remembered, by scope and type."""

from memtui.model import Source
from memtui.report import Group, Line, say
from memtui.store.workspace import Snapshot
from memtui.tui.messages import Selection
from memtui.tui.views.base import ORDERS, View
from memtui.tui.views.file_details import file_details
from memtui.tui.widgets.preview import Details


class MemoriesView(View):
    TITLE = "Memories"
    HELP = "Memories: what the agent has saved"
    LIST_TITLE = "Memories"
    FOLLOWS_SAVES = MANAGES = True
    FOOTER = ("f", "e", "n", "d", "w", "s", "/", "z")

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.report.memories import memory_groups

        analysis = snapshot.analysis
        groups = memory_groups(analysis, analysis.memories, snapshot.problems)
        if groups and self.order != ORDERS[0]:
            return [Group("All", analysis.memories, groups[0].draw)]
        return groups

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        from memtui.report.memories import headings

        return headings(snapshot.analysis, width)

    def list_title(self, snapshot: Snapshot) -> str:
        analysis = snapshot.analysis
        if not (analysis.plan.limits and any(memory.sent for memory in analysis.memories)):
            return self.LIST_TITLE
        label, used, cap, unit = analysis.plan.limits[0]
        return f"{self.LIST_TITLE} · {label}: {used:,} of {cap:,} {unit}"

    def empty(self, snapshot: Snapshot) -> list[Line]:
        analysis = snapshot.analysis
        facts = [say(f"{name}: {text}", "dim") for name, text in analysis.plan.facts.items()]
        if not analysis.has_memory:
            return [say(f"{analysis.info.title} keeps no memories here."), *facts]
        return [
            say(f"{analysis.info.title} has no memories here. memtui looked in:"),
            *(say(f"  {place}", "accent") for place in analysis.memory_places),
            *facts,
            [],
            say("Press n for a first memory.", "bold"),
        ]

    def details(self, snapshot: Snapshot, item: Source) -> Details:
        return file_details(snapshot, item, self.line)

    def selected(self, item: Source | None) -> Selection:
        return Selection(item, creates="memory", line=self.line)

    @classmethod
    def lists(cls, snapshot: Snapshot, source: Source) -> bool:
        return any(row.id == source.id for row in snapshot.analysis.memories)
