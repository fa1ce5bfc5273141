"""How each agent in use reads each file."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Refused
from memtui.report import Group, Line, say, sentence
from memtui.store.project import Project
from memtui.store.workspace import Snapshot
from memtui.tui.messages import Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import offer, text_page
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.preview import TEXT, Details, Page

if TYPE_CHECKING:
    from memtui.store.compare import Comparison


@lru_cache(maxsize=1)
def _compared(project: Project, paths: tuple[Path, ...]) -> "list[Comparison]":
    from memtui.store.compare import compare

    return compare(project, paths)


class CompareView(View):
    TITLE, KEY, HELP = "Compare", "v", "Compare the agents in use"
    LIST_TITLE = "Compare"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    SHOWS_PATHS = True
    FOOTER = ("y", "p", "x", "e", "i", "a", "+", "z")

    _refusal = ""

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.report.comparison import LEGEND, WORDS_FROM, column_width, table

        project, self._refusal = snapshot.project, ""
        try:
            rows = _compared(project, tuple(t.touch.path for t in snapshot.conversation.turns))
        except Refused as error:
            self._refusal = sentence(str(error))
            return []
        total = self.app.size.width - 4
        entitle(self.rows, self.LIST_TITLE, LEGEND * (column_width(project, total) < WORDS_FROM))
        return table(project, rows, total) if project.together[1:] else []

    def on_resize(self) -> None:
        self.catch_up()

    def empty(self, snapshot: Snapshot) -> list[Line]:
        alone = "Only one agent has files here. Press a to set another beside it."
        return [say(self._refusal, "warn") if self._refusal else say(alone)]

    def key_of(self, item: "Comparison") -> object:
        return item.path

    def selected(self, item: "Comparison | None") -> Selection:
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
