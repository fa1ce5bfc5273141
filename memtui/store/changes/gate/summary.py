"""Say in a line or two what the model would get, and when a running agent would see it."""

from collections.abc import Iterator
from dataclasses import dataclass

from memtui.model import Source, State
from memtui.store.changes.gate.lines import reason_for
from memtui.store.changes.gate.occasions import AT_START
from memtui.store.changes.gate.reading import is_cut_or_dropped, without_line_numbers
from memtui.store.changes.gate.replay import Difference, Replay, Scene
from memtui.store.changes.intent import Intent
from memtui.text.words import listing, plural

_SAME = "would get the same lines as now"
_GAINS = "get {more_lines} {after}"
_ONCE = "no longer get {lines} twice"
_TWICE = "get a second copy of {lines} {after}"
_LOSES = "lose {lines} now sent {before}"


@dataclass
class _Tally:
    """Some lines that fare alike, and all the occasions on which any of them is sent."""

    lines: int = 0
    before: int = 0
    after: int = 0


def what_is_sent(replay: Replay) -> list[str]:
    """A sentence for each outcome, with the agents that have it."""
    if not replay.change.edits:
        return []
    titles_of: dict[str, list[str]] = {}
    for scene in replay.from_top.values():
        outcome = _outcome(replay, scene)
        # That nothing changes is news only for an agent that reads one of the files.
        is_reader = any(row.text for row in _edited_rows(replay, scene))
        costs_differ = scene.before.analysis.start_cost != scene.after.analysis.start_cost
        if outcome != _SAME or is_reader or (costs_differ and scene.agent == replay.before.name):
            titles_of.setdefault(outcome, []).append(scene.title)
    if not titles_of:
        titles_of[_SAME] = [replay.before.analysis.info.title]
    return [f"{listing(titles)} {outcome}." for outcome, titles in titles_of.items()]


def _edited_rows(replay: Replay, scene: Scene) -> Iterator[Source]:
    for path in replay.edited:
        yield from scene.before.rows_of(path)
        yield from scene.after.rows_of(path)


def _outcome(replay: Replay, scene: Scene) -> str:
    tallies: dict[str, _Tally] = {}
    for difference in replay.differences(scene):
        wording = _wording(difference)
        tally = tallies.setdefault(wording, _Tally())
        tally.lines += 1
        if wording in (_GAINS, _TWICE):
            tally.after |= difference.new | difference.repeated
        elif wording == _LOSES:
            tally.before |= difference.lost
        elif wording != _ONCE:
            # Another file may have the line too, but it is the changed one that is summed up.
            tally.before |= _occasions_of(replay, scene, difference.old_source)
            tally.after |= _occasions_of(replay, scene, difference.new_source)
    if tallies.keys() - {_ONCE, _TWICE}:
        # Beside other news, these are lines that files share by chance.
        tallies.pop(_ONCE, None)
        tallies.pop(_TWICE, None)
    clauses = []
    for wording, tally in tallies.items():
        clause = wording.format(
            lines=plural(tally.lines, "line"),
            more_lines=plural(tally.lines, "more line"),
            before=replay.occasions.in_words(tally.before),
            after=replay.occasions.in_words(tally.after),
        )
        clauses.append(clause)
    if not clauses:
        return _SAME
    return "would " + ", and ".join(clauses)


def _occasions_of(replay: Replay, scene: Scene, source: Source | None) -> int:
    if not source or source.sent or not source.trigger:
        return replay.occasions.all
    return replay.occasions.of(scene.before.analysis.dialect, without_line_numbers(source.trigger))


def _wording(difference: Difference) -> str:
    if difference.before == difference.after and not difference.repeated:
        return _ONCE
    if difference.before == difference.after and difference.old_source:
        return _TWICE
    if not (difference.old_source and difference.before) or difference.before == difference.after:
        return _GAINS
    if not (difference.new_source and difference.after):
        return _LOSES
    if difference.before & AT_START:
        return "get {lines} only {after}, instead of {before}"
    if difference.after & AT_START:
        return "get {lines} {after}, instead of only {before}"
    return "get {lines} {after}, instead of {before}"


def notes(replay: Replay, intent: Intent) -> Iterator[str]:
    for aim in intent.aims:
        reading = replay.from_top[aim.agent].after
        imports = (row for row in reading.with_imports(aim.file) if row.importer)
        if aim.mode == "match" and any(row.sent for row in imports):
            name = replay.label(aim.file)
            yield f"The imports in {name} still load at every start, match or not"
    yield from _why_nothing_changes(replay)
    if replay.after.detected != replay.before.detected:
        title = replay.after.analysis_of(replay.after.detected).info.title
        yield f"memtui will now open {title} here, unless --agent names another"


def _why_nothing_changes(replay: Replay) -> Iterator[str]:
    """The user may not know that the one file which they edit is switched off."""
    scene = replay.from_top[replay.before.name]
    if len(replay.edited) != 1 or replay.differences(scene):
        return
    (path,) = replay.edited
    rows = scene.after.rows_of(path)
    if rows and all(row.state is State.SKIPPED and not is_cut_or_dropped(row) for row in rows):
        yield f"{scene.title} isn't sent {replay.label(path)}: {reason_for(rows[0])}"


def when_it_is_seen(replay: Replay) -> str:
    info = replay.before.analysis.info
    kinds = set(_kinds_of_file(replay))
    # The slowest part decides.
    for kind in ("settings", "start", "waiting"):
        if kind in kinds and kind in info.sees:
            return f"A running {info.title} sees it {info.sees[kind]}."
        if kind in kinds:
            return f"A new {info.title} conversation gets it; for a running one, memtui can't say."
    if "stored" in kinds:
        return f"A running {info.title} sees it when it next reads the file."
    return ""


def _kinds_of_file(replay: Replay) -> Iterator[str]:
    scene = replay.from_top[replay.before.name]
    analysis = scene.after.analysis
    for switch in analysis.plan.switches:
        if not replay.edited.isdisjoint(map(analysis.view.real, switch.scopes.values())):
            yield "settings"
    for row in _edited_rows(replay, scene):
        if row.text:
            yield {State.WAITING: "waiting", State.STORED: "stored"}.get(row.state, "start")
    if any(map(analysis.is_memory_path, replay.edited)):
        yield "stored"
