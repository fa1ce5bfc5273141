"""Claude Code's transcripts, which record every memory file that was sent."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path

from memtui.agents.claude.subagent_files import SubagentFiles
from memtui.agents.kit.transcripts import (
    MAX_PROMPT_LENGTH,
    SessionTranscripts,
    find_command,
    is_subagent_file,
    skill_body_events,
    split_sent_files,
    tool_call_events,
)
from memtui.agents.transcript_format import COMPACT, MENTION, PROMPT, Event, Record, SentFile
from memtui.disk.records import Stamp

# The key that holds the title, by the type of the record.
_TITLE_KEYS = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_SKILL_LINE = r"(?m)^- (?P<name>.+?)(?: \(\S+\))?(?:: .*)?$"
_FROM_THE_EDITOR = re.compile(r"(?s)\A(?:<(ide_\w+)>.*?(?:</\1>|\Z)\s*)+")
# These change a setting or the conversation, and ask nothing of the model.
_LOCAL_COMMANDS = frozenset(
    """add-dir agents clear compact config context cost doctor effort exit help hooks ide login
    logout mcp memory model permissions plugin rename resume status usage""".split()
)
_INPUT_TOKEN_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_IGNORED_TYPES = frozenset(
    """queue-operation atis-latch last-prompt tools-used cost-state call-started mode system
    permission-mode file-history-snapshot agent-name progress pr-link frame-link worktree-state
    relocated bridge-session""".split()
)
_FIRST_TO_RECORD_RULES = (2, 1, 220)  # As far as is known.


class Transcripts(SessionTranscripts):
    """Turns the records of Claude Code's transcripts into events."""

    rule_marks = (
        b'"nested_memory"',
        b'"hook_additional_context"',
        b'"instructions"',
        b'"skill_listing"',
    )
    skill_marks = (b'"Skill"', b"<command-name>", b'"is_error":true', b'"is_error": true')
    records_rules_always = False
    loses_rules = False

    def records_rules_in(self, version: str) -> bool:
        numbers = tuple(int(number) for number in re.findall(r"[0-9]{1,9}", version))
        return numbers >= _FIRST_TO_RECORD_RULES

    def id_and_time(self, record: Record) -> tuple[str, float]:
        """Return a record's id and its time in seconds, or 0 if it has none."""
        record_id = str(record.get("uuid", ""))
        timestamp = record.get("timestamp")
        if not timestamp:
            return record_id, 0
        return record_id, datetime.fromisoformat(timestamp).timestamp()

    def events(self, record: Record, file: Path) -> Iterator[Event]:
        """Yield the events in one record, according to its type."""
        record_type = record["type"]
        if record.get("isSidechain") and not is_subagent_file(file):
            return  # Older releases keep a subagent's records among the conversation's own.
        if record_type == "assistant":
            yield from _reply_events(record["message"])
        elif record_type == "user":
            yield Event("version", text=str(record.get("version", "")))
            yield from _user_events(record)
            yield from self._subagents.find_in_result(record, file)
        elif record_type == "attachment":
            yield from _attachment_events(record["attachment"])
        elif record.get("subtype") == "compact_boundary":
            yield Event("step", name=COMPACT)
        elif record_type in _TITLE_KEYS:
            title = record[_TITLE_KEYS[record_type]]
            yield Event("title", name=record_type.removesuffix("-title"), text=str(title))
        elif record_type not in _IGNORED_TYPES and not record_type.startswith("api-request"):
            yield Event("unknown")

    @cached_property
    def _subagents(self) -> SubagentFiles:
        return SubagentFiles(self.folder)

    def subagent_files(self, file: Path) -> list[Stamp]:
        return self._subagents.list_all(file)

    def subagents_by_call(self, file: Path) -> Mapping[str, Path]:
        return self._subagents.read_metadata(file)


def _reply_events(message: Record) -> Iterator[Event]:
    """Yield the tokens that a reply of the model took, and a step for each tool that it calls."""
    usage = message.get("usage")
    if usage:
        tokens_in = sum(int(usage.get(key) or 0) for key in _INPUT_TOKEN_KEYS)
        tokens_out = int(usage.get("output_tokens") or 0)
        yield Event("usage", id=str(message.get("id")), tokens=(tokens_in, tokens_out))
    blocks = message["content"]
    if not isinstance(blocks, list):
        return
    for block in blocks:
        if block["type"] == "tool_use":
            yield from tool_call_events(block["id"], block["name"], block["input"])


def _user_events(record: Record) -> Iterator[Event]:
    """Yield the calls that a user's record reports as failed, and its prompt if it is one.

    Such a record may also hold tools' results, or text that the agent wrote itself.
    """
    blocks = record["message"]["content"]
    if isinstance(blocks, str):
        blocks = [{"type": "text", "text": blocks}]
    for block in blocks:
        if block.get("is_error"):
            yield Event("failed", id=str(block["tool_use_id"]))

    text = _first_text(blocks)
    if not text:
        return
    typed = _as_typed(text)
    is_from_agent = record.get("isMeta") or record.get("isCompactSummary") or typed.startswith("<")
    if "promptSource" in record or not (is_from_agent or _is_local_command(text)):
        yield Event("step", name=PROMPT, text=typed[:MAX_PROMPT_LENGTH])
    if record.get("isMeta"):
        yield from skill_body_events(text, call_id=str(record.get("sourceToolUseID", "")))
    elif find_command(text):
        yield Event("skill-use", name=find_command(text))


def _first_text(blocks: Iterable[Record]) -> str:
    """Return a message's first text, less what the IDE plug-in puts before it, or else ""."""
    for block in blocks:
        if block["type"] != "text":
            continue
        text = _FROM_THE_EDITOR.sub("", str(block["text"]))
        if text:
            return text
    return ""


def _as_typed(text: str) -> str:
    """Return a prompt as the user typed it. A slash command is recorded in tags."""
    command = find_command(text)
    if not command:
        return text
    _, _, rest = text.partition("<command-args>")
    arguments, _, _ = rest.partition("</command-args>")
    return f"/{command} {arguments}".strip()


def _is_local_command(text: str) -> bool:
    return find_command(text) in _LOCAL_COMMANDS


def _attachment_events(attachment: Record) -> Iterator[Event]:
    """Yield the event for an attachment: files that were sent or mentioned, or some skills."""
    attachment_type = attachment["type"]
    if attachment_type == "instructions":
        files = [SentFile(Path(file["path"]), str(file["content"])) for file in attachment["files"]]
        yield Event("startup", files=tuple(files))
    elif attachment_type == "nested_memory":
        nested_file = SentFile(Path(attachment["path"]), str(attachment["content"]["content"]))
        yield Event("sent", files=(nested_file,))
    elif attachment_type == "hook_additional_context":
        text = "\n".join(attachment["content"])
        yield Event("sent", files=split_sent_files(text))
    elif attachment_type == "file":
        yield Event("step", name=MENTION, path=Path(attachment["filename"]))
    elif attachment_type == "skill_listing":
        name = "startup" if attachment.get("isInitial") else ""
        yield Event("skill-list", name=name, files=_split_skill_list(str(attachment["content"])))


def _split_skill_list(text: str) -> tuple[SentFile, ...]:
    """Return the lines of a list of skills, less the agent's own, which come last."""
    from memtui.agents.claude.skills.budget import BUILT_INS

    lines = []
    for line in re.finditer(_SKILL_LINE, text):
        lines.append(SentFile(Path(line["name"]), line[0], skill=line["name"]))
    while lines and lines[-1].skill in BUILT_INS:
        lines.pop()
    return tuple(lines)
