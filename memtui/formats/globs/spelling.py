"""Ways that people misspell a pattern, each with what they meant."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs.dialects import MAX_LENGTH, Dialect

_SUSPECT_CHARACTERS = frozenset("#[]{\"'“‘,，\n\\")  # Most patterns have none of these.
_ORDINARY_BRACES = r"\{\w+(,\w+)+\}"  # Such as {ts,tsx}
_ESCAPED_BRACKET = r"\[\[\]|\[\]\]"  # [[] or []]
_INLINE_LIST = r"""(?x)
      \[ [^\]"']* [/*,.] [^\]]* \]  # Its items hold what a character class seldom does,
    | \[ \s* (["'].*)? \]           # or it is empty, or its first item is in quotes.
"""


class Slip(NamedTuple):
    """A mistake in how a pattern is spelt."""

    code: str
    text: str  # What is wrong, for people.
    meant: tuple[str, ...]  # The patterns that should take its place.


_Repair = Callable[[str], list[str]]  # From a pattern to those that should take its place.


class _Mistake(NamedTuple):
    """A kind of slip. A pattern has it if the repair changes the pattern."""

    code: str
    text: str
    repair: _Repair


def _drop_comment(pattern: str) -> list[str]:
    before_comment = re.split(r"\s#", pattern, maxsplit=1)[0]
    return [before_comment.strip()]


def _drop_list_marks(pattern: str) -> list[str]:
    """Take the brackets and quotes off an inline list, or off one item of a list that was split.

    An agent that splits `["a", "b"]` at commas gets the items `["a"` and `"b"]`.
    """
    if re.fullmatch(_INLINE_LIST, pattern):
        items = split_commas(pattern[1:-1])
        return [item.strip(" \"'") for item in items]

    unclosed_count = pattern.count("[") - pattern.count("]")
    if unclosed_count > 0 and not re.search(_ESCAPED_BRACKET, pattern):
        pattern = pattern.removeprefix("[")
    elif unclosed_count < 0 and not re.search(_ESCAPED_BRACKET, pattern):
        pattern = pattern.removesuffix("]")
    return [pattern.strip().strip("\"'")]


def _split_at_full_width_commas(pattern: str) -> list[str]:
    return pattern.split("，")


def _split_at_commas_and_line_ends(pattern: str) -> list[str]:
    patterns = []
    for piece in split_commas(pattern):
        patterns += piece.split("\n")
    return patterns


def _replacing(expression: str, replacement: str) -> _Repair:
    """Return a repair that replaces each match of a regular expression."""
    return lambda pattern: [re.sub(expression, replacement, pattern)]


# Each table is in the order of repair.
_IN_EVERY_DIALECT = [
    _Mistake(
        "trailing-comment",
        "the comment after it is read as part of the pattern",
        _drop_comment,
    ),
    _Mistake(
        "inline-list",
        "an inline list's brackets and quotes stay in the pattern",
        _drop_list_marks,
    ),
    _Mistake(
        "inline-list",
        "curly quotes are read as part of the pattern",
        _replacing(r"^[“‘](.+)[”’]$", r"\1"),
    ),
    _Mistake(
        "full-width-comma",
        "a full-width comma doesn't separate patterns",
        _split_at_full_width_commas,
    ),
    _Mistake(
        "joined-patterns",
        "a comma or line end here doesn't separate patterns",
        _split_at_commas_and_line_ends,
    ),
]
_WHERE_DOT_SLASH_STAYS = [
    _Mistake(
        "dot-slash",
        "a leading ./ never matches",
        _replacing(r"^(!?)(\./)+(?=.)", r"\1"),  # ./src becomes src
    ),
]
_WITH_ESCAPES = [
    _Mistake(
        "backslash",
        "a backslash doesn't separate folders",
        _replacing(r"(?<=\w|\*)\\(?=[\w*])", "/"),  # src\api becomes src/api
    ),
]
_WITHOUT_ESCAPES = [
    _Mistake(
        "brackets",
        "a backslash escapes nothing here",
        _replacing(r"\\\[(.*?)\\\]", r"[[]\1]"),  # \[id\] becomes [[]id]
    ),
    _Mistake(
        "braces",
        "braces around one item are read as text",
        _replacing(r"\{(\w+)\}", r"\1"),  # *.{ts} becomes *.ts
    ),
]
_WHERE_ONLY_FILES_MATCH = [
    _Mistake(
        "trailing-slash",
        "a trailing slash matches no file in the folder",
        _replacing(r"(/\*\*)?/$", "/**"),  # src/ becomes src/**
    ),
    _Mistake(
        "braces",
        "a space inside braces is part of the name",
        _replacing(r", +(?=[^{}]*\})", ","),  # {a, b} becomes {a,b}
    ),
]
# These are valid as written, so only a path that the repair matches shows them to be slips.
_GUESSES = [
    _Mistake(
        "leading-slash",
        "a leading / means the root of the disk",
        _replacing(r"^/+", ""),  # /src becomes src
    ),
    _Mistake(
        "brackets",
        "[…] matches one character, not a name",
        _replacing(r"\[(?!\[?\])", "[[]"),  # [id] becomes [[]id]
    ),
    _Mistake(
        "braces",
        "(a|b) is read as text: write {a,b}",
        _replacing(r"\((\w+)\|(\w+)\)", r"{\1,\2}"),
    ),
    _Mistake(
        "depth",
        "** crosses folders only as a whole segment",
        _replacing(r"\*\*(?=[^/*])", "**/*"),  # **.ts becomes **/*.ts
    ),
    _Mistake(
        "bare-folder",
        "a folder's name alone matches no file in it",
        _replacing(r"(^|/)([^*/]+)$", r"\1\2/**"),  # src becomes src/**
    ),
]


@lru_cache(maxsize=4096)
def find_slip(pattern: str, dialect: Dialect) -> Slip | None:
    """Find the first thing that is plainly wrong with a pattern.

    The slip's `meant` has every mistake repaired, and not only that first one.
    """
    if len(pattern) > MAX_LENGTH or _looks_ordinary(pattern):
        return None
    first_mistake = None
    meant = [pattern]
    for mistake in _mistakes_possible_in(dialect):
        repaired = _repair_each(meant, mistake.repair)
        if repaired == meant:
            continue
        meant = repaired
        if first_mistake is None:
            first_mistake = mistake
    if first_mistake is None:
        return None
    return Slip(first_mistake.code, first_mistake.text, tuple(meant))


def _looks_ordinary(pattern: str) -> bool:
    """Whether the pattern shows no sign of a slip, so that no repair need be tried."""
    text = re.sub(_ORDINARY_BRACES, "x", pattern)
    if text.startswith(("./", "!./")) or text.endswith("/"):
        return False
    return _SUSPECT_CHARACTERS.isdisjoint(text)


def _mistakes_possible_in(dialect: Dialect) -> list[_Mistake]:
    """Return the spellings that plainly don't work in this dialect, in the order of repair."""
    mistakes = list(_IN_EVERY_DIALECT)
    if not dialect.strips_dot_slash:
        mistakes += _WHERE_DOT_SLASH_STAYS
    if dialect.has_escapes:
        mistakes += _WITH_ESCAPES
    else:
        mistakes += _WITHOUT_ESCAPES
    if not dialect.takes_folders:
        mistakes += _WHERE_ONLY_FILES_MATCH
    return mistakes


def _repair_each(patterns: list[str], repair: _Repair) -> list[str]:
    """Repair each pattern, trim what comes of it, and drop what is then empty."""
    repaired = []
    for pattern in patterns:
        for piece in repair(pattern):
            trimmed = piece.strip()
            if trimmed:
                repaired.append(trimmed)
    return repaired


@lru_cache(maxsize=4096)
def find_possible_slips(pattern: str, dialect: Dialect) -> list[Slip]:
    """Return what a pattern that doesn't match may have been meant as.

    That is its plain slip if it has one, and otherwise each guess that would change it.
    """
    plain_slip = find_slip(pattern, dialect)
    if plain_slip:
        return [plain_slip]
    if len(pattern) > MAX_LENGTH:
        return []
    possible_slips = []
    for guess in _GUESSES:
        meant = guess.repair(pattern)
        if meant != [pattern]:
            possible_slips.append(Slip(guess.code, guess.text, tuple(meant)))
    return possible_slips
