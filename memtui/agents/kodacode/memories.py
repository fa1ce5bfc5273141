"""Which memories KodaCode sends: it takes the newest first, until they pass its limit."""

from pathlib import Path

from memtui.agents.kit.loading.sources import read_whole
from memtui.agents.kodacode import compaction
from memtui.disk.view import DiskView
from memtui.model import Kind, Limit, Reason, Source, State
from memtui.text.display import first_line
from memtui.text.lines import trimmed_span

MAX_BYTES = 4000
HEADER_BYTES = 16  # With its line end.
_MANUAL = f"the limit is {MAX_BYTES:,} characters, not bytes"


def read_trimmed(view: DiskView, path: Path, scope: str, kind: Kind) -> Source:
    """Read a file that is sent without the white space around it. A blank one is skipped."""
    source = read_whole(view, path, scope, kind)
    if not source.is_sent:
        return source
    source = source.with_spans(trimmed_span(source.raw, space=None))
    if not source.text:
        return source.skipped(Reason("empty", "it is blank", path))
    return source


def newest_first(memories: list[Source]) -> list[Source]:
    return sorted(memories, key=lambda memory: (memory.modified, memory.path.name), reverse=True)


def load_memories(view: DiskView, folder: Path) -> tuple[list[Source], Limit]:
    """Return the memories' rows, and how much of the size limit they would take if all were sent.

    The sent ones come before the others, and within each group the oldest is first.
    """
    memories = [_read_memory(view, folder, path) for path in view.walk(folder)]
    placed, wanted_bytes = _fit_into_limit(newest_first(memories))
    placed.reverse()
    sent = [memory for memory in placed if memory.is_sent]
    unsent = [memory for memory in placed if not memory.is_sent]
    prefixes = [_prefix_of(memory) for memory in sent]
    sent = compaction.mark_dropped_lines(sent, prefixes, HEADER_BYTES)
    return sent + unsent, Limit("project memory", wanted_bytes, MAX_BYTES, "bytes")


def _read_memory(view: DiskView, folder: Path, path: Path) -> Source:
    """Read one file of the memory folder. One in a subfolder, or not named .md, is skipped."""
    memory = read_trimmed(view, path, scope="project", kind="memory")
    memory = memory._replace(name=first_line(memory.text, limit=60) or path.name)
    if path.parent != folder:
        return memory.skipped(Reason("wrong-place", "subfolders aren't read", path))
    if path.suffix != ".md":
        text = "only names that end in .md are read"
        is_hidden = path.name.startswith(".")
        return memory.skipped(Reason("wrong-extension", text, path, minor=is_hidden))
    return memory


def _prefix_of(memory: Source) -> str:
    """Return what the agent puts before a memory's text: a bullet, and the file's name as an id."""
    memory_id = memory.path.stem.encode("utf-8", "replace").decode()
    return f"- [{memory_id}] "


def _fit_into_limit(memories: list[Source]) -> tuple[list[Source], int]:
    """Keep, cut or drop each memory, newest first. Also return the bytes that all would take."""
    used = HEADER_BYTES
    placed = []
    is_newest = True
    for memory in memories:
        if memory.is_sent:
            prefix = _prefix_of(memory)
            room = MAX_BYTES - used - len(prefix.encode())
            used += len(f"{prefix}{memory.text}\n".encode())
            memory = _fit_into(room, memory, is_newest)
            is_newest = False
        placed.append(memory)
    if used == HEADER_BYTES:
        return placed, 0  # With no memory to send, there is no header either.
    return placed, used - 1  # The last line has no end.


def _fit_into(room: int, memory: Source, is_newest: bool) -> Source:
    """Keep a memory that fits in so many bytes. If it doesn't, cut the newest and drop others."""
    data = memory.text.encode()
    if len(data) <= room:
        reason = Reason("fits", "it is among the newest that fit", memory.path)
        return memory._replace(reason=reason)
    if not is_newest:
        text = f"“{memory.name}” is dropped: taking stops where {MAX_BYTES:,} bytes are passed"
        return memory.skipped(Reason("evicted", text, memory.path, manual=_MANUAL))
    start, _ = memory.kept[0]
    kept = data[:room].decode("utf-8", "ignore")
    text = f"“{memory.name}” is cut at {MAX_BYTES:,} bytes"
    reason = Reason("entry-cut", text, memory.path, manual=_MANUAL)
    return memory.with_spans((start, start + len(kept)))._replace(state=State.CUT, reason=reason)
