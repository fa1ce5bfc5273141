"""Every project that the agent keeps memory for, and what it remembers of each."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import MemoryStore, ProjectFolder, ProjectFolders
from memtui.agents.kit.memory import INDEX_NAME
from memtui.disk.folders import scan_folder
from memtui.disk.view import DiskView
from memtui.model import Refused, Source
from memtui.store.project import Project
from memtui.text.words import join_with_and


class StoredProject(NamedTuple):
    """A project that the agent keeps memory for."""

    folder: ProjectFolder
    path: Path | None  # None if it can't be known.
    exists: bool
    candidates: tuple[Path, ...]  # The folders on the disk that it may be, if several.
    obstacle: Path | None  # A folder that can't be read, and that it may lie in.
    is_current: bool  # Its memory is the one that the agent uses in the start folder.
    memories: int
    size: int  # In bytes.
    last_used: float
    fault: str  # What can't be read in its folder.
    is_linked: bool = False  # A link leads to its memory, so other projects may be using that.

    @property
    def can_be_opened(self) -> bool:
        return self.exists and self.path is not None


class ProjectList(NamedTuple):
    """The agent's projects, the last used first."""

    projects: list[StoredProject]
    faults: list[str]  # For each folder of projects that can't be listed.

    @property
    def own_folder(self) -> Path | None:
        """The agent's folder for the start folder's project, if that has any memory."""
        for stored in self.projects:
            if stored.is_current:
                return stored.folder.path
        return None


class StoredMemory(NamedTuple):
    """A memory or an index, with the project that has it."""

    project: StoredProject
    source: Source
    store: MemoryStore


def list_projects(project: Project) -> ProjectList:
    """List the projects that have any memory, or a folder that can't be read."""
    folders = project.analysis.project_folders()
    if not folders:
        return ProjectList([], [])
    own_memory = os.path.realpath(project.analysis.indexes[0].path)
    real_paths = {folder: os.path.realpath(folder.memory) for folder in folders.list_all()}
    users = Counter(real_paths.values())
    projects = []
    for folder, real_path in real_paths.items():
        stored = _measure_project(project, folders, folder, is_current=real_path == own_memory)
        if stored:
            is_shared = users[real_path] > 1
            is_link = os.path.islink(folder.path) or os.path.islink(folder.memory)
            projects.append(stored._replace(is_linked=is_shared or is_link))
    projects.sort(key=lambda stored: stored.last_used, reverse=True)
    return ProjectList(projects, _find_unreadable_parents(project, folders))


def _measure_project(
    project: Project, folders: ProjectFolders, folder: ProjectFolder, is_current: bool
) -> StoredProject | None:
    """Count a folder's memories without reading them. Return None if it has no file at all."""
    scan = scan_folder(folder.memory)
    if not scan.files and not scan.fault:
        return None
    count = 0
    for file in scan.files:
        if file.name.endswith(".md") and file.name != INDEX_NAME:
            count += 1
    if not count:  # Some agents write their facts straight into the index.
        store = folders.open(DiskView(project.environment), folder)
        count = len(list(store.unlisted_entries()))
    times = [file.modified for file in scan.files]
    place = folders.locate(folder)
    return StoredProject(
        folder=folder,
        path=place.path,
        exists=place.exists or is_current,
        candidates=place.candidates,
        obstacle=place.obstacle,
        is_current=is_current,
        memories=count,
        size=sum(file.size for file in scan.files),
        last_used=max([folders.last_conversation(folder), *times]),
        fault=scan.fault,
    )


def _find_unreadable_parents(project: Project, folders: ProjectFolders) -> list[str]:
    view = DiskView(project.environment)
    faults = []
    for parent in folders.parents:
        view.children(parent)
        if view.listing_error(parent):
            faults.append(f"{parent} can't be read: {view.listing_error(parent)}")
        elif view.kind(parent) not in ("folder", "absent"):
            faults.append(f"{parent} can't be read: it is no folder")
    return faults


def project_folders_of(project: Project) -> ProjectFolders:
    """Return the agent's folders for all projects. Refuses for an agent that has none."""
    folders = project.analysis.project_folders()
    if not folders:
        raise Refused(f"{project.analysis.info.title} keeps no folder of memory for each project")
    return folders


def find_project(project: Project, typed: str) -> StoredProject:
    """Find the project that the agent's folder, that folder's name or its own path stands for."""
    folders = project_folders_of(project)
    projects = list_projects(project).projects
    path = project.view.path(typed)
    matching = [stored for stored in projects if _is_kept_in(stored, path)]
    if not matching:
        matching = [stored for stored in projects if _is_called(stored, typed, path)]
    if not matching:
        matching = [stored for stored in projects if folders.is_for(stored.folder, path)]
    if not matching:
        title = project.analysis.info.title
        raise Refused(f"{title} keeps no memory for {typed}. `memtui projects` lists the folders")
    if len(matching) > 1:
        names = join_with_and([str(stored.folder.path) for stored in matching])
        raise Refused(f"{typed} has several folders, so give one of them: {names}")
    return matching[0]


def _is_kept_in(stored: StoredProject, path: Path) -> bool:
    """Whether a path is the agent's folder for a project, or the folder of its memory."""
    return path in (stored.folder.path, stored.folder.memory)


def _is_called(stored: StoredProject, typed: str, path: Path) -> bool:
    """Whether a project has this path, or its folder has this name, with or without its dashes."""
    return stored.path == path or stored.folder.path.name.lstrip("-") == typed.lstrip("-")


def read_memories(project: Project, projects: Sequence[StoredProject]) -> list[StoredMemory]:
    """Read these projects' indexes and memories, and the facts that stand in an index itself."""
    folders = project.analysis.project_folders()
    if not folders:
        return []
    view = DiskView(project.environment)  # A fresh one, so that the app doesn't watch all these.
    memories = []
    for stored in projects:
        store = folders.open(view, stored.folder)
        for source in (*store.sources, *store.unlisted_entries()):
            if source.kind != "index-line":
                memories.append(StoredMemory(stored, source, store))
    return memories
