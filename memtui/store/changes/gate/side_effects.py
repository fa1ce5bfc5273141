"""Put into words what the agents would be sent differently without that being meant."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.checks.repeats import is_instruction
from memtui.codes import CODES
from memtui.formats.markdown.prose import prose_lines
from memtui.model import Source, State
from memtui.store.changes.gate.lines import plain, quoted, reason_for
from memtui.store.changes.gate.meaning import Meaning, Unmeant
from memtui.store.changes.gate.occasions import AT_START
from memtui.store.changes.gate.replay import Difference, Replay, Scene
from memtui.store.changes.intent import Intent
from memtui.text.words import listing, plural

MAX_LINES_QUOTED = 2
_DEFINITION = re.compile(r"\[[^\]]+\]:")

Kind = Literal["lost", "new", "repeated", "missing"]
_VERBS: dict[Kind, str] = {
    "lost": "would lose",
    "new": "would now get",
    "repeated": "would get a second copy of",
    "missing": "wouldn't get",
}


class SideEffect(NamedTuple):
    text: str
    path: Path | None = None  # The real path of the file that it is about.
    is_harm: bool = True  # A fix that would have this effect isn't offered.
    without_quotes: str = ""  # A shorter wording, where the text quotes lines.


@dataclass
class _Group:
    """The lines of one file that fare in one way, in one scene."""

    kind: Kind
    source: Source
    lines: list[str] = field(default_factory=list)
    occasions: int = 0  # Those of the first line.
    may_be_chance: bool = True


class _Said(NamedTuple):
    """A side effect without its agent, so that agents which share it are named together."""

    folder: Path
    words: str
    without_quotes: str
    path: Path
    is_harm: bool


def side_effects(replay: Replay, intent: Intent) -> list[SideEffect]:
    meaning = Meaning(replay, intent)
    agents_of: dict[_Said, list[Scene]] = {}
    told: set[tuple[str, Kind, str]] = set()  # What holds from the top isn't said again.
    for scene in (*replay.from_top.values(), *replay.from_subfolders, *replay.bystanders):
        groups = _groups(replay, meaning, scene)
        if scene is replay.from_top.get(scene.agent):
            groups += _missing(replay, intent, meaning, scene)
        for group in groups:
            keys = {(scene.agent, group.kind, line) for line in group.lines}
            if not keys <= told:
                agents_of.setdefault(_said(replay, scene, group), []).append(scene)
            told |= keys

    effects = []
    for said, scenes in agents_of.items():
        who = listing([scene.title for scene in scenes])
        if said.folder != replay.before.view.cwd:
            who += f", if started in a subfolder such as {replay.label(said.folder)}/,"
        short = f"{who} {said.without_quotes}"
        effects.append(SideEffect(f"{who} {said.words}", said.path, said.is_harm, short))
    return effects


def _groups(replay: Replay, meaning: Meaning, scene: Scene) -> list[_Group]:
    groups: dict[tuple[Kind, Path], _Group] = {}
    for difference in replay.differences(scene):
        unmeant = _judged(replay, meaning, scene, difference)
        outcomes: list[tuple[Kind, int, Source | None]] = [
            ("lost", unmeant.lost, difference.old_source),
            ("new", unmeant.new, difference.new_source),
            ("repeated", _repeated(scene, difference, unmeant), difference.new_source),
        ]
        for kind, occasions, source in outcomes:
            if not (occasions and source):
                continue
            reading = scene.before if kind == "lost" else scene.after
            source = reading.true_source(source, difference.line)
            group = groups.setdefault((kind, source.path), _Group(kind, source))
            group.lines.append(difference.line)
            group.occasions = group.occasions or occasions
            group.may_be_chance &= unmeant.may_be_chance
    return [group for group in groups.values() if not _is_chance(scene, group)]


def _repeated(scene: Scene, difference: Difference, unmeant: Unmeant) -> int:
    """New text may repeat itself. That counts only where an import brings the other copy."""
    if unmeant.repeated & ~difference.before:
        sources = [delivery.source for delivery in scene.after.holders(difference.line)]
        if len({each.path for each in sources}) > 1 and any(each.importer for each in sources):
            return unmeant.repeated
    return unmeant.repeated & difference.before


def _judged(replay: Replay, meaning: Meaning, scene: Scene, difference: Difference) -> Unmeant:
    unmeant = meaning.unmeant(scene, difference)
    if scene.agent not in replay.agents:
        # Nobody may use this agent here, so only a loss is worth a word.
        return Unmeant(lost=unmeant.lost & AT_START)
    if _DEFINITION.match(difference.line):  # Each file that uses one needs its own.
        unmeant = unmeant._replace(repeated=0)
    if difference.lost and difference.old_source:
        old_path = replay.before.view.location(difference.old_source.path)
        if difference.line in scene.after.withheld(replay.moves.get(old_path, old_path)):
            return unmeant._replace(lost=difference.lost)  # A limit or a fault is never meant.
    return unmeant


def _is_chance(scene: Scene, group: _Group) -> bool:
    """Files share headings, code and short lines without one being a copy of the other."""
    if group.kind != "repeated" or not group.may_be_chance:
        return False
    if len(group.lines) * 2 > len(scene.after.lines_of(group.source)):
        return False
    prose = (line.text for line in prose_lines(group.source.raw).values())
    sentences = {plain(text) for text in prose if is_instruction(text)}
    return sentences.isdisjoint(group.lines)


def _missing(replay: Replay, intent: Intent, meaning: Meaning, scene: Scene) -> list[_Group]:
    """Lines that were meant to reach this agent, and don't."""
    groups = []
    for aim in intent.aims:
        if aim.agent != scene.agent or not aim.copy_of:
            continue
        lines = replay.same_lines.in_text(aim.text or "")
        missing = [line for line in lines if not scene.after.holders(line)]
        if missing:
            groups.append(_Group("missing", aim.copy_of, missing))
    for path in replay.change.paths:
        for row in scene.after.rows_of(path):
            if row.state is not State.CUT or intent.undoes:
                continue
            past_the_cut = replay.same_lines.in_text(row.raw) - scene.after.lines_of(row)
            missing = [line for line in past_the_cut if line in meaning.written]
            if missing:
                groups.append(_Group("missing", row, missing))
    return groups


