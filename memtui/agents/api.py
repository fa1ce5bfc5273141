"""What memtui asks of an agent: a plan, and whichever optional parts it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import Header, Value
from memtui.formats.globs.dialects import Dialect
from memtui.model import Choice, Evidence, Field, Plan, Reason, Refused, Rule, Source, Values
from memtui.text.splice import remove_lines

if TYPE_CHECKING:
    from memtui.agents.transcript_format import TranscriptFormat


class Option(NamedTuple):
    """A command-line option that is one agent's own, and so chooses that agent."""

    name: str
    metavar: str
    help: str
    is_sign: bool = False  # Giving it shows the agent to be in use.
    repeats: bool = False  # Its values are joined as in PATH.
    is_question: bool = False  # It stands where other agents take a path: in the box at the top.


class AgentInfo(NamedTuple):
    """What is known of an agent without importing its loader."""

    name: str
    title: str
    version: str
    evidence: Evidence
    signs: tuple[str, ...]  # Names in the start folder that show the agent to be in use.
    implementation: str  # Its `Agent`, as module:Class.
    options: tuple[Option, ...] = ()
    mains: tuple[str, ...] = ()  # Instruction files that are meant for this agent alone.
    starters: Mapping[str, str] = {}  # Its own flags of `init`, each with its help.
    short: str = ""  # For a narrow column, if the title's first four letters won't do.
    detect: Callable[[DiskView], bool] | None = None  # For a sign that is more than a name.
    # When a running agent sees a changed `start` file, `waiting` rule or `settings` file.
    sees: Mapping[str, str] = {}

    @property
    def question(self) -> str:
        return next((option.name for option in self.options if option.is_question), "")


class Starter(NamedTuple):
    """One thing that `init` can set up."""

    label: str
    make: Callable[[Batch], None]


class Form(ABC):
    """Data for the screen, and a function from the values that a user gives to edits."""

    title: str
    path: Path | None = None  # None for something new.
    fields: tuple[Field, ...]
    values: Values

    @abstractmethod
    def apply(self, given: Values, batch: Batch) -> Path:
        """Make the edits that these values call for, and return the file that holds the result."""

    def implied(self, values: Values, changed: Values) -> Values:
        """Other values that a change brings with it."""
        return {}

    def offered(self, values: Values, changed: Values) -> Values:
        """Values that are filled in for the user, who can see and change them before a save."""
        return self.implied(values, changed)

    def reorder(self, batch: Batch, places: int) -> None:
        """Move it down, or up if negative, among the lines of its file or index."""
        raise Refused("only entries and index lines have an order that can be changed")


class Touches(ABC):
    """What the agent sends when one of its tools touches a file."""

    tools: Mapping[str, bool]  # Whether each triggers anything. The first is the usual one.
    shell_readers: tuple[str, ...] = ()  # Commands that count as the tool Cat, on one file alone.
    once = "is sent only once"
    names = ""  # Differs whenever settings make `nested_folders` look for other names.

    @abstractmethod
    def reached(self, path: Path) -> Sequence[Source]:
        """The waiting sources that a touch tries, in the order in which it would send them."""

    def remembered(self, earlier: Sequence[Path]) -> Sequence[Source]:
        """What earlier touches have made known, for an agent that then tries it on every path."""
        return ()

    def delivered(self, path: Path, sources: list[Source]) -> list[Source]:
        """What is left of the triggered sources, for an agent that may cut them."""
        return sources

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Why a touch triggers nothing at all, if that is so."""
        if self.tools[tool]:
            return None
        used = ", ".join(name for name, triggers in self.tools.items() if triggers)
        if self.shell_readers:
            used += f". Cat is {', '.join(self.shell_readers)} on one file, with no pipe or cd"
        return Reason("tool", f"{tool} triggers nothing. These do: {used}")

    def as_matched(self, path: Path, base: Path) -> Path:
        """The path that patterns which start from `base` are tried on."""
        return path

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        """Which of the project's folders, given with their files' names, `nested` should see."""
        return ()

    def nested(self, folder: Path) -> Sequence[Source]:
        """The memory files of a folder below the start folder."""
        return ()


class RuleFormat(ABC):
    """Where rules are kept, and how a neutral `Rule` is read from and written to frontmatter."""

    patterns_key: str  # Empty if its rules have no patterns.
    dialect: Dialect | None = None
    endings: tuple[str, ...] = (".md",)  # A new rule gets the first.
    type_keys: tuple[str, ...] = ()  # The other keys that say when a rule loads.
    has_description = False

    def __init__(self, folders: Mapping[str, Path], base: Path | None = None) -> None:
        self.folders = folders  # By scope.
        self.base = base  # Where a new rule's patterns start, if not in the start folder.

    @abstractmethod
    def header(self, text: str) -> Header | None: ...

    @abstractmethod
    def read(self, text: str) -> Rule: ...

    @abstractmethod
    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """The keys to set for the changed fields of a rule. An empty list removes a key."""

    def stem(self, name: str) -> str:
        """A rule's name without its ending, as its copies for other agents have it too."""
        return next((name.removesuffix(end) for end in self.endings if name.endswith(end)), name)

    def is_enabled(self, source: Source | None, text: str) -> bool:
        return self.read(text).enabled

    def switch(self, batch: Batch, path: Path, on: bool, personal: bool = False) -> None:  # noqa: B027
        """For an agent whose rules are turned off somewhere else than in their frontmatter."""

    def has_personal_switch(self, path: Path) -> bool:
        """Whether a team's rule can be turned off for this user alone."""
        return False

    def types(self, source: Source | None) -> tuple[str, ...]:
        """The modes that this file or a new rule can have, and `off` if it can be disabled."""
        return ("always", "match") if not source or source.kind == "rule" else ()


