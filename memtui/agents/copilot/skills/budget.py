"""How Copilot fits its list of skills: whole entries, then bare names, and then a count."""

import re
from collections.abc import Mapping, Sequence

from memtui.agents.kit.skills import rows
from memtui.agents.skill_format import SkillList
from memtui.model import Source
from memtui.text.lines import utf16_length

# The length of the entry of each skill that comes with the agent.
BUILT_INS = {"customize-cloud-agent": 443, "github-pr-media": 324}

_DEFAULT_BUDGET = 15_000
_ROOM_FOR_NAMES = 4956  # Each takes two more characters for a comma and a space.


def find_budget(env: Mapping[str, str]) -> int:
    given = env.get("SKILL_CHAR_BUDGET", "")
    return int(given) if re.fullmatch(r"[1-9]\d{0,15}", given) else _DEFAULT_BUDGET


def fit_to_budget(skills: Sequence[Source], built_ins: Sequence[str], cap: int) -> SkillList:
    """From the first entry that doesn't fit, list only names, for as long as those fit."""
    lengths = _measure_entries(skills, built_ins)
    budget = rows.make_budget(sum(lengths.values()), cap)

    room = cap
    room_for_names = _ROOM_FOR_NAMES
    bare = set()
    left_out = set()
    for name, length in lengths.items():
        room -= length
        if room >= 0:
            continue
        room_for_names -= len(name) + len(", ")
        if room_for_names >= 0:
            bare.add(name)
        else:
            left_out.add(name)

    fitted = []
    for skill in skills:
        if skill.name in bare:
            reason = rows.explain_budget(budget, "the model gets only its name")
            skill = rows.without_description(skill, reason)
        elif skill.name in left_out:
            skill = rows.dropped(skill, rows.explain_budget(budget, "it is left out"))
        fitted.append(skill)
    return SkillList(fitted, budget)


def _measure_entries(skills: Sequence[Source], built_ins: Sequence[str]) -> dict[str, int]:
    """Return each entry's length with its line end, by name: skills, built-ins, then commands."""
    lengths = {}
    for skill in skills:
        if skill.type != "command":
            lengths[skill.name] = utf16_length(skill.text) + 1
    for name in built_ins:
        lengths[name] = BUILT_INS[name] + 1
    for skill in skills:
        lengths.setdefault(skill.name, utf16_length(skill.text) + 1)
    return lengths
