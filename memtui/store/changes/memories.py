"""Forget memories, change their order, and bring their index up to date."""

from collections.abc import Sequence

from memtui.agents.api import Index, MemoryStore
from memtui.model import Refused, Source
from memtui.store.changes.deleting import remove_rows
from memtui.store.changes.editing import title_for
from memtui.store.changes.intent import Aim, Intent
from memtui.store.forms import form_of, memory_of
from memtui.store.project import Project
from memtui.text.words import plural


def containing(project: Project, keyword: str) -> list[Source]:
    """The memories that `forget` removes, each once however many names lead to its file."""
    if not keyword.strip():
        raise Refused("the keyword is empty")
    store = memory_of(project)
    wanted = keyword.lower()
    if "\n" in wanted:
        wanted = " ".join(wanted.split())
    found: dict[object, Source] = {}
    for memory in (*store.sources, *store.loose()):
        is_read = memory.reason.code not in ("wrong-extension", "wrong-place")
        if not (memory.is_memory and is_read and _says(store, memory, wanted)):
            continue
        if memory.kind == "entry":
            found.setdefault((project.view.real(memory.path), memory.line), memory)
        else:
            found.setdefault(project.view.location(memory.path), memory)
    return list(found.values())


def _says(store: MemoryStore, memory: Source, wanted: str) -> bool:
    try:
        words = store.words(memory).lower()
    except Refused:
        return False
    return wanted in words or wanted in " ".join(words.split())


def forget(project: Project, memories: Sequence[Source], keyword: str) -> Intent:
    intent = Intent(project)
    intent.delete_rows(memories)
    remove_rows(intent, memories)
    analysis = project.replace(intent.batch.view).analysis
    for source in analysis.everything:
        if (
            source.kind in ("main", "index")
            and source.text
            and keyword.lower() in source.raw.lower()
        ):
            intent.batch.note(f"{analysis.label(source.path)} still contains it")
    return intent.finish(f"Forget {plural(len(memories), 'memory', 'memories')}")


def reorder(project: Project, source: Source, places: int) -> Intent:
    """Move a memory's line down, or up if `places` is negative."""
    intent = Intent(project)
    form_of(project, source).reorder(intent.batch, places)
    own_lines = "".join(memory_of(project).index_lines(source)) or source.raw
    intent.finish(title_for(project, "Move", [source]) + (" up" if places < 0 else " down"))
    for path in intent.change.paths:
        intent.aims.append(Aim(project.name, path, own_lines))
    return intent


def reindex(project: Project) -> Intent:
    analysis = project.analysis
    if not analysis.indexes:
        raise Refused(f"{analysis.info.title} keeps no index here")
    intent = Intent(project)
    rebuild(intent, analysis.indexes)
    return intent.finish("Rebuild the index")


def rebuild(intent: Intent, indexes: Sequence[Index]) -> None:
    """Add each index's missing lines, and remove its dead ones."""
    memories = intent.project.analysis.memories
    intent.delete_rows(row for row in memories if row.kind == "index-line")
    for index in indexes:
        index.rebuild(intent.batch)
