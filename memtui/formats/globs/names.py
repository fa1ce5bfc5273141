"""Match one segment of a pattern against one file or folder name."""

import re
import time
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

MAX_SECONDS = 0.25
_FREE_SECONDS = 0.00005  # What any one name may cost without counting against the limit.
_MAX_GROUPS = 16
# Each `!(…)` repeats the rest of the segment, so the expression doubles with every one.
_MAX_NEGATED_GROUPS = 4

# A wildcard, a bracket, a backslash, or the start of an extglob group.
_GLOB_SYNTAX = r"[*?\[\\]|[+@!]\("

NameTest = Callable[[str], object]  # Its result is true if the name fits.


class TooCostly(Exception):
    """A pattern is past one of memtui's limits, so its verdict is unknown."""

    def __str__(self) -> str:
        return f"memtui gave up on a pattern: {self.args[0]}"


class Style(NamedTuple):
    """The options with which a dialect matches one name."""

    matches_dots: bool  # Wildcards match a leading dot.
    ignores_case: bool
    extglob: bool  # Groups such as `+(a|b)` have their shell meaning.


@lru_cache(maxsize=8192)
def is_literal(segment: str) -> bool:
    """Whether the text has no glob syntax, leaving braces aside."""
    return not re.search(_GLOB_SYNTAX, segment)


@lru_cache(maxsize=8192)
def make_name_test(segment: str, style: Style) -> NameTest:
    """Return a function that tells whether a name fits this segment of a pattern."""
    if style.ignores_case:
        fits_in_lower_case = make_name_test(segment.lower(), style._replace(ignores_case=False))
        return lambda name: fits_in_lower_case(name.lower())

    # Most segments are a name or have one star. Those need no import and no compiling.
    prefix, star, suffix = segment.partition("*")
    star_opens_group = suffix.startswith("(")
    if star_opens_group or not is_literal(prefix) or not is_literal(suffix):
        return _make_regex_test(segment, style)
    if not star:
        return segment.__eq__
    return _make_one_star_test(prefix, suffix, style)


def _make_one_star_test(prefix: str, suffix: str, style: Style) -> NameTest:
    """Return a test for the segment `prefix*suffix`, in which both parts are plain text.

    A leading star passes over a name that starts with a dot, unless the style says otherwise.
    """
    min_length = len(prefix) + len(suffix)

    def has_prefix_and_suffix(name: str) -> bool:
        return name.endswith(suffix) and name.startswith(prefix) and len(name) >= min_length

    def has_suffix_and_is_visible(name: str) -> bool:
        return name.endswith(suffix) and name != "" and name[0] != "."

    if prefix or style.matches_dots:
        return has_prefix_and_suffix
    return has_suffix_and_is_visible


def _make_regex_test(segment: str, style: Style) -> NameTest:
    """Return a test that matches by a regular expression. An invalid segment matches nothing."""
    from wcmatch import glob

    flags = glob.FORCEUNIX | glob.CASE
    if style.extglob:
        flags |= glob.EXTGLOB
    if style.matches_dots:
        flags |= glob.DOTGLOB

    has_groups = style.extglob and "(" in segment
    if has_groups:
        _check_group_count(segment)
    try:
        inclusions, _exclusions = glob.translate(segment, flags=flags)
        expression = inclusions[0]
        if has_groups:
            return _TimeLimitedTest(expression)
        return re.compile(expression).match
    except (re.error, IndexError):
        return lambda name: False


def _check_group_count(segment: str) -> None:
    """Raise `TooCostly` if the segment has too many extglob groups to compile."""
    if segment.count("(") > _MAX_GROUPS or segment.count("!(") > _MAX_NEGATED_GROUPS:
        raise TooCostly("it has too many (…) groups in one name")


class _TimeLimitedTest:
    """A name test that gives up for good once it has been slow, as `+(*).x` is."""

    def __init__(self, expression: str) -> None:
        import regex  # Unlike `re`, it can time out.

        re.compile(expression)  # An invalid expression must raise `re.error`.
        self._match = regex.compile(expression).match
        self._seconds_spent = 0.0

    def __call__(self, name: str) -> object:
        """Match the name, or raise `TooCostly` if the time for this expression is used up."""
        if self._seconds_spent < MAX_SECONDS:
            started = time.thread_time()
            try:
                match = self._match(name, timeout=MAX_SECONDS)
            except TimeoutError:
                self._seconds_spent = MAX_SECONDS
            else:
                elapsed = time.thread_time() - started
                self._seconds_spent = max(0, self._seconds_spent + elapsed - _FREE_SECONDS)
                return match
        raise TooCostly(f"matching it takes over {MAX_SECONDS} s, and may stall the agent too")
