"""Claude Code's rules have one key, `paths`, and are turned off in the settings."""

import re
from collections.abc import Collection
from pathlib import Path

from memtui.agents.api import RuleFormat
from memtui.agents.claude.config import FOLDER, Config, excludes, name_excluded_by
from memtui.agents.claude.document import patterns as patterns_of
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.formats.globs.dialects import GITIGNORE
from memtui.formats.settings import jsonc
from memtui.model import Refused, Rule, Source

KEY = "claudeMdExcludes"


def _escaped(path: str) -> str:
    return re.sub(r"[*?\[{()!+@]", r"[\g<0>]", path).replace("[!]", "!")


class Format(RuleFormat):
    patterns_key, dialect = "paths", GITIGNORE

    def __init__(self, config: Config, known: Collection[Path]) -> None:
        """`known` has the paths of all memory files, which an exclusion mustn't hit by accident."""
        super().__init__(
            {"project": config.view.cwd / FOLDER / "rules", "user": config.user / "rules"}
        )
        self._known = known
        self._known_by_name: dict[str, list[Path]] = {}
        for path in known:
            self._known_by_name.setdefault(path.name, []).append(path)

    def header(self, text: str) -> Header | None:
        return yaml_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        if not source or (source.kind == "rule" and source.scope != "managed"):
            return ("always", "match", "off")
        return ("always", "match") if source.trigger and source.trigger.patterns else ()

    def read(self, text: str) -> Rule:
        texts = tuple(pattern.text for pattern in patterns_of(self.header(text)))
        return Rule("match" if texts else "always", texts)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """A rule with no patterns is the one that always loads."""
        if rule.mode == "always" and {"mode", "patterns"} & {*changed}:
            return {"paths": []}
        return {"paths": list(rule.patterns)} if "patterns" in changed else {}

    def is_enabled(self, source: Source | None, text: str) -> bool:
        return not (source and source.reason.code == "excluded" and source.reason.pattern)

    def switch(self, batch: Batch, path: Path, on: bool, personal: bool = False) -> None:
        if on:
            batch.in_bulk(self._turn_on, path)
        elif personal:
            batch.in_bulk(self._turn_off_personally, path)
        else:
            batch.in_bulk(self._turn_off, path)

    def has_personal_switch(self, path: Path) -> bool:
        return not path.is_relative_to(self.folders["user"])

    def _turn_on(self, batch: Batch, paths: list[Path]) -> None:
        config = Config(batch.view)
        patterns_in: dict[Path, set[str]] = {}
        for path in paths:
            for file, pattern in config.exclusions_of(path):
                others = self._also_hit(pattern, path)
                if others:
                    raise Refused(
                        f"{file} excludes it with {pattern}, which also excludes "
                        f"{others[0].name}; edit that pattern by hand"
                    )
                if file in config.managed:
                    raise Refused(f"{file} is managed, and excludes it with {pattern}")
                patterns_in.setdefault(file, set()).add(pattern)
        for file, patterns in patterns_in.items():
            batch.write(file, jsonc.remove_items(batch.text(file), (KEY,), patterns))

    def _turn_off_personally(self, batch: Batch, paths: list[Path]) -> None:
        self._turn_off(batch, paths, personal=True)

    def _turn_off(self, batch: Batch, paths: list[Path], personal: bool = False) -> None:
        layers = Config(batch.view).settings.layers
        patterns_in: dict[Path, list[str]] = {}
        for path in paths:
            file, pattern = self._exclusion_for(batch, path, personal)
            patterns_in.setdefault(file, []).append(pattern)
        for file, patterns in patterns_in.items():
            text = batch.text(file)
            if text.strip() and file not in layers:
                raise Refused(
                    f"Claude Code ignores {file}, so mend that first; `memtui check` says how"
                )
            listed = set(layers.get(file, {}).get(KEY, ()))
            missing = [pattern for pattern in patterns if pattern not in listed]
            if missing:
                batch.write(file, jsonc.add_items(text, (KEY,), missing))

    def _also_hit(self, pattern: str, path: Path) -> list[Path]:
        name = name_excluded_by(pattern)
        candidates = self._known_by_name.get(name, []) if name else self._known
        return [other for other in candidates if other != path and excludes(pattern, other)]

    def _exclusion_for(self, batch: Batch, path: Path, personal: bool) -> tuple[Path, str]:
        """A project's rule goes off for the team, if a pattern can name it alone in every clone."""
        cwd, absolute = batch.view.cwd, _escaped(path.as_posix())
        if path.is_relative_to(self.folders["user"]):
            return self.folders["user"].with_name("settings.json"), absolute
        portable = "**/" + _escaped("/".join(path.parts[len(cwd.parts) :]))
        if not personal and path.is_relative_to(cwd) and not self._also_hit(portable, path):
            return cwd / FOLDER / "settings.json", portable
        return cwd / FOLDER / "settings.local.json", absolute
