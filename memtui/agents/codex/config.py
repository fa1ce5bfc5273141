"""Codex's layers of config.toml, and which folders it trusts."""

import os
from pathlib import Path
from typing import Any

from memtui.agents.kit.loading.settings import Settings
from memtui.disk.view import DiskView
from memtui.formats.settings.jsonc import WrongValue, lookup
from memtui.text.lines import BOM
from memtui.text.lookalikes import describe_syntax_fault

FOLDER = ".codex"
CONFIG_FILE = "config.toml"
DEFAULT_MAX_BYTES = 32_768
HOME_VARIABLE = "CODEX_HOME"
SYSTEM_FOLDER = Path("C:/ProgramData/OpenAI/Codex" if os.name == "nt" else "/etc/codex")

_SETTING_TYPES: dict[tuple[str, ...], type] = {
    ("project_doc_max_bytes",): int,
    ("project_doc_fallback_filenames",): list,
    ("project_root_markers",): list,
    ("developer_instructions",): str,
    ("instructions",): str,
    ("model_instructions_file",): str,
    ("model_context_window",): int,
    ("features", "memories"): bool,
    ("features", "memory_tool"): bool,
    ("features", "omit_skill_descriptions"): bool,
    ("skills", "max_context_tokens"): int,
    ("memories", "use_memories"): bool,
}
TOP_LEVEL_KEYS = [keys[0] for keys in _SETTING_TYPES if len(keys) == 1]


class Config:
    """The settings in force: the system's, the user's, and those of each trusted project folder."""

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.home = view.folder_from_variable(HOME_VARIABLE, view.home / FOLDER)
        if view.env.get(HOME_VARIABLE):
            self.home = view.real(self.home)
        self.user_file = self.home / CONFIG_FILE
        machine_files = {"system": SYSTEM_FOLDER / CONFIG_FILE, "user": self.user_file}
        self._user_settings = Settings(view, machine_files, _parse_user_settings)

        self.root = self._find_project_root()
        from_top = [*reversed(view.cwd.parents), view.cwd]
        self.project_folders = [folder for folder in from_top if folder.is_relative_to(self.root)]

        git_root = view.main_checkout(view.repository)
        self.distrusted_folder = self._find_distrusted(view.cwd, git_root)

        project_files = {}
        self.untrusted_files: list[Path] = []
        for folder in self.project_folders:
            if folder / FOLDER == self.home:
                continue
            file = folder / FOLDER / CONFIG_FILE
            if self._find_trust_level(folder, self.root, git_root) == "trusted":
                project_files[str(folder)] = file
            else:
                self.untrusted_files.append(file)
        self.settings = self._user_settings.with_stronger(project_files, _parse_settings)

    def _find_project_root(self) -> Path:
        """Return the nearest folder that holds a root marker, which by default is `.git`."""
        markers, _ = self._user_settings.find("project_root_markers")
        if markers is None:
            markers = [".git"]
        return self.view.find_marked_root(self.view.cwd, markers)

    def _find_distrusted(self, *folders: Path) -> Path | None:
        """Return the first of these folders that has an entry, if that says `untrusted`."""
        for folder in folders:
            _, file = self._user_settings.find("projects", str(folder))
            if file:
                return folder if self._find_trust_level(folder) == "untrusted" else None
        return None

    def _find_trust_level(self, *folders: Path) -> Any:
        """Return the trust level of the first of these folders that has one, or "" if none has."""
        for folder in folders:
            level, _ = self._user_settings.find("projects", str(folder), "trust_level")
            if level:
                return level
        return ""

    @property
    def max_project_bytes(self) -> int:
        """How many bytes are sent of all the project's files together."""
        max_bytes, _ = self.settings.find("project_doc_max_bytes")
        if max_bytes is None:
            return DEFAULT_MAX_BYTES
        return int(max_bytes)


def bears_on_loading(text: str) -> bool:
    """Whether a config.toml names any setting that changes what is sent."""
    return any(keys[-1] in text for keys in _SETTING_TYPES)


def _parse_user_settings(data: bytes) -> dict[str, Any]:
    """Parse a config.toml that isn't a project's, in which two more faults stop Codex."""
    values = _parse_settings(data)
    if "profile" in values:
        raise WrongValue(["profile"], "may no longer stand at the top level")
    projects = values.get("projects")
    if isinstance(projects, dict):
        for entry in projects.values():
            if lookup(entry, ["trust_level"]) not in (None, "trusted", "untrusted"):
                raise WrongValue(["trust_level"], 'must be "trusted" or "untrusted"')
    return values


def _parse_settings(data: bytes) -> dict[str, Any]:
    """Parse a config.toml. Raises `ValueError` for a fault that stops Codex from starting."""
    import tomli  # Unlike `tomllib`, it reads TOML 1.1, as Codex does.

    try:
        values = tomli.loads(data.decode().removeprefix(BOM))
    except tomli.TOMLDecodeError as error:
        cause = describe_syntax_fault(error.doc, error.pos, error.msg)
        place = f"at line {error.lineno}, column {error.colno}"
        raise ValueError(f"it isn't valid TOML ({cause} ({place}))") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it isn't valid TOML ({error})") from None
    for keys, wanted_type in _SETTING_TYPES.items():
        value = lookup(values, keys)
        if value is not None and not _is_valid(value, wanted_type):
            raise WrongValue(keys, "has a value of the wrong type")
    _check_skill_settings(values)
    return values


def _check_skill_settings(values: dict[str, Any]) -> None:
    """Raise `WrongValue` for a budget of nothing, or an entry that isn't on or off."""
    if lookup(values, ("skills", "max_context_tokens")) == 0:
        raise WrongValue(["skills", "max_context_tokens"], "must be above zero")
    entries = lookup(values, ("skills", "config"), [])
    if not isinstance(entries, list):
        raise WrongValue(["skills", "config"], "must be a list of tables")
    for entry in entries:
        if not isinstance(lookup(entry, ["enabled"]), bool):
            raise WrongValue(
                ["skills", "config"], "needs `enabled = true` or `false` in each entry"
            )


def _is_valid(value: object, wanted_type: type) -> bool:
    """Whether a value has this type. A list must hold only text, and a number can't be negative."""
    if type(value) is not wanted_type:
        return False
    if isinstance(value, list):
        return all(isinstance(item, str) for item in value)
    if isinstance(value, int):
        return value >= 0
    return True
