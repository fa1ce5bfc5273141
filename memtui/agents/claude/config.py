"""Claude Code's folders and settings, and the git root that some of them hang on."""

from functools import cached_property
from pathlib import Path
from typing import Any

from memtui.agents.kit.settings import Settings
from memtui.disk.view import DiskView, normal
from memtui.formats import jsonc
from memtui.formats.encoding import decode
from memtui.formats.globs.dialects import Minimatch
from memtui.formats.globs.names import TooCostly
from memtui.model import Reason

FOLDER = ".claude"
_EXCLUDES = Minimatch(dots=True, base_names=False)
_TYPES = {"autoMemoryEnabled": bool, "autoMemoryDirectory": str, "claudeMdExcludes": list}


def as_flag(text: str) -> bool | None:
    word = text.strip().lower()
    return word in ("1", "true", "yes", "on") or (
        False if word in ("0", "false", "no", "off") else None
    )


def _parse(data: bytes) -> dict[str, Any]:
    text, encoding = decode(data)
    values = jsonc.loads(text if encoding.bom else data.decode("utf-8", "replace"), comments=False)
    for key, wanted in _TYPES.items():
        if not isinstance(values.get(key, wanted()), wanted):
            raise ValueError(f"`{key}` has a value of the wrong type")
    if not all(isinstance(item, str) for item in values.get("claudeMdExcludes", ())):
        raise ValueError("`claudeMdExcludes` has an item that isn't text")
    return values


class Config:
    def __init__(self, view: DiskView) -> None:
        self.view, cwd = view, view.cwd
        self.user = view.folder_from("CLAUDE_CONFIG_DIR", view.home / FOLDER)
        self.checkout = view.repository
        self.root = self._main_checkout()
        files = {
            "user": self.user / "settings.json",
            "project": cwd / FOLDER / "settings.json",
            "local": cwd / FOLDER / "settings.local.json",
        }
        if self.root != cwd:
            files["root"] = self.root / FOLDER / "settings.local.json"
        self.settings = Settings(view, files, _parse)
        self.disabled = as_flag(self.settings.variable("CLAUDE_CODE_DISABLE_CLAUDE_MDS")[0] or "")
        user = self.settings.layers.get(files["user"])
        plugins = ("cc-plugin-agents-md@builtin", "agents-md@builtin")
        modes = (
            jsonc.lookup(user, ("pluginConfigs", p, "options", "instructionFiles")) for p in plugins
        )
        self.mode = next(filter(None, modes), "")

    def _main_checkout(self) -> Path:
        """A worktree's `.git` is a file that leads, by way of `commondir`, to the main one."""
        pointer = self.view.read(self.checkout / ".git").text.strip()
        if not pointer.startswith("gitdir:"):
            return self.checkout
        own = normal(self.checkout / pointer.removeprefix("gitdir:").strip())
        common = self.view.read(own / "commondir").text.strip()
        shared = self.view.real(normal(own / common))
        return self.checkout if not common else shared.parent if shared.name == ".git" else shared

    @cached_property
    def outside_approved(self) -> bool:
        folder = self.user if self.view.env.get("CLAUDE_CONFIG_DIR") else self.view.home
        try:
            state = jsonc.loads(self.view.read(folder / ".claude.json").text, comments=False)
        except ValueError:
            return False
        keys = ("projects", self.root.as_posix(), "hasClaudeMdExternalIncludesApproved")
        return bool(jsonc.lookup(state, keys))

    def additional_folders(self) -> list[Path]:
        found = []
        for layer in self.settings.layers.values():
            listed = jsonc.lookup(layer, ("permissions", "additionalDirectories"))
            found += (
                [self.view.path(str(item)) for item in listed] if isinstance(listed, list) else []
            )
        return found

    def exclusion(self, path: Path) -> Reason | None:
        for file, layer in self.settings.layers.items():
            for pattern in layer.get("claudeMdExcludes", ()):
                try:
                    names = (path, self.view.real(path))
                    if any(_EXCLUDES.decide([pattern], name, name)[0] for name in names):
                        return Reason("excluded", f"`claudeMdExcludes` has {pattern}", file)
                except TooCostly:
                    continue
        return None
