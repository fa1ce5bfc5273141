"""Say in a line or two what the model would get, and when a running agent would see it."""

from collections.abc import Iterator
from dataclasses import dataclass

from memtui.model import Source, State
from memtui.store.changes.gate.lines import masked_reason
from memtui.store.changes.gate.replaying.occasions import AT_START, NEVER, OccasionSet
from memtui.store.changes.gate.replaying.reading import is_cut_or_dropped, without_line_numbers
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Difference, Scenario
from memtui.store.changes.gate.skills import describe_skills
from memtui.store.changes.intent import Intent
from memtui.text.words import join_with_and, plural

_NO_DIFFERENCE = "would get the same lines as now"

# A template for each way in which lines can be sent differently. Each follows "would".
_GAINED = "get {more_lines} {after}"
_LOST = "lose {lines} now sent {before}"
_REPLACED = "get {new_lines} in place of {old_lines} {after}"
_REPEATED = "get a second copy of {lines} {after}"
_NO_LONGER_REPEATED = "no longer get {lines} twice"
_NO_LONGER_AT_START = "get {lines} only {after}, instead of {before}"
_NOW_AT_START = "get {lines} {after}, instead of only {before}"
_ONLY_IN_SKILL = "get {lines} only when that is used, instead of {before}"
_FOR_OTHER_PATHS = "get {lines} {after}, instead of {before}"
_FOR_SLIGHTLY_OTHER_PATHS = "get {lines} by other patterns, still {after}"

# The keys that `AgentInfo.sees` may have. A running agent is slowest to see a change in the first.
_KINDS_SLOWEST_FIRST = ("skill", "settings", "start", "waiting")
_KINDS_BY_STATE = {State.WAITING: "waiting", State.STORED: "stored"}


@dataclass
class _Tally:
    """The number of lines that one template is about, and the occasions to name in it."""

    line_count: int = 0
    before: OccasionSet = NEVER
    after: OccasionSet = NEVER


def describe_what_is_sent(replay: Replay, intent: Intent) -> list[str]:
    """Say what the agents would get after the change. Agents with one outcome share a sentence."""
    if not replay.change.edits:
        return []
    titles_by_outcome: dict[str, list[str]] = {}
    for scenario in replay.top_scenarios.values():
        outcome = _describe_outcome(replay, scenario, intent)
        is_concerned = _is_agent_concerned(replay, scenario)
        if outcome != _NO_DIFFERENCE or is_concerned:
            titles_by_outcome.setdefault(outcome, []).append(scenario.agent_title)
    if not titles_by_outcome:
        titles_by_outcome[_NO_DIFFERENCE] = [replay.before.analysis.info.title]
    return [f"{join_with_and(titles)} {outcome}." for outcome, titles in titles_by_outcome.items()]


def _is_agent_concerned(replay: Replay, scenario: Scenario) -> bool:
    """Whether the agent reads an edited file, or is the chosen one and its start's cost changes.

    Only for such an agent is it news that its lines stay the same.
    """
    reads_an_edited_file = any(row.text for row in _rows_of_edited_files(replay, scenario))
    cost_changes = scenario.before.analysis.start_cost != scenario.after.analysis.start_cost
    is_chosen = scenario.agent == replay.before.agent_name
    return reads_an_edited_file or (is_chosen and cost_changes)


def _rows_of_edited_files(replay: Replay, scenario: Scenario) -> Iterator[Source]:
    """Yield the agent's rows for each edited file, from both before and after the change."""
    for path in replay.edited_paths:
        yield from scenario.before.rows_of(path)
        yield from scenario.after.rows_of(path)


def _describe_outcome(replay: Replay, scenario: Scenario, intent: Intent) -> str:
    """Sum up one agent's differences, as in "would get 2 more lines at every start"."""
    tallies = _tally_differences(replay, scenario)
    has_more_than_repeats = tallies.keys() - {_REPEATED, _NO_LONGER_REPEATED}
    if has_more_than_repeats:
        # Beside other news, repeats are lines that files share by chance.
        tallies.pop(_REPEATED, None)
        tallies.pop(_NO_LONGER_REPEATED, None)
    new_skills = [aim.file for aim in intent.aims if aim.mode == "skill"]
    keeps_text_in_skill = any(scenario.after.offers_skill(path) for path in new_skills)

    if _is_replacement(tallies) and not keeps_text_in_skill:
        del tallies[_LOST]
        tallies[_REPLACED] = tallies.pop(_GAINED)

    clauses = describe_skills(replay, scenario)
    for template, tally in tallies.items():
        if template == _LOST and keeps_text_in_skill:
            template = _ONLY_IN_SKILL
        before = replay.occasions.describe(tally.before)
        after = replay.occasions.describe(tally.after)
        if template == _FOR_OTHER_PATHS and before == after:
            template = _FOR_SLIGHTLY_OTHER_PATHS
        clause = template.format(
            lines=plural(tally.line_count, "line"),
            more_lines=plural(tally.line_count, "more line"),
            new_lines=plural(tally.line_count, "new line"),
            old_lines=plural(tally.line_count, "old line"),
            before=before,
            after=after,
        )
        clauses.append(clause)
    if not clauses:
        return _NO_DIFFERENCE
    return "would " + ", and ".join(clauses)


def _is_replacement(tallies: dict[str, _Tally]) -> bool:
    """Whether as many lines come as go, and on the same occasions."""
    lost = tallies.get(_LOST)
    gained = tallies.get(_GAINED)
    if not lost or not gained:
        return False
    return lost.line_count == gained.line_count and lost.before == gained.after


