"""The commands that only read."""

from argparse import Namespace
from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation
from memtui.cli.arguments import AGENT_OPTIONS
from memtui.cli.output import Json, discreet, emit, sent_json, show, source_json, switch_json
from memtui.model import Refused
from memtui.report import Group, Line, costs, rows, say, sentence, spread, text
from memtui.report import why as reasons
from memtui.report.load_order import LoadOrder
from memtui.report.memories import memory_groups
from memtui.store.project import Project
from memtui.text.display import first_line, fit, width
from memtui.text.words import plural

if TYPE_CHECKING:
    from memtui.store.queries.compare import Cell


def _meter_json(project: Project, conversation: Conversation) -> Json:
    meter = project.meter(conversation)
    keys = ("start", "triggered", "fixed", "total", "budget")
    return {key: getattr(meter, key) for key in keys}


def _meter(project: Project, conversation: Conversation) -> Line:
    analysis, meter = conversation.analysis, project.meter(conversation)
    return costs.meter_line(meter, analysis.plan.limits, 100, not analysis.has_triggers)


def _listed(analysis: Analysis, groups: list[Group], name_width: int) -> list[Line]:
    places = {source.id: place for place, source in enumerate(analysis.at_start, 1)}
    lines = []
    for group in groups:
        lines.append([(group.title, group.role), (f"  {len(group.items)}", "dim")])
        for source in group.items:
            name = discreet(rows.title(analysis, source), source.raw)
            name = "  " * source.depth + name if source.sent else name
            row = f"{places.get(source.id, ''):>3} {fit(name, max(name_width, width(name)))}"
            patterns = source.trigger.patterns if source.trigger else ()
            said = ", ".join(pattern.text[:200] for pattern in patterns)
            said = said or (source.reason.text if rows.status(source)[0] else source.description)
            lines.append(
                [(f"{row} {rows.tokens(source):>8}  ", ""), (discreet(said, source.raw), "dim")]
            )
            lines += [[(" " * 6, ""), *note] for note in reasons.notes(source)]
    return lines


def list_(project: Project, args: Namespace) -> None:
    project = project.with_files() if project.analysis.needs_file_list else project
    analysis = project.analysis
    conversation, plan = Conversation(analysis), analysis.plan
    if args.json:
        places = {source.id: place for place, source in enumerate(conversation.sent, 1)}
        return emit(
            project.name,
            version=analysis.version,
            folder=project.environment.cwd,
            sources=[
                source_json(analysis, s) | {"position": places.get(s.id)}
                for s in conversation.sources
            ],
            memories=[source_json(analysis, source) for source in analysis.memories],
            tokens=_meter_json(project, conversation),
            limits=[limit._asdict() for limit in plan.limits],
            switches=[switch_json(switch) for switch in plan.switches],
            facts={**plan.facts, **({"Order": plan.order_note} if plan.order_note else {})},
            searched=plan.searched,
        )
    ids = {source.id for source in conversation.sources}
    stored = [memory for memory in analysis.memories if memory.id not in ids]
    widths = (width(rows.title(analysis, s)) + 2 * s.depth for s in analysis.everything)
    name_width = min(max(widths, default=0), 56)
    groups = LoadOrder(conversation).groups()
    lines = [say(f"{analysis.full_title} in {project.environment.cwd}", "head"), []]
    lines += _listed(analysis, groups, name_width) or reasons.nothing_found(analysis)
    if stored:
        lines += [[], say("Memories", "head")]
        lines += _listed(analysis, memory_groups(analysis, stored, {}), name_width)
    for folder, alias in analysis.plan.aliases.items():
        if analysis.view.exists(folder):
            lines.append(say(f"{alias.capitalize()}: {folder}", "dim"))
    return show(
        [
            *lines,
            [],
            *([say(project.left_out, "warn")] if project.files and project.left_out else ()),
            *(costs.facts(analysis) if conversation.sources else ()),
            _meter(project, conversation),
        ]
    )


def match(project: Project, args: Namespace) -> None:
    from memtui.store.queries.matches import as_trigger, matches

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
    questions = {option.name for option in AGENT_OPTIONS if option.is_question}
    if questions & project.environment.options.keys() and not analysis.info.question:
        raise Refused(f"{analysis.info.title} sends the same memory for every question")
    conversation = Conversation(analysis, [project.touch(path) for path in args.touch])
    if not args.json:
        return show(
            [
                *text.context(conversation, discreet),
                _meter(project, conversation),
            ]
        )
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
    from memtui.report import comparison
    from memtui.store.queries.compare import compare

    project = project.with_files()
    table = compare(project, [project.view.path(path) for path in args.paths])
    if args.json:
        listed = [
            {"path": row.path, "differs": row.differs, "drift": row.drift}
            | {"reason": comparison.reasons_in_one(project, row)}
            | {"agents": {name: _cell_json(row.cells.get(name)) for name in project.together}}
            for row in table
        ]
        return emit(project.name, agents=project.together, rows=listed)
    lines, total = [], 60 + 18 * len(project.together)
    for group in comparison.table(project, table, total):
        lines.append(spread(say(group.title, "head"), comparison.headings(project, total), total))
        for row in group.items:
            lines.append([(" ", ""), *group.draw(row, total - 1)])
            if row.differs and len(row.cells) > 1:
                lines.append(say("    " + sentence(comparison.reasons_in_one(project, row)), "dim"))
    if any(row.drift for row in table):
        lines += [
            [],
            say("`memtui rule copy FILE --to AGENT --dry-run` shows a pair's diff.", "dim"),
        ]
    if len(project.together) < 2:
        lines += [[], say("Only one agent has files here. Add another with --agent.", "dim")]
    return show(lines)


def _cell_json(cell: "Cell | None") -> Json | None:
    if not cell:
        return None
    files = None if cell.files is None else cell.files.bit_count()
    return {
        "path": cell.source.path,
        "state": cell.source.state,
        "tokens": cell.tokens,
        "reason": cell.reason,
        "matches": files,
    }


def search(project: Project, args: Namespace) -> None:
    from memtui.store.queries.search import search

    analysis = project.with_files().analysis
    hits = search(analysis, " ".join(args.words))
    firsts = {hit.source.id: hit for hit in reversed(hits)}
    shown = [hit for hit in hits if not args.json or firsts[hit.source.id] is hit]
    results = [(hit.source, hit.line, first_line(hit.text, 160)) for hit in shown]
    if args.json:
        listed = [
            source_json(analysis, s) | {"line": n, "excerpt": words} for s, n, words in results
        ]
        return emit(project.name, results=listed)
    found: list[Line] = [
        [
            (analysis.full_label(source.path, line), "accent"),
            ("  " + discreet(excerpt, source.raw), ""),
        ]
        for source, line, excerpt in results
    ]
    return show(found or [say("Nothing matches.", "dim")])
