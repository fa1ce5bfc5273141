"""Copilot's list of skills, which takes in those of `.agents` and `.claude` too."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from memtui.agents.copilot import INFO
from memtui.agents.copilot.skills import budget, reader
from memtui.agents.kit.loading.settings import Settings, read_json
from memtui.agents.kit.skills import rows, switching
from memtui.agents.kit.skills.finding import Layout, find_commands
from memtui.agents.kit.skills.loader import SkillFolder, SkillLoader
from memtui.agents.skill_format import SkillList
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.frontmatter.header import Header
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source

_DISABLED = "disabledSkills"
_PROJECT_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")


class CopilotSkills(SkillLoader):
    """Skills from each folder up to the git root, the user's and plugins'. The first name wins."""

    info = INFO
    layout = Layout(looks_inside_skills=False)
    cap = reader.MAX_DESCRIPTION

    def __init__(self, view: DiskView, home: Path) -> None:
        super().__init__(view)
        self._home = home
        self._user_file = home / "settings.json"
        self._settings = Settings(view, {"user": self._user_file}, _parse_settings)
        self._user_settings = self._settings.layers.get(self._user_file)
        self.homes = {"project": view.cwd / ".github" / "skills", "user": home / "skills"}

    def list_folders(self) -> Iterator[SkillFolder]:
        view = self.view
        for name in INFO.skill_folders:
            for folder in self._project_folders:
                is_users_claude_folder = folder == view.home and name.startswith(".claude")
                if not is_users_claude_folder:
                    yield SkillFolder(folder / name, "project")
        yield SkillFolder(self.homes["user"], "user")

        why_off = None
        if view.env.get("COPILOT_HOME"):
            why_off = Reason(
                "skill-folder", "with COPILOT_HOME set, Copilot doesn't read ~/.agents"
            )
        yield SkillFolder(view.home / ".agents" / "skills", "user", why_off)
        yield from self._list_plugin_folders()

        added = view.env.get("COPILOT_SKILLS_DIRS", "").split(",")
        added += switching.names_in(self._user_settings, "skillDirectories")
        for name in added:
            if name.strip():
                yield SkillFolder(normalize_path(view.cwd / name.strip()), "added")
        for folder in self._project_folders:
            if folder != view.home:
                yield SkillFolder(folder / ".claude" / "commands", "project", holds_commands=True)

        text = "Copilot reads a project's .claude/skills, but not the one in your home folder"
        unread = Reason("skill-folder", text, minor=True)
        yield SkillFolder(view.home / ".claude" / "skills", "user", unread)

    @cached_property
    def _project_folders(self) -> list[Path]:
        """The start folder and its parents, up to the git root or else to the home folder."""
        folders = []
        for folder in (self.view.cwd, *self.view.cwd.parents):
            folders.append(folder)
            if folder == self.view.home or self.view.exists(folder / ".git"):
                break
        return folders

    def _list_plugin_folders(self) -> Iterator[SkillFolder]:
        plugins = read_json(self.view, self._home / "config.json").get("installedPlugins")
        if not isinstance(plugins, list):
            return
        for plugin in plugins:
            folder = jsonc.lookup(plugin, ["cache_path"])
            if not isinstance(folder, str):
                continue
            name = str(plugin.get("name"))
            why_off = None
            if not plugin.get("enabled"):
                why_off = Reason("disabled", f"the plugin {name} isn't enabled")
            yield SkillFolder(self.view.path(folder) / "skills", "plugin", why_off, name)

    def find(self, folder: SkillFolder) -> list[Source]:
        if folder.holds_commands:
            return find_commands(self.view, folder.path, folder.scope, nests=False)
        return sorted(super().find(folder), key=lambda row: row.path.parts)

    def header(self, text: str) -> Header | None:
        return reader.read_header(text)

    def read(self, row: Source) -> Source:
        return reader.read_skill(row)

    def arrange(self, skills: list[Source]) -> list[Source]:
        """Let the first skill of each name win, sort each source's run, and turn some off."""
        winners: dict[str, Source] = {}
        losers = []
        for row in rows.skip_linked_copies(self.view, skills):
            if not rows.is_known_to_agent(row):
                losers.append(row)
            elif row.name in winners:
                losers.append(rows.shadowed(self.view, row, winners[row.name]))
            else:
                winners[row.name] = row

        disabled = switching.names_in(self._user_settings, _DISABLED)
        arranged = []
        for _source, run in groupby(winners.values(), key=self._source_of):
            for row in sorted(run, key=lambda row: row.name):
                if row.name in disabled:
                    row = switching.turned_off(self.view, row, self._user_file, _DISABLED, row.name)
                arranged.append(row)
        return arranged + losers

    def _source_of(self, row: Source) -> object:
        """Return what is equal for neighbouring skills that are sorted together."""
        folder = self.folder_of[row.path]
        if folder.holds_commands:
            return "command"
        if folder.scope == "project":
            return "start folder" if folder.path.parent.parent == self.view.cwd else "parent"
        if folder.scope == "user":
            return folder.path
        return folder.scope

    def fit(self, skills: list[Source]) -> SkillList:
        absent = {row.name for row in skills}
        absent.update(switching.names_in(self._user_settings, _DISABLED))
        built_ins = [name for name in budget.BUILT_INS if name not in absent]
        cap = budget.find_budget(self.view.env)
        return budget.fit_to_budget(skills, built_ins, cap)

    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        """Add a skill to `disabledSkills` or take it out. Only the user's own list counts."""
        if on:
            edit = partial(jsonc.remove_items, keys=[_DISABLED], unwanted=[skill.name])
        else:
            edit = partial(jsonc.add_items, keys=[_DISABLED], items=[skill.name])
        switching.edit_settings(batch, self._settings, self._user_file, edit)

    def audit(self, skills: Sequence[Source]) -> Iterator[Reason]:
        """Find disabled names that fit no skill, and lists of them that Copilot doesn't read."""
        view = self.view
        known_names = {skill.name for skill in skills}
        for name in switching.names_in(self._user_settings, _DISABLED):
            if name in known_names:
                continue
            reason = switching.explain_dead_name(
                view, self._user_file, _DISABLED, name, skills, is_for_project=False
            )
            if reason:
                yield reason
        for name in _PROJECT_SETTINGS:
            file = view.repository / name
            if switching.names_in(read_json(view, file), _DISABLED):
                text = f"`{_DISABLED}` does nothing in a project's settings"
                line = jsonc.line_of(view.read(file).text, _DISABLED)
                advice = f"Move it to {view.describe(self._user_file)}"
                yield Reason("dead-skill-setting", text, file, line, advice=advice)


def _parse_settings(data: bytes) -> dict[str, Any]:
    return jsonc.loads(data.decode("utf-8", "replace"))