def _said(replay: Replay, scene: Scene, group: _Group) -> _Said:
    source = group.source
    lines = sorted(group.lines, key=lambda line: line.startswith(("#", "@", "`")))
    quotes = [quoted(line, source.raw) for line in lines[:MAX_LINES_QUOTED]]
    if len(lines) > MAX_LINES_QUOTED:
        quotes.append(plural(len(lines) - MAX_LINES_QUOTED, "more line"))
    rest = f"from {replay.label(source.path)}"
    if group.occasions:
        rest += " " + replay.occasions.in_words(group.occasions, example=True)

    is_harm = group.kind != "missing"
    if group.kind in ("lost", "missing"):
        rest += _cause(replay, scene, source, lines[0])
    elif group.kind == "new":
        earlier = scene.before.withheld(source.path).get(lines[0])
        if earlier and CODES[earlier.reason.code].lacks_room:
            rest += ", as there is room now"
            is_harm = False
    verb = _VERBS[group.kind]
    return _Said(
        scene.folder,
        words=f"{verb} {listing(quotes)} {rest}",
        without_quotes=f"{verb} {plural(len(lines), 'line')} {rest}",
        path=replay.after.view.real(source.path),
        is_harm=is_harm,
    )


def _cause(replay: Replay, scene: Scene, source: Source, line: str) -> str:
    """Why a line isn't sent, where the new plan tells."""
    row = scene.after.unsent.get(line)
    if not row:
        return ""
    if row.path == source.path:
        return f": {reason_for(row)}"
    if replay.after.view.real(row.path) in replay.edited:
        return f". {replay.label(row.path)} isn't sent: {reason_for(row)}"
    return ""
