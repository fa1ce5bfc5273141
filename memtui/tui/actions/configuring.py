"""Actions that set a project up: start a file, flip a switch, or pin a verdict."""

from memtui.analysis import Analysis
from memtui.model import Refused
from memtui.report import Line, costs, make_line
from memtui.store.changes import settings
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import review_and_save, save_without_asking
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

_FOR_WHOM = {
    "user": "for you, in every project",
    "project": "for the team",
    "local": "for you, in this project",
}
_WORDING_WIDTH = 49


async def start_file(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """List the instruction files that could be started or shared, and offer the chosen one."""
    from memtui.store.changes.starting import possible_starts, start

    project = workspace.saved_project
    titles = await ui.run_in_background(lambda: possible_starts(project))
    if not titles:
        raise Refused(f"{workspace.analysis.info.title} has no file left to start here")
    options = {key: make_line(title) for key, title in titles.items()}
    chosen = await ui.pick("Start out", options)
    if chosen:
        intent = await ui.run_in_background(lambda: start(project, chosen))
        await review_and_save(workspace, ui, intent)


async def flip_switch(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Show the agent's switches, ask in one question which to flip and for whom, and flip it."""
    project = workspace.saved_project
    analysis = project.analysis
    switches = analysis.plan.switches
    options = _list_flips(analysis)
    states = [costs.switch_line(analysis, switch) for switch in switches]
    if not options:  # All of them are read-only.
        await ui.confirm("Switches", states)
        return
    first = switches[0]
    likeliest = f"{first.key} {settings.deciding_scope(first)}"  # Options are named "KEY SCOPE".
    answer = await ui.pick("Switches", options, intro=states, chosen=likeliest)
    if not answer:
        return
    key, scope = answer.split()
    switch = settings.switch_named(project, key)
    new_state = "off" if switch.on else "on"
    intent = settings.set_switch(project, switch, not switch.on, scope)
    await save_without_asking(workspace, ui, intent, message=f"{switch.label} is {new_state}")


def _list_flips(analysis: Analysis) -> dict[str, Line]:
    """Return an option to flip each switch in each of its settings files, under "KEY SCOPE"."""
    options: dict[str, Line] = {}
    for switch in analysis.plan.switches:
        new_state = "off" if switch.on else "on"
        for scope, path in switch.scopes.items():
            wording = f"Turn {switch.label.lower()} {new_state} {_FOR_WHOM.get(scope, scope)}"
            line = make_line(wording.ljust(_WORDING_WIDTH)) + make_line(analysis.label(path), "dim")
            options[f"{switch.key} {scope}"] = line
    return options


async def pin_verdict(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to record whether the tested path triggers the selected rule, for `memtui check`."""
    tested_path = workspace.conversation.turns[-1].touch.path
    intent = settings.pin_expectation(
        workspace.saved_project, require_source(selection), tested_path
    )
    await review_and_save(workspace, ui, intent)
