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
    from memtui.agents.skill_format import Skills
    from memtui.agents.transcript_format import TranscriptFormat


class Option(NamedTuple):
    """A command-line option that only some agents take, and so chooses one of those."""

    name: str
    metavar: str
    help: str
    is_sign: bool = False  # Giving it shows the agent to be in use.
    repeats: bool = False  # Its values are joined as in PATH.
    is_question: bool = False  # It stands where other agents take a path: in the box at the top.


ADD_DIR = Option("add-dir", "DIR", "an extra folder that the agent is started with", repeats=True)


class AgentInfo(NamedTuple):
    """What is known of an agent without importing its loader."""

    name: str
    title: str
    version: str
    evidence: Evidence
    signs: tuple[str, ...]  # Names in the start folder that show the agent to be in use.
    implementation: str  # Its `Agent`, as module:Class.
    options: tuple[Option, ...] = ()
    # A test for when no agent has any sign: is it the likeliest reader of the shared files?
    fits_shared_files: Callable[[DiskView], bool] | None = None
    mains: tuple[str, ...] = ()  # Instruction files that are meant for this agent alone.
    skill_folders: tuple[str, ...] = ()  # Where in a project it finds skills.
    starters: Mapping[str, str] = {}  # Its own flags of `init`, each with its help.
    short: str = ""  # For a narrow column, if the title's first four letters won't do.
    detect: Callable[[DiskView], bool] | None = None  # For a sign that is more than a name.
    # Whether it is the default agent here, although an earlier one has the same files.
    comes_first: Callable[[DiskView], bool] | None = None
    proviso: str = ""  # A sentence on how far its verdicts hold, which the commands print.
    # When a running agent sees a changed `start` file, `waiting` rule, `skill` or `settings` file.
    sees: Mapping[str, str] = {}
    # For the help of `remember`: its scopes `local` and `daily`, each with any version it needs.
    memory_scopes: Mapping[str, str] = {}
    memory_file: str = ""  # What `remember --file` means, if not the memory's own file.

    @property
    def question_option(self) -> str:
        """The name of the option that takes a question, or "" if the agent takes none."""
        for option in self.options:
            if option.is_question:
                return option.name
        return ""


class Places(NamedTuple):
    """Where an agent looks for instructions, so that memtui can name a file which it misses."""

    names: tuple[str, ...]  # Those in a project that are meant for it, the usual one first.
    user_file: Path | None = None  # The user's own, for every project.
    usual_user_file: Path | None = None  # Where that is unless `variable` is set.
    variable: str = ""
    top: Path | None = None  # The highest folder whose files it reads, if it stops at one.
    top_advice: str = ""  # How to make it read the folders above.
    old_names: tuple[str, ...] = ()  # Those that it once read, or that people guess.
    name_advice: str = ""  # How to make it read another name, if a setting can.
    misplaced: Mapping[Path, Path] = {}  # Where else people put its files, and where each belongs.

    @property
    def other_name_advice(self) -> str:
        """How the text of a file under another name could reach the agent."""
        advice = f"Put its text in {self.names[0]}"
        if self.name_advice:
            advice += f", or {self.name_advice}"
        return advice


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
        """Return the other values that must change when `changed` is applied to `values`."""
        return {}

    def offered(self, values: Values, changed: Values) -> Values:
        """Return values to fill in for the user, who can see and change them before a save."""
        return self.implied(values, changed)

    def explain_missing(self, key: str) -> str:
        """Say why this form has no value under a key, or return "" for the usual words."""
        return ""

    def length_of(self, key: str, values: Values) -> int:
        """Return how much of its field's limit a value takes."""
        return len(str(values[key]).strip())

    def reorder(self, batch: Batch, places: int) -> None:
        """Move the memory down, or up if negative, among the lines of its file or index."""
        raise Refused("only entries and index lines have an order that can be changed")


