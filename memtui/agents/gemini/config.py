"""Gemini's settings, its workspace, and its folder for the project's memory."""

import os
import re
import sys
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from memtui.agents.gemini.trust import TRUST_VARIABLE, find_trust
from memtui.agents.gemini.variables import Variables
from memtui.agents.kit.loading.settings import Settings, read_json
from memtui.disk.reading import find_unprotected
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source, State

MAIN = "GEMINI.md"
FOLDER = ".gemini"
SETTINGS_FILE = "settings.json"
OWNER_FILE = ".project_root"  # In a project's folder. It holds the project's path.
HOME_VARIABLE = "GEMINI_CLI_HOME"

_SYSTEM_BY_PLATFORM = {
    "darwin": Path("/Library/Application Support/GeminiCli"),
    "win32": Path("C:/ProgramData/gemini-cli"),
}
SYSTEM_FOLDER = _SYSTEM_BY_PLATFORM.get(sys.platform, Path("/etc/gemini-cli"))
_IDE_VARIABLE = "GEMINI_CLI_IDE_WORKSPACE_PATH"


class AddedFolder(NamedTuple):
    """A folder that is part of the workspace, beside the start folder."""

    path: Path
    added_by: str  # A setting, a variable or a flag.
    file: Path | None = None  # The settings that name it.


def as_strings(value: object) -> list[str]:
    """Read a setting that is one string or a list of them. Each is trimmed, and blank ones go."""
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


class Config:
    """The settings in force: the system's defaults, the user's, the project's and the system's.

    The project's count only if the folder is trusted.
    """

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.cwd = view.cwd
        self.home = view.folder_from_variable(HOME_VARIABLE, view.home)
        self.user_folder = self.home / FOLDER
        self.refused_files: list[Source] = []
        self._system_files = self._find_system_files()

        self.variables = Variables(view, self.home, reads_project_files=False)
        self.settings = self._read_settings(with_project=False)
        self.trust = find_trust(view, self.user_folder, self.settings, self.variables)
        if not self.trust.why_not:
            self.variables = Variables(view, self.home, reads_project_files=True)
            self.settings = self._read_settings(with_project=True)
            # A project's .env can take trust away, though it can't give it.
            if self.variables.get(TRUST_VARIABLE) == "false":
                self.trust = find_trust(view, self.user_folder, self.settings, self.variables)

        extra_names, _ = self.settings.find("context", "fileName")
        self.file_names = list(dict.fromkeys([*as_strings(extra_names), MAIN]))

        markers, _ = self.settings.find("context", "memoryBoundaryMarkers")
        if markers is None:
            markers = [".git"]
        self._root_markers = as_strings(markers)

        import_format, _ = self.settings.find("context", "importFormat")
        self.has_flat_imports = import_format == "flat"

    def _find_system_files(self) -> dict[str, Path]:
        """Return the system's two settings files by scope, less any that isn't root's alone."""
        view = self.view
        usual_file = SYSTEM_FOLDER / SETTINGS_FILE
        settings = view.folder_from_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH", usual_file)
        beside = settings.with_name("system-defaults.json") if settings.name else settings
        defaults = view.folder_from_variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", beside)
        files = {}
        for scope, path in {"defaults": defaults, "system": settings}.items():
            if not view.is_file(path):
                continue
            unprotected = find_unprotected(view.real(path))
            if not unprotected:
                files[scope] = path
                continue
            text = f"it is ignored whole: others than root may change {unprotected}"
            advice = "Let only root own and write the file, and each folder above it"
            reason = Reason("settings-ignored", text, path, advice=advice)
            self.refused_files.append(Source(path, "system", "record", State.SKIPPED, reason))
        return files

    def _read_settings(self, with_project: bool) -> Settings:
        """Read the settings files, weakest first."""
        files = self._system_files.copy()
        strongest = files.pop("system", None)
        files["user"] = self.user_folder / SETTINGS_FILE
        if with_project:
            files["project"] = self.cwd / FOLDER / SETTINGS_FILE
        return Settings(self.view, files, self._parse_settings, [strongest] if strongest else [])

    def _parse_settings(self, data: bytes) -> dict[str, Any]:
        return jsonc.loads(self.variables.fill_in(data.decode("utf-8", "replace")))

    def find_root(self, folder: Path) -> Path:
        """Return the top of the project that a folder is in, which by default is the git root."""
        return self.view.find_marked_root(folder, self._root_markers)

    @cached_property
    def added_folders(self) -> list[AddedFolder]:
        """The folders that the settings, the command line and the editor add to the workspace."""
        folders = []
        for file, layer in self.settings.layers.items():
            for name in as_strings(jsonc.lookup(layer, ("context", "includeDirectories"))):
                folders.append(AddedFolder(self._resolve(name), "`includeDirectories`", file))
        listed = {
            "--add-dir": self.view.environment.options.get("add-dir", ""),
            self.variables.describe(_IDE_VARIABLE): self.variables.get(_IDE_VARIABLE) or "",
        }
        for added_by, names in listed.items():
            for name in as_strings(names.split(os.pathsep)):
                folders.append(AddedFolder(self._resolve(name), added_by))
        return folders

    def _resolve(self, name: str) -> Path:
        """Return the real path of a folder that is named from the start folder or from `~/`."""
        if name.startswith("~/"):
            return self.view.real(self.home / name.removeprefix("~/"))
        return self.view.real(self.view.path(name))

    @cached_property
    def workspace(self) -> list[Path]:
        """The start folder, and the folders that are added to it."""
        added = [folder.path for folder in self.added_folders]
        return list(dict.fromkeys([self.cwd, *added]))

    @cached_property
    def memory_folder(self) -> Path:
        """The folder for this project's private memory."""
        return self.user_folder / "tmp" / self._find_project_id() / "memory"

    def _find_project_id(self) -> str:
        """Return the id that Gemini has given the start folder, or else the one it would give."""
        ids_by_project = read_project_ids(self.view, self.user_folder)
        project = str(self.cwd)
        listed_id = ids_by_project.get(project)
        if isinstance(listed_id, str) and self._read_owner(listed_id) in ("", project):
            return listed_id
        for folder in self.view.children(self.user_folder / "tmp"):
            if self._read_owner(folder.name) == project:
                return folder.name
        return self._make_project_id(taken=list(ids_by_project.values()))

    def _make_project_id(self, taken: list[object]) -> str:
        """Make an id from the start folder's name, with a number after it if that is in use."""
        stem = re.sub(r"[^a-z0-9]+", "-", self.cwd.name.lower()).strip("-") or "project"
        project_id = stem
        number = 0
        while project_id in taken or self._read_owner(project_id):
            number += 1
            project_id = f"{stem}-{number}"
        return project_id

    def _read_owner(self, project_id: str) -> str:
        """Return the path of the project that has claimed this id, or "" if none has."""
        marker = self.user_folder / "tmp" / project_id / OWNER_FILE
        return self.view.read(marker).text.strip()


def read_project_ids(view: DiskView, user_folder: Path) -> dict[str, object]:
    """Return the id that `projects.json` gives each project, by the project's path."""
    ids_by_project = read_json(view, user_folder / "projects.json").get("projects")
    if not isinstance(ids_by_project, dict):
        return {}
    return ids_by_project
