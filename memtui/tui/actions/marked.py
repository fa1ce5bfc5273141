"""Actions on the marked rows, or else on the cursor's: each is one diff and one undo."""

from itertools import permutations

from memtui.model import Refused, Source, Values
from memtui.report import Line, make_line
from memtui.store.changes import deleting, editing
from memtui.store.forms import form_of
from memtui.store.opening import AGENTS
from memtui.store.project import Project
from memtui.store.workspace import Workspace
from memtui.text.words import plural
from memtui.tui.actions import projects
from memtui.tui.actions.confirm import review_and_unmark, save_without_asking
from memtui.tui.actions.drafts import rename_in_form
from memtui.tui.actions.selected import list_selected_parts
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

_SUBFOLDER_OPTION = "/"  # No scope has this name.


async def toggle_rules(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Turn the selected rules or skills off, or on if all are off already.

    Where a rule can be turned off for the user alone, ask for whom.
    """
    project = workspace.saved_project
    analysis = project.analysis
    rules = selection.sources
    turn_on = editing.are_all_off(project, rules)
    values: Values = {"enabled": turn_on}
    if not turn_on and any(analysis.can_disable_for_user_alone(rule) for rule in rules):
        options = {"you": make_line("For you alone"), "team": make_line("For the team")}
        for_whom = await ui.pick("Turn it off for whom?", options)
        if not for_whom:
            return
        values["personal"] = for_whom == "you"
    new_state = "on" if turn_on else "off"
    noun = "skill" if all(rule.is_skill for rule in rules) else "rule"
    if len(rules) == 1:
        message = f"The {noun} {analysis.name_of(rules[0].path)} is {new_state}"
    else:
        message = f"{plural(len(rules), noun)} are {new_state}"
    intent = editing.set_values(project, rules, values)
    if await save_without_asking(workspace, ui, intent, message):
        await ui.mark(())  # Clear the marks.


async def delete_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if selection.project:
        await projects.delete_selected(workspace, selection, ui)
        return
    intent = deleting.delete(workspace.saved_project, list_selected_parts(selection))
    await review_and_unmark(workspace, ui, intent, verb="delete")


async def rename_or_move(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Move the marked rows to a scope or a subfolder. With no marks, rename the cursor's row."""
    if not selection.marked:
        await rename_in_form(workspace, selection, ui)
        return
    project = workspace.saved_project
    sources = selection.sources
    options = _list_destinations(project, sources[0])
    if not options:
        raise Refused("These count only in their own places")
    destination = await ui.pick(f"Move {plural(len(sources), 'item')} to", options)
    if not destination:
        return
    if destination == _SUBFOLDER_OPTION:
        folder = await ui.ask("Subfolder", [make_line("Its name, or / for the top.")])
        if not folder:
            return
        intent = editing.move(project, sources, folder=folder)
    else:
        intent = editing.move(project, sources, scope=destination)
    await review_and_unmark(workspace, ui, intent, verb="move")


def _list_destinations(project: Project, source: Source) -> dict[str, Line]:
    """Return an option for each place that a source can move to: a subfolder, or a scope."""
    options = {}
    if source.kind == "rule":
        options[_SUBFOLDER_OPTION] = make_line("A subfolder of the rules folder")
    for field in form_of(project, source).fields:
        if field.key == "scope":
            for scope in field.choices:
                options[scope] = make_line(f"The {scope} scope")
    return options


async def copy_rules(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Ask between which two agents to copy the selected rules, and offer the copy.

    For a rule that several agents have, one agent's copy goes over another's.
    """
    from memtui.store.changes.sharing.copy import copy

    project = await ui.run_in_background(workspace.saved_project.with_files)
    answer = await ui.pick("Copy", _list_directions(project, selection))
    if not answer:
        return
    from_agent, to_agent = answer.split()  # Options are named "FROM TO".
    rules = selection.sources
    overwritten_path = None
    if selection.copies:
        rules = [selection.copies[from_agent]]
    if to_agent in selection.copies:
        overwritten_path = selection.copies[to_agent].path
    intent = await ui.run_in_background(
        lambda: copy(project.replace(agent=from_agent), rules, to_agent, overwritten_path)
    )
    await review_and_unmark(workspace, ui, intent, verb="copy")


def _list_directions(project: Project, selection: Selection) -> dict[str, Line]:
    """Return an option for each two agents that the rules can be copied between, as "FROM TO"."""
    pairs = list(permutations(selection.copies, 2))
    if not pairs:
        owner = next(iter(selection.copies), project.agent_name)
        rules = list(selection.copies.values()) or selection.sources
        pairs = [(owner, agent) for agent in _find_receiving_agents(project, owner, rules)]
    options = {}
    for from_agent, to_agent in pairs:
        wording = f"{AGENTS[from_agent].title} → {AGENTS[to_agent].title}"
        options[f"{from_agent} {to_agent}"] = make_line(wording)
    return options


def _find_receiving_agents(project: Project, owner: str, rules: list[Source]) -> list[str]:
    """Return the other agents that an agent's rules can be copied to: those that have rules.

    If a rule always loads, it can go into a main file too. Agents that have only a main
    file are then added, and those in use are put first.
    """
    others = [name for name in project.known_agents if name != owner]
    agents = [name for name in others if project.analysis_of(name).has_rules]
    if all(source.trigger for source in rules):
        return _put_in_use_first(project, agents)
    for name in others:
        if name not in agents and "main" in project.analysis_of(name).starters():
            agents.append(name)
    return _put_in_use_first(project, agents)


def _put_in_use_first(project: Project, agents: list[str]) -> list[str]:
    in_use = [name for name in agents if name in project.in_use]
    not_in_use = [name for name in agents if name not in in_use]
    return in_use + not_in_use
