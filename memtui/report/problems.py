"""Findings in words: grouped by cause for the screen, or a line each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.formats.text import plural
from memtui.report import Group, Line, say, sentence, spread
from memtui.report.rows import SEVERITY_ROLES, SIGNS

if TYPE_CHECKING:
    from memtui.checks.finding import Finding


def by_cause(analysis: Analysis, findings: Sequence["Finding"]) -> list[Group]:
    grouped: dict[tuple[str, str], list[Finding]] = {}
    for found in findings:
        grouped.setdefault((found.severity, found.code), []).append(found)

    def draw(found: "Finding", total: int) -> Line:
        place = f" {analysis.name_of(found.path)}:{found.line}  ".ljust(min(34, total // 3))
        return spread([(place, ""), (sentence(found.message), "dim")], [], total)

    groups = []
    for (severity, code), rows in grouped.items():
        fixes = [row.fix.plain for row in rows if row.fix]
        kind = "safe fix" if all(fixes) else "fix"
        summary = say(plural(len(fixes), kind, kind + "es"), "good") if fixes else []
        heading = f"{severity.capitalize()}: {CODES[code].label}"
        groups.append(Group(heading, rows, draw, SEVERITY_ROLES[severity], summary))
    return groups


def as_line(analysis: Analysis, found: "Finding") -> Line:
    return [
        (f"{analysis.label(found.path)}:{found.line}", "bold"),
        (f" {found.severity} ", SEVERITY_ROLES[found.severity]),
        (found.code, "dim"),
        ("  " + sentence(found.message), ""),
    ]


def as_remark(found: "Finding") -> Line:
    role = SEVERITY_ROLES[found.severity]
    return [(f"{SIGNS[found.severity]} ", role), (f"Line {found.line}: {found.message}.", role)]
