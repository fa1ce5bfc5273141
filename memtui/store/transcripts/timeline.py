"""Read one transcript step by step, with the transcripts of its subagents."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from memtui.agents.transcript_format import (
    COMPACT,
    MENTION,
    PROMPT,
    Event,
    SentFile,
    TranscriptFormat,
)
from memtui.store.transcripts.reading import MISSING_SIDE_FILE, read_events
from memtui.text.secrets import redacted

_MAX_SUBAGENT_DEPTH = 3


@dataclass
class Step:
    """One thing that happened in a conversation: a tool's call, a prompt or a compaction."""

    tool: str  # A tool's name, or else Prompt, Mention or Compact.
    path: Path | None
    text: str  # The prompt or the command, with secrets masked.
    time: float
    failed: bool = False
    injected: list[SentFile] = field(default_factory=list)  # The rules and skills that it brought.
    subagent: "Timeline | None" = None

    @property
    def is_compaction(self) -> bool:
        return self.tool == COMPACT


@dataclass
class Timeline:
    """What happened in one conversation, or in one subagent, step by step."""

    startup: list[SentFile] | None = None  # None where the transcript doesn't record it.
    skills: list[SentFile] | None = None  # The lines of the first list of skills, likewise.
    steps: list[Step] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)  # The agent's. A resume may add one.
    faults: Counter[str] = field(default_factory=Counter)  # What was passed over, by its kind.

    @property
    def version(self) -> str:
        return self.versions[-1] if self.versions else ""


def read_timeline(reader: TranscriptFormat, file: Path, cwd: Path, depth: int = 0) -> Timeline:
    """Read a transcript into steps, and give each call of a subagent that subagent's timeline.

    `depth` is how many subagents deep this transcript is. The subagents' faults count as its own.
    """
    builder = _TimelineBuilder(cwd, subagent_files=dict(reader.subagents_by_call(file)))
    timeline = builder.timeline
    for _record_id, time, event in read_events(reader, file, timeline.faults):
        builder.add_event(event, time)
    if depth >= _MAX_SUBAGENT_DEPTH:
        return timeline

    steps_by_file: dict[Path, Step] = {}
    for call_id, subagent_file in builder.subagent_files.items():
        if call_id in builder.steps_by_call:  # A later call may go on with the same subagent.
            steps_by_file.setdefault(subagent_file, builder.steps_by_call[call_id])
    for subagent_file, step in (steps_by_file | builder.workflow_steps).items():
        timeline.faults.setdefault(MISSING_SIDE_FILE, 0)  # Faults are listed in this order.
        if os.path.isfile(subagent_file):
            step.subagent = read_timeline(reader, subagent_file, cwd, depth + 1)
            timeline.faults += step.subagent.faults
        else:
            timeline.faults += Counter({MISSING_SIDE_FILE: 1})
    return timeline


class _TimelineBuilder:
    """A timeline that grows event by event, with what is needed to place the events that follow."""

    def __init__(self, cwd: Path, subagent_files: dict[str, Path]) -> None:
        self.timeline = Timeline()
        self.steps_by_call: dict[str, Step] = {}
        self.subagent_files = subagent_files  # By the id of the call that started each.
        self.workflow_steps: dict[Path, Step] = {}  # By the transcript of each one's subagent.
        self._cwd = cwd
        self._latest_prompt = ""

    def add_event(self, event: Event, time: float) -> None:
        """Make a new step of an event, or record what it says of a step or of the conversation."""
        if event.kind == "step":
            self._add_step(event, time)
        elif event.kind == "startup" and self._awaits_startup():
            self.timeline.startup = list(event.files)
        elif event.kind == "skill-list" and event.name == "startup":
            if self.timeline.skills is None:  # It comes again after a compaction.
                self.timeline.skills = list(event.files)
        elif event.kind == "skill-body":
            self._add_skill_body(event, time)
        elif event.files:
            self._add_injected_files(event, time)
        elif event.kind == "failed":
            step = self._find_step_for(event)
            if step:
                step.failed = True
        elif event.path:
            self._add_subagent(event, event.path)
        elif event.kind == "version" and event.text not in ("", *self.timeline.versions):
            self.timeline.versions.append(event.text)

    def _add_subagent(self, event: Event, file: Path) -> None:
        """Note a call's subagent. A workflow gets a timeline with a step for each of its own."""
        if event.kind == "subagent":
            self.subagent_files[event.id] = file
            return
        call = self.steps_by_call.get(event.id)
        if not call or file in self.workflow_steps:
            return
        if not call.subagent:
            call.subagent = Timeline(startup=[])
        self.workflow_steps[file] = Step("Agent", path=None, text=file.stem, time=call.time)
        call.subagent.steps.append(self.workflow_steps[file])

    def _add_step(self, event: Event, time: float) -> None:
        """Append a step, unless it is the first prompt or a mention that the user didn't type."""
        if event.name == PROMPT:
            is_first_prompt = not self._latest_prompt
            self._latest_prompt = event.text
            if is_first_prompt:  # It is shown as the title.
                return
        elif event.name == MENTION and not self._is_typed_mention(event):
            return
        path = None
        if event.path:
            path = self._cwd / event.path
        step = Step(event.name, path, redacted(event.text), time)
        self.timeline.steps.append(step)
        if event.id:
            self.steps_by_call[event.id] = step

    def _is_typed_mention(self, event: Event) -> bool:
        """Whether the latest prompt names a mention's file, and nothing else has happened since.

        A file that is restored after a compaction is recorded in the same way, but is no mention.
        """
        if not event.path or event.path.name not in self._latest_prompt:
            return False
        previous_step = self._find_step_for(event)
        return previous_step is None or previous_step.tool in (PROMPT, MENTION)

    def _awaits_startup(self) -> bool:
        """Whether start-up files can still come: none are recorded yet, and no compaction is."""
        if self.timeline.startup is not None:
            return False
        return not any(step.is_compaction for step in self.timeline.steps)

    def _add_injected_files(self, event: Event, time: float) -> None:
        """Give an event's files to its step. If there is no step yet, the prompt becomes one."""
        step = self._find_step_for(event)
        if not step:
            step = Step(PROMPT, path=None, text=redacted(self._latest_prompt), time=time)
            self.timeline.steps.append(step)
        step.injected += event.files

    def _add_skill_body(self, event: Event, time: float) -> None:
        """Give a skill's body to its call, or else to the prompt that asked for it."""
        (body,) = event.files
        step = self._find_step_for(event)
        is_its_prompt = step and step.tool == PROMPT and body.skill in step.text
        if not step or not (event.id or is_its_prompt):
            step = Step(PROMPT, path=None, text=f"/{body.skill}", time=time)
            self.timeline.steps.append(step)
        step.injected.append(body)

    def _find_step_for(self, event: Event) -> Step | None:
        """Return the step of the call that an event belongs to, or else the latest step, if any."""
        if event.id in self.steps_by_call:
            return self.steps_by_call[event.id]
        if self.timeline.steps:
            return self.timeline.steps[-1]
        return None
