"""Claude Code's list of skills: at start-up, and what a touch adds to it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.claude import INFO
from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.claude.document import read_patterns
from memtui.agents.claude.skills import budget, names, reader
from memtui.agents.claude.skills.folders import list_skill_folders
from memtui.agents.claude.skills.names import bare_name
from memtui.agents.kit.loading.sources import folders_between
from memtui.agents.kit.skills import rows
from memtui.agents.kit.skills.finding import Layout, find_commands, find_skills
from memtui.agents.kit.skills.loader import SkillFolder, SkillLoader
from memtui.agents.kit.skills.overrides import Overrides
from memtui.agents.skill_format import SkillList
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header
from memtui.model import Reason, Source, Trigger
from memtui.text.lines import utf16_length

DEFAULT_CAP = 1536


class ClaudeSkills(SkillLoader):
    """Skills and commands, named by their folders. Some wait for a path or for a subfolder."""

    info = INFO
    layout = Layout(min_depth=1, max_depth=1, skips_hidden=False, skipped_names=("synced",))

    def __init__(self, config: Config) -> None:
        super().__init__(config.view)
        self._config = config
        project_folder = config.view.cwd / FOLDER
        self.homes = {"project": project_folder / "skills", "user": config.user_folder / "skills"}
        self.cap = config.settings.find("skillListingMaxDescChars").value or DEFAULT_CAP
        self._overrides = Overrides(self.view, config.settings, config.user_folder, project_folder)

    # Start-up.

    def list_folders(self) -> Iterable[SkillFolder]:
        return list_skill_folders(self._config)

    def find(self, folder: SkillFolder) -> list[Source]:
        """Return a folder's skills or commands, sorted by name."""
        if folder.holds_commands:
            found = find_commands(self.view, folder.path, folder.scope, nests=True)
        elif folder.plugin:  # Its manifest may name a skill's own folder.
            layout = self.layout._replace(min_depth=0)
            found = find_skills(self.view, folder.path, folder.scope, layout)
        else:
            found = super().find(folder)
        return sorted(found, key=_by_name)

    def read(self, row: Source) -> Source:
        return reader.read_skill(self.view, row, self.folder_of[row.path].plugin)

    def arrange(self, skills: list[Source]) -> list[Source]:
        """Let the first skill of each name win, sort the commands together, and apply settings."""
        skills = self._skip_shadowed(rows.skip_linked_copies(self.view, skills))
        own = [row for row in skills if row.scope != "plugin"]
        commands = sorted([row for row in own if row.type == "command"], key=_by_name)
        own = [row for row in own if row.type != "command"] + commands

        arranged = []
        for row in own:
            arranged.append(self._overrides.note_denial(self._overrides.apply(row)))
        arranged += [row for row in skills if row.scope == "plugin"]
        return [self._cut_to_cap(row) for row in names.with_aliases(arranged)]

    def _skip_shadowed(self, skills: list[Source]) -> list[Source]:
        """Skip each skill whose name another has. One that waits loses to any that doesn't."""
        winners: dict[str, Source] = {}
        for row in sorted(skills, key=lambda row: row.trigger is not None):
            if row.listing:
                winners.setdefault(row.name, row)
        kept = []
        for row in skills:
            if row.listing and winners[row.name] is not row:
                row = rows.shadowed(self.view, row, winners[row.name])
            kept.append(row)
        return kept

    def _cut_to_cap(self, row: Source) -> Source:
        return rows.cut_to_units(row, self.cap, rows.explain_cap(self.cap))

    def fit(self, skills: list[Source]) -> SkillList:
        replaced = {row.name for row in skills}
        built_ins = budget.measure_built_ins(self._config, self._overrides, self.cap, replaced)
        return budget.fit_to_budget(self._config, skills, built_ins)

    def why_all_off(self) -> Reason | None:
        variable = self._config.bare_mode_variable
        if variable:
            return Reason("disabled", f"{variable} turns your skills off")
        return self._overrides.why_tool_is_denied()

    def comes_after(self, row: Source) -> bool:
        return True

    # Subfolders, and touches.

    @cached_property
    def _known_at_start(self) -> list[Source]:
        """The skills whose names are taken from the start, be they offered or not."""
        known = filter(rows.is_known_to_agent, self.at_start.rows)
        return [row for row in known if not row.trigger]

    @cached_property
    def _waiting_at_start(self) -> list[Source]:
        return [row for row in self.at_start.rows if row.trigger]

    def load_nested(self, folder: Path) -> Sequence[Source]:
        """Return a subfolder's skills, which wait for a touch of any file below that folder."""
        skills = self.read_folders([SkillFolder(folder / FOLDER / "skills", "nested")])
        if not skills:
            return ()
        why_off = self.why_all_off() or self._why_git_hides(folder)
        text = "it is offered once the agent touches a file below its folder"
        waiting = []
        for row in skills:
            if row.listing and why_off:
                row = row.skipped(why_off)
            elif row.listing:
                trigger = Trigger((), folder, within=folder)
                row = row.waiting(trigger, Reason("nested", text, row.path))
            waiting.append(row)
        return self._finish_nested(waiting, known=self._known_at_start)

    def _why_git_hides(self, folder: Path) -> Reason | None:
        from memtui.disk.files import ignored_among

        if ignored_among(self.view.environment, self.view.repository, [folder]):
            return Reason("excluded", f"git ignores {folder.name}/, so its skills aren't read")
        return None

    def _finish_nested(self, nested: list[Source], known: list[Source]) -> list[Source]:
        """Name subfolders' skills beside the `known` others, and apply the settings and cap."""
        finished = []
        for row in names.name_nested(self.view.cwd, nested, known):
            finished.append(self._cut_to_cap(self._overrides.apply(row, bare_name(row))))
        return finished

    def reached(self, path: Path) -> list[Source]:
        """Return the waiting skills that a touch tries."""
        if not path.is_relative_to(self.view.cwd):
            return []
        waiting = list(self._waiting_at_start)
        for folder in reversed(folders_between(path, self.view.cwd)):
            waiting += [row for row in self.nested(folder) if row.trigger]
        return waiting

    def list_later(self, added: list[Source], earlier: Sequence[Source]) -> Sequence[Source]:
        """Return the list that a touch adds, which is sorted and has a budget of its own.

        A subfolder's skill that a clash gives a new name is listed again.
        """
        latest = {row.path: row for row in [*earlier, *added] if row.is_skill}
        nested = [row for row in latest.values() if row.scope == "nested"]
        others = [row for row in latest.values() if row.scope != "nested"]
        added_paths = {row.path for row in added}

        listed = [row for row in added if row.scope != "nested"]
        for row in self._finish_nested(nested, known=self._known_at_start + others):
            if row.path in added_paths or row.name != latest[row.path].name:
                listed.append(row)
        listed.sort(key=lambda row: (rows.locale_order(bare_name(row)), _by_name(row)))
        return budget.fit_to_budget(self._config, listed, built_ins={}).rows

    # Editing.

    def header(self, text: str) -> Header | None:
        return yaml_header.read(text)

    def can_wait(self, skill: Source | None) -> bool:
        return skill is None or reader.can_wait(skill)

    def patterns_in(self, text: str) -> list[str]:
        return [pattern.text for pattern in read_patterns(self.header(text))]

    def measure(self, description: str, text: str) -> int:
        return utf16_length(reader.describe(description, text))

    def can_switch(self, skill: Source) -> bool:
        return skill.scope != "plugin" and super().can_switch(skill)

    def has_personal_switch(self, skill: Source) -> bool:
        return skill.scope != "user"

    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        self._overrides.switch(batch, bare_name(skill), skill.scope, on, personal)

    def audit(self, skills: Sequence[Source]) -> Iterator[Reason]:
        own = [row for row in skills if row.scope != "plugin"]
        other_names = {bare_name(row) for row in own if row.scope == "nested"}
        other_names.update(budget.BUILT_INS)
        yield from self._overrides.find_dead(own, other_names)


def _by_name(row: Source) -> tuple[str, str]:
    return rows.locale_order(row.name)
