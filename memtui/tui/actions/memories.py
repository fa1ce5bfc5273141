"""Actions on memories: change their order, and promote them."""

from memtui.analysis import Analysis
from memtui.model import Source
from memtui.report import make_line
from memtui.store.changes.memories import reorder
from memtui.store.changes.promote import Decision, apply_decisions
from memtui.store.workspace import Workspace
from memtui.tui.actions import projects
from memtui.tui.actions.confirm import review_and_save, review_and_unmark
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui


async def move_entry(workspace: Workspace, selection: Selection, ui: Ui, places: int) -> None:
    """Offer to move the selected entry or index line down, or up if `places` is negative.

    The cursor follows it.
    """
    memory = require_source(selection)
    intent = reorder(workspace.saved_project, memory, places)
    if await review_and_save(workspace, ui, intent, verb="move"):
        await ui.reveal(_find_again(workspace.analysis, memory) or memory)


def _find_again(analysis: Analysis, memory: Source) -> Source | None:
    """Return a memory's row after a save, by its file and text, as its line may have changed."""
    for row in analysis.memories:
        if row.path == memory.path and row.raw == memory.raw:
            return row
    return None


async def promote_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to make the selected memories rules, or to move them into the main file."""
    if selection.common_memory:
        await projects.promote_selected(workspace, selection, ui)
        return
    decision = await ask_where_to_promote(workspace, ui)
    if not decision:
        return
    decisions = {source: decision for source in selection.sources if source.is_memory}
    intent = apply_decisions(workspace.saved_project, decisions)
    await review_and_unmark(workspace, ui, intent, verb="promote")


async def ask_where_to_promote(workspace: Workspace, ui: Ui) -> Decision | None:
    """Ask whether a memory becomes a rule or a part of the main file. None is for going back."""
    options = {}
    if workspace.analysis.has_rules:
        options["rule"] = make_line("A rule of its own")
    options["main"] = make_line("The main instructions file")
    answer = await ui.pick("Promote it to", options)
    if not answer:
        return None
    if answer == "rule":
        return "rule"
    return "main"
