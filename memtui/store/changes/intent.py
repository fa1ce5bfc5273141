"""A change that isn't written yet, with what it means to do."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtui.agents.api import ImportSyntax
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import body_start
from memtui.formats.markdown.links import anchors
from memtui.model import Change, Source
from memtui.store.changes.references import Place, references, repointed
from memtui.store.project import Project
from memtui.text.encoding import decode
from memtui.text.lines import split_lines

if TYPE_CHECKING:
    from memtui.disk.history import Entry


class Aim(NamedTuple):
    """Some text that a change means to have sent just when one agent sends one file."""

    agent: str
    file: Path
    # The text that was put into the file. None stands for the file's own text and its imports.
    text: str | None = None
    # Whether another agent may gain or lose the text too, as long as it agrees with this one.
    others_follow: bool = True
    # Whether the agent is to gain the text and get it once, so that any loss or repeat counts.
    only_gains: bool = False
    # The source whose text this is, if a line that the agent doesn't get is worth a warning.
    copy_of: Source | None = None
    # When the agent must send the file, or else the change is refused.
    mode: Literal["always", "match"] | None = None


class Carry(NamedTuple):
    """Text went from one file into another."""

    source: Source
    destination: Path
    shares: bool  # It is the change's purpose that the team gets the text.


class Intent:
    """The edits are made in `batch`. The rest tells the gate which of their effects are meant.

    Unless it is told more, the gate allows new lines to be written and files to move.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.batch = Batch(project.view)
        self.change = Change("", ())
        self.deleted: list[str] = []
        self.deleted_copies: list[str] = []
        self.spare_words: list[str] = []
        self.aims: list[Aim] = []
        self.carries: list[Carry] = []
        self.places: dict[Place, Place] = {}  # Where headings and memories have gone.
        self.respelt: list[tuple[str, str]] = []  # Texts before and after their links changed.
        self.agents_reset: set[str] = set()  # Those for which any difference is meant.
        self.warnings: list[str] = []
        self.follows_references = True
        self.undoes: Entry | None = None

    def finish(self, title: str) -> "Intent":
        self.change = self.batch.change(title)
        return self

    def add_note(self, *notes: str) -> None:
        """Add to the notes of a change that is finished."""
        self.change = self.change._replace(notes=(*self.change.notes, *notes))

    def delete(self, text: str) -> None:
        """Allow these lines to leave their file, and no longer be sent."""
        self.deleted.append(text)

    def delete_copy(self, text: str) -> None:
        """Allow these lines to leave their file. Agents must still get them, unless aimed at."""
        self.deleted_copies.append(text)

    def delete_rows(self, rows: Iterable[Source]) -> None:
        """Allow memories and entries to go, with their lines in an index."""
        memory = self.project.analysis.memory
        lines_of: dict[Path, list[str]] = {}
        for row in rows:
            if row.kind == "memory":
                self.delete(self.old_text(row.path))
            elif row.kind == "entry":
                if row.path not in lines_of:
                    lines_of[row.path] = split_lines(self.old_text(row.path))
                last = row.line + row.raw.count("\n")
                self.deleted += lines_of[row.path][row.line - 1 : last]
            if memory:
                self.deleted += memory.index_lines(row)

    def edit_frontmatter(self, path: Path, agent: str = "") -> None:
        """Allow a file's frontmatter to change."""
        analysis = self.project.analysis_of(agent or self.project.name)
        text = self.old_text(path)
        self.delete(text[: body_start(text, analysis.header(text))])

    def old_text(self, path: Path) -> str:
        """A file's text before the change. Empty if there is no such file."""
        return decode(self.project.view.read(path).data)[0]

    def retarget(self, path: Path, agent: str = "") -> None:
        """Allow a change in when a file, with its imports, is sent."""
        self.aims.append(Aim(agent or self.project.name, path))

    def carry(
        self,
        text: str,
        source: Source,
        destination: Path,
        is_section: bool = False,
        shares: bool = False,
    ) -> str:
        """Take text from a source for another file. Returns it as it must read there."""
        new = self.batch.view.real(destination)
        carried = as_read_in(self.project, text, source, new, is_section)
        self.carries.append(Carry(source, new, shares))
        self.respelt.append((text, carried))
        return carried


def as_read_in(
    project: Project, text: str, source: Source, destination: Path, is_section: bool = False
) -> str:
    """Some of a source's text, with its links and imports as they must read in another file."""
    view = project.view
    old = view.real(source.path)
    # A section's links to headings name the old file, until the gate follows what has moved.
    headings = {anchor for _, anchor in anchors(source.raw)} if is_section else set()
    found = [
        reference
        for reference in references(view, text, old, import_syntaxes(project))
        if reference.written or reference.place.anchor in headings
    ]
    return repointed(view, text, found, old, destination, {})


def import_syntaxes(project: Project) -> Sequence[ImportSyntax]:
    """How each agent in use reads imports."""
    analyses = (project.analysis_of(name) for name in project.together)
    return [analysis.imports for analysis in analyses if analysis.imports]
