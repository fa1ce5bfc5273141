"""Delete files, sections and memories."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.api import remove_entries
from memtui.formats.markdown.sections import Section, take_out
from memtui.model import Source
from memtui.store.changes.editing import title_for
from memtui.store.changes.intent import Aim, Intent
from memtui.store.forms import require_writable, target_of
from memtui.store.project import Project
from memtui.store.queries.outline import Part, outermost, relocated
from memtui.text.words import plural


def delete(project: Project, parts: Sequence[Part]) -> Intent:
    intent = Intent(project)
    parts = outermost(project.view, parts)
    sections_of: dict[Path, list[Section]] = {}
    memories = []
    files = []
    for source, section in parts:
        require_writable(source)
        if section:
            sections_of.setdefault(project.view.real(source.path), []).append(section)
        elif target_of(source).kind == "memory":
            memories.append(source)
        else:
            files.append(source)

    for path, sections in sections_of.items():
        _delete_sections(intent, path, sections)
    intent.delete_rows(memories)
    remove_rows(intent, memories)
    for source in files:
        # It is deleted for this agent's sake, so another that reads it is worth a warning.
        intent.delete_copy(intent.old_text(source.path))
        intent.aims.append(Aim(project.name, source.path, others_follow=False))
        intent.batch.delete(source.path)

    if sections_of:
        return intent.finish(f"Delete {plural(len(parts), 'part')}")
    return intent.finish(title_for(project, "Delete", [part.source for part in parts]))


def _delete_sections(intent: Intent, path: Path, sections: Sequence[Section]) -> None:
    text = intent.batch.text(path)
    found = [relocated(intent.project.analysis, path, text, section) for section in sections]
    rest, parts = take_out(text, found)
    intent.batch.write(path, rest)
    intent.deleted += parts


def remove_rows(intent: Intent, rows: Sequence[Source]) -> None:
    """Take out memories, and lines of other files that are given as entries."""
    memory = intent.project.analysis.memory
    if memory:
        memory.remove(intent.batch, rows)
    else:
        remove_entries(intent.batch, rows)
