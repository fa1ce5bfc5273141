"""Text that says again what other text that loads with it already says."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from memtui.agents.reading import Reading
from memtui.checks.codes import Finding, finding
from memtui.formats import markdown
from memtui.formats.globs.names import TooCostly
from memtui.formats.text import line_at, plural, width
from memtui.model import Reason, Source, State

NEAR = 88  # Percent alike.
_WORTH_REPORTING = 24  # Cells. Shorter lines repeat by chance.
_BULLET = r"(?:[-*+]|\d+[.)]) +"


class Passage(NamedTuple):
    """A line of a file, or a whole entry or memory."""

    source: Source
    line: int
    text: str
    separable: bool = True  # Taking it out leaves the text around it whole.

    @property
    def whole(self) -> bool:
        return self.source.kind in ("entry", "memory")


class Repeat(NamedTuple):
    first: Passage
    again: Passage
    exact: bool


@lru_cache(maxsize=4096)
def _lines(raw: str, first: int, last: int) -> list[tuple[int, str, bool]]:
    """The lines of prose from `first` to `last`: no code, headings, HTML or tables."""
    lines = raw[: markdown.MAX_PARSED].split("\n")[first - 1 : last]
    body, found = "\n".join(lines), []
    other = markdown.lines_of(body, "fence", "code_block", "html_block", "heading_open", "hr")
    for at, line in enumerate(lines):
        text = line.strip()
        if at + 1 in other or text.startswith(("|", "@")) or not re.search(r"[^\W\d_]", text):
            continue
        before, after = lines[at - 1].strip() if at else "", "".join(lines[at + 1 : at + 2])
        bullet = re.match(_BULLET, text)
        continues = (
            not bullet and before not in ("", text) and not re.search(r"[.。!?]$|^#", before)
        )
        runs_on = after.strip() not in ("", text) and (
            after[0].isspace() or not (re.match(f"#|{_BULLET}", after) or text[-1] in ".。!?")
        )
        structural = line[0].isspace() or text[0].isdigit() or text.rstrip("*_")[-1] in ":："
        separable = not (continues or runs_on or structural) and width(text) >= 8
        found.append((first + at, text[bullet.end() if bullet else 0 :], separable))
    return found


def passages(sources: Iterable[Source]) -> Iterator[Passage]:
    for source in sources:
        if source.kind == "entry":
            yield Passage(source, source.line, source.raw[2:].partition("<!-- ")[0].strip(" ->"))
        elif source.kind == "memory":
            yield Passage(source, 1, (source.text or source.raw).strip())
        elif source.kept and not any(note.code == "encoding" for note in source.notes):
            last = source.kept[-1][1] if source.state is not State.CUT else len(source.raw)
            span = line_at(source.raw, source.kept[0][0]), line_at(source.raw, last)
            yield from (Passage(source, *line) for line in _lines(source.raw, *span))


def repeats(found: Iterable[Passage]) -> Iterator[Repeat]:
    """Each passage with the earlier ones that it repeats, the most alike first."""
    from rapidfuzz import fuzz

    # Near copies almost always share their start or their end, which spares comparing all pairs.
    buckets: dict[str, list[tuple[str, Passage]]] = {}
    for passage in found:
        text = " ".join(passage.text.split())
        key = text.lower().rstrip(".。")
        names = (f"={key}", f"<{key[:10]}", f">{key[-10:]}")
        earlier = {id(p): (k, p) for name in names for k, p in buckets.get(name, ())[-20:]}
        scored = [(fuzz.ratio(key, k, score_cutoff=NEAR), k, p) for k, p in earlier.values()]
        for score, other, first in sorted(scored, key=lambda row: -row[0]):
            # Lines that differ in their numbers are a series, not copies.
            if score and re.findall(r"\d+", key) == re.findall(r"\d+", other):
                yield Repeat(first, passage, " ".join(first.text.split()) == text)
        for name in names:
            buckets.setdefault(name, []).append((key, passage))


def repeated(reading: Reading) -> Iterator[Finding]:
    live = [s for s in reading.sources if s.sent] + [s for s in reading.sources if s.trigger]
    long = (p for p in passages(live) if p.whole or width(p.text) >= _WORTH_REPORTING)
    groups: dict[object, list[Repeat]] = {}
    reported = set()
    for repeat in repeats(long):
        first, again = repeat.first.source, repeat.again.source
        if (again.id, repeat.again.line) not in reported and _load_together(reading, first, again):
            reported.add((again.id, repeat.again.line))
            groups.setdefault((again.id, first.id, repeat.exact), []).append(repeat)
    for (first_copy, copy, exact), *more in groups.values():
        where = f"{reading.label(first_copy.source.path)}:{first_copy.line}"
        text = f"this {'repeats' if exact else 'nearly repeats'} {where}, which loads with it"
        text += f"; the same goes for {plural(len(more), 'more line')}" if more else ""
        own = first_copy.source is copy.source
        code = "repeated" if exact else "nearly-repeated"
        yield finding(Reason(code, text, copy.source.path, copy.line, minor=own), copy.source)


def _load_together(reading: Reading, first: Source, again: Source) -> bool:
    try:
        return first.sent or bool(reading.matched(first) & reading.matched(again))
    except TooCostly:
        return False
