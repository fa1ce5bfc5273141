"""List a project's files, with git's part of the work in a thread of its own."""

import time
from typing import TYPE_CHECKING

from memtui.background import start_thread
from memtui.disk.files import list_files, list_ignored_markdown, list_known_to_git
from memtui.disk.view import Environment

if TYPE_CHECKING:
    from memtui.formats.globs.search import PathSearch


class StartedListing:
    """A list of files that git is working on. Until `finish`, it leaves Python nearly free."""

    def __init__(self, environment: Environment) -> None:
        self.started_at = time.time_ns()
        self.environment = environment
        self._answers = start_thread(self._ask_git)

    def _ask_git(self) -> tuple[list[str], list[str]]:
        """List the ignored Markdown, then all other files. Reading the long answer comes last."""
        ignored = list_ignored_markdown(self.environment)
        return ignored, list_known_to_git(self.environment)

    def finish(self) -> "PathSearch":
        """Wait for git, and index the files so that patterns can be matched against them."""
        from memtui.formats.globs.search import PathSearch

        ignored, known_to_git = self._answers.result()
        paths = list_files(self.environment, known_to_git)
        return PathSearch(self.environment.cwd, paths, ignored)


def list_project(environment: Environment) -> "PathSearch":
    """List the project's files, ready to be matched against patterns. This is slow."""
    return StartedListing(environment).finish()
