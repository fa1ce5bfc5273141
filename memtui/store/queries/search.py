"""Search among rules and memories."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.model import Source
from memtui.text.display import first_line
from memtui.text.keywords import fraction_found, keywords

MAX_LINES = 20  # Of one file.
MAX_SEARCHED = 200_000  # Characters of one file.
_ALIKE = 80  # Percent by which a name must resemble a query that it doesn't hold.
_SHORTEST_FUZZY_QUERY = 4
_MAX_SUMMARY_LENGTH = 160


class Hit(NamedTuple):
    """A line that a search found, or a file that it found by name."""

    source: Source
    line: int
    text: str
    by_name: bool = False  # No line holds the words.
    is_named: bool = False  # The file's name holds them, or is much like them.


class _Rank(IntEnum):
    """How well a source fits a query. The lowest is listed first."""

    NAME_HAS_WORDS = 0
    TEXT_HAS_PHRASE = 1
    TEXT_HAS_WORDS = 2
    NAME_IS_ALIKE = 3


def words_pattern(query: str) -> re.Pattern[str]:
    """Return an expression that finds any word of a query, in any letter case."""
    longest_first = sorted(query.split(), key=len, reverse=True)
    return re.compile("|".join(re.escape(word) for word in longest_first), re.IGNORECASE)


def search(analysis: Analysis, query: str) -> list[Hit]:
    """Search the rules and memories. Fitting names come first, then texts, then like names."""
    named_sources = []
    for source in analysis.sources_and_memories:
        if source.kind != "record":
            file_name = "" if source.line else analysis.name_of(source.path)
            named_sources.append((source, file_name))
    return _search_all(analysis, named_sources, query)


def search_memories(analysis: Analysis, memories: Iterable[Source], query: str) -> list[Hit]:
    """Search any projects' memories and indexes. An entry is found as a line of its index."""
    named_sources = [(source, source.path.name) for source in memories if not source.line]
    return _search_all(analysis, named_sources, query)


def _search_all(
    analysis: Analysis, named_sources: Iterable[tuple[Source, str]], query: str
) -> list[Hit]:
    """Search sources, each of which comes with its file's name. Return the hits, the best first."""
    if not query.split():
        return []
    hits_by_rank: dict[_Rank, list[Hit]] = {rank: [] for rank in _Rank}
    for source, file_name in named_sources:
        rank, hits = _search_source(analysis, source, file_name, query)
        hits_by_rank[rank] += hits
    ranked = []
    for hits in hits_by_rank.values():
        ranked += hits
    return ranked


def _search_source(
    analysis: Analysis, source: Source, file_name: str, query: str
) -> tuple[_Rank, list[Hit]]:
    """Search one source's name and text. Return how well it fits, and its hits.

    A source that doesn't fit has no hits, and then its rank means nothing.
    """
    phrase = query.lower().strip()
    words = phrase.split()
    text = source.raw[:MAX_SEARCHED].lower()
    name = f"{file_name} {source.name}".lower()
    name_has_words = all(word in name for word in words)
    name_is_alike = _resembles(phrase, name)

    hits: list[Hit] = []
    if all(word in text for word in words):
        hits = _best_lines(source, words, is_named=name_has_words)
    elif name_has_words or name_is_alike:
        hits = [_hit_by_name(analysis, source)]
    elif not phrase.isascii() and fraction_found(keywords(query), text) >= 0.5:
        # Chinese has no spaces between words, so half of the query's keywords will do.
        hits = _best_lines(source, keywords(query), is_named=False)

    if name_has_words:
        return _Rank.NAME_HAS_WORDS, hits
    if phrase in text:
        return _Rank.TEXT_HAS_PHRASE, hits
    if name_is_alike:
        return _Rank.NAME_IS_ALIKE, hits
    return _Rank.TEXT_HAS_WORDS, hits


def _resembles(phrase: str, name: str) -> bool:
    """Whether a phrase of letters is much like a part of a longer name, as with a typo."""
    from rapidfuzz import fuzz

    if len(phrase) < _SHORTEST_FUZZY_QUERY or not phrase.replace(" ", "").isalpha():
        return False
    return len(name) > len(phrase) and fuzz.partial_ratio(phrase, name) > _ALIKE


def _hit_by_name(analysis: Analysis, source: Source) -> Hit:
    """Make the hit for a source that only its name fits. It shows what the source is about."""
    summary = source.name or source.description
    if not summary:
        summary = first_line(analysis.body(source.raw), _MAX_SUMMARY_LENGTH)
    return Hit(source, source.line or 1, summary, by_name=True, is_named=True)


def _best_lines(source: Source, words: list[str], is_named: bool) -> list[Hit]:
    """Return a hit for each of a source's lines that hold the most of the words."""
    lines = source.raw[:MAX_SEARCHED].split("\n")
    counts = []
    for line in lines:
        lower = line.lower()
        counts.append(len([word for word in words if word in lower]))
    most = max(counts)
    hits: list[Hit] = []
    for index, line in enumerate(lines):
        if counts[index] == most and len(hits) < MAX_LINES:
            number = (source.line or 1) + index
            hits.append(Hit(source, number, line.strip(), is_named=is_named))
    return hits
