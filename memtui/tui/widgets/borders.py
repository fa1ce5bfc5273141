"""Write on the borders of a pane: a title above, and a caption below.

New text on a border draws the whole pane again, so it is set only when it differs.
"""

from textual.content import Content
from textual.widget import Widget

from memtui.text.display import fit, terminal_safe, width

_CORNER_COLUMNS = 6  # Columns of a border that no text can use.
_LEAST_CAPTION_GAP = len(" ─ ")


def set_pane_title(widget: Widget, title: str, warning: str = "") -> None:
    """Set a pane's title, cut to fit, with a warning after it. A path keeps its end."""
    room = widget.outer_size.width - _CORNER_COLUMNS - width(warning)
    if 0 < room < width(title):
        title = fit(title, room, keep_end="/" in title)
    content = Content.assemble(
        terminal_safe(title), (terminal_safe(warning), "not bold $text-warning")
    )
    if (widget.border_title or "") != content.markup:
        widget.border_title = content


def set_caption(widget: Widget, left: str, right: str = "") -> None:
    """Write at the two ends of a pane's lower border. The left text gives way."""
    content = Content(terminal_safe(left))
    if right:
        content = _join_with_border_line(widget, left, right)
    if (widget.border_subtitle or "") != content.markup:
        widget.border_subtitle = content


def _join_with_border_line(widget: Widget, left: str, right: str) -> Content:
    """Return a caption as wide as the pane, with a line like its border between the two texts."""
    room = widget.outer_size.width - _CORNER_COLUMNS
    room_for_left = max(0, room - width(right) - _LEAST_CAPTION_GAP)
    left = fit(left, min(width(left), room_for_left))
    line = "─" * (room - width(left + right) - 2)  # Less a column at each of its ends.
    colour = "$primary" if widget.has_focus else "$foreground 25%"
    if not left:
        return Content.assemble(("─", colour), (line, colour), " ", right)
    return Content.assemble(left, " ", (line, colour), " ", right)
