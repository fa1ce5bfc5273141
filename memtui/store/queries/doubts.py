"""The evidence that a memory may no longer be worth keeping."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.checks.finding import Finding, Fix
from memtui.checks.repeats import Passage, find_repeats, is_instruction, split_into_passages
from memtui.codes import CODES
from memtui.formats.markdown.prose import Context
from memtui.model import Source
from memtui.store.queries.dates import find_past_date
from memtui.text.display import first_line
from memtui.text.lines import collapse_spaces

_MAX_TWINS = 3  # Named for one memory.
_MAX_QUOTED = 160
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class Weight(IntEnum):
    """How strongly a kind of evidence speaks against a memory."""

    GARBLED = 1
    PAST_CUT = 2
    PAST_DATE = 3
    GONE = 4
    CONFLICT = 5
    REPEAT = 6
    EXPIRED = 7


class Doubt(NamedTuple):
    """One piece of evidence against a memory."""

    weight: Weight
    text: str
    quote: str = ""  # Of the other text that it rests on.
    other: Source | None = None  # The memory that has that text. If it goes, so does the doubt.
    fix: Fix | None = None


def find_doubts(analysis: Analysis, findings: Sequence[Finding]) -> dict[Source, list[Doubt]]:
    """Return each memory with the evidence against it: the most doubtful first, then the oldest."""
    memories = [source for source in analysis.memories if source.is_memory]
    doubts = {memory.id: list(_own_doubts(analysis, memory)) for memory in memories}
    further_doubts = [
        *_find_repeat_doubts(analysis, memories),
        *_find_conflict_doubts(analysis, memories, findings),
        *_find_number_doubts(analysis, memories),
        *_find_stale_doubts(memories, findings),
    ]
    for memory, doubt in further_doubts:
        doubts[memory.id].append(doubt)

    def most_doubtful_first(memory: Source) -> tuple[int, float, int]:
        heaviest = max((doubt.weight for doubt in doubts[memory.id]), default=0)
        return -heaviest, memory.modified, memory.line

    ordered = {}
    for memory in sorted(memories, key=most_doubtful_first):
        ordered[memory] = sorted(doubts[memory.id], key=lambda doubt: -doubt.weight)
    return ordered


def _own_doubts(analysis: Analysis, memory: Source) -> Iterator[Doubt]:
    """Yield the evidence that needs no other text: a date, an encoding, and a lack of room."""
    reason = memory.reason
    past_date = find_past_date(analysis, memory)
    if reason.code == "expired":
        yield Doubt(Weight.EXPIRED, reason.text)
    elif past_date:
        yield Doubt(Weight.PAST_DATE, f"it names a date that has passed, {past_date}")
    for note in (reason, *memory.notes):
        if note.code == "encoding":
            yield Doubt(Weight.GARBLED, f"{note.text}. `memtui convert` mends that")
    if reason.code == "past-cut" or CODES[reason.code].is_pushed_out:
        yield Doubt(Weight.PAST_CUT, reason.text)


def _find_repeat_doubts(
    analysis: Analysis, memories: Sequence[Source]
) -> Iterator[tuple[Source, Doubt]]:
    """Yield a doubt for each memory that says what another memory or an instruction says."""
    passages = _list_passages(analysis, memories)
    twin_counts: Counter[object] = Counter()
    for first, again, exact in find_repeats(passages):
        for passage, twin in ((again, first), (first, again)):
            memory = passage.source
            if passage.is_whole_memory and twin_counts[memory.id] < _MAX_TWINS:
                twin_counts[memory.id] += 1
                yield memory, _doubt_for_twin(analysis, twin, exact, memory.description)


def _list_passages(analysis: Analysis, memories: Sequence[Source]) -> list[Passage]:
    """Return the lines of instruction that are sent at start-up, and then each memory's text."""
    instructions = [source for source in analysis.at_start if source.kind in ("main", "rule")]
    passages = []
    for passage in split_into_passages(analysis.view, instructions):
        if is_instruction(passage.text):
            passages.append(passage._replace(context=Context()))
    return passages + _list_memory_passages(analysis, memories)


