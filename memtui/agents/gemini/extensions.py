"""Gemini's extensions, and their instruction files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.agents.gemini.config import MAIN, Config, as_strings
from memtui.agents.kit.loading.settings import read_json
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.settings import jsonc


class Extension(NamedTuple):
    """One installed extension."""

    name: str
    folder: Path
    file_names: list[str]  # Of its instruction files.
    is_enabled: bool  # In the start folder.


def list_extensions(config: Config) -> Iterator[Extension]:
    view = config.view
    extensions_folder = config.user_folder / "extensions"
    enablement = read_json(view, extensions_folder / "extension-enablement.json")
    for installed in view.children(extensions_folder):
        folder = _find_source_folder(view, installed)
        manifest = read_json(view, folder / "gemini-extension.json")
        name = manifest.get("name")
        if not name:
            continue
        overrides = jsonc.lookup(enablement, (str(name), "overrides"))
        is_enabled = _is_enabled_in(config.cwd, as_strings(overrides))
        file_names = as_strings(manifest.get("contextFileName")) or [MAIN]
        yield Extension(str(name), folder, file_names, is_enabled)


def find_extension_files(config: Config) -> dict[Path, bool]:
    """Map each file that an extension names to whether that extension is enabled here."""
    enabled_by_file = {}
    for extension in list_extensions(config):
        for file_name in extension.file_names:
            path = normalize_path(extension.folder / file_name)
            if extension.folder in path.parents:
                enabled_by_file[path] = extension.is_enabled
    return enabled_by_file


def _find_source_folder(view: DiskView, installed: Path) -> Path:
    """Return the folder with an extension's files, which is elsewhere for a linked extension."""
    record = read_json(view, installed / ".gemini-extension-install.json")
    if record.get("type") == "link":
        return view.path(str(record.get("source")))
    return installed


def _is_enabled_in(start_folder: Path, overrides: list[str]) -> bool:
    """Whether an extension is on in a folder. It is, unless the last override that fits has a `!`.

    An override names a folder. With a `*` at its end, it covers the folders below that one too.
    """
    here = start_folder.as_posix().strip("/") + "/"
    for override in reversed(overrides):
        folder = override.removeprefix("!").removesuffix("*").strip("/") + "/"
        is_below = here.startswith(folder.lstrip("/"))
        if here == folder or (override.endswith("*") and is_below):
            return not override.startswith("!")
    return True
