"""What memtui asks of an agent that keeps transcripts: each record as a few plain events."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtui.disk.records import Stamp

Record = Mapping[str, Any]  # One line of a transcript, as the agent wrote it.

# The names of the steps that aren't calls of a tool. Any other step has its tool's name.
PROMPT = "Prompt"  # The user typed something.
MENTION = "Mention"  # The agent read a file because a prompt has `@path`.
COMPACT = "Compact"  # The conversation so far was replaced by a summary.


class SentFile(NamedTuple):
    """A file that was sent to the model, with the text that the model got."""

    path: Path  # For a skill's line in a list, only its name at first.
    text: str
    skill: str = ""  # The skill's name, if this is its line in a list or its body.


class Event(NamedTuple):
    """One thing that a record tells, in no agent's own words."""

    kind: Literal[
        "title",  # The conversation is called `text`.
        "version",  # The agent's release is `text`.
        "usage",  # The reply `id` took these `tokens`.
        "startup",  # These `files` were sent at start-up.
        "step",  # A tool was called, or there was a prompt, a mention or a compaction.
        "failed",  # The call `id` failed.
        "sent",  # A step triggered these `files`.
        "skill-list",  # These `files` are the lines of a list of skills. `name` may be "startup".
        "skill-use",  # The call `id`, or else the user, asked for the skill `name`.
        "skill-body",  # These `files` are the body of a skill, for the call `id` or for a prompt.
        "subagent",  # The call `id` ran a subagent, whose transcript is at `path`.
        "workflow-subagent",  # So did it, as one of several.
        "unknown",  # memtui doesn't know this type of record.
    ]
    id: str = ""  # Of the call or the reply that it belongs to.
    name: str = ""  # A step's name, or where a title is from: "custom", "ai" or "summary".
    text: str = ""  # A title, a prompt, a command or a version.
    path: Path | None = None
    files: tuple[SentFile, ...] = ()
    tokens: tuple[int, int] = (0, 0)  # In and out.


class TranscriptFormat(ABC):
    """Where an agent keeps one project's transcripts, and what their records mean."""

    # A line that sends a rule, the start-up files or a list of skills holds one of these.
    rule_marks: tuple[bytes, ...]
    skill_marks: tuple[bytes, ...] = ()  # So does a line that asks for a skill, or fails a call.
    records_rules_always: bool  # Or else only in a transcript that records its start-up.
    loses_rules: bool  # A rule that a compaction drops is never sent again.
    reading_tools: tuple[str, ...]  # The names of the steps that read a file.
    writing_tools: tuple[str, ...]  # The names of those that change one.
    shell_tool: str  # The name of the step that runs a command.

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def conversations(self) -> list[Stamp]:
        """Return the transcripts of the project's conversations, newest first."""

    @abstractmethod
    def id_and_time(self, record: Record) -> tuple[str, float]:
        """Return a record's id, which a fork keeps, and its time in seconds, or else 0."""

    @abstractmethod
    def events(self, record: Record, file: Path) -> Iterator[Event]:
        """Yield the events in one record of the transcript `file`.

        A record of the wrong shape may raise, and is then counted as damaged.
        """

    def records_rules_in(self, version: str) -> bool:
        """Whether this release records each rule that it sends, so that no record means none."""
        return self.records_rules_always

    def subagent_files(self, file: Path) -> list[Stamp]:
        """Return the transcripts of all of a conversation's subagents."""
        return []

    def subagents_by_call(self, file: Path) -> Mapping[str, Path]:
        """Return subagents' transcripts by the id of their call, where no record names them."""
        return {}
