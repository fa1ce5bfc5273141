"""Make imports, links, symbolic links and expectations follow the files and headings that move."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memtui.agents.api import ImportSyntax
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView, normal, require_editable
from memtui.formats import project_file
from memtui.formats.markdown import MAX_EDITED
from memtui.model import Change, Refused
from memtui.store.changes.gate.lines import SameLines
from memtui.store.changes.intent import Intent, import_syntaxes
from memtui.store.project import Project
from memtui.store.references import Place, references, repointed

FEW_NAMES = 8  # Up to so many, looking for each is quicker than listing the words of a text.

_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown")
_NAME = re.compile(r"[\w.]*\w")


class Referrers(NamedTuple):
    """The files that may refer to some others."""

    texts: dict[Path, list[ImportSyntax]]  # By real path, with the ways that its imports are read.
    symbolic_links: set[Path]


def follow(project: Project, intent: Intent, same_lines: SameLines) -> tuple[Change, list[str]]:
    """The intent's change, with all that names a moved file or heading brought up to date.

    Also returns a warning for each file that can't be edited for that.
    """
    change = intent.change
    moves = change.moves
    places = {Place(old): Place(new) for old, new in moves.items()} | intent.places
    if not (places and intent.follows_references):
        return change, []
    batch = Batch(project.view)
    batch.resume(change)

    found = referrers(project, places)
    # These have links that name no moved file, and that must change all the same.
    involved = [place.path for place in places]
    involved += [carry.destination for carry in intent.carries]
    for path in involved:
        found.texts[path] = list(import_syntaxes(project))
    # The project's files are for every machine, so they can't follow a file out of it.
    top = project.view.repository
    leaving = {old for old, new in moves.items() if top in old.parents and top not in new.parents}
    within_project = {old: new for old, new in places.items() if old.path not in leaving}
    warnings = []
    for old, syntaxes in found.texts.items():
        new = moves.get(old, old)
        if not batch.view.is_file(new) or batch.view.real(new) != new:
            continue
        try:
            text = batch.text(new)
            if len(text) > MAX_EDITED:
                raise Refused(f"it has over {MAX_EDITED:,} characters")
            own = references(project.view, text, old, syntaxes)
            reachable = within_project if top in new.parents else places
            edited = repointed(project.view, text, own, old, new, reachable)
            if edited != text:
                if project.view.exists(old):
                    require_editable(old)
                batch.write(new, edited)
                same_lines.add(text, edited)
        except Refused as error:
            warnings.append(f"The links in {project.analysis.label(new)} can't follow: {error}")

    staying = {old: new for old, new in moves.items() if old not in leaving}
    _follow_symbolic_links(project.view, batch, found.symbolic_links, staying)
    _follow_expectations(project, batch, moves)
    return batch.change(change.title), warnings


def referrers(project: Project, targets: Iterable[Place]) -> Referrers:
    """Look through the agents' files, and the project's Markdown, for the targets' names."""
    names = set()
    for place in targets:
        for name in _NAME.findall(place.path.name)[-1:]:
            names.add(name + "#" if place.anchor else name)
    agents_files = _agents_files(project)
    # The app watches whatever its own view has read, and needn't watch all of the others.
    unwatched = DiskView(project.environment)
    others = (*project.view.children(project.view.cwd), *_project_markdown(project))
    found = Referrers({}, set())
    for path in dict.fromkeys((*agents_files, *others)):
        view = project.view if path in agents_files else unwatched
        real = view.real(path)
        if real != view.location(path):
            found.symbolic_links.add(view.location(path))
        is_ours = path.name.endswith(_MARKDOWN) and real.is_relative_to(view.cwd)
        if (path in agents_files or is_ours) and _has_a_name(view.read(real).text, names):
            found.texts.setdefault(real, []).extend(agents_files.get(path, ()))
    return found


def _has_a_name(text: str, names: set[str]) -> bool:
    text = unquote(text)
    if len(names) <= FEW_NAMES:
        return any(name in text for name in names)
    return any(word in names or word + "#" in names for word in set(_NAME.findall(text)))


def _agents_files(project: Project) -> dict[Path, list[ImportSyntax]]:
    found: dict[Path, list[ImportSyntax]] = {}
    for name in project.together:
        analysis = project.analysis_of(name)
        syntax = analysis.agent.imports
        for source in analysis.everything:
            if source.kind == "record" and not source.path.name.endswith(_MARKDOWN):
                continue
            syntaxes = found.setdefault(source.path, [])
            if syntax and syntax not in syntaxes:
                syntaxes.append(syntax)
    return found


def _project_markdown(project: Project) -> Iterator[Path]:
    for name in project.files.paths if project.files else ():
        if name.endswith(_MARKDOWN):
            yield project.view.cwd / name


def link_target(view: DiskView, link: Path) -> Path:
    """Where a symbolic link leads in one step."""
    return view.location(normal(link.parent / view.blob(link).link))


def _follow_symbolic_links(
    view: DiskView, batch: Batch, links: Iterable[Path], moves: Mapping[Path, Path]
) -> None:
    for link in sorted(links):
        target = link_target(view, link)
        now_at = moves.get(link, link)
        if target in moves and batch.view.blob(now_at).link:
            batch.link(now_at, moves[target])


def _follow_expectations(project: Project, batch: Batch, moves: Mapping[Path, Path]) -> None:
    view = project.view

    def renamed(line: re.Match[str]) -> str:
        new = moves.get(view.location(view.path(line["path"])))
        if not new:
            return line[0]
        return line["key"] + json.dumps(project.analysis.label(new), ensure_ascii=False)

    if project.config.expectations:
        setting = re.compile(r"""(?P<key>\b(?:rule|path)[ \t]*=[ \t]*)(["'])(?P<path>.+?)\2""")
        batch.rewrite(view.cwd / project_file.NAME, lambda text: setting.sub(renamed, text))
