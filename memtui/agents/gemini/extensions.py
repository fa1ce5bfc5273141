"""Gemini's extensions, and their instruction files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memtui.agents.gemini.config import MAIN, Config, as_strings
from memtui.agents.kit.loading.settings import read_json
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.settings import jsonc
from memtui.model import Reason

_MANIFEST = "gemini-extension.json"
_VALID_NAME = r"[A-Za-z0-9-]+"


class Extension(NamedTuple):
    """One installed extension."""

    name: str
    folder: Path
    file_names: list[str]  # Of its instruction files.
    why_off: Reason | None  # In the start folder.


def list_extensions(config: Config) -> Iterator[Extension]:
    view = config.view
    extensions_folder = config.user_folder / "extensions"
    enablement = read_json(view, extensions_folder / "extension-enablement.json")
    for installed in view.children(extensions_folder):
        folder = _find_source_folder(view, installed)
        manifest = read_json(view, folder / _MANIFEST)
        name = manifest.get("name")
        if not name:
            continue
        overrides = jsonc.lookup(enablement, (str(name), "overrides"))
        why_off = _find_why_rejected(folder / _MANIFEST, manifest)
        if not why_off and not _is_enabled_in(config.cwd, as_strings(overrides)):
            text = f"extension-enablement.json turns the extension {name} off here"
            why_off = Reason("disabled", text, advice=f"Run `gemini extensions enable {name}`")
        file_names = as_strings(manifest.get("contextFileName")) or [MAIN]
        yield Extension(str(name), folder, file_names, why_off)


def _find_why_rejected(file: Path, manifest: dict[str, Any]) -> Reason | None:
    """Return why Gemini rejects an extension for its manifest, or None if it accepts it."""
    if not manifest.get("version"):
        text = "the extension is rejected, as its manifest has no `version`"
        return Reason("settings-ignored", text, file, advice="Give it one")
    if not re.fullmatch(_VALID_NAME, str(manifest["name"])):
        text = "the extension is rejected, as a `name` may have only letters, digits and dashes"
        return Reason("settings-ignored", text, file, advice="Rename it")
    return None


def find_extension_files(config: Config) -> dict[Path, Reason | None]:
    """Map each file that an extension names to why that extension is off here, if it is."""
    why_off_by_file = {}
    for extension in list_extensions(config):
        for file_name in extension.file_names:
            path = normalize_path(extension.folder / file_name)
            if extension.folder in path.parents:
                why_off_by_file[path] = extension.why_off
    return why_off_by_file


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
