"""The preview of a project file: the rules that it triggers, and those that it nearly does."""

from memtui.conversation import Conversation
from memtui.model import Source
from memtui.report import Line, make_line, why
from memtui.text.tokens import estimate_tokens
from memtui.tui.selection import NearMiss
from memtui.tui.views.file_details import FIX_KEY


def as_near_miss(conversation: Conversation, rule: Source) -> NearMiss | None:
    """Return a rule with its verdict if it only just missed the last touch, or else None."""
    verdict = conversation.verdict(rule)
    if not verdict.is_near_miss:
        return None
    return NearMiss(rule, verdict)


def find_nearest_miss(conversation: Conversation) -> NearMiss | None:
    """Find the rule that came nearest to the last touch, if it has a pattern to suggest."""
    misses = conversation.nearest_first(conversation.misses)
    if not misses:
        return None
    return as_near_miss(conversation, misses[0])


def describe_last_touch(conversation: Conversation) -> list[Line]:
    """List the rules that the last touch triggered, and below them those that it missed."""
    lines = [_describe_hit(conversation, rule) for rule in conversation.turns[-1].injected]
    if lines and conversation.misses:
        lines.append([])
    return lines + _describe_misses(conversation)


def _describe_hit(conversation: Conversation, rule: Source) -> Line:
    """Return a line with a triggered rule's tokens, its name and the pattern that matched."""
    pattern = conversation.verdict(rule).pattern
    pattern_text = pattern.as_written if pattern else ""
    name = conversation.analysis.name_of(rule.path)
    return [
        ("✓ ", "good"),
        (f"{estimate_tokens(rule.text):>6,}  ", "dim"),
        (f"{name}  ", ""),
        (pattern_text, "code"),
    ]


def _describe_misses(conversation: Conversation) -> list[Line]:
    """List the rules that the last touch missed, the nearest first, each with the cause.

    Only the nearest miss has its suggestion, since that is the one that `f` takes.
    """
    analysis = conversation.analysis
    nearest = find_nearest_miss(conversation)
    lines: list[Line] = []
    for rule in conversation.nearest_first(conversation.misses):
        verdict = conversation.verdict(rule)
        sign = make_line("✗ ", "dim")
        if verdict.is_near_miss:
            sign = make_line("✗ ", "warn")
        name = make_line(analysis.name_of(rule.path))
        cause = make_line(f": {verdict.reason.text}", "dim")
        lines.append(sign + name + cause)
        if nearest and rule is nearest.rule:
            lines.append(why.suggest_pattern(analysis, rule, verdict, FIX_KEY))
    return lines
