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
from memtui.text.secrets import redacted, redacted_excerpt

LineCounts = Counter[str]  # How often each normalized line occurs.

_MAX_QUOTED_CHARACTERS = 70
_BULLETS = ("-", "*", "+")
_WORD = re.compile(r"[^\W_]+")  # Letters and digits.
_ONLY_AN_IMPORT = re.compile(r"@(?>\\ |\S)*+")  # An @ and a path, whose spaces are escaped.


def normalize_line(line: str) -> str:
    """Normalize a line for comparing: drop its indent and bullet, and make its spaces single.

    The result is empty if the line has no letter or digit.
    """
    words = line.removeprefix(BOM).split()
    if words and words[0] in _BULLETS:
        del words[0]
    normalized_line = " ".join(words)
    if not _WORD.search(normalized_line):
        return ""
    return normalized_line


def count_lines(text: str) -> LineCounts:
    """Count each normalized line of a text. Lines with no letter or digit are left out."""
    lines = text.replace("\r", "\n").split("\n")
    counts = Counter([normalize_line(line) for line in lines])
    del counts[""]
    return counts


def words_in(text: str) -> set[str]:
    """Return the words of a text, in lower case."""
    return set(_WORD.findall(text.lower()))


def count_sent_lines(source: Source) -> LineCounts:
    """Count the lines that a source gives the model, less frontmatter and lines that only import.

    The result is cached, and must not be changed.
    """
    if source.kind == "entry":
        return count_lines(source.raw)
    expanded_text = ""
    may_have_imports_expanded = "@" in source.raw and source.state is not State.CUT
    if may_have_imports_expanded:
        expanded_text = source.text
    return _count_sent_lines(source.raw, source.kept, expanded_text)


@lru_cache(maxsize=8192)
def _count_sent_lines(raw: str, kept: tuple[Span, ...], expanded_text: str) -> LineCounts:
    """Count the lines in the kept spans of a file, and those that its imports put in their place.

    `expanded_text` is what the model gets, if the agent may have expanded imports in it, or else
    empty. Lines that are only an import are left out.
    """
    lines = _count_lines_in_spans(raw, kept)
    if expanded_text and len(kept) == 1:
        start, end = kept[0]
        if expanded_text != raw[start:end]:
            _add_imported_lines(lines, raw, expanded_text)
    import_lines = [line for line in lines if _ONLY_AN_IMPORT.fullmatch(line)]
    for line in import_lines:
        del lines[line]
    return lines


def _add_imported_lines(lines: LineCounts, raw: str, expanded_text: str) -> None:
    """Add to a file's `lines` those that come in when its imports are expanded in place.

    An expanded import cuts the line that it stands on into pieces. Those aren't new lines.
    """
    text_around_imports = "\n".join(line for line in lines if "@" in line)
    added_lines = count_lines(expanded_text) - count_lines(raw)
    for line, count in added_lines.items():
        if line not in text_around_imports:
            lines[line] += count


def _count_lines_in_spans(raw: str, spans: Sequence[Span]) -> LineCounts:
    """Count the whole lines, below the frontmatter, of which any word lies in one of the spans."""
    starts = line_starts(raw)  # The last is the text's length, so every line has an end.
    body_start = frontmatter_end(raw)
    pieces = []
    counted_to = 0  # Two spans may share a line, which counts once.
    for start, end in spans:
        text = raw[max(start, body_start) : end]
        if not text.strip():
            continue
        leading_spaces = len(text) - len(text.lstrip())
        trailing_spaces = len(text) - len(text.rstrip())
        first_character = end - len(text) + leading_spaces
        last_character = end - trailing_spaces - 1
        first_line_start = starts[bisect_right(starts, first_character) - 1]
        last_line_end = starts[bisect_right(starts, last_character)]
        pieces.append(raw[max(first_line_start, counted_to) : last_line_end])
        counted_to = last_line_end
    return count_lines("\n".join(pieces))


class SameLines:
    """The original spelling of each line whose links or imports a change writes anew.

    Lines are compared in that spelling, so that a respelt line seems neither lost nor new.
    """

    def __init__(self, respelt: Iterable[tuple[str, str]]) -> None:
        """Start from pairs of a text before and after its links were respelt."""
        self._original_by_line: dict[str, str] = {}
        for old_text, new_text in respelt:
            self.add_respelling(old_text, new_text)

    def add_respelling(self, old_text: str, new_text: str) -> None:
        """Record that each line of the new text stands for the same line of the old one.

        The two texts must differ only within their lines.
        """
        if old_text == new_text:
            return
        for old_line, new_line in zip(old_text.split("\n"), new_text.split("\n"), strict=False):
            original = self._original_of(normalize_line(old_line))
            respelt = normalize_line(new_line)
            if respelt != original:
                self._original_by_line[respelt] = original

    def _original_of(self, line: str) -> str:
        return self._original_by_line.get(line, line)

    def in_original_spelling(self, lines: LineCounts) -> LineCounts:
        """Return the counts with each respelt line put back to its original spelling."""
        if not self._original_by_line or self._original_by_line.keys().isdisjoint(lines):
            return lines
        originals = Counter[str]()
        for line, count in lines.items():
            originals[self._original_of(line)] += count
        return originals

    def count_lines(self, text: str) -> LineCounts:
        """Count each normalized line of a text, under its original spelling."""
        return self.in_original_spelling(count_lines(text))


def quote_line(line: str, text: str) -> str:
    """Return a normalized line of `text` in quotes, shortened and with secrets masked.

    The whole text is masked, since a secret may span several lines.
    """
    masked_text = redacted(text)
    if masked_text != text:
        for exact_line, masked_line in zip(text.split("\n"), masked_text.split("\n"), strict=True):
            if normalize_line(exact_line) == line:
                line = masked_line
                break
    return f"“{first_line(redacted(line), _MAX_QUOTED_CHARACTERS)}”"


def masked_reason(row: Source) -> str:
    """Return the text of a row's reason, with any secret in the row's name masked.

    A reason may quote the name, and the name may hold just the start of a secret.
    """
    if not row.name:
        return row.reason.text
    return row.reason.text.replace(row.name, redacted_excerpt(row.name, row.raw))
