"""The action that has a model make a file shorter."""

from memtui.report import make_line
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import review_and_save
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

REWRITE_SECONDS = 120


async def shorten_with_model(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Ask for a command that runs a model, have it rewrite the selected file, and offer that."""
    from memtui.store.changes.compress import rewrite_with_command

    project = workspace.saved_project
    source = require_source(selection)
    intro = make_line(
        f"Type a command that runs your model. It gets an instruction and the text of "
        f"{source.path.name} on standard input, and prints the new text. You see the diff first."
    )
    command = await ui.ask("Rewrite with a model", [intro])
    if not command:
        return
    intent = await ui.run_in_background(
        lambda: rewrite_with_command(project, [source], command, REWRITE_SECONDS)
    )
    await review_and_save(workspace, ui, intent)
