"""The sections of a memory file: list them, name one, and find one again after an edit."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter.header import body_start
from memtui.formats.markdown.sections import Section, sections
from memtui.formats.markdown.structure import MAX_EDITED, MAX_PARSED, find_open_fence_over_headings
from memtui.model import Refused, Source
from memtui.text.lines import collapse_spaces

MAX_CHOICES = 100  # Headings that a refusal lists.


class Part(NamedTuple):
    """A row of a list: a file or a memory, or one section of a file."""

    source: Source
    section: Section | None = None


def outline(analysis: Analysis, text: str, limit: int = MAX_PARSED) -> tuple[Section, ...]:
    """Return the sections that follow a text's frontmatter."""
    return sections(text, body_start(text, analysis.header(text)), limit)


class Heading(NamedTuple):
    """A section, with what is sent of it and the sections within it."""

    source: Source
    section: Section
    text: str
    children: "list[Heading]"

    @property
    def id(self) -> object:
        return self.source.id, self.section.line, self.section.path


def headings_of(analysis: Analysis, source: Source) -> list[Heading]:
    """Return a file's outermost sections, each with those within it. Unsent ones are left out."""
    if source.kind not in ("main", "rule", "import"):
        return []
    top_level: list[Heading] = []
    enclosing: list[Heading] = []  # The outermost first.
    for section in outline(analysis, source.raw):
        heading = Heading(source, section, _sent_text_of(source, section), children=[])
        if not heading.text:
            continue
        while enclosing and enclosing[-1].section.end <= section.start:
            enclosing.pop()
        if enclosing:
            enclosing[-1].children.append(heading)
        else:
            top_level.append(heading)
        enclosing.append(heading)
    # A title that spans the whole file would only repeat the file's own row.
    if len(top_level) == 1 and top_level[0].text.strip() == source.text.strip():
        return top_level[0].children
    return top_level


def _sent_text_of(source: Source, section: Section) -> str:
    """Return the parts of a section that the agent sends."""
    parts = []
    for start, end in source.kept:
        parts.append(source.raw[max(start, section.start) : min(end, section.end)])
    return "".join(parts)


def _outline_to_edit(analysis: Analysis, path: Path, text: str) -> tuple[Section, ...]:
    """Return all of a text's sections. Refuse a text that is too long to be parsed whole."""
    if len(text) > MAX_EDITED:
        raise Refused(
            f"{path} has {len(text):,} characters, and memtui looks for sections only in a file "
            f"of up to {MAX_EDITED:,}"
        )
    return outline(analysis, text, MAX_EDITED)


def section_named(analysis: Analysis, source: Source, typed: str) -> Section:
    """Find the one section that a user names: by its heading, `A > B` or `HEADING:LINE`.

    If none or several have that name, refuse, and list the names to choose from.
    """
    batch = Batch(analysis.view)
    batch.require_separate_lines(source.path)
    all_sections = _outline_to_edit(analysis, source.path, batch.text(source.path))
    named = _sections_called(collapse_spaces(typed), all_sections)
    if len(named) == 1:
        return named[0]

    if named:
        message = f"{source.path} has {len(named)} headings “{typed}”."
    else:
        message = f"{source.path} has no heading “{typed}”."
    choices = _unique_names(named or all_sections, all_sections)
    if choices:
        message += " Choose one of:"
    for choice in choices[:MAX_CHOICES]:
        message += f"\n  {choice}"
    raise Refused(message)


def _names_of(section: Section) -> list[str]:
    """Return all that a section can be called: `A > B`, then `B`, and last `B:LINE`."""
    names = [" > ".join(section.path[first:]) for first in range(len(section.path))]
    names.append(f"{section.title}:{section.line}")
    return names


def _sections_called(name: str, all_sections: Sequence[Section]) -> list[Section]:
    """Return the sections with exactly this name, or else ignore letter case and leading #s."""
    exact = [section for section in all_sections if name in _names_of(section)]
    if exact:
        return exact
    loose_name = re.sub(r"^#+ ", "", name).casefold()
    loose = []
    for section in all_sections:
        if any(other.casefold() == loose_name for other in _names_of(section)):
            loose.append(section)
    return loose


def _unique_names(chosen: Sequence[Section], all_sections: Sequence[Section]) -> list[str]:
    """Give each chosen section its shortest name that no other has, else the one with its line."""
    counts: Counter[str] = Counter()
    for section in all_sections:
        counts.update(_names_of(section))
    unique_names = []
    for section in chosen:
        *by_headings, by_line = _names_of(section)
        unique = [name for name in by_headings if counts[name] == 1]
        unique_names.append(min(unique, key=len, default=by_line))
    return unique_names


def find_section_again(analysis: Analysis, path: Path, text: str, section: Section) -> Section:
    """Find a section again in the text that is being edited, by its line and its headings."""
    for candidate in _outline_to_edit(analysis, path, text):
        if candidate.line == section.line and candidate.path == section.path:
            _require_known_end(path, text, candidate)
            return candidate
    raise Refused(f"{path} no longer has “{section.title}” at line {section.line}")


def _require_known_end(path: Path, text: str, section: Section) -> None:
    """Refuse a section that takes in the rest of its file only because a fence is left open."""
    fence_line = find_open_fence_over_headings(text[section.start : section.end])
    if fence_line:
        raise Refused(
            f"{path}:{section.line + fence_line - 1}: this code block is never closed, so "
            f"“{section.title}” takes in the headings after it. A fence is missing here or above"
        )


def outermost(view: DiskView, parts: Sequence[Part]) -> list[Part]:
    """Return the parts that lie within no other. A file that has several names counts once."""
    whole_files = set()
    sections_by_file: dict[Path, list[Section]] = {}
    for source, section in parts:
        if section:
            sections_by_file.setdefault(view.real(source.path), []).append(section)
        else:
            whole_files.add(view.real(source.path))

    kept: dict[object, Part] = {}
    for part in parts:
        if not part.section:
            kept.setdefault(part.source.id, part)
            continue
        file = view.real(part.source.path)
        if file not in whole_files and not _lies_within(part.section, sections_by_file[file]):
            kept.setdefault((file, part.section), part)
    return list(kept.values())


def _lies_within(inner: Section, others: Sequence[Section]) -> bool:
    return any(outer.start < inner.start < outer.end for outer in others)