class Touches(ABC):
    """What the agent sends when one of its tools touches a file, or a prompt mentions a rule."""

    tools: Mapping[str, bool]  # Whether each triggers anything. The first is the usual one.
    follows_paths = True  # False for an agent whose rules can wait only for a mention.
    once_phrase = "is sent only once"  # Ends the sentence about a rule that was sent already.
    evidence: Evidence | None = None  # For what a touch does, if it is less than the agent's usual.
    skips_files_it_has_read = False  # A rule isn't sent once the model has read its file.
    nested_names_key = ""  # Differs whenever settings make `nested_folders` look for other names.

    @abstractmethod
    def reached(self, path: Path) -> Sequence[Source]:
        """Return the waiting sources that a touch tries, in the order in which it would send them.

        memtui matches their patterns itself. One with no patterns triggers whenever it is
        returned, so return it only for paths in its folder. Mentions need no help from here.
        """

    def remembered(self, earlier: Sequence[Path]) -> Sequence[Source]:
        """Return what earlier touches made known, if the agent then tries that on every path."""
        return ()

    def delivered(
        self, path: Path, sources: list[Source], earlier: Sequence[Source]
    ) -> list[Source]:
        """Return what is left of the triggered sources, for an agent that may cut them.

        `earlier` are those that the touches before this one have sent.
        """
        return sources

    def was_cut(self, source: Source) -> bool:
        """Whether `delivered` cut this source, whose reason then says how."""
        return False

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        """Return why a touch triggers nothing at all, or None if it can trigger something."""
        if self.tools[tool]:
            return None
        return Reason("tool", f"{tool} triggers nothing. These do: {self.describe_tools()}")

    def as_matched(self, path: Path, base: Path) -> Path:
        """Return the path that patterns which start from `base` are tried on."""
        return path

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        """Pick the project's folders that `nested` should see. Each comes with its files' names."""
        return ()

    def nested(self, folder: Path) -> Sequence[Source]:
        """Return the memory files of a folder below the start folder."""
        return ()

    @property
    def usual_tool(self) -> str:
        return next(iter(self.tools))

    def tool_names(self) -> list[str]:
        """Return the names to offer a user who has named no known tool."""
        return list(self.tools)

    def tool_named(self, name: str) -> str:
        """Return the tool that a user means by a name in any letter case, or "" if none."""
        for tool in self.tools:
            if tool.lower() == name.lower():
                return tool
        return ""

    def describe_tools(self) -> str:
        """List the tools that trigger something, for a message."""
        return ", ".join(tool for tool, triggers in self.tools.items() if triggers)

    def counts_as_read(self, command: Sequence[str]) -> bool:
        """Whether a shell command on one file, given as its words, triggers as a read does."""
        return False


class RuleFormat(ABC):
    """Where rules are kept, and how a neutral `Rule` is read from and written to frontmatter."""

    patterns_key: str  # Empty if its rules have no patterns.
    dialect: Dialect | None = None  # How patterns are matched. Needed if a trigger has any.
    endings: tuple[str, ...] = (".md",)  # A new rule gets the first.
    type_keys: tuple[str, ...] = ()  # The other keys that say when a rule loads.
    has_description = False
    list_form = "as a block list"  # How several patterns are written.

    def __init__(self, folders: Mapping[str, Path], base: Path | None = None) -> None:
        self.folders = folders  # By scope. There must be one for "project".
        self.base = base  # Where a new rule's patterns start, if not in the start folder.

    @abstractmethod
    def header(self, text: str) -> Header | None:
        """Read a file's frontmatter as the agent does. Return None if it sees none."""

    @abstractmethod
    def read(self, text: str) -> Rule:
        """Return when the rule with this text loads."""

    @abstractmethod
    def write(
        self, rule: Rule, changed: Collection[str], source: Source | None
    ) -> dict[str, Value]:
        """Return the frontmatter keys to set for a rule's `changed` fields.

        A key whose value is an empty list is removed. `source` is None for a new rule.
        """

    def is_patterns_key(self, key: str) -> bool:
        return bool(key) and key == self.patterns_key

    def stem(self, name: str) -> str:
        """Return a rule's name without its ending, as its copies for other agents have it too."""
        for ending in self.endings:
            if name.endswith(ending):
                return name.removesuffix(ending)
        return name

    def is_enabled(self, source: Source | None, text: str) -> bool:
        """Whether a rule is on. By default its text says so; an agent may go by its row instead."""
        return self.read(text).enabled

    def switch(self, batch: Batch, path: Path, on: bool, personal: bool = False) -> None:  # noqa: B027
        """Turn a rule on or off, for an agent that keeps this outside the rule's frontmatter."""

    def has_personal_switch(self, path: Path) -> bool:
        """Whether a team's rule can be turned off for this user alone."""
        return False

    def types(self, source: Source | None) -> tuple[str, ...]:
        """Return the modes that a file or a new rule can have, and `off` if it can be disabled."""
        if source is None or source.kind == "rule":
            return ("always", "match")
        return ()


