"""Why a file does or doesn't reach the model."""

from collections.abc import Sequence
from itertools import islice

from memtui.analysis import Analysis, Conversation
from memtui.codes import CODES
from memtui.model import Reason, Source, State, Verdict
from memtui.report import Line, Part, say, sentence
from memtui.report.rows import total_tokens
from memtui.store.queries.matches import widening
from memtui.text.display import fit, inert, width
from memtui.text.words import plural

_OUTCOMES: dict[State, Part] = {
    State.LOADED: ("● Always", "start"),
    State.CUT: ("◐ Loads in part", "warn"),
    State.WAITING: ("◇ Waits", "waiting"),
    State.TRIGGERED: ("✓ Sent", "good"),
    State.STORED: ("○ Stored", "dim"),
    State.SKIPPED: ("✗ Never loaded", "bad"),
    State.UNKNOWN: ("? Unknown", "warn"),
}
MAX_GAINED = 6
_INDENT = 11  # Of a pattern and a path under a verdict.


def summary(conversation: Conversation) -> Line:
    """The answer for the last path, in one line."""
    turn = conversation.turns[-1]
    count = len(turn.injected)
    unknown = sum(hit is None for hit in turn.hits.values())
    misses = len(conversation.misses) - unknown
    line = say("Nothing triggers", "warn")
    if count:
        verb = "triggers" if count == 1 else "trigger"
        line = say(f"{count} {verb} (+{total_tokens(turn.injected):,})", "good")
    if misses > 0:
        line += say(f" · {misses} {'does' if misses == 1 else 'do'} not", "dim")
    if unknown:
        line += say(f" · {unknown} unknown", "dim")
    return line


def headline(conversation: Conversation, source: Source) -> Line:
    """The verdict and its cause."""
    verdict = conversation.verdict(source)
    if source.trigger and conversation.turns and not conversation.waits_for_another_kind(source):
        outcome = _outcome_for_path(verdict)
        cause = verdict.reason.text
    else:
        outcome = _outcome(source)
        cause = _cause(conversation.analysis, source)
    return [outcome, (f": {cause}" if cause else "", "")]


def _outcome_for_path(verdict: Verdict) -> Part:
    if verdict.hit is None:
        return _OUTCOMES[State.UNKNOWN]
    if verdict.hit:
        return "✓ Triggered", "good"
    if verdict.reason.code == "already-sent":
        return "✓ Not sent again", "good"
    return "✗ Not triggered", "warn" if verdict.near else "waiting"


def _outcome(source: Source) -> Part:
    reason = source.reason
    if source.trigger and not source.trigger.mention:
        return "◇ On match", "waiting"
    if reason.code == "disabled" or (reason.code == "excluded" and source.kind == "rule"):
        return "○ Off", "dim"
    words, role = _OUTCOMES[source.state]
    if source.state is State.SKIPPED and (CODES[reason.code].meant or reason.minor):
        return words, "dim"
    return words, role


def _cause(analysis: Analysis, source: Source) -> str:
    if source.reason.code == "conditional" and source.trigger and source.trigger.patterns:
        return ", ".join(pattern.as_written[:200] for pattern in source.trigger.patterns[:20])
    if source.reason.code != "always":
        return source.reason.text
    if source.importer:
        return f"{analysis.label(source.importer)} imports it"
    return source.reason.text if source.kind == "rule" else "it is sent at every start"


def pointing(verdict: Verdict, total: int) -> list[Line]:
    """The pattern over the path, with carets under the part that fails. A `total` of 0 is any."""
    if not verdict.pattern:
        return []
    start, end = verdict.span
    subject = verdict.subject
    before, failed, after = subject[:start], subject[start:end], subject[end:]
    if total > _INDENT + 12:
        before, failed, after = _shortened(before, failed, after, total - _INDENT)
    lines: list[Line] = [
        [("  pattern  ", "dim"), (verdict.pattern.as_written[:300], "code")],
        [("  path     ", "dim"), (before, ""), (failed, "mark"), (after, "")],
    ]
    if failed:
        lines.append(
            say(" " * (_INDENT + width(inert(before))) + "^" * width(inert(failed)), "bad")
        )
    return lines


