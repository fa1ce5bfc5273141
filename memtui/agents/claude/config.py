"""Claude Code's folders and settings, and the git root that some of them hang on."""

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from memtui.agents.claude.denial import Denials
from memtui.agents.claude.exclusion import Exclusions
from memtui.agents.claude.settings_keys import check_settings
from memtui.agents.kit.loading.settings import Settings
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.settings import jsonc
from memtui.text.encoding import decode

FOLDER = ".claude"
MAIN = "CLAUDE.md"
LOCAL = "CLAUDE.local.md"
AGENTS_MD = "AGENTS.md"

_MANAGED_BY_PLATFORM = {
    "darwin": Path("/Library/Application Support/ClaudeCode"),
    "win32": Path("C:/Program Files/ClaudeCode"),
}
# The folder for the files that an organisation sets for all of its users.
MANAGED = _MANAGED_BY_PLATFORM.get(sys.platform, Path("/etc/claude-code"))

# The names of the built-in plugin that reads AGENTS.md.
_AGENTS_MD_PLUGINS = ("cc-plugin-agents-md@builtin", "agents-md@builtin")


def parse_flag(text: str) -> bool | None:
    """Read a variable's value as on or off. Return None if it says neither."""
    word = text.strip().lower()
    if word in ("1", "true", "yes", "on"):
        return True
    if word in ("0", "false", "no", "off"):
        return False
    return None


def is_variable_on(settings: Settings, name: str) -> bool:
    """Whether a variable is turned on, by these settings' `env` or else by the environment."""
    value, _ = settings.variable(name)
    return parse_flag(value or "") is True


def _parse_settings(data: bytes) -> dict[str, Any]:
    """Parse a settings file. Raises `ValueError` for one that Claude Code ignores whole."""
    text, encoding = decode(data)
    if not encoding.bom:
        text = data.decode("utf-8", "replace")
    values = jsonc.loads(text, comments=False)
    check_settings(values)
    return values


class Config:
    """Where Claude Code's files are, and what its settings say about loading them."""

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.checkout = view.repository
        self.main_checkout = view.main_checkout(self.checkout)  # It differs in a worktree.
        self.user_folder = self._find_user_folder()
        self.user_file = self.user_folder / "settings.json"
        self.managed_folder = MANAGED
        self.managed_files = self._list_managed_files()

        files = self._list_settings_files()
        self.settings = Settings(view, files, _parse_settings, self.managed_files)
        self.denials = Denials(view, self.settings.layers, self.user_folder)
        self.exclusions = Exclusions(view, self.settings.layers)
        self.bare_mode_variable = self._find_bare_mode_variable()
        self.disabling_variable = self._find_disabling_variable()
        self.instruction_files_mode = self._find_instruction_files_mode()

    def _find_user_folder(self) -> Path:
        """Return `~/.claude`, or where the environment or the user's settings have moved it."""
        view = self.view
        folder = view.folder_from_variable("CLAUDE_CONFIG_DIR", view.home / FOLDER)
        user_settings = self._read_user_settings(folder)
        moved_to, _ = user_settings.variable("CLAUDE_CONFIG_DIR")
        if moved_to:
            return normalize_path(view.cwd / moved_to)
        return folder

    def _read_user_settings(self, user_folder: Path) -> Settings:
        """Read the user's settings alone. Some variables count there, and never in a project's."""
        return Settings(self.view, {"user": user_folder / "settings.json"}, _parse_settings)

    def _list_settings_files(self) -> dict[str, Path]:
        """Return the settings files that aren't managed, by scope and weakest first."""
        cwd = self.view.cwd
        files = {
            "user": self.user_file,
            "project": cwd / FOLDER / "settings.json",
            "local": cwd / FOLDER / "settings.local.json",
        }
        if self.main_checkout != cwd:
            files["root"] = self.main_checkout / FOLDER / "settings.local.json"
        return files

    def _list_managed_files(self) -> list[Path]:
        """Return the organisation's settings files, weakest first."""
        files = [self.managed_folder / "managed-settings.json"]
        for path in self.view.children(self.managed_folder / "managed-settings.d"):
            if path.suffix == ".json":
                files.append(path)
        return files

    def _find_disabling_variable(self) -> str:
        """Return the name of a variable that turns every memory file off, or "" if none is on."""
        if is_variable_on(self.settings, "CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            return "CLAUDE_CODE_DISABLE_CLAUDE_MDS"
        return self.bare_mode_variable

    def _find_bare_mode_variable(self) -> str:
        """Return the name of a variable that turns skills off too, or "" if none is on."""
        user_settings = self._read_user_settings(self.user_folder)
        for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
            if is_variable_on(user_settings, name):
                return name
        return ""

    def _find_instruction_files_mode(self) -> Any:
        """Return the user's `instructionFiles`, which says which main files load, or else ""."""
        user_layer = self.settings.layers.get(self.user_file)
        for plugin in _AGENTS_MD_PLUGINS:
            keys = ("pluginConfigs", plugin, "options", "instructionFiles")
            mode = jsonc.lookup(user_layer, keys)
            if mode:
                return mode
        return ""

    @cached_property
    def is_agents_md_plugin_off(self) -> bool:
        for plugin in _AGENTS_MD_PLUGINS:
            is_enabled, _ = self.settings.find("enabledPlugins", plugin)
            if is_enabled is False:
                return True
        return False

    @cached_property
    def state(self) -> dict[str, Any]:
        """What Claude Code notes down for itself, in `.claude.json`."""
        state_folder = self.view.home
        if self.view.env.get("CLAUDE_CONFIG_DIR"):
            state_folder = self.user_folder
        try:
            return jsonc.loads(self.view.read(state_folder / ".claude.json").text, comments=False)
        except ValueError:
            return {}

    @cached_property
    def allows_outside_imports(self) -> bool:
        """Whether the user has approved this project's imports from outside the start folder."""
        keys = ("projects", self.main_checkout.as_posix(), "hasClaudeMdExternalIncludesApproved")
        return bool(jsonc.lookup(self.state, keys))

    @cached_property
    def added_folders(self) -> list[Path]:
        """The folders that are given with `--add-dir`."""
        names = self.view.environment.options.get("add-dir", "").split(os.pathsep)
        return [self.view.real(self.view.path(name)) for name in names if name]

    @cached_property
    def readable_folders(self) -> list[Path]:
        """The folders that tools may touch: the start folder, and any that were added to it."""
        folders = [self.view.cwd, *self.added_folders]
        for layer in self.settings.layers.values():
            for name in jsonc.lookup(layer, ("permissions", "additionalDirectories"), ()):
                folders.append(self.view.path(str(name)))
        return folders
