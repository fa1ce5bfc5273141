"""The frozen values that every layer shares.

They are named tuples because a data class costs start-up time that `memtui why` can't spare.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

Span = tuple[int, int]
Values = dict[str, str | bool]
Mode = Literal["always", "match", "request", "mention"]
Evidence = Literal["observed", "from source", "from the manual", "assumed"]
Kind = Literal["main", "rule", "import", "index", "memory", "entry", "index-line", "record"]


class Refused(Exception):
    """Something that memtui can't or won't do. The message names the file and the cause."""

    def __init__(self, message: str, offer: tuple[str, Values] | None = None) -> None:
        super().__init__(message)
        self.offer = offer  # A way out: its wording, and the form values that take it.


class Conflict(Refused):
    """A file is no longer what it was when a change was made from it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} changed on disk since it was read; nothing was written")
        self.path = path


class State(StrEnum):
    LOADED = "loaded"
    CUT = "cut"
    WAITING = "waiting"
    TRIGGERED = "triggered"
    STORED = "stored"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"


class Reason(NamedTuple):
    code: str
    text: str
    path: Path | None = None
    line: int = 0
    evidence: Evidence | None = None  # None stands for the agent's usual evidence.
    manual: str = ""  # What the vendor's manual says instead.
    minor: bool = False  # Likely meant, so never more than information.
    subject: str = ""  # What it is about, as data: an encoding, a file's right name, a key.
    meant: str = ""  # What should stand in the subject's place, where the agent knows.
    related: tuple[Path, int] | None = None  # Another file and line that it is about.


class Pattern(NamedTuple):
    text: str
    line: int = 0
    written: str = ""  # How the file spells it, if the agent turns it into something else.

    @property
    def as_written(self) -> str:
        return self.written or self.text


class Trigger(NamedTuple):
    """What a waiting file waits for. With no patterns, any file under `within` will do."""

    patterns: tuple[Pattern, ...]
    base: Path
    within: Path | None = None
    written: tuple[str, ...] | None = None  # The file's own list, if the agent makes another of it.
    mention: str = ""  # It waits for `@` and this name in a prompt, and for no path.
    by_model: bool = False  # The model may ask for it too, which memtui can't foresee.

    @property
    def derived(self) -> bool:
        """Whether the patterns aren't spelt as in the file, and so can't be written back."""
        return self.written is not None


class Source(NamedTuple):
    """A file, or one entry of a file, that a user might expect to reach the model."""

    path: Path
    scope: str
    kind: Kind
    state: State
    reason: Reason
    raw: str = ""
    text: str = ""  # What the model gets, when it gets it.
    kept: tuple[Span, ...] = ()  # Where `text` stands in `raw`.
    type: str = ""
    trigger: Trigger | None = None
    notes: tuple[Reason, ...] = ()  # Faults that the loader saw on its way.
    importer: Path | None = None
    depth: int = 0
    identity: Path | None = None  # Sources with one identity are sent once in a conversation.
    key: str = ""  # Tells apart the rows of one file.
    name: str = ""
    line: int = 0
    modified: float = 0
    description: str = ""

    @property
    def id(self) -> tuple[str, str, str]:
        return str(self.path), self.kind, self.key

    @property
    def sent(self) -> bool:
        return self.state in (State.LOADED, State.CUT, State.TRIGGERED)

    @property
    def is_memory(self) -> bool:
        return self.kind in ("memory", "entry")

    @property
    def faults(self) -> tuple[Reason, ...]:
        """The notes that matter: what is wrong inside a file counts only if the agent opens it."""
        opened = self.state is not State.SKIPPED or self.reason.code == "unsupported"
        return self.notes if opened else ()

    def line_as_entry(self, line: int, raw: str) -> "Source":
        """A list item of this file, as a memory of its own."""
        raw = raw.rstrip("\r\n")
        entry = Source(self.path, self.scope, "entry", self.state, self.reason, raw, raw[2:])
        return entry._replace(key=str(line), name=raw[2:62].partition("\n")[0], line=line)

    def with_spans(self, *spans: Span) -> "Source":
        """Only these parts of its text are sent."""
        return self._replace(kept=spans, text="".join(self.raw[a:b] for a, b in spans))

    def with_notes(self, notes: Iterable[Reason]) -> "Source":
        placed = tuple(note._replace(path=note.path or self.path) for note in notes)
        return self._replace(notes=self.notes + placed) if placed else self

    def as_unknown(self, why: str) -> "Source":
        """It is past one of memtui's own limits."""
        reason = Reason("too-big-to-read", why, self.path, 0, "assumed")
        return self.skipped(reason)._replace(state=State.UNKNOWN, notes=())

    def skipped(self, reason: Reason) -> "Source":
        return self._replace(state=State.SKIPPED, reason=reason, text="", kept=(), trigger=None)


