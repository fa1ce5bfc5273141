"""How each agent in use reads each file."""

from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Refused
from memtui.report import Group, Line, say, sentence
from memtui.store.project import Project
from memtui.store.workspace import Snapshot
from memtui.tui.background import Latest
from memtui.tui.messages import Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import offer, text_page
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.preview import TEXT, Details, Page

if TYPE_CHECKING:
    from memtui.store.compare import Comparison


def _compared(project: Project, paths: list[Path]) -> "list[Comparison] | Refused":
    from memtui.store.compare import compare

    try:
        return compare(project, paths)
    except Refused as error:
        return error


class CompareView(View):
    TITLE, KEY, HELP = "Compare", "v", "Compare the agents in use"
    LIST_TITLE = "Compare"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    SHOWS_PATHS = True
    FOOTER = ("y", "p", "x", "e", "i", "a", "+", "z")

    def __init__(self) -> None:
        super().__init__()
        self._table: Latest[list[Comparison] | Refused] = Latest(self, self.watch_snapshot)

    @property
    def is_loading_rows(self) -> bool:
        return self._table.is_working

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.report.comparison import LEGEND, WORDS_FROM, column_width, table

        project, paths = snapshot.project, [turn.touch.path for turn in snapshot.conversation.turns]
        if not project.together[1:]:
            return []
        self._table.ask((project, paths), lambda: _compared(project, paths))
        rows, total = self._table.result, self.app.size.width - 4
        legend = LEGEND * (column_width(project, total) < WORDS_FROM)
        entitle(self.rows, self.LIST_TITLE, "comparing…" if self.is_loading_rows else legend)
        return table(project, rows, total) if isinstance(rows, list) else []

    def on_resize(self) -> None:
        self.catch_up()

    def empty(self, snapshot: Snapshot) -> list[Line]:
        if not snapshot.project.together[1:]:
            return [say("Only one agent has files here. Press a to set another beside it.")]
        if isinstance(refusal := self._table.result, Refused):
            return [say(sentence(str(refusal)), "warn")]
        return [say("Comparing…" if self.is_loading_rows else "No agent has a file here.", "dim")]

    def key_of(self, item: "Comparison") -> object:
        return item.path

    def selected(self, item: "Comparison | None") -> Selection:
        if self.is_loading_rows:  # The rows may be out of date.
            return Selection()
        cell = item and self.snapshot and item.cells.get(self.snapshot.project.name)
        return Selection(cell.source if cell else None, copies=item.copies if item else {})

    def details(self, snapshot: Snapshot, item: "Comparison") -> Details:
        from memtui.report.comparison import drift_diff, reasons

        page = text_page(
            snapshot.analysis.file_of(item.path, next(iter(item.cells.values())).source)
        )
        return Details(
            snapshot.analysis.label(item.path),
            lambda width: (
                reasons(snapshot.project, item.cells)
                + [offer("y", "Copy one over the other")] * bool(item.drift)
            ),
            [
                Page(TEXT, "Diff", lambda: drift_diff(snapshot.project, item))
                if item.drift
                else page
            ],
            identity=item.path,
        )
