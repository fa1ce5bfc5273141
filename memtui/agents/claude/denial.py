"""`permissions.deny`: what Claude Code may not read, it doesn't load as memory either."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.view import DiskView
from memtui.formats.globs.dialects import Gitignore
from memtui.formats.globs.names import TooCostly
from memtui.formats.settings import jsonc
from memtui.model import Reason

_DIALECT = Gitignore(braces=False)
_READ_ENTRY = r"Read(?:\((?P<pattern>.*)\))?"  # `Read(pattern)`, or `Read` alone for every file.


class _Denial(NamedTuple):
    """One `Read` entry of `permissions.deny`."""

    pattern: str  # As gitignore would have it.
    entry: str  # As the settings have it.
    settings_file: Path


class Denials:
    """The paths that any settings file forbids Claude Code to read."""

    def __init__(
        self, view: DiskView, layers: Mapping[Path, dict[str, Any]], user_folder: Path
    ) -> None:
        """Gather the `Read` entries, by the folder that each one's pattern starts from."""
        self._view = view
        self._user_folder = user_folder
        self._by_base: dict[Path, list[_Denial]] = {}
        for file, layer in layers.items():
            for entry in jsonc.lookup(layer, ("permissions", "deny"), ()):
                match = re.fullmatch(_READ_ENTRY, str(entry))
                if not match:
                    continue
                base, pattern = self._split_pattern(match["pattern"] or "*", file)
                self._by_base.setdefault(base, []).append(_Denial(pattern, entry, file))

    def _split_pattern(self, written: str, settings_file: Path) -> tuple[Path, str]:
        """Split a written pattern into the folder that it starts from, and a gitignore pattern."""
        view = self._view
        disk_root = Path(view.cwd.anchor)
        if written == "*":
            return disk_root, "**"
        if written.startswith("//"):
            return disk_root, _anchor(written.removeprefix("//"))
        if written.startswith("~/"):
            return view.home, _anchor(written.removeprefix("~/"))
        if written.startswith("/"):
            is_user_setting = settings_file.parent == self._user_folder
            base = self._user_folder if is_user_setting else view.cwd
            return base, _anchor(written.removeprefix("/"))
        return view.cwd, written.removeprefix("./")

    def find_reason(self, path: Path) -> Reason | None:
        """Return why a file may not be read, by its given path or its real one, or else None."""
        for base, denials in self._by_base.items():
            patterns = [denial.pattern for denial in denials]
            for name in (path, self._view.real(path)):
                try:
                    decision = _DIALECT.decide(patterns, name, base)
                except TooCostly:
                    continue
                if decision.hit and decision.pattern_index is not None:
                    return self._describe(denials[decision.pattern_index])
        return None

    def _describe(self, denial: _Denial) -> Reason:
        file = denial.settings_file
        line = jsonc.line_of(self._view.read(file).text, "deny", denial.entry)
        advice = f"To allow it, take that out of {self._view.describe(file)}"
        return Reason("denied", f"`permissions.deny` has {denial.entry}", file, line, advice=advice)


def _anchor(pattern: str) -> str:
    """Make a gitignore pattern match only from its base folder, unless it starts with `**`."""
    if pattern.startswith("**"):
        return pattern
    return "/" + pattern
