"""Find whatever would still name a file that a change takes away."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from memtui.agents.api import ImportSyntax
from memtui.disk.view import normalize_path
from memtui.store.changes.gate.referrers import WIKI_LINK, ReferrerSearch, link_target
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.references import Place, find_references
from memtui.text.encoding import decode
from memtui.text.lines import line_at
from memtui.text.words import join_with_and

_MAX_PLACES_NAMED = 5
_PATH_PATTERN = r"(?P<at_sign>@?)(?P<path>[\w./~-]*\w)"  # Any word may be a path.


def find_dead_references(replay: Replay, search: ReferrerSearch) -> Iterator[SideEffect]:
    """Warn of each file that would be gone while others still name it, and list the first few."""
    if not replay.removed_paths:
        return
    places_by_path: dict[Path, list[str]] = {}
    for path, place in _find_places_naming_removed(replay, search):
        places_by_path.setdefault(path, []).append(place)
    for path, places in places_by_path.items():
        named = places[:_MAX_PLACES_NAMED]
        if len(places) > _MAX_PLACES_NAMED:
            named.append(f"{len(places) - _MAX_PLACES_NAMED} more files")
        text = f"{replay.label(path)} would be gone, but is still named by {join_with_and(named)}"
        yield SideEffect(text, path, is_harm=False)


def _find_places_naming_removed(
    replay: Replay, search: ReferrerSearch
) -> Iterator[tuple[Path, str]]:
    """Yield a removed file's path and a place that would still name it, for each such place.

    A place is the label of a text file with a line number, or of a symbolic link.
    """
    new_view = replay.after.view
    referrers = search.find([Place(path) for path in replay.removed_paths])
    removed_by_label = {replay.label(path): path for path in replay.removed_paths}
    for old_path, syntaxes in referrers.text_files.items():
        new_path = replay.moves.get(old_path, old_path)
        text, _encoding = decode(new_view.read(new_path).data)
        is_read = old_path in referrers.read_by_agents
        offsets = _locate_removed_paths(replay, text, new_path, syntaxes, removed_by_label, is_read)
        for removed_path, offset in offsets.items():
            yield removed_path, f"{replay.label(new_path)}:{line_at(text, offset)}"
    for link in sorted(referrers.symbolic_links):
        if not new_view.blob(link).link:
            continue
        target = link_target(new_view, link)
        if target in replay.removed_paths:
            yield target, replay.label(link)


def _locate_removed_paths(
    replay: Replay,
    text: str,
    file: Path,
    syntaxes: Sequence[ImportSyntax],
    removed_by_label: Mapping[str, Path],
    is_read_by_agent: bool,
) -> dict[Path, int]:
    """Return one offset in a file's text for each removed file that the text names.

    It is that of a link or an import if there is one, and else of a path in the prose.
    """
    offsets = {}
    for path, offset in _find_paths_in_prose(text, file.parent, removed_by_label, is_read_by_agent):
        if path in replay.removed_paths:
            offsets[path] = offset
    # Only references to files that exist are found, so they are looked for on the old disk.
    for reference in find_references(replay.before.view, text, file, syntaxes):
        if reference.file in replay.removed_paths:
            offsets[reference.file] = reference.start
    return offsets


def _find_paths_in_prose(
    text: str, folder: Path, paths_by_label: Mapping[str, Path], is_read_by_agent: bool
) -> Iterator[tuple[Path, int]]:
    """Yield each path that a text's prose names, with its offset.

    An `@path` counts in any file, since a command reads it. It starts from `folder`, unless it is
    one of the labels. A bare label counts only in a file that an agent reads, and will act on.
    """
    for link in re.finditer(WIKI_LINK, text):  # One memory names another so.
        yield folder / f"{link['name']}.md", link.start()
    for word in re.finditer(_PATH_PATTERN, text):
        written_path = word["path"]
        if written_path in paths_by_label and (is_read_by_agent or word["at_sign"]):
            yield paths_by_label[written_path], word.start()
        elif word["at_sign"]:
            yield normalize_path(folder / written_path), word.start()
