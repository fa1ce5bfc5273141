"""How Codex fits its list of skills to a budget of tokens, which are four bytes each."""

from collections.abc import Sequence

from memtui.agents.codex.config import Config
from memtui.agents.kit.skills import rows
from memtui.agents.skill_format import SkillList
from memtui.model import Limit, Listing, Source

# The length of the description of each skill that comes with the agent.
BUILT_INS = {"imagegen": 570, "openai-docs": 623, "skill-creator": 106, "skill-installer": 225}

_DEFAULT_CONTEXT = 272_000
_PERCENT_OF_CONTEXT = 2
_MAX_BUDGET = 10_000
_BYTES_PER_TOKEN = 4
_FREE_TABLE_BYTES = 140  # The table of folders counts only beyond this.


def make_listing(name: str, description: str, file: str) -> Listing:
    """Return a skill's line. `file` is its path from the alias of its folder."""
    return Listing(f"- {name}: ", description, f" (file: {file})", f"- {name}: (file: {file})")


def list_built_ins(names: Sequence[str], has_descriptions: bool) -> list[Listing]:
    """Return a line of the right length for each of these built-in skills."""
    listings = []
    for name in names:
        description = "x" * BUILT_INS[name] if has_descriptions else ""
        listings.append(make_listing(name, description, f"r0/{name}/SKILL.md"))
    return listings


def find_budget(config: Config) -> int:
    given, _ = config.settings.find("skills", "max_context_tokens")
    if given:
        return min(int(given), _MAX_BUDGET)
    context, _ = config.settings.find("model_context_window")
    return max(1, int(context or _DEFAULT_CONTEXT) * _PERCENT_OF_CONTEXT // 100)


def fit_to_budget(
    skills: Sequence[Source], built_ins: list[Listing], table: str, cap: int
) -> SkillList:
    """Shorten all descriptions evenly until the list fits. If names alone don't, skip some."""
    listings = [*built_ins, *[rows.listing_of(skill) for skill in skills]]
    table_cost = _count_tokens(max(0, len(table.encode()) - _FREE_TABLE_BYTES))
    whole_cost = sum(_cost(listing, len(listing.told)) for listing in listings)
    budget = rows.make_budget(table_cost + whole_cost, cap, "tokens")
    if budget.used <= cap:
        return SkillList(skills, budget)

    lengths = _share_out(listings, cap - table_cost)[len(built_ins) :]
    fitted = []
    for skill, length in zip(skills, lengths, strict=True):
        fitted.append(_shorten(skill, length, budget))
    return SkillList(fitted, budget)


def _shorten(skill: Source, length: int | None, budget: Limit) -> Source:
    """Cut a skill's description to a length. With no length, the skill is left out."""
    if length is None:
        return rows.dropped(skill, rows.explain_budget(budget, "it is left out"))
    if length == len(rows.listing_of(skill).told):
        return skill
    if length == 0:
        reason = rows.explain_budget(budget, "the model gets only its name")
        return rows.without_description(skill, reason)
    reason = rows.explain_budget(budget, f"its description is cut at {length} characters")
    return rows.cut_description(skill, length, "", reason)


def _share_out(listings: list[Listing], room: int) -> Sequence[int | None]:
    """Return how many characters of each description fit, or None for a line that doesn't."""
    bare_costs = [_cost(listing, 0) for listing in listings]
    if sum(bare_costs) <= room:
        return _grow_in_turn(listings, room - sum(bare_costs))
    lengths: list[int | None] = []
    for cost in bare_costs:
        if cost <= room:
            room -= cost
            lengths.append(0)
        else:
            lengths.append(None)
    return lengths


def _grow_in_turn(listings: list[Listing], room: int) -> list[int]:
    """Let each description grow by one character in turn, for as long as there is room."""
    lengths = [0] * len(listings)
    costs = [_cost(listing, 0) for listing in listings]
    growing = [index for index, listing in enumerate(listings) if listing.told]
    while growing:
        still_growing = []
        for index in growing:
            extra = _cost(listings[index], lengths[index] + 1) - costs[index]
            if extra > room:
                continue
            room -= extra
            costs[index] += extra
            lengths[index] += 1
            if lengths[index] < len(listings[index].told):
                still_growing.append(index)
        growing = still_growing
    return lengths


def _cost(listing: Listing, length: int) -> int:
    """Return the tokens of a line with so many characters of its description, and its line end."""
    line = listing.name_only
    if length:
        line = listing.before + listing.told[:length] + listing.after
    return _count_tokens(len(line.encode("utf-8", "replace")) + 1)


def _count_tokens(byte_count: int) -> int:
    return (byte_count + _BYTES_PER_TOKEN - 1) // _BYTES_PER_TOKEN
