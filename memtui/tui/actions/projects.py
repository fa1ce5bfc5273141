"""Actions on other projects' memory: search it, open a project, and adopt, promote or delete."""

from functools import partial
from typing import TYPE_CHECKING

from memtui.report import Group, Line
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import review_and_save
from memtui.tui.actions.searching import draw_hit
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui
from memtui.tui.views.memories import MemoriesView

if TYPE_CHECKING:
    from memtui.analysis import Analysis
    from memtui.store.queries.projects import StoredMemory, StoredProject
    from memtui.store.queries.search import Hit


async def open_project(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Show the selected project in place of this one, at its memories or at the selected one."""
    stored = selection.project
    if not stored or not stored.path:
        return
    if not stored.is_current:
        workspace.open_folder(stored.path)
        ui.tell(f"This is {stored.path} now. The menu has the way back")
    await ui.open_tab(MemoriesView)
    if selection.stored_memory:
        await ui.reveal(selection.stored_memory.source)


def return_to_first_project(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    workspace.open_folder(workspace.first_folder)


async def adopt_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to bring the selected project's memory into this one."""
    from memtui.store.changes.adopting import adopt

    if not selection.project:
        return
    project = workspace.saved_project.reread()
    folder = str(selection.project.folder.path)
    intent = await ui.run_in_background(partial(adopt, project, folder))
    await review_and_save(workspace, ui, intent, verb="adopt")


async def delete_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to delete the selected memory, or all the memory of a project that is gone."""
    from memtui.store.changes.other_projects import delete_memory, delete_stranded

    project = workspace.saved_project.reread()
    if selection.stored_memory:
        intent = delete_memory(project, selection.stored_memory)
    elif selection.project:
        folder = str(selection.project.folder.path)
        intent = await ui.run_in_background(partial(delete_stranded, project, folder))
    else:
        return
    await review_and_save(workspace, ui, intent, verb="delete")


async def promote_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to make the selected memory, which several projects have, the user's own."""
    from memtui.store.changes.other_projects import make_users_own

    if selection.common_memory:
        job = partial(make_users_own, workspace.saved_project.reread(), selection.common_memory)
        await review_and_save(workspace, ui, await ui.run_in_background(job), verb="promote")


async def search_all(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open a search of every project's memory, and go to the chosen hit."""
    from memtui.store.queries.common_memories import survey_all_projects

    project = workspace.saved_project
    survey = selection.survey
    if not survey or not survey.projects:  # The list is still reading them.
        survey = await ui.run_in_background(lambda: survey_all_projects(project))
    by_file: dict[object, StoredMemory] = {}
    for memories in survey.memories.values():
        for memory in memories:
            by_file[memory.source.id] = memory
    look = partial(_group_hits, workspace.analysis, by_file)
    hit = await ui.find("Search the memories of all projects", "words in the text, or a name", look)
    if hit:
        ui.reveal_stored(by_file[hit.source.id], hit.line)


def _group_hits(
    analysis: "Analysis", by_file: "dict[object, StoredMemory]", query: str
) -> list[Group]:
    """Search for a query, and return a group of hits for each project, the best first."""
    from memtui.report.projects import name_of
    from memtui.store.queries.search import search_memories

    def draw(hit: "Hit", width: int) -> Line:
        return draw_hit(hit.source.path.name, query, hit, width)

    hits_by_project: dict[StoredProject, list[Hit]] = {}
    for hit in search_memories(analysis, [memory.source for memory in by_file.values()], query):
        hits_by_project.setdefault(by_file[hit.source.id].project, []).append(hit)
    groups = []
    for stored, hits in hits_by_project.items():
        groups.append(Group(name_of(analysis, stored), hits, draw))
    return groups
