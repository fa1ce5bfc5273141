"""Find the file that a user means by a path, a name or the end of a path."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from memtui.analysis import Analysis
from memtui.model import Refused, Source
from memtui.text.words import did_you_mean


class FileNames:
    def __init__(self, analysis: Analysis, sources: Sequence[Source]) -> None:
        self._analysis = analysis
        self._files = {row.path: row for row in reversed(sources) if row.kind != "index-line"}

    def find(self, typed: str) -> Source:
        view = self._analysis.view
        path = view.path(typed)
        exact = self._files.get(path) or self._by_label.get(typed)
        exact = exact or self._by_real_path.get(view.real(path))
        if exact:
            return exact
        found = self._by_ending.get(typed, {})
        if len(found) > 1:
            names = ", ".join(sorted(map(self._analysis.label, found)))
            raise Refused(f"{typed} could be any of: {names}")
        if not found:
            hint = did_you_mean(typed, [path.name for path in self._files])
            raise Refused(f"{self._analysis.info.title} has no file called {typed}.{hint}")
        return next(iter(found.values()))

    @cached_property
    def _by_label(self) -> dict[str, Source]:
        return {self._analysis.label(path): row for path, row in self._files.items()}

    @cached_property
    def _by_real_path(self) -> dict[Path, Source]:
        return {self._analysis.view.real(path): row for path, row in self._files.items()}

    @cached_property
    def _by_ending(self) -> dict[str, dict[Path, Source]]:
        """By each end of a file's path, with its extension or without."""
        found: dict[str, dict[Path, Source]] = {}
        for path, row in self._files.items():
            without_extension = f"{path.parent.as_posix()}/{path.stem}"
            rule_name = "/" + self._analysis.rule_name(path)
            for spelling in (path.as_posix(), without_extension, rule_name):
                names = spelling.split("/")
                for first in range(1, len(names)):
                    found.setdefault("/".join(names[first:]), {})[path] = row
        return found
