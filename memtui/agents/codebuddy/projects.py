"""CodeBuddy's folders for all projects."""

import os
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.api import ProjectFolder
from memtui.agents.codebuddy.auto_memory import project_id
from memtui.agents.kit.memory.projects import FoldersNamedByPath
from memtui.disk.records import list_names
from memtui.disk.view import Environment
from memtui.formats.frontmatter import flat_header


class CodeBuddyProjects(FoldersNamedByPath):
    """`projects/ID`, and `memories/ID`, where older releases keep a project's memory."""

    def __init__(self, environment: Environment, user_folder: Path, type_key: str) -> None:
        super().__init__(environment, user_folder, project_id, flat_header.read, type_key)
        self._older = user_folder / "memories"
        self.parents = [*self.parents, self._older]

    def list_all(self) -> Iterator[ProjectFolder]:
        yield from super().list_all()
        for name in list_names(self._older):
            path = self._older / name
            if name != "global" and not os.path.isfile(path):
                yield ProjectFolder(path, memory=path)
