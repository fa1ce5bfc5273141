"""Dialogs: text to read or confirm, a line to type, and a search."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from memtui.report import Group, Line, count_cells, make_line
from memtui.text.display import width
from memtui.tui import render
from memtui.tui.messages import KeyChosen
from memtui.tui.widgets.bars import KeyHints, make_hint_pieces, total_width
from memtui.tui.widgets.borders import set_pane_title
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.row_list import RowList
from memtui.tui.widgets.text_field import TextField

MIN_WIDTH = 44
MAX_WIDTH = 104
FRAME_COLUMNS = 4  # For the border and the padding.
FRAME_ROWS = 3  # For the border and the keys.
CONTROL_ROWS = 7  # What a long text leaves for the controls below it.
SCROLL_BAR_WIDTH = 1
LEAST_MARGIN = 6  # A thinner sliver of the panes beside a dialog would look like stray borders.
MAX_MEASURED_LINES = 500
FIND_WIDTH = 90


class Dialog(ModalScreen[Any]):
    """A box over the screen, with a title, some text, any controls, and a footer of keys.

    It ends with the key, the text or the item that was chosen, or with None on Esc.
    """

    SCOPED_CSS = False
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    #dialog {
        height: auto;
        max-height: 100%;
        padding: 0 1;
        background: $background;
        border: round $primary;
        border-title-color: $text-primary;
        border-title-style: bold;
    }
    #dialog Input { background: $surface; margin-bottom: 1; }
    FindDialog #dialog { height: 80%; }
    FindDialog RowList { height: 1fr; }
    """
    BINDINGS = [Binding("escape", "answer")]

    def __init__(self, title: str, lines: Sequence[Line], keys: Mapping[str, str]) -> None:
        super().__init__()
        self._heading = title
        self._hints = list(keys.items())
        self._lines = lines
        self._box = Vertical(id="dialog")
        self._text = Lines(lines)

    def prepare_controls(self) -> list[Widget]:
        """Return the widgets that stand between the text and the keys, ready to be shown."""
        return []

    def controls_width(self) -> int:
        """Return how many columns the controls need."""
        return 0

    def compose(self) -> ComposeResult:
        controls = self.prepare_controls()
        self._text.can_focus = not controls
        footer = KeyHints()
        footer.hints = self._hints
        set_pane_title(self._box, self._heading)
        self._fit_to_content()
        with self._box:
            yield self._text
            yield from controls
            yield footer

    def on_resize(self) -> None:
        self._fit_to_content()

    def _fit_to_content(self) -> None:
        """Make the box as wide and as high as its content, within the window."""
        box_width = self._choose_box_width()
        self._box.styles.width = box_width
        self._text.styles.height = self.choose_text_height(box_width)

    def _choose_box_width(self) -> int:
        """Return the width that the text, the controls, the title and the keys need, in bounds."""
        widths = [count_cells(line) + SCROLL_BAR_WIDTH for line in self._lines[:MAX_MEASURED_LINES]]
        widths.append(self.controls_width())
        widths.append(width(self._heading) + 2)  # With a space at each side.
        widths.append(total_width(make_hint_pieces(self._hints)))
        box_width = max(max(widths) + FRAME_COLUMNS, MIN_WIDTH)
        box_width = min(box_width, MAX_WIDTH)
        window_width = self.app.size.width
        if window_width - box_width < LEAST_MARGIN:
            return window_width
        return box_width

    def choose_text_height(self, box_width: int) -> int:
        """Return the rows that the wrapped text needs, or as many as the window leaves for it."""
        room = self.app.size.height - FRAME_ROWS
        has_controls = not self._text.can_focus  # `compose` lets it focus only if there are none.
        if has_controls:
            room -= CONTROL_ROWS
        room = max(0, room)
        text_width = box_width - FRAME_COLUMNS - SCROLL_BAR_WIDTH
        needed = len(render.wrap_lines(self._lines[:room], text_width))
        if self._lines:
            needed += 1  # A blank row below the text.
        return min(needed, room)

    def on_key_chosen(self, event: KeyChosen) -> None:
        """Press the key whose hint was clicked."""
        event.stop()
        self.app.simulate_key(event.key)

    def action_answer(self, answer: object = None) -> None:
        """Close the dialog with this answer, unless it is closed already."""
        if self.is_current:
            self.dismiss(answer)


