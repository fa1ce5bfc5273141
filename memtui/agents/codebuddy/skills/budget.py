"""How CodeBuddy shortens its list of skills: by cut descriptions, bare names, then fewer skills."""

from collections import Counter
from collections.abc import Container, Sequence
from pathlib import Path

from memtui.agents.kit.skills import rows
from memtui.agents.skill_format import SkillList
from memtui.model import Limit, Reason, Source
from memtui.text.lines import utf16_length

BUDGET = 8000
MAX_SKILLS = 200  # Only the user's own skills are dropped for this.
BUILT_IN = "loop"

_BUILT_IN_LENGTH = 132  # Its line and its heading.
_MIN_DESCRIPTION = 20
_AROUND_NAME = 4
_AROUND_FOLDER = 22
_NOTICE_OF_OMISSIONS = 24


def fit_to_budget(skills: Sequence[Source], protected: Container[str]) -> SkillList:
    """Fit the offered skills to the budget. Those with `protected` names stay whole."""
    skills = _drop_users_surplus(skills)
    listed = [skill for skill in skills if skill.listing]
    fixed = _BUILT_IN_LENGTH
    if len(listed) < len(skills):
        fixed += _NOTICE_OF_OMISSIONS
    budget = rows.make_budget(fixed + _measure(listed), BUDGET)
    others = [skill for skill in listed if skill.name not in protected]
    if budget.used <= BUDGET or not others:
        return SkillList(skills, budget)

    without_descriptions = budget.used - sum(_description_length(skill) for skill in others)
    share = (BUDGET - without_descriptions) // len(others)
    shortened = {skill.path: _shorten(skill, share, budget) for skill in others}
    skills = [shortened.get(skill.path, skill) for skill in skills]
    if without_descriptions > BUDGET:
        skills = _drop_from_end(skills, shortened, budget)
    return SkillList(skills, budget)


def _drop_users_surplus(skills: Sequence[Source]) -> list[Source]:
    """Skip the user's skills that come after the most that the list may have."""
    room = MAX_SKILLS - 1 - sum(skill.scope != "user" for skill in skills)  # One is built in.
    reason = Reason("skill-budget", f"the list has room for only {MAX_SKILLS} skills")
    kept = []
    for skill in skills:
        if skill.scope == "user":
            room -= 1
            if room < 0:
                skill = rows.dropped(skill, reason)
        kept.append(skill)
    return kept


def _shorten(skill: Source, share: int, budget: Limit) -> Source:
    """Cut a skill's description to its share of the room, or leave it out if that is too small."""
    if not rows.listing_of(skill).description:
        return skill
    if share < _MIN_DESCRIPTION:
        reason = rows.explain_budget(budget, "the model gets only its name")
        return rows.without_description(skill, reason)
    reason = rows.explain_budget(budget, f"its description is cut at {share} characters")
    return rows.cut_to_units(skill, share, reason)


def _drop_from_end(skills: list[Source], droppable: Container[Path], budget: Limit) -> list[Source]:
    """Skip the last skills, until the names of the others fit."""
    listed = [skill for skill in skills if skill.listing]
    length = _BUILT_IN_LENGTH + _NOTICE_OF_OMISSIONS + _measure(listed)
    counts_by_heading = Counter(_heading_of(skill) for skill in listed)
    reason = rows.explain_budget(budget, "it is left out")
    kept = []
    for skill in reversed(skills):
        if length > BUDGET and skill.path in droppable:
            heading = _heading_of(skill)
            counts_by_heading[heading] -= 1
            length -= _line_length(skill)
            if not counts_by_heading[heading]:
                length -= _heading_length(heading)
            skill = rows.dropped(skill, reason)
        kept.append(skill)
    return list(reversed(kept))


def _measure(skills: Sequence[Source]) -> int:
    """Return the length of these skills' lines, with a heading for each folder that holds some."""
    headings = {_heading_of(skill) for skill in skills}
    lines_length = sum(_line_length(skill) for skill in skills)
    return lines_length + sum(_heading_length(heading) for heading in headings)


def _heading_of(skill: Source) -> Path:
    return skill.path.parent.parent


def _heading_length(folder: Path) -> int:
    return utf16_length(str(folder)) + _AROUND_FOLDER


def _line_length(skill: Source) -> int:
    return utf16_length(skill.name) + _AROUND_NAME + _description_length(skill)


def _description_length(skill: Source) -> int:
    """Return what a description adds to its line, with the space before it."""
    description = rows.listing_of(skill).told
    return utf16_length(description) + 1 if description else 0
