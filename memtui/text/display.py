"""Show text on a terminal: safely, and within a given width."""

import re
import unicodedata
from functools import lru_cache

# Characters that can act on a terminal, or hide or reorder the text around them.
_UNSAFE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # Control characters, but for the tab and the line feed.
    "\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"  # Invisible marks and direction changes.
    "\ud800-\udfff"  # Lone surrogates.
    "\U000e0000-\U000e007f]"  # Invisible tag characters.
)
_CONTROL_PICTURES = 0x2400  # Unicode's symbols for the control characters start here.
_ESCAPED_BYTES = 0xDC00  # `surrogateescape` adds this to a byte that it can't decode.


def first_line(text: str, limit: int = 80) -> str:
    """Return the first line that isn't blank, cut with an ellipsis if it is over `limit`."""
    line = text.strip().partition("\n")[0].strip()
    if len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def first_words(text: str, limit: int) -> str:
    """Return as much of the first line as fits in `limit` characters, in whole words if possible.

    The result is for storing, so no ellipsis is added.
    """
    line = text.strip().partition("\n")[0]
    line = line[: limit * 4]  # A huge line needn't be cleaned to its end.
    words = re.sub(_UNSAFE, " ", line).split()
    line = " ".join(words)
    if len(line) <= limit:
        return line
    whole_words = line[: limit + 1].rpartition(" ")[0]
    return whole_words or line[:limit]


def terminal_safe(text: str) -> str:
    """Return the text as one line in which nothing can act on a terminal.

    Characters that could are replaced with visible symbols, and tabs with spaces.
    """
    if text.isprintable():
        return text
    text = re.sub(_UNSAFE, _visible_symbol, text)
    return text.replace("\t", "    ").replace("\n", "␊")


def _visible_symbol(unsafe: re.Match[str]) -> str:
    """Return what to show in the place of one unsafe character."""
    code = ord(unsafe[0])
    if code < ord(" "):
        return chr(_CONTROL_PICTURES + code)
    undecoded_byte = code - _ESCAPED_BYTES
    if 0x80 <= undecoded_byte <= 0xFF:
        return f"\\x{undecoded_byte:02x}"
    return f"<U+{code:04X}>"


def width(text: str) -> int:
    """Return how many terminal cells the text takes. A Chinese character takes two."""
    if text.isascii():
        return len(text)
    cells = 0
    for character in terminal_safe(text):
        if unicodedata.combining(character):
            continue
        if unicodedata.east_asian_width(character) in ("W", "F"):  # Wide or full-width.
            cells += 2
        else:
            cells += 1
    return cells


@lru_cache(maxsize=1024)
def fit(text: str, cells: int, keep_end: bool = False) -> str:
    """Make the text safe to show and exactly `cells` wide: padded, or cut with an ellipsis."""
    text = terminal_safe(text)
    if width(text) > cells:
        if cells < 1:
            return ""
        if keep_end:
            text = "…" + _end_that_fits(text, cells - 1)
        else:
            text = _start_that_fits(text, cells - 1) + "…"
    padding = cells - width(text)
    return text + " " * padding


def _start_that_fits(text: str, cells: int) -> str:
    """Return the start of the text, cut to be at most `cells` wide."""
    text = text[: cells + 1]  # Cut most of it at once, which spares measuring it often.
    while width(text) > cells:
        text = text[:-1]
    return text


def _end_that_fits(text: str, cells: int) -> str:
    """Return the end of the text, cut to be at most `cells` wide."""
    text = text[-(cells + 1) :]  # Cut most of it at once, which spares measuring it often.
    while width(text) > cells:
        text = text[1:]
    return text
