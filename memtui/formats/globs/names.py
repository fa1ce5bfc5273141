"""Match one segment of a pattern against one file or folder name."""

import re
import time
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

MAX_SECONDS = 0.25
_FREE_SECONDS = 0.00005  # What any one name may cost without counting against the limit.

Test = Callable[[str], object]


class TooCostly(Exception):
    """A pattern is past one of memtui's limits, so its verdict is unknown."""

    def __str__(self) -> str:
        return f"memtui gave up on a pattern: {self.args[0]}"


class Style(NamedTuple):
    dots: bool  # Wildcards match a leading dot.
    fold: bool  # Letter case is ignored.
    extglob: bool


@lru_cache(maxsize=8192)
def is_literal(segment: str) -> bool:
    return not re.search(r"[*?\[\\]|[+@!]\(", segment)


@lru_cache(maxsize=8192)
def name_test(segment: str, style: Style) -> Test:
    if style.fold:
        exact = name_test(segment.lower(), style._replace(fold=False))
        return lambda name: exact(name.lower())
    prefix, star, suffix = segment.partition("*")
    if not (is_literal(prefix) and is_literal(suffix)) or suffix.startswith("("):
        return _compiled(segment, style)
    # Most segments are a name or have one star. Those need no import and no compiling.
    if not star:
        return segment.__eq__
    if not prefix and not style.dots:
        return lambda name: name.endswith(suffix) and name[:1] not in "."
    least = len(prefix) + len(suffix)
    return lambda name: name.endswith(suffix) and name.startswith(prefix) and len(name) >= least


def _compiled(segment: str, style: Style) -> Test:
    from wcmatch import glob

    flags = glob.FORCEUNIX | glob.CASE
    flags |= (glob.EXTGLOB if style.extglob else 0) | (glob.DOTGLOB if style.dots else 0)
    has_groups = style.extglob and "(" in segment
    # Each `!(…)` repeats the rest of the segment, so the expression doubles with every one.
    if has_groups and (segment.count("(") > 16 or segment.count("!(") > 4):
        raise TooCostly("it has too many (…) groups in one name")
    try:
        expression = glob.translate(segment, flags=flags)[0][0]
        return _Timed(expression) if has_groups else re.compile(expression).match
    except (re.error, IndexError):
        return lambda name: False


class _Timed:
    """A test that gives up for good once it has been slow, as `+(*).x` is."""

    def __init__(self, expression: str) -> None:
        import regex

        re.compile(expression)
        self._match = regex.compile(expression).match
        self._spent = 0.0

    def __call__(self, name: str) -> object:
        if self._spent < MAX_SECONDS:
            started = time.thread_time()
            try:
                found = self._match(name, timeout=MAX_SECONDS)
            except TimeoutError:
                self._spent = MAX_SECONDS
            else:
                self._spent = max(0, self._spent + time.thread_time() - started - _FREE_SECONDS)
                return found
        raise TooCostly(f"matching it takes over {MAX_SECONDS} s, and may stall the agent too")