class ImportSyntax(NamedTuple):
    main: str  # The name of the agent's own instructions file, which can import others.
    find: Callable[[str], Iterable[str]]  # The paths that a text imports, as the agent reads it.
    escapes_spaces: bool = False
    in_nested_files: bool = False

    def line(self, path: str) -> str:
        """A line that imports a file, given by its path from the importer's folder."""
        return "@" + (path.replace(" ", "\\ ") if self.escapes_spaces else path)


class Index(Protocol):
    """A file that has a line for each memory of a folder."""

    scope: str
    index: Source
    path: Path  # The folder.

    def list_files(self, batch: Batch, memories: Sequence[Source]) -> None: ...

    def unlink(self, batch: Batch, dead_lines: Sequence[Source]) -> None: ...

    def rebuild(self, batch: Batch) -> None: ...


class MemoryStore(ABC):
    """What the agent remembers by itself."""

    places: Sequence[Path]  # Where memories are looked for.
    indexes: Sequence[Index] = ()

    @cached_property
    @abstractmethod
    def sources(self) -> Sequence[Source]: ...

    @abstractmethod
    def form(self, memory: Source | None) -> Form: ...

    def loose(self) -> Iterable[Source]:
        """List items that are memories though no row shows them, such as facts in an index."""
        return ()

    def words(self, memory: Source) -> str:
        """What the user wrote in it. Markers and frontmatter keys aren't that."""
        if memory.kind == "entry":
            return memory.text
        values = self.form(memory).values
        return "\n".join(str(values.get(key, "")) for key in ("name", "description", "body"))

    def index_lines(self, memory: Source) -> list[str]:
        """The lines of an index that are about this memory."""
        return []

    def remove(self, batch: Batch, memories: Sequence[Source]) -> None:
        remove_entries(batch, memories)
        for memory in memories:
            if memory.kind == "memory":
                batch.delete(memory.path)


def lines_of_entries(view: DiskView, memories: Iterable[Source]) -> dict[Path, set[int]]:
    """By real path: each file must be edited once, or its lines have moved the second time."""
    lines: dict[Path, set[int]] = {}
    for memory in memories:
        if memory.kind == "entry":
            own = range(memory.line, memory.line + memory.raw.count("\n") + 1)
            lines.setdefault(view.real(memory.path), set()).update(own)
    return lines


def remove_entries(batch: Batch, memories: Iterable[Source]) -> None:
    for path, numbers in lines_of_entries(batch.view, memories).items():
        batch.write(path, remove_lines(batch.text(path), numbers))


class Agent(ABC):
    """An instance answers for one view of the disk, and reads only through that."""

    info: AgentInfo
    imports: ImportSyntax | None = None
    notes_heading = ""  # Under which the agent itself adds facts to its main file.
    start_only: tuple[str, ...] = ()  # Files that it would read in a subfolder, if started there.

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.cwd = view.cwd

    @abstractmethod
    def load(self) -> Plan: ...

    @cached_property
    def plan(self) -> Plan:
        return self.load()

    @cached_property
    def touches(self) -> Touches | None:
        return None

    @cached_property
    def rules(self) -> RuleFormat | None:
        return None

    @cached_property
    def memory(self) -> MemoryStore | None:
        return None

    @cached_property
    def transcripts(self) -> "TranscriptFormat | None":
        return None

    def choice(self) -> Choice | None:
        return None

    def audit(self) -> Iterable[Reason]:
        """Faults that belong to no row of the plan. Only a check asks, so this may be slow."""
        return ()

    def ways_to_read(self, shared: Path) -> Iterable[Starter]:
        """Its own ways to read a file that other agents read too, beside an import or a link."""
        return ()

    def starters(self) -> Mapping[str, Starter]:
        """By the flag of `init` that asks for each; `main` is what it makes with no flag."""
        return {}
