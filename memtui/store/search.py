"""Fuzzy search among memory files, and among the project's paths."""

from collections.abc import Callable, Iterable, Sequence

from memtui.analysis import Analysis
from memtui.formats.keywords import keywords, share_found
from memtui.model import Source

_CHUNK = 1000  # Paths scored at a time, so that another thread gets its turn.


def search(analysis: Analysis, sources: Iterable[Source], query: str) -> list[Source]:
    """By name or content, best first. It forgives a slip of the keys."""
    from rapidfuzz import fuzz

    wanted, words = query.lower().strip(), keywords(query)

    def alike(word: str, text: str) -> float:
        fuzzy = len(word) > 3 and word.isascii() and len(text) >= len(word)
        return 100 if word in text else fuzz.partial_ratio(word, text, score_cutoff=80) * fuzzy

    def score(source: Source) -> float:
        own = source.kind != "entry"
        name = f"{analysis.label(source.path) * own} {source.name}".lower()
        text = source.raw[:200_000].lower()
        if wanted in name or wanted in text:
            return 400 if wanted in name else 300
        share = share_found(words, name + text)
        if share == 1 or (share >= 0.5 and not wanted.isascii()):
            return 200 + share
        scores = (max(alike(word, name), alike(word, text[:20_000]) * 0.9) for word in words)
        return min(scores, default=0)

    scored = [(points, source) for source in sources if (points := score(source))]
    return [source for _, source in sorted(scored, key=lambda row: -row[0])]


def complete(paths: Sequence[str], typed: str, limit: int, wanted: Callable[[], bool]) -> list[str]:
    """Paths that start with the text, then those that hold it, then those with its letters.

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

    def scan(pick: Callable[[Sequence[str]], list[str]], enough: int) -> list[str]:
        picked: list[str] = []
        for start in range(0, len(paths), _CHUNK):
            if len(picked) < enough and wanted():
                picked += pick(paths[start : start + _CHUNK])
        return picked

    found = scan(lambda chunk: [path for path in chunk if path.startswith(typed)], limit)
    if len(found) < limit:
        found += sorted(scan(lambda chunk: [p for p in chunk if lower in p.lower()], 200), key=len)
    if len(set(found)) < limit:
        found += sorted(scan(loosely, len(paths)), key=closeness)
    return list(dict.fromkeys(found))[:limit]
