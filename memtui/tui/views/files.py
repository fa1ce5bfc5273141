"""The project as the agent sees it: each folder and file, with the rules that it triggers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Conversation
from memtui.report import Group, Line, say, spread, why
from memtui.store.workspace import Snapshot
from memtui.tui.background import Latest
from memtui.tui.messages import PathChosen, Selection
from memtui.tui.views.base import View
from memtui.tui.views.file_details import offer
from memtui.tui.widgets.preview import TEXT, Details, Page
from memtui.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from memtui.formats.globs.search import PathSearch
    from memtui.store.coverage import Coverage

PAGE_WIDTH = 56  # The pane's own width isn't known until after its first layout.


class Node(NamedTuple):
    path: str
    place: int | None = None  # A file's, among the project's paths. A folder has none.
    is_gap: bool = False  # It stands in the list of folders with no rule, not in the tree.


class FilesView(View):
    TITLE, KEY, HELP = "Files", "l", "Files: the rules of each folder and file"
    LIST_TITLE = "Files"
    FOOTER = ("n", "p", "g", "+", "z", "a")

    def __init__(self) -> None:
        super().__init__()
        self._open = {""}
        self._counts: Latest[Coverage] = Latest(self, self.watch_snapshot)
        self._listed: PathSearch | None = None
        self._subfolders: dict[str, list[str]] = {}

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.store.coverage import Coverage

        analysis = snapshot.saved.analysis
        if not (files := analysis.files) or not files.paths:
            return []
        if files is not self._listed:
            self._listed, self._subfolders = files, {}
            for folder in sorted(filter(None, files.folders), key=str.casefold):
                self._subfolders.setdefault(folder.rpartition("/")[0], []).append(folder)
        # The tree shows at once, and its counts follow.
        self._counts.ask(analysis, lambda: Coverage(analysis, files))
        gaps = self._coverage.gaps() if self._coverage and self._coverage.rules else []
        return [
            Group("Project", [Node(""), *self._below(files, "")], self._draw),
            Group("No rule covers", [Node(name, is_gap=True) for name in gaps], self._draw, "warn"),
        ]

    @property
    def is_loading_rows(self) -> bool:
        return self._counts.is_working

    @property
    def _coverage(self) -> "Coverage | None":
        counts = self._counts.result
        return counts if counts and counts.files is self._listed else None

    def _below(self, files: "PathSearch", folder: str) -> Iterator[Node]:
        for name in self._subfolders.get(folder, ()):
            yield Node(name)
            yield from self._below(files, name) if name in self._open else ()
        yield from (Node(files.paths[at], at) for at in range(*files.spans.get(folder, (0, 0))))

    def _draw(self, node: Node, width: int) -> Line:
        from memtui.report.coverage import in_brief

        coverage, is_file = self._coverage, node.place is not None
        counts = coverage and (
            coverage.folders[node.path] if node.place is None else coverage.of_file(node.place)
        )
        sign = "  " if is_file else "▾ " if node.path in self._open else "▸ "
        name = "  " * node.path.count("/") + sign + node.path.rpartition("/")[2]
        name = f" {node.path}" if node.is_gap else name if node.path else " ."
        is_bare = counts and not counts.rules
        left = say(name + "/" * (not is_file), ("dim" if is_file else "warn") if is_bare else "")
        if not (coverage and counts) or (is_file and is_bare):
            return left
        left += [] if is_file else say(f"  {counts.files:,}", "dim")
        return spread(left, [] if node.is_gap else in_brief(coverage, counts), width)

    def empty(self, snapshot: Snapshot) -> list[Line]:
        listed = snapshot.saved.files
        return [
            say("This folder has no files." if listed else "Listing the project's files…", "dim")
        ]

    def key_of(self, item: Node) -> object:
        return item.path, item.is_gap

    def selected(self, item: Node | None) -> Selection:
        analysis = self.snapshot and self.snapshot.analysis
        if not (item and item.path and analysis and (dialect := analysis.dialect)):
            return Selection()
        folder, _, name = (
            item.path.rpartition("/") if item.place is not None else (item.path, "", "")
        )
        above = analysis.view.cwd.parts[len(analysis.pattern_base.parts) :]
        steps = [dialect.escape(step) for step in (*above, *folder.split("/")) if step]
        ending = name[1:].rpartition(".")
        last = f"**/*.{dialect.escape(ending[2])}" if ending[1] else dialect.escape(name) or "**"
        return Selection(pattern="/".join([*steps, last]))

    def details(self, snapshot: Snapshot, item: Node) -> Details:
        from memtui.report import brief
        from memtui.report.coverage import headline, of_folder

        analysis, coverage, pattern = snapshot.analysis, self._coverage, self.selected(item).pattern
        start = [offer("n", f"Start a rule for {pattern}")] if pattern else []
        width = PAGE_WIDTH if self.app.size.width >= 120 else PAGE_WIDTH - 10
        if item.place is not None and analysis.agent.touches:
            conversation = Conversation(analysis, [analysis.touch(analysis.view.cwd / item.path)])
            page = Page(TEXT, "Verdicts", lambda: brief.verdicts(conversation, width))
            return Details(
                item.path, lambda _: [why.summary(conversation), *start], [page], identity=item
            )
        if item.place is not None or not coverage:
            return Details(item.path)
        page = Page(TEXT, "Rules", lambda: of_folder(analysis, coverage, item.path, width))
        head = headline(item.path, coverage.folders[item.path])
        return Details(f"{item.path or '.'}/", lambda _: [head, *start], [page], identity=item)

    def reveal_folder(self, name: str) -> None:
        steps = name.split("/")
        self._open |= {"/".join(steps[: count + 1]) for count in range(len(steps))}
        self.catch_up()
        self.rows.select(lambda node: node == Node(name))
        self.rows.action_step(0)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        event.prevent_default()
        node: Node = self.rows.current
        if node.place is not None:
            self.post_message(PathChosen(node.path))
        elif node.is_gap or node.path not in self._open:
            self.reveal_folder(node.path)
        elif node.path:
            self._open.remove(node.path)
            self.catch_up()
