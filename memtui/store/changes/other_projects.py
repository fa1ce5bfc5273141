"""Delete other projects' memory, or make what several of them have the user's own."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from memtui.agents.api import MemoryStore
from memtui.model import Conflict, Refused, Source
from memtui.store.changes.editing import title_for
from memtui.store.changes.intent import Intent
from memtui.store.changes.placing import ensure_main_file
from memtui.store.changes.promote import add_to_main_file
from memtui.store.project import Project
from memtui.store.queries.common_memories import CommonMemory
from memtui.store.queries.projects import StoredMemory, find_project, project_folders_of
from memtui.text.lines import collapse_spaces
from memtui.text.secrets import redacted_excerpt
from memtui.text.words import plural


def delete_stranded(project: Project, folder: str) -> Intent:
    """Delete the memory of a project that is gone. Its transcripts stay.

    `folder` names that project in any way that `find_project` takes.
    """
    stored = find_project(project, folder)
    view = project.view
    if stored.exists:
        raise Refused(
            f"the project of {stored.folder.path} still exists, so delete its memories from there"
        )
    if stored.is_linked and not view.is_link(stored.folder.memory):
        raise Refused(f"a link leads to {stored.folder.memory}, so other projects may be using it")
    intent = Intent(project)
    _delete_folder(intent, stored.folder.memory)
    name = view.describe(stored.path or stored.folder.path)
    return intent.finish(f"Delete the memory of {name}")


def _delete_folder(intent: Intent, folder: Path) -> None:
    """Delete all that can be read in and below a folder. No link is followed."""
    view = intent.project.view
    pending = [folder]
    while pending:
        path = pending.pop()
        if view.is_link(path):  # What it leads to may be others' too.
            intent.batch.delete(path)
        elif view.kind(path) == "folder":
            pending += reversed(view.children(path))
            if view.listing_error(path):
                intent.warnings.append(f"{path} stays: {view.listing_error(path)}")
        else:
            _delete_if_readable(intent, path)


def _delete_if_readable(intent: Intent, path: Path) -> None:
    """Delete a file, unless it can't be read whole, since no undo could then bring it back."""
    try:
        intent.allow_deletion(intent.batch.text(path))
    except Refused as error:
        intent.warnings.append(f"{error}, so it stays")
        return
    intent.batch.delete(path)


def delete_memory(project: Project, memory: StoredMemory) -> Intent:
    """Delete one memory of any project, with its line in that project's index."""
    intent = Intent(project)
    for store, rows in _find_again(project, [memory]).items():
        intent.allow_row_deletion(rows, store)
        store.remove(intent.batch, rows)
    return intent.finish(title_for(project, "Delete", [memory.source]))


def make_users_own(project: Project, common: CommonMemory) -> Intent:
    """Put a memory into the user's main file, for every project, and delete each project's copy.

    The newest copy gives the words.
    """
    intent = Intent(project)
    rows_by_store = _find_again(project, common.copies)
    newest_store = next(iter(rows_by_store))
    newest = rows_by_store[newest_store][0]
    path = ensure_main_file(intent, project.agent_name, "user")
    if _has_words(intent.batch.text(path), common.text):
        intent.allow_row_deletion([newest], newest_store)
        intent.batch.note(f"{project.analysis.label(path)} has this text already")
    else:
        add_to_main_file(intent, [newest], path, newest_store, edits={})

    for store, rows in rows_by_store.items():
        intent.allow_row_deletion([row for row in rows if row is not newest], store)
        store.remove(intent.batch, rows)
    if _differ_in_labels(rows_by_store):
        intent.warnings.append(
            "the copies differ in their names, descriptions or index lines, and only the newest "
            "one's are kept"
        )
    name = redacted_excerpt(common.name, newest.raw)
    copies = plural(len(common.copies), "copy", "copies")
    return intent.finish(f"Make “{name}” your own, in place of {copies}")


def _has_words(text: str, words: str) -> bool:
    """Whether a text has these whole words in a row, however they are spaced."""
    return f" {collapse_spaces(words)} " in f" {collapse_spaces(text)} "


def _differ_in_labels(rows_by_store: dict[MemoryStore, Sequence[Source]]) -> bool:
    """Whether any two memories differ in name, in description, or in their index line's words."""
    labels = set()
    for store, rows in rows_by_store.items():
        for row in rows:
            after_links = [line.rpartition(".md)")[2].strip() for line in store.index_lines(row)]
            labels.add((row.name, row.description, *after_links))
    return len(labels) > 1


def _find_again(
    project: Project, memories: Iterable[StoredMemory]
) -> dict[MemoryStore, Sequence[Source]]:
    """Return these memories' rows as the disk has them now, by their store and in their order.

    They were read some time ago, so one that has changed since is refused.
    """
    folders = project_folders_of(project)
    wanted_by_folder: dict[Path, list[StoredMemory]] = {}
    for memory in memories:
        real_folder = project.view.real(memory.project.folder.memory)
        wanted_by_folder.setdefault(real_folder, []).append(memory)

    rows_by_store: dict[MemoryStore, Sequence[Source]] = {}
    for wanted in wanted_by_folder.values():
        folder = wanted[0].project.folder
        store = folders.open(project.view, folder)
        rows_now = {(row.id, row.raw): row for row in (*store.sources, *store.unlisted_entries())}
        rows = []
        for memory in wanted:
            if memory.project.folder != folder:  # It is the same file, reached by a link.
                continue
            row = rows_now.get((memory.source.id, memory.source.raw))
            if not row:
                raise Conflict(memory.source.path)
            rows.append(row)
        rows_by_store[store] = rows
    return rows_by_store
