"""The lines of a memory file, and the markers that version 5.2 puts at their ends."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from memtui.text.lines import BOM, JS_SPACE, split_lines

MARKER = "<!-- atomcode-memory:"
STATUSES = ("active", "outdated", "deprecated")
SPACE = JS_SPACE.replace("\ufeff", "\x85")  # What Rust trims: not a BOM.
_TIMES = ("created_at", "updated_at", "expires_at")
_LENGTHS = {"topic": 128, "source": 512}


class Entry(NamedTuple):
    line: int
    raw: str  # The line, less its end.
    start: int  # Where `text` stands in `raw`.
    text: str
    marker: dict[str, Any]
    fault: str = ""  # Why the marker would be refused.

    @property
    def status(self) -> str:
        return str(self.marker.get("status", "active"))


def parse(text: str, markers: bool, start: int = 1) -> Iterator[Entry]:
    """Before the line `start`, only entries with a marker."""
    lines_by_id: dict[str, int] = {}
    for number, line in enumerate(split_lines(text), 1):
        if number < start and not (markers and MARKER in line):
            continue
        raw, bare = line.rstrip("\r\n"), line.strip(SPACE)
        marked = markers and MARKER in bare
        lead = "> - " if marked and bare.startswith("> - ") else "- "
        if not bare.startswith(lead):
            if marked:
                cause = "a BOM stands before it" if bare[0] == BOM else "its line is no `- ` item"
                yield Entry(number, raw, 0, raw.partition(MARKER)[0].rstrip(), {}, cause)
            continue
        entry = Entry(number, raw, raw.index(lead) + len(lead), bare[len(lead) :], {})
        if marked:
            body, _, rest = entry.text.partition(MARKER)
            entry = entry._replace(text=body.rstrip(SPACE))
            try:
                entry = entry._replace(marker=_read_marker(rest))
                if (first := lines_by_id.setdefault(entry.marker["id"], number)) != number:
                    raise ValueError(f"line {first} has the same id")
            except (ValueError, RecursionError) as error:
                entry = entry._replace(fault=str(error))
        yield entry


def _read_marker(rest: str) -> dict[str, Any]:
    if not (rest.startswith("v1 ") and rest.endswith(" -->")):
        raise ValueError("it isn't a whole v1 marker that ends the line with ` -->`")
    pairs = json.loads(rest[3:-3], object_pairs_hook=tuple)
    if not isinstance(pairs, tuple) or len(dict(pairs)) < len(pairs):
        raise ValueError("it isn't a JSON object with each key once")
    check_marker(marker := dict(pairs))
    return marker


def check_marker(marker: dict[str, Any]) -> None:
    """Raises `ValueError` for a marker that the agent would refuse."""
    if unknown := marker.keys() - {"id", "status", "pinned", *_TIMES, *_LENGTHS}:
        raise ValueError(f"it has the unknown key `{min(unknown)}`")
    name = marker.get("id")
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9._-]{1,96}", name):
        raise ValueError("`id` must be 1 to 96 letters, digits, dots, dashes or underscores")
    if marker.get("status", "active") not in STATUSES:
        raise ValueError(f"`status` must be one of {', '.join(STATUSES)}")
    if not isinstance(marker.get("pinned", False), bool):
        raise ValueError("`pinned` must be true or false")
    for key, limit in _LENGTHS.items():
        value = marker.get(key)
        if value is not None and not (isinstance(value, str) and len(value) <= limit):
            raise ValueError(f"`{key}` must be text of at most {limit} characters")
    for key in _TIMES:
        if marker.get(key) is not None and not moment(marker[key]):
            raise ValueError(f"`{key}` must be a time such as 2027-01-31T00:00:00Z")


def moment(value: object) -> datetime | None:
    """An RFC 3339 time."""
    shape = r"(?a)\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]\d\d:\d\d)"
    try:
        valid = isinstance(value, str) and re.fullmatch(shape, value)
        return datetime.fromisoformat(str(value).upper()) if valid else None
    except ValueError:
        return None


def spelt(marker: dict[str, Any]) -> str:
    text = json.dumps(marker, ensure_ascii=False, separators=(",", ":"))
    return MARKER + "v1 " + text.replace("<", "\\u003c").replace(">", "\\u003e") + " -->"
