"""`memtui why`: a summary, then what triggered, then the misses, nearest first."""

import os
import sys
from collections import Counter
from collections.abc import Iterator

from memtui.analysis import Analysis, Touch
from memtui.cli.output import Json, print_json, print_lines, reason_json
from memtui.conversation import Conversation
from memtui.formats.frontmatter.written import find_written
from memtui.model import Refused, Source, State
from memtui.report import BLANK, Line, Role, indented, make_line, why
from memtui.report.rows import source_title
from memtui.store.project import Project
from memtui.store.queries.matches import widening
from memtui.text.words import join_with_and, plural

_MAX_ALIKE = 3  # So many files are named for one cause that has nothing to do with the path.
_OUTCOMES_WITHOUT_TRIGGER = {State.SKIPPED: "never loads", State.UNKNOWN: "has no verdict"}


def print_verdicts(
    project: Project, paths: list[str], *, tool: str, rule_name: str | None, as_json: bool
) -> None:
    """Touch the paths in turn, and print for each which rules it triggers and why others miss."""
    touches = [project.touch(path, tool) for path in paths]
    rule = None
    if rule_name:
        project, rule = _find_rule(project, rule_name, touches)
        if _is_near_miss_for_any(project.analysis, rule, touches):
            project = project.with_files()  # To show what the suggestion would take in.

    conversations = _play_up_to_each_touch(project.analysis, touches)
    if as_json:
        answers = [_last_touch_json(conversation, rule) for conversation in conversations]
        print_json(project.agent_name, touches=answers)
        return
    lines: list[Line] = []
    for conversation in conversations:
        if lines:
            lines.append(BLANK)
        lines += _explain_last_touch(conversation, rule)
    print_lines(lines + why.list_provisos([project.analysis]))


def _find_rule(project: Project, name: str, touches: list[Touch]) -> tuple[Project, Source]:
    """Find a rule by name. Also return the project, with its files listed if that was needed."""
    try:
        return project, project.find_source(name, Conversation(project.analysis, touches).sources)
    except Refused:  # It may be a nested file that no touch reached.
        project = project.with_files()
        return project, project.find_source(name, Conversation(project.analysis, touches).sources)


def _is_near_miss_for_any(analysis: Analysis, rule: Source, touches: list[Touch]) -> bool:
    """Whether any of the touches, taken alone, only just misses the rule."""
    return any(Conversation(analysis, [touch]).verdict(rule).is_near_miss for touch in touches)


def _play_up_to_each_touch(analysis: Analysis, touches: list[Touch]) -> Iterator[Conversation]:
    """Yield for each touch a conversation that ends with it, as verdicts are about the last."""
    for count in range(1, len(touches) + 1):
        yield Conversation(analysis, touches[:count])


def _sources_to_show(conversation: Conversation, rule: Source | None) -> list[Source]:
    """Return the rows of one rule's file, or all rows if no rule is given."""
    if not rule:
        return conversation.sources
    return [source for source in conversation.sources if source.path == rule.path]


def _terminal_width() -> int:
    """Return the terminal's width, or 0 for a pipe, which takes lines of any width."""
    if not sys.stdout.isatty():
        return 0
    return os.get_terminal_size().columns


def _explain_last_touch(conversation: Conversation, rule: Source | None) -> list[Line]:
    """Return a heading and the verdicts for the last touch.

    They are given in full if one rule is asked about or the agent has no triggers, else in brief.
    """
    analysis = conversation.analysis
    sources = _sources_to_show(conversation, rule)
    lines = [_summarize_last_touch(conversation), *_warn_if_path_is_rule_name(conversation), BLANK]
    if rule or not analysis.has_triggers:
        for source in sources:
            lines += _explain_in_full(conversation, source)
    else:
        lines += _list_verdicts(conversation, _terminal_width())
        if any(conversation.verdict(source).is_near_miss for source in conversation.misses):
            lines.append(make_line("Add --rule NAME for the files that a change takes in.", "dim"))
    if not sources:
        lines += why.describe_nothing_found(analysis)
    return lines


