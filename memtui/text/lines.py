"""Lines, lengths and safe display of text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from memtui.model import Span

# What JavaScript's trim() and \s take as white space. Unlike Python's, it has the BOM.
JS_SPACE = (
    " \t\n\r\v\f\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
BOM = "\ufeff"
_ACTIVE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_end(text: str) -> str:
    """The line end that most of the text uses."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def first_line(text: str, limit: int = 80) -> str:
    line = text.strip().partition("\n")[0].strip()
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def first_words(text: str, limit: int) -> str:
    """As much of the first line as fits, in whole words. It is for storing, so nothing is added."""
    printable = re.sub(_ACTIVE, " ", text.strip().partition("\n")[0][: limit * 4])
    line = " ".join(printable.split())
    return line if len(line) <= limit else line[: limit + 1].rpartition(" ")[0] or line[:limit]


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


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listing(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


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


def did_you_mean(word: str, known: list[str]) -> str:
    from rapidfuzz import distance, fuzz, process, utils

    mistyped = process.extractOne(word, known, scorer=distance.OSA.distance, score_cutoff=1)
    best = mistyped or process.extractOne(
        word, known, scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=60
    )
    return f" Did you mean {best[0]}?" if best else ""


def base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
