"""The Files tab: each folder and file of the project, with the rules that it triggers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis
from memtui.conversation import Conversation
from memtui.report import Group, Line, align_left_and_right, count_cells, make_line, why
from memtui.report.rows import total_tokens
from memtui.store.workspace import Snapshot
from memtui.text.display import fit
from memtui.text.words import plural
from memtui.tui.messages import PathEntered
from memtui.tui.selection import Selection
from memtui.tui.views.base import View, offer_key
from memtui.tui.views.loader import Loader
from memtui.tui.views.path_details import describe_last_touch, find_nearest_miss
from memtui.tui.widgets.preview import Details

if TYPE_CHECKING:
    from memtui.formats.globs.dialects import Dialect
    from memtui.formats.globs.search import PathSearch
    from memtui.store.queries.coverage import Costly, Coverage

ROOT = ""  # The path of the project's own folder.
PREVIEW_FRAME = 5  # Roughly the columns of its half of the screen that the preview can't use.
PREVIEW_MARGIN = 2


class Node(NamedTuple):
    """One row: a folder or a file, in the tree or in one of the two lists beside it."""

    path: str
    file_index: int | None = None  # A file's place among the project's paths. A folder has none.
    is_uncovered: bool = False  # It stands in the list of folders with no rule.
    costly: "Costly | None" = None  # It stands in the list of the costliest files.

    @property
    def is_file(self) -> bool:
        return self.file_index is not None

    @property
    def is_in_tree(self) -> bool:
        return not self.is_uncovered and not self.costly


class FilesView(View):
    """The project's tree, between its costliest files and the folders that no rule covers."""

    TITLE = "Files"
    HELP = "Files: the rules that each folder and file triggers"
    LIST_TITLE = "Files"
    FOOTER = ("f", "n", "p", "z")

    loader: "Loader[Coverage]"

    def __init__(self) -> None:
        super().__init__()
        self._files: PathSearch | None = None  # The file list that the tree shows.
        self._subfolders: dict[str, list[str]] = {}  # Of each folder in that list.
        self._folder_to_select = ""  # It is selected as soon as there are rows.

    # The rows.

    def build_groups(self, snapshot: Snapshot) -> list[Group]:
        """Have all rules matched to all files in the background, and list the newest result."""
        from memtui.store.queries.coverage import Coverage

        analysis = snapshot.saved_project.analysis
        files = analysis.files
        if not files or not files.paths:
            return []
        self.loader.request(inputs=analysis, job=lambda: Coverage(analysis, files))
        coverage = self.loader.result
        if not coverage:
            return []

        self._index_subfolders(coverage.files)
        costliest = _list_costliest_files(coverage)
        tree = [Node(ROOT), *self._list_folder(ROOT)]
        uncovered = _list_uncovered_folders(coverage)
        return [
            Group("Trigger the most tokens", costliest, self._draw_row, role="waiting"),
            Group("Project", tree, self._draw_row),
            Group(
                "No rule covers",
                uncovered,
                self._draw_row,
                role="dim",
                short="folders with no rule",
            ),
        ]

    def _index_subfolders(self, files: "PathSearch") -> None:
        """Note the subfolders of each folder, in order, unless this file list is already known."""
        if files is self._files:
            return
        self._files = files
        self._subfolders = {}
        for folder in sorted(files.folders, key=str.casefold):
            if folder != ROOT:
                parent, _, _ = folder.rpartition("/")
                self._subfolders.setdefault(parent, []).append(folder)

    def _list_folder(self, folder: str) -> list[Node]:
        """Return the rows directly inside a folder: its subfolders, and then its files."""
        files = self._files
        if not files:
            return []
        subfolder_rows = [Node(path) for path in self._subfolders.get(folder, ())]
        start, end = files.spans.get(folder, (0, 0))  # Its files stand together in `files.paths`.
        file_rows = [Node(files.paths[index], index) for index in range(start, end)]
        return subfolder_rows + file_rows

    def children_of(self, item: Node) -> Sequence[Node]:
        if not self.has_fold_sign(item):
            return ()
        return self._list_folder(item.path)

    def has_fold_sign(self, item: Node) -> bool:
        """Whether a row opens. The root doesn't, since its contents are always listed."""
        return item.path != ROOT and not item.is_file and item.is_in_tree

    def key_of(self, item: Node) -> object:
        """Identify a row by its path and its list, since one path may stand in two lists."""
        return item.path, item.is_uncovered, bool(item.costly)

    def column_headings(self, snapshot: Snapshot, width: int) -> Line:
        return align_left_and_right([], _align_columns("files", "rules", "tokens"), width)

    def _draw_row(self, node: Node, width: int) -> Line:
        """Draw a row's name, and its counts of files, rules and tokens. One with no rule is dim."""
        coverage = self.loader.result
        if not coverage:
            return []
        if node.file_index is None:
            counts = coverage.folders[node.path]
            file_count = f"{counts.files:,}"
        else:
            counts = coverage.of_file(node.file_index)
            file_count = ""
        rules = coverage.rules_of(counts)
        tokens = node.costly.tokens if node.costly else total_tokens(rules)
        columns = _draw_counts(file_count, len(rules), tokens)

        room = max(1, width - count_cells(columns))
        name = fit(_name_of(node), room, keep_end=not node.is_in_tree)
        if rules or node.is_uncovered:
            return make_line(name) + columns
        return make_line(name, "dim") + columns

    def describe_empty_list(self, snapshot: Snapshot) -> list[Line]:
        files = snapshot.saved_project.files
        if files and not files.paths:
            return [make_line("This folder has no files.", "dim")]
        return [make_line("Listing the project's files…", "dim")]

    # The cursor's row.

    def selection_of(self, item: Node | None) -> Selection:
        """Return a pattern for a new rule that covers the row, and for a file its nearest miss."""
        if not item or item.path == ROOT or not self.snapshot:
            return Selection()
        analysis = self.snapshot.saved_project.analysis
        near_miss = None
        if item.is_file and analysis.has_triggers:
            near_miss = find_nearest_miss(_simulate_read(analysis, item.path))
        return Selection(pattern=_suggest_pattern(analysis, item), near_miss=near_miss)

    def details_of(self, snapshot: Snapshot, item: Node) -> Details:
        analysis = snapshot.saved_project.analysis
        if item.is_file:
            return _project_file_details(analysis, item)
        return self._folder_details(analysis, item)

    def _folder_details(self, analysis: Analysis, folder: Node) -> Details:
        """Return the preview of a folder: how many of its files are covered, and by which rules."""
        from memtui.report.coverage import coverage_headline, list_folder_rules

        coverage = self.loader.result
        if not coverage:
            return Details(folder.path)
        head = [coverage_headline(folder.path, coverage.folders[folder.path])]
        head += _offer_new_rule(analysis, folder)
        width = self.preview.size.width
        if not width:  # The pane's own width isn't known until after its first layout.
            width = self.app.size.width // 2 - PREVIEW_FRAME
        text = list_folder_rules(analysis, coverage, folder.path, width - PREVIEW_MARGIN)
        return Details(_as_folder_name(folder.path), lambda width: head, text, identity=folder)

    def choose(self, item: Node) -> None:
        """Test a file's path, find an uncovered folder in the tree, or fold or unfold a folder."""
        if item.is_file:
            self.post_message(PathEntered(item.path))
        elif item.is_uncovered:
            self.reveal_folder(item.path)
        elif item.path != ROOT:
            self.rows.toggle_fold()

    def reveal_folder(self, path: str) -> None:
        """Open a folder and all those above it in the tree, and select it once it has a row."""
        names = path.split("/")
        for depth in range(1, len(names) + 1):
            folder = Node("/".join(names[:depth]))
            self.rows.outline.opened.add(self.key_of(folder))
        self._folder_to_select = path
        self.redraw()

    def update_list(self, snapshot: Snapshot, keep_cursor: bool) -> None:
        """Fill the list, and select the folder that `reveal_folder` is waiting to show, if any."""
        super().update_list(snapshot, keep_cursor)
        if self._folder_to_select and self.rows.groups:
            wanted = Node(self._folder_to_select)
            self._folder_to_select = ""
            self.rows.select(lambda node: node == wanted)


