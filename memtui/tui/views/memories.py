"""The Memories tab: what the agent has remembered, by scope and type."""

from memtui.model import Source
from memtui.report import Group, Line, make_line
from memtui.store.workspace import Snapshot
from memtui.tui.selection import Selection
from memtui.tui.views.base import UNSORTED, View
from memtui.tui.views.file_details import file_details
from memtui.tui.widgets.preview import Details


class MemoriesView(View):
    """A row for each of the agent's memories."""

    TITLE = "Memories"
    HELP = "Memories: what the agent has saved"
    LIST_TITLE = "Memories"
    CAN_MARK_AND_SORT = True
    FOLLOWS_SAVES = True
    FOOTER = ("f", "e", "n", "d", "w", "o", "s", "/", "z")

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Group the memories by scope and type, or all together while the list is sorted."""
        from memtui.report.memories import memory_groups

        analysis = snapshot.analysis
        groups = memory_groups(analysis, analysis.memories, snapshot.problems)
        if groups and self.row_order != UNSORTED:
            return [Group("All", analysis.memories, groups[0].draw)]
        return groups

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        from memtui.report.memories import headings

        return headings(snapshot.analysis, width)

    def list_title(self, snapshot: Snapshot) -> str:
        """Return the title, with the use of the agent's first limit if any memory is sent."""
        analysis = snapshot.analysis
        if not analysis.plan.limits or not any(memory.is_sent for memory in analysis.memories):
            return self.LIST_TITLE
        limit = analysis.plan.limits[0]
        return f"{self.LIST_TITLE} · {limit.label}: {limit.used:,} of {limit.cap:,} {limit.unit}"

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        """Say that the agent keeps no memories, or where memtui looked and how to add one."""
        analysis = snapshot.analysis
        facts = [make_line(f"{name}: {text}", "dim") for name, text in analysis.plan.facts.items()]
        if not analysis.has_memory:
            return [make_line(f"{analysis.info.title} keeps no memories here."), *facts]
        places = [make_line(f"  {place}", "accent") for place in analysis.memory_places]
        advice = "Press n for a first memory."
        if analysis.project_folders():
            advice = "Press n for a first memory, or o to see those of all projects."
        return [
            make_line(f"{analysis.info.title} has no memories here. memtui looked in:"),
            *places,
            *facts,
            [],
            make_line(advice, "bold"),
        ]

    def details_of(self, snapshot: Snapshot, item: Source) -> Details:
        return file_details(snapshot, item, self.revealed_line)

    def selection_of(self, item: Source | None) -> Selection:
        return Selection(item, creates="memory", line=self.revealed_line)

    @classmethod
    def has_row_for(cls, snapshot: Snapshot, source: Source) -> bool:
        return any(memory.id == source.id for memory in snapshot.analysis.memories)
