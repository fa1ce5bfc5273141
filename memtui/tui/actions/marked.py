"""Actions on the marked rows, or else on the cursor's: each is one diff and one undo."""

from itertools import permutations

from memtui.model import Refused, Values
from memtui.report import say
from memtui.store.changes import deleting, editing
from memtui.store.changes.intent import Intent
from memtui.store.forms import form_of
from memtui.store.opening import AGENTS
from memtui.store.project import Project
from memtui.store.queries.outline import Part
from memtui.store.workspace import Workspace
from memtui.text.words import plural
from memtui.tui.actions import drafts
from memtui.tui.actions.confirm import act_at_once, review
from memtui.tui.messages import Selection, Ui


async def review_and_unmark(workspace: Workspace, ui: Ui, intent: Intent, verb: str) -> None:
    if await review(workspace, ui, intent, verb):
        await ui.mark(())


def parts_of(selection: Selection) -> list[Part]:
    return [Part(row.source, row.section) for row in selection.each if row.source]


async def toggle(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """All go off, unless all are off already."""
    project, sources = workspace.saved, selection.sources
    on = editing.are_all_off(project, sources)
    values: Values = {"enabled": on}
    if not on and any(project.analysis.can_disable_for_user_alone(source) for source in sources):
        options = {"you": say("For you alone"), "team": say("For the team")}
        if not (whom := await ui.pick("Turn it off for whom?", options)):
            return
        values["personal"] = whom == "you"
    if len(sources) == 1:
        done = f"The rule {project.analysis.name_of(sources[0].path)} is"
    else:
        done = f"{len(sources):,} rules are"
    intent = editing.set_values(project, sources, values)
    if await act_at_once(workspace, ui, intent, f"{done} {'on' if on else 'off'}"):
        await ui.mark(())


async def delete(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    intent = deleting.delete(workspace.saved, parts_of(selection))
    await review_and_unmark(workspace, ui, intent, "delete")


async def move(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if not selection.marked:
        return await drafts.rename(workspace, selection, ui)
    project, sources = workspace.saved, selection.sources
    fields = form_of(project, sources[0]).fields
    scopes = next((field.choices for field in fields if field.key == "scope"), ())
    options = {scope: say(f"The {scope} scope") for scope in scopes}
    options = (
        {"/": say("A subfolder of the rules folder")} if sources[0].kind == "rule" else {}
    ) | options
    if not options:
        raise Refused("These count only in their own places")
    scope, folder = await ui.pick(f"Move {plural(len(sources), 'item')} to", options), None
    if scope == "/" and not (
        folder := await ui.ask("Subfolder", [say("Its name, or / for the top.")])
    ):
        return None
    if scope:
        intent = editing.move(project, sources, scope.strip("/"), folder)
        await review_and_unmark(workspace, ui, intent, "move")
    return None


async def copy_rules(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store.changes.sharing.copy import copy

    project, copies = await ui.work(workspace.saved.with_files), selection.copies
    if copies:
        ways = list(permutations(copies, 2))
    else:
        ways = [(project.name, name) for name in _targets(project, selection)]
    options = {
        f"{old} {new}": say(f"{AGENTS[old].title} → {AGENTS[new].title}") for old, new in ways
    }
    if way := await ui.pick("Copy", options):
        old, new = way.split()
        sources, onto = ([copies[old]], copies[new].path) if copies else (selection.sources, None)
        intent = await ui.work(lambda: copy(project.replace(agent=old), sources, new, onto))
        await review_and_unmark(workspace, ui, intent, "copy")


def _targets(project: Project, selection: Selection) -> list[str]:
    """The other agents with rules. A rule that always loads can go into a main file too."""
    others = [name for name in project.known if name != project.name]
    with_rules = [name for name in others if project.analysis_of(name).has_rules]
    if all(source.trigger for source in selection.sources):
        return with_rules
    with_main = [name for name in others if "main" in project.analysis_of(name).starters()]
    targets = list(dict.fromkeys([*with_rules, *with_main]))
    return sorted(targets, key=lambda name: name not in project.in_use)
