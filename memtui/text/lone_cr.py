"""Lines that end in a lone CR, as on old Macs. To agents and to memtui, only LF ends a line."""

import re

from memtui.text.lines import line_at, usual_line_end

_CR_BEFORE_TEXT = r"\r[^\r\n]"
_RUN_OF_CRS = r"\r+\n?"


def find_joined_line(text: str) -> int:
    """Return the number of the first line that an editor would show as several, or 0 if none."""
    if "\r" not in text:
        return 0
    lone_cr = re.search(_CR_BEFORE_TEXT, text)
    if not lone_cr:
        return 0
    return line_at(text, lone_cr.start())


def has_mostly_lone_crs(text: str) -> bool:
    """Whether most lines end in a lone CR. If not, such a CR may be meant as a character."""
    lone_count = text.count("\r") - text.count("\r\n")
    return lone_count >= text.count("\n")


def describe_lone_crs(text: str) -> str:
    """Return a clause which says that a file's lines, or some of them, end in a lone CR."""
    if has_mostly_lone_crs(text):
        return "its lines end in a lone CR"
    return "some of its lines end in a lone CR"


def convert_lone_crs(text: str) -> str:
    """Return the text with its usual line end, LF or CRLF, in the place of each lone CR."""
    if "\r" not in text:
        return text
    newline = usual_line_end(text)

    def convert(run: re.Match[str]) -> str:
        if run[0].endswith("\n"):
            return "\r\n"  # More CRs before an LF come of converting a file twice.
        return newline * len(run[0])

    return re.sub(_RUN_OF_CRS, convert, text)
