"""What a change would leave broken, apart from the lines that agents are sent."""

from collections.abc import Iterator, Set
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.patterns import check_each_rule
from memtui.model import Refused, Source, State
from memtui.store.changes.gate.dead_references import find_dead_references
from memtui.store.changes.gate.lines import masked_reason
from memtui.store.changes.gate.referrers import ReferrerSearch
from memtui.store.changes.gate.replaying.reading import is_cut_or_dropped
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Scenario
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.intent import Intent
from memtui.text import secrets


def require_aims_met(replay: Replay, intent: Intent) -> None:
    """Refuse a change whose new rule or skill wouldn't load in the way that was asked for."""
    for aim in intent.aims:
        if not aim.mode:
            continue
        scenario = replay.top_scenarios[aim.agent]
        if aim.mode == "skill":
            _require_offered(replay, scenario, aim.file)
            continue
        rows = scenario.after.rows_of(aim.file)
        loading_rows = [row for row in rows if _can_send_its_text(row)]
        if loading_rows and loading_rows[0].mode == aim.mode:
            continue
        if loading_rows and loading_rows[0].is_sent:
            cause = "it would load at every start"
        elif rows:
            cause = rows[0].reason.text
        else:
            cause = "it is not found"
        name = replay.label(aim.file)
        raise Refused(f"{name} wouldn't work as meant in {scenario.agent_title}: {cause}")


def _can_send_its_text(row: Source) -> bool:
    """Whether a row is sent or waits to be, and is more than a rule's listed description."""
    if not row.text or row.reason.code == "listed":
        return False
    return row.is_sent or row.trigger is not None


def _require_offered(replay: Replay, scenario: Scenario, path: Path) -> None:
    """Refuse a new skill that the agent wouldn't offer, since its text would be out of reach."""
    skill = scenario.after.find_skill(path)
    if not skill or not skill.is_sent:
        cause = skill.reason.text if skill else "it is not found"
        name = replay.label(path)
        raise Refused(f"{name} wouldn't be offered in {scenario.agent_title}: {cause}")


def find_new_faults(replay: Replay, intent: Intent, search: ReferrerSearch) -> Iterator[SideEffect]:
    """Warn of each fault that the change would bring about.

    Those are files cut or dropped, secrets sent, faults in the edited rules, references to files
    that are gone, and expectations that fail.
    """
    if not replay.change.edits:
        return
    chosen_agent = replay.before.agent_name
    intended_agents = {aim.agent for aim in intent.aims} or {chosen_agent}
    for scenario in replay.top_scenarios.values():
        is_for_this_agent = scenario.agent in intended_agents
        yield from _find_newly_withheld(replay, scenario, is_for_this_agent)
        yield from _find_leaks(replay, scenario)
    yield from _find_new_rule_faults(replay, name_the_agent=chosen_agent not in intended_agents)
    yield from find_dead_references(replay, search)
    yield from _find_newly_failed_expectations(replay)


def _find_newly_withheld(
    replay: Replay, scenario: Scenario, is_for_this_agent: bool
) -> Iterator[SideEffect]:
    """Warn of each file or entry that the agent would cut or drop because of the change.

    One that loses lines is left out, since those have a warning of their own.
    """
    losing_lines = set()
    for difference in replay.differences(scenario):
        if difference.lost and difference.old_source:
            losing_lines.add(_row_key(difference.old_source))
    old_rows = {_row_key(row): row for row in scenario.before.rows}
    withheld_rows = {_row_key(row): row for row in scenario.after.rows if is_cut_or_dropped(row)}
    for key, row in withheld_rows.items():
        old_row = old_rows.get(key)
        if key not in losing_lines and _is_withheld_by_change(row, old_row, is_for_this_agent):
            yield _describe_withheld(replay, scenario, row, old_row)


def _row_key(row: Source) -> object:
    """Return what identifies a row both before and after a change.

    An entry's line number moves when others come and go, so its text stands for it.
    """
    if row.kind == "entry":
        return row.path, row.kind, row.raw
    return row.path, row.kind


def _is_withheld_by_change(row: Source, old_row: Source | None, is_for_this_agent: bool) -> bool:
    """Whether it is the change that keeps this cut or dropped row from being sent whole.

    A row that is new counts only for an agent that the change is meant for.
    """
    if old_row is None:
        return is_for_this_agent
    if row.kind == "import" and row.reason.code != old_row.reason.code:
        return True
    return row.state != old_row.state or not is_cut_or_dropped(old_row)


