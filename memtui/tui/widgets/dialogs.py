"""Dialogs: text to read or confirm, a list to pick from, a line to type, and a search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from memtui.report import Group, Line, say
from memtui.tui import render
from memtui.tui.messages import KeyChosen
from memtui.tui.widgets.bars import Keys
from memtui.tui.widgets.canvas import entitle
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.row_list import RowList
from memtui.tui.widgets.text_field import TextField

WIDTH = 120


class Dialog(ModalScreen[Any]):
    """It ends with the key, the text or the item that was chosen, or with None on Esc."""

    SCOPED_CSS = False
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    #dialog {
        max-width: 100%;
        height: auto;
        max-height: 100%;
        padding: 0 1;
        background: $background;
        border: round $primary;
        border-title-color: $text-primary;
        border-title-style: bold;
    }
    #dialog Input { background: $surface; margin-bottom: 1; }
    PickDialog RowList { margin-bottom: 1; }
    FindDialog #dialog { height: 85%; }
    FindDialog RowList { height: 1fr; }
    """
    BINDINGS = [Binding("escape", "answer")]

    def __init__(self, title: str, lines: Sequence[Line], keys: Mapping[str, str]) -> None:
        super().__init__()
        self.heading, self.lines, self.keys = title, lines, keys

    def controls(self) -> Iterator[Widget]:
        return iter(())

    def compose(self) -> ComposeResult:
        controls = list(self.controls())
        with Vertical(id="dialog") as box:
            entitle(box, self.heading)
            box.styles.width = WIDTH
            text = Lines(self.lines, focusable=not controls)
            width = min(WIDTH, self.app.size.width) - 5
            room = self.app.size.height - (10 if controls else 3)
            rows = len(render.wrapped(self.lines[: max(0, room)], width))
            text.styles.height = max(0, min(rows + bool(self.lines), room))
            yield text
            yield from controls
            keys = Keys()
            keys.hints = list(self.keys.items())
            yield keys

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
        # The key that saves a form also confirms its diff.
        key = "enter" if event.key in ("ctrl+s", "y") and "enter" in self._answers else event.key
        if key in self._answers or (key in ("q", "question_mark") and not self._answers):
            event.stop()
            self.action_answer(key if key in self._answers else None)


class WaitDialog(ConfirmDialog):
    def __init__(self) -> None:
        super().__init__("Working", [say("This takes a moment in a large project.")], {"q": "quit"})


class PickDialog(Dialog):
    def __init__(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line], chosen: str
    ) -> None:
        super().__init__(title, intro, {"enter": "choose", "escape": "back"})
        self._list = RowList()
        self._list.styles.height = min(len(options), 14)
        self._list.show([Group("", list(options), lambda key, width: options[key])])
        self._list.select(lambda key: key == chosen)

    def controls(self) -> Iterator[Widget]:
        yield self._list

    def on_row_list_chosen(self) -> None:
        self.action_answer(self._list.current)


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
        self, title: str, hint: str, look: Callable[[str], list[Group]], value: str, can_mark: bool
    ) -> None:
        keys = {"↑↓": "choose", "enter": "go on"}
        keys |= {"ctrl+a": "mark all", "ctrl+g": "mark this group"} if can_mark else {}
        super().__init__(title, (), keys | {"escape": "back"})
        self._look, self._list = look, RowList()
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

    def _typed(self, text: str) -> None:
        empty = [say("Nothing matches.", "dim")] if text.strip() else []
        self._list.show(self._look(text), empty, keep=False)

    def action_step(self, rows: int) -> None:
        self._list.action_step(rows)

    def on_input_submitted(self) -> None:
        self.action_answer(self._list.current)

    def on_row_list_chosen(self) -> None:
        self.action_answer(self._list.current)
