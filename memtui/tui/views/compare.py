"""How each agent in use reads each file."""

from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Refused
from memtui.report import Group, Line, say, sentence, spread
from memtui.store.project import Project
from memtui.store.workspace import Snapshot
from memtui.tui.background import Latest
from memtui.tui.messages import Selection
from memtui.tui.views.base import View, offer
from memtui.tui.views.file_details import with_text
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.store.queries.compare import Comparison


def _compared(project: Project, paths: list[Path]) -> "list[Comparison] | Refused":
    from memtui.store.queries.compare import compare

    try:
        return compare(project, paths)
    except Refused as error:
        return error


class CompareView(View):
    TITLE = "Compare"
    HELP = "Compare: how each agent in use reads each file"
    LIST_TITLE = "Compare"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    SHOWS_PATHS = True
    FOOTER = ("y", "x", "e", "i", "a", "z")

    @classmethod
    def is_offered(cls, snapshot: Snapshot) -> bool:
        return len(snapshot.project.together) > 1

    def __init__(self) -> None:
        super().__init__()
        self._table: Latest[list[Comparison] | Refused] = Latest(self, self.watch_snapshot)

    @property
    def is_loading_rows(self) -> bool:
        return self._table.is_working

    @property
    def _width(self) -> int:
        return self.app.size.width - 8

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.report.comparison import table

        project = snapshot.project
        paths = [turn.touch.path for turn in snapshot.conversation.turns]
        self._table.ask((project, paths), lambda: _compared(project, paths))
        rows = self._table.result
        return table(project, rows, self._width) if isinstance(rows, list) else []

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        from memtui.report.comparison import headings

        return spread(say("file", "dim"), headings(snapshot.project, self._width), width)

    def list_title(self, snapshot: Snapshot) -> str:
        from memtui.report.comparison import LEGEND, WORDS_FROM, column_width

        has_signs = column_width(snapshot.project, self._width) < WORDS_FROM
        return f"{self.LIST_TITLE}   {LEGEND}" if has_signs else self.LIST_TITLE

    def on_resize(self) -> None:
        self.catch_up()

    def empty(self, snapshot: Snapshot) -> list[Line]:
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

        lines = reasons(snapshot.project, item.cells)
        title = snapshot.analysis.full_label(item.path)
        details = Details(title, lambda width: lines, identity=item.path)
        if item.drift:
            lines.append(offer("y", "Copy one over the other"))
            return details._replace(text=drift_diff(snapshot.project, item))
        first = next(iter(item.cells.values())).source
        return with_text(details, snapshot.analysis.file_of(item.path, first))
