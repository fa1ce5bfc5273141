"""What the rows of all lists have in common."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Source
from memtui.report import Line, Part, Role
from memtui.text.display import fit, width
from memtui.text.tokens import estimate

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

Problems = Mapping[object, Sequence["Finding"]]  # By the id of a row, worst first.
SEVERITY_ROLES: dict[str, Role] = {"error": "bad", "warning": "warn", "info": "dim"}
SIGNS = {"error": "✗", "warning": "!", "info": "·"}
TYPE_ROLES: dict[str, Role] = {name: name for name in ("user", "feedback", "project", "reference")}
_LEAST_NAME = 12  # Columns.


def status(source: Source) -> Part:
    """What is unusual about a row's state, in a few words. Empty if nothing is."""
    reason, code = source.reason, CODES[source.reason.code]
    label = reason.text if reason.code == "hidden" else code.label
    is_quiet = not code.severity or code.meant or reason.minor
    return label, "dim" if is_quiet else SEVERITY_ROLES[code.severity or "info"]


def title(analysis: Analysis, source: Source) -> str:
    return source.name or analysis.full_label(source.path)


def total_tokens(sources: Iterable[Source]) -> int:
    return sum(estimate(source.text) for source in sources)


def tokens(source: Source) -> str:
    """In brackets while they aren't sent."""
    count = f"{estimate(source.text):,}" if source.text else ""
    return count if source.sent or not count else f"({count})"


def problem_mark(found: Sequence["Finding"]) -> Part:
    """What follows the name of a row that has an error or a warning."""
    if not found or found[0].severity == "info":
        return "", ""
    return " " + SIGNS[found[0].severity], SEVERITY_ROLES[found[0].severity]


def usual_width(names: Iterable[str]) -> int:
    """The width that nine names in ten fit in, with a problem's mark."""
    widths = sorted(map(width, names)) or [0]
    return widths[len(widths) * 9 // 10] + 2


def name_column(usual: int, room: int, least_detail: int) -> int:
    """The width of the names, in a room that they share with a detail."""
    return max(_LEAST_NAME, min(usual, room - least_detail - 2))


def columns(
    name: Part, mark: Part, detail: Part, name_width: int, room: int, is_cause: bool = False
) -> Line:
    """A name, then a detail in a column of its own. A cause is whole, and the name gives way."""
    if not detail[0]:
        name_width = room - 2
    elif is_cause:
        name_width = max(_LEAST_NAME, min(name_width, room - width(detail[0]) - 2))
    shown = fit(name[0], name_width - width(mark[0]), keep_end="/" in name[0]).rstrip()
    gap = " " * (name_width + 2 - width(shown + mark[0]))
    rest = fit(detail[0], max(0, room - name_width - 2))
    return [(shown, name[1]), mark, (gap, ""), (rest, detail[1])]
