"""Names for new files."""

import os
import re
from collections.abc import Container
from pathlib import Path

from memtui.disk.view import DiskView
from memtui.model import Refused
from memtui.text.secrets import without_secrets


def slug(text: str, joiner: str = "_") -> str:
    """A file's name from some words. A secret is left out, as nothing could mask it there."""
    words = re.findall(r"[^\W_]+", without_secrets(text).lower())
    return joiner.join(words)[:48].strip(joiner) or "note"


def _is_reserved(name: str) -> bool:
    """Windows takes these for devices, whatever follows a dot, and drops a last dot or space."""
    return bool(re.match(r"(?i)(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)|.*[. ]$", name))


def unused(
    view: DiskView, folder: Path, stem: str, ending: str = ".md", taken: Container[str] = ()
) -> Path:
    """`taken` has names that count as used, with no ending."""
    name, number = stem, 1
    while view.exists(folder / (name + ending)) or _is_reserved(name + ending) or name in taken:
        number += 1
        name = f"{stem}-{number}"
    return folder / (name + ending)


def inside(view: DiskView, folder: Path, name: str, endings: tuple[str, ...] = (".md",)) -> Path:
    """The file that a typed name stands for. It can't lie outside the folder."""
    name = name.strip()
    if not name:
        raise Refused("it needs a name")
    parts = name.split("/")
    if any(part.strip(". ") == "" for part in parts) or name.startswith("~"):
        raise Refused(f"{name} isn't a name inside {folder}")
    if bad := re.search(r'[\x00-\x1f\x7f\\<>:"|?*\ud800-\udfff]', name):
        raise Refused(f"a file's name can't hold {bad[0]!r}")
    if any(len(part.encode()) > 200 for part in parts) or len(parts) > 16:
        raise Refused("the name is too long")
    path = folder / (name if name.endswith(endings) else name + endings[0])
    if os.name == "nt" and any(map(_is_reserved, path.relative_to(folder).parts)):
        raise Refused(f"Windows allows no file to be called {name}; choose another name")
    if not view.real(path.parent).is_relative_to(view.real(folder)):
        raise Refused(f"{name} leads out of {folder} by a link, to {view.real(path.parent)}")
    if blocker := next((p for p in path.parents if view.kind(p) not in ("folder", "absent")), None):
        raise Refused(f"{blocker} is not a folder")
    return path
