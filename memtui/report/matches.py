"""The files that a rule's patterns match."""

from functools import lru_cache
from itertools import islice

from memtui.analysis import Analysis
from memtui.model import Trigger
from memtui.report import Line, say, sentence
from memtui.store.queries.matches import Matches, matches
from memtui.text.display import fit, width
from memtui.text.words import plural

MAX_PER_ROW = 8


@lru_cache(maxsize=8)
def cached_matches(analysis: Analysis, trigger: Trigger) -> Matches:
    return matches(analysis, trigger)


@lru_cache(maxsize=8)  # A preview asks again with each key in the path box.
def matched_files(analysis: Analysis, trigger: Trigger, total: int, most_rows: int) -> list[Line]:
    """How many files there are, and as many of them as fit in some rows."""
    if not analysis.files:
        return [say("Listing the project's files…", "dim")]
    found = cached_matches(analysis, trigger)
    hint = [say(sentence(found.hint), "warn")] if found.hint else []
    if found.files is None:
        return hint
    if not found.files:
        return [say("Matches no file", "warn"), *hint]
    paths = list(islice(analysis.files.each(found.files), most_rows * MAX_PER_ROW))
    heading = say(f"Matches {plural(found.files.bit_count(), 'file')}", "bold")
    return [heading, *(say(row, "dim") for row in _packed(paths, total)[:most_rows])]


def _packed(paths: list[str], total: int) -> list[str]:
    """Side by side where they fit. A long path loses its start."""
    rows: list[str] = []
    for path in paths:
        shown = "  " + fit(path, max(1, total - 2), keep_end=True).rstrip()
        if rows and width(rows[-1] + shown) <= total:
            rows[-1] += shown
        else:
            rows.append(shown)
    return rows
