"""The commands that only read."""

from argparse import Namespace
from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation
from memtui.cli.output import Json, emit, reason_json, sent_json, show, source_json, switch_json
from memtui.formats.text import first_line, plural, width
from memtui.model import Refused, Source, State
from memtui.report import Line, costs, rows, say, sentence, text
from memtui.report import why as reasons
from memtui.store.project import Project

if TYPE_CHECKING:
    from memtui.store.compare import Cell

MAX_EXPLAINED = 40  # More misses than this get a line each, or the hits would scroll away.


def _meter_json(project: Project, conversation: Conversation) -> Json:
    meter = project.meter(conversation)
    keys = ("start", "triggered", "fixed", "total", "budget")
    return {key: getattr(meter, key) for key in keys}


def _meter(project: Project, conversation: Conversation) -> Line:
    agent = conversation.analysis.agent
    return costs.meter_line(project.meter(conversation), agent.plan.limits, 110, not agent.dialect)


def _listed(analysis: Analysis, listed: list[rows.Row], cells: int) -> list[Line]:
    lines = []
    for row in listed:
        lines.append(row.draw(cells))
        if isinstance(source := row.item, Source):
            plain = source.state in (State.LOADED, State.WAITING, State.STORED)
            details = [] if plain else [say(source.reason.text, "dim")]
            if source.trigger and source.trigger.patterns:
                details = [say(", ".join(p.text[:200] for p in source.trigger.patterns), "dim")]
            lines += [[(" " * 7, ""), *line] for line in details + reasons.notes(source)]
    return lines


def list_(project: Project, args: Namespace) -> None:
    project = project.with_files() if project.analysis.agent.dialect else project
    analysis = project.analysis
    conversation, plan = Conversation(analysis), analysis.plan
    if args.json:
        places = {source.id: place for place, source in enumerate(conversation.sent, 1)}
        return emit(
            project.name,
            version=analysis.agent.version,
            folder=project.environment.cwd,
            sources=[
                source_json(analysis, s) | {"position": places.get(s.id)}
                for s in conversation.sources
            ],
            memories=[source_json(analysis, source) for source in analysis.agent.memories],
            tokens=_meter_json(project, conversation),
            limits=[limit._asdict() for limit in plan.limits],
            switches=[switch_json(switch) for switch in plan.switches],
            facts=dict(plan.facts),
            searched=plan.searched,
        )
    ids = {source.id for source in conversation.sources}
    stored = [memory for memory in analysis.agent.memories if memory.id not in ids]
    longest = max(
        (width(rows.title(analysis, s)) + 2 * s.depth for s in analysis.everything), default=0
    )
    cells = min(max(longest, 20), 100) + 38
    lines = [say(f"{analysis.agent.full_title} in {project.environment.cwd}", "head"), []]
    lines += _listed(
        analysis, rows.load_order(conversation, conversation.sources, {}), cells
    ) or reasons.nothing_found(analysis)
    if stored:
        lines += [[], *_listed(analysis, rows.memories(analysis, stored, {}), cells)]
    for folder, alias in analysis.agent.aliases().items():
        if analysis.view.exists(folder):
            lines.append(say(f"{alias} is {folder}", "dim"))
    return show(
        [
            *lines,
            [],
            *(costs.facts(analysis) if conversation.sources else ()),
            _meter(project, conversation),
        ]
    )


def why(project: Project, args: Namespace) -> None:
    touches = [project.touch(path, args.tool) for path in args.paths]
    rule = None
    if args.rule:
        try:
            rule = project.named(args.rule, Conversation(project.analysis, touches).sources)
        except Refused:  # It may be a nested file that no touch reached.
            project = project.with_files()
            rule = project.named(args.rule, Conversation(project.analysis, touches).sources)
    analysis, steps, lines = project.analysis, [], []
    for count, touch in enumerate(touches, 1):
        conversation = Conversation(analysis, touches[:count])
        shown = [s for s in conversation.sources if not rule or s.path == rule.path]
        shown.sort(
            key=lambda s: (not (s.trigger and conversation.injected_now(s)), not s.trigger, s.sent)
        )
        if args.json:
            injected = [source.path for source in conversation.turns[-1].injected]
            verdicts = [_verdict_json(conversation, source) for source in shown]
            steps.append(
                {"path": touch.path, "tool": touch.tool, "injected": injected, "verdicts": verdicts}
            )
        else:
            lines += _why_lines(conversation, shown, whole=bool(rule) or not analysis.agent.dialect)
    return emit(project.name, touches=steps) if args.json else show(lines)


