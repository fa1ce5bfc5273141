"""Delete files, sections and memories."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.api import remove_entries
from memtui.agents.skill_format import SKILL_FILE
from memtui.formats.markdown.sections import Section, take_out_sections
from memtui.model import Source
from memtui.store.changes.editing import title_for
from memtui.store.changes.intent import Aim, Intent
from memtui.store.forms import require_writable, target_of
from memtui.store.project import Project
from memtui.store.queries.outline import Part, find_section_again, outermost
from memtui.text.words import plural


def delete(project: Project, parts: Sequence[Part]) -> Intent:
    """Delete these parts, each of which is a section, a memory or a whole file."""
    intent = Intent(project)
    parts = outermost(project.view, parts)
    sections_by_file: dict[Path, list[Section]] = {}
    memories = []
    files = []
    for source, section in parts:
        require_writable(source)
        if section:
            real_path = project.view.real(source.path)
            sections_by_file.setdefault(real_path, []).append(section)
        elif target_of(source).kind == "memory":
            memories.append(source)
        else:
            files.append(source)

    for path, sections in sections_by_file.items():
        _delete_sections(intent, path, sections)
    intent.allow_row_deletion(memories)
    remove_rows(intent, memories)
    for source in files:
        if source.is_skill and source.path.name == SKILL_FILE:
            _delete_skill(intent, source.path)
        else:
            _delete_file(intent, source.path)

    if sections_by_file:
        return intent.finish(f"Delete {plural(len(parts), 'part')}")
    sources = [part.source for part in parts]
    return intent.finish(title_for(project, "Delete", sources))


def _delete_sections(intent: Intent, path: Path, sections: Sequence[Section]) -> None:
    """Take some sections out of a file, and declare that their text is meant to go."""
    analysis = intent.project.analysis
    intent.batch.require_separate_lines(path)
    text = intent.batch.text(path)
    current_sections = [find_section_again(analysis, path, text, section) for section in sections]
    remaining_text, section_texts = take_out_sections(text, current_sections)
    intent.batch.write(path, remaining_text)
    intent.deleted += section_texts


def _delete_file(intent: Intent, path: Path) -> None:
    """Delete a file, and declare that only the chosen agent is meant to lose its text.

    So the user is warned if another agent reads it.
    """
    intent.allow_copy_deletion(intent.old_text(path))
    intent.aims.append(Aim(intent.project.agent_name, path, others_follow=False))
    intent.batch.delete(path)


def _delete_skill(intent: Intent, path: Path) -> None:
    """Delete a skill's own file. Of a linked folder, which others may share, only the link goes."""
    project = intent.project
    folder = path.parent
    if project.view.is_link(folder):
        intent.aims.append(Aim(project.agent_name, path, others_follow=False))
        intent.batch.delete(folder)
        original = project.analysis.label(project.view.real(folder))
        intent.batch.note(f"Only the link goes, and the skill stays in {original}")
        return
    _delete_file(intent, path)
    left_behind = intent.batch.view.children(folder)
    if left_behind:
        note = f"{project.analysis.label(folder)}/ keeps {left_behind[0].name}"
        if len(left_behind) > 1:
            note += f" and {len(left_behind) - 1:,} more"
        intent.batch.note(note)


def remove_rows(intent: Intent, rows: Sequence[Source]) -> None:
    """Make the edits that remove memories, and lines of other files that are given as entries."""
    store = intent.project.analysis.memory
    if store:
        store.remove(intent.batch, rows)
    else:
        remove_entries(intent.batch, rows)
