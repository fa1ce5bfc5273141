"""Dialogs for going through many things in turn. They keep one size, so that nothing jumps."""

from collections.abc import Sequence

from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Label

from memtui.model import Values
from memtui.report import Line
from memtui.tui.widgets.controls import TextBox
from memtui.tui.widgets.dialogs import FRAME_ROWS, ConfirmDialog, Dialog
from memtui.tui.widgets.text_field import TextField

CARD_WIDTH = 92
CARD_HEIGHT = 24  # With its frame.


class CardDialog(ConfirmDialog):
    """One thing to decide about. It ends with whichever of `keys` is pressed."""

    ESCAPE_LABEL = "leave"

    def controls_width(self) -> int:
        return CARD_WIDTH

    def choose_text_height(self, box_width: int) -> int:
        return max(0, min(CARD_HEIGHT, self.app.size.height) - FRAME_ROWS)


class EditDialog(Dialog):
    """A memory's text, and its description if it has one. It ends with all of its form's values."""

    DEFAULT_CSS = f"""
    EditDialog #dialog {{ height: {CARD_HEIGHT}; }}
    EditDialog Label {{ color: $foreground 60%; }}
    EditDialog TextArea {{ height: 1fr; padding: 0; background: $surface; }}
    EditDialog TextArea {{ scrollbar-size-vertical: 1; }}
    """
    AUTO_FOCUS = "TextArea"
    BINDINGS = [Binding("ctrl+s", "finish", priority=True)]

    def __init__(self, title: str, values: Values, intro: Sequence[Line]) -> None:
        keys = {"ctrl+s": "take it", "escape": "back"}
        if "description" in values:
            keys = {"tab": "other field", **keys}
        super().__init__(title, intro, keys)
        self._values = dict(values)

    def prepare_controls(self) -> list[Widget]:
        body = str(self._values["body"])
        editor = TextBox("text", lambda text: self._set("body", text), body, "", is_markdown=True)
        if "description" not in self._values:
            return [editor]
        description = str(self._values["description"])
        field = TextField("description", lambda text: self._set("description", text), description)
        return [Label("Description"), field, editor]

    def controls_width(self) -> int:
        return CARD_WIDTH

    def _set(self, key: str, text: str) -> None:
        self._values[key] = text

    def action_finish(self) -> None:
        self.action_answer(self._values)
