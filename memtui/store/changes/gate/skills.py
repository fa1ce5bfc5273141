"""What a change does to each agent's list of skills.

Skills take no part in the replay of lines: an entry stands in no file as it is sent, and a body is
sent only if the model asks for it.
"""

from collections.abc import Iterator

from memtui.codes import CODES
from memtui.model import Source, State
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Scenario
from memtui.store.changes.gate.replaying.skill_changes import SkillChange, find_skill_changes
from memtui.store.changes.gate.side_effects import SideEffect
from memtui.store.changes.intent import Intent
from memtui.text.secrets import find_secret_lines
from memtui.text.words import join_with_and, plural

_MAX_NAMED = 3


def describe_skills(replay: Replay, scenario: Scenario) -> list[str]:
    """Return clauses that follow "would", and say what an agent's list of skills comes to."""
    rows_by_template: dict[str, list[Source]] = {}
    for row, change in find_skill_changes(replay, scenario):
        template = _choose_template(change)
        if template:
            rows_by_template.setdefault(template, []).append(row)
    return [template.format(_name_skills(rows)) for template, rows in rows_by_template.items()]


def _choose_template(change: SkillChange) -> str:
    """Return the summary's words for one skill, or "" if it is all the same to the model."""
    old, new = change
    if not old or not old.text:
        return "be offered {}" if change.is_offered else ""
    if not new or not new.text:
        return "no longer be offered {}"
    if _patterns_of(old) != _patterns_of(new):
        return "be offered {} for other paths" if new.trigger else "be offered {} at every start"
    if old.name != new.name:
        return "be offered {} under that new name"
    if _told(old) != _told(new):
        return "get another description of {}"
    if old.raw != new.raw:
        return "get the edited text when it uses {}"
    return ""


def _patterns_of(row: Source) -> list[str]:
    return [pattern.text for pattern in row.trigger.patterns] if row.trigger else []


def _told(row: Source) -> str:
    return row.listing.told if row.listing else ""


def _name_skills(rows: list[Source]) -> str:
    names = [row.name for row in rows]
    noun = "command" if all(row.type == "command" for row in rows) else "skill"
    if len(names) == 1:
        return f"the {noun} {names[0]}"
    if len(names) <= _MAX_NAMED:
        return f"the {noun}s {join_with_and(names)}"
    return plural(len(names), noun)


def find_skill_effects(replay: Replay, intent: Intent) -> Iterator[SideEffect]:
    """Warn of each skill that an agent would lose or get only in part, unless that is meant."""
    for scenario in replay.top_scenarios.values():
        rows_by_wording: dict[tuple[str, bool], list[Source]] = {}
        for row, change in find_skill_changes(replay, scenario):
            wording = _describe_effect(replay, intent, scenario.agent, change)
            if wording:
                is_harm = _is_harm(change)
                rows_by_wording.setdefault((wording, is_harm), []).append(row)
        for (wording, is_harm), rows in rows_by_wording.items():
            names = _name_skills(rows)
            text = f"{scenario.agent_title} {wording.replace('{}', names, 1)}"
            yield SideEffect(text, replay.after.view.real(rows[0].path), is_harm)
    yield from _find_new_secrets(replay)


def _describe_effect(replay: Replay, intent: Intent, agent: str, change: SkillChange) -> str:
    """Word what would happen to one skill against the intent, or return "" if nothing would.

    `{}` stands for the skill's name.
    """
    old, new = change
    if intent.undoes:
        if old is None:  # It comes back just as it was.
            return ""
    elif _escapes_its_switch(change):
        return "would be offered {} again: its settings turn it off by the old name or place"
    if new is None or CODES[new.reason.code].meant:
        if not old or not change.is_lost or _is_meant(replay, intent, agent, old):
            return ""
        cause = f": {new.reason.text}" if new else ""
        return "would no longer be offered {}" + cause
    return _describe_fault(change, new)


def _escapes_its_switch(change: SkillChange) -> bool:
    """Whether a skill that is turned off would be on again, for having a new name or place."""
    old, new = change
    if not old or not new or old.reason.code != "turned-off":
        return False
    return change.is_offered and (old.path, old.name) != (new.path, new.name)


def _describe_fault(change: SkillChange, new: Source) -> str:
    """Word what a limit or a fault would newly take from a skill, or return "" if nothing."""
    if change.old and change.old.state is new.state and change.old.reason.code == new.reason.code:
        return ""
    if new.state is State.CUT:
        return "wouldn't get all of {}: " + new.reason.text
    if change.is_offered:
        return ""
    if change.was_offered:
        return "would no longer be offered {}: " + new.reason.text
    if change.old is None:
        return "wouldn't be offered {}: " + new.reason.text
    return ""


def _is_meant(replay: Replay, intent: Intent, agent: str, skill: Source) -> bool:
    """Whether a change means to alter if this agent is offered this skill."""
    if intent.undoes or agent in intent.unchecked_agents:
        return True
    view = replay.before.view
    for aim in intent.aims:
        is_for_agent = aim.agent == agent
        if is_for_agent and view.real(aim.file) == view.real(skill.path):
            return True
    return False


def _is_harm(change: SkillChange) -> bool:
    """Whether a skill is no longer offered at all, and for another cause than lack of room."""
    if not change.is_lost:
        return False
    return change.new is None or not CODES[change.new.reason.code].lacks_room


def _find_new_secrets(replay: Replay) -> Iterator[SideEffect]:
    """Warn of a secret in an edited skill that had none."""
    for row, change in find_skill_changes(replay, replay.chosen_scenario):
        had_secret = change.old and find_secret_lines(change.old.raw)
        if not change.new or had_secret:
            continue
        for description, line in find_secret_lines(row.raw)[:1]:
            text = f"The skill {row.name} would hold what looks like {description}, on line {line}"
            yield SideEffect(text, is_harm=False)