def _list_costliest_files(coverage: "Coverage") -> list[Node]:
    paths = coverage.files.paths
    return [
        Node(paths[file.file_index], file.file_index, costly=file) for file in coverage.costliest
    ]


def _list_uncovered_folders(coverage: "Coverage") -> list[Node]:
    """Return a row for each outermost folder with no rule, or none if there are no rules at all."""
    if not coverage.rules:
        return []
    return [Node(path, is_uncovered=True) for path in coverage.gaps()]


def _name_of(node: Node) -> str:
    """Return what a row is called: its last name in the tree, and its whole path elsewhere."""
    name = node.path
    if node.is_in_tree:
        _, _, name = node.path.rpartition("/")
    if node.is_file:
        return name
    return _as_folder_name(name)


def _as_folder_name(path: str) -> str:
    if path == ROOT:
        return "./"
    return f"{path}/"


def _draw_counts(files: str, rules: int, tokens: int) -> Line:
    """Draw a row's three columns. No rules show as a dash, and no tokens as a blank."""
    rules_text = "–"
    if rules:
        rules_text = str(rules)
    tokens_text = ""
    if tokens:
        tokens_text = f"{tokens:,}"
    return _align_columns(files, rules_text, tokens_text)


def _align_columns(files: str, rules: str, tokens: str) -> Line:
    return make_line(f"{files:>8}{rules:>6}{tokens:>8}", "dim")