def _describe_withheld(
    replay: Replay, scenario: Scenario, row: Source, old_row: Source | None
) -> SideEffect:
    """Word the warning that a row would be cut or not be sent.

    It counts as harm if the row is an import, or gave the model some text and would give none.
    """
    agent = scenario.agent_title
    reason = masked_reason(row)
    if row.name:  # Its reason names it.
        text = f"{agent}: {reason}"
    elif row.state is State.CUT:
        text = f"{replay.label(row.path)} would be cut in {agent}: {reason}"
    else:
        text = f"{replay.label(row.path)} would not be sent in {agent}: {reason}"
    stops_loading = bool(old_row and old_row.text and not row.text)
    is_harm = row.kind == "import" or stops_loading
    return SideEffect(text, replay.after.view.real(row.path), is_harm)


def _find_leaks(replay: Replay, scenario: Scenario) -> Iterator[SideEffect]:
    """Warn of secrets, and of imported files that aren't text, which the agent never got before."""
    new_lines = set()
    paths_with_new_lines = []
    for difference in replay.differences(scenario):
        if difference.new_source and not difference.before:
            new_lines.add(difference.line)
            paths_with_new_lines.append(difference.new_source.path)
    rows_by_path = {}
    for path in dict.fromkeys(paths_with_new_lines):
        for row in scenario.after.rows_with_imports(path):
            rows_by_path[row.path] = row

    for path, row in rows_by_path.items():
        real_path = scenario.after.analysis.view.real(path)
        leak = _describe_leak(replay, row, new_lines)
        if leak:
            yield SideEffect(f"{scenario.agent_title} would get {leak}", real_path)


def _describe_leak(replay: Replay, row: Source, new_lines: Set[str]) -> str:
    """Name a row that is a binary import, or its first secret among `new_lines`. Else return ""."""
    if row.importer and "\0" in row.raw:
        return f"{replay.label(row.path)}, which isn't text"
    lines = row.raw.split("\n")
    for description, line_number in secrets.find_secret_lines(row.raw):
        secret_lines = replay.same_lines.count_lines(lines[line_number - 1])
        if not new_lines.isdisjoint(secret_lines):
            place = f"{replay.label(row.path)}:{row.line or line_number}"
            return f"what looks like {description}, at {place}"
    return ""


def _find_new_rule_faults(replay: Replay, name_the_agent: bool) -> Iterator[SideEffect]:
    """Warn of what `check` would newly say of the edited files, for the chosen agent.

    Each fault is said once. If several files are edited, it names the rules that have it.
    """
    old_faults = _find_rule_faults(replay.before.analysis, replay.edited_paths)
    old_messages = {message for _, message in old_faults}
    names_by_message: dict[str, list[str]] = {}
    for path, message in _find_rule_faults(replay.after.analysis, replay.edited_paths):
        if message not in old_messages:
            name = replay.after.analysis.name_of(path)
            names_by_message.setdefault(message, []).append(name)

    for message, names in names_by_message.items():
        text = message
        if len(replay.change.edits) > 1:
            unique_names = dict.fromkeys(names)
            text = f"In {', '.join(unique_names)}: {text}"
        if name_the_agent:
            text = f"For {replay.before.analysis.info.title}: {text}"
        yield SideEffect(text, is_harm=False)


def _find_rule_faults(analysis: Analysis, real_paths: Set[Path]) -> Iterator[tuple[Path, str]]:
    """Yield the path and the message of each fault in these files' patterns and loader's notes.

    What is mere information is left out, and so is a file that is never sent.
    """
    rules = []
    for row in analysis.sources:
        if row.text and analysis.view.real(row.path) in real_paths:
            rules.append(row)
    for finding in check_each_rule(analysis, rules):
        if finding.severity != "info":
            yield finding.path, finding.message
    for rule in rules:
        for note in rule.notes:
            if not note.minor:
                yield rule.path, note.text


def _find_newly_failed_expectations(replay: Replay) -> Iterator[SideEffect]:
    """Warn of each expectation that would fail, unless the one on its line fails already."""
    if not replay.after.config.expectations:
        return
    failing_lines = {failure.line for failure in replay.before.failed_expectations()}
    for failure in replay.after.failed_expectations():
        if failure.line not in failing_lines:
            text = f"An expectation in {failure.path.name} would fail: {failure.reason.text}"
            yield SideEffect(text)
