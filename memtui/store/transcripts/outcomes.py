"""What became of each conditional rule in one conversation: by the record, and by a replay."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from memtui.agents.transcript_format import SentFile
from memtui.analysis import Analysis
from memtui.conversation import Conversation
from memtui.disk.view import normalize_path
from memtui.formats.globs.spelling import find_slip
from memtui.model import Source, Verdict
from memtui.store.transcripts.reading import Stamp, require_transcript_reader
from memtui.store.transcripts.timeline import Step, Timeline, read_timeline

# In the order in which they are listed. docs/transcripts.md says what each means.
OutcomeKind = Literal[
    "lost", "differs", "changed", "wrong-tool", "near", "broken", "sent", "no-match"
]
_LISTING_ORDER: tuple[OutcomeKind, ...] = get_args(OutcomeKind)

_MAX_MISSES_EXPLAINED = 50  # The latest touched files, among which the nearest miss is looked for.
_MAX_COMMAND_WORDS = 30  # Later words of a command aren't tried as paths.
_MAX_COMMAND_SHOWN = 60  # Characters.
_QUOTED_STRING_PATTERN = r"'[^']*'|\"[^\"]*\""
_SHELL_SYNTAX_PATTERN = r"[|<>&;*]"  # A pipe, a redirection, a second command or a wildcard.


class RuleOutcome(NamedTuple):
    """What became of one conditional rule in one conversation."""

    rule: Source
    kind: OutcomeKind
    text: str
    inferred: bool  # It comes from a replay with today's files, and not from the record.
    near_miss: Verdict | None = None


class ConversationReview(NamedTuple):
    """One conversation's steps, and what became of each rule in it.

    It holds for one state of the transcript and of the project.
    """

    analysis: Analysis
    stamp: Stamp
    timeline: Timeline
    rule_outcomes: list[RuleOutcome]
    is_replayed: bool  # Its transcript records no rules, so today's stand in.


class TouchedFile(NamedTuple):
    """A file that a step read, wrote or named."""

    path: Path
    # How it was reached, such as "Grep" or "a failed Edit", if that triggers no rule. Else empty.
    ineffective_way: str = ""

    @property
    def can_trigger(self) -> bool:
        return not self.ineffective_way


class _NumberedStep(NamedTuple):
    """A step with its number in the conversation. A subagent's steps have that of its call."""

    number: int
    step: Step
    is_in_subagent: bool


class _FirstTouch(NamedTuple):
    """The first step that reached one file in one way."""

    number: int
    step: Step
    file: TouchedFile
    lone_read: Conversation  # What reading just this file would trigger, with today's rules.


def review_conversation(analysis: Analysis, stamp: Stamp) -> ConversationReview:
    """Read one conversation, and work out what became of each conditional rule in it.

    If its transcript records no rules, today's are replayed over its steps.
    """
    timeline = read_timeline(require_transcript_reader(analysis), stamp.path, analysis.view.cwd)
    _locate_skills(
        timeline, {skill.name: skill.path for skill in analysis.skill_rows if skill.text}
    )
    needs_replay = not _records_rules(analysis, timeline)
    if needs_replay:
        _inject_todays_rules(analysis, timeline)
    judge = _RuleJudge(analysis, timeline, is_replayed=needs_replay)
    return ConversationReview(analysis, stamp, timeline, judge.judge_all_rules(), needs_replay)


def _locate_skills(timeline: Timeline, paths_by_name: dict[str, Path]) -> None:
    """Give each line of a list of skills the file that has that name today, if one does."""
    for sent_files in (timeline.skills or [], *[step.injected for step in timeline.steps]):
        for index, sent in enumerate(sent_files):
            if sent.skill in paths_by_name and not sent.path.is_absolute():
                sent_files[index] = sent._replace(path=paths_by_name[sent.skill])
    for step in timeline.steps:
        if step.subagent:
            _locate_skills(step.subagent, paths_by_name)


def _records_rules(analysis: Analysis, timeline: Timeline) -> bool:
    """Whether a transcript records the rules that were sent. An older one may record none."""
    if timeline.startup is not None or timeline.skills is not None:
        return True
    for numbered in _number_steps(timeline):
        if any(not sent.skill for sent in numbered.step.injected):
            return True
    first_version = timeline.versions[0] if timeline.versions else ""
    return require_transcript_reader(analysis).records_rules_in(first_version)


def _inject_todays_rules(analysis: Analysis, timeline: Timeline) -> None:
    """Play the steps' touches in turn, and add to each step the rules that it would bring today."""
    touching_steps = []
    touches = []
    for step in timeline.steps:
        for file in find_touched_files(analysis, step):
            if file.can_trigger:
                touching_steps.append(step)
                touches.append(analysis.touch(file.path))
    replay = Conversation(analysis, touches)
    for step, turn in zip(touching_steps, replay.turns, strict=True):
        rules = [source for source in turn.injected if not source.is_skill]
        step.injected += [_as_sent(rule) for rule in rules]


