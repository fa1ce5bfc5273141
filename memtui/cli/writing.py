"""The commands that change files."""

from argparse import Namespace
from datetime import datetime
from typing import Any

from memtui.cli.output import complain, emit, show, source_json, switch_json
from memtui.cli.submit import ask, can_ask, submit
from memtui.formats.text import first_line
from memtui.model import Change, Refused, Target, Values
from memtui.report import Line, costs, rows, say
from memtui.report.diff import diff
from memtui.store import bulk, changes, saving
from memtui.store.project import Project
from memtui.store.references import with_references


def _finish(
    project: Project, change: Change, args: Namespace, extra: Any = None, **how: Any
) -> None:
    result = submit(project, change, args, **how)
    if args.json:
        emit(project.name, **result, **(extra or {}))


def _given(args: Namespace, *keys: str) -> Values:
    return {key: value for key in keys if (value := getattr(args, key)) is not None}


def _rule_values(args: Namespace) -> Values:
    if args.enable and args.disable:
        raise Refused("--enable and --disable can't both be given")
    values = _given(args, "name", "scope")
    if args.paths is not None:
        values["paths"] = "\n".join(args.paths)
    if args.always or args.paths:
        values["mode"] = "always" if args.always else "match"
    if args.on_request:
        values |= {"mode": "request", "description": args.on_request}
    if args.on_mention:
        values["mode"] = "mention"
    if args.enable or args.disable:
        values["enabled"] = args.enable
    return values


def rule_new(project: Project, args: Namespace) -> None:
    project, target = project.with_files(), Target("file")
    values = _rule_values(args)
    values["body"] = args.text or f"# {args.name.rpartition('/')[2].removesuffix('.md')}"
    _finish(project, changes.filled(project, target, values)[0], args)


def rule_set(project: Project, args: Namespace) -> None:
    project = project.with_files()
    sources = [project.named(name, project.analysis.sources) for name in args.files]
    if not (values := _rule_values(args)):
        raise Refused("say what to set: --paths, --always, --enable, --disable, --name or --scope")
    if len(sources) == 1:
        change = changes.filled(project, changes.target_of(sources[0]), values)[0]
    elif args.name is None:
        change = bulk.set_values(project, sources, values)
    else:
        raise Refused("--name renames one rule at a time")
    _finish(project, change if args.keep_references else with_references(project, change), args)


def rule_copy(project: Project, args: Namespace) -> None:
    from memtui.store.copy import copy

    project, path = project.with_files(), project.view.path(args.files[0])
    # Without --agent, the files' own folder says whose they are.
    owners = (
        name
        for name in project.known
        if name != args.to and project.analysis_of(name).rule_name(path)
    )
    project = project.replace(agent=project.asked or next(owners, ""))
    sources = [project.named(name, project.analysis.sources) for name in args.files]
    _finish(project, copy(project, sources, args.to), args, confirm=True)


def rule_split(project: Project, args: Namespace) -> None:
    from memtui.store.outline import section_named
    from memtui.store.split import Split, split

    project = project.with_files()
    source = project.named(args.file, project.analysis.sources)
    section = section_named(project.analysis, source, args.section)
    _finish(project, split(project, [Split(source, section, args.name, args.paths)]), args)


def remember(project: Project, args: Namespace) -> None:
    values = _given(args, "type", "name", "file", "scope") | {"body": " ".join(args.text)}
    try:
        change = changes.filled(project, Target("memory"), values)[0]
    except Refused as error:
        if not error.offer:
            raise
        wording, offered = error.offer
        flags = " ".join(f"--{key} {value}" for key, value in offered.items())
        raise Refused(f"{error}. {wording}: add {flags}") from None
    _finish(project, change, args)


