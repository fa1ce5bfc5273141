"""What a change would do to each agent's plan, so that it can be said before a save."""

from collections.abc import Iterator
from typing import NamedTuple

from memtui.agents.reading import Reading
from memtui.checks.patterns import patterns
from memtui.formats.globs.names import TooCostly
from memtui.formats.text import plural
from memtui.formats.tokens import estimate
from memtui.model import Change, Source, State
from memtui.store.project import Project

MAX_WARNINGS = 8
_MEANT = ("disabled", "inactive", "auto-memory-off", "import-in-code", "duplicate")


class Effects(NamedTuple):
    warnings: list[str]
    notes: list[str]
    tokens: int  # The change in what the chosen agent sends at start-up.


def effects(project: Project, change: Change) -> Effects:
    view = project.view
    before = project.but(view.under(change.before))
    after = project.but(view.under(change.after))
    # A file at the project's top, such as AGENTS.md, may serve agents that leave no other trace.
    removes = any(blob.absent and path.parent == view.cwd for path, blob in change.after.items())
    names = [project.name, *(project.known if removes else project.in_use)]
    warnings: list[str] = []
    outcomes: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        old, new = before.reading_of(name), after.reading_of(name)
        warnings += _losses(old, new, change, is_chosen=name == project.name)
        outcomes[name] = list(_outcomes(new, change)) if name in project.together else []
    known = set(_faults(before.reading, change))
    warnings += [text for text in _faults(after.reading, change) if text not in known]
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"… and {len(warnings) - MAX_WARNINGS} more like these"]
    shared = any(lines for name, lines in outcomes.items() if name != project.name)
    notes = [line for lines in outcomes.values() for line in lines] if shared else []
    was, now = (p.reading.start_tokens + p.reading.fixed_tokens for p in (before, after))
    return Effects(warnings, [*change.notes, *notes], now - was)


def _rows(reading: Reading) -> dict[object, Source]:
    # An entry's line moves when others come and go, so its text stands for it.
    return {(s.path, s.kind, s.raw if s.kind == "entry" else ""): s for s in reading.everything}


def _harmed(source: Source) -> bool:
    lost = source.state in (State.SKIPPED, State.CUT) or source.reason.code == "past-cut"
    return lost and source.reason.code not in _MEANT


def _losses(old: Reading, new: Reading, change: Change, is_chosen: bool) -> Iterator[str]:
    was, now, title = _rows(old), _rows(new), new.agent.title
    for key, source in now.items():
        earlier = was.get(key)
        if _harmed(source) and (
            source.state != earlier.state or not _harmed(earlier) if earlier else is_chosen
        ):
            what = "would be cut" if source.state is State.CUT else "would not be sent"
            what = "" if source.name else f"{new.label(source.path)} {what}: "
            yield f"{title}: {what}{source.reason.text}"
    removed = {path for path, blob in change.after.items() if blob.absent}
    texts = {source.text for source in now.values() if source.state is not State.SKIPPED}
    for source in () if is_chosen else was.values():
        if source.text and source.text not in texts and old.view.real(source.path) in removed:
            yield f"{title} would lose {old.label(source.path)}"


def _faults(reading: Reading, change: Change) -> Iterator[str]:
    """What `check` would say of the edited rules' frontmatter and patterns."""
    edited = {edit.path for edit in change.edits}
    rules = [s for s in reading.sources if s.text and reading.view.real(s.path) in edited]
    yield from (found.message for found in patterns(reading, rules) if found.severity != "info")
    yield from dict.fromkeys(note.text for rule in rules for note in rule.notes if not note.minor)


def _outcomes(reading: Reading, change: Change) -> Iterator[str]:
    edited = {edit.path for edit in change.edits}
    for source in reading.sources:
        if source.kind == "entry" or reading.view.real(source.path) not in edited:
            continue
        outcome = f"loads at start-up, ~{estimate(source.text):,} tokens"
        if source.trigger:
            outcome = f"waits for a match{_reach(reading, source)}"
        elif not source.sent:
            outcome = f"isn't sent: {source.reason.text}"
        faults = "".join(f"; {note.text}" for note in source.notes[:1] if source.text)
        yield f"{reading.agent.title}: {reading.label(source.path)} {outcome}{faults}"


def _reach(reading: Reading, source: Source) -> str:
    try:
        return f" ({plural(reading.matched(source).bit_count(), 'file')})" if reading.files else ""
    except TooCostly:
        return ""
