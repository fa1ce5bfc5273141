"""Put into words what the agents would be sent differently without that being meant."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.codes import CODES
from memtui.model import Source
from memtui.store.changes.gate.line_groups import (
    Effect,
    LineGroup,
    group_lines_past_cut,
    group_missing_copies,
    group_unintended_lines,
    is_small_overlap,
)
from memtui.store.changes.gate.lines import masked_reason, quote_line
from memtui.store.changes.gate.meaning import IntentFilter
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Scenario
from memtui.store.changes.intent import Intent
from memtui.text.words import join_with_and, plural

_MAX_LINES_QUOTED = 2
_VERBS: dict[Effect, str] = {
    "lost": "would lose",
    "gained": "would now get",
    "repeated": "would get a second copy of",
    "missing": "wouldn't get",
}


class SideEffect(NamedTuple):
    """A warning of something that a change would do and doesn't mean to."""

    text: str
    path: Path | None = None  # The real path of the file that it is about.
    is_harm: bool = True  # A fix that would have this effect isn't offered.
    without_quotes: str = ""  # A shorter wording, where the text quotes lines.


class _Warning(NamedTuple):
    """A side effect without its agent, so that agents which share it are named together."""

    start_folder: Path
    text: str  # It starts with the verb, as in "would lose".
    without_quotes: str
    path: Path
    is_harm: bool


def find_side_effects(replay: Replay, intent: Intent) -> list[SideEffect]:
    """Warn of the lines that any agent would lose, gain, repeat or miss without that being meant.

    Agents that would get the same warning share one.
    """
    titles_by_warning: dict[_Warning, list[str]] = {}
    for scenario, group in _find_groups_to_report(replay, intent):
        warning = _describe_group(replay, scenario, group)
        titles_by_warning.setdefault(warning, []).append(scenario.agent_title)

    effects = []
    for warning, titles in titles_by_warning.items():
        who = join_with_and(titles)
        if warning.start_folder != replay.before.view.cwd:
            who += f", if started in a subfolder such as {replay.label(warning.start_folder)}/,"
        effect = SideEffect(
            text=f"{who} {warning.text}",
            path=warning.path,
            is_harm=warning.is_harm,
            without_quotes=f"{who} {warning.without_quotes}",
        )
        effects.append(effect)
    return effects


def _find_groups_to_report(replay: Replay, intent: Intent) -> Iterator[tuple[Scenario, LineGroup]]:
    """Yield each group of lines with an unintended effect, and the scenario that shows it.

    A group is left out if all of it has been reported for that agent. So what holds from the top
    isn't said again for each subfolder.
    """
    intent_filter = IntentFilter(replay, intent)
    scenarios = [
        *replay.top_scenarios.values(),
        *replay.subfolder_scenarios,
        *replay.unused_agent_scenarios,
    ]
    reported: set[tuple[str, Effect, str]] = set()
    for scenario in scenarios:
        groups = group_unintended_lines(replay, intent_filter, scenario)
        if scenario is replay.top_scenarios.get(scenario.agent):
            groups += group_missing_copies(replay, intent, scenario)
            if not intent.undoes:
                groups += group_lines_past_cut(replay, intent_filter, scenario)
        for group in groups:
            line_effects = {(scenario.agent, group.effect, line) for line in group.lines}
            if not line_effects.issubset(reported):
                yield scenario, group
            reported |= line_effects


def _describe_group(replay: Replay, scenario: Scenario, group: LineGroup) -> _Warning:
    """Word the warning for a group: what happens to which lines, from which file, when and why."""
    source = group.source
    lines = sorted(group.lines, key=_is_heading_import_or_code)  # Prose makes the best quote.
    details = f"from {replay.label(source.path)}"
    if group.occasions:
        details += " " + replay.occasions.describe(group.occasions, with_example=True)

    is_harm = group.effect != "missing" and not is_small_overlap(scenario, group)
    if group.effect in ("lost", "missing"):
        details += _describe_why_unsent(replay, scenario, source, lines[0])
    elif group.effect == "gained" and _lacked_room(scenario, source, lines[0]):
        details += ", as there is room now"
        is_harm = False

    verb = _VERBS[group.effect]
    return _Warning(
        start_folder=scenario.folder,
        text=f"{verb} {_quote_first_lines(lines, source)} {details}",
        without_quotes=f"{verb} {plural(len(lines), 'line')} {details}",
        path=replay.after.view.real(source.path),
        is_harm=is_harm,
    )


def _is_heading_import_or_code(line: str) -> bool:
    return line.startswith(("#", "@", "`"))


def _quote_first_lines(lines: list[str], source: Source) -> str:
    """Quote the first few of a source's lines, and say how many more there are."""
    parts = [quote_line(line, source.raw) for line in lines[:_MAX_LINES_QUOTED]]
    if len(lines) > _MAX_LINES_QUOTED:
        parts.append(plural(len(lines) - _MAX_LINES_QUOTED, "more line"))
    return join_with_and(parts)


def _lacked_room(scenario: Scenario, source: Source, line: str) -> bool:
    """Whether, before the change, a size limit cut or dropped the file that has this line."""
    old_row = scenario.before.withheld_rows_by_line(source.path).get(line)
    return old_row is not None and CODES[old_row.reason.code].lacks_room


def _describe_why_unsent(replay: Replay, scenario: Scenario, source: Source, line: str) -> str:
    """Return an ending for a warning that says why a line wouldn't be sent, or "" if unknown.

    The reason is that of a cut or skipped file with the line: the source, or an edited file.
    """
    row = scenario.after.unsent_rows_by_line.get(line)
    if not row:
        return ""
    if row.path == source.path:
        return f": {masked_reason(row)}"
    if replay.after.view.real(row.path) in replay.edited_paths:
        return f". {replay.label(row.path)} isn't sent: {masked_reason(row)}"
    return ""
