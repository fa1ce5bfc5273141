"""What the text in the path box may stand for."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memtui.analysis import Analysis

MAX_COMPLETIONS = 6
_CHUNK = 1000  # Paths scored at a time, so that another thread gets its turn.
_MAX_RANKED = 200  # Once so many paths hold the text, no more are looked for.
_LOOSE_EACH_CHUNK = 20
_FORGIVE_A_LETTER_FROM = 6  # Letters typed.


class Completion(NamedTuple):
    """One offer below the path box."""

    path: str
    note: str = ""


def completions(analysis: Analysis, text: str, wanted: Callable[[], bool]) -> list[Completion]:
    """Complete the text in the path box as a rule's `@name` or a path, the likeliest first.

    A whole name, or a file that exists, has no completions. The search stops early once `wanted()`
    is false, as when the user has typed on.
    """
    typed = text.strip()
    if not typed or not analysis.has_triggers:
        return []
    if analysis.takes_only_mentions or typed.startswith("@"):
        names = complete(analysis.mentions, typed, MAX_COMPLETIONS, wanted)
        if typed in names:
            return []
        # A folder's name can start with @ too, so paths follow if no rule's name fits.
        if names or analysis.takes_only_mentions:
            return [Completion(name) for name in names]
    return _complete_path(analysis, text, wanted)


def _complete_path(analysis: Analysis, text: str, wanted: Callable[[], bool]) -> list[Completion]:
    """Offer the project's files that fit the text, and the text itself if it could be meant."""
    typed = text.strip()
    path = analysis.view.path(typed)
    if not analysis.files or analysis.view.is_file(path):
        return []
    paths = complete(analysis.files.paths, typed, MAX_COMPLETIONS, wanted)
    files = [Completion(file) for file in paths]
    all_but_one = files[: MAX_COMPLETIONS - 1]
    if analysis.view.kind(path) == "folder":
        return [Completion(text, "the folder's rules"), *all_but_one]
    if not files or not path.suffix:
        return files

    # A path needn't exist, so a whole one isn't given up for a file that is only like it.
    as_typed = Completion(text, "as typed: no such file")
    is_part_of_a_path = any(typed.lower() in file.lower() for file in paths)
    if "/" in typed and not is_part_of_a_path:
        return [as_typed, *all_but_one]
    return [*all_but_one, as_typed]


def complete(paths: Sequence[str], typed: str, limit: int, wanted: Callable[[], bool]) -> list[str]:
    """Return paths that start with the text, then those that hold it, or else loose matches.

    It stops early once it is no longer `wanted`.
    """
    lower = typed.lower()
    best: list[str] = []
    for chunk in _chunks(paths, wanted):
        best += [path for path in chunk if path.startswith(typed)]
        if len(best) >= limit:
            break
    if len(best) < limit:
        best += _paths_holding(paths, lower, wanted)
    if not best:
        best = _paths_with_letters(paths, lower, wanted)
    return list(dict.fromkeys(best))[:limit]


def _chunks(paths: Sequence[str], wanted: Callable[[], bool]) -> Iterator[Sequence[str]]:
    """Yield the paths a few at a time, for as long as the result is wanted."""
    for start in range(0, len(paths), _CHUNK):
        if not wanted():
            return
        yield paths[start : start + _CHUNK]


def _paths_holding(paths: Sequence[str], lower: str, wanted: Callable[[], bool]) -> list[str]:
    """Find paths that hold a lower-case text.

    First come those whose file name starts with it, then those with a folder name that does.
    """

    def rank(path: str) -> tuple[bool, bool, int]:
        rooted = "/" + path.lower()
        starts_file_name = rooted.rpartition("/")[2].startswith(lower)
        starts_any_name = f"/{lower}" in rooted
        return not starts_file_name, not starts_any_name, len(path)

    holding: list[str] = []
    for chunk in _chunks(paths, wanted):
        holding += [path for path in chunk if lower in path.lower()]
        if len(holding) >= _MAX_RANKED:
            break
    return sorted(holding, key=rank)


def _paths_with_letters(paths: Sequence[str], lower: str, wanted: Callable[[], bool]) -> list[str]:
    """Find paths that have a lower-case text's letters in order, the closest first.

    Of a long text, one letter may be missing.
    """
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import LCSseq

    def distance(path: str) -> tuple[int, float]:
        return -LCSseq.similarity(lower, path.lower()), -fuzz.ratio(lower, path.lower())

    letters_needed = len(lower)
    if len(lower) >= _FORGIVE_A_LETTER_FROM:
        letters_needed -= 1
    matches: list[str] = []
    for chunk in _chunks(paths, wanted):
        scored = process.extract(
            lower,
            chunk,
            scorer=LCSseq.similarity,
            processor=str.lower,
            score_cutoff=letters_needed,
            limit=_LOOSE_EACH_CHUNK,
        )
        matches += [path for path, _, _ in scored]
    return sorted(matches, key=distance)
