"""Codex's list of skills, which by default has their names and paths but no descriptions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.codex import INFO, loader
from memtui.agents.codex.config import FOLDER, SYSTEM_FOLDER, Config
from memtui.agents.codex.skills import budget, reader
from memtui.agents.codex.skills.settings import SkillSettings
from memtui.agents.kit.skills import rows
from memtui.agents.kit.skills.finding import Layout
from memtui.agents.kit.skills.loader import SkillFolder, SkillLoader
from memtui.agents.skill_format import SkillList
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import Header
from memtui.model import Listing, Reason, Source
from memtui.text.lines import collapse_spaces

_OMIT_SETTING = ("features", "omit_skill_descriptions")
_SCOPES_IN_ORDER = ("project", "user", "managed")
_MARK_OF_CUT = "..."


class CodexSkills(SkillLoader):
    """Skills from each folder up to the project's root, and the user's. Namesakes all stay."""

    info = INFO
    layout = Layout(max_depth=6)
    cap = 1024

    def __init__(self, config: Config) -> None:
        super().__init__(config.view)
        self._config = config
        self._skill_settings = SkillSettings(config)
        self._omits_descriptions = config.settings.find(*_OMIT_SETTING).value is not False
        self.homes = {
            "project": self.view.cwd / ".agents" / "skills",
            "user": self.view.home / ".agents" / "skills",
        }

    def list_folders(self) -> Iterator[SkillFolder]:
        """Yield the folders in the order of the table that gives each an alias."""
        config = self._config
        for folder in reversed(config.project_folders):
            if folder / FOLDER != config.home:
                yield SkillFolder(folder / FOLDER / "skills", "project")
        yield SkillFolder(config.home / "skills", "user")
        yield SkillFolder(self.homes["user"], "user")
        yield SkillFolder(SYSTEM_FOLDER / "skills", "managed")
        for folder in config.project_folders:
            yield SkillFolder(folder / ".agents" / "skills", "project")

    def header(self, text: str) -> Header | None:
        return reader.read_header(text)

    def read(self, row: Source) -> Source:
        """Read a skill. Its line comes later, when it is known which folders get an alias."""
        return reader.read_skill(self.view, row)

    def arrange(self, skills: list[Source]) -> list[Source]:
        """Apply the settings, and sort the project's skills and then the user's by name."""
        skills = [self._skill_settings.apply(row) for row in skills]
        skills = sorted(rows.skip_linked_copies(self.view, skills), key=_by_scope_and_name)
        aliases = self._make_aliases(skills)
        arranged = []
        for row in skills:
            if row.is_sent:
                folder = self.folder_of[row.path].path
                file = f"{aliases[folder]}/{row.path.relative_to(folder).as_posix()}"
                row = row.with_listing(budget.make_listing(row.name, row.description, file))
                row = self._note_distrust(row)
            arranged.append(row)
        return rows.note_namesakes(self.view, arranged)

    def _make_aliases(self, skills: list[Source]) -> dict[Path, str]:
        """Name each folder that has an offered skill r0, r1 and so on."""
        in_use = {self.folder_of[row.path].path for row in skills if row.is_sent}
        folders = []
        for folder in self.list_folders():
            if folder.scope == "managed" and self._list_built_ins():
                folders.append(self._skill_settings.built_ins_folder)
            if folder.path in in_use and folder.path not in folders:
                folders.append(folder.path)
        return {folder: f"r{number}" for number, folder in enumerate(folders)}

    def _note_distrust(self, row: Source) -> Source:
        if row.scope != "project" or not self._config.distrusted_folder:
            return row
        text = "Codex distrusts this project, but offers its skills all the same"
        return row.with_notes([Reason("skill-untrusted", text)])

    def _list_built_ins(self) -> list[Listing]:
        if self._config.settings.find("skills", "bundled", "enabled").value is False:
            return []
        names = [name for name in budget.BUILT_INS if self._skill_settings.is_built_in_on(name)]
        return budget.list_built_ins(names, not self._omits_descriptions)

    def fit(self, skills: list[Source]) -> SkillList:
        table = ""
        for folder, alias in self._make_aliases(skills).items():
            table += f"- `{alias}` = `{folder}`\n"
        capped = [self._limit_description(row) for row in skills]
        cap = budget.find_budget(self._config)
        return budget.fit_to_budget(capped, self._list_built_ins(), table, cap)

    def _limit_description(self, row: Source) -> Source:
        if self._omits_descriptions:
            text = "Codex leaves out all descriptions, unless `omit_skill_descriptions` is false"
            manual = "each skill's name and description are listed"
            return rows.without_description(row, Reason("name-only", text, manual=manual))
        if len(row.description) <= self.cap:
            return row
        length = self.cap - len(_MARK_OF_CUT)
        return rows.cut_description(row, length, _MARK_OF_CUT, rows.explain_cap(self.cap))

    def why_all_off(self) -> Reason | None:
        faults = loader.find_fatal_faults(self._config)
        if faults:
            return Reason("disabled", f"the agent doesn't start, because of {faults[0].path}")
        is_listed, file = self._config.settings.find("skills", "include_instructions")
        if is_listed is False:
            return Reason("disabled", "`skills.include_instructions` is false", file)
        return None

    def comes_after(self, row: Source) -> bool:
        is_from_settings = row.reason.code == "setting-text" or row.scope == "base prompt"
        return is_from_settings or row.kind == "index"

    def measure(self, description: str, text: str) -> int:
        return len(collapse_spaces(description))

    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        self._skill_settings.switch(batch, skill, on)

    def audit(self, skills: Sequence[Source]) -> Iterator[Reason]:
        yield from self._skill_settings.find_dead(skills)
        is_by_default = self._config.settings.find(*_OMIT_SETTING).file is None
        if is_by_default and any(skill.is_sent for skill in skills):
            text = (
                "Codex tells the model no skill's description, unlike its manual. To have them "
                "listed, set `omit_skill_descriptions = false` under [features]"
            )
            yield Reason(
                "skill-names-only", text, self._config.user_file, false_setting=_OMIT_SETTING
            )


def _by_scope_and_name(row: Source) -> tuple[int, str, tuple[str, ...]]:
    scope_rank = len(_SCOPES_IN_ORDER)
    if row.scope in _SCOPES_IN_ORDER:
        scope_rank = _SCOPES_IN_ORDER.index(row.scope)
    return scope_rank, row.name, row.path.parts
