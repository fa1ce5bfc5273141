"""The project as the agent sees it: each folder and file, with the rules that it triggers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis, Conversation
from memtui.report import Group, Line, cells, say, spread, why
from memtui.report.rows import total_tokens
from memtui.store.workspace import Snapshot
from memtui.text.display import fit
from memtui.text.words import plural
from memtui.tui.background import Latest
from memtui.tui.messages import PathEntered, Selection
from memtui.tui.views.base import View, offer
from memtui.tui.views.path_details import nearest_miss, path_lines
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.formats.globs.search import PathSearch
    from memtui.store.queries.coverage import Costly, Coverage


class Node(NamedTuple):
    path: str
    place: int | None = None  # A file's, among the project's paths. A folder has none.
    is_gap: bool = False  # It stands in the list of folders with no rule, not in the tree.
    costly: "Costly | None" = None  # It stands in the list of the costliest files.

    @property
    def is_in_tree(self) -> bool:
        return not (self.is_gap or self.costly)


class FilesView(View):
    TITLE = "Files"
    HELP = "Files: the rules that each folder and file triggers"
    LIST_TITLE = "Files"
    FOOTER = ("f", "n", "p", "z")

    def __init__(self) -> None:
        super().__init__()
        self._counts: Latest[Coverage] = Latest(self, self.watch_snapshot)
        self._listed: PathSearch | None = None
        self._subfolders: dict[str, list[str]] = {}
        self._wanted = ""  # A folder to go to, once there are rows.

    def groups(self, snapshot: Snapshot) -> list[Group]:
        from memtui.store.queries.coverage import Coverage

        analysis = snapshot.saved.analysis
        if not (files := analysis.files) or not files.paths:
            return []
        self._counts.ask(analysis, lambda: Coverage(analysis, files))
        if not (coverage := self._counts.result):
            return []
        self._index(coverage.files)
        paths = coverage.files.paths
        costliest = [Node(paths[c.place], c.place, costly=c) for c in coverage.costliest]
        gaps = [Node(name, is_gap=True) for name in coverage.gaps() if coverage.rules]
        return [
            Group("Trigger the most tokens", costliest, self._draw, "waiting"),
            Group("Project", [Node(""), *self._inside("")], self._draw),
            Group("No rule covers", gaps, self._draw, "dim", short="folders with no rule"),
        ]

    def _index(self, files: "PathSearch") -> None:
        if files is not self._listed:
            self._listed = files
            self._subfolders = {}
            for folder in sorted(filter(None, files.folders), key=str.casefold):
                self._subfolders.setdefault(folder.rpartition("/")[0], []).append(folder)

    def _inside(self, folder: str) -> list[Node]:
        if not (files := self._listed):
            return []
        own = range(*files.spans.get(folder, (0, 0)))
        subfolders = [Node(name) for name in self._subfolders.get(folder, ())]
        return subfolders + [Node(files.paths[at], at) for at in own]

    @property
    def is_loading_rows(self) -> bool:
        return self._counts.is_working

    def children_of(self, item: Node) -> Sequence[Node]:
        return self._inside(item.path) if self.has_fold_sign(item) else ()

    def has_fold_sign(self, item: Node) -> bool:
        return bool(item.path) and item.place is None and item.is_in_tree

    def key_of(self, item: Node) -> object:
        return item.path, item.is_gap, bool(item.costly)

    def headings(self, snapshot: Snapshot, width: int) -> Line:
        return spread([], _numbers("files", "rules", "tokens"), width)

    def _draw(self, node: Node, width: int) -> Line:
        if not (coverage := self._counts.result):
            return []
        name = node.path.rpartition("/")[2] if node.is_in_tree else node.path
        if node.place is None:
            counts = coverage.folders[node.path]
            name = f"{name or '.'}/"
            files = f"{counts.files:,}"
        else:
            counts = coverage.of_file(node.place)
            files = ""
        rules = coverage.rules_of(counts)
        tokens = node.costly.tokens if node.costly else total_tokens(rules)
        right = _numbers(files, f"{len(rules) or '–'}", f"{tokens:,}" if tokens else "")
        shown = fit(name, max(1, width - cells(right)), keep_end=not node.is_in_tree)
        return [(shown, "" if rules or node.is_gap else "dim"), *right]

    def empty(self, snapshot: Snapshot) -> list[Line]:
        files = snapshot.saved.files
        if files and not files.paths:
            return [say("This folder has no files.", "dim")]
        return [say("Listing the project's files…", "dim")]

    def selected(self, item: Node | None) -> Selection:
        if not (item and item.path and self.snapshot):
            return Selection()
        analysis = self.snapshot.saved.analysis
        near_miss = None
        if item.place is not None and analysis.has_triggers:
            near_miss = nearest_miss(_read(analysis, item.path))
        return Selection(pattern=_pattern_for(analysis, item), near_miss=near_miss)

    def details(self, snapshot: Snapshot, item: Node) -> Details:
        from memtui.report.coverage import headline, of_folder

        analysis = snapshot.saved.analysis
        pattern = _pattern_for(analysis, item)
        start = [offer("n", f"Start a rule for {pattern}")] if pattern else []
        if item.place is not None and analysis.has_triggers:
            conversation = _read(analysis, item.path)
            head = [why.summary(conversation)]
            if item.costly and item.costly.files > 1:
                others = plural(item.costly.files - 1, "other file costs", "other files cost")
                head.append(say(f"{others} just as much.", "dim"))
            lines = path_lines(conversation)
            return Details(item.path, lambda _: head + start, lines, identity=item)
        if item.place is not None or not (coverage := self._counts.result):
            return Details(item.path)
        head = [headline(item.path, coverage.folders[item.path]), *start]
        # The pane's own width isn't known until after its first layout.
        width = self.preview.size.width or self.app.size.width // 2 - 5
        lines = of_folder(analysis, coverage, item.path, width - 2)
        return Details(f"{item.path or '.'}/", lambda _: head, lines, identity=item)

    def refill(self, snapshot: Snapshot, keep: bool) -> None:
        super().refill(snapshot, keep)
        if self._wanted and self.rows.groups:
            wanted = Node(self._wanted)
            self._wanted = ""
            self.rows.select(lambda node: node == wanted)

    def reveal_folder(self, name: str) -> None:
        steps = name.split("/")
        for count in range(1, len(steps) + 1):
            self.rows.outline.opened.add(self.key_of(Node("/".join(steps[:count]))))
        self._wanted = name
        self.catch_up()

    def choose(self, item: Node) -> None:
        if item.place is not None:
            self.post_message(PathEntered(item.path))
        elif item.is_gap:
            self.reveal_folder(item.path)
        elif item.path:
            self.rows.toggle_fold()


def _numbers(files: str, rules: str, tokens: str) -> Line:
    return [(f"{files:>8}{rules:>6}{tokens:>8}", "dim")]


@lru_cache(maxsize=1)
def _read(analysis: Analysis, path: str) -> Conversation:
    return Conversation(analysis, [analysis.touch(analysis.view.cwd / path)])


def _pattern_for(analysis: Analysis, node: Node) -> str:
    """For a new rule: a folder with all below it, or the files of a file's kind in its folder."""
    if not (node.path and (dialect := analysis.dialect)):
        return ""
    folder = node.path
    last = "**"
    if node.place is not None:
        folder, _, name = node.path.rpartition("/")
        _, dot, ending = name[1:].rpartition(".")
        last = f"**/*.{dialect.escape(ending)}" if dot else dialect.escape(name)
    above = analysis.view.cwd.parts[len(analysis.pattern_base.parts) :]
    steps = [dialect.escape(step) for step in (*above, *folder.split("/")) if step]
    return "/".join([*steps, last])
