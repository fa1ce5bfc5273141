"""The lines at the bottom of the screen: the meter and the keys."""

from collections.abc import Sequence

from textual.reactive import var

from memtui.report import Line, costs, count_cells, make_line
from memtui.store.workspace import Snapshot
from memtui.tui.widgets.canvas import Bar, Piece

Hint = tuple[str, str]  # A key, and what it does.

_HINT_GAP = "  "  # It follows each hint.


def short_key_name(key: str) -> str:
    """Return the short name that the screen shows for a key, such as `^s` for `ctrl+s`."""
    return key.replace("ctrl+", "^").replace("escape", "esc").replace("left", "←")


def make_hint_pieces(hints: Sequence[Hint]) -> list[Piece]:
    """Return a piece of a bar for each hint.

    A hint with no key is a state, such as that a draft is unsaved, and looks like a warning.
    """
    pieces = []
    for key, label in hints:
        text = f" {label}{_HINT_GAP}"
        if key:
            line: Line = [(f" {short_key_name(key)}", "head"), (text, "")]
        else:
            line = make_line(text, "warn")
        pieces.append(Piece(line, key))
    return pieces


def total_width(pieces: Sequence[Piece]) -> int:
    return sum(count_cells(piece.line) for piece in pieces)


class SnapshotBar(Bar):
    """A bar that shows a part of the latest snapshot."""

    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def shown_part(self, snapshot: Snapshot) -> object:
        """Return what the bar draws of a snapshot. While that is the same, it isn't repainted."""
        return snapshot.analysis

    def watch_snapshot(self, old: Snapshot | None, new: Snapshot | None) -> None:
        if old and new and self.shown_part(old) == self.shown_part(new):
            return
        self.repaint()


class Meter(SnapshotBar):
    """The bar that shows how many tokens the agent is sent, and what they are spent on."""

    def shown_part(self, snapshot: Snapshot) -> object:
        return snapshot.analysis, snapshot.meter

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return the meter as one piece, with a column free at each side."""
        if not self.snapshot:
            return []
        analysis = self.snapshot.analysis
        line = costs.meter_line(
            self.snapshot.meter,
            analysis.plan.limits,
            row_width=columns - 2,
            always_limit=not analysis.has_triggers,
        )
        return [Piece(make_line(" ") + line)]


class KeyHints(Bar):
    """A footer that lists keys and what they do. The first hints matter most."""

    hints: var[Sequence[Hint]] = var(())

    def watch_hints(self) -> None:
        self.repaint()

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return as many of the hints as fit. The first and the last always stay."""
        pieces = make_hint_pieces(self.hints)
        room = columns + len(_HINT_GAP)  # The gap after the last hint needn't fit.
        while len(pieces) > 2 and total_width(pieces) > room:
            del pieces[-2]
        return pieces
