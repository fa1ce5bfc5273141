"""The one-line parts of the screen: the header, the meter and the keys."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.reactive import var

from memtui.formats.text import fit, width
from memtui.report import Line, cells, costs, say
from memtui.store.workspace import Snapshot
from memtui.tui.widgets.canvas import Bar, Piece

Hint = tuple[str, str]  # A key, and what it does.


class Tab(NamedTuple):
    key: str
    title: str
    badge: str  # A count or the like.
    holds_switch: bool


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
        for brevity in range(12):  # Words go until the rest fits, and then letters.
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
        pieces.append((say("  " if brevity < 3 else ""), ""))
        for key, title, badge, holds_switch in self.tabs[1]:
            is_open = title == self.tabs[0]
            room = len(title) if is_open or brevity < 5 else min(len(title), 14 - brevity)
            label: Line = [(f" {fit(title, room)}", "")]
            label += say((" " if brevity < 3 else "·") + badge, "warn") if badge else []
            label += [
                (f" {sign[0]}", role)
                for sign, role in _state(snapshot)
                if holds_switch and brevity > 3
            ]
            label += say(" " if brevity < 3 or is_open else "")
            pieces.append(([(text, "chosen" if is_open else role) for text, role in label], key))
        return pieces

    def _switch(self, snapshot: Snapshot, brevity: int) -> list[Piece]:
        """Where there is no room for it, its sign stands by the tab that it belongs to."""
        if brevity > 3 or not (switches := snapshot.analysis.plan.switches):
            return []
        return [([(f" {switches[0].label} ", "dim"), *_state(snapshot)], "s")]


def _state(snapshot: Snapshot) -> Line:
    switches = snapshot.analysis.plan.switches[:1]
    return [("● on ", "good") if switch.on else ("○ off ", "warn") for switch in switches]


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
