"""Show text on a terminal: safely, and within a given width."""

import re
import unicodedata
from functools import lru_cache

_ACTIVE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def first_line(text: str, limit: int = 80) -> str:
    line = text.strip().partition("\n")[0].strip()
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def first_words(text: str, limit: int) -> str:
    """As much of the first line as fits, in whole words. It is for storing, so nothing is added."""
    printable = re.sub(_ACTIVE, " ", text.strip().partition("\n")[0][: limit * 4])
    line = " ".join(printable.split())
    return line if len(line) <= limit else line[: limit + 1].rpartition(" ")[0] or line[:limit]


def inert(text: str) -> str:
    """One line in which nothing can act on a terminal: such characters become visible."""
    if text.isprintable():
        return text
    return re.sub(_ACTIVE, _visible, text).replace("\t", "    ").replace("\n", "␊")


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else f"<U+{code:04X}>"


def width(text: str) -> int:
    """Terminal cells, in which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in (text if text.isprintable() else inert(text))
    )


@lru_cache(maxsize=1024)
def fit(text: str, cells: int, keep_end: bool = False) -> str:
    """Exactly `cells` wide: padded, or shortened with an ellipsis."""
    text = inert(text)
    if width(text) > cells:
        text = text[-cells:] if keep_end else text[:cells]
        while text and width(text) >= cells:
            text = text[1:] if keep_end else text[:-1]
        text = "" if cells < 1 else "…" + text if keep_end else text + "…"
    return text + " " * (cells - width(text))
