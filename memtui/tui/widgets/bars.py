"""The lines at the bottom of the screen: the meter and the keys."""

from collections.abc import Sequence

from textual.reactive import var

from memtui.report import cells, costs
from memtui.store.workspace import Snapshot
from memtui.tui.widgets.canvas import Bar, Piece

Hint = tuple[str, str]  # A key, and what it does.


def shown_key(key: str) -> str:
    return key.replace("ctrl+", "^").replace("escape", "esc")


def hint_pieces(hints: Sequence[Hint]) -> list[Piece]:
    """A hint with no key is a state, such as that a draft is unsaved."""
    pieces: list[Piece] = []
    for key, label in hints:
        if key:
            pieces.append(([(f" {shown_key(key)}", "head"), (f" {label}  ", "")], key))
        else:
            pieces.append(([(f" {label}  ", "warn")], key))
    return pieces


def length(pieces: Sequence[Piece]) -> int:
    return sum(cells(line) for line, _ in pieces)


class SnapshotBar(Bar):
    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def shows(self, snapshot: Snapshot) -> object:
        """The part of a snapshot that it draws. While that is the same, it isn't drawn again."""
        return snapshot.analysis

    def watch_snapshot(self, old: Snapshot | None, new: Snapshot | None) -> None:
        if not (old and new) or self.shows(old) != self.shows(new):
            self.repaint()


class Meter(SnapshotBar):
    def shows(self, snapshot: Snapshot) -> object:
        return snapshot.analysis, snapshot.meter

    def pieces(self, total: int) -> Sequence[Piece]:
        if not self.snapshot:
            return []
        analysis, meter = self.snapshot.analysis, self.snapshot.meter
        line = costs.meter_line(meter, analysis.plan.limits, total - 2, not analysis.has_triggers)
        return [([(" ", ""), *line], "")]


class Keys(Bar):
    """The first hints matter most, and the last one always stays."""

    hints: var[Sequence[Hint]] = var(())

    def watch_hints(self) -> None:
        self.repaint()

    def pieces(self, total: int) -> Sequence[Piece]:
        pieces = hint_pieces(self.hints)
        while len(pieces) > 2 and length(pieces) - 2 > total:
            del pieces[-2]
        return pieces
