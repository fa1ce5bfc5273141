"""Entries and their index. Neither format is published, so both follow what is already there."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from memtui.agents.cadau.line_shape import LineShape, titled_line
from memtui.agents.kit.memory.folder import IndexEntry, MemoryFolder, index_links
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, Value, body_start
from memtui.model import Source
from memtui.text.lines import BOM, split_lines
from memtui.text.splice import append_line, remove_lines, replace_line


@lru_cache(maxsize=8)
def _linked_names(text: str, folder: Path) -> dict[str, int]:
    """Where links start from isn't published, so a file's name is enough."""
    return {path.name: found[0].line for path, found in index_links(text, folder).items()}


def read_header(text: str) -> Header | None:
    return flat_header.read(text.removeprefix(BOM))


class EntryFolder(MemoryFolder):
    types = ()

    def entry(self, path: Path, text: str) -> IndexEntry:
        header = self.header(text)
        values = {k: v for k, v in header.values.items() if isinstance(v, str)} if header else {}
        heading = re.search(r"(?m)^\ufeff?#+ +(.*\S)", text[body_start(text, header) :])
        name = values.get("title") or values.get("name") or (heading[1] if heading else path.stem)
        prefix, dash, _ = path.stem.partition("-")
        kind = values.get("type") or (prefix if dash else "")
        return IndexEntry(path, name, values.get("description", ""), kind)

    def line_of(self, entry: IndexEntry, text: str) -> int:
        linked = _linked_names(text, self.index.path.parent).get(entry.path.name)
        return linked or titled_line(text, entry.name) or super().line_of(entry, text)

    @cached_property
    def _entries(self) -> list[IndexEntry]:
        return [self.entry(path, self.view.read(path).text) for path in self.files()]

    def keys(self, entry: IndexEntry, text: str) -> dict[str, Value]:
        header = self.header(text or self._sample)
        if not header and (text or self._sample):
            return {}
        name = "title" if header and "title" in header.values else "name"
        return {name: entry.name, "description": entry.description, "type": entry.type}

    @property
    def _sample(self) -> str:
        return self.view.read(self._entries[0].path).text if self._entries else ""

    def titled(self, text: str, old: IndexEntry | None, new: IndexEntry) -> str:
        if self.keys(new, text if old else ""):
            return text
        if old and f"# {old.name}" in text:
            return text.replace(f"# {old.name}", f"# {new.name}", 1)
        return text if old and old.name == new.name else f"# {new.name}\n\n{text}"

    def stem(self, entry: IndexEntry) -> str:
        return super().stem(entry).replace("_", "-")

    @cached_property
    def _shape(self) -> LineShape | None:
        lines = split_lines(self.index_text)
        numbers = ((entry, self.line_of(entry, self.index_text)) for entry in self._entries)
        shapes = (LineShape.of(lines[n - 1], entry) for entry, n in numbers if n)
        return next(filter(None, (shape.without_own_words() for shape in shapes)), None)

    def _line(self, shape: LineShape | None, entry: IndexEntry, taken: bool) -> str:
        """Where a bare title wouldn't tell whose line it is, the title becomes a link."""
        if not shape:
            return self.new_line(entry)
        plain = not taken and re.fullmatch(r"\w[\w ]{0,199}", entry.name)
        return shape.filled(entry, self.link(entry), plain_title=bool(plain))

    def add_lines(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        text, added = batch.text(self.index.path), []
        titles = Counter(
            entry.name for entry in {c.path: c for c in (*self._entries, *entries)}.values()
        )
        for entry in entries:
            taken = titles[entry.name] > 1 or titled_line(text, entry.name)
            added.append(self._line(self._shape, entry, bool(taken)))
        if not added:
            return
        lines = split_lines(text)
        rows = [n for n, line in enumerate(lines, 1) if line.lstrip().startswith("|")]
        end = rows[-1] if rows and added[0].lstrip().startswith("|") else len(lines)
        joined = append_line("".join(lines[:end]), "\n".join(added))
        batch.write(self.index.path, joined + "".join(lines[end:]))

    def update_line(self, batch: Batch, old: IndexEntry, new: IndexEntry) -> None:
        text = batch.text(self.index.path)
        if not (number := self.line_of(old, text)):
            self.add_lines(batch, [new])
        elif old != new or str(old.path) != str(new.path):
            shape = LineShape.of(split_lines(text)[number - 1], old)
            shape = shape if old.description == new.description else shape.with_summary()
            taken = new.name != old.name and titled_line(text, new.name)
            line = self._line(shape, new, bool(taken))
            batch.write(self.index.path, replace_line(text, number, line))

    def forget(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        text = batch.text(self.index.path)
        lines, listed = split_lines(text), index_links(text, self.index.path.parent)
        linked = _linked_names(text, self.index.path.parent)
        names = {entry.path.name for entry in entries}
        unlinked = {self.line_of(entry, text) for entry in entries if entry.path.name not in linked}
        if own := {n for n in unlinked if n and lines[n - 1].lstrip()[0] in "-*|0123456789"}:
            batch.write(self.index.path, remove_lines(text, own))
        self.drop_lines(batch, (path for path in listed if path.name in names))

    def facts(self) -> Iterator[Source]:
        own = {self.line_of(entry, self.index_text) for entry in self._entries}
        return (fact for fact in super().facts() if fact.line not in own)

    def has(self, linked: Path) -> bool:
        # Where links start from isn't published, so the file's name is enough.
        return super().has(linked) or super().has(self.path / linked.name)
