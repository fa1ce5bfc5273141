"""An offline estimate of o200k token counts. docs/limits.md gives its accuracy."""

import re
import string
from functools import lru_cache

_SAMPLE_LENGTH = 100_000  # A longer text is estimated from this many of its first characters.
_TOKENS_PER_CHINESE_RUN = 0.93


def _shape_table(**members_by_letter: str) -> bytes:
    """Make a table for `bytes.translate` that turns each character into the letter of its class.

    Each keyword is a class's letter, with that class's characters. All others become spaces.
    """
    table = bytearray(b" " * 256)
    for letter, members in members_by_letter.items():
        for character in members:
            table[ord(character)] = ord(letter)
    return bytes(table)


# Pieces are counted in a text's shape, where "Get it" is "Aaa aa". Expressions are much slower.
_CASES = _shape_table(a=string.ascii_lowercase, A=string.ascii_uppercase)
_MARKS = _shape_table(m=string.punctuation)
_DIGITS = _shape_table(d=string.digits)
_LINE_ENDS = _shape_table(n="\n")
_SPACES = _shape_table(s=" ", d=string.digits)
_JOINTS = _shape_table(a=string.ascii_letters, m=string.punctuation + " ", j="._/(-")


@lru_cache(maxsize=8192)
def estimate_tokens(text: str) -> int:
    """Estimate how many tokens a text takes."""
    if len(text) > _SAMPLE_LENGTH:
        sample_tokens = estimate_tokens(text[:_SAMPLE_LENGTH])
        return sample_tokens * len(text) // _SAMPLE_LENGTH
    tokens = _estimate_ascii(text)
    if text.isascii():
        return round(tokens)
    non_ascii = "".join(re.findall(r"[^\x00-\x7f]+", text))
    if any("\u3400" <= character <= "\u9fff" for character in non_ascii):
        chinese_runs = re.findall(r"[\u3400-\u9fff]+", text)
        tokens += _TOKENS_PER_CHINESE_RUN * len(chinese_runs)
    tokens += sum(map(_estimate_non_ascii, non_ascii))
    return round(tokens)


def _estimate_ascii(text: str) -> float:
    """Estimate the tokens of a text's ASCII characters, as a weighted sum of pieces such as words.

    Each kind of piece is counted in a shape of the text, where a space stands for any character
    that isn't of interest. So " a" is the start of a word, and " m" of a run of punctuation marks.
    The weights were fitted by least squares on English, Chinese and source text.
    """
    # The NUL is a space in every shape, so a piece at the very start is counted too.
    data = b"\0" + text.encode("utf-8", "surrogatepass")

    cases = data.translate(_CASES)
    words = cases.count(b" a") + cases.count(b" A")
    words += cases.count(b"aA") + cases.count(b"AAa")  # Within "getName" and "HTTPServer".
    long_words = cases.count(b"a" * 9) + cases.count(b"A" * 4)

    digits = data.translate(_DIGITS)
    numbers = digits.replace(b"ddd", b" d ").count(b" d")  # Of up to 3 digits.

    marks = data.translate(_MARKS)
    mark_runs = marks.count(b" m")
    long_mark_runs = marks.count(b"mmm")

    # A joint such as "." or "_" merges with the word after it, as in ".py".
    joints = data.translate(_JOINTS)
    merged_joints = joints.count(b" ja")
    merged_joints += joints.replace(b"a", b"aa").count(b"aja")  # Doubled, as "a.b.c" shares a "b".

    line_breaks = data.translate(_LINE_ENDS).count(b" n")

    spaces = data.translate(_SPACES)
    wide_gaps = spaces.count(b" ss") + spaces.count(b"dss")
    gaps_before_numbers = spaces.count(b" sd") + spaces.count(b"dsd")

    return (
        1.01 * words
        + 0.28 * long_words
        + 1.22 * numbers
        + 0.99 * mark_runs
        + 0.81 * long_mark_runs
        - 0.55 * merged_joints
        + 0.37 * line_breaks
        + 0.55 * (wide_gaps + gaps_before_numbers)
    )


def _estimate_non_ascii(character: str) -> float:
    """Return how many tokens one character outside ASCII takes, on average for its script."""
    if "\u3400" <= character <= "\u9fff":  # Chinese.
        return 0.62
    if "\u0370" <= character <= "\u06ff":  # Greek, Cyrillic, Hebrew and Arabic words merge well.
        return 0.3
    return 0.84
