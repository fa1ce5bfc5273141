"""The preview of one file or memory, which several tabs show."""

from functools import partial

from memtui.model import Refused, Source, State
from memtui.report import Line, Part, problems, say, text, why
from memtui.report.matches import matched_files
from memtui.store.workspace import Snapshot
from memtui.text.lines import line_at
from memtui.tui.messages import NearMiss
from memtui.tui.views.base import offer
from memtui.tui.widgets.preview import Details

MAX_REMARKS = 3
MATCH_ROWS = 3
FIX_KEY: list[Part] = [(" f ", "chosen"), (" ", "")]


def with_text(details: Details, source: Source, line: int = 0) -> Details:
    """The text opens at the given line, or else where the part that is sent starts."""
    details = details._replace(text=text.marked(source))
    if line:
        at = line - (source.line or 1)
        return details._replace(top=max(0, at), marked=at)
    if source.kept:
        return details._replace(top=line_at(source.raw, source.kept[0][0]) - 1)
    return details


def near_miss(snapshot: Snapshot, source: Source) -> NearMiss | None:
    verdict = snapshot.conversation.verdict(source)
    return NearMiss(source, verdict) if verdict.near else None


def file_details(snapshot: Snapshot, source: Source, line: int = 0) -> Details:
    analysis = snapshot.analysis
    shown = source
    if not source.raw and source.importer:  # An import that failed: show where it is written.
        shown = analysis.file_of(source.importer, None)
        line = source.reason.line
    elif source.state is State.CUT and not (line or source.line):
        line = source.reason.line
    evidence = why.evidence(analysis, snapshot.conversation.verdict(source).reason)
    details = Details(
        analysis.full_label(source.path, source.line),
        partial(_head, snapshot, source),
        note=f"{source.scope} · {evidence}" if source.scope else evidence,
        identity=source.id,
        holds_still=not snapshot.settled,
    )
    return with_text(details, shown, line)


def _head(snapshot: Snapshot, source: Source, width: int) -> list[Line]:
    """The verdict and its fix, what else is wrong, and the matching files."""
    conversation = snapshot.conversation
    if snapshot.draft:  # No fix can be taken now, and the findings are of the saved text.
        lines = why.verdict_lines(conversation, source, width, None) + why.notes(source)
    else:
        # A fix counts files, which waits for a pause in the typing.
        key = FIX_KEY if snapshot.settled else None
        lines = why.verdict_lines(conversation, source, width, key)
        lines += _remarks(snapshot, source)
    lines += _other_agents(snapshot, source)
    if source.trigger and not source.trigger.mention:
        lines += [[], *matched_files(snapshot.analysis, source.trigger, width, MATCH_ROWS)]
    return lines


def _remarks(snapshot: Snapshot, source: Source) -> list[Line]:
    verdict = snapshot.conversation.verdict(source)
    lines: list[Line] = []
    if source.is_memory:
        from memtui.report.memories import stale_lines

        lines += stale_lines(snapshot.analysis, source)
    found = [f for f in snapshot.problems.get(source.id, ()) if f.severity != "info" or f.fix]
    others = [f for f in found if f.code not in (source.reason.code, verdict.reason.code)]
    lines += [problems.as_remark(each) for each in others[:MAX_REMARKS]]
    if len(others) > MAX_REMARKS:
        lines.append(say(f"  Problems has {len(others) - MAX_REMARKS} more.", "dim"))
    fixes = [each.fix for each in found if each.fix]
    if fixes and not verdict.near:
        lines.append(offer("f", fixes[0].title))
    return lines


def _other_agents(snapshot: Snapshot, source: Source) -> list[Line]:
    """It waits for the first check, which reads the other agents' files in the background."""
    is_ready = snapshot.findings is not None and snapshot.settled and not snapshot.draft
    if not (is_ready and snapshot.project.together[1:]):
        return []
    from memtui.report.comparison import differences
    from memtui.store.queries.compare import cells_of

    paths = [turn.touch.path for turn in snapshot.conversation.turns]
    try:
        return differences(snapshot.project, cells_of(snapshot.project, source, paths))
    except Refused:  # The check has said why.
        return []
