"""Names for new files."""

import os
import re
from collections.abc import Container
from pathlib import Path

from memtui.disk.view import DiskView
from memtui.model import Refused
from memtui.text.secrets import without_secrets

_MAX_SLUG_LENGTH = 48
_MAX_PART_BYTES = 200
_MAX_PARTS = 16

_WORD = r"[^\W_]+"
_FORBIDDEN_CHARACTER = r'[\x00-\x1f\x7f\\<>:"|?*\ud800-\udfff]'
_WINDOWS_DEVICE = r"(?i)(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)"
_ENDS_IN_DOT_OR_SPACE = r".*[. ]$"


def slug(text: str, joiner: str = "_") -> str:
    """Make a short file name from a text's words, or return "note" if it has none.

    A secret is left out, as nothing could mask it in a name.
    """
    words = re.findall(_WORD, without_secrets(text).lower())
    name = joiner.join(words)[:_MAX_SLUG_LENGTH]
    return name.strip(joiner) or "note"


def find_unused_path(
    view: DiskView, folder: Path, stem: str, ending: str = ".md", taken: Container[str] = ()
) -> Path:
    """Return a free path in the folder, trying `stem`, then `stem-2`, `stem-3` and so on.

    `taken` has further names that count as used, with no ending.
    """
    name = stem
    number = 1
    while True:
        file_name = name + ending
        path = folder / file_name
        if not (view.exists(path) or _is_reserved_on_windows(file_name) or name in taken):
            return path
        number += 1
        name = f"{stem}-{number}"


def resolve_typed_name(
    view: DiskView, folder: Path, name: str, endings: tuple[str, ...] = (".md",)
) -> Path:
    """Return the path in the folder that a typed name stands for.

    A name with none of the endings gets the first. Raises `Refused` if no file can be made there,
    or if the file would lie outside the folder.
    """
    name = name.strip()
    _require_valid_name(name, folder)
    file_name = name
    if not name.endswith(endings):
        file_name += endings[0]
    path = folder / file_name

    if os.name == "nt":
        parts = path.relative_to(folder).parts
        if any(_is_reserved_on_windows(part) for part in parts):
            raise Refused(f"Windows allows no file to be called {name}; choose another name")
    real_parent = view.real(path.parent)
    if not real_parent.is_relative_to(view.real(folder)):
        raise Refused(f"{name} leads out of {folder} by a link, to {real_parent}")
    for parent in path.parents:
        if view.kind(parent) not in ("folder", "absent"):
            raise Refused(f"{parent} is not a folder")
    return path


def _require_valid_name(name: str, folder: Path) -> None:
    """Refuse a name that is empty, leaves the folder, has a forbidden character or is too long."""
    if not name:
        raise Refused("it needs a name")
    parts = name.split("/")
    has_empty_or_dots_part = any(part.strip(". ") == "" for part in parts)
    if has_empty_or_dots_part or name.startswith("~"):
        raise Refused(f"{name} isn't a name inside {folder}")
    forbidden = re.search(_FORBIDDEN_CHARACTER, name)
    if forbidden:
        raise Refused(f"a file's name can't hold {forbidden[0]!r}")
    has_long_part = any(len(part.encode()) > _MAX_PART_BYTES for part in parts)
    if has_long_part or len(parts) > _MAX_PARTS:
        raise Refused("the name is too long")


def _is_reserved_on_windows(name: str) -> bool:
    """Whether Windows allows no file of this name.

    It takes some names for devices, whatever follows a dot, and it drops a last dot or space.
    """
    return bool(re.match(_WINDOWS_DEVICE, name) or re.match(_ENDS_IN_DOT_OR_SPACE, name))
