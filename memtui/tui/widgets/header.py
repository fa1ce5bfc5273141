"""The top of the screen: the project and its agent, the tabs, and the auto-memory switch."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.reactive import var
from textual.widgets import Tab, Tabs

from memtui.analysis import Analysis
from memtui.report import Line, count_cells, make_line
from memtui.store.workspace import Snapshot
from memtui.text.display import fit, width
from memtui.tui.messages import KeyChosen
from memtui.tui.widgets.bars import SnapshotBar
from memtui.tui.widgets.canvas import Piece

_PROGRAM_NAME = "memtui  "
_TITLE_SPACING = 5  # Columns that stay blank around the names.
_MAX_VARIANT_WIDTH = 14
_LEAST_FOLDER_WIDTH = 10  # A name that is cut any shorter isn't worth showing.
_LEAST_WINDOW_WIDTH = 40
_LEAST_WINDOW_HEIGHT = 12


class TabState(NamedTuple):
    """How one tab looks in the header."""

    key: str  # The digit that opens it.
    title: str
    badge: str  # A count or the like.
    is_shown: bool
    is_open: bool

    @property
    def label(self) -> Content:
        """The tab's text: its key, its title and its badge."""
        badge = f" {self.badge}" if self.badge else ""
        return Content.assemble((f"{self.key} ", "dim"), self.title, (badge, "$text-warning"))


class _TitleBar(SnapshotBar):
    """The left end of the header, which names the program, the project and the agent."""

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return the names that fit. A click on the agent's name offers the other agents."""
        if not self.snapshot:
            return []
        analysis = self.snapshot.analysis
        agent = make_line(f"{_name_agent(analysis)} ▾", "bold")
        room = columns - count_cells(agent) - _TITLE_SPACING
        project = _name_project(analysis.view.cwd.name, room)
        return [Piece(project), Piece(agent, key="a")]


def _name_agent(analysis: Analysis) -> str:
    """Return the agent's title, and its chosen variant, such as a version, if it has one."""
    choice = analysis.choice
    if not choice or not choice.current:
        return analysis.info.title
    variant = fit(choice.current, _MAX_VARIANT_WIDTH).strip()
    return f"{analysis.info.title} {variant}"


def _name_project(folder: str, room: int) -> Line:
    """Return the program's name and the project's folder, as far as they fit in `room` columns.

    The project's name matters more than the program's.
    """
    line = make_line(" ")
    if room >= width(_PROGRAM_NAME + folder):
        line += make_line(_PROGRAM_NAME, "head")
    folder_width = width(folder)
    if room >= min(_LEAST_FOLDER_WIDTH, folder_width):
        line += make_line(fit(folder, min(room, folder_width)) + "  ", "dim")
    return line


class _SwitchBar(SnapshotBar):
    """The right end of the header, which shows whether the agent's first switch is on."""

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return the switch, aligned to the right, or a warning if the window is too small."""
        window = self.app.size
        if window.width < _LEAST_WINDOW_WIDTH or window.height < _LEAST_WINDOW_HEIGHT:
            return [Piece(make_line("Enlarge; q quits", "warn"))]
        if not self.snapshot or not self.snapshot.analysis.plan.switches:
            return []
        switch = self.snapshot.analysis.plan.switches[0]
        line = make_line(f"{switch.label} ", "dim")
        if switch.on:
            line += make_line("● on ", "good")
        else:
            line += make_line("○ off ", "warn")
        padding = make_line(" " * (columns - count_cells(line)))
        return [Piece(padding), Piece(line, key="s")]


class Header(Horizontal):
    """The top of the screen: the title, the tabs and the switch."""

    snapshot: var[Snapshot | None] = var(None, always_update=True)
    tabs: var[Sequence[TabState]] = var((), init=False)

    def __init__(self, tabs: Sequence[TabState]) -> None:
        super().__init__()
        self._drawn_states = list(tabs)
        self._tab_widgets: list[Tab] = []
        for state in tabs:
            widget = Tab(state.label, id=f"tab-{state.key}")
            widget.display = state.is_shown
            self._tab_widgets.append(widget)
        self._tab_bar = Tabs(*self._tab_widgets)
        self._tab_bar.can_focus = False
        self._size_tab_bar(tabs)

    def compose(self) -> ComposeResult:
        yield _TitleBar(id="project").data_bind(Header.snapshot)
        yield self._tab_bar
        yield _SwitchBar(id="switch").data_bind(Header.snapshot)

    def _size_tab_bar(self, tabs: Sequence[TabState]) -> None:
        """Set the CSS class that widens the tab bar while every tab is shown."""
        self._tab_bar.set_class(all(tab.is_shown for tab in tabs), "all")

    def watch_tabs(self, tabs: Sequence[TabState]) -> None:
        """Bring the tabs up to date, touching only what has changed."""
        for widget, old, new in zip(self._tab_widgets, self._drawn_states, tabs, strict=True):
            if new.badge != old.badge:
                widget.label = new.label
            if new.is_shown != old.is_shown:
                widget.display = new.is_shown
                self._size_tab_bar(tabs)
            if new.is_open and not old.is_open:
                with self._tab_bar.prevent(Tabs.TabActivated):
                    self._tab_bar.active = f"tab-{new.key}"
        self._drawn_states = list(tabs)

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        """Open a tab that was clicked, as its key would.

        Textual also announces the first tab when it is mounted, which is no click.
        """
        state = self._drawn_states[self._tab_widgets.index(event.tab)]
        is_still_active = self._tab_bar.active == event.tab.id
        if is_still_active and not state.is_open:
            self.post_message(KeyChosen(state.key))
