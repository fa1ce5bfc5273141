"""The shape of an index line, learnt from one that is there, since none is published."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memtui.agents.kit.memory.folder import IndexEntry
from memtui.agents.kit.memory.index_text import as_index_words
from memtui.text.lines import split_lines

_WORDS = r"[^\W_](?:.*[^\s|*])?"  # From the first letter or digit to the last word's end.
_CELL_WORDS = r"[^\W_][^|]*?(?= *(?:\||$))"  # The same within one cell of a table.
_CELL_WITH_WORDS = r"(?<=\|)[^|]*\w[^|]*(?=\|)"
_LABEL = r"(?:[Tt]ype|[Tt]itle|[Nn]ame|[Ff]ile|[Ss]ummary|[Dd]escription|类型|标题|摘要)[:：=]"
_BULLET = r"\s*(?:[-*|]|\d+\.)"
# What may stand between a bullet and a title: punctuation alone, or else a type such as `[fact]`.
_BEFORE_A_TITLE = (r"\W*", r"\W*\w*[\]):：|]\W*")
_AFTER_A_TITLE = r"\s*(?:[^\w\s]|$)"


@lru_cache(maxsize=8)
def _unlinked_lines_by_word(index_text: str) -> dict[str, list[tuple[int, str]]]:
    """Return the numbered lines that have no link, by each word in them, and all under "".

    So a title needn't be tried on every line.
    """
    by_word: dict[str, list[tuple[int, str]]] = {}
    for number, line in enumerate(split_lines(index_text), 1):
        if ".md)" in line:
            continue
        for word in {"", *re.findall(r"\w+", line)}:
            by_word.setdefault(word, []).append((number, line))
    return by_word


def find_line_with_title(index_text: str, title: str) -> int:
    """Return the number of the unlinked line that starts with a title, set off from the rest.

    Return 0 if there is none.
    """
    by_word = _unlinked_lines_by_word(index_text)
    lines_for_each_word = [by_word.get(word, []) for word in ["", *re.findall(r"\w+", title)]]
    candidates = min(lines_for_each_word, key=len)  # The lines with the title's rarest word.
    for lead in _BEFORE_A_TITLE:
        for number, line in candidates:
            before, found, after = line.partition(title)
            if found and re.fullmatch(_BULLET + lead, before) and re.match(_AFTER_A_TITLE, after):
                return number
    return 0


class Piece(NamedTuple):
    """A part of an index line."""

    slot: str  # What it stands for: name, type, description, stem or file. Empty for fixed text.
    text: str


def _escape_for_table(text: str) -> str:
    return text.replace("|", "\\|")


def _slots_by_text(line: str, entry: IndexEntry) -> dict[str, list[str]]:
    """Map each of an entry's values, spelt as `line` would have it, to its fields' names.

    Those names are the slots of a line's template. Two fields may have the same value.
    """
    values = {
        "name": entry.name,
        "type": entry.type,
        "description": entry.description,
        "stem": entry.path.stem,
    }
    slots: dict[str, list[str]] = {}
    for slot, text in values.items():
        if line.startswith("|"):
            text = _escape_for_table(text)
        slots.setdefault(text, []).append(slot)
    return slots


def _pattern_for_values(entry: IndexEntry, values: Iterable[str]) -> str:
    """Return an expression that captures a link's target, an entry's file or one of its values."""
    link_target = r"(?<=\]\()[^)]*\.md"
    file = rf"[^\s(|`]*{re.escape(entry.path.name)}"
    longest_first = sorted(values, key=len, reverse=True)
    any_value = "|".join(re.escape(value) for value in longest_first if value)
    whole_value = rf"(?<![A-Za-z0-9])(?:{any_value})(?![A-Za-z0-9])"
    return f"({link_target}|{file}|{whole_value})"


class LineShape(NamedTuple):
    """An index line as a template: fixed text, and slots for an entry's values."""

    pieces: tuple[Piece, ...]

    @classmethod
    def of(cls, line: str, entry: IndexEntry) -> "LineShape":
        """Turn a line into a template, in which each of its entry's values becomes a slot."""
        unfilled = _slots_by_text(line, entry)
        # The split gives fixed text and captured values by turns.
        parts = re.split(_pattern_for_values(entry, unfilled), line.rstrip("\r\n"))
        pieces: list[Piece] = []
        for index, text in enumerate(parts):
            is_captured = index % 2 == 1
            slot = ""
            # Each slot has one place. Where its value stands again, that is fixed text.
            if is_captured and unfilled.get(text):
                slot = unfilled[text].pop(0)
            elif is_captured and text not in unfilled and text.endswith(".md"):
                slot = "file"
            follows_fixed_text = bool(pieces) and not pieces[-1].slot
            if not slot and follows_fixed_text:
                text = pieces.pop().text + text
            pieces.append(Piece(slot, text))
        return cls(tuple(pieces))

    def _has_slot(self, slot: str) -> bool:
        return any(piece.slot == slot for piece in self.pieces)

    @property
    def _in_table(self) -> bool:
        return self.pieces[0].text.lstrip().startswith("|")

    def with_summary(self) -> "LineShape":
        """Return a shape with a slot for the description. Lacking one, the last words become it.

        In a table those are the words of the longest of the last cells.
        """
        last = self.pieces[-1]
        if self._has_slot("description") or last.slot:
            return self
        if self._in_table:
            cells = re.finditer(_CELL_WORDS, last.text)
            words = max(cells, key=lambda cell: len(cell[0]), default=None)
        else:
            words = re.search(_WORDS, last.text)
        if not words:
            return self
        before = Piece("", last.text[: words.start()])
        after = Piece("", last.text[words.end() :])
        return LineShape((*self.pieces[:-1], before, Piece("description", ""), after))

    def without_own_words(self) -> "LineShape | None":
        """Return the shape for use by another entry, with a table's other cells blanked.

        Return None if its fixed text has words that may be about this entry, or it names none.
        """
        if not self._has_slot("name") and not self._has_slot("file"):
            return None
        pieces = []
        for piece in self.with_summary().pieces:
            if not piece.slot:
                if self._in_table:
                    piece = Piece("", re.sub(_CELL_WITH_WORDS, " ", piece.text))
                without_number_and_labels = re.sub(rf"^\s*\d+\.|{_LABEL}", "", piece.text)
                if re.search(r"[^\W_]", without_number_and_labels):
                    return None
            pieces.append(piece)
        return LineShape(tuple(pieces))

    def write_line(self, entry: IndexEntry, link: str, plain_title: bool) -> str:
        """Return an entry's line in this shape. `link` is its `[title](target)`.

        If the shape names no file, the title is that link, unless `plain_title` is set.
        """
        title, _, target = link.removeprefix("[").removesuffix(")").rpartition("](")
        values = {
            "name": title if plain_title or self._has_slot("file") else link,
            "type": as_index_words(entry.type, limit=60),
            "description": as_index_words(entry.description, limit=150),
            "stem": entry.path.stem,
        }
        line = ""
        for slot, text in self.pieces:
            if not slot:
                line += text
            elif slot == "file":
                # The folder stays as the imitated line has it, and only the file's name changes.
                folder = text[: text.rfind("/") + 1]
                _, _, file_name = target.rpartition("/")
                line += folder + file_name
            elif self._in_table:
                line += _escape_for_table(values[slot])
            else:
                line += values[slot]
        return line
