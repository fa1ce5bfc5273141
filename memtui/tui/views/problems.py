"""The chosen agent's findings, grouped by cause."""

from bisect import bisect_left
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.codes import CODES
from memtui.report import Group, Line, problems, say, sentence, why
from memtui.report.rows import SEVERITY_ROLES, SIGNS
from memtui.store.workspace import Snapshot
from memtui.tui.messages import Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import offer, text_page
from memtui.tui.widgets.preview import MATCHES, WHY, Details, Page

if TYPE_CHECKING:
    from memtui.checks.finding import Finding


class ProblemsView(View):
    TITLE, KEY, HELP = "Problems", "!", "Problems: what doesn't work as meant"
    LIST_TITLE = "Problems"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    FOOTER = ("f", "F", "e", "+", "z", "a")

    @classmethod
    def badge(cls, snapshot: Snapshot) -> str:
        if snapshot.findings is None:
            return "…"
        # They are sorted worst first, and this runs for every key.
        return str(bisect_left(snapshot.findings, True, key=lambda f: f.severity == "info") or "")

    def groups(self, snapshot: Snapshot) -> list[Group]:
        return problems.by_cause(snapshot.analysis, snapshot.findings or ())

    def empty(self, snapshot: Snapshot) -> list[Line]:
        if snapshot.findings is None:
            return [say("Checking…", "dim")]
        return [
            say(f"No problems for {snapshot.analysis.info.title}.", "good"),
            say("Press a to check another agent.", "dim"),
        ]

    def key_of(self, item: "Finding") -> object:
        return item.key

    def selected(self, item: "Finding | None") -> Selection:
        return Selection(item.source, item) if item else Selection()

    def details(self, snapshot: Snapshot, item: "Finding") -> Details:
        analysis, role = snapshot.analysis, SEVERITY_ROLES[item.severity]
        said: Line = [(f"{SIGNS[item.severity]} ", role), (sentence(item.message), "")]
        step = offer("f", item.fix.title) if item.fix else offer("enter", "Edit it at this line")
        about = [
            [(f"{item.severity} {item.code}", role), (f": {CODES[item.code].meaning}.", "")],
            *why.manual(item.reason),
            why.evidence(analysis, item.reason),
        ]
        file = analysis.file_of(item.path, item.source)
        pages = [text_page(file, item.line), Page(WHY, "Why", lambda: about)]
        title = f"{analysis.label(item.path)}:{item.line}"
        beside = _earlier_line(snapshot, *item.reason.related) if item.reason.related else None
        return Details(title, lambda width: [said, step], pages, beside=beside, identity=item.key)


def _earlier_line(snapshot: Snapshot, path: Path, line: int) -> Page:
    file = snapshot.analysis.file_of(path, None)
    text = "".join(file.raw.split("\n")[line - 1 : line]).strip()
    title = f"Sent earlier: {snapshot.analysis.label(file.path)}:{line}"
    return Page(MATCHES, title, lambda: [say(text, "warn")])
