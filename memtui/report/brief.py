"""Every rule's verdict for one path, the answer first."""

from memtui.analysis import Conversation
from memtui.model import Source, State
from memtui.report import Line, Role, say
from memtui.report import why as reasons
from memtui.report.rows import title
from memtui.text.words import plural

_WITHOUT_A_PATH = {State.SKIPPED: "never loads", State.UNKNOWN: "has no verdict"}


def verdicts(conversation: Conversation, width: int) -> list[Line]:
    """What triggered, the misses with the nearest first, and then what no path bears on."""
    triggered: list[Line] = []
    for source in conversation.turns[-1].injected:
        triggered += _lines(conversation, source, "triggered", "good")
    lines: list[Line] = []
    for block in (triggered, _misses(conversation, width), _others(conversation)):
        if lines and block:
            lines.append([])
        lines += block
    return lines


def _lines(conversation: Conversation, source: Source, outcome: str, role: Role) -> list[Line]:
    name = title(conversation.analysis, source)
    cause = conversation.verdict(source).reason.text
    notes: list[Line] = [[("  ", ""), *note] for note in reasons.notes(source)]
    return [[(name, "bold"), (f" {outcome}", role), (f": {cause}", "")], *notes]


def _misses(conversation: Conversation, width: int) -> list[Line]:
    lines: list[Line] = []
    for source in conversation.nearest_first(conversation.misses):
        verdict = conversation.verdict(source)
        is_the_answer = not (lines or conversation.turns[-1].injected)
        outcome = "has no verdict" if verdict.hit is None else "did not trigger"
        lines += _lines(conversation, source, outcome, "warn" if verdict.near else "dim")
        if verdict.near or is_the_answer:
            lines += reasons.pointing(verdict, width) + reasons.manual(verdict.reason)
        if verdict.near:
            lines.append(reasons.suggestion(conversation.analysis, source, verdict))
    for turn in conversation.turns[:-1]:
        for source in turn.injected:
            lines += _lines(conversation, source, "was sent earlier", "dim")
    return lines


def _others(conversation: Conversation) -> list[Line]:
    lines: list[Line] = []
    for source in conversation.sources:
        if not source.trigger and (source.faults or not source.sent):
            outcome = _WITHOUT_A_PATH.get(source.state, "doesn't wait for a path")
            lines += _lines(conversation, source, outcome, "warn")
    if count := len(conversation.analysis.at_start):
        lines.append(say(f"At every start, whatever the path: {plural(count, 'file')}.", "dim"))
    return lines
