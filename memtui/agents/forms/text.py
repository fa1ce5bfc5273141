"""A form is data for the screen, and a function from its values to edits."""

import os
import re
from abc import ABC, abstractmethod
from pathlib import Path

from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.splice import normalized, splice
from memtui.formats.text import line_end
from memtui.model import Field, Refused, Values

BODY = Field("body", "Text", "body")


class Form(ABC):
    title: str
    path: Path | None = None  # None for something new.
    fields: tuple[Field, ...]
    values: Values

    @abstractmethod
    def apply(self, values: Values, batch: Batch) -> Path:
        """Make the edits that these values call for, and return the file that holds the result."""

    def reorder(self, batch: Batch, places: int) -> None:
        """Move it down, or up if negative, among the lines of its file or index."""
        raise Refused("only entries and index lines have an order that can be changed")


class TextForm(Form):
    """A file's whole text."""

    fields = (BODY,)

    def __init__(self, view: DiskView, path: Path) -> None:
        self.title, self.path = path.name, path
        self._file = path
        self.values = {"body": normalized(Batch(view).text(path))}

    def apply(self, values: Values, batch: Batch) -> Path:
        batch.rewrite(self._file, lambda text: splice(text, str(values["body"])))
        return self._file


def with_body(text: str, start: int, body: str) -> str:
    """The text with what follows `start` edited to be `body`."""
    head = text[:start]
    if body and head.endswith("---") and start == len(text):
        head += line_end(text)
    return head + splice(text[start:], body, line_end(text))


def ended(text: str) -> str:
    """A new file's text, with its last line end."""
    return text if text.endswith("\n") or not text else text + "\n"


def one_line(value: object) -> str:
    return " ".join(filter(None, (line.strip() for line in str(value).splitlines())))


def slug(text: str, joiner: str = "_") -> str:
    return joiner.join(re.findall(r"[^\W_]+", text.lower()))[:48].strip(joiner) or "note"


def _is_reserved(name: str) -> bool:
    """Windows takes these for devices, whatever follows a dot, and drops a last dot or space."""
    return bool(re.match(r"(?i)(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)|.*[. ]$", name))


def unused(view: DiskView, folder: Path, stem: str) -> Path:
    path, number = folder / f"{stem}.md", 1
    while view.exists(path) or _is_reserved(path.name):
        number += 1
        path = folder / f"{stem}-{number}.md"
    return path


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
