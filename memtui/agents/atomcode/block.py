"""Which entries fit in the memory block, in each version."""

from memtui.agents.atomcode.entries import SPACE
from memtui.model import Limit, Reason, Source, State
from memtui.text.lines import trimmed_span

# Version 4.24.
BLOCK_CHARACTERS = 4000
HEADER_CHARACTERS = 79

# Version 5.2.
BUDGET = 3333
ENTRY_CHARACTERS = 500
KNOWLEDGE_CHARACTERS = 1000
KNOWLEDGE_FRAMING = 150


def _cut(row: Source, length: int, where: str) -> Source:
    """Return a row that sends only the first `length` characters of its text."""
    start, _ = row.kept[0]
    text = f"“{row.name or row.path.name}” is cut {where}"
    reason = Reason("entry-cut", text, row.path, row.line)
    return row.with_spans((start, start + length))._replace(state=State.CUT, reason=reason)


def _evict(row: Source, why: str) -> Source:
    """Return a row that is skipped because the block has no room for it."""
    text = f"“{row.name or row.path.name}” is dropped: {why}"
    return row.skipped(Reason("evicted", text, row.path, row.line))


def fill_in_order(rows: list[Source], project_name: str) -> tuple[list[Source], Limit]:
    """Fill the block as version 4.24 does: write out every entry, and cut where the limit falls.

    Return the rows, with those that don't fit cut or skipped, and the size that all would take.
    """
    used = HEADER_CHARACTERS
    current_scope = ""
    placed = []
    for row in rows:
        if not row.is_sent:
            placed.append(row)
            continue
        if row.scope != current_scope:
            current_scope = row.scope
            heading = "Global" if row.scope == "global" else f"Project: {project_name}"
            used += len(f"\n[{heading}]\n")
        room = BLOCK_CHARACTERS - used - len("- ")
        used += len(f"- {row.text}\n")
        if room <= 0:
            row = _evict(row, f"earlier entries fill the {BLOCK_CHARACTERS:,} characters")
        elif room < len(row.text):
            row = _cut(row, room, f"where the block reaches {BLOCK_CHARACTERS:,} characters")
        placed.append(row)
    if not current_scope:
        used = 0  # With no entries, there is no block.
    return placed, Limit("memory block", used, BLOCK_CHARACTERS, "characters")


def fill_by_priority(rows: list[Source], knowledge: Source | None) -> tuple[list[Source], Limit]:
    """Fill the block as version 5.2 does: by priority, dropping each entry that doesn't fit.

    Return the rows and the `knowledge` index, each as it fares, and the size that all would take.
    """
    placed = [_shorten_entry(row) for row in rows]
    if knowledge:
        placed.append(_shorten_knowledge(knowledge))
    room = BUDGET
    wanted = 0
    for index in _order_by_priority(placed):
        row = placed[index]
        size = _size_in_block(row)
        wanted += size
        if size <= room:
            room -= size
        else:
            placed[index] = _evict(row, f"pinned and newer entries leave {room:,} characters")
    return placed, Limit("memory block", wanted, BUDGET, "characters")


def _order_by_priority(rows: list[Source]) -> list[int]:
    """Return the indexes of the sent rows: pinned entries, the knowledge index, then the rest.

    Within each, later rows come first, since those are of a nearer scope, or newer.
    """
    pinned = []
    knowledge = []
    others = []
    for index in reversed(range(len(rows))):
        row = rows[index]
        if not row.is_sent:
            continue
        if row.pinned:
            pinned.append(index)
        elif row.kind == "entry":
            others.append(index)
        else:
            knowledge.append(index)
    return pinned + knowledge + others


def _size_in_block(row: Source) -> int:
    """Return the characters that a row takes, with the agent's own text around it."""
    if row.kind == "entry":
        return len(f"- {row.text}\n")
    return len(row.text) + KNOWLEDGE_FRAMING + len(str(row.path))


def _shorten_entry(row: Source) -> Source:
    """Cut an entry that is too long, and end it with an ellipsis, as the agent does."""
    if len(row.text) <= ENTRY_CHARACTERS:
        return row
    row = _cut(row, ENTRY_CHARACTERS, f"at {ENTRY_CHARACTERS} characters")
    return row._replace(text=row.text + " …")


def _shorten_knowledge(index: Source) -> Source:
    """Trim the knowledge index, and cut it if it is too long. A blank one is skipped."""
    if not index.is_sent:
        return index
    index = index.with_spans(trimmed_span(index.raw, space=SPACE))
    if not index.text:
        return index.skipped(Reason("empty", "it is blank", index.path))
    if len(index.text) > KNOWLEDGE_CHARACTERS:
        return _cut(index, KNOWLEDGE_CHARACTERS, f"at {KNOWLEDGE_CHARACTERS:,} characters")
    return index
