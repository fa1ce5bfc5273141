"""A one-line field. It reports an edit at once, so that one frame shows key and result."""

from collections.abc import Callable

from rich.cells import cell_len
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Input

from memtui.tui.widgets.masking import Mask, clean_pasted_text

EditHandler = Callable[[str], object]  # It is called with a control's new value.

_WIDTH_STEP = 32


class TextField(Input):
    """A one-line input that masks unsafe characters, and calls `on_edit` with each new text."""

    def __init__(self, id: str, on_edit: EditHandler, value: str = "", hint: str = "") -> None:
        self._report_edit = on_edit
        self._mask = Mask(value)
        super().__init__(self._mask.shown, hint, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False  # A blink would wake an idle app.
        self.disable_messages(Input.Changed)  # `on_edit` has told of it already.

    @property
    def text(self) -> str:
        """What the field holds, with the masked characters put back."""
        return self._mask.restore(self.value)

    def fill(self, text: str) -> None:
        """Replace the field's text, and put the cursor at its end."""
        self._mask = Mask(text)
        self.value = self._mask.shown
        self.cursor_position = len(self.value)

    @property
    def content_width(self) -> int:
        """The width to scroll over. It grows in steps, as each new width lays out the screen."""
        steps = super().content_width // _WIDTH_STEP + 1
        return max(self.size.width, steps * _WIDTH_STEP)

    def watch_value(self, old: str, new: str) -> None:
        if old != new and self.is_mounted:
            self._report_edit(self.text)

    def on_focus(self) -> None:
        # A click that brings the focus must first place the cursor, in the text as it is shown.
        self.call_after_refresh(self._scroll_to_cursor)

    def on_resize(self) -> None:
        if self.has_focus:
            self.call_after_refresh(self._scroll_to_cursor)

    def _scroll_to_cursor(self) -> None:
        """Bring the cursor into sight. Textual does so only once the cursor has moved."""
        column = cell_len(self.value[: self.cursor_position])
        self.scroll_to_region(Region(column, 0, 1, 1), force=True, animate=False, immediate=True)

    def on_paste(self, event: events.Paste) -> None:
        """Make the pasted text one safe line, before Textual inserts it."""
        event.text = clean_pasted_text(event.text).strip("\n").replace("\n", " ")

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self.is_running:
            return render_removed_field(crop)
        return super().render_lines(crop)


def render_removed_field(crop: Region) -> list[Strip]:
    """Return blank lines to draw in the place of a field that has been removed.

    Such a field has lost its styles, but is drawn until the screen is next laid out.
    """
    return [Strip.blank(crop.width)] * crop.height
