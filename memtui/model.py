"""The frozen values that every layer shares.

They are named tuples because a data class costs start-up time that `memtui why` can't spare.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

Span = tuple[int, int]  # The start and the end of a part of a text.
Values = dict[str, str | bool]  # What a form holds, by the key of each field.
Mode = Literal["always", "match", "request", "mention"]
Evidence = Literal["observed", "from source", "from the manual", "second-hand", "assumed"]
Kind = Literal[
    "main", "rule", "import", "index", "memory", "entry", "index-line", "record", "skill"
]

_BULLET_LENGTH = len("- ")
_ENTRY_NAME_LENGTH = 60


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
    """Whether and when a source reaches the model."""

    LOADED = "loaded"  # It is sent at start-up.
    CUT = "cut"  # Only a part of it is.
    WAITING = "waiting"  # It is sent once its trigger fires.
    TRIGGERED = "triggered"  # Its trigger has fired.
    STORED = "stored"  # The agent reads it when it sees a need.
    SKIPPED = "skipped"  # It is never sent.
    UNKNOWN = "unknown"


class Reason(NamedTuple):
    """Why a source is in its state, or a fault that was seen in it."""

    code: str  # A key of `codes.CODES`.
    text: str
    path: Path | None = None
    line: int = 0
    evidence: Evidence | None = None  # None stands for the agent's usual evidence.
    manual: str = ""  # What the vendor's manual says instead.
    elsewhere: str = ""  # How another version of the agent, or its editor, would differ.
    minor: bool = False  # Likely meant, so never more than information.
    advice: str = ""  # What to do, where the code's usual advice doesn't fit this agent.
    related: tuple[Path, int] | None = None  # Another file and line that it is about.
    file_was_read: bool = False  # The agent skips the file for what it says, not for its place.

    # What a fix needs to know, so that no code reads meaning out of `text`.
    encoding: str = ""  # The one that the file is saved in.
    blames_bom: bool = False  # A BOM is the cause, though the code doesn't say so.
    blames_line_ends: bool = False  # Lone CRs are the cause, so converting them mends it.
    right_key: str = ""  # How a misspelt frontmatter key should be spelt.
    right_name: str = ""  # What the file should be called.
    right_path: Path | None = None  # Where the file should be.
    unquoted_item: str = ""  # A YAML list item that needs quotes.
    unquoted_key: str = ""  # A frontmatter key whose value must be one quoted line.
    import_path: str = ""  # An import as it was meant, where the agent reads it otherwise.
    block: str = ""  # What hides an import: "tags" or "indent".
    settings_fault: str = ""  # What is wrong in a settings file, as a clause.
    pattern: str = ""  # A pattern in a settings file.
    right_pattern: str = ""  # What that pattern should be.
    right_patterns: tuple[str, ...] | None = None  # What a rule's patterns were meant to be.
    false_setting: tuple[str, ...] = ()  # The keys of a TOML setting that should be false.
    missing_text: str = ""  # What a file that is missing at `right_path` should hold.
    lines: tuple[int, ...] = ()  # All the lines of its file that it is about, if several.
    stranded: Path | None = None  # The agent's folder for a project that is gone.
    missing_folder: str = ""  # The top folder of a pattern, if the project has no such folder.

    @property
    def with_advice(self) -> str:
        """The text, and after it what to do, if the reason has advice of its own."""
        if not self.advice:
            return self.text
        return f"{self.text}. {self.advice}"


class Pattern(NamedTuple):
    """One glob of a rule, as the agent matches it."""

    text: str
    line: int = 0
    written: str = ""  # How the file spells it, if the agent turns it into something else.

    @property
    def as_written(self) -> str:
        return self.written or self.text


class Trigger(NamedTuple):
    """What a waiting source waits for: a path that matches, a path in a folder, or a mention."""

    patterns: tuple[Pattern, ...]
    base: Path  # The folder that the patterns start from.
    within: Path | None = None  # Only files under it count. With no patterns, any of them will do.
    written: tuple[str, ...] | None = None  # The file's own list, if the agent makes another of it.
    mention: str = ""  # It waits for `@` and this name in a prompt, and for no path.
    by_model: bool = False  # The model may ask for it too, which memtui can't foresee.

    @property
    def is_derived(self) -> bool:
        """Whether the patterns aren't spelt as in the file, and so can't be written back."""
        return self.written is not None


class Listing(NamedTuple):
    """A skill's entry in the list of skills that the model is given."""

    before: str
    description: str  # As far as the model is told it.
    after: str = ""
    name_only: str = ""  # The whole entry, if the agent leaves the description out.
    lost: str = ""  # The end of the description, which the model isn't told.
    mark: str = ""  # What stands in its place, such as an ellipsis.

    @property
    def told(self) -> str:
        return self.description + self.mark

    @property
    def text(self) -> str:
        return self.before + self.told + self.after


