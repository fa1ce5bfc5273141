"""Files in the syntax of `.gitignore`, by which an agent refuses to read a path."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.disk.view import DiskView
from memtui.model import Reason

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class IgnoreFile(NamedTuple):
    path: Path
    base: Path  # The folder that its patterns start from.


class IgnoringLine(NamedTuple):
    """The line of an ignore file that hides a path."""

    file: Path
    number: int
    pattern: str


@lru_cache(maxsize=256)
def _parse_line_by_line(text: str) -> list[tuple[int, str, "GitIgnoreSpec"]]:
    """Return the number, the text and the parsed form of each line with a pattern, last first."""
    from memtui.disk.files import parse_gitignore

    lines = []
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if line.strip() and not line.startswith("#"):
            lines.append((number, line.strip(), parse_gitignore(line.removeprefix("!"))))
    return lines[::-1]


def find_ignoring_line(
    view: DiskView, files: Sequence[IgnoreFile], path: Path, ignores_case: bool = False
) -> IgnoringLine | None:
    """Return the line that hides a path, if one does. `files` has the strongest first.

    Folders are judged from the top down, so no `!` brings back what lies in a hidden one.
    """
    present = [file for file in files if view.is_file(file.path)]
    for candidate in (*reversed(path.parents), path):
        is_folder = candidate != path or view.kind(path) == "folder"
        line = _find_deciding_line(view, present, candidate, is_folder, ignores_case)
        if line and not line.pattern.startswith("!"):
            return line
    return None


def _find_deciding_line(
    view: DiskView, files: Sequence[IgnoreFile], path: Path, is_folder: bool, ignores_case: bool
) -> IgnoringLine | None:
    """Return the last line that names a path, in the strongest file that has such a line."""
    for file in files:
        if file.base not in path.parents:
            continue
        name = path.relative_to(file.base).as_posix()
        text = view.read(file.path).text
        if ignores_case:
            name = name.lower()
            text = text.lower()
        for number, pattern, spec in _parse_line_by_line(text):
            if _names_itself(spec, pattern, name, is_folder):
                return IgnoringLine(file.path, number, pattern)
    return None


def _names_itself(spec: "GitIgnoreSpec", pattern: str, name: str, is_folder: bool) -> bool:
    """Whether a pattern matches a path itself, and not just a folder above it."""
    if pattern.endswith("/") and not is_folder:
        return False
    ending = "/" if pattern.endswith("/") else ""
    if not spec.match_file(name + ending):
        return False
    parent, _, last_name = name.rpartition("/")
    if not parent or not spec.match_file(parent + ending):
        return True
    return pattern.endswith("**") or spec.match_file(last_name + ending)


def explain_idle_line(line: IgnoringLine | None, path: Path, advice: str) -> list[Reason]:
    """Return a note for a line that was written to keep a file from loading, and doesn't."""
    if not line or not line.pattern.lower().endswith(path.name.lower()):
        return []  # It is about many files, and says nothing of this one's loading.
    text = (
        f"line {line.number} of {line.file.name} names this file, but doesn't stop it from loading"
    )
    return [Reason("ignored-in-vain", text, advice=advice, related=(line.file, line.number))]
