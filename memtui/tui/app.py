"""The app: it sets the theme, and hands keys on in the order of typing."""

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
from memtui.tui.controller import Controller
from memtui.tui.screen import MainScreen
from memtui.tui.type_ahead import TypeAhead

# A garbage collection takes longer than a key, so they are made rare.
ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


class Memtui(App[None], inherit_bindings=False):
    """The full-screen app: one main screen, and the controller that runs actions on it."""

    TITLE = "memtui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [Binding("ctrl+q", "quit", priority=True)]

    def __init__(self, project: Project, greeting: str = "", theme: str = "") -> None:
        super().__init__()
        self.animation_level = "none"
        self.controller = Controller(self, Workspace(project, defers_skills=True))
        self.main = self.controller.screen
        self.type_ahead = TypeAhead(self, self._deliver, is_busy=lambda: self.controller.is_busy)
        self._greeting = greeting
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self._set_first_theme(theme or os.environ.get("TEXTUAL_THEME") or themes.DARK.name)

    def _set_first_theme(self, name: str) -> None:
        """Set the theme that the app starts with. Raises `Refused` if no theme has that name."""
        if name not in self.available_themes:
            hint = did_you_mean(name, list(self.available_themes))
            raise Refused(f"no theme is called {name}.{hint}")
        if self.available_themes[name] is themes.DARK:
            # Assigning to `self.theme` would parse all CSS twice, and slow the usual start.
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())
        else:
            self.theme = name

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.DEFAULT_MEMORY_COLOURS

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        """Turn garbage collection back on, and start the work that the first frame put off."""
        gc.freeze()
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
        gc.enable()
        self.main.run_worker(self.controller.finish_starting(self._greeting))

    async def on_event(self, event: events.Event) -> None:
        """Queue keys and pastes from the terminal, and leave all other events to Textual."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.type_ahead.add(event)
        else:
            await super().on_event(event)

    async def _deliver(self, event: events.Key | events.Paste) -> None:
        """Clear the last message, and let Textual handle a key whose turn has come."""
        self.main.hide_message()
        await super().on_event(event)

    async def action_quit(self) -> None:
        """Quit as `q` does, or at once if an action or its dialog is open. A draft is kept."""
        if self.controller.is_busy:
            self.exit()
        else:
            self.controller.run_key("q")