class ImportSyntax(NamedTuple):
    """How one of the agent's files takes in another."""

    main: str  # The name of the agent's own instructions file, which can import others.
    find: Callable[[str], Iterable[str]]  # The paths that a text imports, as the agent reads it.
    escapes_spaces: bool = False
    in_nested_files: bool = False

    def line(self, path: str) -> str:
        """Return a line that imports a file, given by its path from the importer's folder."""
        if self.escapes_spaces:
            path = path.replace(" ", "\\ ")
        return "@" + path


class Index(Protocol):
    """A file that has a line for each memory of a folder."""

    scope: str
    index: Source
    path: Path  # The folder.

    def list_memories(self, batch: Batch, memories: Sequence[Source]) -> None:
        """Add a line for each of these memories."""

    def remove_dead_links(self, batch: Batch, dead_lines: Sequence[Source]) -> None:
        """Take the links to missing files out of these lines, and keep their words."""

    def rebuild(self, batch: Batch) -> None:
        """Bring the index up to date with the folder."""


class MemoryStore(ABC):
    """What the agent remembers by itself."""

    places: Sequence[Path]  # Where memories are looked for.
    indexes: Sequence[Index] = ()

    @cached_property
    @abstractmethod
    def sources(self) -> Sequence[Source]:
        """A row for each memory."""

    @abstractmethod
    def form(self, memory: Source | None) -> Form:
        """Return the form for a memory, or for a new one."""

    def unlisted_entries(self) -> Iterable[Source]:
        """Return list items that are memories but have no row, such as facts in an index."""
        return ()

    def users_words(self, memory: Source) -> str:
        """Return what the user wrote in a memory, without markers and frontmatter keys."""
        if memory.kind == "entry":
            return memory.text
        values = self.form(memory).values
        return "\n".join(str(values.get(key, "")) for key in ("name", "description", "body"))

    def index_lines(self, memory: Source) -> list[str]:
        """Return the lines of an index that are about this memory."""
        return []

    def remove(self, batch: Batch, memories: Sequence[Source]) -> None:
        """Remove memories: an entry's lines go, and a memory that is a file is deleted."""
        remove_entries(batch, memories)
        for memory in memories:
            if memory.kind == "memory":
                batch.delete(memory.path)


def lines_of_entries(view: DiskView, memories: Iterable[Source]) -> dict[Path, set[int]]:
    """Return the numbers of the lines that these entries take up, by each file's real path.

    A file with two names must be edited once, or its lines have moved the second time.
    """
    lines: dict[Path, set[int]] = {}
    for memory in memories:
        if memory.kind != "entry":
            continue
        last_line = memory.line + memory.raw.count("\n")
        numbers = lines.setdefault(view.real(memory.path), set())
        numbers.update(range(memory.line, last_line + 1))
    return lines


def remove_entries(batch: Batch, memories: Iterable[Source]) -> None:
    """Take the lines of these entries out of their files."""
    for path, numbers in lines_of_entries(batch.view, memories).items():
        batch.require_separate_lines(path)
        batch.write(path, remove_lines(batch.text(path), numbers))


