"""An offline estimate of o200k token counts. docs/limits.md gives its accuracy."""

import re
from functools import cache, lru_cache

_MARK = r"[!-/:-@\[-`{-~]"
# Tokens for each match, fitted by least squares on English, Chinese and source text.
_WEIGHTS = {
    r"[0-9]{1,3}": 1.22,
    rf"{_MARK}+": 0.99,
    rf"{_MARK}{{3}}": 0.81,
    r"[._/(-](?<![ -/:-@\[-`{-~].)[A-Za-z]": -0.55,  # A lone mark merges with the next word.
    r"\n+": 0.37,
    r"  +| [0-9]": 0.55,
}
_WORD, _LONG_WORD = 1.01, 0.28
_CASES = bytes(97 if 97 <= b <= 122 else 65 if 65 <= b <= 90 else 32 for b in range(256))
_CHINESE_RUN = 0.93
_SAMPLE = 100_000


@lru_cache(maxsize=8192)
def estimate(text: str) -> int:
    if len(text) > _SAMPLE:
        return estimate(text[:_SAMPLE]) * len(text) // _SAMPLE
    tokens = _words(text)
    tokens += sum(weight * len(piece.findall(text)) for piece, weight in _patterns())
    if text.isascii():
        return round(tokens)
    others = "".join(re.findall(r"[^\x00-\x7f]+", text))
    if any("\u3400" <= character <= "\u9fff" for character in others):
        tokens += _CHINESE_RUN * len(re.findall(r"[\u3400-\u9fff]+", text))
    return round(tokens + sum(map(_beyond_ascii, others)))


@cache
def _patterns() -> list[tuple[re.Pattern[str], float]]:
    return [(re.compile(piece), weight) for piece, weight in _WEIGHTS.items()]


def _words(text: str) -> float:
    """Words are most of a text, so they are counted in its shape, where "Get it" is "Aaa aa"."""
    shape = b" " + text.encode("ascii", "replace").translate(_CASES)
    starts = sum(map(shape.count, (b" a", b" A", b"aA", b"AAa")))
    return _WORD * starts + _LONG_WORD * (shape.count(b"a" * 9) + shape.count(b"A" * 4))


def _beyond_ascii(character: str) -> float:
    if "\u3400" <= character <= "\u9fff":
        return 0.62
    # Greek, Cyrillic, Hebrew and Arabic words merge well.
    return 0.3 if "\u0370" <= character <= "\u06ff" else 0.84
