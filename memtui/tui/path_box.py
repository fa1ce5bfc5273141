"""The boxes at the top: a path with completion, and the box for finding or trying a glob."""

import time
from collections.abc import Callable, Sequence

from textual import events
from textual.binding import Binding
from textual.widgets import Input

from memtui.report import say
from memtui.tui.background import Background
from memtui.tui.masking import Mask, without_controls
from memtui.tui.widgets import Lines

SHOWN = 5
AFTER_SECONDS = 0.03  # The verdicts are drawn before the search for completions starts.


class TextField(Input):
    """It reports an edit at once and not by a message, so that one frame shows key and result."""

    def __init__(
        self, id: str, typed: Callable[[str], None], value: str = "", hint: str = ""
    ) -> None:
        self._typed = typed
        super().__init__(value, hint, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False  # A blink would wake an idle app.

    @property
    def content_width(self) -> int:
        # In steps, since each new width lays the whole screen out again.
        return max(self.size.width, super().content_width // 32 * 32 + 32)

    def watch_value(self, old: str, new: str) -> None:
        if old != new and self.is_mounted:
            self._typed(new)

    def on_paste(self, event: events.Paste) -> None:
        event.text = without_controls(event.text).strip("\n").replace("\n", " ")


class PathBox(TextField):
    BINDINGS = [
        Binding("down", "highlight(1)"),
        Binding("up", "highlight(-1)"),
        Binding("tab", "complete"),
    ]

    def __init__(self, typed: Callable[[str], None]) -> None:
        super().__init__("path", lambda text: typed(self._mask.restore(text)))
        self.menu = Lines(id="completions")
        self.menu.can_focus = False
        self._paths: list[str] = []
        self._at = -1
        self._mask = Mask("")

    @property
    def path(self) -> str:
        return self._mask.restore(self.value)

    def look_up(self, paths: Sequence[str], background: Background) -> None:
        typed = self.path

        def is_wanted() -> bool:
            return typed == self.path

        def completions() -> list[str]:
            from memtui.store.search import complete

            time.sleep(AFTER_SECONDS)
            return complete(paths, typed, SHOWN, is_wanted)

        def offer(found: list[str]) -> None:
            if is_wanted():
                self.offer([] if typed in found else found)

        if typed and paths:
            background.run("complete", completions, offer)
        else:
            offer([])

    def offer(self, paths: list[str]) -> None:
        self._paths, self._at = paths if self.has_focus else [], -1
        self._draw()

    def _draw(self) -> None:
        self.menu.set_class(bool(self._paths), "open")
        if self._paths:
            self.menu.styles.height = len(self._paths)
        rows = [
            say(("▸ " if at == self._at else "  ") + path) for at, path in enumerate(self._paths)
        ]
        self.menu.show(rows, marked=self._at if self._at >= 0 else None)

    async def action_highlight(self, step: int) -> None:
        if self._paths:
            self._at = (
                (self._at + step) % len(self._paths)
                if self._at >= 0 or step > 0
                else len(self._paths) - 1
            )
            self._draw()
        else:
            await self.run_action(f"app.step({step})")

    async def action_complete(self) -> None:
        if not self._paths:
            await self.run_action("app.back")
            return
        self._mask = Mask(self._paths[max(0, self._at)])
        self.value = self._mask.shown
        self.cursor_position = len(self.value)
        self.offer([])

    async def action_submit(self) -> None:
        await (self.action_complete() if self._at >= 0 else super().action_submit())

    def on_blur(self) -> None:
        self.offer([])


class Prompt(TextField):
    BINDINGS = [Binding("down", "app.step(1)"), Binding("up", "app.step(-1)")]
