"""What the model is told of a skill, what its body costs, and the agent's budget for skills."""

from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.formats.frontmatter.header import body_start
from memtui.model import Listing, Source
from memtui.report import BLANK, Line, Role, make_line
from memtui.text.tokens import estimate_tokens
from memtui.text.words import plural

if TYPE_CHECKING:
    from memtui.store.transcripts.usage import SkillUsage

USUAL_ENTRY_TOKENS = 30  # Of a skill with a description of one sentence.

_MAX_SHOWN = 2000  # Characters of a description, and of what is lost of it.
_MAX_NAMED = 30


def body_tokens(analysis: Analysis, skill: Source) -> int:
    """Return what a skill's body costs each time that it is used."""
    header = analysis.header(skill.raw, is_skill=True)
    return estimate_tokens(skill.raw[body_start(skill.raw, header) :])


def describe_costs(analysis: Analysis, skill: Source, usage: "SkillUsage | None") -> list[Line]:
    """Say what a skill's entry and its body cost, and how often it was used."""
    if not skill.raw:
        return []
    line: Line = [("  ", "")]
    body_cost = body_tokens(analysis, skill)
    if skill.text:
        when = "once offered" if skill.trigger else "at start-up"
        line += [(plural(estimate_tokens(skill.text), "token"), "start"), (f" {when}, ", "dim")]
        line += make_line(f"{body_cost:,}", "waiting")
    else:
        line += make_line(plural(body_cost, "token"), "waiting")
    line += make_line(" when used", "dim")
    lines = [line]
    if usage and skill.text:
        lines.append([("  ", ""), *describe_use(usage, skill)])
    return lines


def describe_use(usage: "SkillUsage", skill: Source) -> Line:
    """Say how often a skill was used in past conversations."""
    conversations = plural(usage.conversations, "conversation")
    times = usage.times_by_name.get(skill.name)
    if not times:
        return make_line(f"never used in {conversations}", "warn")
    used_in = usage.conversations_by_name[skill.name]
    return make_line(f"used {plural(len(times), 'time')}, in {used_in:,} of {conversations}", "dim")


def quote_listing(listing: Listing) -> list[Line]:
    """Quote a skill's entry as the model gets it, and below it what is cut off."""
    lines = [make_line("The model is told", "head")]
    entry: Line = [
        (listing.before, "code"),
        (_shorten(listing.description), ""),
        (listing.mark, "warn"),
        (listing.after, "code"),
    ]
    lines += _split_at_line_ends(entry)
    if listing.lost:
        heading = "It isn't told the rest" if listing.description else "It isn't told"
        lines += [BLANK, make_line(heading, "warn")]
        lines += _split_at_line_ends(make_line(_shorten(listing.lost), "cut"))
    return lines


def _shorten(text: str) -> str:
    if len(text) <= _MAX_SHOWN:
        return text
    return f"{text[:_MAX_SHOWN]} [and {len(text) - _MAX_SHOWN:,} more characters]"


def _split_at_line_ends(parts: Line) -> list[Line]:
    lines: list[Line] = [[]]
    for text, role in parts:
        first, *others = text.split("\n")
        lines[-1].append((first, role))
        lines += [make_line(other, role) for other in others]
    return lines


def describe_budget(analysis: Analysis) -> list[Line]:
    """Say how much of the agent's budget its list of skills takes, if it has a budget."""
    budget = analysis.skill_budget
    if not budget:
        return []
    role: Role = "bad" if budget.used > budget.cap else "dim"
    amount = f"{budget.used:,} of {budget.cap:,} {budget.unit}"
    return [[("Skill list: ", "dim"), (amount, role)]]


def list_budget_losses(analysis: Analysis) -> list[Line]:
    """Say what counts against the budget, and name the skills that lose something to it."""
    names_by_loss: dict[str, list[str]] = {}
    for skill in analysis.skill_rows:
        if skill.reason.code == "skill-budget":
            names_by_loss.setdefault(describe_loss(skill), []).append(skill.name)
    lines: list[Line] = []
    if analysis.skill_budget:
        text = "  The agent's built-in skills count against this, but not in your meter."
        lines.append(make_line(text, "dim"))
    for loss, names in names_by_loss.items():
        listed = ", ".join(names[:_MAX_NAMED])
        if len(names) > _MAX_NAMED:
            listed += f" and {len(names) - _MAX_NAMED:,} more"
        lines.append([(f"  {loss.capitalize()}: ", "warn"), (listed, "")])
    return lines


def describe_loss(skill: Source) -> str:
    """Say in a few words what a skill loses to the budget."""
    if not skill.listing:
        return "left out"
    return "description cut" if skill.listing.description else "name only"
