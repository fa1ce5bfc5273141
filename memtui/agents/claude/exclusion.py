"""`claudeMdExcludes`: globs for the memory files that Claude Code leaves out."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.view import DiskView
from memtui.formats.globs.dialects import Minimatch
from memtui.formats.globs.names import TooCostly
from memtui.formats.settings import jsonc
from memtui.model import Reason

EXCLUDES_KEY = "claudeMdExcludes"

_DIALECT = Minimatch(dots=True, base_names=False, absolute=True)
_PLAIN_NAME = r"[\w .-]*\w"
_NEGATION_BRACE_OR_ESCAPE = r"^!|[{\\]"


def excludes(pattern: str, path: Path) -> bool:
    """Whether a pattern matches an absolute path. One that is too costly to try doesn't."""
    try:
        return _DIALECT.decide([pattern], path, base=path).hit  # So only the absolute path counts.
    except TooCostly:
        return False


def name_excluded_by(pattern: str) -> str:
    """Return the one file name that a pattern can match, or "" if it may match several."""
    _, _, name = pattern.rpartition("/")
    if re.fullmatch(_PLAIN_NAME, name) and not re.search(_NEGATION_BRACE_OR_ESCAPE, pattern):
        return name
    return ""


class Exclusion(NamedTuple):
    """One pattern of `claudeMdExcludes`."""

    settings_file: Path
    pattern: str


class Exclusions:
    """The patterns of `claudeMdExcludes`, from every settings file."""

    def __init__(self, view: DiskView, layers: Mapping[Path, dict[str, Any]]) -> None:
        self._view = view
        self._layers = layers

    def _list_all(self) -> Iterator[Exclusion]:
        for file, layer in self._layers.items():
            for pattern in layer.get(EXCLUDES_KEY, ()):
                yield Exclusion(file, pattern)

    @cached_property
    def _by_file_name(self) -> dict[str, list[Exclusion]]:
        """The exclusions by the one file name that each can match, and the rest under "".

        So a file isn't tried on each of the hundreds of patterns that name other files.
        """
        by_name: dict[str, list[Exclusion]] = {}
        for exclusion in self._list_all():
            name = name_excluded_by(exclusion.pattern)
            by_name.setdefault(name, []).append(exclusion)
        return by_name

    def find_matching(self, path: Path) -> Iterator[Exclusion]:
        """Yield each exclusion that matches a file, by its given path or its real one."""
        real = self._view.real(path)
        distinct_names = dict.fromkeys(("", path.name, real.name))
        for name in distinct_names:
            for exclusion in self._by_file_name.get(name, ()):
                if excludes(exclusion.pattern, path) or excludes(exclusion.pattern, real):
                    yield exclusion

    def find_reason(self, path: Path) -> Reason | None:
        """Return the reason to skip a file that a pattern excludes, or None if none does."""
        for exclusion in self.find_matching(path):
            text = f"`{EXCLUDES_KEY}` has {exclusion.pattern}"
            line = self._find_line(exclusion)
            file = exclusion.settings_file
            advice = f"To load it, take that out of {self._view.describe(file)}"
            return Reason("excluded", text, file, line, advice=advice, pattern=exclusion.pattern)
        return None

    def find_dead_patterns(self, loaded_paths: list[Path]) -> Iterator[Reason]:
        """Yield a fault for each relative pattern, which can never match an absolute path.

        The fault is minor unless the mended pattern would exclude one of the files that load.
        """
        for exclusion in self._list_all():
            pattern = exclusion.pattern
            if pattern.startswith(("/", "**", "{", "!")) or Path(pattern).is_absolute():
                continue
            mended = "**/" + pattern.removeprefix("./").removeprefix("~/")
            would_exclude = any(excludes(mended, path) for path in loaded_paths)
            yield Reason(
                "dead-exclude",
                f"{pattern} excludes nothing, as it is tried on absolute paths: write {mended}",
                exclusion.settings_file,
                self._find_line(exclusion),
                minor=not would_exclude,
                pattern=pattern,
                right_pattern=mended,
            )

    def _find_line(self, exclusion: Exclusion) -> int:
        """Return the line of its settings file that an exclusion stands on."""
        settings_text = self._view.read(exclusion.settings_file).text
        return jsonc.line_of(settings_text, EXCLUDES_KEY, exclusion.pattern)