def forget(project: Project, args: Namespace) -> None:
    analysis, found = project.analysis, changes.containing(project, args.keyword)
    if not args.json:
        show(say(f"[{memory.scope}] {rows.title(analysis, memory)}") for memory in found)
    listed = {"memories": [source_json(analysis, memory) for memory in found]}
    _finish(project, changes.forget(project, found, args.keyword), args, listed, confirm=True)


def switch(project: Project, args: Namespace) -> None:
    analysis = project.analysis
    fixed = [switch for switch in analysis.plan.switches if not switch.scopes]
    if args.state:
        chosen = fixed[0] if fixed else changes.switch_named(project, args.command)
        return _finish(
            project, changes.flip(project, chosen, args.state == "on", args.scope or ""), args
        )
    shown = fixed or [changes.switch_named(project, args.command)]
    if args.json:
        return emit(project.name, switches=[switch_json(switch) for switch in shown])
    return show(costs.switch_line(analysis, switch) for switch in shown)


def init(project: Project, args: Namespace) -> None:
    from memtui.store.share import share
    from memtui.store.starting import start

    if args.starter == "share":
        return _finish(project, share(project), args, confirm=True)
    return _finish(project, with_references(project, start(project, args.starter or "main")), args)


def convert(project: Project, args: Namespace) -> None:
    project = project.with_files()
    path = project.named(args.file, project.analysis.everything).path
    change = changes.convert(project, path, args.encoding or "")
    if change.edits and not args.encoding:
        change = change._replace(
            notes=("If that text looks wrong, name the encoding with --from.",)
        )
    _finish(project, change, args, confirm=True)


def reindex(project: Project, args: Namespace) -> None:
    _finish(project, changes.reindex(project), args, confirm=True)


def compress(project: Project, args: Namespace) -> None:
    from memtui.store import compress

    project = project.with_files()
    files = [project.named(name, project.analysis.everything) for name in args.files]
    if args.command_line is not None:
        change = compress.rewrite(project, files, args.command_line, args.timeout)
        return _finish(project, change, args, confirm=True)
    found, chosen, left = compress.survey(project, files), [], []
    for first, again, _ in found.choices:
        pair = [
            f"{project.analysis.label(p.source.path)}:{p.line}  {first_line(p.text, 200)}"
            for p in (first, again)
        ]
        if not can_ask(args):
            left.append(f"Alike, and left for you to choose between: {pair[0]}  |  {pair[1]}")
            continue
        show(
            [
                say("These say nearly the same:", "head"),
                say(f"  1  {pair[0]}"),
                say(f"  2  {pair[1]}"),
            ]
        )
        dropped = {"1": again, "2": first}.get(ask("Keep 1, 2 or both? [both]"))
        chosen += [dropped] if dropped else []
    change = compress.tidy(project, found, chosen)
    return _finish(project, change._replace(notes=(*change.notes, *left)), args, confirm=True)


def history(project: Project, args: Namespace) -> None:
    changes, faults = saving.past(project.environment)
    past = [row for row in changes if args.id in (None, row[0].id)]
    if args.id and not past:
        raise Refused(faults.get(args.id) or f"this project has no change {args.id}")
    for fault in () if args.id else faults.values():
        complain(fault)
    listed, lines = [], list[Line]()
    for entry, undone in past:
        time, change = datetime.fromtimestamp(entry.time).astimezone(), entry.change
        listed.append(
            {
                "id": entry.id,
                "time": time.isoformat(),
                "title": change.title,
                "files": change.paths,
                "undone": undone,
            }
        )
        lines.append(
            [
                (f"{entry.id:>4}  {time:%Y-%m-%d %H:%M}  ", "dim"),
                (change.title, ""),
                (" (undone)" if undone else "", "dim"),
            ]
        )
        lines += diff(project.analysis, change) if args.id else []
    return (
        emit(project.name, changes=listed) if args.json else show(lines or [say("No changes yet.")])
    )


def undo(project: Project, args: Namespace) -> None:
    change, entry = saving.undo(project.environment, args.id)
    _finish(project, change, args, undoes=entry)
