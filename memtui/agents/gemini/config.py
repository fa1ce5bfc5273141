"""Gemini's settings, its trust in the start folder, its extensions and its project id."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from memtui.agents.kit.loading.settings import Settings
from memtui.disk.view import DiskView, normal
from memtui.formats.settings import jsonc

MAIN, FOLDER, FILE = "GEMINI.md", ".gemini", "settings.json"


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


class Config:
    def __init__(self, view: DiskView) -> None:
        self.view, self.cwd = view, view.cwd
        self.home = view.folder_from("GEMINI_CLI_HOME", view.home)
        self.user = self.home / FOLDER
        files = {"user": self.user / FILE}
        self.settings = Settings(view, files, self._parse)
        self.distrust = self._why_untrusted()
        if not self.distrust:
            self.settings = Settings(
                view, files | {"project": self.cwd / FOLDER / FILE}, self._parse
            )
        named = _strings(self.settings.find("context", "fileName")[0])
        self.names = list(dict.fromkeys([*named, MAIN]))
        markers = self.settings.find("context", "memoryBoundaryMarkers")[0]
        self._markers = [".git"] if markers is None else _strings(markers)
        self.is_flat = self.settings.find("context", "importFormat")[0] == "flat"

    def _parse(self, data: bytes) -> dict[str, Any]:
        def value(found: re.Match[str]) -> str:
            text = self.view.env.get(found[1] or found[2], found[0])
            return text.replace("\\", "\\\\").replace('"', '\\"')

        return jsonc.loads(re.sub(r"\$(?:\{(\w+)\}|(\w+))", value, data.decode("utf-8", "replace")))

    def _json(self, path: Path) -> dict[str, Any]:
        try:
            return jsonc.loads(self.view.read(path).text)
        except ValueError:
            return {}

    def _why_untrusted(self) -> str:
        if (said := self.view.env.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
            return "" if said == "true" else "GEMINI_CLI_TRUST_WORKSPACE is false"
        if self.settings.find("security", "folderTrust", "enabled")[0] is False:
            return ""
        file = self.user / "trustedFolders.json"
        for key, level in sorted(self._json(file).items(), key=lambda rule: -len(rule[0])):
            folder = self.view.real(self.view.path(key))
            if self.cwd.is_relative_to(folder.parent if level == "TRUST_PARENT" else folder):
                return f"{file.name} distrusts {key}" if level == "DO_NOT_TRUST" else ""
        return "you haven't trusted this folder in Gemini yet"

    def root_of(self, folder: Path) -> Path:
        return self.view.marked_root(folder, self._markers)

    @cached_property
    def workspace(self) -> list[Path]:
        layers = self.settings.layers.values()
        added = (
            name
            for layer in layers
            for name in _strings(jsonc.lookup(layer, ("context", "includeDirectories")))
        )
        paths = (
            self.home / name[2:] if name.startswith("~/") else self.view.path(name)
            for name in added
        )
        return list(dict.fromkeys([self.cwd, *map(self.view.real, paths)]))

    def extension_files(self) -> Iterator[tuple[Path, bool]]:
        """Each with whether its extension is enabled here."""
        top = self.user / "extensions"
        enablement = self._json(top / "extension-enablement.json")
        for folder in self.view.children(top):
            installed = self._json(folder / ".gemini-extension-install.json")
            if installed.get("type") == "link":
                folder = self.view.path(str(installed.get("source")))
            if name := (manifest := self._json(folder / "gemini-extension.json")).get("name"):
                enabled = self._is_enabled(
                    _strings(jsonc.lookup(enablement, (str(name), "overrides")))
                )
                paths = (
                    normal(folder / n) for n in _strings(manifest.get("contextFileName")) or [MAIN]
                )
                yield from ((path, enabled) for path in paths if folder in path.parents)

    def _is_enabled(self, overrides: list[str]) -> bool:
        here = self.cwd.as_posix().strip("/") + "/"
        for override in reversed(overrides):
            folder = override.removeprefix("!").removesuffix("*").strip("/") + "/"
            if here == folder or (override.endswith("*") and here.startswith(folder.lstrip("/"))):
                return not override.startswith("!")
        return True

    @cached_property
    def memory_folder(self) -> Path:
        return self.user / "tmp" / self._project_id() / "memory"

    def _project_id(self) -> str:
        known, here = self._json(self.user / "projects.json").get("projects"), str(self.cwd)
        known = known if isinstance(known, dict) else {}

        def owner(name: str) -> str:
            return self.view.read(self.user / "tmp" / name / ".project_root").text.strip()

        if isinstance(listed := known.get(here), str) and owner(listed) in ("", here):
            return listed
        stem = re.sub(r"[^a-z0-9]+", "-", self.cwd.name.lower()).strip("-") or "project"
        owned = (f.name for f in self.view.children(self.user / "tmp") if owner(f.name) == here)
        names = (f"{stem}-{number}" if number else stem for number in count())
        return next(owned, "") or next(n for n in names if n not in known.values() and not owner(n))
