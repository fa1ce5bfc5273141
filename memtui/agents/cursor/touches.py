"""What Cursor sends when it reads a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Touches
from memtui.agents.cursor import LEGACY, MAINS, RULES
from memtui.agents.cursor.ignoring import find_why_blocked
from memtui.agents.cursor.loader import Loader
from memtui.agents.kit.loading.sources import folders_between
from memtui.model import Reason, Source

if TYPE_CHECKING:
    from memtui.agents.cursor.skills import CursorSkills


class CursorTouches(Touches):
    """Sends the matching rules and the subfolders' files after a read, sorted by their paths."""

    # Open stands for a file that is open in the editor, or attached to a prompt.
    tools = {"Read": True, "Open": True, "Edit": False, "Write": False, "Grep": False}
    evidence = "second-hand"
    skips_files_it_has_read = True

    def __init__(
        self, loader: Loader, at_start: Sequence[Source], get_skills: Callable[[], "CursorSkills"]
    ) -> None:
        self._view = loader.view
        self._waiting_from_start = [source for source in at_start if source.trigger]
        self._load_nested_once = cache(loader.load_nested)
        self._get_skills = get_skills

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        """Pick the folders that have an instruction file or a folder of rules."""
        names = {*MAINS, LEGACY}
        for folder, file_names in folders:
            holder, has_rules, _ = f"/{folder}/".partition(f"/{RULES}/")
            if has_rules:
                yield holder.strip("/")
            elif not names.isdisjoint(file_names):
                yield folder

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._load_nested_once(folder)

    def reached(self, path: Path) -> Sequence[Source]:
        waiting = self._waiting_from_start.copy()
        for folder in folders_between(path, self._view.cwd):
            waiting += [row for row in self.nested(folder) if row.trigger]
        waiting.sort(key=lambda row: str(row.path))
        return waiting + self._get_skills().reached(path)

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Return why a touch triggers nothing, or why memtui can't know if it does."""
        why_blocked = find_why_blocked(self._view, path)
        if why_blocked:
            return why_blocked._replace(evidence="assumed")
        if self.tools[tool]:
            return None
        text = f"whether {tool} triggers anything is unknown. These do: {self.describe_tools()}"
        return Reason("unknown", text, evidence="assumed")
