"""An offline estimate of o200k token counts. docs/limits.md gives its accuracy."""

import re
import string
from functools import lru_cache

_CHINESE_RUN = 0.93
_SAMPLE = 100_000


def _shapes(**classes: str) -> bytes:
    """A table that turns each character into its class's letter, and all others into a space."""
    letters = {ord(c): ord(letter) for letter, members in classes.items() for c in members}
    return bytes(letters.get(byte, 32) for byte in range(256))


# Pieces are counted in a text's shape, where "Get it" is "Aaa aa". Expressions are much slower.
_CASES = _shapes(a=string.ascii_lowercase, A=string.ascii_uppercase)
_MARKS = _shapes(m=string.punctuation)
_DIGITS = _shapes(d=string.digits)
_LINE_ENDS = _shapes(n="\n")
_SPACES = _shapes(s=" ", d=string.digits)
_JOINTS = _shapes(a=string.ascii_letters, m=string.punctuation + " ", j="._/(-")


@lru_cache(maxsize=8192)
def estimate(text: str) -> int:
    if len(text) > _SAMPLE:
        return estimate(text[:_SAMPLE]) * len(text) // _SAMPLE
    tokens = _within_ascii(b"\0" + text.encode("utf-8", "surrogatepass"))
    if text.isascii():
        return round(tokens)
    others = "".join(re.findall(r"[^\x00-\x7f]+", text))
    if any("\u3400" <= character <= "\u9fff" for character in others):
        tokens += _CHINESE_RUN * len(re.findall(r"[\u3400-\u9fff]+", text))
    return round(tokens + sum(map(_beyond_ascii, others)))


def _within_ascii(data: bytes) -> float:
    """The weights were fitted by least squares on English, Chinese and source text."""
    cases, marks, spaces, joints = map(data.translate, (_CASES, _MARKS, _SPACES, _JOINTS))
    words = sum(map(cases.count, (b" a", b" A", b"aA", b"AAa")))
    long_words = cases.count(b"a" * 9) + cases.count(b"A" * 4)
    numbers = data.translate(_DIGITS).replace(b"ddd", b" d ").count(b" d")  # Of up to 3 digits.
    gaps = sum(map(spaces.count, (b" ss", b"dss", b" sd", b"dsd")))  # Wide, or before a number.
    merged = joints.count(b" ja") + joints.replace(b"a", b"aa").count(b"aja")  # As in ".py".
    return (
        1.01 * words
        + 0.28 * long_words
        + 1.22 * numbers
        + 0.99 * marks.count(b" m")
        + 0.81 * marks.count(b"mmm")
        - 0.55 * merged
        + 0.37 * data.translate(_LINE_ENDS).count(b" n")
        + 0.55 * gaps
    )


def _beyond_ascii(character: str) -> float:
    if "\u3400" <= character <= "\u9fff":
        return 0.62
    # Greek, Cyrillic, Hebrew and Arabic words merge well.
    return 0.3 if "\u0370" <= character <= "\u06ff" else 0.84
