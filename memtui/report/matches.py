"""The files that a rule's patterns match."""

from functools import lru_cache
from itertools import islice

from memtui.analysis import Analysis
from memtui.model import Trigger
from memtui.report import Line, as_sentence, make_line
from memtui.store.queries.matches import Matches, matches
from memtui.text.display import fit, width
from memtui.text.words import plural

_MAX_PATHS_PER_ROW = 8


@lru_cache(maxsize=8)
def cached_matches(analysis: Analysis, trigger: Trigger) -> Matches:
    """Find the project files that a trigger matches. The last few answers are kept."""
    return matches(analysis, trigger)


@lru_cache(maxsize=8)  # A preview asks again with each key in the path box.
def list_matched_files(
    analysis: Analysis, trigger: Trigger, row_width: int, most_rows: int
) -> list[Line]:
    """Say how many project files a trigger matches, and list as many as fit in `most_rows`."""
    if not analysis.files:
        return [make_line("Listing the project's files…", "dim")]
    matched = cached_matches(analysis, trigger)
    hint = []
    if matched.hint:
        hint.append(make_line(as_sentence(matched.hint), "warn"))
    if matched.files is None:  # memtui gave up, and the hint says why.
        return hint
    if not matched.files:
        return [make_line("Matches no file", "warn"), *hint]

    file_count = matched.files.bit_count()  # The set has a bit for each file.
    paths = list(islice(analysis.files.iter_paths(matched.files), most_rows * _MAX_PATHS_PER_ROW))
    lines = [make_line(f"Matches {plural(file_count, 'file')}", "bold")]
    for row in _pack_into_rows(paths, row_width)[:most_rows]:
        lines.append(make_line(row, "dim"))
    return lines


def _pack_into_rows(paths: list[str], row_width: int) -> list[str]:
    """Put paths side by side in rows, where they fit. One too long for a row loses its start."""
    gap = "  "
    room = max(1, row_width - len(gap))
    rows: list[str] = []
    for path in paths:
        shown = gap + fit(path, room, keep_end=True).rstrip()
        if rows and width(rows[-1] + shown) <= row_width:
            rows[-1] += shown
        else:
            rows.append(shown)
    return rows
