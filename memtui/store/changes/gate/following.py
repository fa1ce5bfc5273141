"""Make imports, links, symbolic links and expectations follow the files and headings that move."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from memtui.agents.api import ImportSyntax
from memtui.agents.skill_format import SKILL_FILE
from memtui.disk.batch import Batch
from memtui.disk.reading import require_editable
from memtui.disk.view import DiskView
from memtui.formats.markdown.structure import MAX_EDITED
from memtui.formats.settings import project_file
from memtui.model import Change, Refused
from memtui.store.changes.gate.lines import SameLines
from memtui.store.changes.gate.referrers import ReferrerSearch, link_target
from memtui.store.changes.intent import Intent, import_syntaxes
from memtui.store.changes.references import Place, find_references, repoint_references
from memtui.store.project import Project

# A setting of an expectation that names a file, such as `rule = "api.md"` or `path = 'src/a.ts'`.
_PATH_SETTING_PATTERN = r"""(?P<key>\b(?:rule|path)[ \t]*=[ \t]*)(["'])(?P<path>.+?)\2"""


def follow_moves(
    project: Project, intent: Intent, same_lines: SameLines, search: ReferrerSearch
) -> tuple[Change, list[str]]:
    """Return the intent's change, with all that names a moved file or heading brought up to date.

    Also return a warning for each file that can't be edited for that. The lines that are respelt
    are recorded in `same_lines`.
    """
    change = intent.change
    moves = change.moves
    new_places = {Place(old): Place(new) for old, new in moves.items()}
    new_places.update(intent.moved_places)
    if not new_places or not intent.follows_references:
        return change, []
    batch = Batch(project.view)
    batch.resume(change)
    referrers = search.find(new_places)
    text_files = referrers.text_files | _files_whose_text_moves(project, intent, new_places)

    # The project's files are for every machine, so they can't follow a file out of it.
    repository = project.view.repository
    leaving = _paths_moved_out_of(repository, moves)
    places_staying = {old: new for old, new in new_places.items() if old.path not in leaving}
    moves_staying = {old: new for old, new in moves.items() if old not in leaving}

    warnings = []
    for old_path, syntaxes in text_files.items():
        new_path = moves.get(old_path, old_path)
        places = new_places
        if repository in new_path.parents:
            places = places_staying
        try:
            _update_references(
                project.view, batch, same_lines, old_path, new_path, syntaxes, places
            )
        except Refused as error:
            name = project.analysis.label(new_path)
            warnings.append(f"The links in {name} can't follow: {error}")
    _update_symbolic_links(project.view, batch, referrers.symbolic_links, moves_staying)
    _update_expectations(project, batch, moves)
    return batch.change(change.title), warnings


def _files_whose_text_moves(
    project: Project, intent: Intent, old_places: Iterable[Place]
) -> dict[Path, Sequence[ImportSyntax]]:
    """Return the files that text moves from or is carried into, each with every import syntax.

    These have links that name no moved file, and that must change all the same.
    """
    paths = [place.path for place in old_places]
    paths += [carry.destination for carry in intent.carries]
    return {path: import_syntaxes(project) for path in paths}


def _paths_moved_out_of(folder: Path, moves: Mapping[Path, Path]) -> set[Path]:
    """Return the old paths of the files that move from inside a folder to outside it."""
    paths = set()
    for old_path, new_path in moves.items():
        if folder in old_path.parents and folder not in new_path.parents:
            paths.add(old_path)
    return paths


def _update_references(
    view: DiskView,
    batch: Batch,
    same_lines: SameLines,
    old_path: Path,
    new_path: Path,
    syntaxes: Sequence[ImportSyntax],
    new_places: Mapping[Place, Place],
) -> None:
    """Repoint the links and imports of one file, which may itself move, and record the respelling.

    A file that is gone or is a symbolic link is left alone. Raises `Refused` for one that is too
    long or can't be edited.
    """
    if not batch.view.is_file(new_path) or batch.view.real(new_path) != new_path:
        return
    text = batch.text(new_path)
    if len(text) > MAX_EDITED:
        raise Refused(f"it has over {MAX_EDITED:,} characters")
    old_references = find_references(view, text, old_path, syntaxes)
    new_text = repoint_references(view, text, old_references, old_path, new_path, new_places)
    if new_text == text:
        return
    if view.exists(old_path):
        require_editable(old_path)
    batch.write(new_path, new_text)
    same_lines.add_respelling(text, new_text)


def _update_symbolic_links(
    view: DiskView, batch: Batch, links: Iterable[Path], moves: Mapping[Path, Path]
) -> None:
    """Point each link whose target moves at the new place. The link may itself have moved."""
    new_targets = dict(moves)
    for old, new in moves.items():
        if old.name == new.name == SKILL_FILE:  # A skill moves with its folder.
            new_targets[old.parent] = new.parent
    for link in sorted(links):
        target = link_target(view, link)
        new_link = moves.get(link, link)
        if target in new_targets and batch.view.blob(new_link).link:
            batch.link(new_link, new_targets[target])


def _update_expectations(project: Project, batch: Batch, moves: Mapping[Path, Path]) -> None:
    """Put the new path of each moved file into the `rule` and `path` settings of `.memtui.toml`."""
    if not project.config.expectations:
        return
    view = project.view

    def update_setting(setting: re.Match[str]) -> str:
        old_path = view.location(view.path(setting["path"]))
        if old_path not in moves:
            return setting.group()
        new_label = project.analysis.label(moves[old_path])
        return setting["key"] + json.dumps(new_label, ensure_ascii=False)

    def update_text(text: str) -> str:
        return re.sub(_PATH_SETTING_PATTERN, update_setting, text)

    batch.rewrite(view.cwd / project_file.NAME, update_text)
