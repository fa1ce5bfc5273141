"""The commands that change files."""

from argparse import Namespace
from datetime import datetime
from typing import TYPE_CHECKING

from memtui.cli.output import Json, complain, discreet, emit, show, source_json, switch_json
from memtui.cli.submit import ask, can_ask, submit
from memtui.model import Refused, Target, Values
from memtui.report import Line, costs, rows, say
from memtui.report.diff import diff
from memtui.store.changes import editing, memories, settings
from memtui.store.changes.intent import Intent
from memtui.store.changes.undo import past
from memtui.store.changes.undo import undo as take_back
from memtui.store.project import Project
from memtui.text.display import first_line
from memtui.text.secrets import redacted, redacted_part

if TYPE_CHECKING:
    from memtui.checks.repeats import Passage


def _finish(
    intent: Intent, args: Namespace, confirm: bool = False, extra: Json | None = None
) -> None:
    result = submit(intent, args, confirm)
    if args.json:
        emit(intent.project.name, **result, **(extra or {}))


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
    values = _rule_values(args)
    values["body"] = args.text or f"# {args.name.rpartition('/')[2].removesuffix('.md')}"
    _finish(editing.edit(project.with_files(), Target("file"), values), args)


def rule_set(project: Project, args: Namespace) -> None:
    project = project.with_files()
    sources = project.each_named(args.files, project.analysis.sources)
    values = _rule_values(args)
    if not values:
        raise Refused("say what to set: --paths, --always, --enable, --disable, --name or --scope")
    if len(sources) > 1 and args.name is not None:
        raise Refused("--name renames one rule at a time")
    intent = editing.set_values(project, sources, values)
    intent.follows_references = not args.keep_references
    _finish(intent, args)


def rule_copy(project: Project, args: Namespace) -> None:
    from memtui.store.changes.sharing.copy import copy

    project = project.with_files()
    path = project.view.path(args.files[0])
    # Without --agent, the files' own folder says whose they are.
    owners = (
        name
        for name in project.known
        if name != args.to and project.analysis_of(name).rule_name(path)
    )
    project = project.replace(agent=project.asked or next(owners, ""))
    sources = project.each_named(args.files, project.analysis.sources)
    _finish(copy(project, sources, args.to), args, confirm=True)


def rule_split(project: Project, args: Namespace) -> None:
    from memtui.store.changes.split import Split, split
    from memtui.store.queries.outline import section_named

    project = project.with_files()
    source = project.named(args.file, project.analysis.sources)
    section = section_named(project.analysis, source, args.section)
    _finish(split(project, [Split(source, section, args.name, args.paths)]), args)


def remember(project: Project, args: Namespace) -> None:
    values = _given(args, "type", "name", "file", "scope") | {"body": " ".join(args.text)}
    try:
        intent = editing.edit(project, Target("memory"), values)
    except Refused as error:
        if not error.offer:
            raise
        wording, offered = error.offer
        flags = " ".join(f"--{key} {value}" for key, value in offered.items())
        raise Refused(f"{error}. {wording}: add {flags}") from None
    _finish(intent, args)


def forget(project: Project, args: Namespace) -> None:
    analysis = project.analysis
    found = memories.containing(project, args.keyword)
    if not args.json:
        titles = [redacted_part(rows.title(analysis, memory), memory.raw) for memory in found]
        show(say(f"[{memory.scope}] {title}") for memory, title in zip(found, titles, strict=True))
    listed = {"memories": [source_json(analysis, memory) for memory in found]}
    _finish(memories.forget(project, found, args.keyword), args, confirm=True, extra=listed)


def switch(project: Project, args: Namespace) -> None:
    analysis = project.analysis
    fixed = [switch for switch in analysis.plan.switches if not switch.scopes]
    shown = fixed or [settings.switch_named(project, args.command)]
    if args.state:
        _finish(settings.flip(project, shown[0], args.state == "on", args.scope or ""), args)
    elif args.json:
        emit(project.name, switches=[switch_json(switch) for switch in shown])
    else:
        show(costs.switch_line(analysis, switch) for switch in shown)


def init(project: Project, args: Namespace) -> None:
    from memtui.store.changes.starting import start

    _finish(start(project, args.starter or "main"), args, confirm=args.starter == "share")


def convert(project: Project, args: Namespace) -> None:
    from memtui.store.changes import fixes

    project = project.with_files()
    path = project.named(args.file, project.analysis.everything).path
    intent = fixes.convert(project, path, args.encoding or "")
    if intent.change.edits and not args.encoding:
        intent.add_note("If that text looks wrong, name the encoding with --from.")
    _finish(intent, args, confirm=True)


def reindex(project: Project, args: Namespace) -> None:
    _finish(memories.reindex(project), args, confirm=True)


def compress(project: Project, args: Namespace) -> None:
    from memtui.store.changes.compress import rewrite, survey, tidy

    project = project.with_files()
    files = project.each_named(args.files, project.analysis.everything)
    if args.command_line is not None:
        _finish(rewrite(project, files, args.command_line, args.timeout), args, confirm=True)
        return
    found = survey(project, files)
    left = []
    for first, second in found.questions():
        one = _as_choice(project, first)
        two = _as_choice(project, second)
        if not can_ask(args):
            left.append(f"Alike, and left for you to choose between: {one}  |  {two}")
            continue
        show([say("These say nearly the same:", "head"), say(f"  1  {one}"), say(f"  2  {two}")])
        answer = ask("Keep 1, 2 or both? [both]")
        if answer == "1":
            found.keep(first, instead_of=second)
        elif answer == "2":
            found.keep(second, instead_of=first)
    intent = tidy(project, found)
    intent.add_note(*left)
    _finish(intent, args, confirm=True)


def _as_choice(project: Project, passage: "Passage") -> str:
    from memtui.store.changes.compress import words_of

    place = f"{project.analysis.label(passage.source.path)}:{passage.line}"
    return f"{place}  {first_line(redacted(words_of(project, passage)), 200)}"


def history(project: Project, args: Namespace) -> None:
    changes, faults = past(project.environment)
    chosen = [(entry, undone) for entry, undone in changes if args.id in (None, entry.id)]
    if args.id and not chosen:
        raise Refused(faults.get(args.id) or f"this project has no change {args.id}")
    if not args.id:
        for fault in faults.values():
            complain(fault)
    listed = []
    lines: list[Line] = []
    for entry, undone in chosen:
        time = datetime.fromtimestamp(entry.time).astimezone()
        change = entry.change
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
                (discreet(change.title), ""),
                (" (undone)" if undone else "", "dim"),
            ]
        )
        if args.id:
            lines += diff(project.analysis, change, conceal=discreet)
    if args.json:
        emit(project.name, changes=listed)
    else:
        show(lines or [say("No changes yet.")])


def undo(project: Project, args: Namespace) -> None:
    _finish(take_back(project, args.id), args)