class Rule(NamedTuple):
    """When a rule loads, in no agent's own words."""

    mode: Mode = "always"
    patterns: tuple[str, ...] = ()
    enabled: bool = True
    description: str = ""


class Limit(NamedTuple):
    label: str
    used: int
    cap: int
    unit: str


class Switch(NamedTuple):
    key: str
    label: str
    on: bool
    decider: str  # For people: "the default", a variable or a setting.
    file: Path | None = None
    variable: str = ""
    cost: int = 0  # Tokens that it adds when on.
    setting: tuple[str, ...] = ()
    scopes: Mapping[str, Path] = {}  # Settings files, weakest first. Empty if read-only.


class Choice(NamedTuple):
    """An option that picks among an agent's variants, such as its version."""

    option: str
    label: str
    values: tuple[str, ...]
    current: str
    is_version: bool = False


class Plan(NamedTuple):
    """What an agent does at start-up. Sources that are sent stand in the order of sending."""

    sources: tuple[Source, ...]
    searched: tuple[Path, ...]
    fixed: Mapping[str, int] = {}  # Tokens that the agent adds around the files.
    limits: tuple[Limit, ...] = ()
    switches: tuple[Switch, ...] = ()
    facts: Mapping[str, str] = {}
    caveat: str = ""  # Set when the whole plan is approximate.
    distrust: str = ""  # Why the agent reads nothing in this folder, if it doesn't.
    order_note: str = ""  # Set when the order of sending can't be relied on.
    aliases: Mapping[Path, str] = {}  # What to call folders whose paths are too long to read.


class Verdict(NamedTuple):
    """Whether one touch injects one source. `hit` is None where memtui can't know."""

    hit: bool | None
    reason: Reason
    pattern: Pattern | None = None
    subject: str = ""  # The path as the pattern sees it.
    span: Span = (0, 0)  # The part of the subject that failed.
    folder: str = ""  # The folder that the path isn't under, if that is the cause.
    suggestion: str = ""  # For a near miss: the pattern, edited to take in the path.
    patterns: tuple[str, ...] = ()  # The rule's whole list once the suggestion is taken.
    mended: Trigger | None = None  # What the rule would then wait for.
    closeness: tuple[int, int] = (0, 0)  # Of a miss: the nearest is the greatest.

    @property
    def near(self) -> bool:
        """Whether the pattern was most likely meant to match this path."""
        return bool(self.suggestion)


class Field(NamedTuple):
    key: str
    label: str
    kind: Literal["flag", "text", "choice", "rule-type", "patterns", "body"]
    hint: str = ""
    choices: tuple[str, ...] = ()
    limit: int = 0


class Target(NamedTuple):
    """What a form edits: a file by its fields, a file's whole text, or a memory."""

    kind: Literal["file", "text", "memory"]
    path: Path | None = None  # None for one that doesn't exist yet.
    key: str = ""


class Blob(NamedTuple):
    """What stands at a path: bytes, a symbolic link, or (the default) nothing."""

    data: bytes | None = None
    link: str = ""
    mode: int | None = None
    modified: float | None = None
    owner: tuple[int, int] | None = None  # The user and the group.

    @property
    def content(self) -> tuple[bytes | None, str]:
        return self.data, self.link

    @property
    def absent(self) -> bool:
        return self.data is None and not self.link


class Edit(NamedTuple):
    path: Path
    before: Blob
    after: Blob
    moved_from: Path | None = None

    @property
    def old_path(self) -> Path:
        """Where `before` stands."""
        return self.moved_from or self.path

    @property
    def keeps_content(self) -> bool:
        return self.before.content == self.after.content

    @property
    def changes_mode(self) -> bool:
        modes = {self.before.mode, self.after.mode}
        return len(modes) == 2 and None not in modes


class Change(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    notes: tuple[str, ...] = ()

    @property
    def paths(self) -> list[Path]:
        return [path for edit in self.edits for path in (edit.path, edit.moved_from) if path]

    @property
    def moves(self) -> dict[Path, Path]:
        """The new place of each file that moves, by its old one."""
        return {edit.moved_from: edit.path for edit in self.edits if edit.moved_from}

    @property
    def before(self) -> dict[Path, Blob]:
        """What stands at each of its paths beforehand."""
        found = {edit.old_path: edit.before for edit in reversed(self.edits)}
        return dict.fromkeys(self.paths, Blob()) | found

    @property
    def after(self) -> dict[Path, Blob]:
        return dict.fromkeys(self.paths, Blob()) | {e.path: e.after for e in self.edits}
