"""`skillOverrides` and `permissions.deny`, which Claude Code and CodeBuddy read alike."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from memtui.agents.kit.loading.settings import Settings
from memtui.agents.kit.skills import switching
from memtui.agents.kit.skills.rows import is_known_to_agent, without_description
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Reason, Refused, Source

OVERRIDES_KEY = "skillOverrides"
HIDING_VALUES = ("off", "user-invocable-only")
VALUES = ("on", "name-only", *HIDING_VALUES)

_DENIED_SKILL = r"Skill\((?P<name>[^*() ]+?)(?:[: ]\*)?\)"
_WHOLE_TOOL = ("Skill", "Skill(*)")


class Overrides:
    """What an agent's settings say of each skill, by its name."""

    def __init__(
        self, view: DiskView, settings: Settings, user_folder: Path, project_folder: Path
    ) -> None:
        self._view = view
        self._settings = settings
        self._user_file = user_folder / "settings.json"
        self._team_file = project_folder / "settings.json"
        self._local_file = project_folder / "settings.local.json"

    @cached_property
    def _by_file(self) -> dict[Path, Mapping[str, object]]:
        """Each settings file's overrides, with the weakest file first."""
        by_file = {}
        for file, layer in self._settings.layers.items():
            overrides = layer.get(OVERRIDES_KEY)
            if isinstance(overrides, dict):
                by_file[file] = overrides
        return dict(by_file)

    def _deciding_file(self, name: str) -> Path | None:
        """Return the strongest file that has a valid value for a skill."""
        for file, overrides in reversed(self._by_file.items()):
            if overrides.get(name) in VALUES:
                return file
        return None

    def value_for(self, name: str) -> object:
        file = self._deciding_file(name)
        return self._by_file[file][name] if file else "on"

    def apply(self, row: Source, name: str = "") -> Source:
        """Return a skill's row, hidden or with its name alone if the settings say so."""
        name = name or row.name
        file = self._deciding_file(name)
        if not file or not is_known_to_agent(row):
            return row
        value = self._by_file[file][name]
        if value in HIDING_VALUES:
            return switching.turned_off(self._view, row, file, OVERRIDES_KEY, name)
        if value == "name-only" and row.listing:
            text = f"`{OVERRIDES_KEY}` in {file.name} leaves its description out"
            return without_description(row, Reason("name-only", text, file))
        return row

    def switch(self, batch: Batch, name: str, scope: str, on: bool, personal: bool) -> None:
        """Turn a skill off in the file that suits its scope, or on in each file that hides it."""
        keys = (OVERRIDES_KEY, name)
        if on:
            for file, overrides in self._by_file.items():
                if overrides.get(name) in HIDING_VALUES:
                    self._require_writable(file)
                    remove = partial(jsonc.remove_key, keys=keys)
                    switching.edit_settings(batch, self._settings, file, remove)
            return

        file = self._team_file
        if scope in ("user", "plugin"):
            file = self._user_file
        elif personal:
            file = self._local_file
        file = self._file_that_wins(name, file)
        turn_off = partial(jsonc.set_value, keys=keys, value="off")
        switching.edit_settings(batch, self._settings, file, turn_off)

    def _require_writable(self, file: Path) -> None:
        if file not in self._settings.files.values():
            raise Refused(f"{file} is managed, and decides whether this skill is offered")

    def _file_that_wins(self, name: str, file: Path) -> Path:
        """Return the file to turn a skill off in. Refuses if a stronger one would overrule it."""
        deciding_file = self._deciding_file(name)
        if not deciding_file:
            return file
        self._require_writable(deciding_file)
        weakest_first = list(self._settings.files.values())
        if weakest_first.index(deciding_file) > weakest_first.index(file):
            value = self.value_for(name)
            raise Refused(f"{deciding_file} sets {name} to `{value}`, and wins; change it there")
        return file

    # Denials.

    @cached_property
    def _denials(self) -> dict[str, Path]:
        """The file of each entry of `permissions.deny`."""
        files = {}
        for file, layer in self._settings.layers.items():
            for entry in switching.names_in(layer, "permissions", "deny"):
                files[entry] = file
        return files

    def why_tool_is_denied(self) -> Reason | None:
        """Return the reason if the settings deny the Skill tool itself, which hides all skills."""
        for entry in _WHOLE_TOOL:
            if entry in self._denials:
                file = self._denials[entry]
                line = jsonc.line_of(self._view.read(file).text, "deny", entry)
                return Reason("denied", f"`permissions.deny` has {entry}", file, line)
        return None

    @cached_property
    def _denied_names(self) -> dict[str, str]:
        """The entry of `permissions.deny` for each skill that has one."""
        entries = {}
        for entry in self._denials:
            denied = re.fullmatch(_DENIED_SKILL, entry)
            if denied:
                entries[denied["name"]] = entry
        return entries

    def note_denial(self, row: Source) -> Source:
        """Return a skill's row, with a note if it is denied and listed all the same."""
        entry = self._denied_names.get(row.name)
        if not entry or not row.listing:
            return row
        file = self._denials[entry]
        text = f"{file.name} denies {entry}, but the skill is still listed, and costs tokens"
        return row.with_notes([Reason("skill-denied", text, related=(file, 1))])

    # Overrides that do nothing.

    def find_dead(self, skills: Sequence[Source], other_names: Container[str]) -> Iterator[Reason]:
        """Find each override that has no valid value, or names neither a skill nor another name."""
        known = [skill for skill in skills if skill.reason.code != "skill-folder"]
        names = {skill.name for skill in known}
        for file, overrides in self._by_file.items():
            is_for_project = file != self._user_file
            for name, value in overrides.items():
                reason = None
                if value not in VALUES:
                    text = f"{name} isn't set to one of {', '.join(VALUES)}, so that does nothing"
                    line = jsonc.line_of(self._view.read(file).text, OVERRIDES_KEY, name)
                    reason = Reason("dead-skill-setting", text, file, line)
                elif name not in names and name not in other_names:
                    reason = switching.explain_dead_name(
                        self._view, file, OVERRIDES_KEY, name, known, is_for_project
                    )
                if reason:
                    yield reason
