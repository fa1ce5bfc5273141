"""Actions on memories: order them, index them, go through them, and promote them."""

from memtui.analysis import Analysis
from memtui.model import Refused, Source
from memtui.report import Line, make_line, rows
from memtui.report.memories import format_age, stale_lines
from memtui.store.changes.memories import reindex, reorder
from memtui.store.changes.promote import Decision, apply_decisions, newest_first
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import review_and_save, review_and_unmark
from memtui.tui.actions.drafts import edit_in_form
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

MAX_SHOWN_LENGTH = 20_000
# Each key means what it does in the list.
_REVIEW_KEYS = {"enter": "keep", "e": "edit", "d": "delete", "P": "promote", "ctrl+s": "finish"}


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


async def rebuild_index(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    await review_and_save(workspace, ui, reindex(workspace.saved_project))


async def promote_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to make the selected memories rules, or to move them into the main file."""
    decision = await _ask_where_to_promote(workspace, ui)
    if not decision:
        return
    decisions = {source: decision for source in selection.sources if source.is_memory}
    intent = apply_decisions(workspace.saved_project, decisions)
    await review_and_unmark(workspace, ui, intent, verb="promote")


async def _ask_where_to_promote(workspace: Workspace, ui: Ui) -> Decision | None:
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


async def review_memories(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Show each memory in turn, newest first, to be kept, deleted, promoted or edited.

    The decisions are offered at the end as one change, and Esc drops them all. Choosing to edit a
    memory ends the review early, and its form opens after that offer.
    """
    project = workspace.saved_project
    memories = newest_first(project.analysis)
    if not memories:
        raise Refused(f"{project.analysis.info.title} has no memories here")
    decisions: dict[Source, Decision] = {}
    to_edit = None
    for number, memory in enumerate(memories, start=1):
        title = f"Memory {number} of {len(memories)}, newest first"
        key, decision = await _ask_about_memory(workspace, ui, title, memory)
        if not key:  # Esc.
            return
        if key == "e":
            to_edit = memory
            break
        if key == "ctrl+s":  # Finish here.
            break
        if decision:
            decisions[memory] = decision
    if decisions:
        await review_and_save(workspace, ui, apply_decisions(project, decisions))
    if to_edit:
        row = _find_again(workspace.analysis, to_edit)
        if row:
            await edit_in_form(workspace, Selection(row), ui)


async def _ask_about_memory(
    workspace: Workspace, ui: Ui, title: str, memory: Source
) -> tuple[str, Decision | None]:
    """Show a memory. Return the key that was pressed, and any decision to delete or promote it.

    If the user backs out of choosing where to promote it, the memory is shown again.
    """
    while True:
        key = await ui.confirm(title, _describe_memory(workspace.analysis, memory), _REVIEW_KEYS)
        if key == "d":
            return key, "delete"
        if key != "P":
            return key, None
        decision = await _ask_where_to_promote(workspace, ui)
        if decision:
            return key, decision


def _describe_memory(analysis: Analysis, memory: Source) -> list[Line]:
    """Return a memory's title and facts, its description, what is stale in it, and its text.

    A description or a text that only repeats another of these is left out.
    """
    title = rows.source_title(analysis, memory)
    body = analysis.body(memory.raw).strip()[:MAX_SHOWN_LENGTH]
    lines = [make_line(title, "bold") + make_line(f"  {_join_facts(analysis, memory)}", "dim")]
    if memory.description.rstrip("…") not in body:
        lines.append(make_line(memory.description))
    lines += stale_lines(analysis, memory)
    if body != title:
        lines.append(make_line(""))
        lines += [make_line(line.rstrip("\r")) for line in body.split("\n")]
    return lines


def _join_facts(analysis: Analysis, memory: Source) -> str:
    """Return a memory's type and scope, and its age if it has a file of its own, on one line."""
    facts = [memory.type, memory.scope]
    if memory.kind == "memory":
        seconds = analysis.view.now.timestamp() - memory.modified
        facts.append(format_age(seconds))
    return " · ".join(fact for fact in facts if fact)
