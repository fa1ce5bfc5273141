"""All projects' memory, which is reached from the Memories tab."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from memtui.analysis import Analysis
from memtui.report import BLANK, Group, Line, as_sentence, make_line, projects
from memtui.store.queries.common_memories import CommonMemory, Survey, survey_memories
from memtui.store.queries.projects import ProjectList, StoredMemory, StoredProject, list_projects
from memtui.store.workspace import Snapshot
from memtui.text.words import plural
from memtui.tui.messages import KeyChosen
from memtui.tui.selection import Selection
from memtui.tui.views.base import View, offer_key
from memtui.tui.views.file_details import with_file_text
from memtui.tui.views.loader import Loader
from memtui.tui.views.memories import MemoriesView
from memtui.tui.widgets.preview import Details


class ProjectsView(View):
    """A row for each project, which opens into its memories, and for each repeated memory."""

    TITLE = "All projects"
    LIST_TITLE = "Memories of all projects"
    PART_OF = MemoriesView
    FOOTER = ("O", "b", "P", "d", "l", "/", "z", "escape")

    loader: Loader[ProjectList]

    def __init__(self) -> None:
        super().__init__()
        self._reader: Loader[Survey] = Loader(self, on_loaded=self.show_loaded)
        self._visits = 0  # Other projects aren't watched, so each visit looks again.

    def on_show(self) -> None:
        self._visits += 1
        self.redraw()

    @property
    def is_loading_rows(self) -> bool:
        return self.loader.is_running or self._reader.is_running

    # The rows.

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Have the projects listed, and then their memories read. Show what there is so far."""
        project = snapshot.saved_project
        self.loader.request(inputs=(project, self._visits), job=partial(list_projects, project))
        listed = self.loader.result
        if listed is None:
            return []
        read = partial(survey_memories, project, listed.projects, self._reader.result)
        self._reader.request(inputs=(project.agent_name, listed), job=read)
        common = self._reader.result.common if self._reader.result else []
        return projects.group_projects(snapshot.analysis, listed.projects, common)

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        return projects.headings(width)

    def list_title(self, snapshot: Snapshot) -> str:
        listed = self.loader.result
        if listed and listed.faults and listed.projects:
            return f"{self.LIST_TITLE} · {listed.faults[0]}"
        return self.LIST_TITLE

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        listed = self.loader.result
        if listed is None:
            return [make_line("Looking…", "dim")]
        faults = [make_line(as_sentence(fault), "warn") for fault in listed.faults]
        return faults or [make_line(f"{snapshot.analysis.info.title} has no memory anywhere.")]

    def key_of(self, item: Any) -> object:
        if isinstance(item, StoredProject):
            return item.folder
        if isinstance(item, StoredMemory):
            return item.source.id
        return item.text

    def has_fold_sign(self, item: Any) -> bool:
        return isinstance(item, StoredProject)

    def children_of(self, item: Any) -> Sequence[StoredMemory]:
        survey = self._reader.result
        if not survey or not isinstance(item, StoredProject):
            return ()
        return survey.memories.get(item.folder, ())

    def selection_of(self, item: Any) -> Selection:
        selection = Selection(creates="memory", survey=self._reader.result or Survey())
        if isinstance(item, StoredProject):
            return selection._replace(project=item)
        if isinstance(item, StoredMemory):
            return selection._replace(project=item.project, stored_memory=item)
        return selection._replace(common_memory=item)

    def choose(self, item: Any) -> None:
        """Open a row's project. A project that is gone can only be unfolded."""
        if isinstance(item, CommonMemory):
            self.post_message(KeyChosen("P"))
        elif isinstance(item, StoredProject) and not item.can_be_opened:
            self.rows.action_unfold()
        else:
            self.post_message(KeyChosen("O"))

    def reveal_memory(self, memory: StoredMemory, line: int) -> None:
        """Unfold a memory's project, select the memory, and point the preview at a line."""
        folder = memory.project.folder
        self.rows.select(lambda item: self.key_of(item) == folder)
        if folder not in self.rows.outline.opened:
            self.rows.action_unfold()
        self.call_later(self.reveal, memory.source, line)  # After the list says it has moved.

    # The preview.

    def details_of(self, snapshot: Snapshot, item: Any) -> Details:
        analysis = snapshot.analysis
        if isinstance(item, StoredProject):
            return self._project_details(analysis, item)
        if isinstance(item, CommonMemory):
            return _common_details(analysis, item)
        head = [make_line(f"In {projects.name_of(analysis, item.project)}", "dim")]
        if item.source.reason.code in ("unreadable", "broken-link"):
            head.append(make_line(as_sentence(item.source.reason.text), "bad"))
        details = Details(item.source.path.name, lambda width: head, identity=item.source.id)
        return with_file_text(details, item.source, self.revealed_line)

    def _project_details(self, analysis: Analysis, stored: StoredProject) -> Details:
        """Say what became of a project and what can be done, above a list of its memories."""
        head = [projects.describe_fate(stored), *projects.explain(stored)]
        if stored.can_be_opened and not stored.is_current:
            head.append(offer_key("O", "Open that project"))
        if not stored.is_current:
            verb = "Copy" if stored.exists else "Move"
            head.append(offer_key("b", f"{verb} its memory into this project"))
        if not stored.exists:
            head.append(offer_key("d", "Delete its memory"))
        text = [make_line("Reading…", "dim")]
        if self._reader.result and stored.folder in self._reader.result.memories:
            text = projects.list_memories(self.children_of(stored))
        return Details(
            title=projects.name_of(analysis, stored),
            head=lambda width: head,
            text=text,
            note=analysis.view.describe(stored.folder.path),
            identity=stored.folder,
        )


def _common_details(analysis: Analysis, common: CommonMemory) -> Details:
    """Offer to make a repeated memory the user's own, above its text and its projects."""
    head = [
        make_line(f"It is remembered in {plural(len(common.projects), 'project')}."),
        offer_key("P", "Make it your own, once, for every project"),
    ]
    text = [make_line(line.rstrip("\r")) for line in common.text.split("\n")]
    text += [BLANK, make_line("Its copies", "head")]
    for copy in common.copies:
        place = projects.name_of(analysis, copy.project)
        text.append([(place, ""), (f"  {copy.source.path.name}", "dim")])
    return Details(common.name, lambda width: head, text, identity=common.text)
