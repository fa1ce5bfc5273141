"""Entries and their index. Neither format is published, so both follow what is already there."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.shelf import Card, Shelf, links
from memtui.formats.frontmatter import Value, body_start
from memtui.formats.splice import remove_lines, replace_line
from memtui.formats.text import first_line, split_lines

if TYPE_CHECKING:
    from memtui.disk.batch import Batch


def _swapped(line: str, old: Card, new: Card) -> str:
    """The line with each of one card's parts replaced by the other's."""
    parts = {old.type: new.type, old.description: new.description, old.name: new.name}
    parts |= {old.path.stem: new.path.stem, old.path.name: new.path.name}
    known = "|".join(re.escape(part) for part in sorted(parts, key=len, reverse=True) if part)
    alone = rf"(?<![A-Za-z0-9])(?:{known})(?![A-Za-z0-9])"
    return re.sub(alone, lambda found: first_line(parts[found[0]], 200), line)


class EntryShelf(Shelf):
    types = ()

    def card(self, path: Path, text: str) -> Card:
        header = self.agent.header(text)
        values = {k: v for k, v in header.values.items() if isinstance(v, str)} if header else {}
        heading = re.search(r"(?m)^\ufeff?#+ +(.*\S)", text[body_start(text, header) :])
        name = values.get("title") or values.get("name") or (heading[1] if heading else path.stem)
        prefix, dash, _ = path.stem.partition("-")
        kind = values.get("type") or (prefix if dash else "")
        return Card(path, name, values.get("description", ""), kind)

    def line_of(self, card: Card, text: str) -> int:
        if number := super().line_of(card, text):
            return number
        # A line with no link belongs to the entry whose title stands first in it, set off.
        title = rf"\s*(?:[-*|]|\d+\.)(?:\W*\w*[\]):：|])?\W*{re.escape(card.name)}\s*(?:[^\w\s]|$)"
        lines = enumerate(split_lines(text), 1) if card.name in text else ()
        return next((n for n, line in lines if ".md" not in line and re.match(title, line)), 0)

    @cached_property
    def _cards(self) -> list[Card]:
        return [self.card(path, self.agent.view.read(path).text) for path in self.files()]

    def keys(self, card: Card, text: str) -> dict[str, Value]:
        header = self.agent.header(text or self._sample)
        if not header and (text or self._sample):
            return {}
        name = "title" if header and "title" in header.values else "name"
        return {name: card.name, "description": card.description, "type": card.type}

    @property
    def _sample(self) -> str:
        return self.agent.view.read(self._cards[0].path).text if self._cards else ""

    def titled(self, text: str, old: Card | None, new: Card) -> str:
        if self.keys(new, text if old else ""):
            return text
        if old and f"# {old.name}" in text:
            return text.replace(f"# {old.name}", f"# {new.name}", 1)
        return text if old and old.name == new.name else f"# {new.name}\n\n{text}"

    def stem(self, card: Card) -> str:
        return super().stem(card).replace("_", "-")

    def new_line(self, card: Card) -> str:
        text = self.index_text
        for sample in self._cards:
            if number := self.line_of(sample, text):
                line = split_lines(text)[number - 1].rstrip("\r\n")
                if not sample.description or sample.description not in line:
                    # The sample's own one-line summary is whatever follows its last separator.
                    summary = re.search(r".*(?: [—–-] |: |：)(.+?)[ |]*$", line)
                    hook = summary[1] if summary and sample.name != summary[1] else ""
                    sample = sample._replace(description=hook)
                return _swapped(line, sample, card).replace(sample.path.name, card.path.name)
        return super().new_line(card)

    def update_line(self, batch: "Batch", old: Card, new: Card) -> None:
        text = batch.text(self.index.path)
        number = self.line_of(old, text)
        line = split_lines(text)[number - 1].rstrip("\r\n") if number else ""
        if not number:
            self.add_line(batch, new)
        elif old.description == new.description or (old.description and old.description in line):
            batch.write(self.index.path, replace_line(text, number, _swapped(line, old, new)))
        else:
            batch.write(self.index.path, replace_line(text, number, self.new_line(new)))

    def forget(self, batch: "Batch", card: Card) -> None:
        text = batch.text(self.index.path)
        if card.path in links(text, self.index.path.parent):
            super().forget(batch, card)
        elif number := self.line_of(card, text):
            batch.write(self.index.path, remove_lines(text, {number}))

    def has(self, linked: Path) -> bool:
        # Where links start from isn't published, so the file's name is enough.
        return super().has(linked) or super().has(self.folder / linked.name)
