"""The preview of one file or memory, which several tabs show."""

from collections.abc import Sequence
from functools import partial

from memtui.formats.text import line_at, plural
from memtui.formats.tokens import estimate
from memtui.model import Refused, Source, State
from memtui.report import Line, problems, rows, say, text, why
from memtui.report.matches import matched_files
from memtui.store.workspace import Snapshot
from memtui.tui.widgets.preview import MATCHES, OTHERS, TEXT, WHY, Details, Page

MAX_REMARKS = 4


def offer(key: str, effect: str) -> Line:
    return [("  ", ""), (f" {key} ", "chosen"), (f" {effect}", "")]


def text_page(source: Source, line: int = 0) -> Page:
    """It opens at the given line, or else where the text that is sent starts."""
    first, lines = source.line or 1, partial(text.marked, source)
    if line:
        return Page(TEXT, "Text", lines, top=max(0, line - first), marked=line - first)
    top = line_at(source.raw, source.kept[0][0]) - 1 if source.kept else 0
    return Page(TEXT, "Text", lines, top)


def _verdict(snapshot: Snapshot, source: Source, width: int) -> list[Line]:
    conversation = snapshot.conversation
    verdict = conversation.verdict(source)
    if snapshot.unsaved:
        return why.verdict_lines(conversation, source, width) + why.notes(source)
    takes_pattern = verdict.near and verdict.patterns
    taking = offer("f", "takes it") if takes_pattern else []
    lines = why.verdict_lines(conversation, source, width, taking)
    if source.trigger and snapshot.usage and not conversation.turns:
        from memtui.report.transcripts import span, use_of

        use = use_of(snapshot.analysis, snapshot.usage, source)
        lines.append([(f"  In {span(snapshot.usage)}: ", "dim"), *use])
    if source.is_memory:  # The first frame then needn't import the check.
        lines += rows.stale_lines(snapshot.analysis, source)
    found = [f for f in snapshot.problems.get(source.id, ()) if f.severity != "info" or f.fix]
    others = [f for f in found if f.code not in (source.reason.code, verdict.reason.code)]
    lines += [problems.as_remark(each) for each in others[:MAX_REMARKS]]
    if len(others) > MAX_REMARKS:
        lines.append(say(f"  … and {len(others) - MAX_REMARKS} more under Problems", "dim"))
    if not takes_pattern and (fix := next((each.fix for each in found if each.fix), None)):
        lines.append(offer("f", fix.title))
    return lines


def _other_agents(snapshot: Snapshot, source: Source) -> Sequence[Line]:
    from memtui.report.comparison import reasons
    from memtui.store.compare import cells_of

    paths = [turn.touch.path for turn in snapshot.conversation.turns]
    try:
        return reasons(snapshot.project, cells_of(snapshot.project, source, paths))
    except Refused as error:
        return [say(str(error), "warn")]


def file_details(snapshot: Snapshot, source: Source, line: int = 0) -> Details:
    analysis, beside = snapshot.analysis, None
    shown = source
    if not source.raw and source.importer:  # An import that failed: show where it is written.
        shown, line = analysis.file_of(source.importer, None), source.reason.line
    elif source.state is State.CUT and not (line or source.line):
        line = source.reason.line
    pages = [text_page(shown, line)]
    if source.trigger and not source.trigger.mention:
        count, matches = matched_files(analysis, source.trigger)
        beside = Page(
            MATCHES, "Matches" if count is None else f"Matches {count:,}", lambda: matches
        )
        pages.append(beside)
    pages.append(Page(WHY, "Why", partial(why.details, snapshot.conversation, source)))
    if len(snapshot.project.together) > 1:
        pages.append(Page(OTHERS, "Other agents", partial(_other_agents, snapshot, source)))
    return Details(
        analysis.label(source.path) + (f":{source.line}" if source.line else ""),
        partial(_verdict, snapshot, source),
        pages,
        plural(estimate(source.text), "token") if source.text else "",
        beside,
        identity=source.id,
    )
