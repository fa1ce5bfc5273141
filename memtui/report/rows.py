"""What the rows of all lists have in common."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Source
from memtui.report import Line, Part, Role
from memtui.report.skills import describe_loss
from memtui.text.display import fit, width
from memtui.text.tokens import estimate_tokens

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

Problems = Mapping[object, Sequence["Finding"]]  # By the id of a row, worst first.
SEVERITY_ROLES: dict[str, Role] = {"error": "bad", "warning": "warn", "info": "dim"}
SIGNS = {"error": "✗", "warning": "!", "info": "·"}
TYPE_ROLES: dict[str, Role] = {name: name for name in ("user", "feedback", "project", "reference")}
MAX_PATTERN_LENGTH = 200  # Characters of one pattern that a row shows.

# Widths, in columns.
GAP = 2  # Between a name and its detail.
MARK_WIDTH = 2  # Of a problem's mark.
_MIN_NAME_WIDTH = 12


class Detail(NamedTuple):
    """What stands beside a name in a row."""

    text: str
    role: Role
    is_cause: bool = False  # It says why the file isn't sent, so it stays whole.


def describe_state(source: Source) -> Part:
    """Return what is unusual about a row's state, in a few words. Empty if nothing is."""
    reason = source.reason
    code = CODES[reason.code]
    label = code.label
    if reason.code == "hidden":  # Another file is read instead, and the reason says more.
        label = reason.text
    if reason.code == "skill-budget":
        label = f"no room: {describe_loss(source)}"
    is_likely_intended = code.meant or reason.minor
    if not code.severity or is_likely_intended:
        return label, "dim"
    return label, SEVERITY_ROLES[code.severity]


def source_title(analysis: Analysis, source: Source) -> str:
    """Return what to call a source: its own name, or else its path."""
    return source.name or analysis.full_label(source.path)


def total_tokens(sources: Iterable[Source]) -> int:
    return sum(estimate_tokens(source.text) for source in sources)


def format_tokens(source: Source) -> str:
    """Return a source's token count as text, in brackets while the source isn't sent."""
    if not source.text:
        return ""
    count = f"{estimate_tokens(source.text):,}"
    if source.is_sent:
        return count
    return f"({count})"


def number_sources(sources: Iterable[Source]) -> dict[object, int]:
    """Return each source's position, counted from 1, by its id."""
    return {source.id: position for position, source in enumerate(sources, 1)}


def problem_mark(findings: Sequence["Finding"]) -> Part:
    """Return the sign that follows the name of a row with an error or a warning.

    For any other row the part is empty. The findings must stand worst first.
    """
    if not findings:
        return "", ""
    worst = findings[0].severity
    if worst == "info":
        return "", ""
    return " " + SIGNS[worst], SEVERITY_ROLES[worst]


def usual_width(names: Iterable[str]) -> int:
    """Return the width that nine names in ten fit in, with room for a problem's mark."""
    widths = sorted(width(name) for name in names)
    if not widths:
        return MARK_WIDTH
    ninth_decile = widths[len(widths) * 9 // 10]
    return ninth_decile + MARK_WIDTH


def name_column_width(wanted: int, room: int, detail_width: int) -> int:
    """Return the wanted width for names, or less if a detail wouldn't fit in the room beside it."""
    left_for_name = room - detail_width - GAP
    return max(_MIN_NAME_WIDTH, min(wanted, left_for_name))


def draw_name_and_detail(
    name: Part, mark: Part, detail: Detail, name_width: int, room: int
) -> Line:
    """Lay out a name and its mark, and then a detail in a column of its own.

    With no detail, the name has all the room. A cause stays whole, and the name gives way.
    """
    name_text, name_role = name
    mark_text, _mark_role = mark
    if not detail.text:
        name_width = room - GAP
    elif detail.is_cause:
        name_width = name_column_width(name_width, room, width(detail.text))
    is_path = "/" in name_text
    shown_name = fit(name_text, name_width - width(mark_text), keep_end=is_path).rstrip()
    padding = " " * (name_width + GAP - width(shown_name + mark_text))
    shown_detail = fit(detail.text, max(0, room - name_width - GAP))
    return [(shown_name, name_role), mark, (padding, ""), (shown_detail, detail.role)]
