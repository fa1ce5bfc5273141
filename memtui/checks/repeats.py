"""Text that says again what other text that loads with it already says."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import remove_entries
from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix, finding
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.globs.names import TooCostly
from memtui.formats.markdown.prose import Context, leads_in, prose_lines
from memtui.model import Reason, Source, State
from memtui.text.display import width
from memtui.text.lines import BOM, line_at
from memtui.text.opposites import stance
from memtui.text.words import plural

NEAR = 88  # Percent alike.
_WORTH_REPORTING = 24  # Cells. Shorter lines repeat by chance.
_STAMP = re.compile(r"[^:：]{1,40}[:：][*_ ]*(?:\w{3,9} )?v?\d[\d年月日 ,./:T-]*[*_.。]*")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_FILLER = frozenset(
    "a an the every each all any always please that this you your 的 了 请 都 要".split()
)


class Passage(NamedTuple):
    """A line of a file, or a whole entry or memory."""

    source: Source
    line: int
    text: str
    context: Context = Context()
    separable: bool = True  # Taking it out leaves the text around it whole.
    alone: bool = False  # Its heading has no other text.

    @property
    def whole(self) -> bool:
        return self.source.is_memory


class Repeat(NamedTuple):
    first: Passage
    again: Passage
    exact: bool


def passages(view: DiskView, sources: Iterable[Source]) -> Iterator[Passage]:
    in_file = cache(lambda path: prose_lines(view.read(path).text.removeprefix(BOM)))
    for source in sources:
        if source.kind == "entry":
            text = source.raw[2:].partition("<!-- ")[0].strip(" ->")
            prose = in_file(source.path).get(source.line)
            # Where the headings above it aren't known, it has a context of its own.
            context = prose.context if prose else Context(path=(str(source.id),))
            yield Passage(source, source.line, text, context)
        elif source.kind == "memory":
            yield Passage(source, 1, (source.text or source.raw).strip())
        elif source.kept and not any(note.code == "encoding" for note in source.notes):
            last = source.kept[-1][1] if source.state is not State.CUT else len(source.raw)
            first = line_at(source.raw, source.kept[0][0])
            body = "\n".join(source.raw.split("\n")[first - 1 : line_at(source.raw, last)])
            for number, line in prose_lines(body.removeprefix(BOM)).items():
                yield Passage(source, first + number - 1, *line)


def _same_procedure(first: Passage, again: Passage) -> bool:
    """Their paths are equal already. A file with no title is about everything."""
    if first.source.path == again.source.path and first.source.kind != "memory":
        return first.context == again.context
    titles = {first.context.title, again.context.title} - {""}
    return len(titles) < 2


def _are_opposed(one: str, other: str) -> bool:
    first, second = (stance(one), stance(other)) if one != other else (None, None)
    return bool(first and second and first[1] != second[1])


def repeats(found: Iterable[Passage]) -> Iterator[Repeat]:
    """Each passage with the earlier ones that it repeats, the most alike first."""
    from rapidfuzz import fuzz

    # Near copies almost always share their start or their end, which spares comparing all pairs.
    buckets: dict[object, list[tuple[str, Passage]]] = {}
    for passage in found:
        text = " ".join(passage.text.split())
        key = text.lower().rstrip(".。")
        names = [(passage.context.path, k) for k in (f"={key}", f"<{key[:10]}", f">{key[-10:]}")]
        earlier = {id(p): (k, p) for name in names for k, p in buckets.get(name, ())[-20:]}
        scored = [(fuzz.ratio(key, k, score_cutoff=NEAR), k, p) for k, p in earlier.values()]
        for score, other, first in sorted(scored, key=lambda row: -row[0]):
            # Lines that differ in their numbers are a series, not copies.
            alike = score and re.findall(r"\d+", key) == re.findall(r"\d+", other)
            if alike and _same_procedure(first, passage) and not _are_opposed(key, other):
                yield Repeat(first, passage, " ".join(first.text.split()) == text)
        for name in names:
            buckets.setdefault(name, []).append((key, passage))


def is_instruction(line: str) -> bool:
    """Whether a line of prose says enough not to be repeated by chance."""
    is_long = width(line[:_WORTH_REPORTING]) >= _WORTH_REPORTING
    return is_long and not leads_in(line) and not _STAMP.fullmatch(line)


def _says_something(passage: Passage) -> bool:
    return passage.whole or is_instruction(passage.text)


def _differs_in_filler(repeat: Repeat) -> bool:
    """One word, such as PASS for FAIL, can make lines that look alike say different things."""
    first, again = (Counter(_WORD.findall(p.text.lower())) for p in repeat[:2])
    return {*(first - again), *(again - first)} <= _FILLER


@lru_cache(maxsize=1024)
def _copied_folders(first: Path, again: Path) -> tuple[Path, Path] | None:
    """The folders in which two files have one and the same path."""
    if first.parent == again.parent or first.name.partition(".")[0] != again.name.partition(".")[0]:
        return None
    first, again = first.parent, again.parent
    while first.name == again.name and first not in again.parents and again not in first.parents:
        first, again = first.parent, again.parent
    return min(first, again, key=str), max(first, again, key=str)


def in_sending_order(analysis: Analysis) -> list[Source]:
    return [s for s in analysis.sources if s.sent] + [s for s in analysis.sources if s.trigger]


def repeated(analysis: Analysis, read_by_others: set[Path]) -> Iterator[Finding]:
    live = in_sending_order(analysis)
    by_file: dict[object, dict[int, Repeat]] = {}
    for repeat in repeats(filter(_says_something, passages(analysis.view, live))):
        first, again = repeat.first.source, repeat.again.source
        is_one_file = analysis.view.real(first.path) == analysis.view.real(again.path)
        if is_one_file and repeat.first.line == repeat.again.line:
            continue  # One file that is sent twice has a finding of its own.
        if (repeat.exact or _differs_in_filler(repeat)) and load_together(analysis, first, again):
            needed = [analysis.view.real(s.path) in read_by_others for s in (first, again)]
            if needed == [False, True]:  # The finding stands at the copy that can go.
                repeat = Repeat(repeat.again, repeat.first, repeat.exact)
            by_file.setdefault(repeat.again.source.id, {}).setdefault(repeat.again.line, repeat)
    groups: dict[object, list[Repeat]] = {}
    for key, lines in by_file.items():
        pairs = Counter(
            _copied_folders(r.first.source.path, r.again.source.path) for r in lines.values()
        )
        groups.setdefault(next((pair for pair, _ in pairs.most_common() if pair), key), []).extend(
            lines.values()
        )
    yield from (_found(analysis, key, group) for key, group in groups.items())


def _found(analysis: Analysis, key: object, group: list[Repeat]) -> Finding:
    first, copy, exact = max(group, key=lambda r: (r.exact, r.first.source is not r.again.source))
    where = f"{analysis.label(first.source.path)}:{first.line}"
    text = f"this {'repeats' if exact else 'nearly repeats'} {where}, which loads with it"
    files = {repeat.again.source.path for repeat in group}
    repeat_key = str(key if len(files) > 1 else copy.source.id)
    if len(files) > 1 and isinstance(key, tuple):
        original, copied = (analysis.label(folder) for folder in key)
        text = f"{len(files)} files in {copied}/ repeat those in {original}/, and all load"
    elif len(group) > 1:
        text += f"; the same goes for {plural(len(group) - 1, 'more line')}"
    code, own = "repeated" if exact else "nearly-repeated", first.source is copy.source
    reason = Reason(code, text, copy.source.path, copy.line, minor=own)
    found = finding(reason, copy.source)._replace(repeat_key=repeat_key)
    if found.severity == "info":
        return found
    if len(files) > 1 and isinstance(key, tuple):
        return found._replace(advised=_deletion(group, copied_folder=key[1]))
    return found._replace(advised=_deletion(group))


def _deletion(group: list[Repeat], copied_folder: Path | None = None) -> Fix | None:
    """What the advice to delete one copy comes to. Of a copied folder, it is that which goes."""
    rows = []
    for repeat in group:
        copy = _copy_in(copied_folder, repeat) if copied_folder else repeat.again
        if copy and repeat.exact and not repeat.again.whole:
            rows.append(copy.source.line_as_entry(copy.line, copy.text))
    if not rows:
        return None
    about = tuple({row.path for row in rows})
    return Fix("Delete this copy", partial(remove_entries, memories=rows), about=about)


def _copy_in(folder: Path, repeat: Repeat) -> Passage | None:
    """The one of a repeat's two passages that lies in a folder, if only one does."""
    depth = len(folder.parts)
    pair = (repeat.first, repeat.again)
    inside = [each for each in pair if each.source.path.parts[:depth] == folder.parts]
    return inside[0] if len(inside) == 1 else None


def linked_twice(analysis: Analysis) -> Iterator[Finding]:
    """A file that an agent sends under its own name, and again under a link's."""
    view = analysis.view
    first_rows: dict[Path, Source] = {}
    for row in in_sending_order(analysis):
        if not row.text or row.kind not in ("main", "rule"):
            continue
        first = first_rows.setdefault(view.real(row.path), row)
        is_sent_once = first.path == row.path or (row.identity and row.identity == first.identity)
        if is_sent_once or not load_together(analysis, first, row):
            continue
        link, other = sorted(
            (row, first), key=lambda each: not view.blob(view.location(each.path)).link
        )
        if view.blob(view.location(link.path)).link:
            text = f"it is the same file as {analysis.label(other.path)}, and both are sent"
            fix = Fix("Remove the link", partial(Batch.delete, path=link.path), about=())
            yield finding(Reason("sent-twice", text, link.path), link, fix)


def load_together(analysis: Analysis, first: Source, again: Source) -> bool:
    try:
        return first.sent or bool(analysis.matched(first) & analysis.matched(again))
    except TooCostly:
        return False
