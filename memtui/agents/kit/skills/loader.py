"""The one loader of skills. An agent gives it its folders, its reader and its budget."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import AgentInfo
from memtui.agents.kit.skills.finding import Layout, find_skills, read_skill_file
from memtui.agents.kit.skills.rows import is_readable
from memtui.agents.skill_format import SKILL_FILE, SkillList, Skills
from memtui.disk.view import DiskView
from memtui.model import Reason, Source
from memtui.text.words import join_with_and

_FOLDERS_OF_NO_AGENT = (".agent/skills", ".copilot/skills")
_MISSPELT_FOLDERS = ("skill", "Skills", "Skill", "SKILLS")


class SkillFolder(NamedTuple):
    """A folder of skills that an agent reads, or that a user might expect it to read."""

    path: Path
    scope: str  # Such as "project", "user" or "plugin".
    why_off: Reason | None = None  # Why none of its skills is offered.
    plugin: str = ""  # The name of the plugin that it belongs to.
    holds_commands: bool = False


class SkillLoader(Skills):
    """Works out the list of skills in four steps, which are this class's abstract methods."""

    info: AgentInfo
    layout: Layout

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.folder_of: dict[Path, SkillFolder] = {}  # By the path of each skill that was read.
        self._nested: dict[Path, Sequence[Source]] = {}

    @abstractmethod
    def list_folders(self) -> Iterable[SkillFolder]:
        """Return the folders, in the order in which the agent reads them."""

    @abstractmethod
    def read(self, row: Source) -> Source:
        """Give a skill's row its name, description, entry and notes, or skip it with the cause."""

    @abstractmethod
    def arrange(self, skills: list[Source]) -> list[Source]:
        """Apply the settings, settle clashes of names, and put the rows in the list's order."""

    @abstractmethod
    def fit(self, skills: list[Source]) -> SkillList:
        """Cut the offered skills to the agent's cap and budget."""

    def why_all_off(self) -> Reason | None:
        """Return why the agent offers no skill at all, or None if it may offer some."""
        return None

    def find(self, folder: SkillFolder) -> list[Source]:
        """Return the rows for a folder's files, in the order in which the agent finds them."""
        return find_skills(self.view, folder.path, folder.scope, self.layout)

    @cached_property
    def at_start(self) -> SkillList:
        """Each skill in its place in the list, whether it is offered, waits or is never offered."""
        rows = self.arrange(self.read_folders([*self.list_folders(), *self._list_misspelt()]))
        why_off = self.why_all_off() if rows else None
        if why_off:
            rows = [_skip_if_readable(row, why_off) for row in rows]
        offered = [row for row in rows if row.is_sent]
        if not offered:
            return SkillList(rows)
        fitted = self.fit(offered)
        fitted_by_path = {row.path: row for row in fitted.rows}
        return fitted._replace(rows=[fitted_by_path.get(row.path, row) for row in rows])

    def read_folders(self, folders: Iterable[SkillFolder]) -> list[Source]:
        """Find and read the skills of these folders. A file that two of them hold gets one row."""
        rows: dict[Path, Source] = {}
        for folder in folders:
            for row in self.find(folder):
                earlier = rows.get(row.path)
                if earlier and (is_readable(earlier) or folder.why_off):
                    continue
                self.folder_of[row.path] = folder
                if is_readable(row):
                    row = self.read(row)
                if folder.why_off:
                    row = _skip_for_folder(row, folder, folder.why_off)
                rows.pop(row.path, None)  # A row that replaces another takes its own place.
                rows[row.path] = row
        return list(rows.values())

    def nested(self, folder: Path) -> Sequence[Source]:
        if folder not in self._nested:
            self._nested[folder] = self.load_nested(folder)
        return self._nested[folder]

    def load_nested(self, folder: Path) -> Sequence[Source]:
        """Return the rows for a subfolder's skills. By default the agent doesn't read them."""
        place = self.view.describe(folder)
        text = f"it is offered only if {self.info.title} is started in {place}/"
        reason = Reason("below-start", text)
        folders = [SkillFolder(folder / name, "nested", reason) for name in self.info.skill_folders]
        return self.read_folders(folders)

    def find_foreign(self, readers: Mapping[str, Sequence[str]]) -> Sequence[Source]:
        """Return rows for other agents' skills, less those that this agent has by their name."""
        own_rows = self.at_start.rows
        known_names = {row.path.parent.name for row in own_rows if row.scope != "plugin"}
        own_folders = {folder.path for folder in self.list_folders()}
        rows = []
        for folder in self._list_foreign_folders(readers):
            if folder.path in own_folders or not folder.why_off:
                continue
            for child in self.view.children(folder.path):
                path = child / SKILL_FILE
                if child.name not in known_names and self.view.is_file(path):
                    known_names.add(child.name)
                    row = read_skill_file(self.view, path, folder.scope, child.name)
                    rows.append(row.skipped(folder.why_off._replace(path=path)))
        return rows

    def _list_foreign_folders(self, readers: Mapping[str, Sequence[str]]) -> Iterator[SkillFolder]:
        """Yield each usual folder of skills, with the reason for a skill that lies there unread."""
        view = self.view
        title = self.info.title
        for name in (*readers, *_FOLDERS_OF_NO_AGENT):
            text = f"{title} doesn't read {name}; it reads {self.info.skill_folders[0]}"
            if name in readers:
                text = f"{name} is for {join_with_and(readers[name])}, and {title} doesn't read it"
            yield SkillFolder(view.cwd / name, "project", Reason("skill-folder", text, minor=True))
        shared_by_all = Reason("other-agent", f"{title} doesn't read ~/.agents/skills")
        yield SkillFolder(view.home / ".agents" / "skills", "user", shared_by_all)

    def list_unread_parents(self) -> Iterator[SkillFolder]:
        """Yield each parent's folders up to the git root, for an agent that reads none of them."""
        view = self.view
        for parent in view.cwd.parents:
            if parent == view.home or not parent.is_relative_to(view.repository):
                return
            text = f"{self.info.title} reads only the start folder's skills, and no parent's"
            advice = f"Start it in {view.describe(parent)}, or link the skills into this one"
            reason = Reason("skill-folder", text, advice=advice)
            for name in self.info.skill_folders:
                yield SkillFolder(parent / name, "parent", reason)

    def _list_misspelt(self) -> Iterator[SkillFolder]:
        """Yield the folders that are called nearly `skills`, beside the agent's own."""
        for scope, home in self.homes.items():
            for path in self.view.children(home.parent):
                if path.name not in _MISSPELT_FOLDERS or self._is_alias_of(path, home):
                    continue
                text = f"its folder is called {path.name}, and the agent reads only {home.name}"
                advice = f"Rename the folder to {home.name}"
                yield SkillFolder(
                    path, scope, Reason("skill-folder", text, advice=advice, right_path=home)
                )

    def _is_alias_of(self, path: Path, home: Path) -> bool:
        """Whether a path is the agent's own folder too, on a disk that ignores letter case."""
        is_listed = home in self.view.children(home.parent)
        return path.name.lower() == home.name and not is_listed and self.view.exists(home)


def _skip_for_folder(row: Source, folder: SkillFolder, reason: Reason) -> Source:
    """Skip a skill for its folder's sake. If the reason names the right folder, it could move."""
    if reason.right_path:
        reason = reason._replace(right_path=reason.right_path / row.path.relative_to(folder.path))
    return row.skipped(reason._replace(path=reason.path or row.path))


def _skip_if_readable(row: Source, reason: Reason) -> Source:
    return row.skipped(reason) if is_readable(row) else row
