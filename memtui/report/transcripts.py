"""Past conversations in words. What is replayed from today's files is labelled as inferred."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.model import Source
from memtui.report import Line, Part, Role, as_sentence, indented, make_line
from memtui.store.transcripts.outcomes import ConversationReview, OutcomeKind, RuleOutcome
from memtui.store.transcripts.reading import Summary
from memtui.store.transcripts.timeline import Step, Timeline
from memtui.store.transcripts.usage import RuleUsage
from memtui.text.display import first_line
from memtui.text.words import plural

INFERRED = "inferred from today's files"
_OUTCOME_LABELS: dict[OutcomeKind, Part] = {
    "lost": ("lost at a compaction", "bad"),
    "differs": ("not as predicted", "bad"),
    "changed": ("changed afterwards", "warn"),
    "wrong-tool": ("not by that tool", "warn"),
    "near": ("near miss", "warn"),
    "broken": ("broken pattern", "warn"),
    "sent": ("sent", "good"),
    "no-match": ("no file matched", "dim"),
}
_DATE_LAYOUT = "%Y-%m-%d"


class TimelineRow(NamedTuple):
    """A row of a timeline: a step, or a run of steps that did nothing to memory."""

    number: str
    step: Step
    folded: "tuple[TimelineRow, ...]" = ()


def format_time(time: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    """Format a timestamp in local time."""
    return datetime.fromtimestamp(time).strftime(layout)


def describe_counts(summary: Summary) -> str:
    """Say how many files a conversation touched, rules it triggered and tokens it used."""
    files = plural(summary.files_touched, "file")
    rules = plural(summary.rules_triggered, "rule")
    input_tokens, output_tokens = summary.tokens
    return f"{files}, {rules}, {input_tokens + output_tokens:,} tokens"


def timeline_rows(
    analysis: Analysis, timeline: Timeline, prefix: str = ""
) -> Iterator[TimelineRow]:
    """Yield a timeline's rows, with each run of steps that did nothing to memory folded into one.

    A subagent's steps follow its call, and have the call's number as their `prefix`.
    """
    idle_rows: list[TimelineRow] = []
    for number, step in enumerate(timeline.steps, 1):
        row = TimelineRow(f"{prefix}{number}", step)
        if not _bears_on_memory(analysis, step):
            idle_rows.append(row)
            continue
        yield from _fold_rows(idle_rows)
        idle_rows = []
        yield row
        if step.subagent:
            yield from timeline_rows(analysis, step.subagent, prefix=f"{row.number}.")
    yield from _fold_rows(idle_rows)


def _bears_on_memory(analysis: Analysis, step: Step) -> bool:
    """Whether a step sent a rule, ran a subagent, was a compaction or touched a memory file."""
    if step.injected or step.subagent or step.is_compaction:
        return True
    return _is_in_memory_place(analysis, step.path)


def _is_in_memory_place(analysis: Analysis, path: Path | None) -> bool:
    if not path:
        return False
    return any(path.is_relative_to(place) for place in analysis.memory_places)


def _fold_rows(rows: list[TimelineRow]) -> list[TimelineRow]:
    """Fold two or more rows into one that holds them all. Fewer stay as they are."""
    if len(rows) < 2:
        return rows
    return [rows[0]._replace(folded=tuple(rows))]


def draw_timeline_row(analysis: Analysis, row: TimelineRow) -> Line:
    """Draw a timeline's row: its number, the tool, what that was used on, and the rules it sent."""
    number: Part = (f"{row.number:>4} ", "dim")
    if row.folded:
        return [number, (f"{len(row.folded):,} steps that did nothing to memory", "dim")]

    step = row.step
    failure = " (failed)" if step.failed else ""
    sent_names = ", ".join(analysis.name_of(sent.path) for sent in step.injected)
    if sent_names:
        sent_names = f"  + {sent_names}"
    role = _role_of_step(analysis, step)
    return [
        number,
        (f"{step.tool} ", role or "bold"),
        (_describe_subject(analysis, step), role),
        (failure, "warn"),
        (sent_names, "good"),
    ]


def _describe_subject(analysis: Analysis, step: Step) -> str:
    """Return the path that a step worked on, or else the start of its text."""
    if step.path:
        return analysis.label(step.path)
    return first_line(step.text, limit=60)


def _role_of_step(analysis: Analysis, step: Step) -> Role:
    """Return the role that makes a compaction or a touch of memory stand out, or else none."""
    if step.is_compaction:
        return "warn"
    if _is_in_memory_place(analysis, step.path):
        return "accent"
    return ""


def outcome_label(outcome: RuleOutcome) -> Line:
    """Say in a few words what became of a rule in a conversation."""
    return [_OUTCOME_LABELS[outcome.kind]]


def describe_outcome(outcome: RuleOutcome) -> Line:
    """Say in a sentence what became of a rule in a conversation, and if that is only inferred."""
    _label, role = _OUTCOME_LABELS[outcome.kind]
    remark = " (inferred)" if outcome.inferred else ""
    return [(as_sentence(outcome.text), role), (remark, "dim")]


def list_outcomes(analysis: Analysis, outcomes: Iterable[RuleOutcome]) -> list[Line]:
    """Say what became of each rule. Rules with one and the same outcome are named together."""
    names_by_outcome: dict[tuple[Part, ...], list[str]] = {}
    for outcome in outcomes:
        description = tuple(describe_outcome(outcome))
        names_by_outcome.setdefault(description, []).append(analysis.name_of(outcome.rule.path))
    lines = []
    for description, names in names_by_outcome.items():
        lines.append(make_line(", ".join(names), "bold"))
        lines.append(indented(list(description)))
    return lines


def list_caveats(review: ConversationReview) -> list[str]:
    """Return caveats about a transcript: what couldn't be read, and if its rules are inferred."""
    faults = [plural(count, name) for name, count in review.timeline.faults.items() if count]
    caveats = []
    if faults:
        caveats.append(f"Passed over: {', '.join(faults)}.")
    if review.is_replayed:
        caveats.append(f"This transcript records no rules, so they are {INFERRED}.")
    return caveats


def describe_period(usage: RuleUsage) -> str:
    """Say how many conversations were counted, and from which day to which."""
    days = format_time(usage.first, _DATE_LAYOUT)
    last_day = format_time(usage.last, _DATE_LAYOUT)
    if last_day != days:
        days += f" to {last_day}"
    return f"{plural(usage.conversations, 'conversation')} ({days})"


def describe_uncounted(usage: RuleUsage) -> list[Line]:
    """Return a warning of the conversations that record no rules, or no line if there are none."""
    if not usage.left_out:
        return []
    conversations = plural(usage.left_out, "conversation")
    return [make_line(f"{conversations} with no record of rules can't be counted.", "warn")]


def describe_rule_usage(analysis: Analysis, usage: RuleUsage, rule: Source) -> Line:
    """Say how often a rule triggered in past conversations, and when it last did."""
    times = usage.times_by_rule.get(analysis.view.real(rule.path))
    if times:
        last_day = format_time(max(times), _DATE_LAYOUT)
        return make_line(f"triggered {plural(len(times), 'time')}, last on {last_day}")
    if rule.modified > usage.last:
        return make_line("never triggered, but it has changed since", "warn")
    return make_line("never triggered", "warn")
