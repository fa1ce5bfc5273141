"""Past conversations in words. What is replayed from today's files is labelled as inferred."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.model import Source
from memtui.report import Line, Part, Role, say, sentence
from memtui.store.transcripts.outcomes import Account, Fate, Kind
from memtui.store.transcripts.reading import Step, Summary, Timeline, Usage
from memtui.text.display import first_line
from memtui.text.words import plural

INFERRED = "inferred from today's files"
_FATES: dict[Kind, tuple[str, Role]] = {
    "lost": ("lost at a compaction", "bad"),
    "differs": ("not as predicted", "bad"),
    "changed": ("changed afterwards", "warn"),
    "wrong-tool": ("not by that tool", "warn"),
    "near": ("near miss", "warn"),
    "broken": ("broken pattern", "warn"),
    "sent": ("sent", "good"),
    "no-match": ("no file matched", "dim"),
}


class Moment(NamedTuple):
    """A row of a timeline: a step, or a run of steps that did nothing to memory."""

    number: str
    step: Step
    run: "tuple[Moment, ...]" = ()


def when(time: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(time).strftime(layout)


def counts(summary: Summary) -> str:
    read, written = summary.tokens
    files, rules = plural(summary.touched, "file"), plural(summary.triggered, "rule")
    return f"{files}, {rules}, {read + written:,} tokens"


def _is_memory(analysis: Analysis, path: Path | None) -> bool:
    places = analysis.memory_places
    return bool(path and any(map(path.is_relative_to, places)))


def moments(analysis: Analysis, timeline: Timeline, prefix: str = "") -> Iterator[Moment]:
    run: list[Moment] = []
    for number, step in enumerate(timeline.steps, 1):
        moment = Moment(f"{prefix}{number}", step)
        if not _matters(analysis, step):
            run.append(moment)
            continue
        yield from _folded(run)
        run = []
        yield moment
        if step.subagent:
            yield from moments(analysis, step.subagent, f"{moment.number}.")
    yield from _folded(run)


def _matters(analysis: Analysis, step: Step) -> bool:
    if step.injected or step.subagent or step.tool == "Compact":
        return True
    return _is_memory(analysis, step.path)


def _folded(run: list[Moment]) -> list[Moment]:
    return [run[0]._replace(run=tuple(run))] if len(run) > 1 else run


def moment_line(analysis: Analysis, moment: Moment) -> Line:
    step, line = moment.step, say(f"{moment.number:>4} ", "dim")
    if moment.run:
        return line + say(f"{len(moment.run):,} steps that did nothing to memory", "dim")
    what = analysis.label(step.path) if step.path else first_line(step.text, 60)
    role: Role = (
        "warn" if step.tool == "Compact" else "accent" if _is_memory(analysis, step.path) else ""
    )
    line += [(f"{step.tool} ", role or "bold"), (what, role), (" (failed)" * step.failed, "warn")]
    names = ", ".join(analysis.name_of(sent.path) for sent in step.injected)
    return line + say(f"  + {names}" if names else "", "good")


def fate_label(fate: Fate) -> Line:
    return [_FATES[fate.kind]]


def fate_line(fate: Fate) -> Line:
    return [(sentence(fate.text), _FATES[fate.kind][1]), (" (inferred)" * fate.inferred, "dim")]


def fate_lines(analysis: Analysis, fates: Iterable[Fate]) -> list[Line]:
    """Rules with one and the same fate stand together."""
    names: dict[tuple[Part, ...], list[str]] = {}
    for fate in fates:
        said = tuple(fate_line(fate))
        names.setdefault(said, []).append(analysis.name_of(fate.rule.path))
    pairs = ((say(", ".join(each), "bold"), [("  ", ""), *said]) for said, each in names.items())
    return [line for pair in pairs for line in pair]


def notes(account: Account) -> list[str]:
    counts = account.timeline.faults.items()
    faults = ", ".join(plural(count, name) for name, count in counts if count)
    found = [f"Passed over: {faults}."] if faults else []
    replayed = [f"This transcript records no rules, so they are {INFERRED}."]
    return found + replayed if account.replayed else found


def span(usage: Usage) -> str:
    days = dict.fromkeys(when(time, "%Y-%m-%d") for time in (usage.first, usage.last))
    return f"{plural(usage.conversations, 'conversation')} ({' to '.join(days)})"


def left_out(usage: Usage) -> list[Line]:
    said = f"{plural(usage.left_out, 'conversation')} with no record of rules can't be counted."
    return [say(said, "warn")] if usage.left_out else []


def use_of(analysis: Analysis, usage: Usage, rule: Source) -> Line:
    if not (times := usage.times.get(analysis.view.real(rule.path))):
        is_newer = rule.modified > usage.last
        return say("never triggered" + ", but it has changed since" * is_newer, "warn")
    return say(f"triggered {plural(len(times), 'time')}, last on {when(max(times), '%Y-%m-%d')}")
