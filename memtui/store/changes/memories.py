"""Forget memories, change their order, and bring their index up to date."""

from collections.abc import Sequence

from memtui.agents.api import Index, MemoryStore
from memtui.disk.batch import Batch
from memtui.model import Refused, Source
from memtui.store.changes.deleting import remove_rows
from memtui.store.changes.editing import title_for
from memtui.store.changes.intent import Aim, Intent
from memtui.store.forms import form_of, memory_of
from memtui.store.project import Project
from memtui.text.encoding import decode
from memtui.text.lines import collapse_spaces
from memtui.text.words import plural


def find_memories_containing(project: Project, keyword: str) -> list[Source]:
    """Return the memories that contain a keyword, each once however many names lead to its file."""
    if not keyword.strip():
        raise Refused("the keyword is empty")
    store = memory_of(project)
    wanted = keyword.lower()
    if "\n" in wanted:
        wanted = collapse_spaces(wanted)

    _require_items_told_apart(project, store, wanted)
    matches: dict[object, Source] = {}
    for memory in (*store.sources, *store.unlisted_entries()):
        is_never_read = memory.reason.code in ("wrong-extension", "wrong-place")
        if not memory.is_memory or is_never_read:
            continue
        if not _contains(store, memory, wanted):
            continue
        if memory.kind == "entry":
            matches.setdefault((project.view.real(memory.path), memory.line), memory)
        else:
            matches.setdefault(project.view.location(memory.path), memory)
    return list(matches.values())


def _require_items_told_apart(project: Project, store: MemoryStore, lowercase_phrase: str) -> None:
    """Refuse if the phrase is in a file whose items are hidden by its line ends or its encoding.

    A search there would find all of its items as one, or none of them.
    """
    batch = Batch(project.view)
    rows_by_file = {row.path: row for row in store.sources if row.kind != "memory"}
    for path, row in rows_by_file.items():
        text, _encoding = decode(project.view.read(path).data)
        if path.suffix != ".md" or lowercase_phrase not in text.lower():
            continue
        if row.kind == "record" and row.reason.code == "encoding":
            raise Refused(f"{path}: {row.reason.text}. Convert it first, with `memtui convert`")
        batch.require_separate_lines(path)


def _contains(store: MemoryStore, memory: Source, lowercase_phrase: str) -> bool:
    """Whether a memory has a phrase, in any letter case and even across a line break."""
    try:
        text = store.users_words(memory).lower()
    except Refused:
        return False
    if lowercase_phrase in text:
        return True
    on_one_line = collapse_spaces(text)
    return lowercase_phrase in on_one_line


def forget(project: Project, memories: Sequence[Source], keyword: str) -> Intent:
    """Delete these memories, with a note for each main file or index that still has the keyword."""
    intent = Intent(project)
    intent.allow_row_deletion(memories)
    remove_rows(intent, memories)
    analysis_after = project.replace(intent.batch.view).analysis
    for source in analysis_after.sources_and_memories:
        if source.kind not in ("main", "index") or not source.text:
            continue
        if keyword.lower() in source.raw.lower():
            intent.batch.note(f"{analysis_after.label(source.path)} still contains it")
    return intent.finish(f"Forget {plural(len(memories), 'memory', 'memories')}")


def reorder(project: Project, source: Source, places: int) -> Intent:
    """Move a memory's line down by so many places, or up if `places` is negative."""
    intent = Intent(project)
    form_of(project, source).reorder(intent.batch, places)
    index_lines = memory_of(project).index_lines(source)
    moved_text = "".join(index_lines) or source.raw
    title = title_for(project, "Move", [source])
    direction = "up" if places < 0 else "down"
    intent.finish(f"{title} {direction}")
    # The moved line is meant to be sent whenever its file is.
    for path in intent.change.paths:
        intent.aims.append(Aim(project.agent_name, path, moved_text))
    return intent


def reindex(project: Project) -> Intent:
    """Bring all of the agent's memory indexes up to date. It is refused if there are none."""
    analysis = project.analysis
    if not analysis.indexes:
        raise Refused(f"{analysis.info.title} keeps no index here")
    intent = Intent(project)
    rebuild_indexes(intent, analysis.indexes)
    return intent.finish("Rebuild the index")


def rebuild_indexes(intent: Intent, indexes: Sequence[Index]) -> None:
    """Add each index's missing lines, and remove its dead ones."""
    memories = intent.project.analysis.memories
    dead_lines = [row for row in memories if row.kind == "index-line"]
    intent.allow_row_deletion(dead_lines)
    for index in indexes:
        index.rebuild(intent.batch)
