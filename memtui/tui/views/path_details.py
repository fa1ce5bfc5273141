"""The preview of a project file: the rules that it triggers, and those that it nearly does."""

from memtui.analysis import Conversation
from memtui.report import Line, say, why
from memtui.text.tokens import estimate
from memtui.tui.messages import NearMiss
from memtui.tui.views.file_details import FIX_KEY


def nearest_miss(conversation: Conversation) -> NearMiss | None:
    for rule in conversation.nearest_first(conversation.misses)[:1]:
        if (verdict := conversation.verdict(rule)).near:
            return NearMiss(rule, verdict)
    return None


def path_lines(conversation: Conversation) -> list[Line]:
    """Only the nearest miss has its suggestion, since that is the one that `f` takes."""
    analysis = conversation.analysis
    lines: list[Line] = []
    for rule in conversation.turns[-1].injected:
        pattern = conversation.verdict(rule).pattern
        cost: Line = [("✓ ", "good"), (f"{estimate(rule.text):>6,}  ", "dim")]
        name = say(analysis.name_of(rule.path) + "  ")
        lines.append(cost + name + say(pattern.as_written if pattern else "", "code"))
    nearest = nearest_miss(conversation)
    if lines and conversation.misses:
        lines.append([])
    for rule in conversation.nearest_first(conversation.misses):
        verdict = conversation.verdict(rule)
        sign = say("✗ ", "warn" if verdict.near else "dim")
        lines.append(
            [*sign, (analysis.name_of(rule.path), ""), (f": {verdict.reason.text}", "dim")]
        )
        if nearest and rule is nearest.rule:
            lines.append(why.suggestion(analysis, rule, verdict, FIX_KEY))
    return lines
