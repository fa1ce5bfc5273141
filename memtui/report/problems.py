"""Findings in words: grouped by cause for the screen, or a line each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.report import Group, Line, Part, say, sentence, spread
from memtui.report.rows import SEVERITY_ROLES, SIGNS
from memtui.store.project import Project
from memtui.text.display import fit
from memtui.text.words import plural

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

_AGENTS = 13  # Columns.


def by_cause(project: Project, findings: Sequence["Finding"]) -> list[Group]:
    grouped: dict[tuple[str, str], list[Finding]] = {}
    for found in findings:
        grouped.setdefault((found.severity, found.code), []).append(found)

    def draw(found: "Finding", total: int) -> Line:
        place = f"{analysis_for(project, found).name_of(found.path)}:{found.line}"
        whose = ", ".join(titles(project, found))
        if len(found.agents) > 1 and len(whose) > _AGENTS:
            whose = f"{len(found.agents)} agents"
        return _row(project, (place, ""), sentence(found.message), whose, total)

    groups = []
    for (severity, code), rows in grouped.items():
        fixes = [row.fix.plain for row in rows if row.fix]
        kind = "safe fix" if all(fixes) else "fix"
        summary = say(plural(len(fixes), kind, kind + "es"), "good") if fixes else []
        heading = f"{severity.capitalize()}: {CODES[code].label}"
        groups.append(Group(heading, rows, draw, SEVERITY_ROLES[severity], summary, severity))
    return groups


def headings(project: Project, total: int) -> Line:
    return _row(project, ("file", "dim"), "problem", "agent", total)


def _row(project: Project, place: Part, message: str, whose: str, total: int) -> Line:
    left: Line = [(fit(place[0], min(40, total // 3), keep_end=True) + "  ", place[1])]
    right = say(" " + whose.rjust(_AGENTS), "dim") if project.together[1:] else []
    return spread([*left, (message, "dim")], right, total)


def analysis_for(project: Project, found: "Finding") -> Analysis:
    """That of the chosen agent, unless the finding is only about others."""
    if not found.agents or project.name in found.agents:
        return project.analysis
    return project.analysis_of(found.agents[0])


def titles(project: Project, found: "Finding") -> list[str]:
    return [project.analysis_of(name).info.title for name in found.agents]


def as_line(analysis: Analysis, found: "Finding") -> Line:
    return [
        (analysis.full_label(found.path, found.line), "bold"),
        (f" {found.severity} ", SEVERITY_ROLES[found.severity]),
        (found.code, "dim"),
        ("  " + sentence(found.message), ""),
    ]


def as_remark(found: "Finding") -> Line:
    role = SEVERITY_ROLES[found.severity]
    return [(f"{SIGNS[found.severity]} ", role), (f"Line {found.line}: {found.message}.", role)]
