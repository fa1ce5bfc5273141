"""What CodeBuddy sends when a tool touches a file: matching rules, and nested files."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.codebuddy import FOLDER, LOCAL_NAMES, MAIN_NAMES, SHARED_NAMES
from memtui.agents.codebuddy.loader import Loader
from memtui.agents.kit.loading.sources import drop_shadowed, folders_between
from memtui.disk.view import DiskView
from memtui.model import Reason, Source

# The agent reads its scopes side by side, and the quickest to finish usually comes first.
_SCOPE_ORDER = ("local", "user", "project")


class CodeBuddyTouches(Touches):
    """Tries the plan's waiting files on each touch, and the CODEBUDDY.md of each folder above."""

    tools = {
        "Read": True,
        "Write": True,
        "Edit": True,
        "Mention": True,
        "Glob": False,
        "Grep": False,
        "Bash": False,
    }
    once_phrase = "is sent only once in a run, even if a compaction then drops it"

    def __init__(self, view: DiskView, user_folder: Path, plan_rows: Sequence[Source]) -> None:
        self._view = view
        self._user_folder = user_folder
        self._plan_rows = plan_rows
        self._cached_nested = cache(self._load_nested)
        self._waiting = [source for source in plan_rows if source.trigger]
        self._waiting.sort(key=lambda source: _SCOPE_ORDER.index(source.scope))

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        """Yield the project's folders that have an instructions file or a `.codebuddy` folder."""
        instruction_names = {*MAIN_NAMES, *SHARED_NAMES, *LOCAL_NAMES}
        for folder, file_names in folders:
            # For a folder in or below `.codebuddy`, the owner is the one that holds `.codebuddy`.
            owner, is_in_agent_folder, _ = f"/{folder}/".partition(f"/{FOLDER}/")
            if is_in_agent_folder or not instruction_names.isdisjoint(file_names):
                yield owner.strip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._cached_nested(folder)

    def _load_nested(self, folder: Path) -> list[Source]:
        """Return the rows of a subfolder. Within the project's `.codebuddy`, there are none."""
        if folder.is_relative_to(self._view.cwd / FOLDER):
            return []
        rows = Loader(self._view, self._user_folder).load_nested(folder)
        return drop_shadowed(self._view, rows, self._plan_rows)

    def reached(self, path: Path) -> Sequence[Source]:
        """Return the plan's waiting files, then the nested files above the path, deepest first."""
        reached = self._waiting.copy()
        for folder in folders_between(path, self._view.cwd):
            for source in self.nested(folder):
                if source.trigger:
                    reached.append(source)
        return reached

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Return why a tool triggers nothing, if so. For Glob and Grep, the manual disagrees."""
        reason = super().passes_over(path, tool)
        if reason and tool in ("Glob", "Grep"):
            return reason._replace(manual="Glob and Grep trigger rules too")
        return reason