def _summarize_last_touch(conversation: Conversation) -> Line:
    """Return a heading with the last touch's tool and path, and how many rules it triggers."""
    analysis = conversation.analysis
    touch = conversation.turns[-1].touch
    if analysis.has_triggers:
        summary = why.count_hits_and_misses(conversation)
    else:
        summary = make_line(f"no path matters to {analysis.info.title}")
    remark = ""
    if not analysis.is_mention(touch.path) and not analysis.view.exists(touch.path):
        remark = " (no such file)"
    heading = f"{touch.tool} {analysis.label(touch.path)}"
    return [(heading, "head"), (f"{remark}: ", "dim"), *summary]


def _warn_if_path_is_rule_name(conversation: Conversation) -> list[Line]:
    """Return a hint if the last path is no file but the name of a rule or a skill."""
    analysis = conversation.analysis
    path = conversation.turns[-1].touch.path
    if analysis.view.exists(path):
        return []
    typed = analysis.label(path)
    for source in analysis.sources:
        is_rule = source.kind == "rule" and analysis.rule_name(source.path) == typed
        if is_rule or (source.is_skill and source.name == typed):
            hint = f"{typed} is a {source.kind}'s name. Ask with `memtui why PATH --rule {typed}`."
            return [make_line(hint, "warn")]
    return []


def _explain_in_full(conversation: Conversation, source: Source) -> list[Line]:
    """Return a source's verdict, the files that a suggestion would gain, its grounds and faults."""
    analysis = conversation.analysis
    max_width = _terminal_width()
    name = make_line(source_title(analysis, source) + "  ", "bold")
    headline, *explanation = why.verdict_lines(conversation, source, max_width)
    lines = [name + headline, *explanation]
    lines += why.list_gained_files(analysis, source, conversation.verdict(source), max_width)
    for line in why.describe_grounds(conversation, source) + why.list_faults(source):
        lines.append(indented(line))
    return lines


def _list_verdicts(conversation: Conversation, max_width: int) -> list[Line]:
    """List what the last path triggered, then the misses, and then what no path bears on."""
    blocks = [
        _list_triggered(conversation),
        _list_misses(conversation, max_width) + _list_sent_earlier(conversation),
        _list_without_trigger(conversation),
    ]
    lines: list[Line] = []
    for block in blocks:
        if lines and block:
            lines.append(BLANK)
        lines += block
    return lines


def _describe_outcome(
    conversation: Conversation, source: Source, outcome: str, role: Role, cause: str = ""
) -> list[Line]:
    """Return a line with a source's name, its outcome and a cause, and then its faults.

    The cause is that of its verdict, unless another is given.
    """
    name = source_title(conversation.analysis, source)
    cause = cause or conversation.verdict(source).reason.with_advice
    first: Line = [(name, "bold"), (f" {outcome}", role), (f": {cause}", "")]
    remarks = why.list_faults(source)
    if conversation.injected_now(source):
        remarks += why.describe_elsewhere(source.reason)
    return [first, *[indented(remark) for remark in remarks]]


def _list_triggered(conversation: Conversation) -> list[Line]:
    """List the sources that the last path sent."""
    lines: list[Line] = []
    for source in conversation.turns[-1].injected:
        lines += _describe_outcome(conversation, source, outcome="triggered", role="good")
    return lines


def _list_misses(conversation: Conversation, max_width: int) -> list[Line]:
    """List the sources that the last path didn't trigger, the nearest first.

    A near miss also shows where the path fails. So does the first miss, if nothing triggered.
    """
    nothing_triggered = not conversation.turns[-1].injected
    lines: list[Line] = []
    for source in conversation.nearest_first(conversation.misses):
        verdict = conversation.verdict(source)
        is_first = not lines
        outcome = "did not trigger"
        if verdict.hit is None:
            outcome = "has no verdict"
        role: Role = "warn" if verdict.is_near_miss else "dim"
        lines += _describe_outcome(conversation, source, outcome, role)
        if verdict.is_near_miss or (is_first and nothing_triggered):
            lines += why.point_at_mismatch(verdict, max_width)
            lines += why.quote_manual(verdict.reason)
        if verdict.is_near_miss:
            lines.append(why.suggest_pattern(conversation.analysis, source, verdict))
    return lines


