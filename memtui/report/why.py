"""Why a file does or doesn't reach the model."""

from collections.abc import Sequence

from memtui.analysis import Analysis, Conversation
from memtui.codes import CODES
from memtui.formats.text import fit, inert, plural, width
from memtui.model import Reason, Source, State, Verdict
from memtui.report import Line, Part, Role, say, sentence
from memtui.report.rows import total_tokens

_OUTCOMES: dict[State, tuple[str, Role]] = {
    State.LOADED: ("● Loads at every start", "start"),
    State.CUT: ("◐ Loads in part", "warn"),
    State.WAITING: ("◇ Waits", "waiting"),
    State.TRIGGERED: ("✓ Sent", "good"),
    State.STORED: ("○ Stored", "dim"),
    State.SKIPPED: ("✗ Never loaded", "bad"),
    State.UNKNOWN: ("? Unknown", "warn"),
}
_INDENT = 11  # Of a pattern and a path under a verdict.


def summary(conversation: Conversation) -> Line:
    """The answer for the last path, in one line."""
    turn = conversation.turns[-1]
    count, sources = len(turn.injected), conversation.sources
    unknown = sum(hit is None for hit in turn.hits.values())
    misses = sum(source.state is State.WAITING for source in sources) - unknown
    never = sum(source.state is State.SKIPPED for source in sources)
    hits = f"{count} trigger{'s' if count == 1 else ''} (+{total_tokens(turn.injected):,})"
    rest = {
        f"{misses} {'does' if misses == 1 else 'do'} not": misses,
        f"{unknown} unknown": unknown,
        f"{never} never load{'s' if never == 1 else ''}": never,
    }
    first = say(hits, "good") if count else say("Nothing triggers", "warn")
    return [*first, *((f" · {text}", "dim") for text, number in rest.items() if number)]


def headline(conversation: Conversation, source: Source) -> Line:
    verdict = conversation.verdict(source)
    (outcome, role), cause = _OUTCOMES[source.state], verdict.reason.text
    if source.trigger and conversation.turns:
        outcome, role = ("✓ Triggered", "good") if verdict.hit else ("✗ Not triggered", "waiting")
        if verdict.hit is None:
            outcome, role = _OUTCOMES[State.UNKNOWN]
        elif verdict.reason.code == "already-sent":
            outcome, role = "✓ Not sent again", "good"
        elif verdict.near:
            role = "warn"
    elif source.reason.code == "conditional" and source.trigger:
        outcome = "◇ Loads for matching files"
        cause = ", ".join(pattern.text[:200] for pattern in source.trigger.patterns[:20]) or cause
    elif source.reason.code == "always":
        cause = (
            f"imported by {conversation.analysis.label(source.importer)}" if source.importer else ""
        )
    elif source.state is State.SKIPPED and (CODES[source.reason.code].meant or source.reason.minor):
        role = "dim"
    return [(outcome, role), (f": {cause}" if cause else "", "")]


def pointing(verdict: Verdict, total: int) -> list[Line]:
    """The pattern over the path. A long path is broken here, so that the carets stay under it."""
    if not verdict.pattern:
        return []
    lines: list[Line] = [[("  pattern  ", "dim"), (verdict.pattern.text[:300], "code")]]
    rows: list[Line] = [[]]
    for at, character in enumerate(verdict.subject[:2000]):
        if width("".join(text for text, _ in rows[-1]) + inert(character)) > total - _INDENT > 8:
            rows.append([])
        rows[-1].append((inert(character), "mark" if at in range(*verdict.span) else ""))
    for number, row in enumerate(rows):
        lines.append([(" " * _INDENT if number else "  path     ", "dim"), *row])
        carets = "".join(("^" if role else " ") * width(text) for text, role in row).rstrip()
        lines += [say(" " * _INDENT + carets, "bad")] if carets else []
    return lines


def suggestion(verdict: Verdict) -> Line:
    return [("  ", ""), (verdict.suggestion, "good"), (" would match.", "")]


def manual(reason: Reason) -> list[Line]:
    return [say(f"The manual says instead: {reason.manual}.", "dim")] if reason.manual else []


def evidence(analysis: Analysis, reason: Reason) -> Line:
    basis = reason.evidence or analysis.info.evidence
    return say(f"Evidence: {basis}, {analysis.full_title}.", "dim")


def verdict_lines(
    conversation: Conversation, source: Source, total: int, offer: Sequence[Part] = ()
) -> list[Line]:
    """The verdict, with only what explains it. `offer` stands after a suggested pattern."""
    verdict, analysis = conversation.verdict(source), conversation.analysis
    lines = [headline(conversation, source)]
    if verdict.hit is False and verdict.reason.code != "already-sent":
        lines += pointing(verdict, total)
    if verdict.near and verdict.suggestion:
        lines.append([*suggestion(verdict), *offer])
    if not source.sent and (conversation.turns or not source.trigger):
        lines += manual(verdict.reason)
    if (verdict.reason.evidence or analysis.info.evidence) != "observed":
        lines.append(evidence(analysis, verdict.reason))
    return lines


def details(conversation: Conversation, source: Source) -> list[Line]:
    """What stands one key away from the verdict."""
    verdict, analysis = conversation.verdict(source), conversation.analysis
    reason = verdict.reason
    place = f"{analysis.label(reason.path)}:{reason.line}" if reason.path and reason.line else ""
    facts = {
        "Cause": sentence(source.reason.text),
        "Decided at": place,
        "Scope": source.scope,
        "Its own word": source.type,
        "Imported by": analysis.label(source.importer) if source.importer else "",
        "Would match": "" if verdict.near else verdict.suggestion,
        "Order": sentence(analysis.plan.order_note) if source.kind == "rule" else "",
    }
    lines: list[Line] = [[(f"{k:<14}", "dim"), (v, "")] for k, v in facts.items() if v.strip(".")]
    said = reason._replace(manual=reason.manual or source.reason.manual)
    return [*lines, *manual(said), evidence(analysis, reason)]


def notes(source: Source) -> list[Line]:
    """What the loader saw amiss in a file that the agent opens."""
    return [say(f"line {note.line or 1}: {note.text}", "warn") for note in source.faults[:10]]


def turns(conversation: Conversation, count: int) -> Line:
    """What each of the first touches injected."""
    line: Line = []
    for turn in conversation.turns[:count]:
        path = conversation.analysis.label(turn.touch.path)
        touch = f"{turn.touch.tool} {fit(path, min(40, width(path)), keep_end=True)} → "
        line += [(touch, "dim"), (plural(len(turn.injected), "file") + "  ", "good")]
    return line


def nothing_found(analysis: Analysis) -> list[Line]:
    """An empty list says where it looked."""
    lines = [say(f"{analysis.info.title} has no memory files here. memtui looked for:")]
    lines += [say(f"  {analysis.label(path)}", "accent") for path in analysis.plan.searched]
    if analysis.agent.touches:
        lines.append(say("  and in parent and nested folders", "dim"))
    return lines + [say(f"{name}: {text}", "dim") for name, text in analysis.plan.facts.items()]
