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
    """Lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_end(text: str) -> str:
    """The line end that most of the text uses."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def trimmed(text: str, start: int = 0, space: str | None = JS_SPACE) -> Span:
    """Where `text[start:]` stands once trimmed."""
    end = max(start, len(text.rstrip(space)))
    return end - len(text[start:end].lstrip(space)), end


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def head(text: str, lines: int, units: int) -> str:
    """The first `lines` lines, then at most `units` UTF-16 units, cut at a line end if any."""
    text = "\n".join(text.split("\n", lines)[:lines])
    if utf16_length(text) <= units:
        return text
    kept = text.encode("utf-16-le", "replace")[: units * 2].decode("utf-16-le", "ignore")
    cut = text.rfind("\n", 0, len(kept) + 1)
    return text[:cut] if cut > 0 else kept
