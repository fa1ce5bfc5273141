"""Gemini's settings, its trust in the start folder, and its folder for the project's memory."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from memtui.agents.kit.loading.settings import Settings, read_json
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc

MAIN = "GEMINI.md"
FOLDER = ".gemini"
SETTINGS_FILE = "settings.json"

_VARIABLE = r"\$(?:\{(?P<braced>\w+)\}|(?P<bare>\w+))"  # ${NAME} or $NAME


def as_strings(value: object) -> list[str]:
    """Read a setting that is one string or a list of them. Each is trimmed, and blank ones go."""
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


class Config:
    """The settings in force: the user's, and over them the project's if the folder is trusted."""

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.cwd = view.cwd
        self.home = view.folder_from_variable("GEMINI_CLI_HOME", view.home)
        self.user_folder = self.home / FOLDER

        user_file = self.user_folder / SETTINGS_FILE
        self.settings = Settings(view, {"user": user_file}, self._parse_settings)
        self.why_untrusted = self._find_why_untrusted()
        if not self.why_untrusted:
            files = {"user": user_file, "project": self.cwd / FOLDER / SETTINGS_FILE}
            self.settings = Settings(view, files, self._parse_settings)

        extra_names, _ = self.settings.find("context", "fileName")
        self.file_names = list(dict.fromkeys([*as_strings(extra_names), MAIN]))

        markers, _ = self.settings.find("context", "memoryBoundaryMarkers")
        if markers is None:
            markers = [".git"]
        self._root_markers = as_strings(markers)

        import_format, _ = self.settings.find("context", "importFormat")
        self.has_flat_imports = import_format == "flat"

    def _parse_settings(self, data: bytes) -> dict[str, Any]:
        """Parse a settings file, with the environment's variables filled in."""
        text = data.decode("utf-8", "replace")
        return jsonc.loads(re.sub(_VARIABLE, self._expand_variable, text))

    def _expand_variable(self, match: re.Match[str]) -> str:
        """Return a variable's value, escaped for a JSON string. An unset one stays as written."""
        name = match["braced"] or match["bare"]
        value = self.view.env.get(name, match[0])
        return value.replace("\\", "\\\\").replace('"', '\\"')

    def _find_why_untrusted(self) -> str:
        """Say why Gemini doesn't trust the start folder, or return "" if it does."""
        forced = self.view.env.get("GEMINI_CLI_TRUST_WORKSPACE")
        if forced == "true":
            return ""
        if forced == "false":
            return "GEMINI_CLI_TRUST_WORKSPACE is false"
        checks_trust, _ = self.settings.find("security", "folderTrust", "enabled")
        if checks_trust is False:
            return ""

        file = self.user_folder / "trustedFolders.json"
        levels = read_json(self.view, file)  # By folder. Any level but DO_NOT_TRUST trusts it.
        for name in sorted(levels, key=len, reverse=True):  # The longest path decides.
            folder = self.view.real(self.view.path(name))
            if levels[name] == "TRUST_PARENT":
                folder = folder.parent
            if not self.cwd.is_relative_to(folder):
                continue
            if levels[name] == "DO_NOT_TRUST":
                return f"{file.name} distrusts {name}"
            return ""
        return "you haven't trusted this folder in Gemini yet"

    def find_root(self, folder: Path) -> Path:
        """Return the top of the project that a folder is in, which by default is the git root."""
        return self.view.find_marked_root(folder, self._root_markers)

    @cached_property
    def workspace(self) -> list[Path]:
        """The start folder, and the folders that any settings file adds to it."""
        folders = [self.cwd]
        for layer in self.settings.layers.values():
            included = jsonc.lookup(layer, ("context", "includeDirectories"))
            for name in as_strings(included):
                if name.startswith("~/"):
                    folder = self.home / name.removeprefix("~/")
                else:
                    folder = self.view.path(name)
                folders.append(self.view.real(folder))
        return list(dict.fromkeys(folders))

    @cached_property
    def memory_folder(self) -> Path:
        """The folder for this project's private memory."""
        return self.user_folder / "tmp" / self._find_project_id() / "memory"

    def _find_project_id(self) -> str:
        """Return the id that Gemini has given the start folder, or else the one it would give."""
        ids_by_project = read_json(self.view, self.user_folder / "projects.json").get("projects")
        if not isinstance(ids_by_project, dict):
            ids_by_project = {}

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
        marker = self.user_folder / "tmp" / project_id / ".project_root"
        return self.view.read(marker).text.strip()
