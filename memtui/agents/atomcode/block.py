"""Which entries fit in the memory block, in each version."""

from collections.abc import Iterator
from pathlib import Path

from memtui.agents.atomcode import entries
from memtui.agents.atomcode.entries import Entry
from memtui.agents.kit.loading.sources import read_whole
from memtui.disk.view import DiskView
from memtui.model import Limit, Reason, Source, State
from memtui.text.display import first_line
from memtui.text.lines import BOM, trimmed

TAIL_BYTES = 65_536
MAX_OLDER_LINES = 5000  # How far before that tail memtui still lists entries.
BLOCK_CHARACTERS = 4000
HEADER_CHARACTERS = 79
BUDGET = 3333
ENTRY_CHARACTERS = 500
KNOWLEDGE_CHARACTERS = 1000
KNOWLEDGE_FRAMING = 150
PINNED = "pinned"


def read_scope(view: DiskView, path: Path, scope: str, markers: bool) -> list[Source]:
    """A row for each entry, as if all had room; or one for a file that can't be read."""
    if not view.exists(path):
        return []
    file = read_whole(view, path, scope, "record")
    if not file.sent:
        return [file]
    data = view.read(path).data
    if file.notes and (len(data) <= TAIL_BYTES or 0 in data):
        text = f"it is saved in {file.notes[0].encoding}, so the agent reads it as empty"
        return [file.skipped(file.notes[0]._replace(text=text))._replace(notes=())]
    first = 1
    if len(data) > TAIL_BYTES:
        first = data.count(b"\n", 0, len(data) - TAIL_BYTES) + 2
    # A BOM hides a plain first entry, and makes a marked one malformed.
    is_marked = markers and entries.MARKER in file.raw.partition("\n")[0]
    hidden = 1 if file.raw.startswith(BOM) and not is_marked else 0
    found = list(entries.parse(file.raw[hidden:], markers, first - MAX_OLDER_LINES))
    bad = next((entry for entry in found if entry.fault), None)
    rows = [_row(view, file, entry, first, hidden, bad) for entry in found]
    if first - MAX_OLDER_LINES > 1:
        text = f"its first {first - MAX_OLDER_LINES - 1:,} lines are neither sent nor listed here"
        rows.insert(0, file.skipped(Reason("before-tail", text, path, 1)))
    return rows


def _row(
    view: DiskView, file: Source, entry: Entry, first: int, hidden: int, bad: Entry | None
) -> Source:
    path, line, pinned = file.path, entry.line, entry.marker.get("pinned")
    row = Source(
        path,
        file.scope,
        "entry",
        State.LOADED,
        Reason("fits", "the block has room for it", path, line),
    )
    row = row._replace(raw=entry.raw, key=str(line), name=first_line(entry.text, 60), line=line)
    row = row.with_spans((entry.start, entry.start + len(entry.text)))
    row = row._replace(type=PINNED if pinned else "", modified=file.modified)
    expiry = entries.moment(entry.marker.get("expires_at"))
    if bad:
        text = f"the marker on line {bad.line} drops every entry of this file: {bad.fault}"
        return row.skipped(Reason("bad-marker", text, path, bad.line))
    if line == hidden:
        code, text = "entry-bom", "a BOM at the start of the file hides this entry"
    elif entry.status != "active":
        code, text = "inactive", f"it is {entry.status}"
    elif expiry and expiry <= view.now:
        code, text = "expired", f"it expired on {expiry:%Y-%m-%d}"
    elif line < first and not pinned:
        code, text = (
            "before-tail",
            f"“{row.name}” lies before the last 64 KiB, which alone are read",
        )
    else:
        return row
    return row.skipped(Reason(code, text, path, line))


def _cut(row: Source, length: int, why: str) -> Source:
    start = row.kept[0][0]
    reason = Reason("entry-cut", f"“{row.name or row.path.name}” is cut {why}", row.path, row.line)
    return row.with_spans((start, start + length))._replace(state=State.CUT, reason=reason)


def _evicted(row: Source, why: str) -> Source:
    text = f"“{row.name or row.path.name}” is dropped: {why}"
    return row.skipped(Reason("evicted", text, row.path, row.line))


def fill_in_order(rows: list[Source], project: str) -> tuple[list[Source], Limit]:
    """4.24: everything is written out, and the block is cut wherever its limit falls."""
    used, scope, placed = HEADER_CHARACTERS, "", []
    for row in rows:
        if row.sent:
            if row.scope != scope:
                scope = row.scope
                used += len("\n[Global]\n" if scope == "global" else f"\n[Project: {project}]\n")
            room = BLOCK_CHARACTERS - used - len("- ")
            used += len(f"- {row.text}\n")
            if room <= 0:
                row = _evicted(row, f"earlier entries fill the {BLOCK_CHARACTERS:,} characters")
            elif room < len(row.text):
                row = _cut(row, room, f"where the block reaches {BLOCK_CHARACTERS:,} characters")
        placed.append(row)
    return placed, Limit("memory block", used if scope else 0, BLOCK_CHARACTERS, "characters")


def fill_by_priority(rows: list[Source], knowledge: Source | None) -> tuple[list[Source], Limit]:
    """5.2: pinned entries, the knowledge index, then the rest; nearest and newest first."""
    rows = [_shortened(row) for row in rows] + ([_knowledge(knowledge)] if knowledge else [])
    room, wanted = BUDGET, 0
    for at in _by_priority(rows):
        row = rows[at]
        overhead = 3 if row.kind == "entry" else KNOWLEDGE_FRAMING + len(str(row.path))
        wanted += len(row.text) + overhead
        if len(row.text) + overhead > room:
            rows[at] = _evicted(row, f"pinned and newer entries leave {room:,} characters")
            continue
        room -= len(row.text) + overhead
    return rows, Limit("memory block", wanted, BUDGET, "characters")


def _by_priority(rows: list[Source]) -> Iterator[int]:
    live = [at for at in reversed(range(len(rows))) if rows[at].sent]
    yield from sorted(live, key=lambda at: (rows[at].type != PINNED, rows[at].kind == "entry"))


def _shortened(row: Source) -> Source:
    if len(row.text) <= ENTRY_CHARACTERS:
        return row
    row = _cut(row, ENTRY_CHARACTERS, f"at {ENTRY_CHARACTERS} characters")
    return row._replace(text=row.text + " …")


def _knowledge(index: Source) -> Source:
    if not index.sent:
        return index
    index = index.with_spans(trimmed(index.raw, space=entries.SPACE))
    if not index.text:
        return index.skipped(Reason("empty", "it is blank", index.path))
    if len(index.text) > KNOWLEDGE_CHARACTERS:
        return _cut(index, KNOWLEDGE_CHARACTERS, f"at {KNOWLEDGE_CHARACTERS:,} characters")
    return index
