"""`memtui transcripts`."""

from argparse import Namespace
from datetime import datetime

from memtui.analysis import Analysis
from memtui.cli.output import Json, emit, show
from memtui.model import Refused
from memtui.report import Line, say
from memtui.report import transcripts as words
from memtui.store.project import Project
from memtui.store.transcripts import outcomes, reading
from memtui.store.transcripts.reading import Sent, Summary, Timeline


def _iso(time: float) -> str | None:
    return datetime.fromtimestamp(time).astimezone().isoformat() if time else None


def run(project: Project, args: Namespace) -> None:
    kind = reading.format_of(project.analysis)
    if args.id and args.rules:
        raise Refused("--rules covers all conversations, so it takes no ID")
    if args.id or args.rules:
        return (_one if args.id else _rules)(project.with_files().analysis, args)
    stamps = kind.conversations()
    summaries = (reading.summary(kind, stamp) for stamp in stamps)
    if args.json:
        return emit(project.name, conversations=list(map(_summary_json, summaries)))
    for each in summaries:  # Each row is printed as soon as it is known.
        lead = f"{each.id}  {words.when(each.stamp.modified)}  "
        show([[(lead, "dim"), (each.title[:60], "bold"), (f"  {words.counts(each)}", "dim")]])
    return show([] if stamps else [say(f"There are no transcripts in {kind.folder}.")])


def _summary_json(summary: Summary) -> Json:
    return {
        "id": summary.id,
        "time": _iso(summary.stamp.modified),
        "title": summary.title,
        "files_touched": summary.touched,
        "rules_triggered": summary.triggered,
        "tokens": dict(zip(("input", "output"), summary.tokens, strict=True)),
    }


def _timeline_json(analysis: Analysis, timeline: Timeline, is_subagent: bool = False) -> Json:
    def files(sent: list[Sent]) -> list[Json]:
        return [each._asdict() for each in sent]

    steps = [
        {
            "tool": s.tool,
            "path": s.path,
            "time": _iso(s.time),
            "failed": s.failed,
            "injected": files(s.injected),
        }
        | ({"subagent": _timeline_json(analysis, s.subagent, True)} if s.subagent else {})
        for s in timeline.steps
    ]
    startup = files(outcomes.startup_of(analysis, timeline, is_subagent))
    return {"startup": startup, "startup_inferred": timeline.startup is None, "steps": steps}


def _one(analysis: Analysis, args: Namespace) -> None:
    kind = reading.format_of(analysis)
    stamp = reading.named(kind, args.id)
    summary, account = reading.summary(kind, stamp), outcomes.account_of(analysis, stamp)
    timeline, notes = account.timeline, words.notes(account)
    if args.json:
        rules = [
            {"path": f.rule.path, "fate": f.kind, "message": f.text, "inferred": f.inferred}
            for f in account.fates
        ]
        more = {
            "version": timeline.version or None,
            "rules": rules,
            "notes": notes,
            "steps_inferred": account.replayed,
        }
        return emit(
            analysis.info.name,
            **_summary_json(summary),
            **_timeline_json(analysis, timeline),
            **more,
        )
    names = ", ".join(
        analysis.name_of(sent.path) for sent in outcomes.startup_of(analysis, timeline)
    )
    how = f" ({words.INFERRED})" * (timeline.startup is None)
    lines: list[Line] = [[(summary.title, "head"), (f"  {words.counts(summary)}", "dim")], []]
    lines += words.fate_lines(analysis, account.fates)
    lines += [[], [("     Start-up ", "bold"), (names or "nothing", ""), (how, "dim")]]
    lines += [words.moment_line(analysis, moment) for moment in words.moments(analysis, timeline)]
    return show(lines + [say(note, "warn") for note in notes])


def _rules(analysis: Analysis, args: Namespace) -> None:
    usage = reading.usage(analysis)
    rules = {
        s.path: usage.times.get(analysis.view.real(s.path), [])
        for s in analysis.sources
        if s.trigger
    }
    if args.json:
        rows = [
            {"path": path, "count": len(times), "last": _iso(max(times, default=0))}
            for path, times in rules.items()
        ]
        return emit(
            analysis.info.name,
            conversations=usage.conversations,
            left_out=usage.left_out,
            first=_iso(usage.first),
            last=_iso(usage.last),
            rules=rows,
        )
    if not usage.conversations:
        return show(words.left_out(usage) or [say("This project has no transcripts yet.")])
    ranked = sorted((s for s in analysis.sources if s.trigger), key=lambda s: -len(rules[s.path]))
    lines: list[Line] = [
        [(analysis.name_of(s.path) + "  ", "bold"), *words.use_of(analysis, usage, s)]
        for s in ranked
    ]
    return show([say(f"In {words.span(usage)}:", "head"), *lines, *words.left_out(usage)])
