"""The folders that an agent keeps for all projects, each with indexed memory."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from memtui.agents.api import MemoryStore, ProjectFolder, ProjectFolders, Whereabouts
from memtui.agents.kit.loading.sources import read_source
from memtui.agents.kit.memory import INDEX_NAME
from memtui.agents.kit.memory.project_ids import IdSearch, ProjectId
from memtui.disk.folders import may_be_folder
from memtui.disk.records import list_names, list_stamps, read_records
from memtui.disk.view import DiskView, Environment
from memtui.formats.frontmatter.header import Reader
from memtui.model import Reason, State

_MAX_TRANSCRIPTS_TRIED = 5
_MAX_RECORDS_TRIED = 20


class IndexedProjects(ProjectFolders):
    """A folder for each project in `parent`, with the project's memory in `memory/`."""

    def __init__(self, parent: Path, header: Reader, type_key: str) -> None:
        """`header` reads a memory's frontmatter, in which `type_key` holds its type, if any."""
        self._projects = parent
        self._header = header
        self._type_key = type_key
        self.parents = [parent]

    def list_all(self) -> Iterator[ProjectFolder]:
        for name in list_names(self._projects):
            path = self._projects / name
            if not os.path.isfile(path):
                yield ProjectFolder(path, path / "memory")

    def open(self, view: DiskView, folder: ProjectFolder) -> MemoryStore:
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory

        index = read_source(view, folder.memory / INDEX_NAME, scope="auto", kind="index")
        if index.state is not State.SKIPPED:
            reason = Reason("other-project", "it is another project's", index.path)
            index = index._replace(state=State.STORED, reason=reason)
        return IndexedMemory(MemoryFolder(view, self._header, index, type_key=self._type_key))


class FoldersNamedByPath(IndexedProjects):
    """`projects/ID`, where the id is made of the project's path. It has the transcripts too."""

    def __init__(
        self,
        environment: Environment,
        user_folder: Path,
        id_of: ProjectId,
        header: Reader,
        type_key: str,
    ) -> None:
        super().__init__(user_folder / "projects", header, type_key)
        self._id_of = id_of
        self._search = IdSearch(id_of, environment.cwd)

    def last_conversation(self, folder: ProjectFolder) -> float:
        transcripts = list_stamps(self._projects / folder.path.name)
        return transcripts[0].modified if transcripts else 0

    def list_noted_paths(self) -> Iterable[Path]:
        """Return the projects' paths that the agent has noted down, apart from its transcripts."""
        return ()

    # From an id back to a path.

    def locate(self, folder: ProjectFolder) -> Whereabouts:
        """Find a project by its id: on the disk, and where that isn't enough, in the records."""
        project_id = folder.path.name
        on_disk = self._search.find(project_id)
        if len(on_disk) == 1:
            return Whereabouts(on_disk[0], exists=True)

        recorded = self._find_in_transcripts(project_id) or self._noted_paths.get(project_id)
        if recorded and _is_real_folder(recorded):  # Even if a folder above it can't be listed.
            return Whereabouts(recorded, exists=True)
        if on_disk:
            return Whereabouts(None, exists=True, candidates=tuple(on_disk))
        obstacle = self._search.find_obstacle(project_id)
        if obstacle and not recorded:
            return Whereabouts(None, exists=True, obstacle=obstacle)
        return Whereabouts(recorded, exists=False)

    def is_for(self, folder: ProjectFolder, path: Path) -> bool:
        return folder.path.name == self._id_of(path)

    def _find_in_transcripts(self, project_id: str) -> Path | None:
        """Return the folder with this id that one of the newest transcripts was started in."""
        for transcript in list_stamps(self._projects / project_id)[:_MAX_TRANSCRIPTS_TRIED]:
            records = read_records(transcript.path, marks=(b'"cwd"',))
            for record in islice(records, _MAX_RECORDS_TRIED):
                cwd = record.get("cwd") if record else None
                if not isinstance(cwd, str) or not os.path.isabs(cwd):
                    continue
                for path in (Path(cwd), *Path(cwd).parents):  # It follows `cd`.
                    if self._id_of(path) == project_id:
                        return path
        return None

    @cached_property
    def _noted_paths(self) -> dict[str, Path]:
        """The noted paths by their ids. An id that several have tells nothing."""
        paths_by_id: dict[str, list[Path]] = {}
        for path in self.list_noted_paths():
            paths_by_id.setdefault(self._id_of(path), []).append(path)
        return {key: paths[0] for key, paths in paths_by_id.items() if len(paths) == 1}

    # Faults of this project's own folder.

    def find_misplaced_memory(self, root: Path, memory: Path) -> Iterator[Reason]:
        """Find memory that the project at `root` shares with another, or left behind in a move.

        `memory` is its own folder. If a setting has moved that, nothing is found.
        """
        if memory.parent.name != self._id_of(root):
            return
        if not list_names(memory):
            yield from self._find_memory_left_behind(root)
            return
        twins = set(self._search.find(self._id_of(root))) - {root}
        if twins:
            text = f"{min(twins)} has the same id as this project, so the two share this memory"
            yield Reason("memory-shared", text, memory / INDEX_NAME)

    def _find_memory_left_behind(self, root: Path) -> Iterator[Reason]:
        """Yield a fault for each memory whose project is gone, and may have become this one.

        An id is a path with dashes. So a renamed project's starts as this one's does, and a moved
        project's ends as it does.
        """
        project_id = self._id_of(root)
        parent_id = self._id_of(root.parent)
        name_in_id = project_id.removeprefix(parent_id)
        for folder in self.list_all():
            other_id = folder.path.name
            maybe_renamed = other_id.startswith(parent_id + "-")
            maybe_moved = other_id.endswith(name_in_id)
            if other_id == project_id or not (maybe_renamed or maybe_moved):
                continue
            if os.path.isfile(folder.memory / INDEX_NAME) and not self.locate(folder).exists:
                yield report_left_behind(folder)


def report_left_behind(folder: ProjectFolder) -> Reason:
    """Return the fault for a folder whose project is gone, and may have become this one."""
    text = (
        "this project has no memory, and this memory's project is gone. If it was renamed or moved "
        "to here, adopt the memory"
    )
    return Reason("memory-elsewhere", text, folder.memory / INDEX_NAME, stranded=folder.path)


def _is_real_folder(path: Path) -> bool:
    """Whether a folder is at a path with no link in it. An agent makes its id of the real path."""
    return may_be_folder(path) and Path(os.path.realpath(path)) == path
