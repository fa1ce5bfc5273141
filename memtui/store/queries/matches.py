"""The project files that a rule or a glob matches."""

from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs import spelling
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Trigger, Verdict


class Matches(NamedTuple):
    files: int | None  # A set, as `PathSearch` has them. None if memtui gave up.
    counts: dict[str, int]  # For each pattern, as it is written.
    hint: str = ""


def as_trigger(analysis: Analysis, glob: str) -> Trigger:
    return Trigger((Pattern(glob),), analysis.pattern_base)


def matches(analysis: Analysis, trigger: Trigger) -> Matches:
    files, dialect = analysis.files, analysis.dialect
    if files and not trigger.patterns:
        return Matches(files.by_trigger(None, trigger), {})
    if not (files and dialect):
        return Matches(None, {}, f"{analysis.info.title} has no patterns")

    def count(pattern: str) -> int:
        return files.by_pattern(dialect, pattern, trigger.base).bit_count()

    try:
        found = files.by_trigger(dialect, trigger)
        counts = {pattern.as_written: count(pattern.text) for pattern in trigger.patterns}
        hints = (
            f"{other.text}: try {', '.join(other.meant)}"
            for pattern, number in counts.items()
            for other in ([] if number else spelling.readings(pattern, dialect))
            if any(map(count, other.meant))
        )
        return Matches(found, counts, next(hints, ""))
    except TooCostly as error:
        return Matches(None, {}, str(error))


class Widening(NamedTuple):
    """What taking a suggested pattern does. Each is a set, as `PathSearch` has them."""

    before: int
    after: int

    @property
    def gained(self) -> int:
        return self.after & ~self.before


def widening(analysis: Analysis, trigger: Trigger | None, verdict: Verdict) -> Widening | None:
    """None with no suggestion, or while the project's files aren't listed."""
    if not (analysis.files and trigger and verdict.mended):
        return None
    try:
        before = analysis.files.by_trigger(analysis.dialect, trigger)
        after = analysis.files.by_trigger(analysis.dialect, verdict.mended)
    except TooCostly:
        return None
    return Widening(before, after)
