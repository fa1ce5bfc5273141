"""Entries and their index. Neither format is published, so both follow what is already there."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from memtui.agents.cadau.line_shape import LineShape, find_line_with_title
from memtui.agents.kit.memory.folder import IndexEntry, MemoryFolder
from memtui.agents.kit.memory.index_text import index_links
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, Value, body_start
from memtui.model import Source
from memtui.text.lines import BOM, split_lines
from memtui.text.lone_cr import convert_lone_crs
from memtui.text.splice import append_line, remove_lines, replace_line

_FIRST_HEADING = r"(?m)^\ufeff?#+ +(.*\S)"
_PLAIN_TITLE = r"\w[\w ]{0,199}"
_STARTS_OF_ITEMS = "-*|0123456789"  # Of a list or a table.


@lru_cache(maxsize=8)
def _lines_by_linked_name(index_text: str, folder: Path) -> dict[str, int]:
    """Return the line of each link, by its file's name: where links start from isn't published."""
    return {path.name: links[0].line for path, links in index_links(index_text, folder).items()}


def read_header(text: str) -> Header | None:
    return flat_header.read(text.removeprefix(BOM))


def _is_table_row(line: str) -> bool:
    return line.lstrip().startswith("|")


class EntryFolder(MemoryFolder):
    """Cadau's entries. New files and index lines imitate those that are there."""

    types = ()

    def entry(self, path: Path, text: str) -> IndexEntry:
        """Describe an entry by its frontmatter, or else by its first heading and its file name."""
        header = self.header(text)
        values = {}
        if header:
            values = {key: value for key, value in header.values.items() if isinstance(value, str)}

        name = values.get("title") or values.get("name")
        if not name:
            body = convert_lone_crs(text[body_start(text, header) :])
            heading = re.search(_FIRST_HEADING, body)
            name = heading[1] if heading else path.stem
        entry_type = values.get("type", "")
        if not entry_type and "-" in path.stem:
            entry_type = path.stem.partition("-")[0]
        return IndexEntry(path, name, values.get("description", ""), entry_type)

    def line_of(self, entry: IndexEntry, text: str) -> int:
        """Find an entry's index line by a link to its name, by its title or by a mention, or 0."""
        linked = _lines_by_linked_name(text, self.index.path.parent).get(entry.path.name)
        return linked or find_line_with_title(text, entry.name) or super().line_of(entry, text)

    def has_linked_file(self, linked: Path) -> bool:
        # Where links start from isn't published, so the file's name is enough.
        return super().has_linked_file(linked) or super().has_linked_file(self.path / linked.name)

    @cached_property
    def _entries(self) -> list[IndexEntry]:
        return [self.entry(path, self.view.read(path).text) for path in self.files()]

    def inline_memories(self) -> Iterator[Source]:
        """Yield the index's list items that stand for no entry."""
        lines_of_entries = {self.line_of(entry, self.index_text) for entry in self._entries}
        for fact in super().inline_memories():
            if fact.line not in lines_of_entries:
                yield fact

    # Writing an entry's file.

    def frontmatter_keys(self, entry: IndexEntry, text: str) -> dict[str, Value]:
        """Return the frontmatter for an entry, in the style of its own text or of another entry.

        If that example has no frontmatter, this entry gets none.
        """
        example = text
        if not example and self._entries:
            example = self.view.read(self._entries[0].path).text
        header = self.header(example)
        if example and not header:
            return {}
        name_key = "title" if header and "title" in header.values else "name"
        return {name_key: entry.name, "description": entry.description, "type": entry.type}

    def with_title(self, text: str, old: IndexEntry | None, new: IndexEntry) -> str:
        """Return the text with its name as a heading, if no frontmatter holds the name."""
        own_text = text if old else ""  # A new entry has no `old`, and imitates another's style.
        if self.frontmatter_keys(new, own_text):
            return text
        if old and f"# {old.name}" in text:
            return text.replace(f"# {old.name}", f"# {new.name}", 1)
        if old and old.name == new.name:
            return text
        return f"# {new.name}\n\n{text}"

    def stem(self, entry: IndexEntry) -> str:
        return super().stem(entry).replace("_", "-")

    # Writing the index.

    @cached_property
    def _usual_shape(self) -> LineShape | None:
        """The layout of the first index line that new lines can imitate, or None if none can."""
        lines = split_lines(self.index_text)
        for entry in self._entries:
            number = self.line_of(entry, self.index_text)
            if not number:
                continue
            shape = LineShape.of(lines[number - 1], entry).without_own_words()
            if shape:
                return shape
        return None

    def _format_line(self, shape: LineShape | None, entry: IndexEntry, title_is_taken: bool) -> str:
        """Return an entry's index line in a shape, or else as a plain link.

        Where a bare title wouldn't tell whose line it is, the title becomes a link.
        """
        if not shape:
            return self.new_line(entry)
        plain_title = not title_is_taken and bool(re.fullmatch(_PLAIN_TITLE, entry.name))
        return shape.write_line(entry, self.link(entry), plain_title)

    def add_lines(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        """Add a line for each entry: at the index's end, or after its last table row."""
        text = batch.text(self.index.path)
        if not entries:
            return
        batch.require_separate_lines(self.index.path)  # New lines imitate the old ones.
        by_path = {entry.path: entry for entry in [*self._entries, *entries]}
        title_counts = Counter(entry.name for entry in by_path.values())
        new_lines = []
        for entry in entries:
            is_taken = title_counts[entry.name] > 1 or find_line_with_title(text, entry.name) > 0
            new_lines.append(self._format_line(self._usual_shape, entry, is_taken))

        lines = split_lines(text)
        insert_after = len(lines)
        table_rows = [number for number, line in enumerate(lines, 1) if _is_table_row(line)]
        if table_rows and _is_table_row(new_lines[0]):
            insert_after = table_rows[-1]
        with_new_lines = append_line("".join(lines[:insert_after]), "\n".join(new_lines))
        batch.write(self.index.path, with_new_lines + "".join(lines[insert_after:]))

    def update_line(self, batch: Batch, old: IndexEntry, new: IndexEntry) -> None:
        """Rewrite a changed entry's index line in the shape that it has, or add one."""
        text = batch.text(self.index.path)
        number = self.line_of(old, text)
        if not number:
            self.add_lines(batch, [new])
            return
        # On Windows, paths that differ in letter case alone are equal.
        if old == new and str(old.path) == str(new.path):
            return
        batch.require_separate_lines(self.index.path)
        shape = LineShape.of(split_lines(text)[number - 1], old)
        if old.description != new.description:
            shape = shape.with_summary()
        is_taken = new.name != old.name and find_line_with_title(text, new.name) > 0
        line = self._format_line(shape, new, is_taken)
        batch.write(self.index.path, replace_line(text, number, line))

    def forget(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        """Take entries out of the index: the items that only name them, and the links to them."""
        text = batch.text(self.index.path)
        folder = self.index.path.parent
        lines = split_lines(text)
        linked_names = _lines_by_linked_name(text, folder)
        unlinked_items = set()
        for entry in entries:
            if entry.path.name in linked_names:
                continue
            number = self.line_of(entry, text)
            if number and lines[number - 1].lstrip()[0] in _STARTS_OF_ITEMS:
                unlinked_items.add(number)
        if unlinked_items:
            batch.require_separate_lines(self.index.path)
            batch.write(self.index.path, remove_lines(text, unlinked_items))

        names = {entry.path.name for entry in entries}
        self.drop_lines(batch, [path for path in index_links(text, folder) if path.name in names])
