"""Claude Code's transcripts, which record every memory file that was sent."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from memtui.agents.transcript_format import Event, Record, Sent, TranscriptFormat, call, contents
from memtui.disk.records import stamps, tail

_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_IGNORED = frozenset(
    """queue-operation atis-latch last-prompt tools-used cost-state call-started mode system
    permission-mode file-history-snapshot agent-name progress""".split()
)


class Transcripts(TranscriptFormat):
    rule_marks = (b'"nested_memory"', b'"hook_additional_context"', b'"instructions"')
    records_rules_always = loses_rules = False

    def identity(self, record: Record) -> tuple[str, float]:
        time = record.get("timestamp")
        return str(record.get("uuid", "")), datetime.fromisoformat(time).timestamp() if time else 0

    def events(self, record: Record, file: Path) -> Iterator[Event]:
        kind = record["type"]
        if record.get("isSidechain") and not file.name.startswith("agent-"):
            return  # Older releases keep a subagent's records among the conversation's own.
        if kind == "assistant":
            yield from _reply(record["message"])
        elif kind == "user":
            yield Event("version", text=str(record.get("version", "")))
            yield from _prompt_or_results(record)
        elif kind == "attachment":
            yield from _attached(record["attachment"])
        elif record.get("subtype") == "compact_boundary":
            yield Event("step", name="Compact")
        elif kind in _TITLES:
            yield Event("title", name=kind.removesuffix("-title"), text=str(record[_TITLES[kind]]))
        elif kind not in _IGNORED and not kind.startswith("api-request"):
            yield Event("unknown")

    def subagents(self, file: Path) -> Mapping[str, Path]:
        found = {}
        for *_, meta in stamps(file.with_suffix("") / "subagents", ".meta.json"):
            with suppress(OSError, ValueError, LookupError, TypeError):
                found[json.loads(tail(meta))["toolUseId"]] = meta.with_suffix("").with_suffix(
                    ".jsonl"
                )
        return found


def _reply(message: Record) -> Iterator[Event]:
    if usage := message.get("usage"):
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        tokens = sum(int(usage.get(key) or 0) for key in read), int(usage.get("output_tokens") or 0)
        yield Event("usage", str(message.get("id")), tokens=tokens)
    for block in message["content"] if isinstance(message["content"], list) else ():
        if block["type"] == "tool_use":
            yield call(block["id"], block["name"], block["input"])


def _prompt_or_results(record: Record) -> Iterator[Event]:
    content = record["message"]["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    yield from (Event("failed", str(b["tool_use_id"])) for b in blocks if b.get("is_error"))
    text = next((str(block["text"]) for block in blocks if block["type"] == "text"), "")
    is_typed = not (record.get("isMeta") or record.get("isCompactSummary") or text.startswith("<"))
    if text and (is_typed or "promptSource" in record):
        yield Event("step", name="Prompt", text=text[:2000])


def _attached(attachment: Record) -> Iterator[Event]:
    kind = attachment["type"]
    if kind == "instructions":
        files = tuple(
            Sent(Path(file["path"]), str(file["content"])) for file in attachment["files"]
        )
        yield Event("startup", files=files)
    elif kind == "nested_memory":
        yield Event(
            "sent", files=(Sent(Path(attachment["path"]), str(attachment["content"]["content"])),)
        )
    elif kind == "hook_additional_context":
        yield Event("sent", files=contents("\n".join(attachment["content"])))
    elif kind == "file":
        yield Event("step", name="Mention", path=Path(attachment["filename"]))
