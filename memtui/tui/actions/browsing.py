"""Actions that change only what is looked at: the path, the tool, the agent."""

from memtui.model import Choice
from memtui.report import Line, make_line
from memtui.store.opening import AGENTS
from memtui.store.project import Project
from memtui.store.workspace import Workspace
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui


async def enter_path(workspace: Workspace, selection: Selection, ui: Ui, path: str) -> None:
    """Test what was typed in the path box, and go to the row that answers it.

    A folder is shown under Files instead. If the agent takes nothing in that box, nothing happens.
    """
    folder = _find_folder_to_show(workspace, path.strip())
    if folder is not None:
        workspace.test_path("")
        await ui.show_folder(folder)
    elif workspace.analysis.can_be_asked:
        workspace.test_path(path)
        await ui.show_answer()


def _find_folder_to_show(workspace: Workspace, typed: str) -> str | None:
    """Return the project's folder that a typed path names, as a path from the start folder.

    Return None if it names none, and while there is a draft or the agent has no triggers.
    """
    files = workspace.saved_project.files
    if not files or not typed or not workspace.analysis.has_triggers:
        return None
    view = workspace.saved_project.view
    path = view.path(typed)
    if workspace.draft or not path.is_relative_to(view.cwd):
        return None
    folder = "/".join(path.relative_to(view.cwd).parts)
    if folder not in files.folders:
        return None
    return folder


def clear_path(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    workspace.test_path("")


async def choose_tool(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Ask which of the agent's tools touches the tested path, and test it with that one."""
    options: dict[str, Line] = {}
    for tool, can_trigger in workspace.analysis.tools.items():
        remark = "" if can_trigger else "triggers nothing"
        options[tool] = [(f"{tool:<14}", ""), (remark, "dim")]
    chosen = await ui.pick("Which tool touches the path?", options, chosen=workspace.tool)
    if not chosen:
        return
    usual_tool = next(iter(options))  # The agent lists it first.
    if chosen == usual_tool:
        workspace.use_tool("")  # No name stands for the usual one.
    else:
        workspace.use_tool(chosen)


async def choose_agent(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Ask which agent to show, and which of its variants if none is chosen yet, and show it.

    Choosing the present agent again is the way to its other versions or folders.
    """
    project = workspace.saved_project
    options = {name: _describe_agent(project, name) for name in project.known_agents}
    name = await ui.pick("Agent", options, chosen=project.agent_name)
    if not name:
        return
    agent_options = {}
    choice = project.analysis_of(name).choice  # Among the agent's versions or folders.
    if choice and len(choice.values) > 1:
        is_chosen_again = name == project.agent_name
        if is_chosen_again or not choice.current:
            agent_options = await _ask_for_variant(ui, choice)
    workspace.choose_agent(name, agent_options)


def _describe_agent(project: Project, name: str) -> Line:
    """Return an agent's line in the list of agents.

    It has the title, whether the project uses it, the evidence for how it is modelled, and for
    the present agent what choosing it again would offer.
    """
    info = AGENTS[name]
    title = f"{info.title} {info.version}".ljust(24)
    if name in project.in_use:
        line = make_line(title, "bold")
        usage = "in use here"
    else:
        line = make_line(title)
        usage = ""
    offer = ""
    if name == project.agent_name and project.analysis.choice:
        offer = f"again: {project.analysis.choice.label}"
    return [*line, (f"{usage:<14}", "good"), (f"{info.evidence:<17}", "dim"), (offer, "")]


async def _ask_for_variant(ui: Ui, choice: Choice) -> dict[str, str]:
    """Ask for one of an agent's versions or folders. Return the option that selects it, if any."""
    options = {value: make_line(value) for value in choice.values}
    value = await ui.pick(choice.label.capitalize(), options, chosen=choice.current)
    if not value:
        return {}
    return {choice.option: value}


def open_in_file_manager(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open the selected file's folder in the system's file manager."""
    from memtui.store import programs

    view = workspace.saved_project.view
    folder = require_source(selection).path.parent
    if view.is_file(folder):  # A file stands where the row's folder should be.
        programs.open_folder(folder.parent, view.env)
    else:
        programs.open_folder(folder, view.env)
    ui.tell(f"Opened {folder}")


def reload_project(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Read the memory files again, and have the project's files listed again."""
    workspace.reload()
    ui.list_files_again()
