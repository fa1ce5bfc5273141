"""How often each rule was sent and each skill was used, over all of a project's conversations."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtui.agents.transcript_format import TranscriptFormat
from memtui.analysis import Analysis
from memtui.disk.records import Stamp
from memtui.formats.frontmatter.written import find_written
from memtui.store.transcripts.reading import read_events, require_transcript_reader

_EVENTS_READ_FOR_START_TIME = 3
_EVENTS_READ_FOR_VERSION = 50


class SkillUsage(NamedTuple):
    """How often each skill was used, by the model or by the user, over all conversations."""

    conversations: int
    times_by_name: dict[str, list[float]]
    conversations_by_name: Counter[str]


class RuleUsage(NamedTuple):
    """How often each rule was sent, over all of a project's conversations."""

    conversations: int
    left_out: int  # Further conversations, whose transcripts record no rules.
    first: float  # The earliest time known in the conversations that are counted.
    last: float  # The latest.
    times_by_rule: dict[Path, list[float]]  # When each rule was sent, by its real path.
    conversations_by_rule: Counter[Path]  # In how many of the conversations.
    skills: SkillUsage | None = None


class _Sending(NamedTuple):
    """One time that a transcript records a rule as sent."""

    record_id: object  # The same in a fork that has copied the record.
    rule_path: Path
    time: float


def count_rule_usage(analysis: Analysis) -> RuleUsage:
    """Count when and in how many conversations each rule was sent, subagents included.

    Conversations whose transcripts record no rules are left out.
    """
    reader = require_transcript_reader(analysis)
    conversations = reader.conversations()
    counted = [stamp for stamp in conversations if _sendings_in(reader, stamp) is not None]

    # A fork copies records with their ids, so each id counts once for a rule.
    unique_sendings: dict[tuple[object, Path], _Sending] = {}
    conversation_counts: Counter[Path] = Counter()
    for stamp in counted:
        rule_paths = set()
        for sending in _sendings_with_subagents(reader, stamp):
            unique_sendings[sending.record_id, sending.rule_path] = sending
            rule_paths.add(sending.rule_path)
        conversation_counts.update({analysis.view.real(path) for path in rule_paths})

    times_by_rule: dict[Path, list[float]] = {}
    known_times = _times_of_conversations(reader, counted)
    for sending in unique_sendings.values():
        times_by_rule.setdefault(analysis.view.real(sending.rule_path), []).append(sending.time)
        known_times.append(sending.time)
    return RuleUsage(
        conversations=len(counted),
        left_out=len(conversations) - len(counted),
        first=min(known_times, default=0),
        last=max(known_times, default=0),
        times_by_rule=times_by_rule,
        conversations_by_rule=conversation_counts,
        skills=_count_skill_usage(analysis, conversations),
    )


def _times_of_conversations(reader: TranscriptFormat, newest_first: Sequence[Stamp]) -> list[float]:
    """Return when each transcript was last written, and the times of the oldest's first events."""
    if not newest_first:
        return []
    times = [stamp.modified for stamp in newest_first]
    oldest_events = read_events(reader, newest_first[-1].path, faults=Counter())
    for _record_id, time, _event in islice(oldest_events, _EVENTS_READ_FOR_START_TIME):
        if time:
            times.append(time)
    return times


def _sendings_with_subagents(reader: TranscriptFormat, conversation: Stamp) -> list[_Sending]:
    """List each sending of a rule in a conversation's transcript, and in its subagents'."""
    sendings: list[_Sending] = []
    for stamp in (conversation, *reader.subagent_files(conversation.path)):
        sendings += _sendings_in(reader, stamp) or []
    return sendings


def _sendings_in(reader: TranscriptFormat, stamp: Stamp) -> list[_Sending] | None:
    """List each sending of a rule in one transcript, or return None if it doesn't record them.

    The cache goes by the reader's class and folder, since each analysis makes a new reader.
    """
    return _read_sendings(type(reader), reader.folder, stamp)


@lru_cache(maxsize=4096)
def _read_sendings(
    reader_class: type[TranscriptFormat], folder: Path, stamp: Stamp
) -> list[_Sending] | None:
    """Read each sending of a rule from one transcript, or return None if it doesn't record them.

    A record with no id is known by its place in the file, and one with no time gets the file's.
    """
    reader = reader_class(folder)
    records_rules = reader.records_rules_always
    sendings: list[_Sending] = []
    events = read_events(reader, stamp.path, faults=Counter(), marks=reader.rule_marks)
    for record_id, time, event in events:
        if event.kind in ("startup", "skill-list") or (event.kind == "sent" and event.files):
            records_rules = True
        if event.kind != "sent":
            continue
        for file in event.files:
            unique_id = record_id or (stamp, len(sendings))
            sendings.append(_Sending(unique_id, file.path, time or stamp.modified))
    if not records_rules and not reader.records_rules_in(_read_version(reader, stamp)):
        return None
    return sendings


def _read_version(reader: TranscriptFormat, stamp: Stamp) -> str:
    """Return the release of the agent that began a transcript, or "" if its start doesn't say."""
    events = read_events(reader, stamp.path, faults=Counter())
    for _record_id, _time, event in islice(events, _EVENTS_READ_FOR_VERSION):
        if event.kind == "version":
            return event.text
    return ""


# Skills.


class _SkillUse(NamedTuple):
    """One time that a transcript records a skill as asked for."""

    record_id: object
    name: str
    time: float


def _count_skill_usage(analysis: Analysis, conversations: Sequence[Stamp]) -> SkillUsage | None:
    """Count the uses of the project's skills, subagents included, if there are any skills."""
    reader = require_transcript_reader(analysis)
    skills = [skill for skill in analysis.skill_rows if skill.text]
    if not skills or not conversations or not reader.skill_marks:
        return None
    own_names = {}  # A skill may be asked for by its `name` key too.
    for skill in skills:
        written = find_written(skill.raw, "name")
        if written:
            own_names[written.value.strip("\"'")] = skill.name
    own_names.update({skill.name: skill.name for skill in skills})

    unique_uses: dict[tuple[object, str], float] = {}
    conversation_counts: Counter[str] = Counter()
    for conversation in conversations:
        used = set()
        for stamp in (conversation, *reader.subagent_files(conversation.path)):
            for use in _read_skill_uses(type(reader), reader.folder, stamp):
                name = own_names.get(use.name, use.name)
                unique_uses[use.record_id, name] = use.time
                used.add(name)
        conversation_counts.update(used)

    times_by_name: dict[str, list[float]] = {}
    for (_record_id, name), time in unique_uses.items():
        times_by_name.setdefault(name, []).append(time)
    return SkillUsage(len(conversations), times_by_name, conversation_counts)


@lru_cache(maxsize=4096)
def _read_skill_uses(
    reader_class: type[TranscriptFormat], folder: Path, stamp: Stamp
) -> list[_SkillUse]:
    """Read each use of a skill from one transcript. A call that failed is none."""
    reader = reader_class(folder)
    uses: dict[object, _SkillUse] = {}  # By the id of the call, or else of the record.
    events = read_events(reader, stamp.path, faults=Counter(), marks=reader.skill_marks)
    for number, (record_id, time, event) in enumerate(events):
        if event.kind == "skill-use":
            unique_id = record_id or (stamp, number)
            uses[event.id or unique_id] = _SkillUse(unique_id, event.name, time or stamp.modified)
        elif event.kind == "failed":
            uses.pop(event.id, None)
    return list(uses.values())
