"""What memtui asks of an agent that keeps transcripts: each record as a few plain events."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtui.disk.records import Stamp, stamps

Record = Mapping[str, Any]


class Sent(NamedTuple):
    path: Path
    text: str


class Event(NamedTuple):
    kind: Literal[
        "title", "version", "usage", "startup", "step", "failed", "sent", "subagent", "unknown"
    ]
    id: str = ""  # Of the call or the reply that it belongs to.
    name: str = ""  # A step's tool.
    text: str = ""  # A title, a prompt, a command or a version.
    path: Path | None = None
    files: tuple[Sent, ...] = ()
    tokens: tuple[int, int] = (0, 0)  # In and out.


class TranscriptFormat(ABC):
    # A line that sends a rule or the start-up files holds one of these.
    rule_marks: tuple[bytes, ...]
    records_rules_always: bool  # Or else only in a transcript that records its start-up files.
    loses_rules: bool  # A rule that a compaction drops is never sent again.
    # A step's name is its tool's, or else Prompt, Mention or Compact.
    reading_tools: tuple[str, ...] = ("Read", "Mention")
    writing_tools: tuple[str, ...] = ("Write", "Edit", "MultiEdit", "NotebookEdit")
    shell_tool = "Bash"

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def identity(self, record: Record) -> tuple[str, float]:
        """Its id, which a fork keeps, and its time, or 0."""

    @abstractmethod
    def events(self, record: Record, file: Path) -> Iterator[Event]:
        """A record of the wrong shape may raise, and is then counted as damaged."""

    def conversations(self) -> list[Stamp]:
        """Newest first. Older releases keep subagents' files among them."""
        return [stamp for stamp in stamps(self.folder) if not stamp.path.name.startswith("agent-")]

    def side_files(self, file: Path) -> list[Stamp]:
        """The transcripts of all of a conversation's subagents."""
        return stamps(file.with_suffix("") / "subagents")

    def subagents(self, file: Path) -> Mapping[str, Path]:
        """Their transcripts by the id of their call, where no record names them."""
        return {}


def call(id: str, tool: str, given: Record) -> Event:
    path = given.get("file_path") or given.get("notebook_path") or given.get("path")
    said = given.get("command") or given.get("description") or given.get("pattern") or ""
    return Event("step", str(id), str(tool), str(said)[:500], Path(path) if path else None)


def contents(text: str) -> tuple[Sent, ...]:
    """The files in a text where each follows `Contents of PATH:`."""
    parts = re.split(r"(?m)^Contents of ((?:/|[A-Za-z]:[\\/]).*):\n\n", text)
    return tuple(Sent(Path(p), t.strip()) for p, t in zip(parts[1::2], parts[2::2], strict=True))
