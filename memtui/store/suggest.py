"""Patterns for the files that a text is about."""

import re
from collections import Counter

from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.formats.languages import endings_named

MAX_SUGGESTED = 3


def suggest(analysis: Analysis, text: str, title: str = "") -> list[str]:
    """Patterns for the folders and kinds of file that a text names most, if they match a part."""
    files, dialect = analysis.files, analysis.dialect
    if not (files and dialect):
        return []
    votes: Counter[str] = Counter()
    text = re.sub(r"\w+://\S+|\]\([^)\n]*\)|(?<!\S)@\S+", " ", text[:20_000])
    for word in re.findall(r"[\w.*/-]*[/*.][\w.*/-]*", text, re.ASCII):
        word = word.removeprefix("./").rstrip(".")
        folder = word.rstrip("/") if word.rstrip("/") in files.folders else word.rpartition("/")[0]
        if re.search(r"\*\.\w+$|\w/\*\*$", word) and not re.match(r"\*\*[^/]", word):
            votes[word if "/" in word else f"**/{word}"] += 3
        elif folder and folder in files.folders:
            votes[dialect.escape(folder) + "/**"] += 2
        elif re.fullmatch(r"\.[a-z]\w{0,5}", word):
            votes[f"**/*{word}"] += 2
    for weight, words in ((1, text), (4, title)):
        votes.update({f"**/*.{ending}": weight for ending in endings_named(words)})
    votes.update(
        {f"{word}/**": 4 for word in re.findall(r"\w+", title.lower()) if word in files.folders}
    )
    chosen, covered = list[str](), 0
    for pattern, _ in votes.most_common(40):
        try:
            found = files.by_pattern(dialect, pattern, analysis.pattern_base)
        except TooCostly:
            continue
        if found & ~covered and covered | found != files.everything and len(chosen) < MAX_SUGGESTED:
            chosen, covered = [*chosen, pattern], covered | found
    return chosen
