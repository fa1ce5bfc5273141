"""What became of each conditional rule in one conversation: by the record, and by a replay."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from memtui.agents.transcript_format import Sent
from memtui.analysis import Analysis, Conversation
from memtui.disk.view import normal
from memtui.formats.globs.spelling import slip
from memtui.model import Source, Verdict
from memtui.store.transcripts import reading
from memtui.store.transcripts.reading import Stamp, Step, Timeline, format_of

Kind = Literal["lost", "differs", "changed", "wrong-tool", "near", "broken", "sent", "no-match"]
ORDER: tuple[Kind, ...] = get_args(Kind)
MAX_EXPLAINED = 50  # The latest touched files, among which the nearest miss is looked for.


class Fate(NamedTuple):
    rule: Source
    kind: Kind
    text: str
    inferred: bool
    near_miss: Verdict | None = None


class Account(NamedTuple):
    """One conversation, as of one state of its transcript and of the project."""

    analysis: Analysis
    stamp: Stamp
    timeline: Timeline
    fates: list[Fate]
    replayed: bool  # Its transcript records no rules, so today's stand in.


class Reach(NamedTuple):
    """One step's contact with one file."""

    number: int
    step: Step
    conversation: Conversation  # Of a lone read of the file, with today's rules.
    idle_way: str  # How it was reached, if that way triggers nothing.


def account_of(analysis: Analysis, stamp: Stamp) -> Account:
    timeline = reading.timeline(format_of(analysis), stamp.path, analysis.view.cwd)
    replayed = _with_replay(analysis, timeline)
    return Account(analysis, stamp, timeline, _fates(analysis, timeline, replayed), replayed)


def touches_of(analysis: Analysis, step: Step) -> Iterator[tuple[Path, str]]:
    """Each file that a step reached, and the way of it if that triggers nothing."""
    kind = format_of(analysis)
    if step.path:
        counts = step.tool in kind.reading_tools + (() if step.failed else kind.writing_tools)
        way = f"a failed {step.tool}" if step.failed else step.tool
        yield normal(step.path), "" if counts else way
    elif step.tool == kind.shell_tool and (touches := analysis.touches):
        try:
            words = shlex.split(step.text)
        except ValueError:
            return
        files = [p for w in words[1:30] if analysis.view.is_file(p := analysis.view.path(w))]
        is_plain = len(files) == 1 and not re.search(
            r"[|<>&;*]", re.sub(r"'[^']*'|\"[^\"]*\"", "", step.text)
        )
        reads = is_plain and touches.counts_as_read(words)
        yield from ((path, "" if reads else f"the command {step.text[:60]}") for path in files)


def _is_recorded(analysis: Analysis, timeline: Timeline) -> bool:
    """Whether its triggered rules are on record. An older transcript may have none."""
    has_any = timeline.startup is not None or any(step.injected for step in timeline.steps)
    return has_any or format_of(analysis).records_rules_always


def startup_of(analysis: Analysis, timeline: Timeline, is_subagent: bool = False) -> list[Sent]:
    """Where it isn't recorded, today's files stand in."""
    if timeline.startup is not None or (
        is_subagent and not format_of(analysis).records_rules_always
    ):
        return timeline.startup or []
    return [Sent(source.path, source.text) for source in analysis.at_start]


def _with_replay(analysis: Analysis, timeline: Timeline) -> bool:
    """Fill in the rules of a transcript that records none, and say whether that was needed."""
    if _is_recorded(analysis, timeline):
        return False
    reached = [
        (s, p) for s in timeline.steps for p, idle_way in touches_of(analysis, s) if not idle_way
    ]
    replay = Conversation(analysis, [analysis.touch(path) for _, path in reached])
    for (step, _), turn in zip(reached, replay.turns, strict=True):
        step.injected += [Sent(source.path, source.text) for source in turn.injected]
    return True


def _all_steps(timeline: Timeline) -> Iterator[tuple[int, Step, bool]]:
    """A subagent's steps take the number of its call."""
    for number, step in enumerate(timeline.steps, 1):
        yield number, step, False
        yield from (
            ((number, inner, True) for _, inner, _ in _all_steps(step.subagent))
            if step.subagent
            else ()
        )


