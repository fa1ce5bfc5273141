"""Actions on the marked rows, or else on the cursor's: each is one diff and one undo."""

from itertools import permutations

from memtui.formats.sections import Section
from memtui.formats.text import plural
from memtui.model import Change, Refused, Source
from memtui.report import say
from memtui.store import bulk, changes
from memtui.store.opening import AGENTS
from memtui.store.references import with_references
from memtui.store.workspace import Workspace
from memtui.tui.actions import drafts
from memtui.tui.actions.confirm import review
from memtui.tui.messages import Selection, Ui


async def review_and_unmark(workspace: Workspace, ui: Ui, change: Change, verb: str) -> None:
    if await review(workspace, ui, change, verb):
        await ui.mark(())


def outermost(workspace: Workspace, selection: Selection) -> list[tuple[Source, Section | None]]:
    """A row that lies within another goes with that one. A file that is sent twice counts once."""
    real = workspace.saved.view.real
    rows = [(row.source, row.section) for row in selection.each if row.source]
    parts = {(real(s.path) if part else s.id, part): (s, part) for s, part in rows}.values()

    def is_within(source: Source, inner: Section) -> bool:
        around = (o for other, o in parts if real(other.path) == real(source.path) and o != inner)
        return any(not outer or outer.start <= inner.start < outer.end for outer in around)

    return [(source, part) for source, part in parts if not (part and is_within(source, part))]


async def toggle(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """All go off, unless all are off already."""
    on = bulk.are_all_off(workspace.saved, selection.sources)
    change = bulk.switch(workspace.saved, selection.sources, on)
    await review_and_unmark(workspace, ui, change, "enable" if on else "disable")


async def delete(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    whole, parts = list[Source](), dict[Source, list[Section]]()
    for source, section in outermost(workspace, selection):
        if section:
            parts.setdefault(source, []).append(section)
        else:
            whole.append(source)
    await review_and_unmark(workspace, ui, bulk.delete(workspace.saved, whole, parts), "delete")


async def move(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if not selection.marked:
        return await drafts.rename(workspace, selection, ui)
    project, sources = workspace.saved, selection.sources
    fields = changes.form_for(project, changes.target_of(sources[0])).fields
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
        change = bulk.move(project, sources, scope.strip("/"), folder)
        await review_and_unmark(workspace, ui, with_references(project, change), "move")
    return None


async def copy_rules(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store.copy import copy

    project, copies = await ui.work(workspace.saved.with_files), selection.copies
    if copies:
        ways = list(permutations(copies, 2))
    else:
        ways = [
            (project.name, name)
            for name in project.known
            if name != project.name and project.analysis_of(name).agent.rules
        ]
    options = {
        f"{old} {new}": say(f"{AGENTS[old].title} → {AGENTS[new].title}") for old, new in ways
    }
    if way := await ui.pick("Copy", options):
        old, new = way.split()
        sources, onto = ([copies[old]], copies[new].path) if copies else (selection.sources, None)
        change = await ui.work(lambda: copy(project.replace(agent=old), sources, new, onto))
        await review_and_unmark(workspace, ui, change, "copy")
