"""Claude Code's folders and settings, and the git root that some of them hang on."""

import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from memtui.agents.claude import settings_keys
from memtui.agents.claude.denial import Denials
from memtui.agents.kit.loading.settings import Settings
from memtui.disk.view import DiskView, normal
from memtui.formats.globs.dialects import Minimatch
from memtui.formats.globs.names import TooCostly
from memtui.formats.settings import jsonc
from memtui.model import Reason
from memtui.text.encoding import decode

FOLDER = ".claude"
_EXCLUDES = Minimatch(dots=True, base_names=False)
MANAGED = {
    "darwin": Path("/Library/Application Support/ClaudeCode"),
    "win32": Path("C:/Program Files/ClaudeCode"),
}.get(sys.platform, Path("/etc/claude-code"))
_PLUGINS = ("cc-plugin-agents-md@builtin", "agents-md@builtin")


def as_flag(text: str) -> bool | None:
    word = text.strip().lower()
    return word in ("1", "true", "yes", "on") or (
        False if word in ("0", "false", "no", "off") else None
    )


def _parse(data: bytes) -> dict[str, Any]:
    text, encoding = decode(data)
    values = jsonc.loads(text if encoding.bom else data.decode("utf-8", "replace"), comments=False)
    settings_keys.check(values)
    return values


def excludes(pattern: str, path: Path) -> bool:
    try:
        return _EXCLUDES.decide([pattern], path, path)[0]
    except TooCostly:
        return False


def name_excluded_by(pattern: str) -> str:
    """The one file name that a pattern can match. Empty if it may match several."""
    name = pattern.rpartition("/")[2]
    is_plain = re.fullmatch(r"[\w .-]*\w", name) and not re.search(r"^!|[{\\]", pattern)
    return name if is_plain else ""


class Config:
    def __init__(self, view: DiskView) -> None:
        self.view, cwd = view, view.cwd
        self.checkout = view.repository
        self.root = view.main_checkout(self.checkout)
        self.user = view.folder_from("CLAUDE_CONFIG_DIR", view.home / FOLDER)
        if moved := self._own_settings().variable("CLAUDE_CONFIG_DIR")[0]:
            self.user = normal(cwd / moved)
        files = {
            "user": self.user / "settings.json",
            "project": cwd / FOLDER / "settings.json",
            "local": cwd / FOLDER / "settings.local.json",
        }
        if self.root != cwd:
            files["root"] = self.root / FOLDER / "settings.local.json"
        drop_ins = (p for p in view.children(MANAGED / "managed-settings.d") if p.suffix == ".json")
        self.managed = [MANAGED / "managed-settings.json", *drop_ins]
        self.settings = Settings(view, files, _parse, self.managed)
        self.denials = Denials(view, self.settings.layers, self.user)
        self.disabled_by = self._disabling_variable()
        user = self.settings.layers.get(files["user"])
        modes = (
            jsonc.lookup(user, ("pluginConfigs", p, "options", "instructionFiles"))
            for p in _PLUGINS
        )
        self.mode = next(filter(None, modes), "")
        self.plugin_off = any(self.settings.find("enabledPlugins", p)[0] is False for p in _PLUGINS)

    def _own_settings(self) -> Settings:
        """Some variables count in the user's settings, and never in a project's."""
        return Settings(self.view, {"user": self.user / "settings.json"}, _parse)

    def _disabling_variable(self) -> str:
        own = self._own_settings()
        readers = {
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": self.settings,
            "CLAUDE_CODE_SIMPLE": own,
            "CLAUDE_CODE_SAFE_MODE": own,
        }
        return next((n for n, read in readers.items() if as_flag(read.variable(n)[0] or "")), "")

    @cached_property
    def outside_approved(self) -> bool:
        folder = self.user if self.view.env.get("CLAUDE_CONFIG_DIR") else self.view.home
        try:
            state = jsonc.loads(self.view.read(folder / ".claude.json").text, comments=False)
        except ValueError:
            return False
        keys = ("projects", self.root.as_posix(), "hasClaudeMdExternalIncludesApproved")
        return bool(jsonc.lookup(state, keys))

    @cached_property
    def added_folders(self) -> list[Path]:
        """Those given with `--add-dir`."""
        given = self.view.environment.options.get("add-dir", "")
        return [self.view.real(self.view.path(name)) for name in given.split(os.pathsep) if name]

    @cached_property
    def readable_folders(self) -> list[Path]:
        keys, layers = ("permissions", "additionalDirectories"), self.settings.layers.values()
        listed = (item for layer in layers for item in jsonc.lookup(layer, keys, ()))
        return [self.view.cwd, *self.added_folders, *(self.view.path(str(item)) for item in listed)]

    def dead_exclusions(self, paths: list[Path]) -> Iterator[Reason]:
        """Excludes are tried on absolute paths, so a relative one never matches."""
        for file, layer in self.settings.layers.items():
            for pattern in layer.get("claudeMdExcludes", ()):
                if pattern.startswith(("/", "**", "{", "!")) or Path(pattern).is_absolute():
                    continue
                meant = "**/" + pattern.removeprefix("./").removeprefix("~/")
                line = jsonc.line_of(self.view.read(file).text, "claudeMdExcludes", pattern)
                text = (
                    f"{pattern} excludes nothing, as it is tried on absolute paths: write {meant}"
                )
                is_harmless = not any(excludes(meant, path) for path in paths)
                reason = Reason("dead-exclude", text, file, line, minor=is_harmless)
                yield reason._replace(pattern=pattern, right_pattern=meant)

    @cached_property
    def _exclusions_by_name(self) -> dict[str, list[tuple[Path, str]]]:
        """So that a file isn't tried on each of the hundreds of patterns that name other files."""
        found: dict[str, list[tuple[Path, str]]] = {}
        for file, layer in self.settings.layers.items():
            for pattern in layer.get("claudeMdExcludes", ()):
                found.setdefault(name_excluded_by(pattern), []).append((file, pattern))
        return found

    def exclusions_of(self, path: Path) -> Iterator[tuple[Path, str]]:
        """Each pattern that excludes a file, with the settings file that has it."""
        real = self.view.real(path)
        for name in dict.fromkeys(("", path.name, real.name)):
            for file, pattern in self._exclusions_by_name.get(name, ()):
                if excludes(pattern, path) or excludes(pattern, real):
                    yield file, pattern

    def exclusion(self, path: Path) -> Reason | None:
        for file, pattern in self.exclusions_of(path):
            line = jsonc.line_of(self.view.read(file).text, "claudeMdExcludes", pattern)
            text = f"`claudeMdExcludes` has {pattern}"
            return Reason("excluded", text, file, line, pattern=pattern)
        return None
