"""The project files that a rule or a glob matches."""

from collections.abc import Callable
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.file_sets import FileSet
from memtui.formats.globs.names import TooCostly
from memtui.model import Pattern, Trigger, Verdict


class Matches(NamedTuple):
    """What a trigger matches in the project."""

    files: FileSet | None  # None if memtui gave up.
    counts: dict[str, int]  # For each pattern, as it is written.
    hint: str = ""  # A better spelling for a pattern that matches nothing, or why memtui gave up.


def as_trigger(analysis: Analysis, glob: str) -> Trigger:
    """Return the trigger that a new rule with this one pattern would have."""
    return Trigger((Pattern(glob),), analysis.pattern_base)


def matches(analysis: Analysis, trigger: Trigger) -> Matches:
    """Find the project files that a trigger matches, and count those of each of its patterns."""
    files = analysis.files
    dialect = analysis.dialect
    if files and not trigger.patterns:
        return Matches(files.by_trigger(dialect=None, trigger=trigger), counts={})
    if not files or not dialect:
        return Matches(files=None, counts={}, hint=f"{analysis.info.title} has no patterns")

    def count(pattern: str) -> int:
        return files.by_pattern(dialect, pattern, trigger.base).bit_count()

    try:
        matched = files.by_trigger(dialect, trigger)
        counts = {pattern.as_written: count(pattern.text) for pattern in trigger.patterns}
        unmatched = [pattern for pattern, file_count in counts.items() if not file_count]
        return Matches(matched, counts, _hint_at_spelling(unmatched, dialect, count))
    except TooCostly as error:
        return Matches(files=None, counts={}, hint=str(error))


def _hint_at_spelling(patterns: list[str], dialect: Dialect, count: Callable[[str], int]) -> str:
    """Suggest the first other spelling of these patterns that would match a file, or return ""."""
    for pattern in patterns:
        for slip in spelling.find_possible_slips(pattern, dialect):
            if any(count(meant) for meant in slip.meant):
                return f"{slip.text}: try {', '.join(slip.meant)}"
    return ""


class Widening(NamedTuple):
    """The files that a rule matches before and after a suggested pattern is taken."""

    before: FileSet
    after: FileSet

    @property
    def gained(self) -> FileSet:
        return self.after & ~self.before


def widening(analysis: Analysis, trigger: Trigger | None, verdict: Verdict) -> Widening | None:
    """Work out what taking a verdict's suggestion does. None without one, or without the files."""
    if not (analysis.files and trigger and verdict.mended):
        return None
    try:
        before = analysis.files.by_trigger(analysis.dialect, trigger)
        after = analysis.files.by_trigger(analysis.dialect, verdict.mended)
    except TooCostly:
        return None
    return Widening(before, after)
