"""Turn report lines into what the screen draws. All users' text passes through here."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.strip import Strip

from memtui.report import Line
from memtui.report.rows import TYPE_ROLES
from memtui.text.display import terminal_safe

if TYPE_CHECKING:
    from textual.app import App

MIN_WRAP_WIDTH = 12  # In less room than this, lines aren't wrapped at all.
_ROLES_VISIBLE_ON_BLANKS = ("chosen", "mark", "found")

# What a wrapped line hangs past: a short label padded with spaces, a sign, or an indent.
_LEAD = r"\S.{0,16}  $|\W |\s*"
_INDENT_AND_LIST_MARKER = r"\s*(?:[-*+] |\d+[.)] )?"
_PARTS_WITH_LIST_MARKER = 3  # A marker is looked for in this many parts after a gutter.


# Styles.


def palette(app: "App[Any]") -> Mapping[str, Style]:
    """Return the style of each role, and of each backdrop of a row, in the app's theme."""
    return _build_palette(app, app.theme)


@lru_cache(maxsize=4)
def _build_palette(app: "App[Any]", theme_name: str) -> Mapping[str, Style]:
    """Build the palette from the app's theme. `theme_name` is only part of the cache's key."""
    variables = app.theme_variables

    def colour(variable: str) -> Style:
        return Style(color=Color.parse(variables[variable]).rich_color)

    styles = {
        "": Style(),
        "bold": Style(bold=True),
        "heading": Style(bold=True),
        "head": colour("text-primary") + Style(bold=True),
        "good": colour("text-success"),
        "warn": colour("text-warning"),
        "bad": colour("text-error"),
        "accent": colour("text-primary"),
        "start": colour("text-primary"),
        "waiting": colour("text-secondary"),
        "code": colour("text-accent"),
        "found": colour("text-warning") + Style(bold=True, underline=True),
        "mark": colour("text-error") + Style(bold=True, underline=True),
    }
    for memory_type in TYPE_ROLES:
        styles[memory_type] = colour(f"memory-{memory_type}")
    styles.update(_build_shades(app))
    styles["gutter"] = styles["dim"]
    styles["cut"] = styles["dim"] + Style(italic=True)
    return styles


def _build_shades(app: "App[Any]") -> dict[str, Style]:
    """Build the styles for faint text and for highlights, by blending into the background.

    Where the terminal has its own colours, or none, plain attributes stand in for the blends.
    """
    background = Color.parse(app.theme_variables["background"])
    if background.ansi is not None or app.no_color:
        return {
            "dim": Style(dim=True),
            "rule": Style(dim=True),
            "chosen": Style(reverse=True, bold=True),
            "cursor": Style(reverse=True),
            "resting": Style(bold=True),
        }
    foreground = Color.parse(app.theme_variables["foreground"])
    primary = Color.parse(app.theme_variables["primary"])
    return {
        "dim": Style(color=background.blend(foreground, 0.58).rich_color),
        "rule": Style(color=background.blend(foreground, 0.2).rich_color),
        "chosen": Style(bgcolor=background.blend(primary, 0.35).rich_color, bold=True),
        "cursor": Style(bgcolor=background.blend(primary, 0.24).rich_color),
        "resting": Style(bgcolor=background.blend(primary, 0.12).rich_color),
    }


# Drawing.


def to_strip(app: "App[Any]", line: Line, width: int, base: Style, backdrop: str = "") -> Strip:
    """Draw a line as one row of exactly this width, padded or else cut with an ellipsis.

    `backdrop` names a style of the palette, such as "cursor", that lies behind the whole row.
    """
    styles = palette(app)
    base += styles[backdrop]
    segments = [
        Segment(terminal_safe(text), base + styles[role]) for text, role in _merge_parts(line)
    ]
    row = Strip(segments)
    is_too_long = 0 < width < row.cell_length
    if is_too_long and row.crop(start=width).text.strip():  # Cutting off blanks needs no ellipsis.
        return Strip([*row.crop(start=0, end=width - 1), Segment("…", base)], width)
    return row.adjust_cell_length(width, base)


def _merge_parts(line: Line) -> Line:
    """Join neighbouring parts that look alike, since few segments are quicker to draw than many."""
    merged: Line = []
    for text, role in line:
        if merged:
            last_text, last_role = merged[-1]
            is_plain_blank = not role and not text.strip()
            if role == last_role or (is_plain_blank and last_role not in _ROLES_VISIBLE_ON_BLANKS):
                merged[-1] = (last_text + text, last_role)
                continue
        if text:
            merged.append((text, role))
    return merged


def to_rich_text(app: "App[Any]", line: Line) -> Text:
    """Return a line as styled text for Textual's widgets, which would read a string as markup."""
    styles = palette(app)
    styled_parts = [(terminal_safe(part), styles[role]) for part, role in line]
    return Text.assemble(*styled_parts)


# Wrapping.


def wrap_lines(lines: Iterable[Line], width: int) -> list[Line]:
    """Return the lines made safe for a terminal, and broken at spaces to fit the width."""
    rows: list[Line] = []
    for line in lines:
        safe_line: Line = [(terminal_safe(text), role) for text, role in line]
        length = sum(cell_len(text) for text, _ in safe_line)
        if length <= width or width < MIN_WRAP_WIDTH:
            rows.append(safe_line)
        else:
            rows += _wrap_line(safe_line, width)
    return rows


def _wrap_line(line: Line, width: int) -> list[Line]:
    """Break one long line into rows. All but the first start with a hanging indent."""
    indent = _find_hanging_indent(line)[: width // 2]
    rows: list[Line] = [[]]
    used = 0
    for text, role in line:
        for word in _split_into_words(text, max_width=width - len(indent)):
            if used + cell_len(word.rstrip()) > width:
                rows.append([(indent, "dim")])
                used = len(indent)
            rows[-1].append((word, role))
            used += cell_len(word)
    for row in rows:
        _trim_trailing_spaces(row)
    return rows


def _find_hanging_indent(line: Line) -> str:
    """Return the indent that sets a line's later rows under the start of its own text.

    After a gutter of line numbers, it carries on the gutter's bar and passes any list marker.
    """
    first_text, first_role = line[0]
    if first_role != "gutter":
        return _blank_out_match(_LEAD, first_text)
    next_parts = line[1 : 1 + _PARTS_WITH_LIST_MARKER]
    after_gutter = "".join(text for text, _ in next_parts)
    empty_gutter = "│".rjust(len(first_text))
    return empty_gutter + _blank_out_match(_INDENT_AND_LIST_MARKER, after_gutter)


def _blank_out_match(pattern: str, text: str) -> str:
    """Return a space for each character that a regular expression matches at a text's start."""
    match = re.match(pattern, text)
    if not match:
        return ""
    return " " * match.end()


def _split_into_words(text: str, max_width: int) -> list[str]:
    """Split a text after each space, and chop any word that is wider than `max_width` cells."""
    words = [word + " " for word in text.split(" ")]
    words[-1] = words[-1].removesuffix(" ")
    pieces = []
    for word in words:
        may_be_too_wide = len(word) * 2 > max_width  # A character takes at most two cells.
        if may_be_too_wide:
            pieces += chop_cells(word, max_width)
        else:
            pieces.append(word)
    return pieces


def _trim_trailing_spaces(row: Line) -> None:
    """Take the spaces off a row's end, in place. They would count as text that doesn't fit."""
    while row:
        last_text, last_role = row.pop()
        if last_text.strip() or not row:
            row.append((last_text.rstrip(" "), last_role))
            return
