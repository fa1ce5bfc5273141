"""Gemini CLI's folders for all projects."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from memtui.agents.api import ProjectFolder, Whereabouts
from memtui.agents.gemini.config import OWNER_FILE, read_project_ids
from memtui.agents.kit.memory import INDEX_NAME
from memtui.agents.kit.memory.projects import IndexedProjects, report_left_behind
from memtui.disk.folders import may_be_folder
from memtui.disk.records import list_names
from memtui.disk.view import DiskView, Environment
from memtui.formats.frontmatter import flat_header
from memtui.model import Reason


class GeminiProjects(IndexedProjects):
    """`tmp/ID`. An id is only a folder's last name, so Gemini notes down each one's path."""

    def __init__(self, environment: Environment, user_folder: Path) -> None:
        super().__init__(user_folder / "tmp", flat_header.read, type_key="")
        self._view = DiskView(environment)  # A fresh one, so that the app doesn't watch all these.
        self._user_folder = user_folder

    def locate(self, folder: ProjectFolder) -> Whereabouts:
        owner = self._view.read(folder.path / OWNER_FILE).text.strip()
        owner = owner or self._listed_paths.get(folder.path.name, "")
        if not os.path.isabs(owner):
            return Whereabouts(None, exists=False)
        return Whereabouts(Path(owner), exists=may_be_folder(Path(owner)))

    @cached_property
    def _listed_paths(self) -> dict[str, str]:
        """The path of each project in `projects.json`, by its id."""
        ids_by_path = read_project_ids(self._view, self._user_folder)
        return {str(project_id): path for path, project_id in ids_by_path.items()}

    def find_memory_left_behind(self, own_memory: Path) -> Iterator[Reason]:
        """If this project has no memory, find that of a project which may have become this one."""
        if list_names(own_memory):
            return
        cwd = self._view.cwd
        for folder in self.list_all():
            if not os.path.isfile(folder.memory / INDEX_NAME):
                continue
            place = self.locate(folder)
            if not place.path or place.exists:
                continue
            if place.path.parent == cwd.parent or place.path.name == cwd.name:
                yield report_left_behind(folder)
