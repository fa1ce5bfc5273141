"""Lines as the gate compares them: by their words, whatever their indent, bullet or line end."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from memtui.formats.frontmatter.header import frontmatter_end
from memtui.formats.markdown.structure import line_starts
from memtui.model import Source, Span, State
from memtui.text.display import first_line
from memtui.text.lines import BOM
from memtui.text.secrets import redacted, redacted_part

Lines = Counter[str]
MAX_QUOTED = 70  # Characters.

_WORD = re.compile(r"[^\W_]+")
_ONLY_AN_IMPORT = re.compile(r"@(?:\\ |\S)*+")


def plain(line: str) -> str:
    """A line as it is compared. Empty if it has no word."""
    words = line.removeprefix(BOM).split()
    if words and words[0] in ("-", "*", "+"):
        del words[0]
    joined = " ".join(words)
    return joined if _WORD.search(joined) else ""


def lines_in(text: str) -> Lines:
    lines = Counter(map(plain, text.replace("\r", "\n").split("\n")))
    del lines[""]
    return lines


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def sent_lines(source: Source) -> Lines:
    """The lines that a source gives the model, less frontmatter and lines that only import.

    The result is shared, and must not be changed.
    """
    if source.kind == "entry":
        return lines_in(source.raw)
    has_imports_in_place = "@" in source.raw and source.state is not State.CUT
    return _sent_lines(source.raw, source.kept, source.text if has_imports_in_place else "")


@lru_cache(maxsize=8192)
def _sent_lines(raw: str, kept: tuple[Span, ...], expanded: str) -> Lines:
    own = _lines_touched(raw, kept)
    if expanded and len(kept) == 1 and expanded != raw[slice(*kept[0])]:
        # An import that is expanded in place cuts its own line into pieces, which aren't new.
        importing = "\n".join(line for line in own if "@" in line)
        imported = lines_in(expanded) - lines_in(raw)
        own.update({line: count for line, count in imported.items() if line not in importing})
    for line in [line for line in own if _ONLY_AN_IMPORT.fullmatch(line)]:
        del own[line]
    return own


def _lines_touched(raw: str, kept: Sequence[Span]) -> Lines:
    """The whole lines of which any part is sent."""
    starts = line_starts(raw)
    body = frontmatter_end(raw)
    pieces = []
    done = 0
    for start, end in kept:
        text = raw[max(start, body) : end]
        if not text.strip():
            continue
        first = end - len(text.lstrip())
        last = end - (len(text) - len(text.rstrip())) - 1
        line_start = starts[bisect_right(starts, first) - 1]
        line_end = starts[bisect_right(starts, last)]
        pieces.append(raw[max(line_start, done) : line_end])
        done = line_end
    return lines_in("\n".join(pieces))


class SameLines:
    """Knows a line by its first spelling, after its links have been written anew."""

    def __init__(self, respelt: Iterable[tuple[str, str]]) -> None:
        self._first: dict[str, str] = {}
        for old, new in respelt:
            self.add(old, new)

    def add(self, old_text: str, new_text: str) -> None:
        """The two texts differ only within their lines."""
        if old_text == new_text:
            return
        for old, new in zip(old_text.split("\n"), new_text.split("\n"), strict=False):
            first = self.of(plain(old))
            if first != plain(new):
                self._first[plain(new)] = first

    def of(self, line: str) -> str:
        return self._first.get(line, line)

    def each(self, lines: Lines) -> Lines:
        if not self._first or self._first.keys().isdisjoint(lines):
            return lines
        found = Counter[str]()
        for line, count in lines.items():
            found[self.of(line)] += count
        return found

    def in_text(self, text: str) -> Lines:
        return self.each(lines_in(text))


def quoted(line: str, text: str) -> str:
    """A line of a text, for a message. A secret is masked, even one that spans several lines."""
    masked_text = redacted(text)
    if masked_text != text:
        for exact, masked in zip(text.split("\n"), masked_text.split("\n"), strict=True):
            if plain(exact) == line:
                line = masked
                break
    return f"“{first_line(redacted(line), MAX_QUOTED)}”"


def reason_for(row: Source) -> str:
    """Why a row fares as it does. It may quote the row's name, which may start a secret."""
    if not row.name:
        return row.reason.text
    return row.reason.text.replace(row.name, redacted_part(row.name, row.raw))
