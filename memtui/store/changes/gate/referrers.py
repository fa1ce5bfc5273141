"""Find the files that may name some others: the agents' own, and the project's Markdown."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memtui.agents.api import ImportSyntax
from memtui.disk.view import DiskView, normal
from memtui.store.changes.references import Place
from memtui.store.project import Project

FEW_NAMES = 8  # Up to so many, looking for each is quicker than listing the words of a text.

_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")
_NAME = re.compile(r"[\w.]*\w")


class Referrers(NamedTuple):
    texts: dict[Path, list[ImportSyntax]]  # By real path, with the ways that its imports are read.
    symbolic_links: set[Path]


class ReferrerSearch:
    """Reads each file once, however often it is asked."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, targets: Iterable[Place]) -> Referrers:
        """The files that have one of the targets' names, and all symbolic links."""
        names = set()
        for place in targets:
            for name in _NAME.findall(place.path.name)[-1:]:
                names.add(name + "#" if place.anchor else name)
        found = Referrers({}, set())
        for path in self._paths:
            is_agents = path in self._agents_files
            view = self._project.view if is_agents else self._unwatched
            real = view.real(path)
            if real != view.location(path):
                found.symbolic_links.add(view.location(path))
            is_ours = path.name.endswith(_MARKDOWN) and real.is_relative_to(view.cwd)
            if (is_agents or is_ours) and _has_a_name(view.read(real).text, names):
                found.texts.setdefault(real, []).extend(self._agents_files.get(path, ()))
        return found

    @cached_property
    def _unwatched(self) -> DiskView:
        """The app watches whatever its own view has read, and needn't watch all of these."""
        return DiskView(self._project.environment)

    @cached_property
    def _paths(self) -> list[Path]:
        view = self._project.view
        paths = [*self._agents_files, *view.children(view.cwd)]
        if self._project.files:
            for name in self._project.files.paths:
                if name.endswith(_MARKDOWN):
                    paths.append(view.cwd / name)
        return list(dict.fromkeys(paths))

    @cached_property
    def _agents_files(self) -> dict[Path, list[ImportSyntax]]:
        found: dict[Path, list[ImportSyntax]] = {}
        for name in self._project.together:
            analysis = self._project.analysis_of(name)
            syntax = analysis.imports
            for source in analysis.everything:
                if source.kind == "record" and not source.path.name.endswith(_MARKDOWN):
                    continue
                syntaxes = found.setdefault(source.path, [])
                if syntax and syntax not in syntaxes:
                    syntaxes.append(syntax)
        return found


def _has_a_name(text: str, names: set[str]) -> bool:
    text = unquote(text)
    if len(names) <= FEW_NAMES:
        return any(name in text for name in names)
    return any(word in names or word + "#" in names for word in set(_NAME.findall(text)))


def link_target(view: DiskView, link: Path) -> Path:
    """Where a symbolic link leads in one step."""
    return view.location(normal(link.parent / view.blob(link).link))
