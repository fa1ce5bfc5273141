"""Search among rules and memories."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.model import Source
from memtui.text.display import first_line
from memtui.text.keywords import keywords, share_found

MAX_LINES = 20  # Of one file.


class Hit(NamedTuple):
    source: Source
    line: int
    text: str
    by_name: bool = False  # No line holds the words.
    is_named: bool = False  # The file's name holds them, or is much like them.


def words_pattern(query: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(query.split(), key=len, reverse=True))), re.I)


def search(analysis: Analysis, query: str) -> list[Hit]:
    """Names that hold the query, then text that holds its every word, then names that are alike."""
    from rapidfuzz import fuzz

    wanted, words = query.lower().strip(), query.lower().split()
    found: list[tuple[int, Hit]] = []
    for source in analysis.everything if words else ():
        file = analysis.name_of(source.path) if not source.line else ""
        name, text = f"{file} {source.name}".lower(), source.raw[:200_000].lower()
        if source.kind == "record":
            continue
        lines = list(_lines(source, words)) if all(word in text for word in words) else []
        named = all(word in name for word in words)
        fuzzy = len(wanted) > 3 and wanted.replace(" ", "").isalpha()
        alike = fuzzy and len(name) > len(wanted) and fuzz.partial_ratio(wanted, name) > 80
        if not lines and (named or alike):
            said = source.name or source.description or first_line(analysis.body(source.raw), 160)
            lines = [Hit(source, source.line or 1, said, by_name=True)]
        elif not (lines or wanted.isascii()) and share_found(keywords(query), text) >= 0.5:
            lines = list(_lines(source, keywords(query)))  # Chinese has no spaces between words.
        rank = 0 if named else 1 if wanted in text else 3 if alike else 2
        found += [(rank, hit._replace(is_named=named or hit.by_name)) for hit in lines]
    return [hit for _, hit in sorted(found, key=lambda row: row[0])]


def _lines(source: Source, words: list[str]) -> Iterator[Hit]:
    """The lines that hold the most of the words."""
    lines = source.raw[:200_000].split("\n")
    counts = [sum(word in line.lower() for word in words) for line in lines]
    best = max(counts)
    for at in [at for at, count in enumerate(counts) if count == best][:MAX_LINES]:
        yield Hit(source, (source.line or 1) + at, lines[at].strip())
