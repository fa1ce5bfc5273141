"""Which descriptions Claude Code keeps when its list of skills is over budget."""

import re
from collections.abc import Container, Sequence

from memtui.agents.claude.config import Config, is_variable_on
from memtui.agents.kit.skills import rows
from memtui.agents.kit.skills.overrides import HIDING_VALUES, Overrides
from memtui.agents.skill_format import SkillList
from memtui.formats.settings import jsonc
from memtui.model import Source
from memtui.text.display import width

# The length of the description of each skill that comes with the agent.
BUILT_INS = {
    "dataviz": 1436,
    "update-config": 690,
    "keybindings-help": 228,
    "code-review": 1060,
    "simplify": 176,
    "fewer-permission-prompts": 163,
    "loop": 336,
    "claude-api": 1172,
    "workflow-authoring": 230,
    "run": 361,
    "plugin-authoring": 255,
    "init": 59,
    "security-review": 71,
}
_COMPETING_BUILT_INS = ("init", "security-review")  # The others always keep their descriptions.
_ALWAYS_BUNDLED = "plugin-authoring"

_DEFAULT_FRACTION = 0.01
_SMALL_CONTEXT = 200_000
_LARGE_CONTEXT = 1_000_000
# Models up to 4.6 have the small context, and four characters to a token.
_OLDER_MODEL = r"claude-(?:3|(?:opus|sonnet|haiku)-4(?:-[0-6](?!\d)|-\d{8}|(?![-\d])))"
_SECONDS_PER_WEEK = 7 * 24 * 3600
_LEAST_WEIGHT = 0.1


def find_budget(config: Config) -> int:
    """Return how many characters the list may take, by a variable or by the model's context."""
    settings = config.settings
    given = settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET").text or ""
    if re.fullmatch(r"[1-9]\d{0,15}", given):
        return int(given)

    model = settings.variable("ANTHROPIC_MODEL").text or settings.find("model").value or ""
    is_older = re.search(_OLDER_MODEL, model) is not None
    context = _LARGE_CONTEXT
    if is_older and "[1m]" not in model:
        context = _SMALL_CONTEXT
    if is_variable_on(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        context = _SMALL_CONTEXT
    characters_per_token = 4 if is_older else 3
    fraction = settings.find("skillListingBudgetFraction").value or _DEFAULT_FRACTION
    return max(1, int(context * characters_per_token * fraction))


def measure_built_ins(
    config: Config, overrides: Overrides, cap: int, replaced: Container[str]
) -> dict[str, int]:
    """Return how much each built-in skill's description adds to its line, by the skill's name."""
    is_unbundled = config.settings.find("disableBundledSkills").value or is_variable_on(
        config.settings, "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"
    )
    lengths = {}
    for name, length in BUILT_INS.items():
        override = overrides.value_for(name)
        if name in replaced or override in HIDING_VALUES:
            continue
        if is_unbundled and name != _ALWAYS_BUNDLED:
            continue
        lengths[name] = 0 if override == "name-only" else len(": ") + min(length, cap)
    return lengths


def fit_to_budget(config: Config, skills: Sequence[Source], built_ins: dict[str, int]) -> SkillList:
    """Keep every name, and grant whole descriptions while there is room, the most used first."""
    built_in_names = sum(len(f"- {name}") for name in built_ins)
    line_ends = len(skills) + len(built_ins) - 1
    used = sum(width(skill.text) for skill in skills) + sum(built_ins.values())
    budget = rows.make_budget(used + built_in_names + line_ends, find_budget(config))
    if budget.used <= budget.cap:
        return SkillList(skills, budget)

    # Each description that competes for room, by its skill's name.
    lengths = {}
    for skill in skills:
        lengths[skill.name] = width(skill.text) - width(rows.listing_of(skill).name_only)
    for name in _COMPETING_BUILT_INS:
        if name in built_ins:
            lengths[name] = built_ins[name]

    room = budget.cap - budget.used + sum(lengths.values())
    granted = set()
    for name in sorted(lengths, key=lambda name: _usage_score(config, name), reverse=True):
        if lengths[name] <= max(room, 0):
            room -= lengths[name]
            granted.add(name)

    reason = rows.explain_budget(budget, "the model gets only its name")
    fitted = []
    for skill in skills:
        if skill.name not in granted:
            skill = rows.without_description(skill, reason)
        fitted.append(skill)
    return SkillList(fitted, budget)


def _usage_score(config: Config, name: str) -> float:
    """Return how often a skill was used, halved for each week since its last use."""
    count = jsonc.lookup(config.state, ("skillUsage", name, "usageCount"))
    last_used = jsonc.lookup(config.state, ("skillUsage", name, "lastUsedAt"))
    if not isinstance(count, int | float) or not isinstance(last_used, int | float):
        return 0
    weeks = (config.view.now.timestamp() - last_used / 1000) / _SECONDS_PER_WEEK
    weight: float = max(0.5 ** max(weeks, 0), _LEAST_WEIGHT)
    return count * weight
