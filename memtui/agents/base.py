"""What memtui asks of an agent. An instance answers for one view of the disk."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.disk.view import MAX_BYTES, MAX_DEPTH, MAX_WALKED, DiskView
from memtui.formats.encoding import misread_as_utf8
from memtui.formats.frontmatter import Header
from memtui.formats.globs.dialects import Dialect, names_under
from memtui.formats.splice import remove_lines
from memtui.model import Choice, Evidence, Kind, Pattern, Plan, Reason, Refused, Source, State

if TYPE_CHECKING:
    from memtui.agents.forms.text import Form
    from memtui.agents.kit.memory_folder import MemoryFolder
    from memtui.disk.batch import Batch

AT_START = Reason("always", "it loads at every start")
_misread = lru_cache(4096)(misread_as_utf8)


class Starter(NamedTuple):
    """One thing that `init` can set up."""

    label: str
    make: Callable[["Batch"], None]


class Agent(ABC):
    name: str
    title: str
    version: str
    evidence: Evidence
    signs: tuple[str, ...]  # Names in the start folder that show the agent to be in use.
    dialect: Dialect | None = None  # How it matches patterns, if it has conditional files.
    tools: Mapping[str, bool] = {}  # Whether each of its tools triggers them.
    options: frozenset[str] = frozenset()  # The command-line options that are its own.
    asks = ""  # The option that the box at the top sets, for an agent that has no patterns.

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.cwd = view.cwd

    @property
    def full_title(self) -> str:
        return f"{self.title} {self.version}".strip()

    def present(self) -> bool:
        return any(self.view.exists(self.cwd / name) for name in self.signs)

    def choice(self) -> Choice | None:
        return None

    @abstractmethod
    def load(self) -> Plan: ...

    @cached_property
    def plan(self) -> Plan:
        return self.load()

    def aliases(self) -> Mapping[Path, str]:
        """Short names for folders whose paths are too long to read."""
        return {}

    # Rules and other files that wait for a touch.

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        """Which of the project's folders, given with their files' names, `nested` should see."""
        return ()

    def nested(self, folder: Path) -> Sequence[Source]:
        """The memory files of a folder below the start folder."""
        return ()

    def folders_to(self, path: Path) -> Sequence[Path]:
        """From the file's own folder up to, but not including, the start folder."""
        return _folders_between(path, self.cwd)

    def reached(self, path: Path) -> Sequence[Source]:
        """The waiting sources that a touch tries, in the order in which it would send them."""
        return ()

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Why a touch triggers nothing at all, if that is so."""
        if self.tools[tool]:
            return None
        used = ", ".join(name for name, triggers in self.tools.items() if triggers)
        return Reason("tool", f"{tool} triggers nothing. These do: {used}")

    def header(self, text: str) -> Header | None:
        return None

    def patterns(self, header: Header | None) -> tuple[Pattern, ...]:
        return ()

    def rule_keys(self, source: Source | None) -> tuple[str, ...]:
        """The frontmatter keys that count in this file, or in a new rule."""
        return ()

    def rule_folders(self) -> Mapping[str, Path]:
        return {}

    rule_endings: tuple[str, ...] = (".md",)

    # Memories.

    def shelves(self) -> Sequence["MemoryFolder"]:
        """Folders of memory files that an index lists."""
        return ()

    @cached_property
    def memories(self) -> Sequence[Source]:
        return self.list_memories()

    def list_memories(self) -> Sequence[Source]:
        return [source for shelf in self.shelves() for source in shelf.sources]

    def memory_form(self, memory: Source | None) -> "Form":
        from memtui.agents.forms.memory import MemoryFileForm

        if not self.shelves():
            raise Refused(f"{self.title} keeps no memories")
        return MemoryFileForm(self.shelves(), memory)

    def loose_memories(self) -> Iterable[Source]:
        """List items that are memories though no row shows them, such as facts in an index."""
        return (fact for shelf in self.shelves() for fact in shelf.facts())

    def memory_words(self, memory: Source) -> str:
        """What the user wrote in it. Markers and frontmatter keys aren't that."""
        if memory.kind == "entry":
            return memory.text
        values = self.memory_form(memory).values
        return "\n".join(str(values.get(key, "")) for key in ("name", "description", "body"))

    def remove_memories(self, batch: "Batch", memories: Sequence[Source]) -> None:
        """Each file is edited once, however many names lead to it, so that no line has moved."""
        lines: dict[Path, set[int]] = {}
        for memory in memories:
            if memory.kind == "entry":
                own = range(memory.line, memory.line + memory.raw.count("\n") + 1)
                lines.setdefault(self.view.real(memory.path), set()).update(own)
        for path, numbers in lines.items():
            self.remove_lines(batch, path, numbers)
        for shelf in self.shelves():
            rows = [m for m in memories if m.kind != "entry" and m.scope == shelf.scope]
            paths = (Path(row.key) if row.kind == "index-line" else row.path for row in rows)
            shelf.forget(batch, [shelf.entry(path, self.view.read(path).text) for path in paths])
        for memory in memories:
            if memory.kind == "memory":
                batch.delete(memory.path)

    def remove_lines(self, batch: "Batch", path: Path, numbers: set[int]) -> None:
        batch.rewrite(path, lambda text: remove_lines(text, numbers))

    def starters(self) -> Mapping[str, Starter]:
        """By the flag of `init` that asks for each; `main` is what it makes with no flag."""
        raise Refused(f"{self.title} has no instructions file to start")

    # Steps that loaders share.

    def opened(self, path: Path, scope: str, kind: Kind) -> Source:
        """A file that loads whole, or the reason that it can't be read."""
        source = Source(path, scope, kind, State.LOADED, AT_START)
        found = self.view.kind(path)
        if found == "broken":
            return source.skipped(Reason("broken-link", "it is a link that leads nowhere", path))
        if found == "folder":
            limits = f"past {MAX_DEPTH} levels or {MAX_WALKED:,} folders"
            cause = self.view.listing_error(path) or f"memtui reads none by this name or {limits}"
            return source.skipped(Reason("unreadable", f"it is a folder: {cause}", path))
        file = self.view.read(path)
        if file.error:
            reason = Reason("unreadable", f"it can't be read: {file.error}", path, 0, "assumed")
            return source.skipped(reason)
        text, notes = file.text, []
        if file.whole and (encoding := _misread(file.data)):
            cause = f"it is saved in {encoding} but read as UTF-8, so its text arrives garbled"
            notes.append(Reason("encoding", cause, path, 1, subject=encoding))
        return Source(
            *source[:5], text, text, ((0, len(text)),), notes=tuple(notes), modified=file.modified
        )

    def too_big_to_read(self, source: Source) -> Source:
        """The source as it is, or with an unknown state if memtui read only a part of it."""
        if self.view.read(source.path).whole:
            return source
        return source.as_unknown(f"it is over {MAX_BYTES >> 20} MiB, more than memtui reads")

    def misnamed(self, folder: Path, names: Sequence[str], scope: str) -> list[Source]:
        """Files that would count under one of these names, but for their letter case."""
        wanted = {name.lower(): name for name in names}
        children = self.view.children(folder)
        listed = {child.name for child in children}
        found = []
        for child in children:
            name = wanted.get(child.name.lower())
            # Where the right name isn't listed and yet exists, the file system ignores case.
            if not name or child.name in names:
                continue
            if name not in listed and self.view.exists(folder / name):
                continue
            is_folder = self.view.kind(child) == "folder"
            for path in self.view.walk(child) if is_folder else [child]:
                if path.suffix.lower() in (".md", ".mdc"):
                    text = f"the letter case differs: {child.name} should be {name}"
                    source = self.opened(path, scope, "rule" if is_folder else "main")
                    found.append(source.skipped(Reason("wrong-case", text, path, subject=name)))
        return found

    def unread(self, paths: Iterable[Path], scope: str, kind: Kind, why: Reason) -> list[Source]:
        """Those of the files that exist, as rows that never load."""
        return [
            self.opened(path, scope, kind).skipped(why._replace(path=path))
            for path in paths
            if self.view.is_file(path)
        ]

    def without_echoes(
        self, sources: Iterable[Source], others: Iterable[Source] = ()
    ) -> list[Source]:
        """Less the skipped rows of files that do load by another way, such as an import."""
        rows = list(sources)
        if all(row.state is not State.SKIPPED for row in rows):
            return rows
        live = {self.view.real(s.path) for s in (*rows, *others) if s.state is not State.SKIPPED}
        return [
            row
            for row in rows
            if row.state is not State.SKIPPED
            or row.reason.code == "duplicate"
            or self.view.real(row.path) not in live
        ]


@lru_cache(maxsize=64)
def _folders_between(path: Path, top: Path) -> Sequence[Path]:
    return path.parents[: min(MAX_DEPTH * 2, max(0, len(names_under(path, top)) - 1))]
