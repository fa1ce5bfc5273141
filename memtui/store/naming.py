"""Find the file that a user means by a path, a name or the end of a path."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.skill_format import SKILL_FILE
from memtui.analysis import Analysis
from memtui.model import Refused, Source
from memtui.text.words import did_you_mean


class FileNames:
    """Looks sources up by what a user may type for them. A file is known by its first row."""

    def __init__(self, analysis: Analysis, sources: Sequence[Source]) -> None:
        self._analysis = analysis
        self._by_path: dict[Path, Source] = {}
        for source in reversed(sources):
            if source.kind != "index-line":
                self._by_path[source.path] = source

    def find(self, typed: str) -> Source:
        """Return the one source with this path, label or end of a path. Refuse none or several."""
        exact = self._find_exact(typed)
        if exact:
            return exact

        candidates = self._find_by_ending(typed)
        if len(candidates) > 1:
            labels = sorted(self._analysis.label(source.path) for source in candidates)
            raise Refused(f"{typed} could be any of: {', '.join(labels)}")
        if not candidates:
            known = [row.name if row.is_skill else row.path.name for row in self._by_path.values()]
            hint = did_you_mean(typed, known)
            raise Refused(f"{self._analysis.info.title} has no file called {typed}.{hint}")
        return candidates[0]

    def _find_exact(self, typed: str) -> Source | None:
        """Return the source with this whole path or label. A folder stands for its skill."""
        view = self._analysis.view
        path = view.path(typed)
        if view.kind(path) == "folder":
            path /= SKILL_FILE
        exact = self._by_path.get(path) or self._by_label.get(typed)
        return exact or self._by_real_path.get(view.real(path))

    def _find_by_ending(self, typed: str) -> list[Source]:
        """Return the sources whose paths end like this. Skills count only if nothing else does."""
        sources = self._by_ending.get(typed, {}).values()
        files = [source for source in sources if not source.is_skill]
        if files:
            return files
        # Agents share skills by links, and one may find a skill by several.
        skills_by_file = {self._analysis.view.real(skill.path): skill for skill in sources}
        return list(skills_by_file.values())

    @cached_property
    def _by_label(self) -> dict[str, Source]:
        return {self._analysis.label(path): source for path, source in self._by_path.items()}

    @cached_property
    def _by_real_path(self) -> dict[Path, Source]:
        return {self._analysis.view.real(path): source for path, source in self._by_path.items()}

    @cached_property
    def _by_ending(self) -> dict[str, dict[Path, Source]]:
        """The sources by each end of their paths, such as `api.md`, `api` and `rules/api`."""
        by_ending: dict[str, dict[Path, Source]] = {}
        for path, source in self._by_path.items():
            without_extension = f"{path.parent.as_posix()}/{path.stem}"
            rule_name = "/" + self._analysis.rule_name(path)
            for spelling in (path.as_posix(), without_extension, rule_name):
                names = spelling.split("/")
                for first in range(1, len(names)):
                    ending = "/".join(names[first:])
                    by_ending.setdefault(ending, {})[path] = source
            if source.is_skill:
                by_ending.setdefault(source.name, {})[path] = source
        return by_ending
