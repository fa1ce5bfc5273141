"""The load order, and with a path, what it triggers."""

from textual import on

from memtui.model import Source
from memtui.report import Group, Line, say, why
from memtui.report.rows import LoadOrder
from memtui.store.workspace import Snapshot
from memtui.tui.views.base import View
from memtui.tui.views.file_details import file_details
from memtui.tui.widgets.preview import Details
from memtui.tui.widgets.row_list import RowList


class RulesView(View):
    TITLE, KEY, HELP = "Rules", "r", "Rules: what loads, in order"
    LIST_TITLE = "Load order"
    FOLLOWS_SAVES = SHOWS_PATHS = MANAGES = True
    FOOTER = ("f", "p", "x", "e", "/", "n", "space", "M", "V", "S", "d", "R", "y", "+", "z", "a")

    _chosen: object = None  # The row that the user last moved to.
    _touches: tuple[tuple[str, ...], bool] = ((), True)

    def groups(self, snapshot: Snapshot) -> list[Group]:
        return LoadOrder(snapshot.conversation, snapshot.problems, snapshot.settled).groups()

    def empty(self, snapshot: Snapshot) -> list[Line]:
        hint = say("Press i to start one, or a for another agent.", "bold")
        return [*why.nothing_found(snapshot.analysis), [], hint]

    def details(self, snapshot: Snapshot, item: Source) -> Details:
        return file_details(snapshot, item, self.line)

    def keeps_cursor(self, snapshot: Snapshot) -> bool:
        """A new path selects its own answer, unless the user has selected a conditional rule."""
        touches = tuple(str(turn.touch) for turn in snapshot.conversation.turns)
        was, self._touches = self._touches, (touches, snapshot.settled)
        current = self.rows.current
        if current and current.trigger and not snapshot.settled:
            return True  # A new preview at every key would cost more than the verdicts do.
        is_chosen = (
            current and current.id == self._chosen and (current.trigger or was[0] == touches)
        )
        return was == self._touches or not touches or bool(is_chosen)

    @classmethod
    def lists(cls, snapshot: Snapshot, source: Source) -> bool:
        is_memory = source.kind in ("memory", "entry", "index-line")
        return not is_memory and any(row.id == source.id for row in snapshot.conversation.sources)

    def reveal(self, source: Source, line: int) -> None:
        self._chosen = source.id
        super().reveal(source, line)

    @on(RowList.Moved)
    def _remember_choice(self) -> None:
        self._chosen = self.rows.current and self.rows.current.id
