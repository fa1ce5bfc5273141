"""Split, trim and measure text as the agents do."""

import re

from memtui.model import Span

# What JavaScript's trim() and \s take as white space. Unlike Python's, it has the BOM.
JS_SPACE = (
    " \t\n\r\v\f\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
BOM = "\ufeff"


def split_lines(text: str) -> list[str]:
    """Split a text into lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def line_at(text: str, offset: int) -> int:
    """Return the number of the line that an offset lies on, counting from 1."""
    return text.count("\n", 0, offset) + 1


def usual_line_end(text: str) -> str:
    """Return the line end that most of the text uses: CRLF or LF."""
    crlf_count = text.count("\r\n")
    lf_count = text.count("\n") - crlf_count
    if crlf_count > lf_count:
        return "\r\n"
    return "\n"


def ending_of(line: str) -> str:
    """Return the CR and LF characters that end a line, if any."""
    content = line.rstrip("\r\n")
    return line[len(content) :]


def trimmed_span(text: str, start: int = 0, space: str | None = JS_SPACE) -> Span:
    """Return the span of `text[start:]` without the white space at its two ends.

    `space` lists the characters to trim. None stands for Python's own white space.
    """
    end = max(start, len(text.rstrip(space)))
    content = text[start:end].lstrip(space)
    return end - len(content), end


def utf16_length(text: str) -> int:
    """Return the text's length in UTF-16 units, which is how JavaScript measures it."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "replace")) // 2


def cut_to_limits(text: str, lines: int, units: int) -> str:
    """Return the text's first `lines` lines, cut further to at most `units` UTF-16 units.

    That second cut is made at a line end, if there is one to make it at.
    """
    first_lines = text.split("\n", lines)[:lines]
    text = "\n".join(first_lines)
    if utf16_length(text) <= units:
        return text
    bytes_that_fit = text.encode("utf-16-le", "replace")[: units * 2]
    text_that_fits = bytes_that_fit.decode("utf-16-le", "ignore")
    last_line_end = text.rfind("\n", 0, len(text_that_fits) + 1)
    if last_line_end > 0:
        return text[:last_line_end]
    return text_that_fits


def in_lower_case(text: str) -> str:
    """Return a text in lower case, with every offset as it was."""
    return text.replace("İ", "I").lower()  # That is the one letter that would become two.


def collapse_spaces(text: str) -> str:
    """Return a text with one space in place of each run of white space, and none at its ends."""
    return " ".join(text.split())


def distinct_lines(text: str) -> set[str]:
    """Return a text's lines without their outer white space, less the blank ones."""
    return {line.strip() for line in text.split("\n")} - {""}
