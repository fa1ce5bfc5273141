"""The lines that KodaCode drops from a fragment on its way to the model.

A fragment is one instruction file, or all the memories together.
"""

import re

from memtui.model import Reason, Source, Span
from memtui.text.lines import collapse_spaces, line_at, split_lines

# A fragment is compacted only if it has this much of each.
MIN_BYTES = 256
MIN_STRUCTURED_LINES = 3
MIN_SAVED_BYTES = 32

MAX_NOTES = 200  # For one file.
_HEADING_ITEM_OR_LEAD_IN = r"#{1,3} |[-*+] |.*:$"


class _Compactor:
    """Goes through a fragment's lines as the agent does, and counts what compacting would save."""

    def __init__(self, header_bytes: int) -> None:
        self._size = header_bytes - 1  # The last line has no end.
        self._saved = 0
        self._structured_lines = 0
        self._seen: set[str] = set()

    @property
    def is_worth_it(self) -> bool:
        """Whether the agent compacts the text: it is long, has structure, and shrinks enough."""
        if self._size < MIN_BYTES or self._structured_lines < MIN_STRUCTURED_LINES:
            return False
        return self._saved >= MIN_SAVED_BYTES

    def find_repeats(self, source: Source, prefix: str) -> list[Span]:
        """Count a source's lines, and return the spans of those that repeat an earlier one.

        `prefix` is what the agent puts before the first line.
        """
        repeats = []
        offset, _ = source.kept[0]
        for line in split_lines(source.text):
            is_repeat = self._take_line(prefix + line.removesuffix("\n"))
            if is_repeat:
                repeats.append((offset, offset + len(line)))
            offset += len(line)
            prefix = ""
        return repeats

    def _take_line(self, line: str) -> bool:
        """Count one line, and return whether it is a repeat. Blank lines and fences never are."""
        shortened = re.sub(r"^\d+[.)] +", "- ", line.strip())
        if re.match(_HEADING_ITEM_OR_LEAD_IN, shortened):
            self._structured_lines += 1
        # Lines are compared without their list marker, and with white space folded.
        words = collapse_spaces(re.sub(r"^[-*+] ", "", shortened))
        is_blank_or_fence = not shortened or shortened.startswith("```")
        is_repeat = not is_blank_or_fence and words in self._seen
        self._seen.add(words)

        line_bytes = len(line.encode())
        self._size += line_bytes + 1
        if is_blank_or_fence or is_repeat:
            self._saved += line_bytes + 1
        else:
            self._saved += line_bytes - len(shortened.encode())
        return is_repeat


def mark_dropped_lines(
    fragment: list[Source], prefixes: list[str], header_bytes: int = 0
) -> list[Source]:
    """Return a fragment's sources with a note on each line that compaction drops.

    A fragment is the sources that the agent compacts as one text. `prefixes` has what it puts
    before each source's first line, and `header_bytes` counts what it puts before them all.
    """
    compactor = _Compactor(header_bytes)
    repeats = []
    for source, prefix in zip(fragment, prefixes, strict=True):
        repeats.append(compactor.find_repeats(source, prefix))
    if not compactor.is_worth_it:
        return fragment
    return [_mark(source, spans) for source, spans in zip(fragment, repeats, strict=True)]


def _mark(source: Source, dropped: list[Span]) -> Source:
    """Note each dropped line, and leave it out of the kept spans. The text stays as it is."""
    text = "this line repeats an earlier one, so compaction drops it, even inside code"
    notes = []
    for dropped_start, _ in dropped[:MAX_NOTES]:
        notes.append(Reason("compacted-line", text, line=line_at(source.raw, dropped_start)))

    start, end = source.kept[0]
    kept = []
    for dropped_start, dropped_end in dropped:
        kept.append((start, dropped_start))
        start = dropped_end
    kept.append((start, end))
    return source.with_notes(notes)._replace(kept=tuple(kept))