def _list_sent_earlier(conversation: Conversation) -> list[Line]:
    """List the sources that the paths before the last one sent."""
    lines: list[Line] = []
    for turn in conversation.turns[:-1]:
        for source in turn.injected:
            cause = ""
            if not conversation.hit(source):  # Why the last path misses it is beside the point.
                cause = f"{conversation.analysis.label(turn.touch.path)} triggered it"
            lines += _describe_outcome(
                conversation, source, outcome="was sent earlier", role="dim", cause=cause
            )
    return lines


def _group_without_trigger(conversation: Conversation) -> list[list[Source]]:
    """Group the unsent sources that have no trigger by cause. One with faults stands alone."""
    by_cause: dict[object, list[Source]] = {}
    for source in conversation.sources:
        if source.trigger or (source.is_skill and not find_written(source.raw, "paths")):
            continue
        if source.faults:
            by_cause[source.id] = [source]
        elif not source.is_sent:
            by_cause.setdefault((source.state, source.reason.text), []).append(source)
    return list(by_cause.values())


def _list_without_trigger(conversation: Conversation) -> list[Line]:
    """List the unsent or faulty sources that have no trigger, and count those sent at start-up."""
    lines: list[Line] = []
    for alike in _group_without_trigger(conversation):
        outcome = _OUTCOMES_WITHOUT_TRIGGER.get(alike[0].state, "doesn't wait for a path")
        for source in alike[:_MAX_ALIKE]:
            lines += _describe_outcome(conversation, source, outcome, role="warn")
        if len(alike) > _MAX_ALIKE:
            others = plural(len(alike) - _MAX_ALIKE, "more file")
            lines.append(make_line(f"  The same goes for {others}; see `memtui list`.", "dim"))
    counts = Counter("skill" if row.is_skill else "file" for row in conversation.analysis.at_start)
    if counts:
        sent = join_with_and([plural(counts[noun], noun) for noun in sorted(counts)])
        lines.append(make_line(f"At every start, whatever the path: {sent}.", "dim"))
    return lines


def _last_touch_json(conversation: Conversation, rule: Source | None) -> Json:
    """Return the last touch and its verdicts as JSON: for one rule, or else for every source."""

    def relevance(source: Source) -> tuple[bool, bool, bool]:
        """Put first what this touch sent, then what has a trigger, then what is unsent."""
        return not conversation.injected_now(source), not source.trigger, source.is_sent

    turn = conversation.turns[-1]
    sources = sorted(_sources_to_show(conversation, rule), key=relevance)
    return {
        "path": turn.touch.path,
        "tool": turn.touch.tool,
        "injected": [source.path for source in turn.injected],
        "verdicts": [_verdict_json(conversation, source) for source in sources],
    }


def _verdict_json(conversation: Conversation, source: Source) -> Json:
    """Return as JSON whether the last touch triggers a source, why, and any suggested pattern."""
    analysis = conversation.analysis
    verdict = conversation.verdict(source)
    pattern = None
    if verdict.pattern:
        pattern = verdict.pattern.as_written
    match_counts = None
    files = widening(analysis, source.trigger, verdict)
    if files:  # Those that match before and after the suggestion, with a bit for each.
        match_counts = {"before": files.before.bit_count(), "after": files.after.bit_count()}
    failure_start, failure_end = verdict.span
    return {
        "path": source.path,
        "state": source.state,
        "triggered": verdict.hit,
        "reason": reason_json(analysis, verdict.reason._replace(elsewhere=source.reason.elsewhere)),
        "pattern": pattern,
        "failed_at": verdict.shown_path[failure_start:failure_end] or None,
        "suggestion": verdict.suggestion or None,
        "near": verdict.is_near_miss,
        "matches": match_counts,
        "notes": [reason_json(analysis, note) for note in source.notes],
    }
