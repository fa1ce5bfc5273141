"""Go through the memories, and promote them."""

from memtui.model import Refused, Source
from memtui.report import Line, rows, say
from memtui.store.changes.promote import Decision, decide, newest_first
from memtui.store.workspace import Workspace
from memtui.tui.actions import drafts
from memtui.tui.actions.confirm import review
from memtui.tui.actions.marked import review_and_unmark
from memtui.tui.messages import Selection, Ui

_DECISIONS: dict[str, Decision] = {"d": "delete", "r": "rule", "m": "main"}


async def promote(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    options = {"r": say("A rule of its own")} if workspace.analysis.agent.rules else {}
    if key := await ui.pick("Promote it to", options | {"m": say("The main instructions file")}):
        memories = (s for s in selection.sources if s.is_memory)
        intent = decide(workspace.saved, dict.fromkeys(memories, _DECISIONS[key]))
        await review_and_unmark(workspace, ui, intent, "promote")


async def go_through(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project, decisions, key = workspace.saved, dict[Source, Decision](), ""
    if not (memories := newest_first(project.analysis)):
        raise Refused(f"{project.analysis.info.title} has no memories here")
    keys = {"k": "keep", "e": "edit", "d": "delete"}
    keys |= {"r": "rule"} if project.analysis.agent.rules else {}
    keys |= {"m": "main file", "enter": "done"}
    for count, memory in enumerate(memories, 1):
        title = f"Memory {count} of {len(memories)}, newest first: keep, edit, delete or promote"
        if not (key := await ui.confirm(title, _card(workspace, memory), keys)):
            return
        if key in ("e", "enter"):
            break
        decisions |= {memory: _DECISIONS[key]} if key in _DECISIONS else {}
    if decisions:
        await review(workspace, ui, decide(project, decisions))
    same = (m for m in workspace.analysis.memories if (m.path, m.raw) == (memory.path, memory.raw))
    if key == "e" and (edited := next(same, None)):
        await drafts.edit(workspace, Selection(edited), ui)


def _card(workspace: Workspace, memory: Source) -> list[Line]:
    analysis = workspace.analysis
    age = (
        rows.age(analysis.view.now.timestamp() - memory.modified) if memory.kind == "memory" else ""
    )
    facts = " · ".join(filter(None, [memory.type, memory.scope, age]))
    lines: list[Line] = [[(rows.title(analysis, memory), "bold"), (f"  {facts}", "dim")]]
    body = analysis.body(memory.raw).strip()[:20_000]
    lines += [say(memory.description)] if memory.description.rstrip("…") not in body else []
    lines += rows.stale_lines(analysis, memory)
    shown = [] if body == rows.title(analysis, memory) else ["", *body.split("\n")]
    return [*lines, *(say(line.rstrip("\r")) for line in shown)]
