"""Files in the syntax of `.gitignore`, by which an agent refuses to read a path."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.disk.view import DiskView
from memtui.formats.globs.dialects import MAX_LENGTH
from memtui.formats.globs.names import Style, TooCostly
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, Route
from memtui.model import Reason
from memtui.text.lines import BOM


class IgnoreFile(NamedTuple):
    path: Path
    base: Path  # The folder that its patterns start from.


class IgnoringLine(NamedTuple):
    """The line of an ignore file that hides a path."""

    file: Path
    number: int
    pattern: str


class _Line(NamedTuple):
    number: int
    pattern: str
    route: Route  # To the paths that it names itself, and not to what lies in them.


@lru_cache(maxsize=256)
def _parse(text: str, ignores_case: bool) -> list[_Line]:
    """Return each line that has a pattern, the last first."""
    style = Style(matches_dots=True, ignores_case=ignores_case, extglob=False)
    lines = []
    for number, line in enumerate(text.removeprefix(BOM).split("\n"), 1):
        pattern = line.rstrip()
        if pattern and not pattern.startswith("#") and len(pattern) <= MAX_LENGTH:
            lines.append(_Line(number, pattern, Route(_split_into_steps(pattern), style)))
    return lines[::-1]


def _split_into_steps(pattern: str) -> tuple[str, ...]:
    stem = pattern.removeprefix("!").removesuffix("/")
    steps = stem.removeprefix("/").split("/")
    if "/" not in stem:  # Only a slash ties a pattern to its file's folder.
        steps.insert(0, GLOBSTAR)
    if steps[-1] == GLOBSTAR:
        steps.append("*")
    return tuple(ANYWHERE if step == GLOBSTAR else step for step in steps)


def find_ignoring_line(
    view: DiskView,
    files: Sequence[IgnoreFile],
    path: Path,
    ignores_case: bool = False,
    below: Path | None = None,
) -> IgnoringLine | None:
    """Return the line that hides a path, if one does. `files` has the strongest first.

    Folders are judged from the top down, so no `!` brings back what lies in a hidden one. With
    `below`, only those under that folder are judged.
    """
    present = [file for file in files if view.is_file(file.path)]
    if not present:
        return None
    for candidate in (*reversed(path.parents), path):
        if below and below not in candidate.parents:
            continue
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
        names = path.relative_to(file.base).parts
        for line in _parse(view.read(file.path).text, ignores_case):
            if line.pattern.endswith("/") and not is_folder:
                continue
            with suppress(TooCostly):
                if line.route.matches(names):
                    return IgnoringLine(file.path, line.number, line.pattern)
    return None


def explain_idle_line(line: IgnoringLine | None, path: Path, advice: str) -> list[Reason]:
    """Return a note for a line that was written to keep a file from loading, and doesn't."""
    if not line or not line.pattern.lower().endswith(path.name.lower()):
        return []  # It is about many files, and says nothing of this one's loading.
    text = (
        f"line {line.number} of {line.file.name} names this file, but doesn't stop it from loading"
    )
    return [Reason("ignored-in-vain", text, advice=advice)]
