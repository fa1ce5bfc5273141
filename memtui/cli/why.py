"""`memtui why`: the sum, then what triggered, then the misses, nearest first."""

import os
import sys
from argparse import Namespace

from memtui.analysis import Conversation
from memtui.cli.output import Json, emit, reason_json, show
from memtui.formats.globs.explain import may_be_near
from memtui.formats.text import plural
from memtui.model import Refused, Source, State
from memtui.report import Line, Role, say
from memtui.report import why as reasons
from memtui.report.rows import patterns_in_brief, title
from memtui.store.project import Project

MAX_EXPLAINED = 40  # Of more misses than this, only those that may be near get their cause.


def why(project: Project, args: Namespace) -> None:
    touches = [project.touch(path, args.tool) for path in args.paths]
    rule = None
    if args.rule:
        try:
            rule = project.named(args.rule, Conversation(project.analysis, touches).sources)
        except Refused:  # It may be a nested file that no touch reached.
            project = project.with_files()
            rule = project.named(args.rule, Conversation(project.analysis, touches).sources)
    steps, lines = [], list[Line]()
    for count in range(1, len(touches) + 1):
        conversation = Conversation(project.analysis, touches[:count])
        shown = [s for s in conversation.sources if not rule or s.path == rule.path]
        if args.json:
            steps.append(_step_json(conversation, shown))
            continue
        lines += [_heading(conversation), []]
        if rule or not project.analysis.agent.touches:
            lines += [line for source in shown for line in _in_full(conversation, source)]
        else:
            lines += _in_brief(conversation)
        lines += [*([] if shown else reasons.nothing_found(project.analysis)), []]
    return emit(project.name, touches=steps) if args.json else show(lines[:-1])


def _width() -> int:
    return os.get_terminal_size().columns if sys.stdout.isatty() else 0


def _heading(conversation: Conversation) -> Line:
    analysis, (path, tool) = conversation.analysis, conversation.turns[-1].touch
    summary = say(f"no path matters to {analysis.info.title}")
    summary = reasons.summary(conversation) if analysis.agent.touches else summary
    absent = "" if analysis.mentions or analysis.view.exists(path) else " (no such file)"
    return [(f"{tool} {analysis.label(path)}", "head"), (f"{absent}: ", "dim"), *summary]


def _in_full(conversation: Conversation, source: Source) -> list[Line]:
    first, *rest = reasons.verdict_lines(conversation, source, _width())
    name = say(title(conversation.analysis, source) + "  ", "bold")
    details = reasons.details(conversation, source) + reasons.notes(source)
    return [name + first, *rest, *([("  ", ""), *line] for line in details if line not in rest)]


def _in_brief(conversation: Conversation) -> list[Line]:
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
            lines += reasons.pointing(verdict, _width()) + reasons.manual(verdict.reason)
        lines += [reasons.suggestion(verdict)] if verdict.near and verdict.suggestion else []
    for source in far:
        lines += line(source, "did not trigger", "dim", patterns_in_brief(source))
    lines += [say("Add --rule NAME for the cause of a miss.", "dim")] if far else []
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


def _step_json(conversation: Conversation, shown: list[Source]) -> Json:
    turn = conversation.turns[-1]
    shown.sort(key=lambda s: (not conversation.injected_now(s), not s.trigger, s.sent))
    return {
        "path": turn.touch.path,
        "tool": turn.touch.tool,
        "injected": [source.path for source in turn.injected],
        "verdicts": [_verdict_json(conversation, source) for source in shown],
    }


def _verdict_json(conversation: Conversation, source: Source) -> Json:
    verdict = conversation.verdict(source)
    return {
        "path": source.path,
        "state": source.state,
        "triggered": verdict.hit,
        "reason": reason_json(conversation.analysis, verdict.reason),
        "pattern": verdict.pattern and verdict.pattern.text,
        "failed_at": verdict.subject[slice(*verdict.span)] or None,
        "suggestion": verdict.suggestion or None,
        "near": verdict.near,
        "notes": [reason_json(conversation.analysis, note) for note in source.notes],
    }
