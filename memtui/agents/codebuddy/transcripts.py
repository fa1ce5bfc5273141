"""CodeBuddy's transcripts, which record triggered rules but no start-up file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.kit.transcripts import (
    MAX_PROMPT_LENGTH,
    SKILL_TOOL,
    SUBAGENTS_FOLDER,
    SessionTranscripts,
    conversation_folder,
    find_command,
    skill_body_events,
    split_sent_files,
    tool_call_events,
)
from memtui.agents.transcript_format import COMPACT, MENTION, PROMPT, Event, Record, SentFile
from memtui.disk.records import read_tail

# The agent adds triggered rules to the end of a result or a prompt, between these lines.
_RULES_TAG = "<conditional_workspace_rules"
_RULES_OPENING = "\n" + _RULES_TAG
_RULES_CLOSING = "\n</conditional_workspace_rules>\n</rules>"
# A result that starts with this is kept in a file of its own.
_PERSISTED_TAG = "<persisted-output>"

_MENTION_HINT = re.compile(
    r'<system-reminder data-role="tool-hint"> Called the Read tool .*?(?P<arguments>\{.*\})'
)
_JSON_STRING = r'"(?>[^"\\]|\\.)*+"'
_IGNORED_TYPES = ("file-history-snapshot", "session-meta", "reasoning", "topic")


class Transcripts(SessionTranscripts):
    """Turns the records of CodeBuddy's transcripts into events."""

    rule_marks = (_RULES_TAG.encode(), _PERSISTED_TAG.encode())
    skill_marks = (b'"Skill"', b"<command-name>")
    records_rules_always = True
    loses_rules = True

    def id_and_time(self, record: Record) -> tuple[str, float]:
        """Return a record's id and its time in seconds, or 0 if it has none."""
        milliseconds = int(record.get("timestamp") or 0)
        return str(record.get("id", "")), milliseconds / 1000

    def events(self, record: Record, file: Path) -> Iterator[Event]:
        """Yield the tokens that a record reports, if any, and then the events of its type."""
        record_type = record["type"]
        provider_data = record.get("providerData") or {}
        message = record.get("message") or {}
        usage = message.get("usage")
        if usage:
            yield Event("usage", id=str(record.get("id")), tokens=_read_tokens(usage))

        if provider_data.get("isCompacted"):
            yield Event("step", name=COMPACT)
        elif record_type == "function_call":
            arguments = json.loads(record["arguments"])
            yield from tool_call_events(record["callId"], record["name"], arguments)
        elif record_type == "function_call_result":
            yield from self._result_events(record, provider_data, file)
        elif record_type == "message":
            if record["role"] == "user" and not _is_from_agent(provider_data):
                yield from _prompt_events(record)
        elif record_type == "ai-title":
            title = record.get("aiTitle") or record["title"]
            yield Event("title", name="ai", text=str(title))
        elif record_type not in _IGNORED_TYPES:
            yield Event("unknown")

    def _result_events(self, record: Record, provider_data: Record, file: Path) -> Iterator[Event]:
        """Yield what a call's result tells: a failure, a subagent, and the rules that it sent."""
        call_id = str(record["callId"])
        text = _output_text(record)
        if record.get("status") == "incomplete":
            yield Event("failed", id=call_id)

        tool_result = provider_data.get("toolResult") or {}
        subagent = tool_result.get("subAgent")
        if subagent:
            name = Path(subagent["sessionId"]).name  # It must not lead to another folder.
            transcript = conversation_folder(self.folder, file) / SUBAGENTS_FOLDER / f"{name}.jsonl"
            yield Event("subagent", id=call_id, path=transcript)

        if text.startswith(_PERSISTED_TAG):
            text = self._read_persisted_output(file, call_id)
        elif _has_rules_inside_json(text):
            text = _decode_strings_with_rules(text)
        yield Event("sent", id=call_id, files=_find_sent_rules(text))
        if record.get("name") == SKILL_TOOL:
            yield from skill_body_events(text, call_id)

    def _read_persisted_output(self, file: Path, call_id: str) -> str:
        """Return a result that the agent kept in a file. Raises `OSError` if that is missing.

        The file is in the transcript's own folder, or else in its conversation's.
        """
        relative_path = f"tool-results/{Path(call_id).name}.txt"
        in_own_folder = file.with_suffix("") / relative_path
        if in_own_folder.is_file():
            return read_tail(in_own_folder)
        return read_tail(conversation_folder(self.folder, file) / relative_path)


def _read_tokens(usage: Record) -> tuple[int, int]:
    """Return how many tokens went in, and how many came out."""
    tokens_in = int(usage.get("input_tokens") or 0)
    tokens_out = int(usage.get("output_tokens") or 0)
    return tokens_in, tokens_out


def _is_from_agent(provider_data: Record) -> bool:
    """Whether the agent itself wrote a message in the user's role, as it does to compact."""
    if provider_data.get("isMeta") or provider_data.get("isCompactInternal"):
        return True
    return provider_data.get("agent") == "compact"


def _output_text(record: Record) -> str:
    """Return the text of a call's result, whose output is one block or a list of them."""
    blocks = record.get("output") or {}
    if not isinstance(blocks, list):
        blocks = [blocks]
    return "\n".join(str(block.get("text", "")) for block in blocks)


def _has_rules_inside_json(text: str) -> bool:
    """Whether a result is JSON with the rules in one of its strings, as an image's result is."""
    if not text.startswith(("[", "{")):
        return False
    return _RULES_TAG in text and _RULES_OPENING not in text  # JSON escapes the line end.


def _decode_strings_with_rules(json_text: str) -> str:
    """Return the text of those strings in some JSON that hold rules."""
    strings = re.findall(_JSON_STRING, json_text)
    return "\n".join(json.loads(string) for string in strings if _RULES_TAG in string)


def _find_sent_rules(text: str) -> tuple[SentFile, ...]:
    """Return the rules that the agent added to the end of a result or a prompt.

    They count only at the end of a system reminder, since a file that was read may quote the tags.
    """
    before_closing, closing, after_closing = text.rpartition(_RULES_CLOSING)
    if not closing or not after_closing.strip().startswith("</system-reminder>"):
        return ()
    _, opening, rules_text = before_closing.rpartition(_RULES_OPENING)
    if not opening:
        return ()
    return split_sent_files(rules_text)


def _prompt_events(record: Record) -> Iterator[Event]:
    """Yield a user's prompt, each file that it mentions, and the rules that those triggered."""
    texts = [str(block.get("text", "")) for block in record["content"]]
    typed_text = texts[-1]  # The agent puts its own blocks first.
    command = find_command(typed_text)
    if command:
        yield Event("step", name=PROMPT, text=f"/{command}")
        yield Event("skill-use", name=command)
        yield from skill_body_events(typed_text)
    else:
        yield Event("step", name=PROMPT, text=typed_text[:MAX_PROMPT_LENGTH])

    for text in texts:
        hint = _MENTION_HINT.match(text)
        if hint:
            arguments = json.loads(hint["arguments"])
            yield Event("step", name=MENTION, path=Path(arguments["file_path"]))

    rules: list[SentFile] = []
    for text in texts:
        rules += _find_sent_rules(text)
    yield Event("sent", files=tuple(rules))
