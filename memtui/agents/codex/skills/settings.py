"""`[[skills.config]]`, by which the user's config.toml turns single skills on and off."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from memtui.agents.codex.config import Config
from memtui.agents.kit.skills.rows import is_known_to_agent
from memtui.agents.kit.skills.switching import edit_settings
from memtui.agents.skill_format import SKILL_FILE
from memtui.disk.batch import Batch
from memtui.disk.view import normalize_path
from memtui.formats.settings import jsonc, toml
from memtui.model import Reason, Source

_KEYS = ("skills", "config")
_HEADER = "[[skills.config]]"

_Entry = dict[str, Any]


class SkillSettings:
    """The user's entries, each of which picks skills by a name or by a file's path."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._view = config.view
        self._entries = self._entries_in(config.user_file)
        self.built_ins_folder = config.home / "skills" / ".system"

    def _entries_in(self, file: Path) -> list[_Entry]:
        entries: list[_Entry] = jsonc.lookup(self._config.settings.layers.get(file), _KEYS, [])
        return entries

    def _path_in(self, entry: _Entry) -> Path:
        """Return the real path that an entry names. A relative one starts from Codex's folder."""
        written = str(entry["path"])
        if written.startswith("~/"):
            return self._view.real(self._view.path(written))
        return self._view.real(normalize_path(self._config.home / written))

    def _last_match(self, name: str, path: Path | None) -> int | None:
        """Return the index of the last entry for a skill. One with both selectors picks none."""
        for index in reversed(range(len(self._entries))):
            entry = self._entries[index]
            if "name" in entry and "path" in entry:
                continue
            if entry.get("name") == name:
                return index
            if "path" in entry and path and self._path_in(entry) == self._view.real(path):
                return index
        return None

    def is_built_in_on(self, name: str) -> bool:
        index = self._last_match(name, self.built_ins_folder / name / SKILL_FILE)
        return index is None or bool(self._entries[index]["enabled"])

    def apply(self, row: Source) -> Source:
        """Return a skill's row, skipped if the last entry for it turns it off."""
        index = self._last_match(row.name, row.path)
        if index is None or self._entries[index]["enabled"] or not is_known_to_agent(row):
            return row
        file = self._config.user_file
        text = f"`skills.config` in {file.name} turns it off"
        return row.skipped(Reason("turned-off", text, file, self._line_of(file, index)))

    def switch(self, batch: Batch, skill: Source, on: bool) -> None:
        """Set the skill's own entry. If it has none, or shares one by its name, add one."""
        index = self._last_match(skill.name, skill.path)
        values: _Entry = {"enabled": on}
        if index is None or "path" not in self._entries[index]:
            index = None
            values = {"path": str(skill.path), "enabled": on}
        edit = partial(toml.put_in_list, keys=_KEYS, index=index, values=values)
        edit_settings(batch, self._config.settings, self._config.user_file, edit)

    def find_dead(self, skills: Sequence[Source]) -> Iterator[Reason]:
        """Find the entries that are meant for one of these skills and do nothing."""
        for file in self._config.settings.layers:
            for index, entry in enumerate(self._entries_in(file)):
                cause = self._why_dead(file, entry, skills)
                if cause:
                    text = f"this entry of `skills.config` does nothing: {cause}"
                    yield Reason("dead-skill-setting", text, file, self._line_of(file, index))

    def _why_dead(self, file: Path, entry: _Entry, skills: Sequence[Source]) -> str:
        """Say why an entry does nothing, or return "" if it works, here or in another project."""
        if file != self._config.user_file:
            return "only your own config.toml can have it, and no project's"
        if "name" in entry and "path" in entry:
            return "it must have `name` or `path`, and not both"
        if "path" in entry and self._view.kind(self._path_in(entry)) == "folder":
            return f"`path` must name the {SKILL_FILE}, and not its folder"
        name = str(entry.get("name", ""))
        if any(skill.name == name for skill in skills):
            return ""
        for skill in skills:
            if name.lower() in (skill.name.lower(), skill.path.parent.name.lower()):
                return f"Codex knows that skill as {skill.name}"
        return ""

    def _line_of(self, file: Path, index: int) -> int:
        """Return the line of an entry's header, or 1 if the entries are written in another way."""
        lines = self._view.read(file).text.split("\n")
        headers = [number for number, line in enumerate(lines, 1) if line.startswith(_HEADER)]
        return headers[index] if index < len(headers) else 1
