"""A folder of memory files, and the index that has a line for each."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memtui.agents.kit.file_names import slug
from memtui.agents.kit.loading.sources import read_source
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import Reader, Value, body_start
from memtui.formats.markdown.links import links
from memtui.formats.markdown.structure import line_starts
from memtui.model import Reason, Source, State
from memtui.text.display import first_words, inert
from memtui.text.encoding import decode
from memtui.text.lines import line_at, split_lines
from memtui.text.secrets import redacted
from memtui.text.splice import append_line, remove_lines, replace_line

TYPES = ("user", "feedback", "project", "reference")


class IndexEntry(NamedTuple):
    """What the index says of a memory."""

    path: Path
    name: str
    description: str
    type: str


class IndexLink(NamedTuple):
    line: int
    title: str
    hook: str
    span: tuple[int, int]  # Of the link within its line.
    alone: bool  # The line has no other link, so it belongs to this memory.


@lru_cache(maxsize=16)
def index_links(text: str, folder: Path) -> dict[Path, list[IndexLink]]:
    """The local Markdown files that an index links to."""
    starts = line_starts(text)
    on_each_line = Counter(link.line for link in links(text))
    found: dict[Path, list[IndexLink]] = {}
    for link in links(text):
        path = link.path
        if not link.whole or link.is_address or path.startswith("~") or not path.endswith(".md"):
            continue
        start, end = link.whole
        line_start = starts[link.line - 1]
        if start < line_start:
            continue  # It runs over several lines, so it is no one line's.
        hook = text[end : starts[link.line]].strip().lstrip("—–-:： ")
        span = (start - line_start, end - line_start)
        entry = IndexLink(link.line, link.title, hook, span, on_each_line[link.line] == 1)
        found.setdefault(Path(os.path.normpath(folder / path)), []).append(entry)
    return found


@lru_cache(maxsize=16)
def _mentions(text: str, folder: Path) -> dict[str, int]:
    """The first line that names each file. On a memory's own line, a name is only its words."""
    own = {link.line for found in index_links(text, folder).values() for link in found}
    names: dict[str, int] = {}
    for number, line in enumerate(split_lines(text), 1):
        for run in re.findall(r"[^/\\]*?\.md", line[:4000]) if ".md" in line else ():
            # A name may have spaces, so it can start wherever a word does.
            starts = () if number in own else re.finditer(r"(?<![\w-])\S", run[-255:])
            for start in starts:
                names.setdefault(start.string[start.start() :], number)
    return names


def as_words(text: str, limit: int) -> str:
    """Text for an index line, in which nothing reads as a link."""
    return first_words(text, limit).replace("](", "] (")


