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
from memtui.text.display import inert

if TYPE_CHECKING:
    from textual.app import App

_SHOWY = ("chosen", "mark", "found")  # Roles that show even on a blank.


def palette(app: "App[Any]") -> Mapping[str, Style]:
    return _palette(app, app.theme)


@lru_cache(maxsize=4)
def _palette(app: "App[Any]", theme: str) -> Mapping[str, Style]:
    variables = app.theme_variables

    def colour(name: str) -> Style:
        return Style(color=Color.parse(variables[name]).rich_color)

    ink, paper = (Color.parse(variables[name]) for name in ("foreground", "background"))
    plain = paper.ansi is not None or app.no_color  # No blends: the terminal has its own colours.
    dim = Style(dim=True) if plain else Style(color=paper.blend(ink, 0.58).rich_color)
    primary = Color.parse(variables["primary"])

    def lit(share: float, fallback: Style) -> Style:
        return fallback if plain else Style(bgcolor=paper.blend(primary, share).rich_color)

    return {
        "": Style(),
        "dim": dim,
        "gutter": dim,
        "rule": dim if plain else Style(color=paper.blend(ink, 0.2).rich_color),
        "bold": Style(bold=True),
        "head": colour("text-primary") + Style(bold=True),
        "good": colour("text-success"),
        "warn": colour("text-warning"),
        "bad": colour("text-error"),
        "accent": colour("text-primary"),
        "start": colour("text-primary"),
        "waiting": colour("text-secondary"),
        "code": colour("text-accent"),
        "found": colour("text-warning") + Style(bold=True, underline=True),
        **{kind: colour(f"memory-{kind}") for kind in TYPE_ROLES},
        "mark": colour("text-error") + Style(bold=True, underline=True),
        "cut": dim + Style(italic=True),
        "chosen": lit(0.35, Style(reverse=True)) + Style(bold=True),
        "cursor": lit(0.24, Style(reverse=True)),
        "heading": Style(bold=True),
        "resting": lit(0.12, Style(bold=True)),
    }


def strip(app: "App[Any]", line: Line, width: int, base: Style, backdrop: str = "") -> Strip:
    styles = palette(app)
    base += styles[backdrop]
    runs: list[tuple[str, str]] = []  # Few segments are quicker to draw than many.
    for text, role in line:
        if runs and (role == runs[-1][1] or not (role or text.strip() or runs[-1][1] in _SHOWY)):
            runs[-1] = (runs[-1][0] + text, runs[-1][1])
        elif text:
            runs.append((text, role))
    whole = Strip([Segment(inert(text), base + styles[role]) for text, role in runs])
    if whole.cell_length > width > 0 and whole.crop(width).text.strip():
        return Strip([*whole.crop(0, width - 1), Segment("…", base)], width)
    return whole.adjust_cell_length(width, base)


def text(app: "App[Any]", line: Line) -> Text:
    """For Textual's own widgets, which would read a plain string as markup."""
    styles = palette(app)
    return Text.assemble(*((inert(part), styles[role]) for part, role in line))


def wrapped(lines: Iterable[Line], width: int) -> list[Line]:
    """Lines broken at spaces to fit."""
    rows: list[Line] = []
    for line in lines:
        safe: Line = [(inert(text), role) for text, role in line]
        fits = sum(cell_len(text) for text, _ in safe) <= width or width < 12
        rows += [safe] if fits else _broken(safe, width)
    return rows


def _broken(line: Line, width: int) -> list[Line]:
    first, first_role = line[0]
    # A wrapped line hangs under its text: past a gutter, a padded label, a sign or an indent.
    lead = re.match(r"\S.{0,16}  $|\W |\s*", first)
    hang = " " * len(lead[0] if lead else "")
    if first_role == "gutter":
        item = re.match(r"\s*(?:[-*+] |\d+[.)] )?", "".join(text for text, _ in line[1:4]))
        hang = " " * (len(first) - 1) + "│" + " " * len(item[0] if item else "")
    hang = hang[: width // 2]
    rows: list[Line] = [[]]
    used = 0
    for text, role in line:
        words = text.split(" ")
        for word in [*(word + " " for word in words[:-1]), words[-1]]:
            for piece in (
                chop_cells(word, width - len(hang)) if len(word) * 2 > width - len(hang) else [word]
            ):
                if used + cell_len(piece.rstrip()) > width:
                    rows.append([(hang, "dim")])
                    used = len(hang)
                rows[-1].append((piece, role))
                used += cell_len(piece)
    for row in rows:  # A last space would count as text that doesn't fit.
        while len(row) > 1 and not row[-1][0].strip():
            row.pop()
        row[-1:] = [(text.rstrip(" "), role) for text, role in row[-1:]]
    return rows