def _project_file_details(analysis: Analysis, file: Node) -> Details:
    """Return the preview of a project file: the rules that a read of it triggers and misses."""
    if not analysis.has_triggers:
        return Details(file.path)
    conversation = _simulate_read(analysis, file.path)
    head = [why.count_hits_and_misses(conversation)]
    if file.costly and file.costly.files > 1:
        others = plural(file.costly.files - 1, "other file costs", "other files cost")
        head.append(make_line(f"{others} just as much.", "dim"))
    head += _offer_new_rule(analysis, file)
    return Details(file.path, lambda width: head, describe_last_touch(conversation), identity=file)


@lru_cache(maxsize=1)
def _simulate_read(analysis: Analysis, path: str) -> Conversation:
    """Play a lone read of a project file. The preview and the selection share the cached result."""
    return Conversation(analysis, [analysis.touch(analysis.view.cwd / path)])


def _offer_new_rule(analysis: Analysis, node: Node) -> list[Line]:
    """Return a line that offers to start a rule for a row, or no line if it has no pattern."""
    pattern = _suggest_pattern(analysis, node)
    if not pattern:
        return []
    return [offer_key("n", f"Start a rule for {pattern}")]


def _suggest_pattern(analysis: Analysis, node: Node) -> str:
    """Return a glob for a new rule, or "" for the root and for an agent that has no globs.

    For a folder it takes in all below it. For a file it takes in all files with that extension
    below the file's folder, or just the file if it has no extension.
    """
    dialect = analysis.dialect
    if node.path == ROOT or not dialect:
        return ""
    if node.is_file:
        folder, _, name = node.path.rpartition("/")
        ending = _pattern_for_file_type(dialect, name)
    else:
        folder = node.path
        ending = "**"
    # The agent's patterns may start from a folder above the start folder.
    base_depth = len(analysis.pattern_base.parts)
    folder_names = [*analysis.view.cwd.parts[base_depth:], *folder.split("/")]
    escaped_names = [dialect.escape(name) for name in folder_names if name]
    return "/".join([*escaped_names, ending])


def _pattern_for_file_type(dialect: "Dialect", name: str) -> str:
    """Return a glob for all files with a name's extension, or for just that name if it has none."""
    stem, _, extension = name.rpartition(".")
    if not stem:  # As in `Makefile` and `.env`.
        return dialect.escape(name)
    return f"**/*.{dialect.escape(extension)}"
