"""Small pieces of English for messages: plurals, lists and suggestions."""

from collections.abc import Sequence


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Return a count with its noun, as in "1 file" or "2 files". `nouns` is an irregular plural."""
    if count == 1:
        return f"{count:,} {noun}"
    nouns = nouns or f"{noun}s"
    return f"{count:,} {nouns}"


def join_with_and(names: Sequence[str]) -> str:
    """Join names into a phrase, as in "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    all_but_last = ", ".join(names[:-1])
    return f"{all_but_last} and {names[-1]}"


def did_you_mean(word: str, known: list[str]) -> str:
    """Return " Did you mean X?" for the known word most like `word`, or "" if none is close.

    A word that is one typing slip away comes before any that is only similar.
    """
    from rapidfuzz import distance, fuzz, process, utils

    mistyped = process.extractOne(word, known, scorer=distance.OSA.distance, score_cutoff=1)
    closest = mistyped or process.extractOne(
        word, known, scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=60
    )
    if not closest:
        return ""
    suggestion, _score, _index = closest
    return f" Did you mean {suggestion}?"


def name_a_few(names: Sequence[str], rest: str, most: int = 3) -> str:
    """Join some names and count the others, as in "a, b, c and 5 more files"."""
    if len(names) > most + 1:
        names = [*names[:most], plural(len(names) - most, rest)]
    return join_with_and(names)
