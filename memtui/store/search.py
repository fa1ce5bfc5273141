"""Fuzzy search among memory files, and among the project's paths."""

from collections.abc import Iterable, Sequence
from itertools import islice

from memtui.agents.reading import Reading
from memtui.formats.keywords import keywords, share_found
from memtui.model import Source

_CHUNK = 2000  # Paths scored at a time, so that another thread gets its turn.


def search(reading: Reading, sources: Iterable[Source], query: str) -> list[Source]:
    """By name or content, best first. It forgives a slip of the keys."""
    from rapidfuzz import fuzz

    wanted, words = query.lower().strip(), keywords(query)

    def alike(word: str, text: str) -> float:
        fuzzy = len(word) > 3 and word.isascii() and len(text) >= len(word)
        return 100 if word in text else fuzz.partial_ratio(word, text, score_cutoff=80) * fuzzy

    def score(source: Source) -> float:
        own = source.kind != "entry"
        name = f"{reading.label(source.path) * own} {source.name}".lower()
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


def complete(paths: Sequence[str], typed: str, limit: int) -> list[str]:
    """Paths that start with the text, then those that hold it, then those with its letters."""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import LCSseq

    wanted = typed.lower()
    found = list(islice((path for path in paths if path.startswith(typed)), limit))
    if len(found) < limit:
        found += sorted(islice((p for p in paths if wanted in p.lower()), 200), key=len)
    loose: list[str] = []
    slack = len(wanted) > 5  # One wrong letter is forgiven in a longer text.
    for start in range(0, len(paths) if len(set(found)) < limit else 0, _CHUNK):
        rows = process.extract(
            wanted,
            paths[start : start + _CHUNK],
            scorer=LCSseq.similarity,
            processor=str.lower,
            score_cutoff=len(wanted) - slack,
            limit=50,
        )
        loose += [row[0] for row in rows]
    loose.sort(
        key=lambda p: (-LCSseq.similarity(wanted, p.lower()), -fuzz.ratio(wanted, p.lower()))
    )
    return list(dict.fromkeys(found + loose))[:limit]
