"""What the text in the path box may stand for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.analysis import Analysis

MAX_COMPLETIONS = 6
_CHUNK = 1000  # Paths scored at a time, so that another thread gets its turn.


class Completion(NamedTuple):
    path: str
    note: str = ""


def completions(analysis: Analysis, text: str, wanted: Callable[[], bool]) -> list[Completion]:
    """The likeliest first. A file that exists has none."""
    typed = text.strip()
    if not (typed and analysis.has_triggers):
        return []
    if analysis.takes_only_mentions or typed.startswith("@"):
        names = complete(analysis.mentions, typed, MAX_COMPLETIONS, wanted)
        if typed in names:
            return []
        # A folder's name can start with @ too, so paths follow if no rule's name fits.
        if names or analysis.takes_only_mentions:
            return [Completion(name) for name in names]
    path = analysis.view.path(typed)
    if not analysis.files or analysis.view.is_file(path):
        return []
    paths = complete(analysis.files.paths, typed, MAX_COMPLETIONS, wanted)
    found = [Completion(each) for each in paths]
    others = found[: MAX_COMPLETIONS - 1]
    if analysis.view.kind(path) == "folder":
        return [Completion(text, "the folder's rules"), *others]
    if not (found and path.suffix):
        return found
    # A path needn't exist, so a whole one isn't given up for a file that is only like it.
    as_typed = Completion(text, "as typed: no such file")
    if "/" in typed and not any(typed.lower() in each.lower() for each in paths):
        return [as_typed, *others]
    return [*others, as_typed]


def complete(paths: Sequence[str], typed: str, limit: int, wanted: Callable[[], bool]) -> list[str]:
    """Paths that start with the text, then those that hold it, or else those with its letters.

    It stops early once it is no longer `wanted`.
    """
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import LCSseq

    lower = typed.lower()
    least = len(lower) - (len(lower) > 5)  # One wrong letter is forgiven in a longer text.

    def loosely(chunk: Sequence[str]) -> list[str]:
        rows = process.extract(
            lower,
            chunk,
            scorer=LCSseq.similarity,
            processor=str.lower,
            score_cutoff=least,
            limit=20,
        )
        return [row[0] for row in rows]

    def closeness(path: str) -> tuple[int, float]:
        return -LCSseq.similarity(lower, path.lower()), -fuzz.ratio(lower, path.lower())

    def name_first(path: str) -> tuple[bool, bool, int]:
        folder, _, name = f"/{path.lower()}".rpartition("/")
        return not name.startswith(lower), f"/{lower}" not in f"{folder}/{name}", len(path)

    def scan(pick: Callable[[Sequence[str]], list[str]], enough: int) -> list[str]:
        picked: list[str] = []
        for start in range(0, len(paths), _CHUNK):
            if len(picked) < enough and wanted():
                picked += pick(paths[start : start + _CHUNK])
        return picked

    found = scan(lambda chunk: [path for path in chunk if path.startswith(typed)], limit)
    if len(found) < limit:
        holding = scan(lambda chunk: [path for path in chunk if lower in path.lower()], 200)
        found += sorted(holding, key=name_first)
    if not found:
        found += sorted(scan(loosely, len(paths)), key=closeness)
    return list(dict.fromkeys(found))[:limit]
