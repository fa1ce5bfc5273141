"""Actions that undo a saved change."""

from datetime import datetime

from memtui.model import Refused
from memtui.report import Line, make_line
from memtui.store.changes.undo import read_past, undo
from memtui.store.workspace import Workspace
from memtui.text.words import plural
from memtui.tui.actions.confirm import review_and_save
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui


async def undo_last_change(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    await review_and_save(workspace, ui, undo(workspace.saved_project), verb="undo")


async def choose_change_to_undo(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """List the project's past changes, and offer to undo the one that the user picks."""
    changes, unreadable = read_past(workspace.saved_project.environment)
    if not changes:
        raise Refused("memtui has changed nothing in this project yet")
    options: dict[str, Line] = {}
    for entry, is_undone in changes:
        line = make_line(
            f"{entry.id:>3}  {datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M}  ", "dim"
        )
        if is_undone:
            line += make_line(f"{entry.change.title} (undone)", "dim")
        else:
            line += make_line(entry.change.title)
        options[str(entry.id)] = line
    intro = []
    if unreadable:
        intro.append(make_line(f"{plural(len(unreadable), 'record')} can't be read.", "warn"))
    chosen_id = await ui.pick("Undo which change?", options, intro)
    if chosen_id:
        intent = undo(workspace.saved_project, int(chosen_id))
        await review_and_save(workspace, ui, intent, verb="undo")
