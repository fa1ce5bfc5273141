"""The sections of a memory file: list them, name one, and find one again after an edit."""

import re
from collections import Counter

from memtui.analysis import Analysis
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import body_start
from memtui.formats.sections import Section, sections
from memtui.model import Refused, Source


def outline(analysis: Analysis, text: str) -> tuple[Section, ...]:
    return sections(text, body_start(text, analysis.header(text)))


def section_named(analysis: Analysis, source: Source, typed: str) -> Section:
    """By its heading, by headings joined with `>`, or by `HEADING:LINE`."""
    found = outline(analysis, Batch(analysis.view).text(source.path))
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


def relocated(analysis: Analysis, batch: Batch, source: Source, section: Section) -> Section:
    """The same section, as offsets into the text that is being edited."""
    for found in outline(analysis, batch.text(source.path)):
        if found.line == section.line and found.path == section.path:
            return found
    raise Refused(f"{source.path} no longer has “{section.title}” at line {section.line}")
