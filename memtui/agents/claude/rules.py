"""Claude Code's rules have one key, `paths`, and are turned off in the settings."""

import re
from collections.abc import Collection
from pathlib import Path

from memtui.agents.api import RuleFormat
from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.claude.document import read_patterns
from memtui.agents.claude.exclusion import EXCLUDES_KEY, Exclusion, excludes, name_excluded_by
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.formats.globs.dialects import GITIGNORE
from memtui.formats.settings import jsonc
from memtui.model import Refused, Rule, Source

_GLOB_CHARACTER = r"[*?\[{()+@]"


def _escape_for_glob(path: str) -> str:
    """Return a pattern that matches just this path. Special characters go in brackets."""
    return re.sub(_GLOB_CHARACTER, r"[\g<0>]", path)


class ClaudeRules(RuleFormat):
    """Reads and writes a rule's `paths`, and turns a rule on or off through `claudeMdExcludes`."""

    patterns_key = "paths"
    dialect = GITIGNORE

    def __init__(self, config: Config, memory_files: Collection[Path]) -> None:
        """`memory_files` has the path of each one, since an exclusion mustn't hit the others."""
        folders = {
            "project": config.view.cwd / FOLDER / "rules",
            "user": config.user_folder / "rules",
        }
        super().__init__(folders)
        self._user_settings_file = config.user_file
        self._memory_files = memory_files
        self._memory_files_by_name: dict[str, list[Path]] = {}
        for path in memory_files:
            self._memory_files_by_name.setdefault(path.name, []).append(path)

    def header(self, text: str) -> Header | None:
        return yaml_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        """Return the modes that a file or a new rule can have. A managed one can't be off."""
        if not source:
            return ("always", "match", "off")
        if source.kind == "rule" and source.scope != "managed":
            return ("always", "match", "off")
        if source.trigger and source.trigger.patterns:
            return ("always", "match")
        return ()

    def read(self, text: str) -> Rule:
        patterns = tuple(pattern.text for pattern in read_patterns(self.header(text)))
        if patterns:
            return Rule("match", patterns)
        return Rule("always")

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """Return the new `paths`, if it changes. A rule that always loads is one that has none."""
        if rule.mode == "always" and ("mode" in changed or "patterns" in changed):
            return {"paths": []}  # This removes the key.
        if "patterns" in changed:
            return {"paths": list(rule.patterns)}
        return {}

    def is_enabled(self, source: Source | None, text: str) -> bool:
        """Whether no pattern of `claudeMdExcludes` turns the rule off."""
        if not source:
            return True
        is_excluded_by_pattern = source.reason.code == "excluded" and source.reason.pattern
        return not is_excluded_by_pattern

    def switch(self, batch: Batch, path: Path, on: bool, personal: bool = False) -> None:
        """Turn a rule on or off in the settings. With `personal`, it is off for this user alone."""
        if on:
            batch.in_bulk(self._turn_on, path)
        elif personal:
            batch.in_bulk(self._turn_off_personally, path)
        else:
            batch.in_bulk(self._turn_off, path)

    def has_personal_switch(self, path: Path) -> bool:
        """Whether a rule can be off for this user alone: any can, unless it is the user's own."""
        return not path.is_relative_to(self.folders["user"])

    def _turn_on(self, batch: Batch, paths: list[Path]) -> None:
        """Remove the patterns that exclude these rules from the settings files.

        Refuses if one of them excludes another file too, or is in the managed settings.
        """
        config = Config(batch.view)
        patterns_by_file: dict[Path, set[str]] = {}
        for path in paths:
            for file, pattern in config.exclusions.find_matching(path):
                others = self._find_others_excluded(pattern, path)
                if others:
                    raise Refused(
                        f"{file} excludes it with {pattern}, which also excludes "
                        f"{others[0].name}; edit that pattern by hand"
                    )
                if file in config.managed_files:
                    raise Refused(f"{file} is managed, and excludes it with {pattern}")
                patterns_by_file.setdefault(file, set()).add(pattern)

        for file, patterns in patterns_by_file.items():
            batch.write(file, jsonc.remove_items(batch.text(file), (EXCLUDES_KEY,), patterns))

    def _turn_off_personally(self, batch: Batch, paths: list[Path]) -> None:
        self._turn_off(batch, paths, personal=True)

    def _turn_off(self, batch: Batch, paths: list[Path], personal: bool = False) -> None:
        """Add a pattern that excludes each of these rules to the settings file that suits it.

        Refuses if that file has a fault that makes Claude Code ignore it.
        """
        valid_settings = Config(batch.view).settings.layers
        patterns_by_file: dict[Path, list[str]] = {}
        for path in paths:
            file, pattern = self._choose_exclusion(batch.view.cwd, path, personal)
            patterns_by_file.setdefault(file, []).append(pattern)

        for file, patterns in patterns_by_file.items():
            text = batch.text(file)
            if text.strip() and file not in valid_settings:
                raise Refused(
                    f"Claude Code ignores {file}, so mend that first; `memtui check` says how"
                )
            settings = valid_settings.get(file, {})
            listed = set(settings.get(EXCLUDES_KEY, ()))
            missing = [pattern for pattern in patterns if pattern not in listed]
            if missing:
                batch.write(file, jsonc.add_items(text, (EXCLUDES_KEY,), missing))

    def _find_others_excluded(self, pattern: str, path: Path) -> list[Path]:
        """Return the memory files other than `path` that a pattern excludes."""
        candidates = self._memory_files
        name = name_excluded_by(pattern)
        if name:
            candidates = self._memory_files_by_name.get(name, [])
        return [other for other in candidates if other != path and excludes(pattern, other)]

    def _choose_exclusion(self, cwd: Path, path: Path, personal: bool) -> Exclusion:
        """Choose the settings file and the pattern that turn a rule off.

        A project's rule goes off for the team, if a pattern can name it alone in every clone.
        Otherwise its absolute path goes into the user's own settings.
        """
        absolute_pattern = _escape_for_glob(path.as_posix())
        if path.is_relative_to(self.folders["user"]):
            return Exclusion(self._user_settings_file, absolute_pattern)
        if not personal and path.is_relative_to(cwd):
            relative_path = "/".join(path.parts[len(cwd.parts) :])
            portable_pattern = "**/" + _escape_for_glob(relative_path)
            if not self._find_others_excluded(portable_pattern, path):
                return Exclusion(cwd / FOLDER / "settings.json", portable_pattern)
        return Exclusion(cwd / FOLDER / "settings.local.json", absolute_pattern)
