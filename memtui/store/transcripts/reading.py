"""Find this project's transcripts, and read their events or a summary of each.

They are streamed, and nothing of them is written anywhere.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.transcript_format import PROMPT, Event, TranscriptFormat
from memtui.agents.transcript_format import SentFile as SentFile
from memtui.analysis import Analysis
from memtui.disk.records import Stamp as Stamp
from memtui.disk.records import read_records
from memtui.model import Refused
from memtui.text.display import first_line
from memtui.text.secrets import redacted

# What can be passed over in a transcript, as the user is told of it.
DAMAGED_LINE = "damaged line"
MISSING_SIDE_FILE = "missing side file"
UNKNOWN_RECORD = "unknown record"

# What an agent's reader may raise on a record of the wrong shape.
_DAMAGE_ERRORS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
_LATEST_PLAUSIBLE_TIME = 2**32  # In seconds since 1970.
_TITLE_KINDS_BEST_FIRST = ("custom", "ai", "summary", "prompt")
_MAX_TITLE_LENGTH = 200


class Summary(NamedTuple):
    """One conversation in brief, for a row of a list."""

    stamp: Stamp
    title: str
    files_touched: int  # How many files were read or written.
    rules_triggered: int  # How many rules were sent after start-up.
    tokens: tuple[int, int]  # In and out.

    @property
    def id(self) -> str:
        return self.stamp.path.stem


def require_transcript_reader(analysis: Analysis) -> TranscriptFormat:
    """Return the reader for the agent's transcripts. Raises `Refused` if memtui has none."""
    reader = analysis.transcripts
    if not reader:
        raise Refused(f"memtui can't read {analysis.info.title}'s transcripts")
    return reader


def find_conversation(reader: TranscriptFormat, typed: str) -> Stamp:
    """Find the conversation whose id is the typed text, or else the only one that starts with it.

    Raises `Refused` if there is none, or there are several.
    """
    matches = [stamp for stamp in reader.conversations() if stamp.path.stem.startswith(typed)]
    exact_matches = [stamp for stamp in matches if stamp.path.stem == typed]
    if exact_matches:
        matches = exact_matches
    hint = "`memtui transcripts` lists them"
    if not matches:
        raise Refused(f"no conversation here is called {typed}; {hint}")
    if len(matches) > 1:
        raise Refused(f"{len(matches)} conversations start with {typed}; {hint}")
    return matches[0]


def read_events(
    reader: TranscriptFormat, file: Path, faults: Counter[str], marks: Sequence[bytes] = ()
) -> Iterator[tuple[str, float, Event]]:
    """Yield the record's id, the time and the event, for each event in a transcript.

    What can't be read is counted in `faults`, and a time that can't be right becomes 0. With
    `marks`, only lines that hold one are read. The tuples are plain because they are so many.
    """
    for record in read_records(file, marks):
        if record is None:
            faults[DAMAGED_LINE] += 1
            continue
        try:
            record_id, time = reader.id_and_time(record)
            for event in reader.events(record, file):
                faults.setdefault(UNKNOWN_RECORD, 0)  # Faults are listed in the order of the keys.
                if event.kind == "unknown":
                    faults[UNKNOWN_RECORD] += 1
                if not 0 < time < _LATEST_PLAUSIBLE_TIME:
                    time = 0
                yield record_id, time, event
        except OSError:
            faults[MISSING_SIDE_FILE] += 1
        except _DAMAGE_ERRORS:
            faults[DAMAGED_LINE] += 1


def read_summary(reader: TranscriptFormat, stamp: Stamp) -> Summary:
    """Read a whole transcript for its title, and its numbers of files, rules and tokens."""
    titles: dict[str, str] = {}
    touched_paths: set[Path] = set()
    rule_paths: set[Path] = set()
    file_tools = reader.reading_tools + reader.writing_tools
    # Each record of a reply repeats its token counts, and only the last has them whole. So they
    # are added to the totals once the next reply begins.
    reply_id = ""
    reply_in = 0
    reply_out = 0
    total_in = 0
    total_out = 0
    for _record_id, _time, event in read_events(reader, stamp.path, faults=Counter()):
        if event.kind == "usage":
            if event.id != reply_id:
                total_in += reply_in
                total_out += reply_out
                reply_id = event.id
            reply_in, reply_out = event.tokens
        elif event.kind == "title":
            titles[event.name] = event.text
        elif event.kind == "sent":
            rule_paths.update(file.path for file in event.files)
        elif event.kind == "step" and event.name == PROMPT:
            titles.setdefault("prompt", event.text)
        elif event.path and event.name in file_tools:
            touched_paths.add(event.path)
    tokens = (total_in + reply_in, total_out + reply_out)
    return Summary(stamp, _choose_title(titles), len(touched_paths), len(rule_paths), tokens)


def _choose_title(titles_by_kind: Mapping[str, str]) -> str:
    """Return the first line of the best kind of title, with secrets masked, or "" if none."""
    for kind in _TITLE_KINDS_BEST_FIRST:
        if kind in titles_by_kind:
            return first_line(redacted(titles_by_kind[kind]), _MAX_TITLE_LENGTH)
    return ""
