"""The shape of an index line, learnt from one that is there, since none is published."""

import re
from functools import lru_cache
from typing import NamedTuple

from memtui.agents.kit.memory.folder import IndexEntry, as_words
from memtui.text.lines import split_lines

_WORDS = r"[^\W_](?:.*[^\s|*])?"
_LABEL = r"(?:[Tt]ype|[Tt]itle|[Nn]ame|[Ff]ile|[Ss]ummary|[Dd]escription|类型|标题|摘要)[:：=]"


@lru_cache(maxsize=8)
def _unlinked_lines(text: str) -> dict[str, list[tuple[int, str]]]:
    """By each word in them, so that a title isn't tried on every line."""
    by_word: dict[str, list[tuple[int, str]]] = {}
    for number, line in enumerate(split_lines(text), 1):
        for word in {"", *re.findall(r"\w+", line)} if ".md)" not in line else ():
            by_word.setdefault(word, []).append((number, line))
    return by_word


def titled_line(text: str, title: str) -> int:
    """A line with no link belongs to the entry whose title stands first in it, set off."""
    by_word = _unlinked_lines(text)
    lines = min((by_word.get(word, []) for word in ["", *re.findall(r"\w+", title)]), key=len)
    for lead in (r"\W*", r"\W*\w*[\]):：|]\W*"):  # A type may stand before it.
        for number, line in lines:
            before, found, after = line.partition(title)
            starts = found and re.fullmatch(rf"\s*(?:[-*|]|\d+\.){lead}", before)
            if starts and re.match(r"\s*(?:[^\w\s]|$)", after):
                return number
    return 0


class LineShape(NamedTuple):
    pieces: tuple[tuple[str, str], ...]  # What each piece stands for, if anything, and its text.

    @classmethod
    def of(cls, line: str, entry: IndexEntry) -> "LineShape":
        slots: dict[str, list[str]] = {}
        own = {"name": entry.name, "type": entry.type, "description": entry.description}
        for slot, text in (own | {"stem": entry.path.stem}).items():
            slots.setdefault(text.replace("|", "\\|") if line[0] == "|" else text, []).append(slot)
        known = "|".join(re.escape(t) for t in sorted(slots, key=len, reverse=True) if t)
        file = rf"[^\s(|`]*{re.escape(entry.path.name)}"
        parts = rf"((?<=\]\()[^)]*\.md|{file}|(?<![A-Za-z0-9])(?:{known})(?![A-Za-z0-9]))"
        pieces = []
        for at, text in enumerate(re.split(parts, line.rstrip("\r\n"))):
            waiting = slots.get(text, ["file"] if text.endswith(".md") else []) if at % 2 else []
            # Each part has one place. Where it stands again, it is among the line's own words.
            pieces.append((waiting.pop(0) if waiting else "", text))
        merged = [pieces[0]]
        for slot, text in pieces[1:]:
            joins = not slot and not merged[-1][0]
            merged.append((slot, merged.pop()[1] + text if joins else text))
        return cls(tuple(merged))

    @property
    def _slots(self) -> set[str]:
        return {slot for slot, _ in self.pieces}

    @property
    def _in_table(self) -> bool:
        return self.pieces[0][1].lstrip().startswith("|")

    def with_summary(self) -> "LineShape":
        """Without the entry's description, a line's last words are taken as its summary."""
        if "description" in self._slots:
            return self
        *front, (slot, last) = self.pieces
        cells = list(re.finditer(r"[^\W_][^|]*?(?= *(?:\||$))", last))
        words = max(cells, key=lambda cell: len(cell[0]), default=None)
        words = words if self._in_table else re.search(_WORDS, last)
        if slot or not words:
            return self
        summary = (("", last[: words.start()]), ("description", ""), ("", last[words.end() :]))
        return LineShape((*front, *summary))

    def without_own_words(self) -> "LineShape | None":
        """The shape for another entry. None if it can't be told from this entry's own words."""
        pieces = []
        for slot, text in self.with_summary().pieces:
            if not slot and self._in_table:
                text = re.sub(r"(?<=\|)[^|]*\w[^|]*(?=\|)", " ", text)
            if not slot and re.search(r"[^\W_]", re.sub(rf"^\s*\d+\.|{_LABEL}", "", text)):
                return None
            pieces.append((slot, text))
        return LineShape(tuple(pieces)) if self._slots & {"name", "file"} else None

    def filled(self, entry: IndexEntry, link: str, plain_title: bool) -> str:
        title, _, target = link[1:-1].rpartition("](")
        is_linked = "file" in self._slots
        values = {
            "name": title if is_linked or plain_title else link,
            "type": as_words(entry.type, 60),
            "description": as_words(entry.description, 150),
            "stem": entry.path.stem,
        }
        line = ""
        for slot, text in self.pieces:
            if slot == "file":
                text = text[: text.rfind("/") + 1] + target.rpartition("/")[2]
            elif slot:
                text = values[slot].replace("|", "\\|") if self._in_table else values[slot]
            line += text
        return line
