"""Ways that people misspell a pattern, each with what they meant."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs.dialects import MAX_LENGTH, Dialect

_SUSPECT = frozenset("#[]{\"',，\n\\")  # Most patterns have none of these.


class Slip(NamedTuple):
    code: str
    text: str
    meant: tuple[str, ...]


def _without_list_marks(pattern: str) -> list[str]:
    if re.fullmatch(r"""\[[^\]"']*[/*,.][^\]]*\]|\[\s*(["'].*)?\]""", pattern):
        return [item.strip(" \"'") for item in split_commas(pattern[1:-1])]
    if pattern.count("[") != pattern.count("]") and not re.search(r"\[\[\]|\[\]\]", pattern):
        opens = pattern.count("[") > pattern.count("]")
        pattern = pattern.removeprefix("[") if opens else pattern.removesuffix("]")
    return [pattern.strip().strip("\"'")]


def _without_comment(pattern: str) -> list[str]:
    return [re.split(r"\s#", pattern, maxsplit=1)[0].strip()]


def _sub(old: str, new: str) -> Callable[[str], list[str]]:
    return lambda pattern: [re.sub(old, new, pattern)]


# In the order of repair. Each row is a code, the cause, and the repair.
_ALL: list[tuple[str, str, Callable[[str], list[str]]]] = [
    ("trailing-comment", "the comment after it is read as part of the pattern", _without_comment),
    (
        "inline-list",
        "an inline list's brackets and quotes stay in the pattern",
        _without_list_marks,
    ),
    ("full-width-comma", "a full-width comma doesn't separate patterns", lambda p: p.split("，")),
    (
        "joined-patterns",
        "a comma or line end here doesn't separate patterns",
        lambda p: [line for piece in split_commas(p) for line in piece.split("\n")],
    ),
]
_DOT_SLASH = [("dot-slash", "a leading ./ never matches", _sub(r"^(!?)(\./)+(?=.)", r"\1"))]
_NO_ESCAPES = [
    ("brackets", "a backslash escapes nothing here", _sub(r"\\\[(.*?)\\\]", r"[[]\1]")),
    ("braces", "braces around one item are read as text", _sub(r"\{(\w+)\}", r"\1")),
]
_MINIMATCH = [
    (
        "trailing-slash",
        "a trailing slash matches no file in the folder",
        _sub(r"(/\*\*)?/$", "/**"),
    ),
    ("braces", "a space inside braces is part of the name", _sub(r", +(?=[^{}]*\})", ",")),
]
_ESCAPES = [
    ("backslash", "a backslash doesn't separate folders", _sub(r"(?<=\w|\*)\\(?=[\w*])", "/")),
]
# These are valid as written, so only a path that the repair matches shows them to be slips.
_GUESSES = [
    ("leading-slash", "a leading / means the root of the disk", _sub(r"^/+", "")),
    ("brackets", "[…] matches one character, not a name", _sub(r"\[(?!\[?\])", "[[]")),
    ("braces", "(a|b) is read as text: write {a,b}", _sub(r"\((\w+)\|(\w+)\)", r"{\1,\2}")),
    ("depth", "** crosses folders only as a whole segment", _sub(r"\*\*(?=[^/*])", "**/*")),
    (
        "bare-folder",
        "a folder's name alone matches no file in it",
        _sub(r"(^|/)([^*/]+)$", r"\1\2/**"),
    ),
]


@lru_cache(maxsize=4096)
def slip(pattern: str, dialect: Dialect) -> Slip | None:
    """The first thing that is plainly wrong with a pattern, and the pattern with all repaired."""
    usual = re.sub(r"\{\w+(,\w+)+\}", "x", pattern[:MAX_LENGTH])
    is_usual = _SUSPECT.isdisjoint(usual) and not usual.removeprefix("!").startswith("./")
    if len(pattern) > MAX_LENGTH or (is_usual and not usual.endswith("/")):
        return None
    first, meant = None, [pattern]
    repairs = _ALL + _DOT_SLASH * (not dialect.strips_dot_slash)
    repairs += _ESCAPES if dialect.escapes else _NO_ESCAPES
    for code, text, repair in repairs + _MINIMATCH * (not dialect.negation_excludes):
        repaired = [piece.strip() for each in meant for piece in repair(each) if piece.strip()]
        if repaired != meant:
            first, meant = first or (code, text), repaired
    return Slip(*first, tuple(meant)) if first else None


@lru_cache(maxsize=4096)
def readings(pattern: str, dialect: Dialect) -> list[Slip]:
    """What a pattern that doesn't match may have been meant as."""
    if (plain := slip(pattern, dialect)) or len(pattern) > MAX_LENGTH:
        return [plain] if plain else []
    found = [Slip(code, text, tuple(repair(pattern))) for code, text, repair in _GUESSES]
    return [guess for guess in found if guess.meant != (pattern,)]
