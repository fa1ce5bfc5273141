"""Dialogs: a sheet to read or confirm, a list to pick from, and a line to type."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from memtui.formats.text import inert
from memtui.report import Line
from memtui.report.rows import plain
from memtui.tui import paint
from memtui.tui.widgets import Bar, Lines, RowList


class _Dialog(ModalScreen[str]):
    """It ends with the key or the text that was chosen, or with an empty string on Esc."""

    BINDINGS = [Binding("escape", "answer('')")]

    def __init__(self, title: str, lines: Sequence[Line], keys: Mapping[str, str]) -> None:
        super().__init__()
        self.heading, self.lines, self.keys = title, lines, keys

    def control(self) -> Widget | None:
        return None

    def compose(self) -> ComposeResult:
        control = self.control()
        with Vertical(id="dialog") as box:
            box.border_title = Content(inert(self.heading))
            text = Lines(self.lines)
            text.can_focus = control is None
            width = min(100, self.app.size.width - 2) - 5
            room = self.app.size.height - (10 if control is not None else 4)
            text.styles.height = max(0, min(len(paint.wrapped(self.lines, width)[0]), room))
            yield text
            if control is not None:
                yield control
            bar = Bar(id="answers")
            bar.show(*(self._hint(key, label) for key, label in self.keys.items()))
            yield bar

    def _hint(self, key: str, label: str) -> tuple[Line, str]:
        action = "screen.answer('')" if key == "esc" else f"screen.press('{key}')"
        return [(key, "head"), (f" {label}   ", "")], action

    def action_press(self, key: str) -> None:
        self.app.simulate_key(key)

    def action_answer(self, answer: str) -> None:
        if self.is_current:
            self.dismiss(answer)


class Sheet(_Dialog):
    def __init__(
        self, title: str, lines: Sequence[Line], keys: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(
            title, lines, {**keys, "esc": "back"} if keys else {"↑↓": "scroll", "esc": "close"}
        )

    def on_key(self, event: events.Key) -> None:
        # The key that saves a form also confirms its diff.
        key = "enter" if event.key in ("ctrl+s", "y") and "enter" in self.keys else event.key
        if key in self.keys or (key in ("q", "question_mark") and "↑↓" in self.keys):
            event.stop()
            self.action_answer(key if key in self.keys else "")


class Pick(_Dialog):
    def __init__(
        self, title: str, options: Mapping[str, Line], intro: Sequence[Line] = (), chosen: str = ""
    ) -> None:
        super().__init__(title, intro, {"enter": "choose", "esc": "back"})
        self._list = RowList()
        self._list.styles.height = min(len(options), 12)
        rows = [plain([(" ", ""), *line], key) for key, line in options.items()]
        self._list.show(rows, chosen)

    def control(self) -> Widget:
        return self._list

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        self.action_answer(str(self._list.rows[self._list.cursor].key))


class Ask(_Dialog):
    def __init__(self, title: str, intro: Sequence[Line]) -> None:
        super().__init__(title, intro, {"enter": "go on", "esc": "back"})

    def control(self) -> Widget:
        return Input(compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_answer(event.value.strip())
