"""Codex's layers of config.toml, and which folders it trusts."""

import tomllib
from pathlib import Path
from typing import Any

from memtui.agents.kit.loading.settings import Settings
from memtui.disk.view import DiskView
from memtui.formats.settings.jsonc import WrongValue, lookup
from memtui.text.lines import BOM

FILE = "config.toml"
_TYPES: dict[tuple[str, ...], type] = {
    ("project_doc_max_bytes",): int,
    ("project_doc_fallback_filenames",): list,
    ("project_root_markers",): list,
    ("developer_instructions",): str,
    ("model_instructions_file",): str,
    ("features", "memories"): bool,
    ("memories", "use_memories"): bool,
}
KEYS = [keys[0] for keys in _TYPES if len(keys) == 1]


def _parse(data: bytes) -> dict[str, Any]:
    try:
        values = tomllib.loads(data.decode().removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it isn't valid TOML ({error})") from None
    for keys, kind in _TYPES.items():
        value = lookup(values, keys, kind())
        items = value if isinstance(value, list) else ()
        if (
            type(value) is not kind
            or not all(isinstance(item, str) for item in items)
            or (isinstance(value, int) and value < 0)
        ):
            raise WrongValue(keys, "has a value of the wrong type")
    if "profile" in values:
        raise WrongValue(["profile"], "may no longer stand at the top level")
    return values


class Config:
    def __init__(self, view: DiskView) -> None:
        self.view, cwd = view, view.cwd
        self.home = view.folder_from("CODEX_HOME", view.home / ".codex")
        self._own = Settings(view, {"user": self.home / FILE}, _parse)
        markers = self._own.find("project_root_markers")[0]
        self.root = view.marked_root(cwd, [".git"] if markers is None else markers)
        self.folders = [f for f in (*cwd.parents[::-1], cwd) if f.is_relative_to(self.root)]
        git_root = view.main_checkout(view.repository)
        self.is_distrusted = self._trust(cwd, git_root) == "untrusted"
        files = {f: f / ".codex" / FILE for f in self.folders if f / ".codex" != self.home}
        trusted = {
            str(f): p for f, p in files.items() if self._trust(f, self.root, git_root) == "trusted"
        }
        self.untrusted_files = [path for path in files.values() if path not in trusted.values()]
        self.settings = Settings(view, {"user": self.home / FILE} | trusted, _parse)

    def _trust(self, *folders: Path) -> str:
        """The first of these that has an entry decides."""
        levels = (self._own.find("projects", str(folder), "trust_level")[0] for folder in folders)
        return next(filter(None, levels), "")