def _why_lines(conversation: Conversation, shown: list[Source], whole: bool) -> list[Line]:
    analysis, turn = conversation.analysis, conversation.turns[-1]
    summary = f"{plural(len(turn.injected), 'file')} injected"
    if not analysis.agent.dialect:
        summary = f"no path matters to {analysis.agent.title}"
    lines = [say(f"{turn.touch.tool} {analysis.label(turn.touch.path)}: {summary}", "head"), []]
    missed = [
        s for s in shown if s.trigger and conversation.hit(s) is False and not turn.passed_over
    ]
    brief = {source.id for source in missed} if len(missed) > MAX_EXPLAINED else set()
    for source in shown:
        if source.trigger and source.id in brief:
            patterns = ", ".join(pattern.text[:200] for pattern in source.trigger.patterns)
            name = rows.short(analysis, source.path)
            lines.append([(name, "bold"), (" did not trigger", "bad"), (f"  {patterns}", "dim")])
            continue
        verdict = conversation.verdict(source)
        if whole:
            lines += reasons.explanation(conversation, source)
        else:
            lines += [
                reasons.headline(conversation, source, verdict),
                *reasons.pointing(source, verdict),
            ]
            lines += [[("  ", ""), *reasons.suggestion(verdict)]] if verdict.suggestion else []
            manual = verdict.reason.manual
            lines += [say(f"  The manual says instead: {manual}.", "dim")] if manual else []
        lines += [[("  ", ""), *note] for note in reasons.notes(source)]
    if brief:
        lines += [[], say("Add --rule NAME for the cause of a miss, or --json for all.", "dim")]
    return [*lines, *([] if shown else reasons.nothing_found(analysis)), []]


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
        "notes": [reason_json(conversation.analysis, note) for note in source.notes],
    }


def match(project: Project, args: Namespace) -> None:
    from memtui.store.matches import as_trigger, matches

    analysis = project.with_files().analysis
    found = matches(analysis, as_trigger(analysis, args.glob))
    if found.files is None or not analysis.files:
        raise Refused(found.hint)
    paths, total = analysis.files.listed(found.files), len(analysis.files.paths)
    if args.json:
        counts = {"count": len(paths), "total": total}
        return emit(project.name, glob=args.glob, files=paths, **counts, hint=found.hint or None)
    summary = say(f"{len(paths):,} of {plural(total, 'file')}", "dim")
    return show([*map(say, paths), summary, *([say(sentence(found.hint))] if found.hint else [])])


def context(project: Project, args: Namespace) -> None:
    analysis = project.analysis
    if args.question and not analysis.agent.asks:
        raise Refused(f"{analysis.agent.title} sends the same memory for every question")
    conversation = Conversation(analysis, [project.touch(path) for path in args.touch])
    if not args.json:
        return show([*text.context(conversation), _meter(project, conversation)])
    return emit(
        project.name,
        startup=[sent_json(source) for source in analysis.at_start],
        touches=[
            {"path": t.touch.path, "injected": list(map(sent_json, t.injected))}
            for t in conversation.turns
        ],
        tokens=_meter_json(project, conversation),
        approximate=bool(analysis.plan.caveat),
    )


def compare(project: Project, args: Namespace) -> None:
    from memtui.store.compare import Comparison, compare

    project = project.with_files()
    table = compare(project, [project.view.path(path) for path in args.paths])
    if args.json:
        listed = [
            {"path": row.path, "differs": row.differs, "reason": row.reason}
            | {"agents": {name: _cell_json(row.cells.get(name)) for name in project.together}}
            for row in table
        ]
        return emit(project.name, agents=project.together, rows=listed)
    titles = {name: project.analysis_of(name).agent.title for name in project.together}
    lines = []
    for row in rows.comparison(project.analysis, titles, table):
        lines.append(row.draw(46 + 20 * len(titles)))
        if isinstance(row.item, Comparison) and row.item.differs and len(row.item.cells) > 1:
            lines.append(say("    " + sentence(row.item.reason), "dim"))
    if len(titles) < 2:
        lines += [[], say("Only one agent has files here. Add another with --agent.", "dim")]
    return show(lines)


def _cell_json(cell: "Cell | None") -> Json | None:
    if not cell:
        return None
    files = None if cell.files is None else cell.files.bit_count()
    return {
        "state": cell.source.state,
        "tokens": cell.tokens,
        "reason": cell.reason,
        "matches": files,
    }


def search(project: Project, args: Namespace) -> None:
    from memtui.formats.keywords import keywords, share_found
    from memtui.store.search import search

    analysis, query = project.with_files().analysis, " ".join(args.words)
    results = []
    for source in search(analysis, (s for s in analysis.everything if s.kind != "record"), query):
        lines = enumerate(source.raw.split("\n"), source.line or 1)
        line, excerpt = max(lines, key=lambda pair: share_found(keywords(query), pair[1]))
        results.append((source, line, first_line(excerpt, 160)))
    if args.json:
        listed = [
            source_json(analysis, s) | {"line": n, "excerpt": words} for s, n, words in results
        ]
        return emit(project.name, results=listed)
    found: list[Line] = [
        [(f"{analysis.label(source.path)}:{line}", "accent"), (f"  {excerpt}", "")]
        for source, line, excerpt in results
    ]
    return show(found or [say("Nothing matches.", "dim")])
