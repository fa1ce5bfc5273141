"""A form's larger controls: an editor, the counts beside patterns, and a selector."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from memtui.report import say
from memtui.report.highlight import fenced_lines, highlighted
from memtui.text.words import plural
from memtui.tui import render
from memtui.tui.widgets.canvas import Bar, Canvas, Piece, Row
from memtui.tui.widgets.masking import Mask, without_controls
from memtui.tui.widgets.text_field import Typed, blank_lines


class TextBox(TextArea):
    """With `is_markdown`, it has line numbers and colours."""

    def __init__(self, id: str, typed: Typed, text: str, hint: str, is_markdown: bool) -> None:
        self._typed, self._mask, self._is_markdown = typed, Mask(text), is_markdown
        self._fenced = fenced_lines(text.split("\n"))
        self._reported = shown = self._mask.shown
        super().__init__(
            shown, id=id, placeholder=hint, compact=True, show_line_numbers=is_markdown
        )
        self.soft_wrap = is_markdown  # A pattern keeps to its line, beside its count.
        self.cursor_blink = self.highlight_cursor_line = False

    def validate_virtual_size(self, size: Size) -> Size:
        # Each new width lays the whole screen out again, so it stays as it is while the text fits.
        return size if self.soft_wrap else size.with_width(max(size.width, self.size.width))

    def get_line(self, line_index: int) -> Text:
        text, styles = super().get_line(line_index), render.palette(self.app)
        parts = highlighted(text.plain, line_index in self._fenced or not self._is_markdown)
        start = 0
        for part, role in parts:
            text.stylize(styles[role], start, start := start + len(part))
        return text

    def edit(self, edit: Edit) -> EditResult:
        result = super().edit(edit)
        self.on_text_area_changed()  # Textual's own message comes a frame later.
        return result

    def on_text_area_changed(self) -> None:
        if (text := self.text) != self._reported:
            self._reported, self._fenced = text, fenced_lines(self.document.lines)
            self._typed(self._mask.restore(text))

    def on_paste(self, event: events.Paste) -> None:
        event.text = without_controls(event.text)

    def render_lines(self, crop: Region) -> list[Strip]:
        return super().render_lines(crop) if self.is_running else blank_lines(crop)

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.screen.focus_previous("FormPane *")
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not (select or self._is_markdown) and self.cursor_at_last_line:
            self.screen.focus_next("FormPane *")
        else:
            super().action_cursor_down(select)


class PatternCounts(Canvas):
    """Beside each line of the patterns, the number of files that it matches."""

    def __init__(self, patterns: TextBox) -> None:
        super().__init__()
        self._patterns = patterns
        self._counts: Mapping[str, int] = {}

    def on_mount(self) -> None:
        self.watch(self._patterns, "scroll_y", self.repaint)

    def show(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        top = round(self._patterns.scroll_y)
        rows: list[Row] = []
        for line in self._patterns.document.lines[top : top + height]:
            count = self._counts.get(line.strip())
            text = "" if count is None else plural(count, "file")
            rows.append((say(text.rjust(width), "dim" if count else "bad"), ""))
        return rows


class Selector(Bar, can_focus=True):
    """One of a few choices, all in view on one line."""

    BINDINGS = [Binding("space,enter,right", "step(1)"), Binding("left", "step(-1)")]

    def __init__(self, id: str, chosen: Typed, labels: Mapping[str, str], value: str) -> None:
        super().__init__(id=id)
        self._chosen, self._labels, self._value = chosen, labels, value

    def set_value(self, value: str) -> None:
        self._value = value
        self.repaint()

    def pieces(self, width: int) -> Sequence[Piece]:
        return [
            (
                say(f" ● {label} ", "chosen") if key == self._value else say(f" ○ {label} ", "dim"),
                f"={key}",
            )
            for key, label in self._labels.items()
        ]

    def choose(self, key: str) -> None:
        self.set_value(key[1:])
        self._chosen(self._value)

    def action_step(self, places: int) -> None:
        keys = list(self._labels)
        self.choose("=" + keys[(keys.index(self._value) + places) % len(keys)])
