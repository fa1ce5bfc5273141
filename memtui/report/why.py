"""Why a file does or doesn't reach the model. A `max_width` of 0 stands for any width."""

from collections.abc import Iterable, Sequence
from itertools import islice

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.conversation import Conversation
from memtui.model import Reason, Source, State, Verdict
from memtui.report import Line, Part, as_sentence, make_line
from memtui.report.rows import MAX_PATTERN_LENGTH, total_tokens
from memtui.store.queries.matches import widening
from memtui.text.display import fit, terminal_safe, width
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
_SKILL_OUTCOMES = {
    State.LOADED: "● Offered",
    State.CUT: "◐ Offered in part",
    State.SKIPPED: "✗ Not offered",
}
_NO_BREAK_SPACE = "\u00a0"

# How much is shown.
_MAX_GAINED_FILES = 6
_MAX_PATTERNS = 20
_MAX_NOTES = 10
_MAX_FAILED_PATTERN_LENGTH = 300

# Widths, in columns.
_PATH_INDENT = len("  pattern  ")
_MIN_PATH_WIDTH = 12  # In this little room, a path is left whole.
_MIN_PATTERN_LIST_WIDTH = 20
_DEFAULT_WIDTH = 100


def count_hits_and_misses(conversation: Conversation) -> Line:
    """Say in one line how many sources the last path triggers, and how many it doesn't."""
    turn = conversation.turns[-1]
    if turn.is_unknown:
        return make_line("Unknown", "warn")
    triggered = len(turn.injected)
    unknown = list(turn.hits.values()).count(None)  # None is where memtui can't know.
    missed = len(conversation.misses) - unknown

    line = make_line("Nothing triggers", "warn")
    if triggered:
        verb = "triggers" if triggered == 1 else "trigger"
        line = make_line(f"{triggered} {verb} (+{total_tokens(turn.injected):,})", "good")
    if missed == 1:
        line += make_line(" · 1 does not", "dim")
    elif missed > 1:
        line += make_line(f" · {missed} do not", "dim")
    if unknown:
        line += make_line(f" · {unknown} unknown", "dim")
    return line


def verdict_headline(conversation: Conversation, source: Source) -> Line:
    """Return one line with a source's verdict and its cause."""
    verdict = conversation.verdict(source)
    if source.trigger and conversation.turns and not conversation.waits_for_another_kind(source):
        outcome = _outcome_for_path(verdict)
        cause = verdict.reason.text
    else:
        outcome = _outcome_without_path(source)
        cause = _cause_without_path(conversation.analysis, source)
    if cause:
        cause = f": {cause}"
    return [outcome, (cause, "")]


def _outcome_for_path(verdict: Verdict) -> Part:
    """Return the sign and the words for whether a path triggered a source."""
    if verdict.hit is None:
        return _OUTCOMES[State.UNKNOWN]
    if verdict.hit:
        return "✓ Triggered", "good"
    if verdict.reason.code == "already-sent":
        return "✓ Not sent again", "good"
    if verdict.is_near_miss:
        return "✗ Not triggered", "warn"
    return "✗ Not triggered", "waiting"


def _outcome_without_path(source: Source) -> Part:
    """Return the sign and the words for a source's state, when no path is tried on it."""
    reason = source.reason
    if source.trigger and not source.trigger.mention:
        return "◇ On match", "waiting"
    is_excluded_rule = reason.code == "excluded" and source.kind == "rule"
    if reason.code in ("disabled", "turned-off") or is_excluded_rule:
        return "○ Off", "dim"
    words, role = _OUTCOMES[source.state]
    if source.is_skill:
        words = _SKILL_OUTCOMES.get(source.state, words)
    if source.state is not State.SKIPPED:
        return words, role
    is_likely_intended = CODES[reason.code].meant or reason.minor
    if is_likely_intended:
        return words, "dim"
    return words, role


def _cause_without_path(analysis: Analysis, source: Source) -> str:
    """Say why a source is in its state, or list the patterns that it waits for."""
    if source.reason.code == "conditional" and source.trigger and source.trigger.patterns:
        patterns = source.trigger.patterns[:_MAX_PATTERNS]
        return ", ".join(pattern.as_written[:MAX_PATTERN_LENGTH] for pattern in patterns)
    if source.reason.code != "always":
        return source.reason.with_advice
    if source.importer:
        return f"{analysis.label(source.importer)} imports it"
    if source.kind == "rule":
        return source.reason.text
    return "it is sent at every start"


