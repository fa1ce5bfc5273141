"""Dialogs: text to read or confirm, a line to type, and a search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from memtui.report import Group, Line, cells, say
from memtui.text.display import width
from memtui.tui import render
from memtui.tui.messages import KeyChosen
from memtui.tui.widgets.bars import Keys, hint_pieces, length
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.row_list import RowList
from memtui.tui.widgets.text_field import TextField

LEAST_WIDTH = 44
MOST_WIDTH = 104
FRAME = 4  # Columns of border and padding.


class Dialog(ModalScreen[Any]):
    """It ends with the key, the text or the item that was chosen, or with None on Esc."""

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
        self.heading = title
        self.keys = keys
        self._lines = lines
        self._box = Vertical(id="dialog")
        self._text = Lines(lines)

    def controls(self) -> Iterator[Widget]:
        return iter(())

    def controls_width(self) -> int:
        return 0

    def compose(self) -> ComposeResult:
        controls = list(self.controls())
        self._text.can_focus = not controls
        keys = Keys()
        keys.hints = list(self.keys.items())
        entitle(self._box, self.heading)
        self._fit()
        with self._box:
            yield self._text
            yield from controls
            yield keys

    def on_resize(self) -> None:
        self._fit()

    def _fit(self) -> None:
        """As wide and as high as its content, within the window."""
        columns, rows = self.app.size
        widths = [cells(line) + 1 for line in self._lines[:500]]
        widths += [self.controls_width(), width(self.heading) + 2]
        widths.append(length(hint_pieces(list(self.keys.items()))))
        total = min(max(max(widths) + FRAME, LEAST_WIDTH), MOST_WIDTH, columns)
        if columns - total < 6:  # A sliver of the panes beside it would look like stray borders.
            total = columns
        self._box.styles.width = total
        room = max(0, rows - (3 if self._text.can_focus else 10))
        needed = len(render.wrapped(self._lines[:room], total - FRAME - 1))
        self._text.styles.height = min(needed + bool(self._lines), room)

    def on_key_chosen(self, event: KeyChosen) -> None:
        event.stop()
        self.app.simulate_key(event.key)

    def action_answer(self, answer: object = None) -> None:
        if self.is_current:
            self.dismiss(answer)


class ConfirmDialog(Dialog):
    def __init__(self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None) -> None:
        self._answers = keys or {}
        super().__init__(title, lines, {**self._answers, "escape": "back" if keys else "close"})

    def on_key(self, event: events.Key) -> None:
        key = event.key
        if key == "ctrl+s" and key not in self._answers:
            key = "enter"  # The key that saves a form also confirms its diff.
        if key in self._answers:
            event.stop()
            self.action_answer(key)


class WaitDialog(ConfirmDialog):
    def __init__(self) -> None:
        super().__init__("Working", [say("This takes a moment in a large project.")], {"q": "quit"})


class AskDialog(Dialog):
    def __init__(self, title: str, intro: Sequence[Line], value: str) -> None:
        super().__init__(title, intro, {"enter": "go on", "escape": "back"})
        self._field = TextField("answer-field", lambda text: None, value)

    def controls(self) -> Iterator[Widget]:
        yield self._field

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_answer(self._field.text.strip())


class FindDialog(Dialog):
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
            keys |= {"ctrl+a": "mark all", "ctrl+g": "mark this group"}
        super().__init__(title, intro, keys | {"escape": "back"})
        self._look = look
        self._list = RowList()
        self._list.can_focus = False
        self._field = TextField("query", self._typed, value, hint)
        self._typed(value)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "mark" or "ctrl+a" in self.keys

    def action_mark(self, everything: bool) -> None:
        groups = (g for g in self._list.groups if everything or self._list.current in g.items)
        self.action_answer([item for group in groups for item in group.items])

    def controls(self) -> Iterator[Widget]:
        yield self._field
        yield self._list

    def controls_width(self) -> int:
        return 90  # What it finds changes with each key, and its size mustn't.

    def _typed(self, text: str) -> None:
        empty = [say("Nothing matches.", "dim")] if text.strip() else []
        self._list.show(self._look(text), empty, keep=False)

    def action_step(self, rows: int) -> None:
        self._list.action_step(rows)

    def on_input_submitted(self) -> None:
        self.action_answer(self._list.current)

    def on_row_list_chosen(self) -> None:
        self.action_answer(self._list.current)
