"""The one-line parts of the screen: the header, the meter and the keys."""

from collections.abc import Sequence

from textual.reactive import var

from memtui.formats.text import fit, width
from memtui.report import Line, cells, costs, say
from memtui.store.workspace import Snapshot
from memtui.tui.widgets.canvas import Bar, Piece

Hint = tuple[str, str]  # A key, and what it does.
Tab = tuple[str, str, str]  # A key, a title, and a count or the like.


def shown_key(key: str) -> str:
    return (
        key.replace("ctrl+", "^")
        .replace("escape", "esc")
        .replace("right", "→")
        .replace("left", "←")
    )


def _length(pieces: Sequence[Piece]) -> int:
    return sum(cells(line) for line, _ in pieces)


class SnapshotBar(Bar):
    snapshot: var[Snapshot | None] = var(None, always_update=True)

    def watch_snapshot(self) -> None:
        self.repaint()


class Header(SnapshotBar):
    tabs: var[tuple[str, Sequence[Tab]]] = var(("", ()))  # The open one's title, and all of them.

    def watch_tabs(self) -> None:
        self.repaint()

    def pieces(self, total: int) -> Sequence[Piece]:
        if total < 40 or self.app.size.height < 12:
            return [(say("Enlarge; q quits", "warn"), "")]
        if not self.snapshot:
            return []
        for brevity in range(6):  # Words go until the rest fits.
            left, right = self._left(self.snapshot, brevity), self._switch(self.snapshot, brevity)
            if (room := total - _length(left + right)) >= 0:
                break
        return [*left, (say(" " * room), ""), *right]

    def _left(self, snapshot: Snapshot, brevity: int) -> list[Piece]:
        analysis, choice = snapshot.analysis, snapshot.analysis.agent.choice()
        folder, agent = analysis.view.cwd.name, analysis.info.title
        agent += f" {fit(choice.current, 14).strip()}" if choice and choice.current else ""
        name: Line = [(" memtui ", "head"), (f" {fit(folder, min(24, width(folder)))} ", "dim")]
        pieces = [(name[: max(0, 2 - brevity)], ""), (say(f" {agent} ▾", "bold"), "a")]
        pieces.append((say(" " if brevity > 2 else "  "), ""))
        for key, title, badge in self.tabs[1]:
            is_open = title == self.tabs[0]
            gap = " " if brevity < 3 or is_open else ""
            label: Line = [
                (f" {title if is_open or brevity < 5 else title[:5]}", ""),
                (f" {badge}" if badge else "", "warn"),
                (gap, ""),
            ]
            pieces.append(([(text, "chosen" if is_open else role) for text, role in label], key))
        return pieces

    def _switch(self, snapshot: Snapshot, brevity: int) -> list[Piece]:
        if not (switches := snapshot.analysis.plan.switches):
            return []
        state = say("● on ", "good") if switches[0].on else say("○ off ", "warn")
        words = switches[0].label if brevity < 3 else switches[0].label.split()[0]
        return [([(f" {words} " if brevity < 4 else "", "dim"), *state], "s")]


class Meter(SnapshotBar):
    def pieces(self, total: int) -> Sequence[Piece]:
        if not self.snapshot:
            return []
        analysis, meter = self.snapshot.analysis, self.snapshot.meter
        line = costs.meter_line(meter, analysis.plan.limits, total - 2, not analysis.agent.touches)
        return [([(" ", ""), *line], "b")]


class Keys(Bar):
    """The first hints matter most, and the last two always stay."""

    hints: var[Sequence[Hint]] = var(())

    def watch_hints(self) -> None:
        self.repaint()

    def pieces(self, total: int) -> Sequence[Piece]:
        pieces: list[Piece] = [
            ([(f" {shown_key(key)}", "head"), (f" {label} ", "" if key else "warn")], key)
            for key, label in self.hints
        ]
        while len(pieces) > 3 and _length(pieces) > total:
            del pieces[-3]
        return pieces
