"""A form's larger controls: an editor, the counts beside patterns, and a selector."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from memtui.report import make_line
from memtui.report.highlight import find_fenced_lines, highlight_line
from memtui.text.words import plural
from memtui.tui import render
from memtui.tui.widgets.canvas import Bar, Canvas, Piece, Row
from memtui.tui.widgets.masking import Mask, clean_pasted_text
from memtui.tui.widgets.text_field import EditHandler, render_removed_field

FORM_CONTROLS = "FormPane *"  # The CSS selector for the widgets that the focus moves among.
_CHOICE_PREFIX = "="  # A choice may be "", and a piece with an empty key can't be clicked.


class TextBox(TextArea):
    """An editor of several lines that masks unsafe characters, and calls `on_edit` with each edit.

    It holds either Markdown, with line numbers and colours, or a list of patterns.
    """

    def __init__(
        self, id: str, on_edit: EditHandler, text: str, hint: str, is_markdown: bool
    ) -> None:
        self._report_edit = on_edit
        self._mask = Mask(text)
        self._is_markdown = is_markdown
        self._fenced_lines = find_fenced_lines(text.split("\n"))
        self._reported_text = self._mask.shown
        super().__init__(
            self._mask.shown, id=id, placeholder=hint, compact=True, show_line_numbers=is_markdown
        )
        self.soft_wrap = is_markdown  # A pattern keeps to its line, beside its count.
        self.cursor_blink = False
        self.highlight_cursor_line = False

    def validate_virtual_size(self, size: Size) -> Size:
        """Keep the width to scroll over at least that of the box, if lines don't wrap.

        Each new width lays the whole screen out again, so it stays as it is while the text fits.
        """
        if self.soft_wrap:
            return size
        return size.with_width(max(size.width, self.size.width))

    def get_line(self, line_index: int) -> Text:
        """Return one line for Textual to draw, coloured as Markdown or as code."""
        text = super().get_line(line_index)
        styles = render.palette(self.app)
        is_code = line_index in self._fenced_lines or not self._is_markdown
        start = 0
        for part, role in highlight_line(text.plain, is_code):
            end = start + len(part)
            text.stylize(styles[role], start, end)
            start = end
        return text

    def edit(self, edit: Edit) -> EditResult:
        """Make an edit, and report it at once. Textual's own message comes a frame later."""
        result = super().edit(edit)
        self.on_text_area_changed()
        return result

    def on_text_area_changed(self) -> None:
        """Report the text, unless it is what was last reported."""
        text = self.text
        if text == self._reported_text:
            return
        self._reported_text = text
        self._fenced_lines = find_fenced_lines(self.document.lines)
        self._report_edit(self._mask.restore(text))

    def on_paste(self, event: events.Paste) -> None:
        event.text = clean_pasted_text(event.text)

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self.is_running:
            return render_removed_field(crop)
        return super().render_lines(crop)

    def action_cursor_up(self, select: bool = False) -> None:
        """Move the cursor up, or from the first line go to the form's previous field."""
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.screen.focus_previous(FORM_CONTROLS)
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        """Move the cursor down, or from the last of the patterns go to the form's next field."""
        if not select and not self._is_markdown and self.cursor_at_last_line:
            self.screen.focus_next(FORM_CONTROLS)
        else:
            super().action_cursor_down(select)


class PatternCounts(Canvas):
    """A column beside a box of patterns, with the number of files that each line matches."""

    def __init__(self, patterns: TextBox) -> None:
        super().__init__()
        self._patterns = patterns
        self._counts: Mapping[str, int] = {}  # By pattern.

    def on_mount(self) -> None:
        self.watch(self._patterns, "scroll_y", self.repaint)

    def show(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self.repaint()

    def paint(self, width: int, height: int) -> list[Row]:
        """Return a row for each pattern in view. A count of zero is shown as a fault."""
        top = round(self._patterns.scroll_y)
        rows = []
        for pattern in self._patterns.document.lines[top : top + height]:
            count = self._counts.get(pattern.strip())
            if count is None:  # A blank line, or one that hasn't been counted.
                line = make_line(" " * width, "bad")
            elif count == 0:
                line = make_line(plural(count, "file").rjust(width), "bad")
            else:
                line = make_line(plural(count, "file").rjust(width), "dim")
            rows.append(Row(line))
        return rows


class Selector(Bar, can_focus=True):
    """Radio buttons on one line. It calls `on_edit` with the value that the user chooses."""

    BINDINGS = [Binding("space,enter,right", "step(1)"), Binding("left", "step(-1)")]

    def __init__(
        self, id: str, on_edit: EditHandler, labels: Mapping[str, str], value: str
    ) -> None:
        super().__init__(id=id)
        self._report_edit = on_edit
        self._labels = labels  # By value.
        self._value = value

    def set_value(self, value: str) -> None:
        """Show a value as the chosen one, without reporting it as an edit."""
        self._value = value
        self.repaint()

    def _choose(self, value: str) -> None:
        self.set_value(value)
        self._report_edit(value)

    def make_pieces(self, columns: int) -> Sequence[Piece]:
        """Return a radio button for each value."""
        pieces = []
        for value, label in self._labels.items():
            if value == self._value:
                line = make_line(f" ● {label} ", "chosen")
            else:
                line = make_line(f" ○ {label} ", "dim")
            pieces.append(Piece(line, key=_CHOICE_PREFIX + value))
        return pieces

    def handle_click(self, key: str) -> None:
        self._choose(key.removeprefix(_CHOICE_PREFIX))

    def action_step(self, places: int) -> None:
        """Choose the value so many places to the right, going round at the ends."""
        values = list(self._labels)
        index = (values.index(self._value) + places) % len(values)
        self._choose(values[index])
