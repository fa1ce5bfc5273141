"""Go through the memories, and promote them."""

from memtui.model import Refused, Source
from memtui.report import Line, rows, say
from memtui.report.memories import age, stale_lines
from memtui.store.changes.promote import Decision, decide, newest_first
from memtui.store.workspace import Workspace
from memtui.tui.actions import drafts
from memtui.tui.actions.confirm import review
from memtui.tui.actions.marked import review_and_unmark
from memtui.tui.messages import Selection, Ui


async def promote(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if decision := await _promotion(workspace, ui):
        memories = (source for source in selection.sources if source.is_memory)
        intent = decide(workspace.saved, dict.fromkeys(memories, decision))
        await review_and_unmark(workspace, ui, intent, "promote")


async def _promotion(workspace: Workspace, ui: Ui) -> Decision | None:
    options = {"main": say("The main instructions file")}
    if workspace.analysis.has_rules:
        options = {"rule": say("A rule of its own")} | options
    if not (answer := await ui.pick("Promote it to", options)):
        return None
    return "rule" if answer == "rule" else "main"


async def go_through(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """All that is decided is one change. To edit a memory ends the review."""
    project = workspace.saved
    if not (memories := newest_first(project.analysis)):
        raise Refused(f"{project.analysis.info.title} has no memories here")
    decisions: dict[Source, Decision] = {}
    for count, memory in enumerate(memories, 1):
        title = f"Memory {count} of {len(memories)}, newest first"
        key, decision = await _judge(workspace, ui, title, memory)
        if not key:
            return
        if key in ("e", "ctrl+s"):
            break
        if decision:
            decisions[memory] = decision
    if decisions:
        await review(workspace, ui, decide(project, decisions))
    same = (m for m in workspace.analysis.memories if (m.path, m.raw) == (memory.path, memory.raw))
    if key == "e" and (edited := next(same, None)):
        await drafts.edit(workspace, Selection(edited), ui)


async def _judge(
    workspace: Workspace, ui: Ui, title: str, memory: Source
) -> tuple[str, Decision | None]:
    """The key that was pressed, and what it decides. Each key means what it does in the list."""
    keys = {"enter": "keep", "e": "edit", "d": "delete", "P": "promote", "ctrl+s": "finish"}
    while True:
        key = await ui.confirm(title, _card(workspace, memory), keys)
        if key != "P":
            return key, "delete" if key == "d" else None
        if decision := await _promotion(workspace, ui):
            return key, decision


def _card(workspace: Workspace, memory: Source) -> list[Line]:
    analysis = workspace.analysis
    seconds = analysis.view.now.timestamp() - memory.modified
    when = age(seconds) if memory.kind == "memory" else ""
    facts = " · ".join(filter(None, [memory.type, memory.scope, when]))
    lines: list[Line] = [[(rows.title(analysis, memory), "bold"), (f"  {facts}", "dim")]]
    body = analysis.body(memory.raw).strip()[:20_000]
    lines += [say(memory.description)] if memory.description.rstrip("…") not in body else []
    lines += stale_lines(analysis, memory)
    shown = [] if body == rows.title(analysis, memory) else ["", *body.split("\n")]
    return [*lines, *(say(line.rstrip("\r")) for line in shown)]
