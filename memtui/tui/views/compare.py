"""The Compare tab: how each agent in use reads each file."""

from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Refused, Source
from memtui.report import Group, Line, align_left_and_right, as_sentence, make_line
from memtui.store.project import Project
from memtui.store.workspace import Snapshot
from memtui.tui.selection import Selection
from memtui.tui.views.base import View, offer_key
from memtui.tui.views.file_details import with_file_text
from memtui.tui.views.loader import Loader
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.store.queries.compare import Comparison

TABLE_MARGIN = 8  # Columns of the terminal that go to borders, padding and the cursor.


class CompareView(View):
    """A table with a row for each file, and a column for each agent in use."""

    TITLE = "Compare"
    HELP = "Compare: how each agent in use reads each file"
    LIST_TITLE = "Compare"
    DEFAULT_CLASSES = "stacked"  # Its rows need the whole width.
    FOLLOWS_PATH = True
    FOOTER = ("y", "x", "e", "i", "a", "z")

    loader: "Loader[list[Comparison] | Refused]"

    @classmethod
    def is_offered(cls, snapshot: Snapshot) -> bool:
        """Whether several agents are in use, so that there is something to compare."""
        return len(snapshot.project.chosen_and_in_use) > 1

    @property
    def _table_width(self) -> int:
        return self.app.size.width - TABLE_MARGIN

    def on_resize(self) -> None:
        self.redraw()

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Have the agents compared in the background, and return the newest table there is."""
        from memtui.report.comparison import group_by_agreement

        project = snapshot.project
        paths = [turn.touch.path for turn in snapshot.conversation.turns]
        self.loader.request(inputs=(project, paths), job=lambda: _try_to_compare(project, paths))
        comparisons = self.loader.result
        if not isinstance(comparisons, list):  # There is no result yet, or it is a refusal.
            return []
        return group_by_agreement(project, comparisons, self._table_width)

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        from memtui.report.comparison import headings

        agent_names = headings(snapshot.project, self._table_width)
        return align_left_and_right(make_line("file", "dim"), agent_names, width)

    def list_title(self, snapshot: Snapshot) -> str:
        """Return the title, with a legend if the columns are so narrow that they hold signs."""
        from memtui.report.comparison import LEGEND, MIN_WIDTH_FOR_WORDS, column_width

        if column_width(snapshot.project, self._table_width) < MIN_WIDTH_FOR_WORDS:
            return f"{self.LIST_TITLE}   {LEGEND}"
        return self.LIST_TITLE

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        """Say that the comparison was refused, is still running, or found no file."""
        result = self.loader.result
        if isinstance(result, Refused):
            return [make_line(as_sentence(str(result)), "warn")]
        if self.is_loading_rows:
            return [make_line("Comparing…", "dim")]
        return [make_line("No agent has a file here.", "dim")]

    def key_of(self, item: "Comparison") -> object:
        return item.path

    def selection_of(self, item: "Comparison | None") -> Selection:
        """Select a row's file as the chosen agent sees it, with its copies for other agents."""
        if self.is_loading_rows:  # The rows may be out of date.
            return Selection()
        if not item or not self.snapshot:
            return Selection()
        cell = item.cells.get(self.snapshot.project.agent_name)
        if cell:
            return Selection(cell.source, copies=item.copies)
        return Selection(copies=item.copies or _find_sole_rule(item))

    def details_of(self, snapshot: Snapshot, item: "Comparison") -> Details:
        """Show each agent's reason above the file's text, or above a diff if its copies differ."""
        from memtui.report.comparison import drift_diff, list_reasons

        head = list_reasons(snapshot.project, item.cells)
        if item.advice:
            head.append(make_line(as_sentence(item.advice), "warn"))
        elif item.drift:
            head.append(offer_key("y", "Copy one over the other"))
        elif _find_sole_rule(item):
            head.append(offer_key("y", "Copy it to another agent"))
        title = snapshot.analysis.full_label(item.path)
        details = Details(title, lambda width: head, identity=item.path)
        if item.drift:
            return details._replace(text=drift_diff(snapshot.project, item))
        first_cell = next(iter(item.cells.values()))
        return with_file_text(details, snapshot.analysis.file_of(item.path, first_cell.source))


def _find_sole_rule(row: "Comparison") -> dict[str, Source]:
    """Return a row's rule by its agent, if just one agent looks at it. Else return nothing."""
    rules = {agent: cell.source for agent, cell in row.cells.items() if cell.source.kind == "rule"}
    return rules if len(row.cells) == 1 else {}


def _try_to_compare(project: Project, paths: list[Path]) -> "list[Comparison] | Refused":
    """Compare the agents in use. A refusal is returned, not raised, so that the tab can show it."""
    from memtui.store.queries.compare import compare

    try:
        return compare(project, paths)
    except Refused as error:
        return error
