"""The list of memories, by scope and type."""

from collections.abc import Iterable
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.model import Source, State
from memtui.report import Group, Line, Part, Role, rows, say, spread
from memtui.store.queries.staleness import staleness

_AGES = {"y": 365 * 86400, "mo": 30 * 86400, "d": 86400, "h": 3600, "min": 60}
_SHORT = {"index": "", "lines with no file": "no file"}
_LEAST_DETAIL = 16
_NUMBERS = 15  # Columns for the age and the tokens.


class _Heading(NamedTuple):
    """They sort by scope, then with the index first and the lines with no file last."""

    scope: int
    rank: int
    name: str
    role: Role


def age(seconds: float) -> str:
    for unit, length in _AGES.items():
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return "now"


def stale_lines(analysis: Analysis, source: Source) -> list[Line]:
    stale = staleness(analysis, source)
    return [say(f"! It names {stale}.", "warn")] if stale else []


def headings(analysis: Analysis, total: int) -> Line:
    are_entries = all(memory.kind == "entry" for memory in analysis.memories)
    return spread([], say(f"{'' if are_entries else 'age'} {'tokens':>7}", "dim"), total)


def memory_groups(
    analysis: Analysis, shown: Iterable[Source], problems: rows.Problems
) -> list[Group]:
    scopes = list(dict.fromkeys(source.scope for source in analysis.memories))
    grouped: dict[_Heading, list[Source]] = {}
    for source in shown:
        grouped.setdefault(_heading(source, scopes.index(source.scope)), []).append(source)
    usual = rows.usual_width(_name(analysis, source) for source in analysis.memories)

    def draw(source: Source, total: int) -> Line:
        name: Part = (_name(analysis, source), "dim" if source.state is State.SKIPPED else "")
        mark = rows.problem_mark(problems.get(source.id, ()))
        detail, is_cause = _detail(analysis, source)
        room = total - _NUMBERS
        when = source.type
        if source.modified and source.kind != "entry":
            when = age(analysis.view.now.timestamp() - source.modified)
        name_width = rows.name_column(usual, room, _LEAST_DETAIL)
        line = rows.columns(name, mark, detail, name_width, room, is_cause)
        return [*line, (f" {when:>6} {rows.tokens(source):>7}", "dim")]

    groups = []
    for heading, sources in sorted(grouped.items(), key=lambda group: group[0]):
        names = [heading.name] if heading.name else []
        if len(scopes) > 1 or not names:
            names.insert(0, scopes[heading.scope])
        title = " · ".join(names)
        short = _SHORT.get(heading.name, names[-1])
        groups.append(Group(title[:1].upper() + title[1:], sources, draw, heading.role, [], short))
    return groups


def _name(analysis: Analysis, source: Source) -> str:
    return source.name or analysis.label(source.path)


def _detail(analysis: Analysis, source: Source) -> tuple[Part, bool]:
    """What stands beside the name, and whether that is the cause of a fault."""
    label, role = rows.status(source)
    if label and role != "dim":
        return (label, role), True
    if stale := staleness(analysis, source):
        return (stale.removeprefix("a "), "warn"), False
    return (label or source.description, "dim"), bool(label)


def _heading(source: Source, scope: int) -> _Heading:
    if source.kind == "index-line":
        return _Heading(scope, 2, "lines with no file", "warn")
    if source.kind == "memory" and source.type:
        return _Heading(scope, 1, source.type, rows.TYPE_ROLES.get(source.type, "accent"))
    return _Heading(scope, 0, "index" if source.kind == "index" else "", "head")
