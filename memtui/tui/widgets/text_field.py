"""A one-line field. It reports an edit at once, so that one frame shows key and result."""

from collections.abc import Callable

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Input

from memtui.tui.widgets.masking import Mask, without_controls

Typed = Callable[[str], object]


class TextField(Input):
    def __init__(self, id: str, typed: Typed, value: str = "", hint: str = "") -> None:
        self._typed, self._mask = typed, Mask(value)
        super().__init__(self._mask.shown, hint, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False  # A blink would wake an idle app.
        self.disable_messages(Input.Changed)  # `typed` has told of it already.

    @property
    def text(self) -> str:
        return self._mask.restore(self.value)

    def fill(self, text: str) -> None:
        self._mask = Mask(text)
        self.value = self._mask.shown
        self.cursor_position = len(self.value)

    @property
    def content_width(self) -> int:
        # In steps, since each new width lays the whole screen out again.
        return max(self.size.width, super().content_width // 32 * 32 + 32)

    def watch_value(self, old: str, new: str) -> None:
        if old != new and self.is_mounted:
            self._typed(self.text)

    def on_paste(self, event: events.Paste) -> None:
        event.text = without_controls(event.text).strip("\n").replace("\n", " ")

    def render_lines(self, crop: Region) -> list[Strip]:
        return super().render_lines(crop) if self.is_running else blank_lines(crop)


def blank_lines(crop: Region) -> list[Strip]:
    """A removed field has lost its styles, but is drawn until the screen is next laid out."""
    return [Strip.blank(crop.width)] * crop.height
