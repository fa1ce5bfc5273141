"""What a change would leave broken, apart from the lines that agents are sent."""

from collections.abc import Iterator
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.patterns import patterns
from memtui.model import Refused, Source, State
from memtui.store.changes.gate.dead_references import dead_references
from memtui.store.changes.gate.lines import lines_in, reason_for
from memtui.store.changes.gate.reading import is_cut_or_dropped
from memtui.store.changes.gate.referrers import ReferrerSearch
from memtui.store.changes.gate.replay import Replay, Scene
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.intent import Intent
from memtui.text import secrets


def require_aims_met(replay: Replay, intent: Intent) -> None:
    """Refuse a change whose new rule wouldn't load in the way that was asked for."""
    for aim in intent.aims:
        if not aim.mode:
            continue
        scene = replay.from_top[aim.agent]
        rows = scene.after.rows_of(aim.file)
        live = [row for row in rows if row.text and (row.sent or row.trigger)]
        if live and bool(live[0].trigger) == (aim.mode == "match"):
            continue
        if live and live[0].sent:
            cause = "it would load at every start"
        elif rows:
            cause = rows[0].reason.text
        else:
            cause = "it is not found"
        raise Refused(f"{replay.label(aim.file)} wouldn't work as meant in {scene.title}: {cause}")


def new_faults(replay: Replay, intent: Intent, search: ReferrerSearch) -> Iterator[SideEffect]:
    if not replay.change.edits:
        return
    meant_for = {aim.agent for aim in intent.aims} or {replay.before.name}
    for scene in replay.from_top.values():
        yield from _newly_withheld(replay, scene, is_chosen=scene.agent in meant_for)
        yield from _leaks(replay, scene)
    yield from _in_frontmatter(replay, is_chosen=replay.before.name in meant_for)
    yield from dead_references(replay, search)
    yield from _failed_expectations(replay)


def _newly_withheld(replay: Replay, scene: Scene, is_chosen: bool) -> Iterator[SideEffect]:
    """Files and entries that the agent would now cut or drop."""
    earlier_rows = {_row_key(row): row for row in scene.before.rows}
    # Lines that are lost have a warning of their own.
    losing = {
        _row_key(each.old_source)
        for each in replay.differences(scene)
        if each.lost and each.old_source
    }
    withheld = {_row_key(row): row for row in scene.after.rows if is_cut_or_dropped(row)}
    for key, row in withheld.items():
        earlier = earlier_rows.get(key)
        if key in losing or not _is_news(row, earlier, is_chosen):
            continue
        real = replay.after.view.real(row.path)
        fate = "would be cut" if row.state is State.CUT else "would not be sent"
        text = f"{replay.label(row.path)} {fate} in {scene.title}: {reason_for(row)}"
        if row.name:  # Its reason names it.
            text = f"{scene.title}: {reason_for(row)}"
        stops_loading = bool(earlier and earlier.text and not row.text)
        yield SideEffect(text, real, is_harm=row.kind == "import" or stops_loading)


def _is_news(row: Source, earlier: Source | None, is_chosen: bool) -> bool:
    """Whether it is the change that keeps this row from being sent whole."""
    if earlier is None:
        return is_chosen
    if row.kind == "import" and row.reason.code != earlier.reason.code:
        return True
    return row.state != earlier.state or not is_cut_or_dropped(earlier)


def _row_key(row: Source) -> object:
    # An entry's line moves when others come and go, so its text stands for it.
    return row.path, row.kind, row.raw if row.kind == "entry" else ""


def _leaks(replay: Replay, scene: Scene) -> Iterator[SideEffect]:
    """Secrets, and bytes that are no text, which the agent wasn't sent before."""
    arriving: dict[Path, Source] = {}
    new_lines = set()
    for difference in replay.differences(scene):
        if difference.new_source and not difference.before:
            arriving[difference.new_source.path] = difference.new_source
            new_lines.add(difference.line)
    rows = {row.path: row for path in arriving for row in scene.after.with_imports(path)}
    for path, row in rows.items():
        real = scene.after.analysis.view.real(path)
        if row.importer and "\0" in row.raw:
            yield SideEffect(
                f"{scene.title} would get {replay.label(path)}, which isn't text", real
            )
            continue
        lines = row.raw.split("\n")
        for label, number in secrets.by_line(row.raw):
            if not new_lines.isdisjoint(replay.same_lines.each(lines_in(lines[number - 1]))):
                place = f"{replay.label(path)}:{row.line or number}"
                yield SideEffect(
                    f"{scene.title} would get what looks like {label}, at {place}", real
                )
                break


def _in_frontmatter(replay: Replay, is_chosen: bool) -> Iterator[SideEffect]:
    """What `check` would newly say of the edited rules. Each fault is said once."""
    known = {text for _, text in _rule_faults(replay.before.analysis, replay.edited)}
    names_of: dict[str, dict[str, None]] = {}
    for path, text in _rule_faults(replay.after.analysis, replay.edited):
        if text not in known:
            names_of.setdefault(text, {})[replay.after.analysis.name_of(path)] = None
    for text, names in names_of.items():
        where = f"In {', '.join(names)}: " if len(replay.change.edits) > 1 else ""
        if not is_chosen:
            where = f"For {replay.before.analysis.info.title}: {where}"
        yield SideEffect(where + text, is_harm=False)


def _rule_faults(analysis: Analysis, edited: set[Path]) -> Iterator[tuple[Path, str]]:
    rules = [row for row in analysis.sources if row.text and analysis.view.real(row.path) in edited]
    for found in patterns(analysis, rules):
        if found.severity != "info":
            yield found.path, found.message
    for rule in rules:
        for note in rule.notes:
            if not note.minor:
                yield rule.path, note.text


def _failed_expectations(replay: Replay) -> Iterator[SideEffect]:
    if not replay.after.config.expectations:
        return
    known = {found.line for found in replay.before.failed_expectations()}
    for found in replay.after.failed_expectations():
        if found.line not in known:
            yield SideEffect(f"An expectation in {found.path.name} would fail: {found.reason.text}")
