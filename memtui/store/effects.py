"""What a change would do to each agent's plan, so that it can be said before a save."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.patterns import patterns
from memtui.codes import CODES
from memtui.formats.globs.names import TooCostly
from memtui.formats.text import plural
from memtui.formats.tokens import estimate
from memtui.model import Change, Source, State
from memtui.store.project import Project

MAX_WARNINGS = 8


class Effects(NamedTuple):
    warnings: list[str]
    notes: list[str]
    tokens: int  # The change in what the chosen agent sends at start-up.
    when: str  # When a running agent sees the change.


def effects(project: Project, change: Change) -> Effects:
    view = project.view
    before = project.replace(view.under(change.before), project.name)
    after = project.replace(view.under(change.after), project.name)
    # A file at the project's top, such as AGENTS.md, may serve agents that leave no other trace.
    removes = any(blob.absent and path.parent == view.cwd for path, blob in change.after.items())
    in_use = dict.fromkeys([*project.together, *after.in_use])
    names = [*in_use, *(project.known if removes else ())]
    warnings: list[str] = []
    notes, outcomes = list(change.notes), dict[str, list[str]]()
    for name in dict.fromkeys(names):
        old, new = before.analysis_of(name), after.analysis_of(name)
        warnings += _losses(old, new, change, is_chosen=name == project.name)
        if name in in_use:
            outcomes[name] = list(_outcomes(new, change))
            notes += _uncovered(old, new, change)
            if name != project.name and (tokens := new.start_cost - old.start_cost):
                outcomes[name].append(f"{new.info.title}: {tokens:+,} tokens at start-up")
    warnings += _new_faults(before.analysis, after.analysis, change)
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"… and {len(warnings) - MAX_WARNINGS} more like these"]
    if any(lines for name, lines in outcomes.items() if name != project.name):
        notes += [line for lines in outcomes.values() for line in lines]
    if (detected := after.detected) != before.detected:
        title = after.analysis_of(detected).info.title
        notes.append(f"memtui will now open {title} here, unless --agent names another")
    old, new = before.analysis, after.analysis
    return Effects(warnings, notes, new.start_cost - old.start_cost, _when(old, new, change))


def _uncovered(old: Analysis, new: Analysis, change: Change) -> Iterator[str]:
    """Files that the change doesn't touch, and that only now load."""
    known = {*change.paths, *(old.view.real(source.path) for source in old.at_start)}
    for source in new.at_start:
        if source.kind == "main" and new.view.real(source.path) not in known:
            cost = f"~{estimate(source.text):,} tokens"
            yield f"{new.info.title}: {new.label(source.path)} would now load too, {cost}"


def _when(old: Analysis, new: Analysis, change: Change) -> str:
    edited, kinds = set(change.paths), set()
    for analysis in (old, new):
        settings = (path for switch in analysis.plan.switches for path in switch.scopes.values())
        kinds |= {"settings" for path in settings if analysis.view.real(path) in edited}
        for source in (source for source in analysis.everything if source.text):
            if edited & {analysis.view.real(source.path), analysis.view.location(source.path)}:
                kinds.add(
                    {State.WAITING: "waiting", State.STORED: "stored"}.get(source.state, "start")
                )
    # The slowest part decides.
    kind = next((kind for kind in ("settings", "start", "waiting", "stored") if kind in kinds), "")
    when = "when it next reads the file" if kind == "stored" else new.info.sees.get(kind)
    if kind and not when:
        return f"A new {new.info.title} conversation gets it; for a running one, memtui can't say."
    return f"A running {new.info.title} sees it {when}." if kind else ""


def _rows(analysis: Analysis) -> dict[object, Source]:
    # An entry's line moves when others come and go, so its text stands for it.
    return {(s.path, s.kind, s.raw if s.kind == "entry" else ""): s for s in analysis.everything}


def _harmed(source: Source) -> bool:
    lost = source.state in (State.SKIPPED, State.CUT) or source.reason.code == "past-cut"
    return lost and not CODES[source.reason.code].meant


def _losses(old: Analysis, new: Analysis, change: Change, is_chosen: bool) -> Iterator[str]:
    was, now, title = _rows(old), _rows(new), new.info.title
    for key, source in now.items():
        earlier = was.get(key)
        if _harmed(source) and (
            source.state != earlier.state or not _harmed(earlier) if earlier else is_chosen
        ):
            what = "would be cut" if source.state is State.CUT else "would not be sent"
            what = "" if source.name else f"{new.label(source.path)} {what}: "
            yield f"{title}: {what}{source.reason.text}"
    moved = {edit.moved_from: edit.path for edit in change.edits if edit.moved_from}
    removed = {path for path, blob in change.after.items() if blob.absent}
    live = [source for source in now.values() if source.text] if removed else []
    paths = {new.view.real(source.path) for source in live}
    lines = {line.strip() for source in live for line in source.raw.split("\n")}
    for source in () if is_chosen else was.values():
        real = old.view.real(source.path)
        if source.text and real in removed and moved.get(real) not in paths:
            said = (line.strip() for line in source.text.split("\n") if line.strip())
            if not all(line in lines or line.startswith("@") for line in said):
                yield f"{title} would lose {old.label(source.path)}"


def _faults(analysis: Analysis, change: Change) -> Iterator[tuple[Path, str]]:
    """What `check` would say of the edited rules' frontmatter and patterns."""
    edited = {edit.path for edit in change.edits}
    rules = [s for s in analysis.sources if s.text and analysis.view.real(s.path) in edited]
    yield from ((f.path, f.message) for f in patterns(analysis, rules) if f.severity != "info")
    yield from ((rule.path, note.text) for rule in rules for note in rule.notes if not note.minor)


def _new_faults(old: Analysis, new: Analysis, change: Change) -> Iterator[str]:
    """Each once, and in a change of several files with the names of those that have it."""
    known, names = {text for _, text in _faults(old, change)}, dict[str, dict[str, None]]()
    for path, text in _faults(new, change):
        if text not in known:
            names.setdefault(text, {})[new.name_of(path)] = None
    for text, having in names.items():
        yield f"In {', '.join(having)}: {text}" if change.edits[1:] else text


def _outcomes(analysis: Analysis, change: Change) -> Iterator[str]:
    edited = {edit.path for edit in change.edits}
    for source in analysis.sources:
        if (
            source.kind == "entry"
            or source.reason.code == "other-agent"
            or analysis.view.real(source.path) not in edited
        ):
            continue
        outcome = f"loads at start-up, ~{estimate(source.text):,} tokens"
        if source.trigger and source.trigger.mention:
            outcome = f"waits: {source.reason.text}"
        elif source.trigger:
            outcome = f"loads for matching files{_reach(analysis, source)}"
        elif not source.sent:
            outcome = f"isn't sent: {source.reason.text}"
        faults = "".join(f"; {note.text}" for note in source.notes[:1] if source.text)
        yield f"{analysis.info.title}: {analysis.label(source.path)} {outcome}{faults}"


def _reach(analysis: Analysis, source: Source) -> str:
    try:
        return (
            f" ({plural(analysis.matched(source).bit_count(), 'file')})" if analysis.files else ""
        )
    except TooCostly:
        return ""