class ProjectFolder(NamedTuple):
    """The agent's own folder for one project."""

    path: Path
    memory: Path  # The folder that holds the index and the memories.


class Whereabouts(NamedTuple):
    """Where the project of one of the agent's folders is, or was."""

    path: Path | None  # None if that can't be known.
    exists: bool  # An agent that is started in some folder on the disk would get this one.
    candidates: tuple[Path, ...] = ()  # The folders on the disk that it may be, if several.
    obstacle: Path | None = None  # A folder that can't be read, and that it may lie in.


class ProjectFolders(ABC):
    """The folders that an agent keeps for all projects."""

    parents: Sequence[Path]  # The folders that hold them.

    @abstractmethod
    def list_all(self) -> Iterable[ProjectFolder]:
        """Return each project's folder, whether or not it has any memory."""

    @abstractmethod
    def locate(self, folder: ProjectFolder) -> Whereabouts:
        """Find the project that a folder is for."""

    def is_for(self, folder: ProjectFolder, path: Path) -> bool:
        """Whether a project at this path would get this folder, going by the folder's name."""
        return False

    def last_conversation(self, folder: ProjectFolder) -> float:
        """Return when the agent last wrote a transcript there, or 0 if that isn't known."""
        return 0

    @abstractmethod
    def open(self, view: DiskView, folder: ProjectFolder) -> MemoryStore:
        """Return the memory in a project's folder. Its first index is the folder's own."""


class Agent(ABC):
    """One agent's way of loading memory. An instance reads only through its view of the disk."""

    info: AgentInfo
    imports: ImportSyntax | None = None
    # It then knows a subfolder's rules that wait for a mention, and may send their descriptions.
    searches_subfolders_at_start = False
    notes_heading = ""  # Under which the agent itself adds facts to its main file.

    def __init__(self, view: DiskView) -> None:
        self.view = view
        self.cwd = view.cwd

    @abstractmethod
    def load(self) -> Plan:
        """Work out what the agent does at start-up."""

    @cached_property
    def plan(self) -> Plan:
        return self.load()

    @cached_property
    def places(self) -> Places | None:
        """Where it looks for instructions. With this, files in nearly those places are listed."""
        return None

    @cached_property
    def touches(self) -> Touches | None:
        """The part for sources that wait for a path, a folder or a mention."""
        return None

    @cached_property
    def rules(self) -> RuleFormat | None:
        """The part for rules that can be made and edited."""
        return None

    @cached_property
    def memory(self) -> MemoryStore | None:
        """The part for what the agent remembers by itself."""
        return None

    @cached_property
    def skills(self) -> "Skills | None":
        """The part for skills. Their rows aren't in the plan that `load` makes."""
        return None

    @cached_property
    def transcripts(self) -> "TranscriptFormat | None":
        """The part for past conversations."""
        return None

    def project_folders(self) -> ProjectFolders | None:
        """Return the part for all projects' memory. Each call looks at the disk afresh."""
        return None

    def start_only(self) -> Sequence[str]:
        """Return the names that it would read in a subfolder, but only if it were started there."""
        return ()

    def choice(self) -> Choice | None:
        """Return the option that picks among the agent's variants, if it has any."""
        return None

    def is_personal(self, source: Source) -> bool:
        """Whether a source in the project is one person's own, by its scope or by its name."""
        if source.kind == "main" and ".local." in source.path.name:
            return True
        return source.scope == "local" and source.kind in ("main", "entry")

    def audit(self) -> Iterable[Reason]:
        """Find faults that belong to no row of the plan. Only a check asks, so it may be slow."""
        return ()

    def ways_to_read(self, shared: Path) -> Iterable[Starter]:
        """Return its own ways to read a file that others read too, beside an import or a link."""
        return ()

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can set up, by its flag. `main` is what it makes with no flag."""
        return {}
