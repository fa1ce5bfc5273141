"""What Claude Code's and CodeBuddy's transcripts have in common: their layout and their tools."""

import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.skill_format import SKILL_FILE
from memtui.agents.transcript_format import MENTION, Event, Record, SentFile, TranscriptFormat
from memtui.disk.records import Stamp, list_stamps

SUBAGENTS_FOLDER = "subagents"
SKILL_TOOL = "Skill"
MAX_PROMPT_LENGTH = 2000
_MAX_CALL_TEXT_LENGTH = 500

# It captures the path, which is absolute on POSIX or on Windows.
_FILE_HEADING = r"(?m)^Contents of ((?:/|[A-Za-z]:[\\/]).*):\n\n"
_COMMAND_NAME = r"<command-name>/?([^<\s]+)</command-name>"
_SKILL_HEADING = r"(?:<command-.*\n)*Base directory for this skill: (.*)"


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


def conversation_folder(project_folder: Path, file: Path) -> Path:
    """Return the folder of the conversation that a transcript, or a subagent's, belongs to."""
    top_name = file.relative_to(project_folder).parts[0]
    return project_folder / top_name.removesuffix(".jsonl")


def tool_call_events(call_id: str, tool: str, arguments: Record) -> Iterator[Event]:
    """Yield the step for a call of a tool, with its path and command, and any use of a skill."""
    path = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path")
    text = arguments.get("command") or arguments.get("description") or arguments.get("pattern")
    if tool == SKILL_TOOL:
        text = arguments.get("skill") or text
    short_text = str(text or "")[:_MAX_CALL_TEXT_LENGTH]
    file = Path(path) if path else None
    yield Event("step", id=str(call_id), name=str(tool), text=short_text, path=file)
    if tool == SKILL_TOOL:
        yield Event("skill-use", id=str(call_id), name=short_text.removeprefix("/"))


def find_command(prompt: str) -> str:
    """Return the name of the command or skill that a prompt calls with a slash, or else ""."""
    if not prompt.startswith("<command-"):
        return ""
    command = re.search(_COMMAND_NAME, prompt[:MAX_PROMPT_LENGTH])
    return command[1] if command else ""


def skill_body_events(text: str, call_id: str = "") -> Iterator[Event]:
    """Yield an event if a text is a skill's body, whose first line gives the skill's folder."""
    heading = re.match(_SKILL_HEADING, text)
    if heading:
        folder = Path(heading[1].strip())
        body = SentFile(folder / SKILL_FILE, text[heading.end() :].strip(), skill=folder.name)
        yield Event("skill-body", id=call_id, files=(body,))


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
