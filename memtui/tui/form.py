"""A form, built from the fields that the agent gives."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, TextArea
from textual.widgets.text_area import Edit, EditResult

from memtui.model import Field, Values
from memtui.report import Line, say
from memtui.tui.masking import Mask, without_controls
from memtui.tui.path_box import TextField
from memtui.tui.widgets import Bar, Lines

Edited = Callable[[str, str | bool], None]


class Selector(Bar, can_focus=True):
    """A flag, or one of a few words."""

    BINDINGS = [Binding("space,enter,right", "step(1)"), Binding("left", "step(-1)")]

    def __init__(self, field: Field, value: str | bool, edited: Edited) -> None:
        super().__init__(id=field.key)
        self._edited = edited
        self._options: Sequence[str | bool] = field.choices or (False, True)
        self._show(self._options.index(value))

    def _show(self, at: int) -> None:
        self._at = at
        if self._options == (False, True):
            return self.show((say("[x] yes" if at else "[ ] no", "bold"), "step(1)"))
        labels = [str(option or "none") for option in self._options]
        return self.show(
            *(
                (
                    say(f"[{label}]", "chosen") if n == at else say(f" {label} ", "dim"),
                    f"step({n - at})",
                )
                for n, label in enumerate(labels)
            )
        )

    def action_step(self, places: int) -> None:
        self._show((self._at + places) % len(self._options))
        self._edited(self.id or "", self._options[self._at])


class TextBox(TextArea):
    def __init__(self, field: Field, text: str, typed: Callable[[str], None]) -> None:
        super().__init__(text, id=field.key, placeholder=field.hint or field.label, compact=True)
        self.cursor_blink = self.highlight_cursor_line = False
        self._typed = typed

    def edit(self, edit: Edit) -> EditResult:
        result = super().edit(edit)
        self._typed(self.text)  # At once, so that one frame shows the key and its result.
        return result

    def on_text_area_changed(self) -> None:
        self._typed(self.text)  # An undo doesn't pass through `edit`.

    def on_paste(self, event: events.Paste) -> None:
        event.text = without_controls(event.text)

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.screen.focus_previous("FormPane *")
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not select and self.id != "body" and self.cursor_at_last_line:
            self.screen.focus_next("FormPane *")
        else:
            super().action_cursor_down(select)


class FormPane(VerticalScroll, can_focus=False, inherit_bindings=False):
    BINDINGS = [Binding("tab,down", "step(1)"), Binding("shift+tab,up", "step(-1)")]

    def __init__(self, fields: Sequence[Field], values: Values, edited: Edited) -> None:
        super().__init__(id="form", classes="pane")
        self._fields, self._values, self._edited = fields, values, edited
        self._masks = {field.key: Mask(str(values[field.key])) for field in fields}
        self.status = Lines(id="status")
        self.status.can_focus = False

    def compose(self) -> ComposeResult:
        yield self.status
        for field in self._fields:
            if field.kind == "body":
                yield self._control(field)
                continue
            label = Bar(classes="label")
            label.show((say(field.label, "dim"), ""))
            yield Horizontal(label, self._control(field), classes=field.kind)

    def _control(self, field: Field) -> Widget:
        text = self._masks[field.key].shown
        if field.kind in ("flag", "choice"):
            return Selector(field, self._values[field.key], self._edited)
        if field.kind == "text":
            return TextField(field.key, partial(self._typed, field.key), text, field.hint)
        box = TextBox(field, text, partial(self._typed, field.key))
        if field.kind == "lines":
            box.move_cursor(box.document.end)
        return box

    def go_to(self, key: str, line: int = 0) -> None:
        keys = [field.key for field in self._fields]
        control = self.query_one(f"#{key if key in keys else keys[-1]}")
        control.focus()
        if line and isinstance(control, TextArea):
            control.move_cursor((line - 1, 0), center=True)

    def counters(self, values: Values) -> Line:
        """How near each field with a limit is to it."""
        line: Line = []
        for field in self._fields:
            used = len(str(values[field.key]).strip())
            if field.limit and (field.kind == "body" or used > field.limit):
                text = f" · {field.label.lower()} {used:,} of {field.limit:,} characters"
                line.append((text, "bad" if used > field.limit else "dim"))
        return line

    def action_step(self, direction: int) -> None:
        (self.screen.focus_next if direction > 0 else self.screen.focus_previous)("FormPane *")

    def _typed(self, key: str, text: str) -> None:
        self._edited(key, self._masks[key].restore(text))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_step(1)
