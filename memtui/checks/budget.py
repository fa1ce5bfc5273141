"""A start that costs more than the budget."""

from collections.abc import Iterator, Sequence

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, make_finding
from memtui.model import Reason, Source
from memtui.text.tokens import estimate_tokens
from memtui.text.words import join_with_and


def check_budget(analyses: Sequence[Analysis], budget: int) -> Iterator[Finding]:
    """Report the starts that cost more than the budget, on the costliest one's largest file."""
    over = [each for each in analyses if each.start_cost > budget and each.at_start]
    if not over:
        return
    analysis, *others = sorted(over, key=lambda each: each.start_cost, reverse=True)
    total = analysis.start_cost
    largest = max(analysis.at_start, key=_size_with_skills_last)
    text = f"every start costs ~{total:,} tokens, over the budget of {budget:,}. "
    if others:
        costs = join_with_and([f"~{each.start_cost:,} in {each.info.title}" for each in others])
        text += f"That is in {analysis.info.title}, and it costs {costs}. "
    if analysis.skill_tokens:
        text += f"Skills take ~{analysis.skill_tokens:,}. "
    if analysis.fixed_tokens:
        text += f"The agent's own text takes ~{analysis.fixed_tokens:,}, and this"
    else:
        text += "This"
    text += f" file, the largest, takes ~{estimate_tokens(largest.text):,}"
    reason = Reason("over-budget", text, largest.path, largest.line, advice=_advise(analysis))
    agents = tuple(each.info.name for each in (analysis, *others))
    yield make_finding(reason, largest)._replace(agents=agents)


def _advise(analysis: Analysis) -> str:
    """Say how a start can cost less, by the means that this agent has."""
    places = []
    if analysis.dialect:
        places.append("an On match rule")
    if analysis.skills:
        places.append("a skill")
    if not places:
        return ""
    return f"Move a section into {' or '.join(places)}, or raise `budget` in .memtui.toml"


def _size_with_skills_last(source: Source) -> tuple[bool, bool, int]:
    """Return a sort key by which any file comes before a skill, and a plugin's skill comes last."""
    return not source.is_skill, source.scope != "plugin", estimate_tokens(source.text)