def _list_memory_passages(analysis: Analysis, memories: Sequence[Source]) -> list[Passage]:
    """Return the text of each memory that is no record of the past."""
    passages = []
    for memory in memories:
        if CODES[memory.reason.code].is_history:
            continue
        text = memory.text if memory.kind == "entry" else analysis.body(memory.raw)
        if text.strip():
            passages.append(Passage(memory, memory.line, text.strip()))
    return passages


def _doubt_for_twin(analysis: Analysis, twin: Passage, exact: bool, description: str) -> Doubt:
    """Return the doubt that a memory with this description says what another passage says."""
    place = _name_place(analysis, twin.source.path, twin.line)
    if exact:
        text = f"it says the same as {place}"
        quote = ""
    else:
        text = f"it says nearly the same as {place}"
        quote = first_line(twin.text, _MAX_QUOTED)
    if twin.source.description not in (description, ""):
        text += f", which is described as “{first_line(twin.source.description, _MAX_QUOTED)}”"
    return Doubt(Weight.REPEAT, text, quote, other=twin.source)


def _find_number_doubts(
    analysis: Analysis, memories: Sequence[Source]
) -> Iterator[tuple[Source, Doubt]]:
    """Yield a doubt for both of two memories that differ only in a number. More are a series."""
    by_words: dict[str, list[Passage]] = {}
    for passage in _list_memory_passages(analysis, memories):
        if is_instruction(passage.text):
            words = _NUMBER.sub("0", collapse_spaces(passage.text))
            by_words.setdefault(words, []).append(passage)
    for alike in by_words.values():
        if len(alike) != 2 or _NUMBER.findall(alike[0].text) == _NUMBER.findall(alike[1].text):
            continue
        for passage, other in permutations(alike):
            place = _name_place(analysis, other.source.path, other.line)
            quote = first_line(other.text, _MAX_QUOTED)
            text = f"{place} says the same with another number"
            yield passage.source, Doubt(Weight.CONFLICT, text, quote, other.source)


def _name_place(analysis: Analysis, path: Path, line: int) -> str:
    if line:
        return f"{analysis.label(path)}:{line}"
    return analysis.label(path)


def _find_stale_doubts(
    memories: Sequence[Source], findings: Sequence[Finding]
) -> Iterator[tuple[Source, Doubt]]:
    """Yield a doubt for each memory that names a path or a script which is gone."""
    ids = {memory.id for memory in memories}
    for finding in findings:
        memory = finding.source
        if memory and memory.id in ids and finding.code in ("stale-path", "stale-script"):
            yield memory, Doubt(Weight.GONE, finding.message, fix=finding.fix)


def _find_conflict_doubts(
    analysis: Analysis, memories: Sequence[Source], findings: Sequence[Finding]
) -> Iterator[tuple[Source, Doubt]]:
    """Yield a doubt for each memory in a conflict, which counts against both of its sides."""
    by_id = {memory.id: memory for memory in memories}
    by_place = {(memory.path, memory.line): memory for memory in memories}
    for finding in findings:
        if finding.code != "conflict" or not finding.reason.related:
            continue
        path, line = finding.reason.related
        other = by_place.get((path, line)) or by_place.get((path, 0))  # An entry, or a whole file.
        if other:
            memory = by_id.get(finding.source.id) if finding.source else None
            yield other, _doubt_for_conflict(analysis, finding.path, finding.line, memory)
        for row in (finding.source, *finding.others):
            if row and row.id in by_id:
                yield by_id[row.id], _doubt_for_conflict(analysis, path, line, other)


def _doubt_for_conflict(analysis: Analysis, path: Path, line: int, other: Source | None) -> Doubt:
    """Return the doubt that a memory conflicts with a file's line, which it quotes."""
    lines = analysis.view.read(path).text.split("\n")
    quote = first_line("".join(lines[line - 1 : line]).strip(), _MAX_QUOTED)
    text = f"it conflicts with {_name_place(analysis, path, line)}"
    return Doubt(Weight.CONFLICT, text, quote.removeprefix("- "), other)
