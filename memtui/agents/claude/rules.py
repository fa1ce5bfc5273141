"""Claude Code's rules have one key, `paths`, and are turned off in the settings."""

import re
from collections.abc import Collection
from pathlib import Path

from memtui.agents.api import RuleFormat
from memtui.agents.claude.config import FOLDER, Config, excludes
from memtui.agents.claude.document import patterns
from memtui.disk.batch import Batch
from memtui.formats import jsonc, yaml_header
from memtui.formats.frontmatter import Header, Value
from memtui.formats.globs.dialects import GITIGNORE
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

    def header(self, text: str) -> Header | None:
        return yaml_header.read(text)

    def types(self, source: Source | None) -> tuple[str, ...]:
        if not source or (source.kind == "rule" and source.scope != "managed"):
            return ("always", "match", "off")
        return ("always", "match") if source.trigger and source.trigger.patterns else ()

    def read(self, text: str) -> Rule:
        texts = tuple(pattern.text for pattern in patterns(self.header(text)))
        return Rule("match" if texts else "always", texts)

    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """A rule with no patterns is the one that always loads."""
        if rule.mode == "always" and {"mode", "patterns"} & {*changed}:
            return {"paths": []}
        return {"paths": list(rule.patterns)} if "patterns" in changed else {}

    def is_enabled(self, source: Source | None, text: str) -> bool:
        return not (source and source.reason.code == "excluded" and source.reason.subject)

    def switch(self, batch: Batch, path: Path, on: bool) -> None:
        while on and (reason := Config(batch.view).exclusion(path)) and reason.path:
            if others := self._also_hit(reason.subject, path):
                raise Refused(
                    f"{reason.path} excludes it with {reason.subject}, which also excludes "
                    f"{others[0].name}; edit that pattern by hand"
                )
            _edit_list(batch, reason.path, reason.subject, add=False)
        if not on:
            _edit_list(batch, *self._exclusion_for(batch, path), add=True)

    def _also_hit(self, pattern: str, path: Path) -> list[Path]:
        return [other for other in self._known if other != path and excludes(pattern, other)]

    def _exclusion_for(self, batch: Batch, path: Path) -> tuple[Path, str]:
        """A project's rule goes off for the team, if a pattern can name it alone in every clone."""
        cwd, absolute = batch.view.cwd, _escaped(path.as_posix())
        if path.is_relative_to(self.folders["user"]):
            return self.folders["user"].with_name("settings.json"), absolute
        portable = "**/" + _escaped("/".join(path.parts[len(cwd.parts) :]))
        if path.is_relative_to(cwd) and not self._also_hit(portable, path):
            return cwd / FOLDER / "settings.json", portable
        return cwd / FOLDER / "settings.local.json", absolute


def _edit_list(batch: Batch, file: Path, pattern: str, add: bool) -> None:
    config, text = Config(batch.view), batch.text(file)
    if file in config.managed:
        raise Refused(f"{file} is managed, and excludes it with {pattern}")
    if text.strip() and file not in config.settings.layers:
        raise Refused(f"Claude Code ignores {file}, so mend that first; `memtui check` says how")
    if not add:
        batch.write(file, jsonc.remove_items(text, (KEY,), [pattern]))
    elif pattern not in config.settings.layers.get(file, {}).get(KEY, ()):
        batch.write(file, jsonc.add_items(text, (KEY,), [pattern]))
