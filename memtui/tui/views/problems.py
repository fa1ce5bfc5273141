"""The findings for every agent in use, grouped by cause."""

from bisect import bisect_left
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.report import Group, Line, problems, say, sentence, why
from memtui.report.rows import SEVERITY_ROLES, SIGNS
from memtui.store.opening import AGENTS
from memtui.store.workspace import Snapshot
from memtui.text.display import first_line
from memtui.text.words import listing
from memtui.tui.messages import Selection
from memtui.tui.views.base import View, offer
from memtui.tui.views.file_details import with_text
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.checks.finding import Finding


class ProblemsView(View):
    TITLE = "Problems"
    HELP = "Problems: what doesn't work as meant, for every agent in use"
    LIST_TITLE = "Problems"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    FOOTER = ("f", "F", "e", "E", "z")

    @classmethod
    def badge(cls, snapshot: Snapshot) -> str:
        if snapshot.findings is None:
            return "(…)"
        if snapshot.check_fault:
            return "(?)"
        # They are sorted worst first, and this runs for every key.
        count = bisect_left(snapshot.findings, True, key=lambda found: found.severity == "info")
        return f"({count})" if count else ""

    def groups(self, snapshot: Snapshot) -> list[Group]:
        return problems.by_cause(snapshot.project, snapshot.findings or ())

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        return problems.headings(snapshot.project, width)

    def empty(self, snapshot: Snapshot) -> list[Line]:
        if snapshot.findings is None:
            return [say("Checking…", "dim")]
        if snapshot.check_fault:
            return [say(sentence(snapshot.check_fault), "warn")]
        titles = [AGENTS[name].title for name in snapshot.project.together]
        return [say(f"No problems for {listing(titles)}.", "good")]

    def key_of(self, item: "Finding") -> object:
        return item.key, item.line, item.agents

    def selected(self, item: "Finding | None") -> Selection:
        if not (item and self.snapshot):
            return Selection()
        # Another agent's row must not be edited by this agent's rules.
        is_ours = problems.analysis_for(self.snapshot.project, item) is self.snapshot.analysis
        return Selection(item.source if is_ours else None, item, line=item.line)

    def details(self, snapshot: Snapshot, item: "Finding") -> Details:
        analysis = problems.analysis_for(snapshot.project, item)
        sign = f"{SIGNS[item.severity]} "
        lines: list[Line] = [[(sign, SEVERITY_ROLES[item.severity]), (sentence(item.message), "")]]
        lines.append(offer("f", item.fix.title) if item.fix else offer("e", "Edit it at this line"))
        lines += why.manual(item.reason)
        if item.reason.related:
            lines.append(_earlier_line(analysis, *item.reason.related))
        details = Details(
            analysis.full_label(item.path, item.line),
            lambda width: lines,
            note=f"{item.code} · {why.evidence(analysis, item.reason)}",
            identity=item.key,
        )
        return with_text(details, analysis.file_of(item.path, item.source), item.line)


def _earlier_line(analysis: Analysis, path: Path, line: int) -> Line:
    file = analysis.file_of(path, None)
    text = first_line("".join(file.raw.split("\n")[line - 1 : line]), 300)
    return [(f"Sent earlier, at {analysis.full_label(path, line)}: ", "dim"), (text, "warn")]