def _tally_differences(replay: Replay, scenario: Scenario) -> dict[str, _Tally]:
    """Count a scenario's differing lines, and unite their occasions, by the template that fits."""
    tallies: dict[str, _Tally] = {}
    for difference in replay.differences(scenario):
        template = _choose_template(difference)
        tally = tallies.setdefault(template, _Tally())
        tally.line_count += 1
        if template in (_GAINED, _REPEATED):
            tally.after |= difference.gained | difference.repeated
        elif template == _LOST:
            tally.before |= difference.lost
        elif template != _NO_LONGER_REPEATED:
            # Another file may have the line too, but it is the changed one that is summed up.
            tally.before |= _when_source_is_sent(replay, scenario, difference.old_source)
            tally.after |= _when_source_is_sent(replay, scenario, difference.new_source)
    return tallies


def _when_source_is_sent(replay: Replay, scenario: Scenario, source: Source | None) -> OccasionSet:
    """Return the occasions that fire a waiting source's trigger, or all for any other source."""
    if not source or source.is_sent or not source.trigger:
        return replay.occasions.all
    trigger = without_line_numbers(source.trigger)
    return replay.occasions.for_trigger(scenario.before.analysis.dialect, trigger)


def _choose_template(difference: Difference) -> str:
    """Return the summary's template for the way in which one line would be sent differently."""
    if difference.before == difference.after:  # Only the number of copies changes.
        if not difference.repeated:
            return _NO_LONGER_REPEATED
        if difference.old_source:
            return _REPEATED
        return _GAINED
    if not difference.old_source or not difference.before:
        return _GAINED
    if not difference.new_source or not difference.after:
        return _LOST
    if difference.before & AT_START:
        return _NO_LONGER_AT_START
    if difference.after & AT_START:
        return _NOW_AT_START
    return _FOR_OTHER_PATHS


def make_notes(replay: Replay, intent: Intent) -> Iterator[str]:
    """Yield remarks on what may surprise the user, though it is no side effect.

    An On match rule's imports may load anyway, the edited file may be switched off, and memtui
    may open with another agent afterwards.
    """
    for aim in intent.aims:
        if aim.mode != "match":
            continue
        rows = replay.top_scenarios[aim.agent].after.rows_with_imports(aim.file)
        if any(row.importer and row.is_sent for row in rows):
            name = replay.label(aim.file)
            yield f"The imports in {name} still load at every start, match or not"
    yield from _note_skills_with_names_only(replay)
    yield from _note_file_switched_off(replay)
    if replay.after.detected != replay.before.detected:
        title = replay.after.analysis_of(replay.after.detected).info.title
        yield f"memtui will now open {title} here, unless --agent names another"
    yield from _note_agents_left_out(replay)


def _note_agents_left_out(replay: Replay) -> Iterator[str]:
    """Yield a note for each agent that would still load files here, and leave no sign of that."""
    for agent in replay.before.in_use:
        analysis = replay.after.analysis_of(agent)
        if agent in replay.after.in_use:
            continue
        if any(row.scope == "project" for row in analysis.at_start):
            yield (
                f"{analysis.info.title} would have no file of its own here, so `check` would leave "
                "it out. To keep it in, list it under `agents` in .memtui.toml"
            )


def _note_skills_with_names_only(replay: Replay) -> Iterator[str]:
    """Yield a note if the chosen agent wouldn't tell the model an edited skill's description."""
    for skill in replay.chosen_scenario.after.skills:
        if (
            skill.reason.code == "name-only"
            and replay.after.view.real(skill.path) in replay.edited_paths
        ):
            yield f"The model gets only the name of {skill.name}: {skill.reason.text}"


def _note_file_switched_off(replay: Replay) -> Iterator[str]:
    """Yield a note if no line differs because the chosen agent skips the one edited file by design.

    The user may not know that the file is switched off.
    """
    scenario = replay.chosen_scenario
    if len(replay.edited_paths) != 1 or replay.differences(scenario):
        return
    (path,) = replay.edited_paths
    rows = scenario.after.rows_of(path)
    if rows and all(_is_skipped_on_purpose(row) for row in rows):
        yield f"{scenario.agent_title} isn't sent {replay.label(path)}: {masked_reason(rows[0])}"


def _is_skipped_on_purpose(row: Source) -> bool:
    return row.state is State.SKIPPED and not is_cut_or_dropped(row)


def describe_when_seen(replay: Replay) -> str:
    """Say when the chosen agent, if it is running, sees the change. Return "" if it never does.

    Of the kinds of file that are edited, the slowest to be seen decides.
    """
    info = replay.before.analysis.info
    edited_kinds = _kinds_of_edited_files(replay)
    for kind in _KINDS_SLOWEST_FIRST:
        if kind not in edited_kinds:
            continue
        if kind in info.sees:
            return f"A running {info.title} sees it {info.sees[kind]}."
        return f"A new {info.title} conversation sees it; for a running one, memtui can't say."
    if "stored" in edited_kinds:
        return f"A running {info.title} sees it when it next reads the file."
    return ""


def _kinds_of_edited_files(replay: Replay) -> set[str]:
    """Return what the edited files are to the chosen agent, such as settings, start or waiting."""
    scenario = replay.chosen_scenario
    analysis = scenario.after.analysis
    kinds = set()
    if describe_skills(replay, scenario):
        kinds.add("skill")
    for switch in analysis.plan.switches:
        settings_files = switch.scopes.values()
        if any(analysis.view.real(path) in replay.edited_paths for path in settings_files):
            kinds.add("settings")
    for row in _rows_of_edited_files(replay, scenario):
        if row.text:
            kinds.add(_KINDS_BY_STATE.get(row.state, "start"))
    if any(analysis.is_memory_path(path) for path in replay.edited_paths):
        kinds.add("stored")
    return kinds
