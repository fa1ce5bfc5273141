"""Gemini's list of skills, which has no budget and no cap."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from memtui.agents.gemini import INFO, loader
from memtui.agents.gemini.config import FOLDER, SETTINGS_FILE, Config
from memtui.agents.gemini.extensions import list_extensions
from memtui.agents.gemini.skills import reader
from memtui.agents.kit.skills import rows, switching
from memtui.agents.kit.skills.finding import Layout
from memtui.agents.kit.skills.loader import SkillFolder, SkillLoader
from memtui.agents.skill_format import SkillList
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import Header
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source

_DISABLED_KEYS = ("skills", "disabled")
_DISABLED = ".".join(_DISABLED_KEYS)
_BUILT_INS = ("skill-creator", "antigravity-support")
_FIRST_PLACES = {name: place for place, name in enumerate(_BUILT_INS)}


class GeminiSkills(SkillLoader):
    """Skills from extensions, the user's folders and the start folder. The last of a name wins."""

    info = INFO
    layout = Layout(max_depth=1, skipped_names=("node_modules",))
    needs_name = True

    def __init__(self, config: Config) -> None:
        super().__init__(config.view)
        self._config = config
        self._user_file = config.user_folder / SETTINGS_FILE
        self.homes = {
            "project": config.cwd / FOLDER / "skills",
            "user": config.user_folder / "skills",
        }

    def list_folders(self) -> Iterator[SkillFolder]:
        config = self._config
        for extension in list_extensions(config):
            folder = extension.folder / "skills"
            yield SkillFolder(folder, "plugin", extension.why_off, extension.name)
        for name in INFO.skill_folders:
            yield SkillFolder(config.home / name, "user")
        for name in INFO.skill_folders:
            yield SkillFolder(config.cwd / name, "project", config.trust.why_not)
        yield from self.list_unread_parents()

    def find(self, folder: SkillFolder) -> list[Source]:
        """Return a folder's skills from Z to A, as Gemini was seen to. It promises no order."""
        return list(reversed(super().find(folder)))

    def header(self, text: str) -> Header | None:
        return reader.read_header(text)

    def read(self, row: Source) -> Source:
        return reader.read_skill(self.view, row)

    def arrange(self, skills: list[Source]) -> list[Source]:
        """Let the last skill of each name win, in the place of the first, and apply settings."""
        winners = {row.name: row for row in skills if row.listing}  # In the first's order.
        arranged = sorted(winners.values(), key=_built_in_names_first)
        for row in skills:
            if not row.listing:
                arranged.append(row)
            elif winners[row.name] is not row:
                arranged.append(rows.shadowed(self.view, row, winners[row.name]))
        return self._turn_off_disabled(arranged)

    def _turn_off_disabled(self, skills: list[Source]) -> list[Source]:
        """Skip each offered skill that `skills.disabled` names, in any letter case."""
        disabled = {name.lower(): (file, name) for file, name in self._list_disabled()}
        switched = []
        for row in skills:
            if row.listing and row.name.lower() in disabled:
                file, name = disabled[row.name.lower()]
                row = switching.turned_off(self.view, row, file, _DISABLED, name)
            switched.append(row)
        return switched

    def _list_disabled(self) -> Iterator[tuple[Path, str]]:
        """Yield each name in `skills.disabled` with its file. The lists of all files count."""
        for file, layer in self._config.settings.layers.items():
            for name in switching.names_in(layer, *_DISABLED_KEYS):
                yield file, name

    def fit(self, skills: list[Source]) -> SkillList:
        return SkillList(skills)

    def why_all_off(self) -> Reason | None:
        faults = loader.find_fatal_faults(self._config)
        if faults:
            return Reason("disabled", f"the agent doesn't start, because of {faults[0].path}")
        is_enabled, file = self._config.settings.find("skills", "enabled")
        if is_enabled is False:
            return Reason("disabled", "`skills.enabled` is false", file)
        if loader.find_base_prompt(self._config):
            return Reason("disabled", "GEMINI_SYSTEM_MD replaces the prompt that lists skills")
        return None

    def has_personal_switch(self, skill: Source) -> bool:
        return skill.scope == "project"

    def switch(self, batch: Batch, skill: Source, on: bool, personal: bool) -> None:
        """Add a skill to one `skills.disabled`, or take it out of each."""
        settings = self._config.settings
        if on:
            for file, name in self._list_disabled():
                if name.lower() == skill.name.lower():
                    remove = partial(jsonc.remove_items, keys=_DISABLED_KEYS, unwanted=[name])
                    switching.edit_settings(batch, settings, file, remove)
            return
        file = self._user_file
        if skill.scope == "project" and not personal:
            file = self._config.cwd / FOLDER / SETTINGS_FILE
        add = partial(jsonc.add_items, keys=_DISABLED_KEYS, items=[skill.name])
        switching.edit_settings(batch, settings, file, add)

    def audit(self, skills: Sequence[Source]) -> Iterator[Reason]:
        known_names = {*_BUILT_INS, *[skill.name.lower() for skill in skills]}
        for file, name in self._list_disabled():
            if name.lower() in known_names:
                continue
            is_for_project = file != self._user_file
            reason = switching.explain_dead_name(
                self.view, file, _DISABLED, name, skills, is_for_project
            )
            if reason:
                yield reason


def _built_in_names_first(row: Source) -> int:
    """Return a sort key by which a skill that replaces a built-in one takes its place."""
    return _FIRST_PLACES.get(row.name, len(_FIRST_PLACES))
