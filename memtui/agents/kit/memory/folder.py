"""A folder of memory files, and the index that has a line for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.file_names import slug
from memtui.agents.kit.loading.sources import read_source
from memtui.agents.kit.memory.index_text import (
    BULLETS,
    MAX_SUMMARY_LENGTH,
    IndexLink,
    as_index_words,
    find_mentioned_files,
    format_link,
    index_links,
    remove_links,
    replace_summary,
)
from memtui.agents.kit.rules.rule_notes import (
    explain_invalid_yaml,
    explain_mistyped_key,
    find_hidden_frontmatter,
)
from memtui.codes import CODES
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import Reader, Value, body_start
from memtui.model import Reason, Source, State
from memtui.text.encoding import decode
from memtui.text.lines import BOM, line_at, split_lines
from memtui.text.lone_cr import convert_lone_crs, describe_lone_crs, find_joined_line
from memtui.text.secrets import redacted
from memtui.text.splice import append_line, replace_line

TYPES = ("user", "feedback", "project", "reference")
_TYPE_NOT_READ = ", so its type isn't read"


class IndexEntry(NamedTuple):
    """What the index says of a memory."""

    path: Path
    name: str
    description: str
    type: str


class MemoryFolder:
    """Reads a folder of memory files as rows, and keeps its index in step with them."""

    types: tuple[str, ...] = TYPES  # Empty where any type will do.

    def __init__(
        self,
        view: DiskView,
        header: Reader,
        index: Source,
        path: Path | None = None,
        type_key: str = "type",
    ) -> None:
        self.view = view
        self.header = header  # Reads a file's frontmatter as the agent does.
        self.index = index  # The index's row, though its file may not exist.
        self.type_key = type_key  # The frontmatter key for a type. Empty if files are plain text.
        self.path = path or index.path.parent
        self.scope = index.scope

    # The index.

    @cached_property
    def index_text(self) -> str:
        text, _encoding = decode(self.view.read(self.index.path).data)
        return text

    @cached_property
    def _index_without_lone_crs(self) -> str:
        return convert_lone_crs(self.index_text)

    @cached_property
    def _index_lines(self) -> list[str]:
        return split_lines(self.index_text)

    @cached_property
    def index_is_unsent(self) -> bool:
        """Whether the agent doesn't get this index at start-up."""
        return self.index.state in (State.SKIPPED, State.STORED)

    @cached_property
    def _last_sent_line(self) -> float:
        """The line after which the agent cuts the index, or infinity if it doesn't cut it."""
        if self.index.state is not State.CUT:
            return float("inf")
        _start, cut = self.index.kept[-1]
        return line_at(self.index.raw, cut)

    def _links_in(self, index_text: str) -> dict[Path, list[IndexLink]]:
        """Return the links in a version of the index's text, by the file that they lead to."""
        return index_links(index_text, self.index.path.parent)

    def line_of(self, entry: IndexEntry, text: str) -> int:
        """Return the number of a memory's line in the index's `text`, or 0 if it has none.

        That is the first line that links to its file, or else the first that mentions the file.
        """
        links = self._links_in(text).get(entry.path)
        if links:
            return links[0].line
        line_by_name = find_mentioned_files(text, self.index.path.parent)
        return line_by_name.get(entry.path.name, 0)

    def lines_about(self, entry: IndexEntry) -> list[str]:
        """Return each index line that links to a memory, or else the one that mentions it."""
        links = self._links_in(self.index_text).get(entry.path, ())
        numbers = {link.line for link in links}
        main_line = self.line_of(entry, self.index_text)
        if main_line:
            numbers.add(main_line)
        return [self._index_lines[number - 1] for number in sorted(numbers)]

    def inline_memories(self) -> Iterator[Source]:
        """Yield the list items of the index that are memories themselves, with no file."""
        for number, line in enumerate(self._index_lines, start=1):
            if line.startswith(BULLETS) and ".md" not in line:
                yield self.index.line_as_entry(number, line)

    # The memory files.

    def files(self) -> list[Path]:
        """Return the Markdown files in and below the folder, less the index."""
        paths = self.view.walk(self.path)
        return [path for path in paths if path.suffix == ".md" and path != self.index.path]

    def has_linked_file(self, linked: Path) -> bool:
        """Whether the file that the index links to exists."""
        return self.view.exists(linked)

    def entry(self, path: Path, text: str) -> IndexEntry:
        """Return the name, description and type of the memory with this path and text."""
        if not self.type_key:
            return self._entry_from_index(path)
        header = self.header(text)
        values = header.values if header else {}
        name = _text_value(values, "name") or path.stem
        description = _text_value(values, "description")
        memory_type = _text_value(values, self._type_key_in(text))
        return IndexEntry(path, name, description, memory_type)

    def _entry_from_index(self, path: Path) -> IndexEntry:
        """Return the entry of a file with no frontmatter, from the index's first link to it."""
        links = self._links_in(self.index_text).get(path)
        if not links:
            return IndexEntry(path, name=path.stem, description="", type="")
        link = links[0]
        return IndexEntry(path, name=link.title or path.stem, description=link.summary, type="")

    def _type_key_in(self, text: str) -> str:
        """Return the key that holds a file's type: `type` if it has that, or else the agent's."""
        header = self.header(text)
        if header and "type" in header.values:
            return "type"
        return self.type_key

    # The rows.

    @cached_property
    def sources(self) -> list[Source]:
        """A row for the index, for each memory file, and for each link to a missing file."""
        rows = []
        if self.view.exists(self.index.path):
            rows.append(self.index)
        for path in self.files():
            rows.append(self._read_memory(path))
        rows.extend(self._find_dead_lines())
        return rows

    def _read_memory(self, path: Path) -> Source:
        """Return the row of a memory file, with a note if its type isn't one of the agent's."""
        source = read_source(self.view, path, self.scope, kind="memory")
        if source.state is State.SKIPPED:
            return source._replace(name=path.stem)
        entry = self.entry(path, source.raw)
        source = source._replace(
            state=State.STORED,
            reason=self._explain_listing(entry),
            name=entry.name,
            type=entry.type,
            description=entry.description,
        )
        has_fixed_types = self.type_key and self.types
        if has_fixed_types and entry.type not in self.types:
            return source.with_notes(self._explain_wrong_type(source))
        return source

    def _explain_listing(self, entry: IndexEntry) -> Reason:
        """Return a memory's reason, which says whether the index makes it known to the agent."""
        index = self.index
        line = self.line_of(entry, self.index_text)
        if not line and self.line_of(entry, self._index_without_lone_crs):
            line = find_joined_line(self.index_text)  # The model sees it within that line.
        if not line:
            text = f"{index.path.name} has no line for it, so the agent doesn't know of it"
            return Reason("not-in-index", text, entry.path, minor=self.index_is_unsent)
        if line > self._last_sent_line:
            text = f"the line for “{entry.name}” lies past the index's cut, so it isn't sent"
            return Reason("past-cut", text, index.path, line)
        if self.index_is_unsent:
            return Reason("indexed", f"its index isn't sent: {index.reason.text}", index.path, line)
        return Reason("indexed", "the agent reads it when it needs it", index.path, line)

    def _explain_wrong_type(self, memory: Source) -> Iterator[Reason]:
        """Yield the note for a memory whose type is unknown or missing, with the cause."""
        if memory.encoding_note and "\0" in memory.raw:
            return  # As in UTF-16, where no fence is seen. That note names the cause.
        note = Reason("memory-type", "", line=1, minor=self.index_is_unsent)
        types = f"the types are {', '.join(self.types)}"
        unread = self._explain_unread_type(memory.raw)
        if self._is_type_hidden_by_lone_crs(memory):
            text = f"{describe_lone_crs(memory.raw)}{_TYPE_NOT_READ}"
            yield note._replace(text=text, blames_line_ends=True)
        elif memory.type:
            yield note._replace(text=f"its type `{memory.type}` is unknown; {types}")
        elif self.entry(memory.path, memory.raw.removeprefix(BOM)).type:
            text = f"it has no type (a BOM hides its frontmatter); {types}"
            yield note._replace(text=text, blames_bom=True)
        elif unread:
            advice = unread.advice or CODES[unread.code].advice
            yield note._replace(text=unread.text, line=unread.line, advice=advice)
        else:
            yield note._replace(text=f"it has no type; {types}")

    def _explain_unread_type(self, text: str) -> Reason | None:
        """Return the fault in a memory's frontmatter that keeps its type from being read."""
        header = self.header(text)
        if not header:
            return next(find_hidden_frontmatter(text, ("type",), _TYPE_NOT_READ), None)
        if header.error:
            return explain_invalid_yaml(text, header, "type", "its type isn't read")
        return explain_mistyped_key(text, header, "type")

    def _is_type_hidden_by_lone_crs(self, memory: Source) -> bool:
        """Whether a memory would have another type if its lone CRs were line ends."""
        converted = convert_lone_crs(memory.raw)
        if converted == memory.raw:
            return False
        return self.entry(memory.path, converted.removeprefix(BOM)).type != memory.type

    def _find_dead_lines(self) -> Iterator[Source]:
        """Yield a row for each missing file in the index's folder that the index links to."""
        index = self.index.path
        for path, links in self._links_in(self.index_text).items():
            if not path.is_relative_to(index.parent) or self.has_linked_file(path):
                continue
            link = links[0]
            text = f"it links to {path.name}, which doesn't exist"
            reason = Reason("dead-index-line", text, index, link.line, minor=self.index_is_unsent)
            yield Source(
                index,
                self.scope,
                kind="index-line",
                state=State.SKIPPED,
                reason=reason,
                raw=self._index_lines[link.line - 1],
                key=str(path),
                name=link.title,
                line=link.line,
            )

    # How a memory is written down.

    def frontmatter_keys(self, entry: IndexEntry, text: str) -> dict[str, Value]:
        """Return the frontmatter keys that hold an entry, in the file that has this text."""
        if not self.type_key:
            return {}
        return {
            "name": entry.name,
            "description": entry.description,
            self._type_key_in(text): entry.type,
        }

    def with_title(self, text: str, old: IndexEntry | None, new: IndexEntry) -> str:
        """Return a file's text with the new name in it, for folders that keep the name there.

        By default the name is in the frontmatter, so the text stays as it is.
        """
        return text

    def stem(self, entry: IndexEntry) -> str:
        """Return a name for a new memory's file, without its ending."""
        return slug(f"{entry.type} {entry.name}")

    def link(self, entry: IndexEntry) -> str:
        """Return the Markdown link from the index to a memory."""
        relative_path = entry.path.relative_to(self.index.path.parent).as_posix()
        return format_link(entry.name, relative_path)

    def new_line(self, entry: IndexEntry) -> str:
        """Return an index line for a memory: a link to it, and its description if it has one."""
        summary = as_index_words(entry.description, MAX_SUMMARY_LENGTH)
        if summary:
            return f"- {self.link(entry)} — {summary}"
        return f"- {self.link(entry)}"

    # Editing the index.

    def list_memories(self, batch: Batch, memories: Sequence[Source]) -> None:
        """Add an index line for each of these memories, with its description or its first line."""
        entries = []
        for memory in memories:
            text = convert_lone_crs(batch.text(memory.path))
            entry = self.entry(memory.path, text)
            summary = entry.description or self._first_line_of_body(text)
            if redacted(summary) != summary:
                summary = ""  # The index is sent at every start, so it gets nothing like a secret.
            entries.append(entry._replace(description=summary))
        self.add_lines(batch, entries)

    def _first_line_of_body(self, text: str) -> str:
        """Return the first line of text after a file's frontmatter, without a heading's marks."""
        body = text[body_start(text, self.header(text)) :]
        first_line, _, _ = body.lstrip("# \r\n").partition("\n")
        return first_line

    def add_lines(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        """Add a line at the end of the index for each entry that it doesn't link to yet."""
        text = batch.text(self.index.path)
        linked_files = self._links_in(text)
        lines = [self.new_line(entry) for entry in entries if entry.path not in linked_files]
        if lines:
            batch.write(self.index.path, append_line(text, "\n".join(lines)))

    def update_line(self, batch: Batch, old: IndexEntry, new: IndexEntry) -> None:
        """Bring the index up to date with an edited memory, and leave the rest of its lines alone.

        Each link to the memory follows its path and name. Only its main line gets the description.
        """
        text = batch.text(self.index.path)
        main_line = self.line_of(old, text)
        if not main_line:
            if old != new:
                self.add_lines(batch, [new])
            return

        if old == new:
            return
        batch.require_separate_lines(self.index.path)
        links = self._links_in(text).get(old.path, [])
        for link in reversed(links):  # So that an edit doesn't shift the links still to come.
            line = split_lines(text)[link.line - 1].rstrip("\r\n")
            line = self._with_link_updated(line, link, old, new, is_main=link.line == main_line)
            text = replace_line(text, link.line, line)
        batch.write(self.index.path, text)

    def _with_link_updated(
        self, line: str, link: IndexLink, old: IndexEntry, new: IndexEntry, is_main: bool
    ) -> str:
        """Return an index line whose link to a memory has that memory's new name and path.

        The memory's main line gets the new description too, unless it has other links.
        """
        start, end = link.span
        link_text = line[start:end]
        if old.name != new.name:
            link_text = self.link(new)
        elif old.path != new.path:
            link_text = self.link(new._replace(name=link.title))
        after_link = line[end:]
        if is_main and link.is_alone and old.description != new.description:
            after_link = replace_summary(after_link, link, old.description, new.description)
        return line[:start] + link_text + after_link

    def drop_lines(self, batch: Batch, paths: Iterable[Path], keep_words: bool = False) -> None:
        """Remove the index's lines that link to these files.

        A line that is about something else too loses only the link. With `keep_words`, all do.
        """
        text = batch.text(self.index.path)
        links_by_file = self._links_in(text)
        unwanted: list[IndexLink] = []
        for path in set(paths):
            unwanted += links_by_file.get(path, ())
        if unwanted and not keep_words:
            batch.require_separate_lines(self.index.path)
        if unwanted:
            batch.write(self.index.path, remove_links(text, unwanted, keep_words))

    def remove_dead_links(self, batch: Batch, dead_lines: Sequence[Source]) -> None:
        """Take the links to missing files out of these index lines, and keep their words."""
        missing_files = [Path(line.key) for line in dead_lines]  # Each key is a link's target.
        self.drop_lines(batch, missing_files, keep_words=True)

    def forget(self, batch: Batch, entries: Sequence[IndexEntry]) -> None:
        """Take these memories out of the index."""
        self.drop_lines(batch, [entry.path for entry in entries])

    def rebuild(self, batch: Batch) -> None:
        """Add the lines that the index lacks, and remove those that link to missing files."""
        unlisted = [row for row in self.sources if row.reason.code == "not-in-index"]
        readable = [row for row in unlisted if self.view.read(row.path).is_whole]
        self.list_memories(batch, readable)
        missing_files = [Path(row.key) for row in self.sources if row.kind == "index-line"]
        self.drop_lines(batch, missing_files)


def _text_value(values: Mapping[str, object], key: str) -> str:
    """Return the value of a frontmatter key, or "" if it is missing or isn't text."""
    value = values.get(key)
    if isinstance(value, str):
        return value
    return ""