@lru_cache(maxsize=4096)  # A file has rows for many agents and starts, which then share one text.
def _join_spans(text: str, spans: tuple[Span, ...]) -> str:
    return "".join(text[start:end] for start, end in spans)


class Source(NamedTuple):
    """A file, or one entry of a file, that a user might expect to reach the model."""

    path: Path
    scope: str  # Whose it is, such as "user", "project", "local" or "nested".
    kind: Kind
    state: State
    reason: Reason
    raw: str = ""  # All of its text.
    text: str = ""  # What the model gets, when it gets it.
    kept: tuple[Span, ...] = ()  # Where `text` stands in `raw`.
    type: str = ""  # The agent's own word for this type of rule or memory.
    trigger: Trigger | None = None
    notes: tuple[Reason, ...] = ()  # Faults that the loader saw on its way.
    importer: Path | None = None
    depth: int = 0  # How many imports lead to it.
    identity: Path | None = None  # Set it where the agent takes several rows for one file.
    key: str = ""  # Tells apart the rows of one file. For an index line, the missing file's path.
    name: str = ""
    line: int = 0
    modified: float = 0
    description: str = ""
    pinned: bool = False  # The agent keeps it in preference to other memories.
    listing: Listing | None = None  # Of a skill. Its `text` is this entry, and never its body.

    @property
    def id(self) -> tuple[str, str, str]:
        """What tells this row from all others, and stays the same from plan to plan."""
        return str(self.path), self.kind, self.key

    @property
    def sending_key(self) -> object:
        """What the agent remembers once it has sent this. It never sends one key twice."""
        return self.identity or self.id

    @property
    def is_sent(self) -> bool:
        """Whether the model has it, whole or in part."""
        return self.state in (State.LOADED, State.CUT, State.TRIGGERED)

    @property
    def mode(self) -> Mode:
        """When it is sent, going by its trigger."""
        if not self.trigger:
            return "always"
        if not self.trigger.mention:
            return "match"
        return "request" if self.trigger.by_model else "mention"

    @property
    def is_memory(self) -> bool:
        return self.kind in ("memory", "entry")

    @property
    def is_skill(self) -> bool:
        return self.kind == "skill"

    @property
    def is_for_every_project(self) -> bool:
        return self.scope in ("user", "global")

    @property
    def faults(self) -> tuple[Reason, ...]:
        """The notes that matter: what is wrong inside a file counts only if the agent reads it."""
        if self.state is State.SKIPPED and not self.reason.file_was_read:
            return ()
        others = tuple(note for note in self.notes if note.code != "line-ends")
        if any(reason.blames_line_ends for reason in (self.reason, *others)):
            return others  # One of them says what comes of the line ends.
        return self.notes

    @property
    def encoding_note(self) -> Reason | None:
        """The note that the file isn't UTF-8, if it has one."""
        for note in self.notes:
            if note.code == "encoding":
                return note
        return None

    def line_as_entry(self, line: int, raw: str) -> "Source":
        """Make a memory of its own from the list item `raw`, which starts on this file's `line`."""
        raw = raw.rstrip("\r\n")
        text = raw[_BULLET_LENGTH:]
        name = text[:_ENTRY_NAME_LENGTH].partition("\n")[0]
        return Source(
            self.path,
            self.scope,
            kind="entry",
            state=self.state,
            reason=self.reason,
            raw=raw,
            text=text,
            key=str(line),
            name=name,
            line=line,
        )

    def with_spans(self, *spans: Span) -> "Source":
        """Return a copy that sends only these parts of the file."""
        return self._replace(kept=spans, text=_join_spans(self.raw, spans))

    def with_listing(self, listing: Listing) -> "Source":
        """Return a copy of a skill's row that is offered to the model with this entry."""
        return self._replace(listing=listing, text=listing.text, kept=())

    def with_notes(self, notes: Iterable[Reason]) -> "Source":
        """Return a copy with more notes. A note that names no file gets this one's path."""
        added = tuple(note._replace(path=note.path or self.path) for note in notes)
        if not added:
            return self
        return self._replace(notes=self.notes + added)

    def as_unknown(self, why: str) -> "Source":
        """Return a copy of unknown state, with no text or notes, for a file past memtui's limit."""
        reason = Reason("too-big-to-read", why, self.path, evidence="assumed")
        return self.skipped(reason)._replace(state=State.UNKNOWN, notes=())

    def skipped(self, reason: Reason) -> "Source":
        """Return a copy that is never sent, for this reason."""
        return self._replace(
            state=State.SKIPPED, reason=reason, text="", kept=(), trigger=None, listing=None
        )

    def waiting(self, trigger: Trigger, reason: Reason) -> "Source":
        """Return a copy that is sent only once this trigger fires."""
        return self._replace(state=State.WAITING, reason=reason, trigger=trigger)


