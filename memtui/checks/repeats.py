"""Find text that says again what earlier text says. The checks and `compress` both use this."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.disk.view import DiskView
from memtui.formats.globs.names import TooCostly
from memtui.formats.markdown.prose import Context, ProseLine, is_lead_in, prose_lines
from memtui.model import Source, State
from memtui.text.display import width
from memtui.text.lines import BOM, collapse_spaces, line_at
from memtui.text.opposites import count_negations

NEAR = 88  # Percent alike.
MAX_COMPARED = 20  # Of the earlier passages in one bucket, only the latest are tried.
_BUCKET_LETTERS = 10
_MIN_COPIED_LINES = 4
_CODE_SPAN = re.compile(r"`[^`]+`")
_LINK_TARGET = re.compile(r"\]\([^()]*\)")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")  # A Chinese character counts as one.
_FILLER = frozenset(
    "a an the every each all any always please that this you your 的 了 请 都 要".split()
)
_WORTH_REPORTING = 24  # Cells. Shorter lines repeat by chance.
# A label with a date or a version, such as "Last updated: 2026-01-01".
_STAMP = re.compile(r"[^:：]{1,40}[:：][*_ ]*(?:\w{3,9} )?v?\d[\d年月日 ,./:T-]*[*_.。]*")
_LONE_TAG = re.compile(r"</?[\w-]+>")


class Passage(NamedTuple):
    """A line of a file, or a whole entry or memory."""

    source: Source
    line: int
    text: str
    context: Context = Context()
    separable: bool = True  # Taking it out leaves the text around it whole.
    alone: bool = False  # Its heading has no other text.

    @property
    def is_whole_memory(self) -> bool:
        """Whether it is a whole entry or memory, and not one line of a file."""
        return self.source.is_memory


class Repeat(NamedTuple):
    """A passage, and a later one that says it again."""

    first: Passage
    again: Passage
    exact: bool  # They differ in white space at most.


class _Comparable(NamedTuple):
    """A passage, with its text in the form in which it is compared."""

    passage: Passage
    plain_text: str  # In lower case, with single spaces and no full stop.


def in_sending_order(analysis: Analysis) -> list[Source]:
    """Return the sources that are sent at start-up, and then those that can be triggered."""
    sent = [source for source in analysis.sources if source.is_sent]
    waiting = [source for source in analysis.sources if source.trigger]
    return sent + waiting


def load_together(analysis: Analysis, first: Source, again: Source) -> bool:
    """Whether the earlier source is always sent, or some project file triggers both.

    A stored memory may be read at any time.
    """
    if first.is_sent or State.STORED in (first.state, again.state):
        return True
    try:
        return bool(analysis.files_matched(first) & analysis.files_matched(again))
    except TooCostly:
        return False


def is_instruction(line: str) -> bool:
    """Whether a line of prose says enough not to be repeated by chance."""
    is_long = width(line[:_WORTH_REPORTING]) >= _WORTH_REPORTING
    if not is_long or is_lead_in(line):
        return False
    return not _STAMP.fullmatch(line) and not _LONE_TAG.fullmatch(line)


def split_into_passages(view: DiskView, sources: Iterable[Source]) -> Iterator[Passage]:
    """Split sources into passages: each entry or memory is one, and so is each line of prose."""
    prose_by_file: dict[Path, dict[int, ProseLine]] = {}
    for source in sources:
        if source.kind == "entry":
            if source.path not in prose_by_file:
                file_text = view.read(source.path).text.removeprefix(BOM)
                prose_by_file[source.path] = prose_lines(file_text)
            yield _entry_passage(source, prose_by_file[source.path].get(source.line))
        elif source.kind == "memory":
            yield Passage(source, 1, (source.text or source.raw).strip())
        elif source.kept and not _is_garbled(source):
            yield from _line_passages(source)


def _is_garbled(source: Source) -> bool:
    return any(note.code == "encoding" for note in source.notes)


def _entry_passage(entry: Source, prose: ProseLine | None) -> Passage:
    """Make a passage of an entry's words, without its bullet and its marker comment."""
    without_bullet = entry.raw[len("- ") :]
    text = without_bullet.partition("<!-- ")[0].strip(" ->")
    if prose:
        return Passage(entry, entry.line, text, prose.context)
    # The headings above it aren't known, so it gets a context that no other passage has.
    return Passage(entry, entry.line, text, Context(path=(str(entry.id),)))


def _line_passages(source: Source) -> Iterator[Passage]:
    """Make a passage of each line of prose in the part of a file that is sent, or cut off."""
    start, _ = source.kept[0]
    _, end = source.kept[-1]
    if source.state is State.CUT:
        end = len(source.raw)
    lines_before = line_at(source.raw, start) - 1
    lines = source.raw.split("\n")[lines_before : line_at(source.raw, end)]
    body = "\n".join(lines).removeprefix(BOM)
    for number, line in prose_lines(body).items():
        yield Passage(
            source, lines_before + number, line.text, line.context, line.separable, line.alone
        )