class MemoryFolder:
    types: tuple[str, ...] = TYPES  # Empty where any type will do.

    def __init__(
        self,
        view: DiskView,
        header: Reader,
        index: Source,
        path: Path | None = None,
        type_key: str = "type",
    ) -> None:
        """`index` is its row, though it may not exist. With no `type_key`, files are plain."""
        self.view, self.header, self.index, self.type_key = view, header, index, type_key
        self.path = path or index.path.parent
        self.scope = index.scope

    # Reading.

    @cached_property
    def index_text(self) -> str:
        return decode(self.view.read(self.index.path).data)[0]

    def entry(self, path: Path, text: str) -> IndexEntry:
        header = self.header(text)
        values = header.values if header and self.type_key else {}
        link = next(iter(index_links(self.index_text, self.index.path.parent).get(path, ())), None)
        name, description, kind = (
            value if isinstance(value := values.get(key), str) else ""
            for key in ("name", "description", self.key_of_type(text))
        )
        if link and not self.type_key:
            name, description = link.title, link.hook
        return IndexEntry(path, name or path.stem, description, kind)

    def key_of_type(self, text: str) -> str:
        header = self.header(text)
        return "type" if header and "type" in header.values else self.type_key

    def line_of(self, entry: IndexEntry, text: str) -> int:
        """The index's line for a memory: a link to it, or else a mention of its file."""
        if found := index_links(text, self.index.path.parent).get(entry.path):
            return found[0].line
        return _mentions(text, self.index.path.parent).get(entry.path.name, 0)

    def lines_about(self, entry: IndexEntry) -> list[str]:
        """Each line of the index that links to a memory, or else stands for it."""
        linked = index_links(self.index_text, self.index.path.parent).get(entry.path, ())
        numbers = {link.line for link in linked} | {self.line_of(entry, self.index_text)}
        return [self._index_lines[number - 1] for number in sorted(numbers) if number]

    @cached_property
    def _index_lines(self) -> list[str]:
        return split_lines(self.index_text)

    def has(self, linked: Path) -> bool:
        return self.view.exists(linked)

    def files(self) -> list[Path]:
        found = self.view.walk(self.path)
        return [path for path in found if path.suffix == ".md" and path != self.index.path]

    @cached_property
    def sources(self) -> list[Source]:
        index = [self.index] if self.view.exists(self.index.path) else []
        return [*index, *map(self._memory, self.files()), *self._dead_lines()]

    @cached_property
    def _last_sent_line(self) -> float:
        index = self.index
        return line_at(index.raw, index.kept[-1][1]) if index.state is State.CUT else float("inf")

    def _memory(self, path: Path) -> Source:
        source = read_source(self.view, path, self.scope, "memory")
        if source.state is State.SKIPPED:
            return source._replace(name=path.stem)
        entry = self.entry(path, source.raw)
        line = self.line_of(entry, self.index_text)
        index, quiet = self.index.path, self.index.state in (State.SKIPPED, State.STORED)
        reason = Reason("indexed", "the agent reads it when it needs it", index, line)
        if not line:
            text = f"{index.name} has no line for it, so the agent doesn't know of it"
            reason = Reason("not-in-index", text, path, minor=quiet)
        elif line > self._last_sent_line:
            text = f"the line for “{entry.name}” lies past the index's cut, so it isn't sent"
            reason = Reason("past-cut", text, index, line)
        elif quiet:
            reason = reason._replace(text=f"its index isn't sent: {self.index.reason.text}")
        source = source._replace(
            state=State.STORED,
            reason=reason,
            name=entry.name,
            type=entry.type,
            description=entry.description,
        )
        if not (self.type_key and self.types) or entry.type in self.types:
            return source
        fault = f"its type `{entry.type}` is unknown" if entry.type else "it has no type"
        if not entry.type and source.raw.startswith("\ufeff---"):
            fault += " (a BOM hides its frontmatter)"
        text = f"{fault}; the types are {', '.join(self.types)}"
        return source.with_notes([Reason("memory-type", text, line=1, minor=quiet)])

    def _dead_lines(self) -> Iterator[Source]:
        index, lines = self.index, split_lines(self.index_text)
        for path, found in index_links(self.index_text, index.path.parent).items():
            if path.is_relative_to(index.path.parent) and not self.has(path):
                link, quiet = found[0], index.state in (State.SKIPPED, State.STORED)
                text = f"it links to {path.name}, which doesn't exist"
                reason = Reason("dead-index-line", text, index.path, link.line, minor=quiet)
                row = Source(index.path, self.scope, "index-line", State.SKIPPED, reason)
                raw = lines[link.line - 1]
                yield row._replace(raw=raw, key=str(path), name=link.title, line=link.line)

    # Writing.

    def keys(self, entry: IndexEntry, text: str) -> dict[str, Value]:
        """The frontmatter that a file with this card has."""
        if not self.type_key:
            return {}
        return {
            "name": entry.name,
            "description": entry.description,
            self.key_of_type(text): entry.type,
        }

    def titled(self, text: str, old: IndexEntry | None, new: IndexEntry) -> str:
        """The file's text, for folders that keep the name in it rather than in frontmatter."""
        return text

    def stem(self, entry: IndexEntry) -> str:
        return slug(f"{entry.type} {entry.name}")

    def link(self, entry: IndexEntry) -> str:
        target = entry.path.relative_to(self.index.path.parent).as_posix()
        target = re.sub("[\\s()<>%#\udc80-\udcff]", lambda m: quote(os.fsencode(m[0])), target)
        title = as_words(inert(entry.name).replace("`", ""), 200).rstrip("\\")
        title = title.replace("<!--", "<! --")  # A comment would swallow the link.
        is_balanced = re.fullmatch(r"(?:[^\[\]]|\[[^\[\]]*\])*", title)
        if "\\" in title or not is_balanced:
            title = title.replace("[", "(").replace("]", ")")
        return f"[{title}]({target})"

    def new_line(self, entry: IndexEntry) -> str:
        hook = as_words(entry.description, 150)
        return f"- {self.link(entry)} — {hook}" if hook else f"- {self.link(entry)}"

    def list_files(self, batch: Batch, memories: Sequence[Source]) -> None:
        """Give the files that the index lacks their lines."""
        entries = []
        for memory in memories:
            text = batch.text(memory.path)
            entry = self.entry(memory.path, text)
            body = text[body_start(text, self.header(text)) :].lstrip("# \r\n")
            hook = entry.description or body.partition("\n")[0]
            # The index is sent at every start, so nothing like a secret is copied into it.
            entries.append(entry._replace(description=hook if redacted(hook) == hook else ""))
        self.add_lines(batch, entries)

    def add_lines(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        text = batch.text(self.index.path)
        listed = index_links(text, self.index.path.parent)
        if lines := [self.new_line(entry) for entry in entries if entry.path not in listed]:
            batch.write(self.index.path, append_line(text, "\n".join(lines)))

    def update_line(self, batch: Batch, old: IndexEntry, new: IndexEntry) -> None:
        """Change only the parts of the line that the memory's change calls for."""
        text = batch.text(self.index.path)
        number = self.line_of(old, text)
        if not number:
            return self.add_lines(batch, [new]) if old != new else None
        for link in index_links(text, self.index.path.parent).get(old.path, ())[::-1]:
            line = split_lines(text)[link.line - 1].rstrip("\r\n")
            start, end = link.span
            front, middle, rest = line[:start], line[start:end], line[end:]
            if (old.path, old.name) != (new.path, new.name):
                middle = self.link(new if old.name != new.name else new._replace(name=link.title))
            if old.description != new.description and link.alone and link.line == number:
                hook = as_words(new.description, 150)
                was = old.description if old.description and old.description in rest else link.hook
                rest = hook.join(rest.rsplit(was, 1)) if was else f"{rest} — {hook}"
            text = replace_line(text, link.line, front + middle + rest)
        return batch.write(self.index.path, text)

    def drop_lines(self, batch: Batch, paths: Iterable[Path], keep_words: bool = False) -> None:
        """Take files out of the index. A line that is about more than one loses only the link."""
        text = batch.text(self.index.path)
        listed, lines, emptied = index_links(text, self.index.path.parent), split_lines(text), set()
        found = [link for path in set(paths) for link in listed.get(path, ())]
        for link in sorted(found, key=lambda link: link.span, reverse=True):
            line, (start, end) = lines[link.line - 1], link.span
            labelled = re.search(r"[^\W\d]", re.sub(r"\[\w+\]", "", line[:start]))
            if link.alone and not keep_words and (not labelled or line.startswith("|")):
                emptied.add(link.line)
            else:
                lines[link.line - 1] = line[:start] + link.title + line[end:]
        if found:
            batch.write(self.index.path, remove_lines("".join(lines), emptied))

    def unlink(self, batch: Batch, dead_lines: Sequence[Source]) -> None:
        self.drop_lines(batch, (Path(line.key) for line in dead_lines), keep_words=True)

    def forget(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        self.drop_lines(batch, (entry.path for entry in entries))

    def facts(self) -> Iterator[Source]:
        """The lines of the index that are memories themselves, with no file."""
        for number, line in enumerate(split_lines(self.index_text), 1):
            if line.startswith(("- ", "* ")) and ".md" not in line:
                yield self.index.line_as_entry(number, line)

    def rebuild(self, batch: Batch) -> None:
        """Add the missing lines and remove the dead ones."""
        missing = (s for s in self.sources if s.reason.code == "not-in-index")
        self.list_files(batch, [s for s in missing if self.view.read(s.path).whole])
        self.drop_lines(batch, (Path(s.key) for s in self.sources if s.kind == "index-line"))
