"""Show a change and what follows from it, and save it if the user agrees."""

from memtui.model import Change, Refused, Source
from memtui.report import costs
from memtui.report.diff import diff
from memtui.store import saving
from memtui.store.effects import effects
from memtui.store.workspace import Workspace
from memtui.tui.messages import Selection, Ui


def selected(selection: Selection) -> Source:
    if not selection.source:
        raise Refused("Select a file or a memory first")
    return selection.source


async def review(
    workspace: Workspace,
    ui: Ui,
    change: Change,
    verb: str = "save",
    undoes: saving.Entry | None = None,
) -> bool:
    project = workspace.saved
    if not change.edits:
        ui.tell(" ".join([*change.notes, "Nothing to change."]))
        return False
    outcome = await ui.work(lambda: effects(project, change))
    told = costs.consequences(outcome)
    lines = [*told, *([[]] if told else []), *diff(project.analysis, change)]
    if not await ui.confirm(change.title, lines, {"enter": verb}):
        return False
    commit(workspace, ui, change, undoes, outcome.when)
    return True


def commit(
    workspace: Workspace, ui: Ui, change: Change, undoes: saving.Entry | None = None, when: str = ""
) -> None:
    try:
        saving.commit(workspace.saved.environment, change, undoes)
    finally:
        workspace.reload()
    ui.tell(f"{'Undone' if undoes else 'Saved'}. {when}".strip())
