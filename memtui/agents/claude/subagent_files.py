"""Where each release of Claude Code keeps the transcripts of subagents, and how it names them."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from memtui.agents.kit.transcripts import (
    SUBAGENTS_FOLDER,
    conversation_folder,
    is_subagent_file,
    subagents_folder,
)
from memtui.agents.transcript_format import Event, Record
from memtui.disk.records import Stamp, list_names, list_stamps, read_records, read_tail

_WORKFLOWS_FOLDER = "workflows"
_AGENT_ID = r"[\w-]{1,100}"
_RUN_ID = r"\bwf_[\w-]{1,100}"
_RECORDS_READ_FOR_ID = 5


class SubagentFiles:
    """The subagents' transcripts in one project's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def list_all(self, conversation: Path) -> list[Stamp]:
        """Return those of one conversation: its own, its workflows', and any that lie beside it."""
        own_folder = subagents_folder(conversation)
        stamps = list_stamps(own_folder)
        for run in list_names(own_folder / _WORKFLOWS_FOLDER):
            stamps += _list_workflow(own_folder / _WORKFLOWS_FOLDER / run)
        return stamps + self._beside_conversations.get(conversation.stem, [])

    @cached_property
    def _beside_conversations(self) -> dict[str, list[Stamp]]:
        """Those that an older release put among the conversations, by their conversation's id."""
        by_conversation: dict[str, list[Stamp]] = {}
        for stamp in list_stamps(self._folder):
            if not is_subagent_file(stamp.path):
                continue
            for record in islice(read_records(stamp.path), _RECORDS_READ_FOR_ID):
                if record and "sessionId" in record:
                    by_conversation.setdefault(str(record["sessionId"]), []).append(stamp)
                    break
        return by_conversation

    def read_metadata(self, conversation: Path) -> dict[str, Path]:
        """Return the transcripts by the call that started each, as far as side files name it.

        `NAME.meta.json` names the call for `NAME.jsonl`. One that is damaged is passed over.
        """
        transcripts = {}
        for stamp in list_stamps(subagents_folder(conversation), ".meta.json"):
            with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
                metadata = json.loads(read_tail(stamp.path))
                transcript = stamp.path.with_suffix("").with_suffix(".jsonl")
                transcripts[metadata["toolUseId"]] = transcript
        return transcripts

    def find_in_result(self, record: Record, file: Path) -> Iterator[Event]:
        """Yield an event for each subagent that the result of a call names."""
        result = record.get("toolUseResult")
        blocks = record["message"]["content"]
        if not isinstance(blocks, list) or not blocks:
            return
        if not isinstance(result, dict):
            result = {}
        agent_id = str(result.get("agentId", ""))
        run = _find_workflow_run(result, blocks[0].get("content"))
        if not agent_id and not run:
            return

        own_folder = conversation_folder(self._folder, file) / SUBAGENTS_FOLDER
        call_id = str(blocks[0].get("tool_use_id"))
        if re.fullmatch(_AGENT_ID, agent_id):
            name = f"agent-{agent_id}.jsonl"
            path = self._folder / name
            if not os.path.exists(path):
                path = own_folder / name
            yield Event("subagent", id=call_id, path=path)
        if run:
            for stamp in _list_workflow(own_folder / _WORKFLOWS_FOLDER / run):
                yield Event("workflow-subagent", id=call_id, path=stamp.path)


def _find_workflow_run(result: Record, text: object) -> str:
    """Return the id of the run that a call has started, from its result or that one's text."""
    places = f"{result.get('runId')} {result.get('transcriptDir')}"
    if isinstance(text, str) and "Run ID: wf_" in text:
        places += " " + text.partition("Run ID: ")[2]
    run = re.search(_RUN_ID, places)
    return run[0] if run else ""


def _list_workflow(folder: Path) -> list[Stamp]:
    """Return the transcripts of one run of a workflow, oldest first. Its journal is none."""
    return [stamp for stamp in reversed(list_stamps(folder)) if is_subagent_file(stamp.path)]