def find_copied_files(passages: Iterable[Passage]) -> set[frozenset[Path]]:
    """Return the pairs of files of which one is mostly the other's lines, whatever their titles."""
    files_by_text: dict[str, dict[Path, None]] = {}
    for passage in passages:
        files_by_text.setdefault(passage.text, {})[passage.source.path] = None
    line_counts: Counter[Path] = Counter()
    shared_counts: Counter[frozenset[Path]] = Counter()
    for files in files_by_text.values():
        line_counts.update(files.keys())
        first, *others = files
        shared_counts.update(frozenset((first, other)) for other in others)

    copies = set()
    for pair, shared in shared_counts.items():
        shorter = min(line_counts[path] for path in pair)
        if shared >= _MIN_COPIED_LINES and shared > shorter / 2:
            copies.add(pair)
    return copies


def find_repeats(
    passages: Iterable[Passage], copied_files: Container[frozenset[Path]] = ()
) -> Iterator[Repeat]:
    """Pair each passage with the earlier ones that it repeats, the most alike first.

    Only passages that share a bucket are compared, and of those only the latest few. Files with
    different titles are about different things, unless they are among the `copied_files`.
    """
    buckets: dict[object, list[_Comparable]] = {}
    for passage in passages:
        text = collapse_spaces(passage.text)
        current = _Comparable(passage, text.lower().rstrip(".。"))
        bucket_keys = _bucket_keys(current)

        candidates: dict[int, _Comparable] = {}
        for key in bucket_keys:
            for earlier in buckets.get(key, ())[-MAX_COMPARED:]:
                candidates[id(earlier.passage)] = earlier
        if candidates:
            for earlier in _most_alike_first(current, candidates.values()):
                files = frozenset((earlier.passage.source.path, passage.source.path))
                is_one_subject = _are_about_one_thing(earlier.passage, passage)
                if (is_one_subject or files in copied_files) and _say_the_same(earlier, current):
                    exact = collapse_spaces(earlier.passage.text) == text
                    yield Repeat(earlier.passage, passage, exact)

        for key in bucket_keys:
            buckets.setdefault(key, []).append(current)


def _bucket_keys(comparable: _Comparable) -> list[object]:
    """Return three keys for a passage under its headings: its whole text, its start and its end.

    Near copies almost always share one of them, which spares comparing all pairs.
    """
    headings = comparable.passage.context.path
    text = comparable.plain_text
    return [
        (headings, "whole", text),
        (headings, "start", text[:_BUCKET_LETTERS]),
        (headings, "end", text[-_BUCKET_LETTERS:]),
    ]


def _most_alike_first(current: _Comparable, candidates: Iterable[_Comparable]) -> list[_Comparable]:
    """Return the candidates whose text is nearly the current one's, the most alike first."""
    from rapidfuzz import fuzz

    scored = []
    for candidate in candidates:
        score = fuzz.ratio(current.plain_text, candidate.plain_text, score_cutoff=NEAR)
        if score:
            scored.append((score, candidate))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [candidate for _, candidate in scored]


def _say_the_same(earlier: _Comparable, later: _Comparable) -> bool:
    """Whether two passages that look alike are copies, and not a series, steps or opposites."""
    if earlier.plain_text == later.plain_text:
        return True
    if _LINK_TARGET.findall(earlier.plain_text) != _LINK_TARGET.findall(later.plain_text):
        are_beside_each_other = earlier.passage.source.path == later.passage.source.path
        if are_beside_each_other:  # In another folder, one target has another path.
            return False
    if re.findall(r"\d+", earlier.plain_text) != re.findall(r"\d+", later.plain_text):
        return False
    if _CODE_SPAN.findall(earlier.plain_text) != _CODE_SPAN.findall(later.plain_text):
        both_have_code = "`" in earlier.plain_text and "`" in later.plain_text
        if both_have_code:  # They name different files or commands.
            return False
    return count_negations(earlier.plain_text) == count_negations(later.plain_text)


def _are_about_one_thing(first: Passage, again: Passage) -> bool:
    """Whether two passages under equal headings are about the same thing.

    In one file they must share a section. In two, the files' titles must not differ; a file with
    no title is about everything.
    """
    if first.source.path == again.source.path and first.source.kind != "memory":
        return first.context == again.context
    titles = {first.context.title, again.context.title} - {""}
    return len(titles) < 2


def list_own_words(repeat: Repeat) -> tuple[set[str], set[str]]:
    """Return the words that each of two passages has more of, less those such as "the"."""
    first_words = Counter(_WORD.findall(repeat.first.text.lower()))
    again_words = Counter(_WORD.findall(repeat.again.text.lower()))
    return set(first_words - again_words) - _FILLER, set(again_words - first_words) - _FILLER
