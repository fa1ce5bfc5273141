"""What the keys act on. A view describes it, and an action is given it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtui.model import Source, Verdict

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.formats.markdown.sections import Section
    from memtui.store.queries.common_memories import CommonMemory, Survey
    from memtui.store.queries.projects import StoredMemory, StoredProject


class NearMiss(NamedTuple):
    """A rule, and a verdict on it that suggests a pattern."""

    rule: Source
    verdict: Verdict


class Selection(NamedTuple):
    """What the cursor's row stands for, and the same for each marked row."""

    source: Source | None = None
    finding: "Finding | None" = None
    near_miss: NearMiss | None = None  # The one whose suggestion the preview shows.
    creates: Literal["file", "memory", "skill"] = "file"  # What `n` starts here.
    section: "Section | None" = None  # A part of the source.
    line: int = 0  # The line in question, in the source.
    pattern: str = ""  # What a new rule starts with.
    copies: Mapping[str, Source] = {}  # The same rule in several agents' folders.
    marked: "tuple[Selection, ...]" = ()
    can_mark: bool = False  # The list's rows can be marked and sorted.

    # Only in the list of all projects.
    survey: "Survey | None" = None
    project: "StoredProject | None" = None  # The row's, or that of its memory.
    stored_memory: "StoredMemory | None" = None
    common_memory: "CommonMemory | None" = None

    @property
    def rows(self) -> "tuple[Selection, ...]":
        """The rows to act on: the marked ones, or else just the cursor's."""
        return self.marked or (self,)

    @property
    def sources(self) -> list[Source]:
        """The sources of the marked rows, or else of the cursor's."""
        return [row.source for row in self.rows if row.source]