class ConfirmDialog(Dialog):
    """Text to read. It ends with whichever of `keys` is pressed; with none, it can only close."""

    ESCAPE_LABEL = "back"

    def __init__(self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None) -> None:
        self._answers = keys or {}
        escape_label = self.ESCAPE_LABEL if keys else "close"
        super().__init__(title, lines, {**self._answers, "escape": escape_label})

    def on_key(self, event: events.Key) -> None:
        """Close the dialog if the key is one of its answers."""
        key = event.key
        if key == "ctrl+s" and key not in self._answers:
            key = "enter"  # The key that saves a form also confirms its diff.
        if key in self._answers:
            event.stop()
            self.action_answer(key)


class WaitDialog(ConfirmDialog):
    """A notice that slow work is under way, from which the user can go back or quit."""

    def __init__(self) -> None:
        super().__init__(
            title="Working",
            lines=[make_line("This takes a moment in a large project.")],
            keys={"q": "quit"},
        )


class AskDialog(Dialog):
    """A question with one line to type. It ends with that text, stripped."""

    def __init__(self, title: str, intro: Sequence[Line], value: str) -> None:
        super().__init__(title, intro, {"enter": "go on", "escape": "back"})
        self._field = TextField("answer-field", on_edit=lambda text: None, value=value)

    def prepare_controls(self) -> list[Widget]:
        return [self._field]

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Answer, unless nothing is typed. Only Esc goes back."""
        if self._field.text.strip():
            self.action_answer(self._field.text.strip())


class FindDialog(Dialog):
    """A search field, over a list of what `look` finds for its text. It ends with the chosen item.

    With `can_mark`, two more keys end it with a list: of all the items, or of the cursor's group.
    """

    BINDINGS = [
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("pagedown", "step(12)"),
        Binding("pageup", "step(-12)"),
        Binding("ctrl+a", "mark(True)", priority=True),
        Binding("ctrl+g", "mark(False)", priority=True),
    ]

    def __init__(
        self,
        title: str,
        hint: str,
        look: Callable[[str], list[Group]],
        value: str,
        can_mark: bool,
        intro: Sequence[Line],
    ) -> None:
        keys = {"↑↓": "choose", "enter": "go on"}
        if can_mark:
            keys["ctrl+a"] = "mark all"
            keys["ctrl+g"] = "mark this group"
        keys["escape"] = "back"
        super().__init__(title, intro, keys)
        self._search = look
        self._can_mark = can_mark
        self._list = RowList()
        self._list.can_focus = False
        self._field = TextField(id="query", on_edit=self._show_results, value=value, hint=hint)
        self._show_results(value)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Whether a bound action is enabled. Where nothing can be marked, marking isn't."""
        return action != "mark" or self._can_mark

    def action_mark(self, everything: bool) -> None:
        """Close the dialog with a list of all the items, or only those of the cursor's group."""
        items: list[Any] = []
        for group in self._list.groups:
            if everything or self._list.current_item in group.items:
                items += group.items
        self.action_answer(items)

    def prepare_controls(self) -> list[Widget]:
        return [self._field, self._list]

    def controls_width(self) -> int:
        """Return a fixed width: what is found changes with each key, and the size mustn't."""
        return FIND_WIDTH

    def _show_results(self, query: str) -> None:
        """Fill the list with what is found for a query, and put the cursor at its top."""
        empty_text = []
        if query.strip():
            empty_text.append(make_line("Nothing matches.", "dim"))
        self._list.show(self._search(query), empty_text, keep=False)

    def action_step(self, rows: int) -> None:
        self._list.action_step(rows)

    def on_input_submitted(self) -> None:
        """Answer with the cursor's item, unless there is none. Only Esc goes back."""
        if self._list.current_item is not None:
            self.action_answer(self._list.current_item)

    def on_row_list_chosen(self) -> None:
        self.action_answer(self._list.current_item)