def _as_sent(source: Source) -> SentFile:
    return SentFile(source.path, source.text, skill=source.name if source.is_skill else "")


def startup_files(
    analysis: Analysis, timeline: Timeline, is_subagent: bool = False
) -> list[SentFile]:
    """Return the files that were sent at start-up. Where they aren't recorded, today's stand in.

    They stand in for a subagent's only if the agent always records its rules. The lines of the list
    of skills count as files.
    """
    recorded_skills = timeline.skills or []
    if timeline.startup is not None:
        return timeline.startup + recorded_skills
    if is_subagent and not require_transcript_reader(analysis).records_rules_always:
        return recorded_skills
    todays = [_as_sent(source) for source in analysis.at_start]
    if timeline.skills is None:
        return todays
    return [sent for sent in todays if not sent.skill] + recorded_skills


def find_touched_files(analysis: Analysis, step: Step) -> Iterator[TouchedFile]:
    """Yield each file that a step reached: the one that its tool was given, or its command's."""
    reader = require_transcript_reader(analysis)
    if step.path:
        path = normalize_path(step.path)
        is_successful_write = step.tool in reader.writing_tools and not step.failed
        if step.tool in reader.reading_tools or is_successful_write:
            yield TouchedFile(path)
        elif step.failed:
            yield TouchedFile(path, ineffective_way=f"a failed {step.tool}")
        else:
            yield TouchedFile(path, ineffective_way=step.tool)
    elif step.tool == reader.shell_tool:
        yield from _files_in_command(analysis, step.text)


def _files_in_command(analysis: Analysis, command: str) -> list[TouchedFile]:
    """List the existing files among a shell command's arguments.

    Only a simple command on one file can trigger rules, and only if the agent takes it for a read.
    """
    touches = analysis.touches
    if not touches:
        return []
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    arguments = words[1:_MAX_COMMAND_WORDS]
    paths = [analysis.view.path(argument) for argument in arguments]
    files = [path for path in paths if analysis.view.is_file(path)]
    if len(files) == 1 and _is_simple_command(command) and touches.counts_as_read(words):
        return [TouchedFile(files[0])]
    way = f"the command {command[:_MAX_COMMAND_SHOWN]}"
    return [TouchedFile(path, ineffective_way=way) for path in files]


def _is_simple_command(command: str) -> bool:
    """Whether a command has no pipe, redirection, second command or wildcard outside quotes."""
    unquoted_part = re.sub(_QUOTED_STRING_PATTERN, "", command)
    return not re.search(_SHELL_SYNTAX_PATTERN, unquoted_part)


def _number_steps(timeline: Timeline) -> Iterator[_NumberedStep]:
    """Yield each step, followed by those of its subagent, which take the number of the call."""
    for number, step in enumerate(timeline.steps, start=1):
        yield _NumberedStep(number, step, is_in_subagent=False)
        if step.subagent:
            for inner in _number_steps(step.subagent):
                yield _NumberedStep(number, inner.step, is_in_subagent=True)


