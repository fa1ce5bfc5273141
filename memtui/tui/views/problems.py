"""The Problems tab: the findings for every agent in use, grouped by cause."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.report import Group, Line, as_sentence, make_line, problems, why
from memtui.report.rows import SEVERITY_ROLES, SIGNS
from memtui.store.opening import AGENTS
from memtui.store.queries.passed_over import find_passed_over
from memtui.store.workspace import Snapshot
from memtui.text.display import first_line
from memtui.text.words import join_with_and
from memtui.tui.selection import Selection
from memtui.tui.views.base import View, offer_key
from memtui.tui.views.file_details import with_file_text
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

MAX_QUOTE_LENGTH = 300


class ProblemsView(View):
    """A row for each finding of the last check."""

    TITLE = "Problems"
    HELP = "Problems: what doesn't work as meant, for every agent in use"
    LIST_TITLE = "Problems"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    FOOTER = ("f", "F", "e", "E", "z")

    @classmethod
    def badge(cls, snapshot: Snapshot) -> str:
        """Return the count of errors and warnings, or a sign that the check runs or has failed."""
        if snapshot.findings is None:
            return "(…)"
        if snapshot.check_fault:
            return "(?)"
        count = _count_errors_and_warnings(snapshot.findings)
        if not count:
            return ""
        return f"({count})"

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        return problems.group_by_cause(snapshot.project, snapshot.findings or ())

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        return problems.headings(snapshot.project, width)

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        """Say that the check is still running, has failed, or found nothing."""
        if snapshot.findings is None:
            return [make_line("Checking…", "dim")]
        if snapshot.check_fault:
            return [make_line(as_sentence(snapshot.check_fault), "warn")]
        agents = snapshot.project.chosen_and_in_use
        titles = join_with_and([AGENTS[name].title for name in agents])
        passed_over = find_passed_over(snapshot.project, agents, findings=())
        if not passed_over:
            return [make_line(f"No problems for {titles}.", "good")]
        summary = make_line(f"{titles}: {problems.describe_clean_result(passed_over)}.", "bold")
        return [summary, [], *problems.list_passed_over(passed_over)]

    def key_of(self, item: "Finding") -> object:
        return item.key, item.line, item.agents

    def selection_of(self, item: "Finding | None") -> Selection:
        """Select a finding, and its source too if the finding is the chosen agent's."""
        if not item or not self.snapshot:
            return Selection()
        analysis = problems.analysis_for(self.snapshot.project, item)
        is_another_agents = analysis is not self.snapshot.analysis
        if is_another_agents:  # Its source must not be edited by this agent's rules.
            return Selection(finding=item, line=item.line)
        return Selection(item.source, finding=item, line=item.line)

    def details_of(self, snapshot: Snapshot, item: "Finding") -> Details:
        """Show a finding and what to do about it, above its file opened at the line."""
        analysis = problems.analysis_for(snapshot.project, item)
        head = _describe_finding(analysis, item)
        details = Details(
            title=analysis.full_label(item.path, item.line),
            head=lambda width: head,
            note=f"{item.code} · {why.describe_evidence(analysis, item.reason)}",
            identity=item.key,
        )
        return with_file_text(details, analysis.file_of(item.path, item.source), item.line)


def _count_errors_and_warnings(findings: "Sequence[Finding]") -> int:
    """Count the findings that are more than information.

    This runs for every key. They are sorted worst first, so a binary search finds the first "info".
    """
    return bisect_left(findings, True, key=lambda finding: finding.severity == "info")


def _describe_finding(analysis: Analysis, finding: "Finding") -> list[Line]:
    """Return a finding's message, the key that mends it, and what else bears on it."""
    sign = make_line(f"{SIGNS[finding.severity]} ", SEVERITY_ROLES[finding.severity])
    lines = [sign + make_line(as_sentence(finding.message))]
    if finding.fix:
        lines.append(offer_key("f", finding.fix.title))
    else:
        lines.append(offer_key("e", "Edit it at this line"))
    lines += why.quote_manual(finding.reason)
    if finding.reason.related:
        path, line = finding.reason.related
        lines.append(_quote_other_line(analysis, path, line))
    return lines


def _quote_other_line(analysis: Analysis, path: Path, line: int) -> Line:
    """Quote the other line that a finding is about, and say where it stands."""
    file_lines = analysis.file_of(path, row=None).raw.split("\n")
    quote = ""
    if 1 <= line <= len(file_lines):
        quote = first_line(file_lines[line - 1], MAX_QUOTE_LENGTH)
    return [(f"The other, at {analysis.full_label(path, line)}: ", "dim"), (quote, "warn")]
