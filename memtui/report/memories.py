"""The list of memories, by scope and type."""

from collections.abc import Iterable
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Source, State
from memtui.report import Group, Line, Role, align_left_and_right, make_line, rows
from memtui.report.rows import Detail
from memtui.store.queries.dates import find_past_date

_DAY = 24 * 3600
_SECONDS_PER_UNIT = {"y": 365 * _DAY, "mo": 30 * _DAY, "d": _DAY, "h": 3600, "min": 60}
_SHORT_NAMES = {"index": "", "lines with no file": "no file"}

# Widths, in columns.
_MIN_DETAIL_WIDTH = 16
_NUMBERS_WIDTH = 15  # For the age and the tokens.


class _Heading(NamedTuple):
    """The heading of a group of memories. Headings sort in the order of their fields."""

    scope_index: int
    rank: int  # Within a scope, the index comes first and the lines with no file last.
    name: str
    role: Role


def format_age(seconds: float) -> str:
    """Write an age in the largest unit that it fills, as in "3 d". Under a minute is "now"."""
    for unit, length in _SECONDS_PER_UNIT.items():
        if seconds >= length:
            return f"{int(seconds // length)} {unit}"
    return "now"


def past_date_lines(analysis: Analysis, source: Source) -> list[Line]:
    """Return a warning if a memory names a date that has passed, or else no line."""
    past_date = find_past_date(analysis, source)
    if not past_date:
        return []
    return [make_line(f"! It names a date that has passed, {past_date}.", "warn")]


def headings(analysis: Analysis, row_width: int) -> Line:
    """Draw the column headings. Entries of a shared file have no age of their own."""
    age_heading = "age"
    if all(memory.kind == "entry" for memory in analysis.memories):
        age_heading = ""
    return align_left_and_right([], make_line(f"{age_heading} {'tokens':>7}", "dim"), row_width)


def memory_groups(
    analysis: Analysis, shown: Iterable[Source], problems: rows.Problems
) -> list[Group]:
    """Group the shown memories by their scope and type, as the rows of a list."""
    scopes = list(dict.fromkeys(memory.scope for memory in analysis.memories))
    by_heading: dict[_Heading, list[Source]] = {}
    for memory in shown:
        heading = _choose_heading(memory, scopes.index(memory.scope))
        by_heading.setdefault(heading, []).append(memory)
    usual_width = rows.usual_width(_name_of(analysis, memory) for memory in analysis.memories)

    def draw(memory: Source, row_width: int) -> Line:
        return _draw_memory(analysis, memory, problems, usual_width, row_width)

    groups = []
    for heading in sorted(by_heading):
        names = _names_in_title(heading, scopes)
        title = " · ".join(names)
        title = title[:1].upper() + title[1:]
        short = _SHORT_NAMES.get(heading.name, names[-1])
        groups.append(Group(title, by_heading[heading], draw, heading.role, short=short))
    return groups


def _choose_heading(memory: Source, scope_index: int) -> _Heading:
    """Return the heading that a memory is listed under, by its kind and type."""
    if memory.kind == "index-line":
        return _Heading(scope_index, rank=2, name="lines with no file", role="warn")
    if memory.kind == "memory" and memory.type:
        role = rows.TYPE_ROLES.get(memory.type, "accent")
        return _Heading(scope_index, rank=1, name=memory.type, role=role)
    if memory.kind == "index":
        return _Heading(scope_index, rank=0, name="index", role="head")
    return _Heading(scope_index, rank=0, name="", role="head")


def _names_in_title(heading: _Heading, scopes: list[str]) -> list[str]:
    """Return the words of a heading's title: its scope, and its name if it has one.

    Where all memories have the same scope, a name stands alone.
    """
    scope = scopes[heading.scope_index]
    if not heading.name:
        return [scope]
    if len(scopes) > 1:
        return [scope, heading.name]
    return [heading.name]


def _draw_memory(
    analysis: Analysis, memory: Source, problems: rows.Problems, usual_width: int, row_width: int
) -> Line:
    """Draw a memory's row: its name, a detail, its age or else its type, and its tokens."""
    name = _name_of(analysis, memory)
    name_role: Role = "dim" if memory.state is State.SKIPPED else ""
    mark = rows.problem_mark(problems.get(memory.id, ()))
    detail = _choose_detail(analysis, memory, problems)
    room = row_width - _NUMBERS_WIDTH
    name_width = rows.name_column_width(usual_width, room, _MIN_DETAIL_WIDTH)
    line = rows.draw_name_and_detail((name, name_role), mark, detail, name_width, room)

    age_or_type = memory.type
    if memory.modified and memory.kind != "entry":
        age_or_type = format_age(analysis.view.now.timestamp() - memory.modified)
    return [*line, (f" {age_or_type:>6} {rows.format_tokens(memory):>7}", "dim")]


def _name_of(analysis: Analysis, memory: Source) -> str:
    return memory.name or analysis.label(memory.path)


def _choose_detail(analysis: Analysis, memory: Source, problems: rows.Problems) -> Detail:
    """Return what stands beside a name: a fault, what is stale, its state or its description."""
    label, role = rows.describe_state(memory)
    is_fault = role != "dim"
    if label and is_fault:
        return Detail(label, role, is_cause=True)
    for finding in problems.get(memory.id, ()):
        if CODES[finding.code].is_out_of_date:
            return Detail(CODES[finding.code].label, "warn")
    past_date = find_past_date(analysis, memory)
    if past_date:
        return Detail(f"past date, {past_date}", "warn")
    if label:
        return Detail(label, "dim", is_cause=True)
    return Detail(memory.description, "dim")
