"""Match patterns against every path of a project at once.

A set of files is an integer with one bit for each. A route is walked for all files together, one
folder level at a time, so its cost hardly depends on how many there are.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs import file_sets
from memtui.formats.globs.dialects import Dialect, check_pattern_count
from memtui.formats.globs.file_sets import FileSet
from memtui.formats.globs.indexes import ANY_NAME_STYLE, FolderIndex, NameIndex
from memtui.formats.globs.route import ANYWHERE, Names, Route
from memtui.model import Span, Trigger

# Routes' results are cached up to a total size, so a smaller project keeps more of them.
_CACHED_BITS = 2**22
_OVERHEAD_BITS = 1000  # What a cached result costs besides its bit for each file.
_MIN_CACHED_ROUTES = 32

_TO_EVERY_FILE = Route((ANYWHERE, "*"), ANY_NAME_STYLE)

# It is given each folder with its files' names, and gives back the folders that it wants.
FolderChooser = Callable[[Iterable[tuple[str, list[str]]]], Iterable[str]]


class _Start(NamedTuple):
    """Where a pattern starts, seen from the project's root. At most one field has names."""

    above_root: Names  # The names from the start down to the root.
    below_root: Names  # The names from the root down to the start.


class PathSearch:
    """A project's files, indexed so that a pattern is matched against all of them at once."""

    def __init__(self, root: Path, paths: Iterable[str], ignored: Iterable[str] = ()) -> None:
        """Sort and index the paths, which start from `root`. Repeats are dropped.

        No pattern is tried on the `ignored` paths. Only the choice of folders sees them.
        """
        self.root = root
        self.ignored: dict[str, list[str]] = {}  # Their names, by folder.
        for path in ignored:
            folder, _, name = path.rpartition("/")
            self.ignored.setdefault(folder, []).append(name)
        self.paths: list[str] = []  # In order of folder, and then of name.
        self.folders = {""}
        self.spans: dict[str, Span] = {}  # Where each folder's own files stand in `paths`.
        self._folder_index = FolderIndex()
        self._chosen_folders: dict[str, list[str]] = {}

        paths_by_folder: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            folder = path.rpartition("/")[0]
            paths_by_folder[folder].append(path)
        joined_names = []
        for folder in sorted(paths_by_folder):
            own_paths = sorted(set(paths_by_folder.pop(folder)))
            self._add_folder(folder, own_paths)
            joined_names.append(_join_file_names(folder, own_paths))
        self._name_index = NameIndex(self.paths, joined_names)

        self.all_files: FileSet = (1 << len(self.paths)) - 1
        cache_size = max(_MIN_CACHED_ROUTES, _CACHED_BITS // (len(self.paths) + _OVERHEAD_BITS))
        self._files_on_route = lru_cache(cache_size)(self._find_files_on_route)

    def _add_folder(self, folder: str, own_paths: list[str]) -> None:
        """Append a folder's own files, and record the folder and those above it."""
        span = (len(self.paths), len(self.paths) + len(own_paths))
        self.paths += own_paths
        self.spans[folder] = span
        self._folder_index.add(folder, span)
        while folder not in self.folders:
            self.folders.add(folder)
            folder = folder.rpartition("/")[0]

    def select_folders(self, choose: FolderChooser, key: str = "") -> list[str]:
        """Return the folders that a function picks by their files' names, in order.

        The answer is cached under the function's name and `key`.
        """
        cache_key = choose.__qualname__ + key
        if cache_key not in self._chosen_folders:
            listing = zip(self.spans, self._name_index.names_by_folder(), strict=True)
            self._chosen_folders[cache_key] = sorted(
                set(choose(chain(listing, self.ignored.items())))
            )
        return self._chosen_folders[cache_key]

    def find_folders_with(self, file_names: Sequence[str]) -> list[str]:
        """Return the folders that have a file with one of these names, in order."""
        wanted = set(file_names)

        def choose(folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
            for folder, names in folders:
                if not wanted.isdisjoint(names):
                    yield folder

        return self.select_folders(choose, key="\n".join(file_names))

    def list_paths(self, files: FileSet) -> list[str]:
        """Return the paths of the files in the set."""
        return file_sets.to_paths(files, self.paths)

    def iter_paths(self, files: FileSet) -> Iterator[str]:
        """Yield the paths of the files in the set, for a caller that needs only the first few."""
        for start, end in file_sets.to_spans(files):
            for index in range(start, end):
                yield self.paths[index]

    def folders_of(self, files: FileSet) -> Iterator[str]:
        """Yield each folder that directly holds some of these files."""
        digits = file_sets.to_digits(files)  # The nth is 1 if `self.paths[n]` is in the set.
        index = digits.find("1")
        while index >= 0:
            folder = self.paths[index].rpartition("/")[0]
            yield folder
            _, end_of_folder = self.spans[folder]
            index = digits.find("1", end_of_folder)

    def by_pattern(self, dialect: Dialect, pattern: str, base: Path, dots: bool = False) -> FileSet:
        """Return the bit mask of the files that one pattern matches.

        For a `!` pattern, those are the files that it names if the dialect excludes with `!`, and
        otherwise all the others. With `dots`, its wildcards match a leading dot in any dialect.
        """
        glob = dialect.compile(pattern)
        if glob.absolute:
            root_names = tuple(self.root.as_posix().rstrip("/").split("/"))
            start = _Start(above_root=root_names, below_root=())
        else:
            start = self._start_at(base)

        files = 0
        for route in glob.routes:
            if dots:
                route = Route(route.steps, route.style._replace(matches_dots=True))
            files |= self._files_on_route(route, start)
        if glob.negated and not dialect.negation_excludes:
            return self.all_files ^ files  # All but those.
        return files

    def by_trigger(self, dialect: Dialect | None, trigger: Trigger) -> FileSet:
        """Return the bit mask of the files in the trigger's folder that its patterns take."""
        in_scope = self.all_files
        if trigger.within:
            in_scope = self.under(trigger.within)
        patterns = [pattern.text for pattern in trigger.patterns]
        if not dialect or not patterns:
            return in_scope
        check_pattern_count(patterns)

        included = 0
        named_by_exclusions = 0
        for pattern in patterns:
            files = self.by_pattern(dialect, pattern, trigger.base)
            if dialect.negation_excludes and pattern.startswith("!"):
                named_by_exclusions |= files
            else:
                included |= files
        included &= in_scope

        # Whether an exclusion works depends on order, and on the folders above the file.
        def is_excluded(path: str) -> bool:
            return not dialect.decide(patterns, self.root / path, trigger.base).hit

        excluded = file_sets.keep_passing(included & named_by_exclusions, self.paths, is_excluded)
        return included ^ excluded  # Each excluded file is among the included, so this drops it.

    def under(self, folder: Path) -> FileSet:
        """Return the files that lie under the folder, at any depth."""
        return self._files_on_route(_TO_EVERY_FILE, self._start_at(folder))

    def _start_at(self, base: Path) -> _Start:
        """Return the names between the root and a base folder, which lies at, above or below it."""
        above_root = self.root.parts[len(base.parts) :]
        below_root = base.parts[len(self.root.parts) :]
        return _Start(above_root, below_root)

    def _find_files_on_route(self, route: Route, start: _Start) -> FileSet:
        """Find the files that the route matches: first by their folders, then by their names."""
        steps_done = route.steps_done_in(start.above_root)
        files = self._folder_index.keep_under(self.all_files, start.below_root)
        files = self._folder_index.keep_on_route(files, route, len(start.below_root), steps_done)
        if not files:
            return 0
        return self._name_index.keep_fitting(files, route.steps[-1], route.style)


def _join_file_names(folder: str, own_paths: list[str]) -> str:
    """Join the names of a folder's own files with slashes, which no name can hold."""
    if not folder:
        return "/".join(own_paths)
    name_start = len(folder) + len("/")
    return "/".join([path[name_start:] for path in own_paths])
