"""Claude Code's folders for all projects."""

from collections.abc import Iterable
from pathlib import Path

from memtui.agents.claude.auto_memory import TYPE_KEY, project_id
from memtui.agents.claude.config import Config
from memtui.agents.kit.memory.projects import FoldersNamedByPath
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import yaml_header


class ClaudeProjects(FoldersNamedByPath):
    """`projects/ID`. A project's path outlasts its transcripts in `.claude.json`."""

    def __init__(self, config: Config) -> None:
        self._environment = config.view.environment
        super().__init__(
            self._environment, config.user_folder, project_id, yaml_header.read, TYPE_KEY
        )

    def list_noted_paths(self) -> Iterable[Path]:
        fresh_view = DiskView(self._environment)  # The file is busy, so the app mustn't watch it.
        projects = Config(fresh_view).state.get("projects")
        if not isinstance(projects, dict):
            return ()
        return [Path(name) for name in projects]
