"""The project files that a rule or a glob matches."""

from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs import spelling
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Trigger


class Matches(NamedTuple):
    files: int | None  # A set, as `PathSearch` has them. None if memtui gave up.
    counts: dict[str, int]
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
        counts = {pattern.text: count(pattern.text) for pattern in trigger.patterns}
        hints = (
            f"{other.text}: try {', '.join(other.meant)}"
            for pattern, number in counts.items()
            for other in ([] if number else spelling.readings(pattern, dialect))
            if any(map(count, other.meant))
        )
        return Matches(found, counts, next(hints, ""))
    except TooCostly as error:
        return Matches(None, {}, str(error))
