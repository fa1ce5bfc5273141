"""Every rule's verdict for one path, the answer first."""

from memtui.analysis import Conversation
from memtui.formats.globs.explain import may_be_near
from memtui.formats.text import plural
from memtui.model import Source, State
from memtui.report import Line, Role, say
from memtui.report import why as reasons
from memtui.report.rows import patterns_in_brief, title

MAX_EXPLAINED = 40  # Of more misses than this, only those that may be near get their cause.


def verdicts(conversation: Conversation, width: int, hint: str = "") -> list[Line]:
    analysis, turn = conversation.analysis, conversation.turns[-1]

    def line(source: Source, outcome: str, role: Role, cause: str = "") -> list[Line]:
        verdict = None if cause else conversation.verdict(source)
        said = f": {verdict.reason.text}" if verdict else ""
        first: Line = [(title(analysis, source), "bold"), (f" {outcome}", role), (said, "")]
        notes = [[("  ", ""), *note] for note in reasons.notes(source)]
        return [first + say(f"  {cause}", "dim"), *notes]

    lines = [text for source in turn.injected for text in line(source, "triggered", "good")]
    misses = [s for s in conversation.sources if s.trigger and not conversation.injected_now(s)]
    far = [s for s in misses if len(misses) > MAX_EXPLAINED and _is_far(conversation, s)]
    far_ids = {source.id for source in far}
    explained = conversation.nearest_first(s for s in misses if s.id not in far_ids)
    lines += [[]] if lines and misses else []
    for source in explained:
        verdict = conversation.verdict(source)
        outcome = "has no verdict" if verdict.hit is None else "did not trigger"
        lines += line(source, outcome, "warn" if verdict.near else "dim")
        if verdict.near or (source is explained[0] and not turn.injected):
            lines += reasons.pointing(verdict, width) + reasons.manual(verdict.reason)
        lines += [reasons.suggestion(verdict)] if verdict.near and verdict.suggestion else []
    for source in far:
        lines += line(source, "did not trigger", "dim", patterns_in_brief(source))
    lines += [say(hint, "dim")] if far and hint else []
    rest = [s for s in conversation.sources if not s.trigger and (s.faults or not s.sent)]
    lines += [[]] if lines and (rest or analysis.at_start) else []
    for source in rest:
        words = {State.SKIPPED: "never loads", State.UNKNOWN: "has no verdict"}
        lines += line(source, words.get(source.state, "doesn't wait for a path"), "warn")
    if count := len(analysis.at_start):
        lines.append(say(f"At every start, whatever the path: {plural(count, 'file')}.", "dim"))
    return lines


def _is_far(conversation: Conversation, source: Source) -> bool:
    dialect, turn = conversation.analysis.dialect, conversation.turns[-1]
    if not (dialect and source.trigger) or turn.hits.get(source.id, True) is not False:
        return False
    return not may_be_near(dialect, source.trigger, turn.touch.path)
