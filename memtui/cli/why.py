"""`memtui why`: a summary, then what triggered, then the misses, nearest first."""

import os
import sys
from argparse import Namespace

from memtui.analysis import Conversation
from memtui.cli.output import Json, emit, reason_json, show
from memtui.model import Refused, Source
from memtui.report import Line, say
from memtui.report import why as reasons
from memtui.report.brief import verdicts
from memtui.report.rows import title
from memtui.store.project import Project
from memtui.store.queries.matches import widening


def why(project: Project, args: Namespace) -> None:
    touches = [project.touch(path, args.tool) for path in args.paths]
    rule = None
    if args.rule:
        try:
            rule = project.named(args.rule, Conversation(project.analysis, touches).sources)
        except Refused:  # It may be a nested file that no touch reached.
            project = project.with_files()
            rule = project.named(args.rule, Conversation(project.analysis, touches).sources)
        lone = (Conversation(project.analysis, [touch]) for touch in touches)
        if any(each.verdict(rule).near for each in lone):
            project = project.with_files()  # To show what the suggestion would take in.
    steps, lines = [], list[Line]()
    for count in range(1, len(touches) + 1):
        conversation = Conversation(project.analysis, touches[:count])
        shown = [s for s in conversation.sources if not rule or s.path == rule.path]
        if args.json:
            steps.append(_step_json(conversation, shown))
            continue
        lines += [_heading(conversation), *_mistaken_for_a_path(conversation), []]
        if rule or not project.analysis.has_triggers:
            lines += [line for source in shown for line in _in_full(conversation, source)]
        else:
            lines += verdicts(conversation, _width())
            if any(conversation.verdict(source).near for source in conversation.misses):
                lines.append(say("Add --rule NAME for the files that a change takes in.", "dim"))
        lines += [*([] if shown else reasons.nothing_found(project.analysis)), []]
    return emit(project.name, touches=steps) if args.json else show(lines[:-1])


def _width() -> int:
    return os.get_terminal_size().columns if sys.stdout.isatty() else 0


def _heading(conversation: Conversation) -> Line:
    analysis, (path, tool) = conversation.analysis, conversation.turns[-1].touch
    summary = say(f"no path matters to {analysis.info.title}")
    summary = reasons.summary(conversation) if analysis.has_triggers else summary
    absent = "" if analysis.is_mention(path) or analysis.view.exists(path) else " (no such file)"
    return [(f"{tool} {analysis.label(path)}", "head"), (f"{absent}: ", "dim"), *summary]


def _mistaken_for_a_path(conversation: Conversation) -> list[Line]:
    analysis, path = conversation.analysis, conversation.turns[-1].touch.path
    typed, rules = analysis.label(path), (s for s in analysis.sources if s.kind == "rule")
    if analysis.view.exists(path) or all(analysis.rule_name(s.path) != typed for s in rules):
        return []
    return [say(f"{typed} is a rule's name. Ask with `memtui why PATH --rule {typed}`.", "warn")]


def _in_full(conversation: Conversation, source: Source) -> list[Line]:
    analysis = conversation.analysis
    first, *rest = reasons.verdict_lines(conversation, source, _width())
    rest += reasons.gained_files(analysis, source, conversation.verdict(source), _width())
    name = say(title(analysis, source) + "  ", "bold")
    details = reasons.details(conversation, source) + reasons.notes(source)
    return [name + first, *rest, *([("  ", ""), *line] for line in details)]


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
    files = widening(conversation.analysis, source.trigger, verdict)
    return {
        "path": source.path,
        "state": source.state,
        "triggered": verdict.hit,
        "reason": reason_json(conversation.analysis, verdict.reason),
        "pattern": verdict.pattern and verdict.pattern.as_written,
        "failed_at": verdict.subject[slice(*verdict.span)] or None,
        "suggestion": verdict.suggestion or None,
        "near": verdict.near,
        "matches": files and {"before": files.before.bit_count(), "after": files.after.bit_count()},
        "notes": [reason_json(conversation.analysis, note) for note in source.notes],
    }
