"""Find the lines that an agent would be sent otherwise than was meant, grouped by their file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from memtui.checks.repeats import is_instruction
from memtui.formats.markdown.prose import prose_lines
from memtui.model import Source, State
from memtui.store.changes.gate.lines import normalize_line
from memtui.store.changes.gate.meaning import IntentFilter, Unintended
from memtui.store.changes.gate.replaying.occasions import AT_START, NEVER, OccasionSet
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Difference, Scenario
from memtui.store.changes.intent import Intent

_DEFINITION = re.compile(r"\[[^\]]+\]:")  # The start of a footnote or of a link's definition.
_FENCE = re.compile(r"(?:```|~~~)\S*")  # A fence says nothing by itself.

# A line is missing if the agent was meant to get it, and wouldn't.
Effect = Literal["lost", "gained", "repeated", "missing"]


@dataclass
class LineGroup:
    """The lines of one file on which a change has one unintended effect, in one scenario."""

    effect: Effect
    source: Source
    lines: list[str] = field(default_factory=list)
    occasions: OccasionSet = NEVER  # Those of the first line.
    may_repeat_by_chance: bool = True  # Only if that holds for each of its lines.


def group_unintended_lines(
    replay: Replay, intent_filter: IntentFilter, scenario: Scenario
) -> list[LineGroup]:
    """Group the lines that would be lost, gained or repeated unintentionally, by effect and file.

    Lines that two files share only by chance are left out.
    """
    groups: dict[tuple[Effect, Path], LineGroup] = {}
    for difference in replay.differences(scenario):
        unintended = _find_worth_warning(replay, intent_filter, scenario, difference)
        repeated = _repeats_worth_warning(scenario, difference, unintended)
        effects: list[tuple[Effect, OccasionSet, Source | None]] = [
            ("lost", unintended.lost, difference.old_source),
            ("gained", unintended.gained, difference.new_source),
            ("repeated", repeated, difference.new_source),
        ]
        for effect, occasions, source in effects:
            if not occasions or not source:
                continue
            reading = scenario.before if effect == "lost" else scenario.after
            origin = reading.origin_of_line(source, difference.line)
            key = (effect, origin.path)
            if key not in groups:
                groups[key] = LineGroup(effect, origin, occasions=occasions)
            groups[key].lines.append(difference.line)
            if not unintended.may_repeat_by_chance:
                groups[key].may_repeat_by_chance = False
    return [group for group in groups.values() if _is_worth_a_word(scenario, group)]


def _is_worth_a_word(scenario: Scenario, group: LineGroup) -> bool:
    """Whether a group is more than the lines that files have in common by chance."""
    if group.effect == "lost" and group.may_repeat_by_chance:
        # A rule that is narrowed on purpose may share a heading with a file that isn't.
        is_only_headings = all(line.startswith("#") for line in group.lines)
        lines_in_file = scenario.before.lines_of(group.source)
        return not is_only_headings or len(group.lines) == len(lines_in_file)
    if group.effect == "repeated" and all(_FENCE.fullmatch(line) for line in group.lines):
        return False
    return not _is_repeated_by_chance(scenario, group)


def _find_worth_warning(
    replay: Replay, intent_filter: IntentFilter, scenario: Scenario, difference: Difference
) -> Unintended:
    """Return the occasions on which one line's loss, gain or repeat deserves a warning.

    Those are the ones that the change doesn't mean, apart from the special cases below.
    """
    unintended = intent_filter.find_unintended(scenario, difference)
    if scenario.agent not in replay.agents:
        # Perhaps nobody uses this agent here, so only a loss at start-up is worth a word.
        return Unintended(lost=unintended.lost & AT_START)
    if _DEFINITION.match(difference.line):
        # Each file that uses a footnote or a link's label needs its own definition.
        unintended = unintended._replace(repeated=NEVER)
    if _is_lost_to_limit_or_fault(replay, scenario, difference):
        # That is never meant, whatever the intent says.
        unintended = unintended._replace(lost=difference.lost)
    return unintended


def _is_lost_to_limit_or_fault(replay: Replay, scenario: Scenario, difference: Difference) -> bool:
    """Whether a lost line would still be in its file, which the agent would cut or drop."""
    if not difference.lost or not difference.old_source:
        return False
    old_path = replay.before.view.location(difference.old_source.path)
    new_path = replay.moves.get(old_path, old_path)
    return difference.line in scenario.after.withheld_rows_by_line(new_path)


def _repeats_worth_warning(
    scenario: Scenario, difference: Difference, unintended: Unintended
) -> OccasionSet:
    """Return the occasions on which an unintended repeat of a line is worth a warning, as bits.

    Those are the ones on which the model had the line already. New text may repeat itself, so
    the others count only if the copies are in several files, and an import brings one of them.
    """
    repeats_of_new_text = unintended.repeated & ~difference.before
    if repeats_of_new_text:
        sources = [delivery.source for delivery in scenario.after.holders_of(difference.line)]
        is_in_several_files = len({source.path for source in sources}) > 1
        if is_in_several_files and any(source.importer for source in sources):
            return unintended.repeated
    return unintended.repeated & difference.before


def is_small_overlap(scenario: Scenario, group: LineGroup) -> bool:
    """Whether a file is meant to arrive, and at most half of its lines would come twice."""
    if group.effect != "repeated" or not group.may_repeat_by_chance:
        return False
    return len(group.lines) <= len(scenario.after.lines_of(group.source)) / 2


def _is_repeated_by_chance(scenario: Scenario, group: LineGroup) -> bool:
    """Whether a group's repeated lines are a small overlap, and none is an instruction.

    Files share headings, code and short lines without one being a copy of the other.
    """
    if not is_small_overlap(scenario, group):
        return False
    prose = prose_lines(group.source.raw).values()
    instructions = {normalize_line(line.text) for line in prose if is_instruction(line.text)}
    return instructions.isdisjoint(group.lines)


def group_missing_copies(replay: Replay, intent: Intent, scenario: Scenario) -> list[LineGroup]:
    """Group the lines that were copied for this agent and wouldn't reach it, by their source."""
    groups = []
    for aim in intent.aims:
        if aim.agent != scenario.agent or not aim.copy_of:
            continue
        copied_lines = replay.same_lines.count_lines(aim.text or "")
        missing_lines = [line for line in copied_lines if not scenario.after.holders_of(line)]
        if missing_lines:
            groups.append(LineGroup("missing", aim.copy_of, missing_lines))
    return groups


def group_lines_past_cut(
    replay: Replay, intent_filter: IntentFilter, scenario: Scenario
) -> list[LineGroup]:
    """Group the newly written lines that lie in the part of a file that the agent would cut off."""
    groups = []
    for path in replay.change.paths:
        for row in scenario.after.rows_of(path):
            if row.state is not State.CUT:
                continue
            cut_lines = replay.same_lines.count_lines(row.raw) - scenario.after.lines_of(row)
            missing_lines = [line for line in cut_lines if line in intent_filter.written_lines]
            if missing_lines:
                groups.append(LineGroup("missing", row, missing_lines))
    return groups