class Rule(NamedTuple):
    """When a rule loads, in no agent's own words."""

    mode: Mode = "always"
    patterns: tuple[str, ...] = ()
    enabled: bool = True
    description: str = ""


class Limit(NamedTuple):
    """How much of one of the agent's size limits is used."""

    label: str
    used: int
    cap: int
    unit: str


class Switch(NamedTuple):
    """A setting that is on or off, such as auto memory."""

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
    searched: tuple[Path, ...]  # Where the agent looked, to show when it finds nothing.
    fixed: Mapping[str, int] = {}  # Tokens that the agent adds around the files.
    limits: tuple[Limit, ...] = ()
    switches: tuple[Switch, ...] = ()
    facts: Mapping[str, str] = {}  # Anything else to tell the user, by a short title.
    caveat: str = ""  # Set when the whole plan is approximate.
    distrust: str = ""  # Why the agent reads nothing in this folder, if it doesn't.
    order_note: str = ""  # Set when the order of sending can't be relied on.
    aliases: Mapping[Path, str] = {}  # What to call folders whose paths are too long to read.


class Verdict(NamedTuple):
    """Whether one touch injects one source. `hit` is None where memtui can't know."""

    hit: bool | None
    reason: Reason
    pattern: Pattern | None = None
    shown_path: str = ""  # The path as the pattern sees it.
    span: Span = (0, 0)  # The part of that path that failed.
    folder: str = ""  # The folder that the path isn't under, if that is the cause.
    suggestion: str = ""  # For a near miss: the pattern, edited to take in the path.
    patterns: tuple[str, ...] = ()  # The rule's whole list once the suggestion is taken.
    mended: Trigger | None = None  # What the rule would then wait for.
    closeness: tuple[int, int] = (0, 0)  # Of a miss: the nearest is the greatest.

    @property
    def is_near_miss(self) -> bool:
        """Whether the pattern was most likely meant to match this path."""
        return bool(self.suggestion)


class Field(NamedTuple):
    """One field of a form."""

    key: str
    label: str
    kind: Literal["flag", "text", "choice", "rule-type", "patterns", "body"]
    hint: str = ""
    choices: tuple[str, ...] = ()
    limit: int = 0
    shows_count: bool = False  # Its length against the limit always stands beside it.


class Target(NamedTuple):
    """What a form edits: a file by its fields, a file's whole text, a memory or a skill."""

    kind: Literal["file", "text", "memory", "skill"]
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
        """The bytes and the link's target, for comparing two blobs without their metadata."""
        return self.data, self.link

    @property
    def is_absent(self) -> bool:
        return self.data is None and not self.link


class Edit(NamedTuple):
    """What a change does to one file: make, rewrite, move or delete it."""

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
        """Whether the file's permissions are known both before and after, and differ."""
        if self.before.mode is None or self.after.mode is None:
            return False
        return self.before.mode != self.after.mode


class Change(NamedTuple):
    """Edits that are saved, and undone, together."""

    title: str
    edits: tuple[Edit, ...]
    notes: tuple[str, ...] = ()

    @property
    def paths(self) -> list[Path]:
        """Every path that the change touches, with the old places of the files that move."""
        paths = []
        for edit in self.edits:
            paths.append(edit.path)
            if edit.moved_from:
                paths.append(edit.moved_from)
        return paths

    @property
    def moves(self) -> dict[Path, Path]:
        """The new place of each file that moves, by its old one."""
        return {edit.moved_from: edit.path for edit in self.edits if edit.moved_from}

    @property
    def before(self) -> dict[Path, Blob]:
        """What stands at each of the change's paths before it is saved."""
        blobs = dict.fromkeys(self.paths, Blob())
        for edit in reversed(self.edits):  # Of two edits at one path, the first saw the original.
            blobs[edit.old_path] = edit.before
        return blobs

    @property
    def after(self) -> dict[Path, Blob]:
        """What stands at each of the change's paths once it is saved."""
        blobs = dict.fromkeys(self.paths, Blob())
        for edit in self.edits:
            blobs[edit.path] = edit.after
        return blobs
