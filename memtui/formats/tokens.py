"""An offline estimate of o200k token counts. docs/limits.md gives its accuracy."""

import re
from functools import lru_cache

_MARK = r"[!-/:-@\[-`{-~]"
# Tokens for each match, fitted by least squares on English, Chinese and source text.
_WEIGHTS = {
    r"[A-Z]?[a-z]+|[A-Z]+": 1.01,
    r"[a-z]{9}|[A-Z]{4}": 0.28,
    r"[0-9]{1,3}": 1.22,
    rf"{_MARK}+": 0.99,
    rf"{_MARK}{{3}}": 0.81,
    r"[._/(-](?<![ -/:-@\[-`{-~].)[A-Za-z]": -0.55,  # A lone mark merges with the next word.
    r"\n+": 0.37,
    r"  +| [0-9]": 0.55,
}
_CHINESE_RUN = 0.93
_SAMPLE = 100_000


@lru_cache(maxsize=8192)
def estimate(text: str) -> int:
    if len(text) > _SAMPLE:
        return estimate(text[:_SAMPLE]) * len(text) // _SAMPLE
    tokens = sum(weight * len(re.findall(piece, text)) for piece, weight in _WEIGHTS.items())
    others = "".join(re.findall(r"[^\x00-\x7f]+", text))
    if any("\u3400" <= character <= "\u9fff" for character in others):
        tokens += _CHINESE_RUN * len(re.findall(r"[\u3400-\u9fff]+", text))
    return round(tokens + sum(map(_beyond_ascii, others)))


def _beyond_ascii(character: str) -> float:
    if "\u3400" <= character <= "\u9fff":
        return 0.62
    # Greek, Cyrillic, Hebrew and Arabic words merge well.
    return 0.3 if "\u0370" <= character <= "\u06ff" else 0.84
