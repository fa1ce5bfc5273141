"""Start a skill: a new one, or one that is made of a rule or a section."""

from memtui.model import Target
from memtui.report import as_sentence, make_line
from memtui.store.changes import to_skill
from memtui.store.project import Project
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import review_and_unmark
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui


async def start_skill(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    workspace.begin_draft(Target("skill"))
    await ui.open_form(field="name")


async def make_skill_of_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Ask for a description and a name, and offer to move the rule or section into a skill."""
    source = require_source(selection)
    project = await ui.run_in_background(workspace.saved_project.with_files)
    analysis = project.analysis

    advice = "The model reads only this, and decides by it whether to read the text."
    if analysis.skills and analysis.skills.cap:
        advice += f" {analysis.info.title} takes up to {analysis.skills.cap:,} characters."
    description = await ui.ask(
        "When should the skill be used?",
        intro=[make_line(advice, "dim")],
        value=to_skill.suggest_description(analysis, source, selection.section),
    )
    if not description:
        return
    name = to_skill.suggest_name(analysis, source, selection.section)
    suggested = to_skill.NewSkill(source, selection.section, name, description)
    request = await _ask_for_name(project, ui, suggested)
    if request:
        await review_and_unmark(workspace, ui, to_skill.make_skill(project, request), verb="move")


async def _ask_for_name(
    project: Project, ui: Ui, request: to_skill.NewSkill
) -> to_skill.NewSkill | None:
    """Ask until the name will do, so that a bad one costs no description. Esc gives None."""
    intro = make_line("Use ASCII letters, digits and dashes.", "dim")
    while True:
        name = await ui.ask("The new skill's name", intro=[intro], value=request.name)
        if not name:
            return None
        request = request._replace(name=name)
        fault = to_skill.find_name_fault(project, request)
        if not fault:
            return request
        intro = make_line(as_sentence(fault), "warn")
