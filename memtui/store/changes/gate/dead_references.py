"""Whatever would still name a file that a change takes away."""

import re
from collections.abc import Iterator, Mapping, Set
from pathlib import Path

from memtui.disk.view import normal
from memtui.store.changes.gate.referrers import ReferrerSearch, link_target
from memtui.store.changes.gate.replay import Replay
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.references import Place, references
from memtui.text.encoding import decode
from memtui.text.lines import line_at
from memtui.text.words import listing

MAX_NAMED = 5


def dead_references(replay: Replay, search: ReferrerSearch) -> Iterator[SideEffect]:
    gone = {path for path, blob in replay.change.after.items() if blob.absent}
    if not gone:
        return
    places_of: dict[Path, list[str]] = {}
    for path, place in _namings(replay, search, gone):
        places_of.setdefault(path, []).append(place)
    for path, places in places_of.items():
        if len(places) > MAX_NAMED:
            places[MAX_NAMED:] = [f"{len(places) - MAX_NAMED} more files"]
        text = f"{replay.label(path)} would be gone, but is still named by {listing(places)}"
        yield SideEffect(text, path, is_harm=False)


def _namings(replay: Replay, search: ReferrerSearch, gone: Set[Path]) -> Iterator[tuple[Path, str]]:
    """Each file that would be gone, with a place that names it."""
    after = replay.after.view
    found = search.of(map(Place, gone))
    labels = {replay.label(path): path for path in gone}
    for old, syntaxes in found.texts.items():
        new = replay.moves.get(old, old)
        text = decode(after.read(new).data)[0]
        offsets = {}
        for path, offset in _paths_in_prose(text, new.parent, labels, is_agents=bool(syntaxes)):
            if path in gone:
                offsets[path] = offset
        for reference in references(replay.before.view, text, new, syntaxes):
            if reference.file in gone:
                offsets[reference.file] = reference.start
        for path, offset in offsets.items():
            yield path, f"{replay.label(new)}:{line_at(text, offset)}"
    for link in sorted(found.symbolic_links):
        if after.blob(link).link and link_target(after, link) in gone:
            yield link_target(after, link), replay.label(link)


def _paths_in_prose(
    text: str, folder: Path, labels: Mapping[str, Path], is_agents: bool
) -> Iterator[tuple[Path, int]]:
    """An agent takes a path in its own files at its word, and a command reads an @path."""
    for word in re.finditer(r"(?P<at>@?)(?P<path>[\w./~-]*\w)", text):
        if word["path"] in labels and (is_agents or word["at"]):
            yield labels[word["path"]], word.start()
        elif word["at"]:
            yield normal(folder / word["path"]), word.start()
