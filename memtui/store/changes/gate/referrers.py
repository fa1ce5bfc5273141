"""Find the files that may name some others: the agents' own, and the project's Markdown."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memtui.agents.api import ImportSyntax
from memtui.agents.skill_format import SKILL_FILE
from memtui.disk.view import DiskView, normalize_path
from memtui.store.changes.references import Place
from memtui.store.project import Project

WIKI_LINK = r"\[\[(?P<name>[\w.-]+)\]\]"

_FEW_NAMES = 8  # Up to so many, looking for each is quicker than listing the words of a text.
_MARKDOWN_ENDINGS = (".md", ".mdc", ".mdx", ".markdown")
_WORD_WITH_DOTS = re.compile(r"[\w.]*\w")


class Referrers(NamedTuple):
    """The files that may refer to some targets."""

    # By real path, with the ways that its imports are read.
    text_files: dict[Path, list[ImportSyntax]]
    symbolic_links: set[Path]
    read_by_agents: set[Path]  # Those of `text_files` that are an agent's own.


class ReferrerSearch:
    """A search of the agents' files and the project's Markdown for the names of other files.

    It reads each file once, however often it is asked.
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def find(self, targets: Iterable[Place]) -> Referrers:
        """Find the files whose text has one of the targets' names, and all symbolic links."""
        names = _names_to_look_for(targets)
        referrers = Referrers(text_files={}, symbolic_links=set(), read_by_agents=set())
        for path in self._candidate_paths:
            is_agent_file = path in self._agent_files
            view = self._project.view if is_agent_file else self._unwatched_view
            real_path = view.real(path)
            location = view.location(path)
            if real_path != location:
                referrers.symbolic_links.add(location)
            if path.name == SKILL_FILE and view.is_link(path.parent):
                referrers.symbolic_links.add(view.location(path.parent))
            is_markdown = path.name.endswith(_MARKDOWN_ENDINGS)
            is_searched = is_agent_file or (is_markdown and real_path.is_relative_to(view.cwd))
            if is_searched and _has_any_name(view.read(real_path).text, names):
                syntaxes = referrers.text_files.setdefault(real_path, [])
                syntaxes.extend(self._agent_files.get(path, ()))
                if is_agent_file:
                    referrers.read_by_agents.add(real_path)
        return referrers

    @cached_property
    def _unwatched_view(self) -> DiskView:
        """A separate view of the disk, for files that are no agent's.

        The app watches whatever its own view has read, and needn't watch all of these.
        """
        return DiskView(self._project.environment)

    @cached_property
    def _candidate_paths(self) -> list[Path]:
        """The agents' files, all that is in the top folder, and the project's Markdown files."""
        view = self._project.view
        paths = [*self._agent_files, *view.children(view.cwd)]
        if self._project.files:
            for name in self._project.files.paths:
                if name.endswith(_MARKDOWN_ENDINGS):
                    paths.append(view.cwd / name)
        return list(dict.fromkeys(paths))

    @cached_property
    def _agent_files(self) -> dict[Path, list[ImportSyntax]]:
        """The files of the agents in use, each with the ways in which those agents read imports.

        A file that is only a record counts if it is Markdown.
        """
        syntaxes_by_path: dict[Path, list[ImportSyntax]] = {}
        for agent in self._project.chosen_and_in_use:
            analysis = self._project.analysis_of(agent)
            syntax = analysis.imports
            for source in analysis.sources_and_memories:
                if source.kind == "record" and not source.path.name.endswith(_MARKDOWN_ENDINGS):
                    continue
                syntaxes = syntaxes_by_path.setdefault(source.path, [])
                if syntax and syntax not in syntaxes:
                    syntaxes.append(syntax)
        return syntaxes_by_path


def _names_to_look_for(targets: Iterable[Place]) -> set[str]:
    """Return a string for each target that any reference to it has, however that is spelt.

    It is the last word of the file's name, such as `api.md` for `my api.md`. For a heading, `#`
    follows.
    """
    names = set()
    for target in targets:
        words = _WORD_WITH_DOTS.findall(target.path.name)
        if not words:
            continue
        name = words[-1]
        if target.anchor:
            name += "#"
        names.add(name)
    return names


def _has_any_name(text: str, names: set[str]) -> bool:
    """Whether a text may have one of the names, once escapes such as `%20` are decoded."""
    text = re.sub(WIKI_LINK, r"\g<name>.md", unquote(text))
    if len(names) <= _FEW_NAMES:
        return any(name in text for name in names)
    words = set(_WORD_WITH_DOTS.findall(text))
    return any(word in names or word + "#" in names for word in words)


def link_target(view: DiskView, link: Path) -> Path:
    """Return where a symbolic link leads in one step."""
    written_target = view.blob(link).link
    return view.location(normalize_path(link.parent / written_target))
