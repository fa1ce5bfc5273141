"""What Claude Code's and CodeBuddy's transcripts have in common: their layout and their tools."""

import re
from pathlib import Path

from memtui.agents.transcript_format import MENTION, Event, Record, SentFile, TranscriptFormat
from memtui.disk.records import Stamp, list_stamps

SUBAGENTS_FOLDER = "subagents"
MAX_PROMPT_LENGTH = 2000
_MAX_CALL_TEXT_LENGTH = 500

# It captures the path, which is absolute on POSIX or on Windows.
_FILE_HEADING = r"(?m)^Contents of ((?:/|[A-Za-z]:[\\/]).*):\n\n"


class SessionTranscripts(TranscriptFormat):
    """A folder with `ID.jsonl` for each conversation, and `ID/subagents/` for its subagents."""

    reading_tools = ("Read", MENTION)
    writing_tools = ("Write", "Edit", "MultiEdit", "NotebookEdit")
    shell_tool = "Bash"

    def conversations(self) -> list[Stamp]:
        """Return the conversations' transcripts, newest first.

        Older releases keep subagents' files among them, and those are left out.
        """
        return [stamp for stamp in list_stamps(self.folder) if not is_subagent_file(stamp.path)]

    def subagent_files(self, file: Path) -> list[Stamp]:
        """Return the transcripts of all of a conversation's subagents."""
        return list_stamps(subagents_folder(file))


def is_subagent_file(transcript: Path) -> bool:
    return transcript.name.startswith("agent-")


def subagents_folder(transcript: Path) -> Path:
    """Return the folder that holds the transcripts of a conversation's subagents."""
    return transcript.with_suffix("") / SUBAGENTS_FOLDER


def tool_call_step(call_id: str, tool: str, arguments: Record) -> Event:
    """Return the step for a call of a tool, with the path and the command that it was given."""
    path = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path")
    text = arguments.get("command") or arguments.get("description") or arguments.get("pattern")
    short_text = str(text or "")[:_MAX_CALL_TEXT_LENGTH]
    file = Path(path) if path else None
    return Event("step", id=str(call_id), name=str(tool), text=short_text, path=file)


def split_sent_files(text: str) -> tuple[SentFile, ...]:
    """Return the files in a text where each one follows the line `Contents of PATH:`."""
    # After the text before the first heading, this has a path, its content, a path, and so on.
    parts = re.split(_FILE_HEADING, text)
    files = []
    for position in range(1, len(parts), 2):
        path = parts[position]
        content = parts[position + 1]
        files.append(SentFile(Path(path), content.strip()))
    return tuple(files)
