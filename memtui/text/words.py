"""Small pieces of English for messages: plurals, lists and suggestions."""

from collections.abc import Sequence


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listing(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def did_you_mean(word: str, known: list[str]) -> str:
    from rapidfuzz import distance, fuzz, process, utils

    mistyped = process.extractOne(word, known, scorer=distance.OSA.distance, score_cutoff=1)
    best = mistyped or process.extractOne(
        word, known, scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=60
    )
    return f" Did you mean {best[0]}?" if best else ""