class _RuleJudge:
    """The rules that a conversation sent and the files that it touched, to judge each rule by."""

    def __init__(self, analysis: Analysis, timeline: Timeline, is_replayed: bool) -> None:
        """Note the steps that sent each rule, and the first to reach each file in each way."""
        self._analysis = analysis
        self._timeline = timeline
        self._is_replayed = is_replayed
        self._sendings_by_real_path: dict[Path, list[_NumberedStep]] = {}
        first_touches: dict[TouchedFile, _FirstTouch] = {}
        for numbered in _number_steps(timeline):
            for sent in numbered.step.injected:
                real_path = analysis.view.real(sent.path)
                self._sendings_by_real_path.setdefault(real_path, []).append(numbered)
            for file in find_touched_files(analysis, numbered.step):
                if file in first_touches:
                    continue
                lone_read = Conversation(analysis, [analysis.touch(file.path)])
                first_touches[file] = _FirstTouch(numbered.number, numbered.step, file, lone_read)
        self._touches = list(first_touches.values())

    def judge_all_rules(self) -> list[RuleOutcome]:
        """Return what became of each file that waits for a trigger, with the worst news first."""
        rules_by_path = {row.path: row for row in self._analysis.sources if row.trigger}
        rules = list(rules_by_path.values())
        if self._timeline.skills is None:  # It records no list of skills to judge them by.
            rules = [rule for rule in rules if not rule.is_skill]
        outcomes = [self._judge_rule(rule) for rule in rules]
        return sorted(outcomes, key=lambda outcome: _LISTING_ORDER.index(outcome.kind))

    def _judge_rule(self, rule: Source) -> RuleOutcome:
        """Say what became of one rule, by whether it was sent and by which touches match it."""
        matching_touches = [touch for touch in self._touches if touch.lone_read.hit(rule)]
        triggering_touches = [touch for touch in matching_touches if touch.file.can_trigger]
        sendings = self._sendings_by_real_path.get(self._analysis.view.real(rule.path))
        if sendings:
            return self._judge_sent(rule, sendings, is_predicted=bool(triggering_touches))
        if triggering_touches:
            return self._judge_due_but_unsent(rule, triggering_touches[0])
        if matching_touches:
            touch = matching_touches[0]
            way = touch.file.ineffective_way
            text = f"{self._describe_touch(touch)} matches, but was reached only by {way}"
            return RuleOutcome(rule, "wrong-tool", text, inferred=True)
        return self._judge_unmatched(rule)

    def _judge_sent(
        self, rule: Source, sendings: list[_NumberedStep], is_predicted: bool
    ) -> RuleOutcome:
        """Say when a rule was sent, and whether a compaction dropped it or memtui didn't expect it.

        `is_predicted` is whether any of the touches would trigger the rule as it is today.
        """
        first_number = sendings[0].number
        main_numbers = [sending.number for sending in sendings if not sending.is_in_subagent]
        if main_numbers:
            text = f"sent at step {main_numbers[0]}"
            compaction = self._find_compaction_after(main_numbers[-1])
        else:
            text = f"sent only to the subagent of step {first_number}"
            compaction = None

        is_unchanged_since = rule.modified < self._timeline.steps[first_number - 1].time
        kind: OutcomeKind = "sent"
        if compaction and require_transcript_reader(self._analysis).loses_rules:
            kind = "lost"
            text += f", lost at the compaction of step {compaction}, and never sent again"
        elif is_unchanged_since and not is_predicted:
            kind = "differs"
            text += f", though memtui predicts no trigger ({self._describe_versions()})"
        elif compaction:
            text += f", and dropped by the compaction of step {compaction}"
        return RuleOutcome(rule, kind, text, inferred=self._is_replayed)

    def _find_compaction_after(self, step_number: int) -> int | None:
        """Return the number of the first compaction after a step, or None if there is none."""
        for number, step in enumerate(self._timeline.steps, start=1):
            if step.is_compaction and number > step_number:
                return number
        return None

    def _judge_due_but_unsent(self, rule: Source, due: _FirstTouch) -> RuleOutcome:
        """Say why a rule wasn't sent, though the touch `due` would trigger it today."""
        file = self._describe_touch(due)
        if rule.modified > due.step.time:
            text = f"it matches {file} now, but was written or changed afterwards"
            return RuleOutcome(rule, "changed", text, inferred=True)
        for touch in self._touches:
            if touch.step.path == rule.path and touch.number <= due.number:
                text = "the agent had read the rule's own file, so it wasn't sent again"
                return RuleOutcome(rule, "wrong-tool", text, inferred=True)
        versions = self._describe_versions()
        text = f"memtui predicts it for {file}, but the record has none ({versions})"
        return RuleOutcome(rule, "differs", text, inferred=True)

    def _judge_unmatched(self, rule: Source) -> RuleOutcome:
        """Say why no touched file matched a rule: a near miss, broken patterns, or a plain miss."""
        text = "no touched file matched"
        recent_touches = self._touches[-_MAX_MISSES_EXPLAINED:]
        if recent_touches:
            nearest = max(recent_touches, key=lambda touch: touch.lone_read.verdict(rule).closeness)
            verdict = nearest.lone_read.verdict(rule)
            text += f"; {self._describe_touch(nearest)} came nearest, but {verdict.reason.text}"
            if verdict.is_near_miss:
                return RuleOutcome(rule, "near", text, inferred=True, near_miss=verdict)
        breakage = self._describe_broken_patterns(rule)
        if breakage:
            return RuleOutcome(rule, "broken", breakage, inferred=True)
        return RuleOutcome(rule, "no-match", text, inferred=True)

    def _describe_broken_patterns(self, rule: Source) -> str:
        """If each of a rule's patterns has a plain mistake, describe the first. Else return ""."""
        dialect = self._analysis.dialect
        if not dialect or not rule.trigger or not rule.trigger.patterns:
            return ""
        descriptions = []
        for pattern in rule.trigger.patterns:
            mistake = find_slip(pattern.text, dialect)
            if not mistake:
                return ""
            descriptions.append(f"{pattern.text} doesn't match as meant: {mistake.text}")
        return descriptions[0]

    def _describe_touch(self, touch: _FirstTouch) -> str:
        """Name a touched file and its step, as in "src/a.ts (step 3)"."""
        return f"{self._analysis.label(touch.file.path)} (step {touch.number})"

    def _describe_versions(self) -> str:
        """Name the agent's version that wrote the transcript, and the one that memtui models."""
        analysis = self._analysis
        recorded_version = " and ".join(self._timeline.versions) or "of an unrecorded version"
        return f"{analysis.info.title} {recorded_version}; memtui models {analysis.version}"
