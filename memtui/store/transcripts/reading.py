"""Read this project's transcripts: in brief, step by step, and for how often rules trigger.

They are streamed, and nothing of them is written anywhere.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtui.agents.transcript_format import Event, TranscriptFormat
from memtui.agents.transcript_format import Sent as Sent
from memtui.analysis import Analysis
from memtui.disk.records import Stamp as Stamp
from memtui.disk.records import records
from memtui.model import Refused
from memtui.text.display import first_line
from memtui.text.secrets import redacted

_LAST_TIME = 2**32


@dataclass
class Step:
    tool: str
    path: Path | None
    text: str
    time: float
    failed: bool = False
    injected: list[Sent] = field(default_factory=list)
    subagent: "Timeline | None" = None


@dataclass
class Timeline:
    startup: list[Sent] | None = None  # None where the transcript doesn't record it.
    steps: list[Step] = field(default_factory=list)
    version: str = ""
    faults: Counter[str] = field(default_factory=Counter)


class Summary(NamedTuple):
    stamp: Stamp
    title: str
    touched: int
    triggered: int
    tokens: tuple[int, int]

    @property
    def id(self) -> str:
        return self.stamp.path.stem


class Usage(NamedTuple):
    conversations: int
    left_out: int  # Further conversations, whose transcripts record no rules.
    first: float
    last: float
    times: dict[Path, list[float]]  # When each rule was sent, by its real path.
    sent_in: Counter[Path]  # In how many of the conversations.


def format_of(analysis: Analysis) -> TranscriptFormat:
    if not (found := analysis.transcripts):
        raise Refused(f"memtui can't read {analysis.info.title}'s transcripts")
    return found


def named(kind: TranscriptFormat, typed: str) -> Stamp:
    found = [stamp for stamp in kind.conversations() if stamp.path.stem.startswith(typed)]
    found = [stamp for stamp in found if stamp.path.stem == typed] or found
    if len(found) != 1:
        fault = (
            f"{len(found)} conversations start with" if found else "no conversation here is called"
        )
        raise Refused(f"{fault} {typed}; `memtui transcripts` lists them")
    return found[0]


def _events(
    kind: TranscriptFormat, file: Path, faults: Counter[str], marks: Sequence[bytes] = ()
) -> Iterator[tuple[str, float, Event]]:
    """Each with its record's id and time."""
    for record in records(file, marks):
        try:
            if record is None:
                raise ValueError
            id, time = kind.identity(record)
            for event in kind.events(record, file):
                faults["unknown record"] += event.kind == "unknown"
                yield id, time if 0 < time < _LAST_TIME else 0, event
        except OSError:
            faults["missing side file"] += 1
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ):
            faults["damaged line"] += 1


def summary(kind: TranscriptFormat, stamp: Stamp) -> Summary:
    titles, touched, rules = dict[str, str](), set[Path](), set[Path]()
    total, reply, latest = (0, 0), "", (0, 0)
    for _, _, event in _events(kind, stamp.path, Counter()):
        if event.kind == "usage":  # A reply's rows repeat its use, and the last one is whole.
            total = total if event.id == reply else (total[0] + latest[0], total[1] + latest[1])
            reply, latest = event.id, event.tokens
        elif event.kind == "title":
            titles[event.name] = event.text
        elif event.kind == "sent":
            rules.update(file.path for file in event.files)
        elif event.name == "Prompt":
            titles.setdefault("prompt", event.text)
        elif event.path and event.name in kind.reading_tools + kind.writing_tools:
            touched.add(event.path)
    title = next(
        (titles[key] for key in ("custom", "ai", "summary", "prompt") if key in titles), ""
    )
    tokens = (total[0] + latest[0], total[1] + latest[1])
    return Summary(stamp, first_line(redacted(title), 200), len(touched), len(rules), tokens)


def timeline(kind: TranscriptFormat, file: Path, cwd: Path, depth: int = 0) -> Timeline:
    found, calls, prompt = Timeline(), dict[str, Step](), ""
    subagents = dict(kind.subagents(file))
    for _, time, event in _events(kind, file, found.faults):
        step = calls.get(event.id) or (found.steps[-1] if found.steps else None)
        if event.kind == "step":
            was, prompt = prompt, event.text if event.name == "Prompt" else prompt
            # The first prompt is the title, and a file restored after a compaction is no mention.
            if event.name == "Mention" and (
                not event.path
                or event.path.name not in prompt
                or (step and step.tool not in ("Prompt", "Mention"))
            ):
                continue
            if event.name != "Prompt" or was:
                found.steps.append(
                    Step(event.name, event.path and cwd / event.path, redacted(event.text), time)
                )
                calls |= {event.id: found.steps[-1]} if event.id else {}
        elif (
            event.kind == "startup"
            and found.startup is None
            and not any(s.tool == "Compact" for s in found.steps)
        ):
            found.startup = list(event.files)
        elif event.files:
            if not step:
                found.steps.append(step := Step("Prompt", None, redacted(prompt), time))
            step.injected += event.files
        elif event.kind == "failed" and step:
            step.failed = True
        elif event.kind == "subagent" and event.path:
            subagents[event.id] = event.path
        elif event.kind == "version":
            found.version = event.text
    for id, path in subagents.items():
        if id in calls and depth < 3:
            found.faults["missing side file"] += not path.is_file()
            calls[id].subagent = inner = (
                timeline(kind, path, cwd, depth + 1) if path.is_file() else None
            )
            found.faults += inner.faults if inner else Counter()
    return found


@lru_cache(maxsize=4096)
def _sendings(
    kind: type[TranscriptFormat], folder: Path, stamp: Stamp
) -> list[tuple[str, Path, float]] | None:
    """None for a transcript that doesn't record which rules were sent."""
    reader, found, is_recorded = kind(folder), [], kind.records_rules_always
    for id, time, event in _events(reader, stamp.path, Counter(), reader.rule_marks):
        is_recorded = is_recorded or event.kind == "startup" or bool(event.files)
        found += [(id, file.path, time) for file in event.files if event.kind == "sent"]
    return found if is_recorded else None


def usage(analysis: Analysis) -> Usage:
    kind, seen = format_of(analysis), dict[object, tuple[Path, float]]()
    read, every = partial(_sendings, type(kind), kind.folder), kind.conversations()
    counted = [stamp for stamp in every if read(stamp) is not None]
    sent_in: Counter[Path] = Counter()
    for stamp in counted:
        sent: set[Path] = set()
        for each in (stamp, *kind.side_files(stamp.path)):
            # A fork copies records with their ids, so each id counts once.
            for place, (id, path, time) in enumerate(read(each) or ()):
                seen[id or (each, place), path] = (path, time or each.modified)
                sent.add(path)
        sent_in.update({analysis.view.real(path) for path in sent})
    times: dict[Path, list[float]] = {}
    for path, time in seen.values():
        times.setdefault(analysis.view.real(path), []).append(time)
    known = [stamp.modified for stamp in counted] + [time for _, time in seen.values()]
    if counted:
        first_events = islice(_events(kind, counted[-1].path, Counter()), 3)
        known += [time for _, time, _ in first_events if time]
    first, last = min(known, default=0), max(known, default=0)
    return Usage(len(counted), len(every) - len(counted), first, last, times, sent_in)