def _fates(analysis: Analysis, timeline: Timeline, replayed: bool) -> list[Fate]:
    reaches: dict[object, Reach] = {}
    sendings: dict[Path, list[tuple[int, bool]]] = {}
    for number, step, is_inner in _all_steps(timeline):
        for sent in step.injected:
            sendings.setdefault(analysis.view.real(sent.path), []).append((number, is_inner))
        for path, idle_way in touches_of(analysis, step):
            if (path, idle_way) not in reaches:
                reaches[path, idle_way] = Reach(
                    number, step, Conversation(analysis, [analysis.touch(path)]), idle_way
                )
    found = []
    for rule in {source.path: source for source in analysis.sources if source.trigger}.values():
        hits = [reach for reach in reaches.values() if reach.conversation.hit(rule)]
        if sent_at := sendings.get(analysis.view.real(rule.path)):
            found.append(
                _of_sent(analysis, timeline, rule, sent_at, hits)._replace(inferred=replayed)
            )
        else:
            found.append(_of_unsent(analysis, timeline, rule, list(reaches.values()), hits))
    return sorted(found, key=lambda fate: ORDER.index(fate.kind))


def _agent(analysis: Analysis, timeline: Timeline) -> str:
    version = timeline.version or "of an unrecorded version"
    return f"{analysis.info.title} {version}; memtui models {analysis.version}"


def _of_sent(
    analysis: Analysis,
    timeline: Timeline,
    rule: Source,
    sent_at: list[tuple[int, bool]],
    hits: list[Reach],
) -> Fate:
    own = [number for number, is_inner in sent_at if not is_inner]
    text = f"sent at step {own[0]}" if own else f"sent only to the subagent of step {sent_at[0][0]}"
    later = [
        n
        for n, step in enumerate(timeline.steps, 1)
        if step.tool == "Compact" and own and n > own[-1]
    ]
    if later and format_of(analysis).loses_rules:
        return Fate(
            rule,
            "lost",
            f"{text}, lost at the compaction of step {later[0]}, and never sent again",
            False,
        )
    if (
        not any(not hit.idle_way for hit in hits)
        and rule.modified < timeline.steps[sent_at[0][0] - 1].time
    ):
        return Fate(
            rule,
            "differs",
            f"{text}, though memtui predicts no trigger ({_agent(analysis, timeline)})",
            False,
        )
    return Fate(
        rule,
        "sent",
        text + (f", and dropped by the compaction of step {later[0]}" if later else ""),
        False,
    )


def _of_unsent(
    analysis: Analysis, timeline: Timeline, rule: Source, reaches: list[Reach], hits: list[Reach]
) -> Fate:
    def file(reach: Reach) -> str:
        return f"{analysis.label(reach.conversation.turns[0].touch.path)} (step {reach.number})"

    if due := next((hit for hit in hits if not hit.idle_way), None):
        if rule.modified > due.step.time:
            return Fate(
                rule,
                "changed",
                f"it matches {file(due)} now, but was written or changed afterwards",
                True,
            )
        if any(r.step.path == rule.path and r.number <= due.number for r in reaches):
            return Fate(
                rule,
                "wrong-tool",
                "the agent had read the rule's own file, so it wasn't sent again",
                True,
            )
        text = f"memtui predicts it for {file(due)}, but the record has none "
        text += f"({_agent(analysis, timeline)})"
        return Fate(rule, "differs", text, True)
    if hits:
        return Fate(
            rule,
            "wrong-tool",
            f"{file(hits[0])} matches, but was reached only by {hits[0].idle_way}",
            True,
        )
    verdicts = [(reach.conversation.verdict(rule), reach) for reach in reaches[-MAX_EXPLAINED:]]
    verdict, reach = max(verdicts, key=lambda pair: pair[0].closeness, default=(None, None))
    is_near, dialect = bool(verdict and verdict.near), analysis.dialect
    patterns = rule.trigger.patterns if rule.trigger else ()
    slips = [dialect and slip(pattern.text, dialect) for pattern in patterns]
    if not is_near and slips and all(slips) and (first := slips[0]):
        return Fate(
            rule, "broken", f"{patterns[0].text} doesn't match as meant: {first.text}", True
        )
    text = "no touched file matched"
    text += f"; {file(reach)} came nearest, but {verdict.reason.text}" if verdict and reach else ""
    return Fate(rule, "near" if is_near else "no-match", text, True, verdict if is_near else None)
