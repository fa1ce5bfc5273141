"""Read one memory file into rows, before the block's limit has its say."""

from datetime import datetime
from pathlib import Path

from memtui.agents.atomcode import entries
from memtui.agents.atomcode.entries import Entry
from memtui.agents.kit.loading.sources import read_whole
from memtui.disk.view import DiskView
from memtui.model import Reason, Source, State
from memtui.text.display import first_line
from memtui.text.lines import BOM, split_lines
from memtui.text.lone_cr import describe_lone_crs, find_joined_line
from memtui.text.words import plural

TAIL_BYTES = 65_536  # The agent reads only so much of a file's end, and pinned entries.
MAX_OLDER_LINES = 5000  # How far before that tail memtui still lists entries.


def read_entries(view: DiskView, path: Path, scope: str, markers: bool) -> list[Source]:
    """Return a row for each entry, as if all had room, or one for a file that can't be read."""
    if not view.exists(path):
        return []
    file = read_whole(view, path, scope, kind="record")
    if not file.is_sent:
        return [file]
    data = view.read(path).data
    encoding_note = file.encoding_note
    if encoding_note and (len(data) <= TAIL_BYTES or b"\0" in data):
        text = f"it is saved in {encoding_note.encoding}, so the agent reads it as empty"
        return [file.skipped(encoding_note._replace(text=text))._replace(notes=())]

    first_read_line = _first_line_of_tail(data)
    unlisted_lines = first_read_line - MAX_OLDER_LINES - 1
    rows = []
    if unlisted_lines > 0:
        text = f"its first {unlisted_lines:,} lines are neither sent nor listed here"
        rows.append(file.skipped(Reason("before-tail", text, path, line=1)))
    rows += _make_rows(file, markers, first_read_line, view.now)
    rows = _with_unread_lines_named(file, rows)
    return _with_lone_crs_named(file, rows)


def _with_unread_lines_named(file: Source, rows: list[Source]) -> list[Source]:
    """Return the rows with a note on each wrapped entry, and a row for items with other bullets."""
    lines = split_lines(file.raw.removeprefix(BOM))
    named = []
    for row in rows:
        if row.kind == "entry" and entries.find_wrapped_lines(lines, row.line):
            text = "this indented line isn't sent, since an entry is only one line"
            row = row.with_notes([Reason("not-an-entry", text, line=row.line + 1)])
        named.append(row)

    numbers = entries.find_other_bullets(lines)
    if numbers:
        text = f"only `- ` starts an entry, so AtomCode ignores {plural(len(numbers), 'list item')}"
        reason = Reason("not-an-entry", text, file.path, numbers[0])
        named.append(file.skipped(reason)._replace(key="not-an-entry", notes=()))
    return named


def _with_lone_crs_named(file: Source, rows: list[Source]) -> list[Source]:
    """Return the rows with any lone CRs named: on the entry that they make of many, or in a row."""
    line = find_joined_line(file.raw)
    if not line:
        return rows
    cause = describe_lone_crs(file.raw)
    text = f"{cause}, so AtomCode reads them as one line, and sees no new entry in it"
    reason = Reason("line-ends", text, file.path, line, blames_line_ends=True)
    has_broken_marker = any(row.line == line and row.reason.code == "bad-marker" for row in rows)
    if has_broken_marker:
        text = f"{cause}, which breaks a marker, and that drops every entry of this file"
        marker_reason = reason._replace(code="bad-marker", text=text)
        return [row.skipped(marker_reason) for row in rows]
    if not any(row.line == line and row.is_sent for row in rows):
        return [*rows, file.skipped(reason)._replace(key="line-ends", notes=())]

    note = reason._replace(text=f"{cause}, so AtomCode reads them as one entry")
    return [row.with_notes([note]) if row.line == line else row for row in rows]


def _first_line_of_tail(data: bytes) -> int:
    """Return the number of the first line that lies whole within a file's last 64 KiB."""
    if len(data) <= TAIL_BYTES:
        return 1
    line_with_the_cut = data.count(b"\n", 0, len(data) - TAIL_BYTES) + 1
    return line_with_the_cut + 1


def _make_rows(file: Source, markers: bool, first_read_line: int, now: datetime) -> list[Source]:
    """Make a row for each of a file's entries, and skip those that the agent leaves out."""
    # A BOM hides a plain first entry, and makes a marked one malformed.
    first_is_marked = markers and entries.MARKER in file.raw.partition("\n")[0]
    bom_hides_first = file.raw.startswith(BOM) and not first_is_marked
    text = file.raw.removeprefix(BOM) if bom_hides_first else file.raw
    parsed = list(entries.parse(text, markers, start=first_read_line - MAX_OLDER_LINES))
    faulty = [entry for entry in parsed if entry.fault]

    rows = []
    for entry in parsed:
        row = _make_row(file, entry)
        reason: Reason | None
        if faulty:
            line = faulty[0].line
            cause = f"the marker on line {line} drops every entry of this file: {faulty[0].fault}"
            blames_bom = faulty[0].raw.startswith(BOM) and line == 1
            reason = Reason("bad-marker", cause, file.path, line, blames_bom=blames_bom)
        elif bom_hides_first and entry.line == 1:
            cause = "a BOM at the start of the file hides this entry"
            reason = Reason("entry-bom", cause, file.path, entry.line)
        else:
            reason = _why_left_out(row, entry, first_read_line, now)
        rows.append(row.skipped(reason) if reason else row)
    return rows


def _make_row(file: Source, entry: Entry) -> Source:
    """Make the row for an entry that is sent whole."""
    row = Source(
        file.path,
        file.scope,
        kind="entry",
        state=State.LOADED,
        reason=Reason("fits", "the block has room for it", file.path, entry.line),
        raw=entry.raw,
        type="pinned" if entry.is_pinned else "",
        pinned=entry.is_pinned,
        key=str(entry.line),
        name=first_line(entry.text, limit=60),
        line=entry.line,
        modified=file.modified,
    )
    return row.with_spans((entry.start, entry.start + len(entry.text)))


def _why_left_out(row: Source, entry: Entry, first_read_line: int, now: datetime) -> Reason | None:
    """Return why an entry is left out, if it is inactive, expired or too early in its file."""
    if entry.status != "active":
        return Reason("inactive", f"it is {entry.status}", row.path, row.line)
    expiry = entries.parse_time(entry.marker.get("expires_at"))
    if expiry and expiry <= now:
        return Reason("expired", f"it expired on {expiry:%Y-%m-%d}", row.path, row.line)
    if entry.line < first_read_line and not entry.is_pinned:
        text = f"“{row.name}” lies before the last 64 KiB, which alone are read"
        return Reason("before-tail", text, row.path, row.line)
    return None
