"""Findings in words: grouped by cause for the screen, or a line each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.report import Group, Line, Part, align_left_and_right, as_sentence, make_line
from memtui.report.rows import SEVERITY_ROLES, SIGNS
from memtui.store.project import Project
from memtui.store.queries.passed_over import PassedOver
from memtui.text.display import fit
from memtui.text.words import name_a_few, plural

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

# Widths, in columns.
_AGENTS_WIDTH = 13
_MAX_PLACE_WIDTH = 40


def group_by_cause(project: Project, findings: Sequence["Finding"]) -> list[Group]:
    """Group findings by their severity and code, as the rows of a list."""
    findings_by_cause: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        findings_by_cause.setdefault((finding.severity, finding.code), []).append(finding)

    def draw(finding: "Finding", row_width: int) -> Line:
        return _draw_finding(project, finding, row_width)

    groups = []
    for (severity, code), alike in findings_by_cause.items():
        title = f"{severity.capitalize()}: {CODES[code].label}"
        role = SEVERITY_ROLES[severity]
        groups.append(Group(title, alike, draw, role, summary=_count_fixes(alike), short=severity))
    return groups


def _count_fixes(findings: Sequence["Finding"]) -> Line:
    """Say how many of the findings have a fix. The fixes are called safe if all of them are."""
    fixes = [finding.fix for finding in findings if finding.fix]
    if not fixes:
        return []
    are_all_safe = all(fix.plain for fix in fixes)
    if are_all_safe:
        return make_line(plural(len(fixes), "safe fix", "safe fixes"), "good")
    return make_line(plural(len(fixes), "fix", "fixes"), "good")


def _draw_finding(project: Project, finding: "Finding", row_width: int) -> Line:
    """Draw a finding's row. Its agents are named, or counted if several names don't fit."""
    file_name = analysis_for(project, finding).name_of(finding.path)
    place = f"{file_name}:{finding.line}"
    agents = ", ".join(agent_titles(project, finding))
    if len(finding.agents) > 1 and len(agents) > _AGENTS_WIDTH:
        agents = f"{len(finding.agents)} agents"
    return _lay_out_row(project, (place, ""), as_sentence(finding.message), agents, row_width)


def headings(project: Project, row_width: int) -> Line:
    """Draw the column headings of the list of findings."""
    return _lay_out_row(
        project, place=("file", "dim"), message="problem", agents="agent", row_width=row_width
    )


def _lay_out_row(project: Project, place: Part, message: str, agents: str, row_width: int) -> Line:
    """Lay out a place, a message and, if the project has several agents, whom it concerns."""
    place_text, place_role = place
    place_width = min(_MAX_PLACE_WIDTH, row_width // 3)
    shown_place = fit(place_text, place_width, keep_end=True) + "  "
    right: Line = []
    if len(project.chosen_and_in_use) > 1:
        right = make_line(" " + agents.rjust(_AGENTS_WIDTH), "dim")
    return align_left_and_right([(shown_place, place_role), (message, "dim")], right, row_width)


def analysis_for(project: Project, finding: "Finding") -> Analysis:
    """Return the chosen agent's analysis, or another's if the finding is only about others."""
    if not finding.agents or project.agent_name in finding.agents:
        return project.analysis
    return project.analysis_of(finding.agents[0])


def agent_titles(project: Project, finding: "Finding") -> list[str]:
    """Return the titles of the agents that a finding is about."""
    return [project.analysis_of(name).info.title for name in finding.agents]


def describe_finding(analysis: Analysis, finding: "Finding") -> Line:
    """Return a finding as one line: its place, severity, code and message."""
    return [
        (analysis.full_label(finding.path, finding.line), "bold"),
        (f" {finding.severity} ", SEVERITY_ROLES[finding.severity]),
        (finding.code, "dim"),
        ("  " + as_sentence(finding.message), ""),
    ]


def list_passed_over(files: Sequence[PassedOver]) -> list[Line]:
    """Name the files that aren't sent though nothing is wrong, in one line for each cause."""
    by_cause: dict[str, list[PassedOver]] = {}
    for file in files:
        by_cause.setdefault(file.source.reason.with_advice, []).append(file)
    lines: list[Line] = []
    for cause, group in by_cause.items():
        first, *others = [analysis.full_label(source.path) for analysis, source in group]
        text = f" isn't sent: {cause}."
        if others:
            text += f" The same goes for {name_a_few(others, 'more file')}."
        lines.append([(first, ""), (text, "dim")])
    return lines


def describe_clean_result(passed_over: Sequence[PassedOver]) -> str:
    """Say that a check has found nothing. It is "no problems" only if every file is sent."""
    if not passed_over:
        return "no problems"
    verb = "isn't" if len(passed_over) == 1 else "aren't"
    return f"no findings, but {plural(len(passed_over), 'file')} {verb} sent"


def as_remark(finding: "Finding") -> Line:
    """Return a finding as a remark on a file that is in view: a sign, the line and the message."""
    role = SEVERITY_ROLES[finding.severity]
    sign = SIGNS[finding.severity]
    return [(f"{sign} ", role), (f"Line {finding.line}: {finding.message}.", role)]
