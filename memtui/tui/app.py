"""The app: its theme, and its keys in the order of typing."""

import gc
import os

from textual import events
from textual.app import App
from textual.binding import Binding

from memtui.model import Refused
from memtui.store.project import Project
from memtui.store.workspace import Workspace
from memtui.text.words import did_you_mean
from memtui.tui import themes
from memtui.tui.screen import MainScreen
from memtui.tui.type_ahead import TypeAhead


class Memtui(App[None], inherit_bindings=False):
    TITLE = "memtui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("ctrl+q", "quit", priority=True)]

    def __init__(self, project: Project, greeting: str = "", theme: str = "") -> None:
        super().__init__()
        self.animation_level = "none"
        self.main, self._greeting = MainScreen(Workspace(project)), greeting
        self.type_ahead = TypeAhead(self, self._deliver, lambda: self.main.busy)
        for own in (themes.DARK, themes.LIGHT):
            self.register_theme(own)
        theme = theme or os.environ.get("TEXTUAL_THEME") or themes.DARK.name
        if theme not in self.available_themes:
            hint = did_you_mean(theme, list(self.available_themes))
            raise Refused(f"no theme is called {theme}.{hint}")
        if self.available_themes[theme] is themes.DARK:  # Setting it would parse all CSS twice.
            self.set_reactive(App.theme, theme)
            self.stylesheet.set_variables(self.get_css_variables())
        else:
            self.theme = theme

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.MEMORY_COLOURS

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        gc.freeze()
        gc.set_threshold(20_000)  # A collection takes longer than a key, so they are made rare.
        gc.enable()
        self.main.run_worker(self.main.begin(self._greeting))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.type_ahead.add(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: events.Key | events.Paste) -> None:
        self.main.tell("")
        await super().on_event(event)

    async def action_quit(self) -> None:
        """In a dialog it quits at once. A draft is kept either way."""
        if self.main.busy:
            self.exit()
        else:
            self.main.act("q")
