"""The app's wiring: what is on the screen, and which event updates it."""

import gc
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen
from textual.widgets import Input

from memtui.formats.text import did_you_mean, inert
from memtui.model import Refused, Source
from memtui.report import say, sentence
from memtui.store.project import Project
from memtui.store.workspace import Workspace
from memtui.tui.actions import ACTIONS
from memtui.tui.background import Background
from memtui.tui.bars import TABS, Bars
from memtui.tui.desk import Desk
from memtui.tui.panes import Panes
from memtui.tui.path_box import PathBox, Prompt
from memtui.tui.type_ahead import TypeAhead
from memtui.tui.watch import Watch

if TYPE_CHECKING:
    from memtui.tui.form import FormPane

NARROW_BELOW = 100


class Memtui(App[None]):
    TITLE = "memtui"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "#list, ModalScreen *"
    BINDINGS = [
        *(
            Binding(a.key, f'do("{a.name}")')
            for a in ACTIONS.values()
            if a.name != "command_palette"
        ),
        *(Binding(str(number), f"pane({number})") for number in (1, 2, 3, 4)),
        Binding("shift+tab", "next_pane(-1)"),
        Binding("ctrl+o", "do('edit_outside')"),
        Binding("ctrl+q", "do('quit')", priority=True),
        Binding("ctrl+c", "do('quit')"),
    ]

    def __init__(self, project: Project, greeting: str = "") -> None:
        super().__init__()
        self.animation_level = "none"
        self.workspace, self.background = Workspace(project), Background(self)
        self.bars, self.panes = Bars(self), Panes(self)
        self.watcher, self.desk = Watch(self), Desk(self)
        self.path_box, self.prompt = PathBox(self._path_typed), Prompt("prompt", self._asked)
        self.tab, self.pane = "Rules", 1
        self.asking = ""  # What the second box is for: "find" or "glob".
        self.busy, self.type_ahead = False, TypeAhead(self, self._deliver)
        self._greeting = greeting

    def get_default_screen(self) -> Screen[None]:
        return _MainScreen()

    def compose(self) -> ComposeResult:
        bars, panes = self.bars, self.panes
        yield bars.top
        yield Horizontal(bars.label, self.path_box, id="touch")
        yield Horizontal(bars.asking, self.prompt, id="asking")
        yield bars.verdict
        yield bars.panes
        details = Vertical(panes.why, panes.text, panes.matches, id="details")
        self.body = Horizontal(panes.list, details, self.path_box.menu, id="body")
        yield self.body
        yield bars.message
        yield bars.meter
        yield bars.keys

    def on_mount(self) -> None:
        self.main = self.screen
        self.start_over()
        self.call_after_refresh(self._after_first_frame)

    def on_unmount(self) -> None:
        if draft := self.workspace.draft:
            self.desk.keep()
            draft.slot.release()

    async def _after_first_frame(self) -> None:
        gc.freeze()
        gc.set_threshold(20_000)  # A collection takes longer than a key, so they are made rare.
        gc.enable()
        self.watcher.start()
        choice = self.workspace.analysis.agent.choice()
        if self._greeting:
            self.tell(self._greeting)
        if self.busy or self.workspace.draft:  # A quick key got here first.
            return
        if self.workspace.restore_draft():
            await self.desk.open(None)
            self.tell(
                "This unsaved draft is from an earlier run. ^s saves it; esc, then X, discards it."
            )
        elif choice and choice.values and not choice.current:
            await self.action_do("choose_agent")

    # What is shown.

    @property
    def narrow(self) -> bool:
        return self.size.width < NARROW_BELOW

    @property
    def form(self) -> "FormPane | None":
        return self.desk.form

    @property
    def source(self) -> Source | None:
        return self.panes.source

    @property
    def query_text(self) -> str:
        return self.prompt.value if self.asking == "find" else ""

    def redraw(self, rows: bool = True) -> None:
        self.watcher.check()
        names = self.panes.names()
        self.pane = self.pane if self.pane in names else min(names)
        shape = {
            "narrow": self.narrow,
            "stacked": self.tab == "Compare" and not self.form,
            "asking": bool(self.asking),
        }
        for name, on in (shape | {"list-only": self.narrow and self.pane == 1}).items():
            if self.main.has_class(name) != on:
                self.main.set_class(on, name)
        if rows:
            self.panes.update_list()
        self.panes.update_details()
        self.bars.update()

    def start_over(self) -> None:
        """For the first agent, and for each that is switched to."""
        agent = self.workspace.analysis.agent
        self.path_box.display = bool(agent.dialect or agent.asks)
        wanted = "a path, such as src/api/user.ts" if agent.dialect else "one to preview a round"
        self.path_box.placeholder = f"press p and type {wanted}"
        self.path_box.value = ""
        self.redraw()

    def follow(self, wanted: Callable[[Source], bool]) -> None:
        self.redraw()
        self.panes.list.select(lambda row: isinstance(row.item, Source) and wanted(row.item))
        self.redraw(rows=False)

    def tell(self, message: str, refusal: bool = False) -> None:
        self.bars.tell(say(sentence(message), "warn" if refusal else "good"))

    # Events.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.type_ahead.add(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: events.Key | events.Paste) -> None:
        self.bars.tell([])
        await super().on_event(event)

    def _path_typed(self, typed: str) -> None:
        self.workspace.type(typed)
        self.redraw()
        files = self.workspace.saved.files if self.workspace.analysis.agent.dialect else None
        self.path_box.look_up(files.paths if files else [], self.background)

    def _asked(self, text: str) -> None:
        self.redraw(rows=self.asking == "find")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if (
            event.input is self.path_box
            and event.value.strip()
            and self.workspace.analysis.agent.dialect
        ):
            self.workspace.add_touch()
            self.path_box.value = ""
        else:
            self.action_pane(self.pane)

    def on_row_list_moved(self) -> None:
        self.redraw(rows=False)

    async def on_row_list_chosen(self) -> None:
        await self.action_do("edit")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        chain = event.widget.ancestors_with_self
        if self.form in chain and event.widget.id:
            self.desk.field = event.widget.id
        self.pane = next(
            (n for n in self.panes.names() if self.panes.widget(n) in chain), self.pane
        )
        self.redraw(rows=False)

    # Actions.

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action in ("command_palette", "change_theme") or len(self.screen_stack) == 1

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for action in ACTIONS.values():
            hint = action.blocked(self) or f"Key: {action.shown_key}"
            yield SystemCommand(action.help, inert(hint), partial(self.action_do, action.name))

    async def action_do(self, name: str) -> None:
        if self.busy:
            return
        if why := ACTIONS[name].blocked(self):
            self.tell(why, refusal=True)
        elif name not in ("quit", "toggle") and hasattr(self, f"action_{name.partition('(')[0]}"):
            await self.run_action(name)
        else:
            self.busy = True
            self.run_worker(self._flow(name))

    async def _flow(self, name: str) -> None:
        from textual.actions import parse

        from memtui.tui import drafting, flows

        _, function, arguments = parse(name)
        try:
            await (getattr(drafting, function, None) or getattr(flows, function))(self, *arguments)
        except Refused as error:
            self.tell(str(error), refusal=True)
        except OSError as error:
            self.tell(f"{error.filename}: {error.strerror}", refusal=True)
        finally:
            self.busy = False
        self.redraw()

    async def action_tab(self, name: str) -> None:
        self.tab, self.asking = name, ""
        await self.desk.close()

    async def action_next_tab(self, step: int) -> None:
        tabs = list(TABS)
        await self.action_tab(tabs[(tabs.index(self.tab) + step) % len(tabs)])

    def action_pane(self, number: int, rows: bool = False) -> None:
        self.pane = number if number in self.panes.names() else self.pane
        self.redraw(rows)
        if self.form and self.pane == 1:
            self.form.go_to(self.desk.field)
        else:
            self.main.set_focus(self.panes.widget(self.pane))

    def action_next_pane(self, step: int) -> None:
        numbers = list(self.panes.names())
        self.action_pane(numbers[(numbers.index(self.pane) + step) % len(numbers)])

    def action_step(self, rows: int) -> None:
        self.panes.list.action_step(rows)

    async def action_back(self) -> None:
        if self.path_box.has_focus:
            self.action_pane(self.pane)
        elif self.form and self.pane == 1:
            await self.desk.close()
        else:
            self.asking = self.asking if self.pane != 1 and not self.prompt.has_focus else ""
            self.action_pane(1, rows=True)

    def action_path(self) -> None:
        self.main.set_focus(self.path_box)
        self.path_box.select_all()
        if self.tab == "Rules" and not self.form and not (self.source and self.source.trigger):
            self.follow(lambda source: bool(source.trigger))

    def action_tool(self) -> None:
        self.workspace.next_tool()
        self.redraw()

    def action_clear(self) -> None:
        self.workspace.clear_touches()
        self.path_box.value = ""
        self.redraw()

    async def action_prompt(self, purpose: str) -> None:
        if (
            self.tab not in (("Rules", "Memories") if purpose == "find" else ("Rules",))
            or self.form
        ):
            await self.action_tab("Rules")
        self.asking, self.pane, self.prompt.value = purpose, 1 if purpose == "find" else 4, ""
        self.redraw()
        self.main.set_focus(self.prompt)

    def action_reload(self) -> None:
        self.workspace.reload()
        self.watcher.list_files()
        self.redraw()


class _MainScreen(Screen[None], inherit_bindings=False):
    """Without Textual's own Tab, which would go through boxes and panes alike."""

    def on_resize(self) -> None:
        if isinstance(self.app, Memtui) and hasattr(self.app, "main"):
            self.app.redraw()


def launch(project: Project, theme: str | None, greeting: str) -> int:
    app = Memtui(project, greeting)
    if theme:
        if theme not in app.available_themes:
            raise Refused(
                f"no theme is called {theme}.{did_you_mean(theme, list(app.available_themes))}"
            )
        app.theme = theme
    sys.setswitchinterval(0.001)  # A key shouldn't wait long for a background thread.
    app.run()
    return app.return_code or 0
