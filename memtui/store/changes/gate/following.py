"""Make imports, links, symbolic links and expectations follow the files and headings that move."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from memtui.agents.api import ImportSyntax
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView, require_editable
from memtui.formats.markdown.structure import MAX_EDITED
from memtui.formats.settings import project_file
from memtui.model import Change, Refused
from memtui.store.changes.gate.lines import SameLines
from memtui.store.changes.gate.referrers import ReferrerSearch, link_target
from memtui.store.changes.intent import Intent, import_syntaxes
from memtui.store.changes.references import Place, references, repointed
from memtui.store.project import Project


def follow(
    project: Project, intent: Intent, same_lines: SameLines, search: ReferrerSearch
) -> tuple[Change, list[str]]:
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

    found = search.of(places)
    # These have links that name no moved file, and that must change all the same.
    involved = [place.path for place in places]
    involved += [carry.destination for carry in intent.carries]
    texts = found.texts | {path: import_syntaxes(project) for path in involved}

    # The project's files are for every machine, so they can't follow a file out of it.
    top = project.view.repository
    leaving = _leaving(top, moves)
    within_project = {old: new for old, new in places.items() if old.path not in leaving}
    warnings = []
    for old, syntaxes in texts.items():
        new = moves.get(old, old)
        reachable = within_project if top in new.parents else places
        try:
            same_lines.add(*_follow_in(project.view, batch, old, new, syntaxes, reachable))
        except Refused as error:
            warnings.append(f"The links in {project.analysis.label(new)} can't follow: {error}")

    staying = {old: new for old, new in moves.items() if old not in leaving}
    _follow_symbolic_links(project.view, batch, found.symbolic_links, staying)
    _follow_expectations(project, batch, moves)
    return batch.change(change.title), warnings


def _leaving(top: Path, moves: Mapping[Path, Path]) -> set[Path]:
    """The old places of the files that move out of a folder."""
    return {old for old, new in moves.items() if top in old.parents and top not in new.parents}


def _follow_in(
    view: DiskView,
    batch: Batch,
    old: Path,
    new: Path,
    syntaxes: Sequence[ImportSyntax],
    places: Mapping[Place, Place],
) -> tuple[str, str]:
    """Bring one file up to date, which may itself move. Returns its text before and after."""
    if not batch.view.is_file(new) or batch.view.real(new) != new:
        return "", ""
    text = batch.text(new)
    if len(text) > MAX_EDITED:
        raise Refused(f"it has over {MAX_EDITED:,} characters")
    edited = repointed(view, text, references(view, text, old, syntaxes), old, new, places)
    if edited != text:
        if view.exists(old):
            require_editable(old)
        batch.write(new, edited)
    return text, edited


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
