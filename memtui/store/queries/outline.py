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
from memtui.formats.markdown.structure import MAX_EDITED, MAX_PARSED
from memtui.model import Refused, Source


class Part(NamedTuple):
    """A row of a list: a file or a memory, or one section of a file."""

    source: Source
    section: Section | None = None


def outline(analysis: Analysis, text: str, limit: int = MAX_PARSED) -> tuple[Section, ...]:
    return sections(text, body_start(text, analysis.header(text)), limit)


class Heading(NamedTuple):
    """A section, with what is sent of it."""

    source: Source
    section: Section
    text: str
    children: "list[Heading]"

    @property
    def id(self) -> object:
        return self.source.id, self.section.line, self.section.path


def headings_of(analysis: Analysis, source: Source) -> list[Heading]:
    """The outermost sections of which something is sent."""
    if source.kind not in ("main", "rule", "import"):
        return []
    outermost: list[Heading] = []
    unclosed: list[Heading] = []
    for section in outline(analysis, source.raw):
        spans = ((max(a, section.start), min(b, section.end)) for a, b in source.kept)
        heading = Heading(source, section, "".join(source.raw[a:b] for a, b in spans), [])
        if not heading.text:
            continue
        while unclosed and unclosed[-1].section.end <= section.start:
            unclosed.pop()
        siblings = unclosed[-1].children if unclosed else outermost
        siblings.append(heading)
        unclosed.append(heading)
    # A title that spans the whole file would only repeat the file's own row.
    if len(outermost) == 1 and outermost[0].text.strip() == source.text.strip():
        return outermost[0].children
    return outermost


def _outline_to_edit(analysis: Analysis, path: Path, text: str) -> tuple[Section, ...]:
    if len(text) > MAX_EDITED:
        raise Refused(
            f"{path} has {len(text):,} characters, and memtui looks for sections only in a file "
            f"of up to {MAX_EDITED:,}"
        )
    return outline(analysis, text, MAX_EDITED)


def section_named(analysis: Analysis, source: Source, typed: str) -> Section:
    """By its heading, by headings joined with `>`, or by `HEADING:LINE`."""
    found = _outline_to_edit(analysis, source.path, Batch(analysis.view).text(source.path))
    wanted = " ".join(typed.split())

    def names(section: Section) -> list[str]:
        paths = [" > ".join(section.path[at:]) for at in range(len(section.path))]
        return [*paths, f"{section.title}:{section.line}"]

    same = [s for s in found if wanted in names(s)]
    loosely = re.sub(r"^#+ ", "", wanted).casefold()
    same = same or [s for s in found if loosely in map(str.casefold, names(s))]
    if len(same) == 1:
        return same[0]
    counts = Counter(name for section in found for name in names(section))
    choices = [
        min((n for n in names(s) if counts[n] == 1), key=lambda n: (n == names(s)[-1], len(n)))
        for s in same or found
    ]
    fault = f"has {len(same)} headings" if same else "has no heading"
    listed = "".join(f"\n  {choice}" for choice in choices[:100])
    raise Refused(
        f"{source.path} {fault} “{typed}”." + (f" Choose one of:{listed}" if listed else "")
    )


def relocated(analysis: Analysis, path: Path, text: str, section: Section) -> Section:
    """The same section, as offsets into the text that is being edited."""
    for found in _outline_to_edit(analysis, path, text):
        if found.line == section.line and found.path == section.path:
            return found
    raise Refused(f"{path} no longer has “{section.title}” at line {section.line}")


def outermost(view: DiskView, parts: Sequence[Part]) -> list[Part]:
    """Less the parts that lie within others. A file that has several names counts once."""
    whole_files = {view.real(part.source.path) for part in parts if not part.section}
    by_file: dict[Path, list[Section]] = {}
    for source, section in parts:
        if section:
            by_file.setdefault(view.real(source.path), []).append(section)
    found: dict[object, Part] = {}
    for part in parts:
        real = view.real(part.source.path)
        if not part.section:
            found.setdefault(part.source.id, part)
        elif real not in whole_files and not _lies_within(part.section, by_file[real]):
            found.setdefault((real, part.section), part)
    return list(found.values())


def _lies_within(inner: Section, others: Sequence[Section]) -> bool:
    return any(outer.start < inner.start < outer.end for outer in others)
