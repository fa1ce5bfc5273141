"""A change that isn't written yet, with what it means to do."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtui.agents.api import ImportSyntax, MemoryStore
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.header import body_start
from memtui.formats.markdown.links import anchors
from memtui.model import Change, Mode, Source
from memtui.store.changes.references import Place, find_references, repoint_references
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
    mode: Mode | Literal["skill"] | None = None


class Carry(NamedTuple):
    """A record that text went from one file into another, so that private text stays private."""

    source: Source
    destination: Path
    shares: bool  # It is the change's purpose that the team gets the text.


class Intent:
    """A change that isn't written yet, with what it means to do.

    The edits are made in `batch`. The rest tells the gate which of their effects are meant.
    Unless it is told more, the gate allows new lines to be written and files to move.
    """

    def __init__(self, project: Project) -> None:
        self.project = project  # As it is before the change.
        self.batch = Batch(project.view)
        self.change = Change(title="", edits=())  # Set by `finish`.
        self.deleted: list[str] = []  # Texts whose lines may go, and no longer be sent.
        self.deleted_copies: list[str] = []  # Texts whose lines may go, but must still be sent.
        self.droppable_words: list[str] = []  # Words that a line may lose, and still count as kept.
        self.aims: list[Aim] = []
        self.carries: list[Carry] = []
        self.moved_places: dict[Place, Place] = {}  # Where headings and memories have gone.
        self.respelt: list[tuple[str, str]] = []  # Texts before and after their links changed.
        self.unchecked_agents: set[str] = set()  # Those for which any difference is meant.
        self.warnings: list[str] = []
        self.follows_references = True  # Whether links and imports are to follow what moves.
        self.undoes: Entry | None = None  # The past change that this one takes back.

    def finish(self, title: str) -> "Intent":
        """Turn the batch's edits into the finished change, and return this same intent."""
        self.change = self.batch.change(title)
        return self

    def add_note(self, *notes: str) -> None:
        """Add to the notes of a change that is finished."""
        self.change = self.change._replace(notes=self.change.notes + notes)

    def project_so_far(self, agent: str = "") -> Project:
        """Return the project as it would be after the edits so far. Later ones won't show in it."""
        snapshot = self.batch.view.with_drafts({})
        return self.project.replace(snapshot, agent)

    def old_text(self, path: Path) -> str:
        """Return a file's text before the change. It is empty if there is no such file."""
        text, _encoding = decode(self.project.view.read(path).data)
        return text

    def allow_deletion(self, text: str) -> None:
        """Allow these lines to leave their file, and no longer be sent."""
        self.deleted.append(text)

    def allow_copy_deletion(self, text: str) -> None:
        """Allow these lines to leave their file.

        Agents must still get them from elsewhere, unless an `Aim` covers them.
        """
        self.deleted_copies.append(text)

    def allow_row_deletion(self, rows: Iterable[Source], store: MemoryStore | None = None) -> None:
        """Allow memories and entries to go, with their lines in an index. This edits nothing.

        `store` is the memory that holds them, if it isn't this project's.
        """
        store = store or self.project.analysis.memory
        lines_by_file: dict[Path, list[str]] = {}  # One file may hold thousands of entries.
        for row in rows:
            if row.kind == "memory":
                self.allow_deletion(self.old_text(row.path))
            elif row.kind == "entry":
                if row.path not in lines_by_file:
                    lines_by_file[row.path] = split_lines(self.old_text(row.path))
                file_lines = lines_by_file[row.path]
                last_line = row.line + row.raw.count("\n")
                self.deleted += file_lines[row.line - 1 : last_line]
            if store:
                self.deleted += store.index_lines(row)

    def allow_frontmatter_change(self, path: Path, agent: str = "") -> None:
        """Allow a change to a file's frontmatter, as this agent or else the chosen one reads it."""
        analysis = self.project.analysis_of(agent or self.project.agent_name)
        text = self.old_text(path)
        is_skill = any(row.path == path for row in analysis.skill_rows)
        frontmatter_length = body_start(text, analysis.header(text, is_skill))
        self.allow_deletion(text[:frontmatter_length])

    def allow_sending_change(self, path: Path, agent: str = "") -> None:
        """Allow a change in when an agent, by default the chosen, sends a file and its imports."""
        self.aims.append(Aim(agent or self.project.agent_name, path))

    def carry(
        self,
        text: str,
        source: Source,
        destination: Path,
        is_section: bool = False,
        shares: bool = False,
    ) -> str:
        """Record that some of a source's text goes into another file, where the caller writes it.

        Return the text with its links and imports as they must read there. `is_section` says that
        the text is only a part of its file, and `shares` that the team is meant to get it.
        """
        real_destination = self.batch.view.real(destination)
        new_text = repoint_for_destination(self.project, text, source, real_destination, is_section)
        self.carries.append(Carry(source, real_destination, shares))
        self.respelt.append((text, new_text))
        return new_text


def repoint_for_destination(
    project: Project, text: str, source: Source, destination: Path, is_section: bool = False
) -> str:
    """Return some of a source's text, with its links and imports rewritten for another file."""
    view = project.view
    origin = view.real(source.path)
    # A section's links to headings name the old file, until the gate follows what has moved.
    origin_anchors = set()
    if is_section:
        origin_anchors = {anchor.name for anchor in anchors(source.raw)}
    to_repoint = []
    for reference in find_references(view, text, origin, import_syntaxes(project)):
        names_a_file = bool(reference.written)
        if names_a_file or reference.place.anchor in origin_anchors:
            to_repoint.append(reference)
    return repoint_references(view, text, to_repoint, origin, destination, places={})


def import_syntaxes(project: Project) -> Sequence[ImportSyntax]:
    """Return the import syntax of each agent in use that has one."""
    analyses = [project.analysis_of(agent) for agent in project.chosen_and_in_use]
    return [analysis.imports for analysis in analyses if analysis.imports]
