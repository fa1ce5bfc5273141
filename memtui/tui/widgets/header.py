"""The top of the screen: the project and its agent, the tabs, and the auto-memory switch."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.reactive import var
from textual.widgets import Tab, Tabs

from memtui.report import cells, say
from memtui.store.workspace import Snapshot
from memtui.text.display import fit, width
from memtui.tui.messages import KeyChosen
from memtui.tui.widgets.bars import SnapshotBar
from memtui.tui.widgets.canvas import Piece


class TabState(NamedTuple):
    key: str
    title: str
    badge: str  # A count or the like.
    is_shown: bool
    is_open: bool

    @property
    def label(self) -> Content:
        badge = f" {self.badge}" if self.badge else ""
        return Content.assemble((f"{self.key} ", "dim"), self.title, (badge, "$text-warning"))


class _Project(SnapshotBar):
    def pieces(self, total: int) -> Sequence[Piece]:
        if not self.snapshot:
            return []
        analysis = self.snapshot.analysis
        title = analysis.info.title
        choice = analysis.choice
        if choice and choice.current:
            title += " " + fit(choice.current, 14).strip()
        agent = say(f"{title} ▾", "bold")
        folder = analysis.view.cwd.name
        room = total - cells(agent) - 5
        name = say(" ")
        # The project's name matters more than the program's.
        if room >= width("memtui  " + folder):
            name += say("memtui  ", "head")
        if room >= min(10, width(folder)):
            name += say(fit(folder, min(room, width(folder))) + "  ", "dim")
        return [(name, ""), (agent, "a")]


class _Switch(SnapshotBar):
    def pieces(self, total: int) -> Sequence[Piece]:
        if self.app.size.width < 40 or self.app.size.height < 12:
            return [(say("Enlarge; q quits", "warn"), "")]
        if not (self.snapshot and self.snapshot.analysis.plan.switches):
            return []
        switch = self.snapshot.analysis.plan.switches[0]
        state = say("● on ", "good") if switch.on else say("○ off ", "warn")
        line = say(f"{switch.label} ", "dim") + state
        return [(say(" " * (total - cells(line))), ""), (line, "s")]


class Header(Horizontal):
    snapshot: var[Snapshot | None] = var(None, always_update=True)
    tabs: var[Sequence[TabState]] = var((), init=False)

    def __init__(self, tabs: Sequence[TabState]) -> None:
        super().__init__()
        self._drawn = list(tabs)
        self._labels = [Tab(tab.label, id=f"tab-{tab.key}") for tab in tabs]
        for label, tab in zip(self._labels, tabs, strict=True):
            label.display = tab.is_shown
        self._tabs = Tabs(*self._labels)
        self._tabs.can_focus = False
        self._tabs.set_class(all(tab.is_shown for tab in tabs), "all")

    def compose(self) -> ComposeResult:
        yield _Project(id="project").data_bind(Header.snapshot)
        yield self._tabs
        yield _Switch(id="switch").data_bind(Header.snapshot)

    def watch_tabs(self, tabs: Sequence[TabState]) -> None:
        for label, old, new in zip(self._labels, self._drawn, tabs, strict=True):
            if new.badge != old.badge:
                label.label = new.label
            if new.is_shown != old.is_shown:
                label.display = new.is_shown
                self._tabs.set_class(all(tab.is_shown for tab in tabs), "all")
            if new.is_open and not old.is_open:
                with self._tabs.prevent(Tabs.TabActivated):
                    self._tabs.active = f"tab-{new.key}"
        self._drawn = list(tabs)

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        """A click. The first tab is announced too, when it is mounted."""
        tab = self._drawn[self._labels.index(event.tab)]
        if not tab.is_open and self._tabs.active == event.tab.id:
            self.post_message(KeyChosen(tab.key))