def point_at_mismatch(verdict: Verdict, max_width: int) -> list[Line]:
    """Draw the pattern over the path, with carets under the part of the path that fails."""
    if not verdict.pattern:
        return []
    start, end = verdict.span
    before = verdict.shown_path[:start]
    failed = verdict.shown_path[start:end]
    after = verdict.shown_path[end:]
    room = max_width - _PATH_INDENT
    if room > _MIN_PATH_WIDTH:
        before, failed, after = _shorten_path(before, failed, after, room)

    pattern = verdict.pattern.as_written[:_MAX_FAILED_PATTERN_LENGTH]
    lines: list[Line] = [
        [("  pattern  ", "dim"), (pattern, "code")],
        [("  path     ", "dim"), (before, ""), (failed, "mark"), (after, "")],
    ]
    if failed:
        indent = " " * (_PATH_INDENT + width(terminal_safe(before)))
        carets = "^" * width(terminal_safe(failed))
        lines.append(make_line(indent + carets, "bad"))
    return lines


def _shorten_path(before: str, failed: str, after: str, room: int) -> tuple[str, str, str]:
    """Cut a path's three parts to fit the room, so that the part that fails stays in view."""
    if not failed:
        return _cut(before + after, room, keep_end=True), "", ""

    # A neighbour of the failed part keeps at least one cell, for its ellipsis.
    room_for_failed = room
    if before:
        room_for_failed -= 1
    if after:
        room_for_failed -= 1
    failed = _cut(failed, room_for_failed)
    room -= width(failed)

    # The end gets a third of the rest, or more if the start doesn't need it.
    room_for_after = max(room // 3, room - width(terminal_safe(before)), min(room, 1))
    after = _cut(after, room_for_after)
    before = _cut(before, room - width(after), keep_end=True)
    return before, failed, after


def _cut(text: str, cells: int, keep_end: bool = False) -> str:
    """Cut a text with an ellipsis if it is wider than `cells`. Unlike `fit`, this never pads."""
    return fit(text, min(cells, width(terminal_safe(text))), keep_end)


def suggest_pattern(
    analysis: Analysis, source: Source, verdict: Verdict, key: Sequence[Part] = ()
) -> Line:
    """Suggest a near miss's edited pattern, with how many files match before and after.

    `key` is drawn first, to show which keyboard key takes the suggestion.
    """
    line: Line = [("  ", ""), *key, ("Change it to ", ""), (verdict.suggestion, "good")]
    files = widening(analysis, source.trigger, verdict)  # Sets with a bit for each file.
    if files:
        counts = f"{files.before.bit_count():,} → {plural(files.after.bit_count(), 'file')}"
        counts = counts.replace(" ", _NO_BREAK_SPACE)  # So that the counts stay on one line.
        line += [("   ", ""), (counts, "dim")]
    return line


def list_gained_files(
    analysis: Analysis, source: Source, verdict: Verdict, max_width: int
) -> list[Line]:
    """List the first few files that a suggested pattern would newly match."""
    files = widening(analysis, source.trigger, verdict)  # Sets with a bit for each file.
    if not files or not analysis.files:
        return []
    bullet = "    + "
    lines: list[Line] = []
    for path in islice(analysis.files.iter_paths(files.gained), _MAX_GAINED_FILES):
        if max_width:
            path = fit(path, max_width - len(bullet), keep_end=True).rstrip()
        lines.append([(bullet, "good"), (path, "")])
    unlisted = files.gained.bit_count() - _MAX_GAINED_FILES
    if unlisted > 0:
        lines.append(make_line(f"      and {unlisted:,} more", "dim"))
    return lines


def quote_manual(reason: Reason) -> list[Line]:
    """Return a line with what the vendor's manual says instead, or no line if it agrees."""
    if not reason.manual:
        return []
    return [make_line(f"The manual says instead: {reason.manual}.", "dim")]


def list_provisos(analyses: Iterable[Analysis]) -> list[Line]:
    """Return a line for each agent whose verdicts hold only so far."""
    provisos = [analysis.info.proviso for analysis in analyses if analysis.info.proviso]
    return [make_line(as_sentence(proviso), "dim") for proviso in provisos]


def describe_elsewhere(reason: Reason) -> list[Line]:
    """Return a line on how another version or editor would differ, or no line if none would."""
    if not reason.elsewhere:
        return []
    return [make_line(as_sentence(reason.elsewhere), "dim")]


def describe_evidence(analysis: Analysis, reason: Reason) -> str:
    """Say what a reason rests on: an observation, the agent's source or manual, or a guess."""
    title = analysis.full_title
    wordings = {
        "observed": f"observed in {title}",
        "from source": f"from the source of {title}",
        "from the manual": f"from the manual of {title}",
        "second-hand": f"second-hand for {analysis.info.title}",
        "assumed": f"assumed for {title}",
    }
    return wordings[reason.evidence or analysis.info.evidence]


def verdict_lines(
    conversation: Conversation, source: Source, max_width: int, key: Sequence[Part] | None = ()
) -> list[Line]:
    """Return a source's verdict and, for a miss, where the path fails and what would match.

    `key` draws the keyboard key that takes a suggested pattern. If it is empty, the suggestion has
    no key before it, and if it is None, nothing is suggested.
    """
    verdict = conversation.verdict(source)
    is_miss = verdict.hit is False and verdict.reason.code != "already-sent"
    lines = [verdict_headline(conversation, source)]
    if is_miss:
        lines += point_at_mismatch(verdict, max_width)
    if verdict.is_near_miss and key is not None:
        lines.append(suggest_pattern(conversation.analysis, source, verdict, key))
    if is_miss:
        lines += _list_other_patterns(source, verdict, max_width)
    return lines + quote_manual(verdict.reason) + describe_elsewhere(source.reason)


def _list_other_patterns(source: Source, verdict: Verdict, max_width: int) -> list[Line]:
    """Return a line that names the rule's patterns other than the verdict's, if it has any.

    The cause speaks of the nearest pattern, which would else seem to be the only one.
    """
    if not source.trigger or not verdict.pattern or verdict.reason.code == "excluded":
        return []
    distinct = dict.fromkeys(pattern.as_written for pattern in source.trigger.patterns)
    nearest = verdict.pattern.as_written
    others = [pattern for pattern in distinct if pattern != nearest]
    if not others:
        return []
    text = f"The nearest of {len(others) + 1} patterns; also {', '.join(others)}"
    indent = "  "
    room = (max_width or _DEFAULT_WIDTH) - len(indent)
    shown = fit(text, max(_MIN_PATTERN_LIST_WIDTH, room)).rstrip()
    return [make_line(indent + shown, "dim")]


def describe_grounds(conversation: Conversation, source: Source) -> list[Line]:
    """Return a small table of where a source's verdict is decided, and what it rests on."""
    analysis = conversation.analysis
    reason = conversation.verdict(source).reason
    facts = {"Scope": source.scope}
    if reason.path and reason.line:
        facts["Decided at"] = f"{analysis.label(reason.path)}:{reason.line}"
    if source.importer:
        facts["Imported by"] = analysis.label(source.importer)
    if source.kind == "rule":
        facts["Order"] = as_sentence(analysis.plan.order_note)
    facts["Evidence"] = describe_evidence(analysis, reason)

    lines: list[Line] = []
    for label, value in facts.items():
        if value:
            lines.append([(f"{label:<13}", "dim"), (value, "")])
    if not reason.manual:  # Otherwise `verdict_lines` has quoted the manual already.
        lines += quote_manual(source.reason)
    return lines


def list_faults(source: Source) -> list[Line]:
    """List the first faults that the loader saw in a file that the agent opens."""
    faults = source.faults[:_MAX_NOTES]
    return [make_line(f"line {fault.line or 1}: {fault.text}", "warn") for fault in faults]


def describe_nothing_found(analysis: Analysis) -> list[Line]:
    """Say that the agent has no memory files here, and where memtui looked for them."""
    lines = [make_line(f"{analysis.info.title} has no memory files here. memtui looked for:")]
    for path in analysis.plan.searched:
        lines.append(make_line(f"  {analysis.full_label(path)}", "accent"))
    if analysis.has_triggers:
        lines.append(make_line("  and in parent and nested folders", "dim"))
    for name, text in analysis.plan.facts.items():
        lines.append(make_line(f"{name}: {text}", "dim"))
    return lines