def _shortened(before: str, failed: str, after: str, room: int) -> tuple[str, str, str]:
    """A path in three parts, cut at its ends to fit, so that the part that fails stays in view."""

    def cut(text: str, cells: int, keep_end: bool = False) -> str:
        return fit(text, min(cells, width(inert(text))), keep_end)

    if not failed:
        return cut(before + after, room, keep_end=True), "", ""
    failed = cut(failed, room - min(1, len(before)) - min(1, len(after)))
    room -= width(failed)
    after = cut(after, max(room // 3, room - width(inert(before)), 1 if room else 0))
    return cut(before, room - width(after), keep_end=True), failed, after


def suggestion(
    analysis: Analysis, source: Source, verdict: Verdict, key: Sequence[Part] = ()
) -> Line:
    """The edited pattern, and the number of files before and after. `key` takes it."""
    line: Line = [("  ", ""), *key, ("Change it to ", ""), (verdict.suggestion, "good")]
    if files := widening(analysis, source.trigger, verdict):
        counts = f"{files.before.bit_count():,} → {plural(files.after.bit_count(), 'file')}"
        # The spaces don't break, so that the counts stay on one line.
        line += [("   ", ""), (counts.replace(" ", "\u00a0"), "dim")]
    return line


def gained_files(analysis: Analysis, source: Source, verdict: Verdict, total: int) -> list[Line]:
    """The first of the files that a suggested pattern takes in. A `total` of 0 is any width."""
    files = widening(analysis, source.trigger, verdict)
    if not (files and analysis.files):
        return []
    lines: list[Line] = []
    for path in islice(analysis.files.each(files.gained), MAX_GAINED):
        shown = fit(path, total - 6, keep_end=True).rstrip() if total else path
        lines.append([("    + ", "good"), (shown, "")])
    if (more := files.gained.bit_count() - MAX_GAINED) > 0:
        lines.append(say(f"      and {more:,} more", "dim"))
    return lines


def manual(reason: Reason) -> list[Line]:
    return [say(f"The manual says instead: {reason.manual}.", "dim")] if reason.manual else []


def evidence(analysis: Analysis, reason: Reason) -> str:
    """What a verdict rests on."""
    title = analysis.full_title
    wordings = {
        "observed": f"observed in {title}",
        "from source": f"from the source of {title}",
        "from the manual": f"from the manual of {title}",
        "assumed": f"assumed for {title}",
    }
    return wordings[reason.evidence or analysis.info.evidence]


def verdict_lines(
    conversation: Conversation, source: Source, total: int, key: Sequence[Part] | None = ()
) -> list[Line]:
    """The verdict, with only what explains it. With no `key`, no pattern is suggested."""
    verdict = conversation.verdict(source)
    lines = [headline(conversation, source)]
    if verdict.hit is False and verdict.reason.code != "already-sent":
        lines += pointing(verdict, total)
    if verdict.near and key is not None:
        lines.append(suggestion(conversation.analysis, source, verdict, key))
    if verdict.hit is False and verdict.reason.code != "already-sent":
        lines += _other_patterns(source, verdict, total)
    return lines + manual(verdict.reason)


def _other_patterns(source: Source, verdict: Verdict, total: int) -> list[Line]:
    """The cause speaks of the nearest pattern, which would else seem to be the only one."""
    if not (source.trigger and verdict.pattern) or verdict.reason.code == "excluded":
        return []
    others = dict.fromkeys(pattern.as_written for pattern in source.trigger.patterns)
    others.pop(verdict.pattern.as_written, None)
    if not others:
        return []
    text = f"The nearest of {len(others) + 1} patterns; also {', '.join(others)}"
    return [say("  " + fit(text, max(20, (total or 100) - 2)).rstrip(), "dim")]


def details(conversation: Conversation, source: Source) -> list[Line]:
    """Where a verdict is decided, and what it rests on."""
    analysis = conversation.analysis
    reason = conversation.verdict(source).reason
    facts = {"Scope": source.scope}
    if reason.path and reason.line:
        facts["Decided at"] = f"{analysis.label(reason.path)}:{reason.line}"
    if source.importer:
        facts["Imported by"] = analysis.label(source.importer)
    if source.kind == "rule":
        facts["Order"] = sentence(analysis.plan.order_note)
    facts["Evidence"] = evidence(analysis, reason)
    lines: list[Line] = [[(f"{k:<13}", "dim"), (v, "")] for k, v in facts.items() if v]
    if not reason.manual:
        lines += manual(source.reason)
    return lines


def notes(source: Source) -> list[Line]:
    """What the loader saw amiss in a file that the agent opens."""
    return [say(f"line {note.line or 1}: {note.text}", "warn") for note in source.faults[:10]]


def nothing_found(analysis: Analysis) -> list[Line]:
    """An empty list says where it looked."""
    lines = [say(f"{analysis.info.title} has no memory files here. memtui looked for:")]
    lines += [say(f"  {analysis.full_label(path)}", "accent") for path in analysis.plan.searched]
    if analysis.has_triggers:
        lines.append(say("  and in parent and nested folders", "dim"))
    return lines + [say(f"{name}: {text}", "dim") for name, text in analysis.plan.facts.items()]
