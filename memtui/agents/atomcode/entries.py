"""The lines of a memory file, and the markers that version 5.2 puts at their ends."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from memtui.text.lines import BOM, JS_SPACE, split_lines

MARKER = "<!-- atomcode-memory:"
STATUSES = ("active", "outdated", "deprecated")
BULLET = "- "
QUOTED_BULLET = "> - "  # Starts an entry that isn't active, so that older versions pass over it.
SPACE = JS_SPACE.replace("\ufeff", "\x85")  # What Rust trims: not a BOM.
_TIME_KEYS = ("created_at", "updated_at", "expires_at")
_MAX_LENGTHS = {"topic": 128, "source": 512}
_KEYS = {"id", "status", "pinned", *_TIME_KEYS, *_MAX_LENGTHS}
_WRAPPED_LINE = r"[ \t]++(?!(?:> )?- |<!--)\S"  # An indented item is an entry of its own.
_OTHER_BULLET = r"(?:[*+•–—]\s|-[\t\xa0\u3000])\s*\w|-[^\W\d]"
_RFC_3339 = r"(?a)\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]\d\d:\d\d)"


class Entry(NamedTuple):
    """One line of a memory file."""

    line: int
    raw: str  # The line, less its end.
    start: int  # Where `text` stands in `raw`.
    text: str
    marker: dict[str, Any]  # The values in the comment at its end. Empty if it has no valid one.
    fault: str = ""  # Why the marker would be refused.

    @property
    def status(self) -> str:
        return str(self.marker.get("status", "active"))

    @property
    def is_pinned(self) -> bool:
        return bool(self.marker.get("pinned"))


def parse(text: str, markers: bool, start: int = 1) -> Iterator[Entry]:
    """Yield a memory file's entries. Before the line `start`, only those with a marker count.

    A marker is a comment with JSON at an entry's end. `markers` says whether the agent's version
    knows them.
    """
    line_by_id: dict[str, int] = {}
    for number, line in enumerate(split_lines(text), 1):
        if markers and MARKER in line:
            entry = _parse_marked_line(line, number)
            if entry.marker:
                first_line = line_by_id.setdefault(entry.marker["id"], number)
                if first_line != number:
                    entry = entry._replace(fault=f"line {first_line} has the same id")
            yield entry
        elif number >= start and line.strip(SPACE).startswith(BULLET):
            yield _parse_item(line, number, BULLET)


def find_wrapped_lines(lines: Sequence[str], entry_line: int) -> list[int]:
    """Return the numbers of the indented lines that go on from an entry. The agent ignores them."""
    numbers = []
    for number in range(entry_line + 1, len(lines) + 1):
        if not re.match(_WRAPPED_LINE, lines[number - 1]):
            break
        numbers.append(number)
    return numbers


def find_other_bullets(lines: Sequence[str]) -> list[int]:
    """Return the numbers of the lines that look like entries, but don't start with `- `."""
    return [number for number, line in enumerate(lines, 1) if re.match(_OTHER_BULLET, line)]


def _parse_item(line: str, number: int, bullet: str) -> Entry:
    """Make an entry of all that follows a line's bullet."""
    start = line.index(bullet) + len(bullet)
    text = line.strip(SPACE).removeprefix(bullet)
    return Entry(number, line.rstrip("\r\n"), start, text, marker={})


def _parse_marked_line(line: str, number: int) -> Entry:
    """Make an entry of a line with a marker. If the agent would refuse it, its fault says why."""
    stripped = line.strip(SPACE)
    if stripped.startswith(QUOTED_BULLET):
        entry = _parse_item(line, number, QUOTED_BULLET)
    elif stripped.startswith(BULLET):
        entry = _parse_item(line, number, BULLET)
    else:
        fault = "a BOM stands before it" if stripped[0] == BOM else "its line is no `- ` item"
        raw = line.rstrip("\r\n")
        before_marker, _, _ = raw.partition(MARKER)
        return Entry(number, raw, start=0, text=before_marker.rstrip(), marker={}, fault=fault)

    text, _, rest_of_marker = entry.text.partition(MARKER)
    entry = entry._replace(text=text.rstrip(SPACE))
    try:
        return entry._replace(marker=_read_marker(rest_of_marker))
    except (ValueError, RecursionError) as error:
        return entry._replace(fault=str(error))


def _read_marker(rest: str) -> dict[str, Any]:
    """Parse what follows a marker's opening. Raises `ValueError` if the agent would refuse it."""
    if not (rest.startswith("v1 ") and rest.endswith(" -->")):
        raise ValueError("it isn't a whole v1 marker that ends the line with ` -->`")
    # An object is read as its pairs, so that a repeated key shows.
    pairs = json.loads(rest[len("v1 ") : -len("-->")], object_pairs_hook=tuple)
    if not isinstance(pairs, tuple) or len(dict(pairs)) < len(pairs):
        raise ValueError("it isn't a JSON object with each key once")
    marker = dict(pairs)
    check_marker(marker)
    return marker


def check_marker(marker: dict[str, Any]) -> None:
    """Raise `ValueError` for a marker whose keys or values the agent would refuse."""
    unknown_keys = marker.keys() - _KEYS
    if unknown_keys:
        raise ValueError(f"it has the unknown key `{min(unknown_keys)}`")
    entry_id = marker.get("id")
    if not isinstance(entry_id, str) or not re.fullmatch(r"[A-Za-z0-9._-]{1,96}", entry_id):
        raise ValueError("`id` must be 1 to 96 letters, digits, dots, dashes or underscores")
    if marker.get("status", "active") not in STATUSES:
        raise ValueError(f"`status` must be one of {', '.join(STATUSES)}")
    if not isinstance(marker.get("pinned", False), bool):
        raise ValueError("`pinned` must be true or false")
    for key, limit in _MAX_LENGTHS.items():
        value = marker.get(key)
        if value is not None and not (isinstance(value, str) and len(value) <= limit):
            raise ValueError(f"`{key}` must be text of at most {limit} characters")
    for key in _TIME_KEYS:
        if marker.get(key) is not None and not parse_time(marker[key]):
            raise ValueError(f"`{key}` must be a time such as 2027-01-31T00:00:00Z")


def parse_time(value: object) -> datetime | None:
    """Return the time that a value gives in RFC 3339, or None if it gives none."""
    if not isinstance(value, str) or not re.fullmatch(_RFC_3339, value):
        return None
    try:
        return datetime.fromisoformat(value.upper())
    except ValueError:
        return None


def write_marker(marker: dict[str, Any]) -> str:
    """Return a marker as a comment. Angle brackets are escaped, so that no value can end it."""
    text = json.dumps(marker, ensure_ascii=False, separators=(",", ":"))
    text = text.replace("<", "\\u003c").replace(">", "\\u003e")
    return f"{MARKER}v1 {text} -->"
