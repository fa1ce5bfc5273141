"""What Copilot sends when it reads a file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from memtui.agents.api import Touches
from memtui.agents.copilot.loader import SHARED_MAINS, SUBFOLDER_MAINS, Loader
from memtui.agents.kit.loading.in_place import with_repeats_noted
from memtui.model import Reason, Source, Trigger


class CopilotTouches(Touches):
    """Sends the matching rules on a read, and then the files of each folder above the file."""

    tools = {
        "Read": True,
        "Write": False,
        "Edit": False,
        "Glob": False,
        "Grep": False,
        "Bash": False,
    }

    def __init__(self, loader: Loader, at_start: Sequence[Source]) -> None:
        self._loader = loader
        self._view = loader.view
        self._waiting_from_start = [source for source in at_start if source.trigger]
        self._at_start = at_start
        self._waiting_files = {self._view.real(row.path): row for row in self._waiting_from_start}
        self._load_folder_once = cache(self._load_folder)

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        """Pick the folders that have a main file, a `.github` folder or a `.claude` folder."""
        main_names = {name.lower() for name in SHARED_MAINS}
        for folder, file_names in folders:
            if any(name.lower() in main_names for name in file_names):
                yield folder
            for agent_folder in ("/.github/", "/.claude/"):
                if agent_folder in f"/{folder}/":
                    holder, _, _ = f"/{folder}/".partition(agent_folder)
                    yield holder.strip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._load_folder_once(folder)

    def _load_folder(self, folder: Path) -> list[Source]:
        """Return rows for a subfolder's main files and rules, which wait for a read below it."""
        loader = self._loader
        loaded = []
        for path in loader.find_mains([folder], SUBFOLDER_MAINS):
            loaded += loader.load_main(path, "nested")
        for path in loader.find_rules(folder):
            loaded.append(loader.load_rule(path, scope="nested"))

        # An import that works gets no row, as its text is already in its importer's.
        rows = []
        for row in with_repeats_noted(self._view, loaded, self._at_start):
            if row.text:
                rows.append(self._wait_for_read_below(row, folder))
            elif not row.is_sent:
                rows.append(row)
        return rows

    def _wait_for_read_below(self, row: Source, folder: Path) -> Source:
        """Make a row wait for a read under its folder, or skip it if it is a link out of the root.

        A rule with patterns waits for those too.
        """
        root = self._loader.root
        real = self._view.real(row.path)
        if not real.is_relative_to(root):
            text = f"it is a link out of the project, to {real}"
            return row.skipped(Reason("link-outside", text))

        if real in self._waiting_files:
            rule = self._view.describe(self._waiting_files[real].path)
            return row.skipped(Reason("duplicate", f"it is the same file as the rule {rule}"))

        # A read sends a file even if start-up did, so it gets a made-up identity of its own.
        row = row._replace(identity=real / "read")
        if row.trigger:
            return row.waiting(row.trigger._replace(within=folder), row.reason)
        trigger = Trigger(patterns=(), base=root, within=folder)
        reason = Reason("nested", "it loads for files below its folder")
        if row.path.name == "AGENTS.md":
            reason = reason._replace(elsewhere="in VS Code, a nested AGENTS.md is off by default")
        return row.waiting(trigger, reason)

    def remembered(self, earlier: Sequence[Path]) -> Sequence[Source]:
        """Return the rules that every read tries: those of start-up, and those that reads found."""
        rules = list(self._waiting_from_start)
        for path in earlier:
            rules += [row for row in self.reached(path) if row.trigger and row.trigger.patterns]
        return rules

    def reached(self, path: Path) -> Sequence[Source]:
        """Return the waiting files of the folders above a path, deepest first.

        The start folder and those above it were read at start-up, so they are left out.
        """
        waiting = []
        for folder in path.parents:
            if self._view.cwd.is_relative_to(folder):
                break
            waiting += [row for row in self.nested(folder) if row.trigger]
        return waiting

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Return why a touch triggers nothing: the path is outside the git root, or a folder."""
        root = self._loader.root
        real = self._view.real(path)
        if not path.is_relative_to(root) or not real.is_relative_to(root):
            return Reason("outside", f"{path} is outside {root}")
        if self._view.kind(path) == "folder":
            return Reason("is-folder", "viewing a folder triggers nothing")
        return super().passes_over(path, tool)
