"""CodeBuddy's transcripts, which record triggered rules but no start-up file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.transcript_format import Event, Record, Sent, TranscriptFormat, call, contents
from memtui.disk.records import tail

_OPENING, _CLOSING = "\n<conditional_workspace_rules", "\n</conditional_workspace_rules>\n</rules>"
_MENTION = re.compile(r'<system-reminder data-role="tool-hint"> Called the Read tool .*?(\{.*\})')
_IGNORED = ("file-history-snapshot", "session-meta", "reasoning", "topic")


class Transcripts(TranscriptFormat):
    rule_marks = (b"<conditional_workspace_rules", b"<persisted-output>")
    records_rules_always = loses_rules = True

    def identity(self, record: Record) -> tuple[str, float]:
        return str(record.get("id", "")), int(record.get("timestamp") or 0) / 1000

    def events(self, record: Record, file: Path) -> Iterator[Event]:
        kind, provider = record["type"], record.get("providerData") or {}
        if usage := (record.get("message") or {}).get("usage"):
            tokens = int(usage.get("input_tokens") or 0), int(usage.get("output_tokens") or 0)
            yield Event("usage", str(record.get("id")), tokens=tokens)
        if provider.get("isCompacted"):
            yield Event("step", name="Compact")
        elif kind == "function_call":
            yield call(record["callId"], record["name"], json.loads(record["arguments"]))
        elif kind == "function_call_result":
            yield from self._result(record, provider, file)
        elif kind == "message":
            is_own = provider.get("isMeta") or provider.get("isCompactInternal")
            if record["role"] == "user" and not is_own and provider.get("agent") != "compact":
                yield from _prompt([str(block.get("text", "")) for block in record["content"]])
        elif kind == "ai-title":
            yield Event("title", name="ai", text=str(record.get("aiTitle") or record["title"]))
        elif kind not in _IGNORED:
            yield Event("unknown")

    def _result(self, record: Record, provider: Record, file: Path) -> Iterator[Event]:
        id, output = str(record["callId"]), record.get("output") or {}
        blocks = output if isinstance(output, list) else [output]
        text = "\n".join(str(block.get("text", "")) for block in blocks)
        side = self.folder / file.relative_to(self.folder).parts[0].removesuffix(".jsonl")
        if record.get("status") == "incomplete":
            yield Event("failed", id)
        if subagent := (provider.get("toolResult") or {}).get("subAgent"):
            name = Path(subagent["sessionId"]).name
            yield Event("subagent", id, path=side / "subagents" / f"{name}.jsonl")
        if text.startswith("<persisted-output>"):
            places = (
                folder / "tool-results" / f"{Path(id).name}.txt"
                for folder in (file.with_suffix(""), side)
            )
            text = tail(max(places, key=Path.is_file))
        elif text[:1] in "[{" and _OPENING[1:] in text and _OPENING not in text:  # An image's.
            strings = re.findall(r'"(?:[^"\\]|\\.)*+"', text)
            text = "\n".join(json.loads(string) for string in strings if _OPENING[1:] in string)
        yield Event("sent", id, files=_rules(text))


def _rules(text: str) -> tuple[Sent, ...]:
    before, closing, after = text.rpartition(_CLOSING)
    is_the_agents = (
        closing and after.strip().startswith("</system-reminder>") and _OPENING in before
    )
    return contents(before.rpartition(_OPENING)[2]) if is_the_agents else ()


def _prompt(blocks: list[str]) -> Iterator[Event]:
    yield Event("step", name="Prompt", text=blocks[-1][:2000])
    for mention in filter(None, map(_MENTION.match, blocks)):
        yield Event("step", name="Mention", path=Path(json.loads(mention[1])["file_path"]))
    yield Event("sent", files=tuple(rule for block in blocks for rule in _rules(block)))
