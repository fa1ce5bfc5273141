"""The occasions on which text can be sent: at start-up, or once a path has been touched.

A set of occasions is an integer with one bit for each. The lowest is start-up. Then come the
project's files, and last some made-up paths, for patterns that match no file yet. Text that is
sent at start-up is there on every occasion.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from memtui.analysis import Analysis
from memtui.formats.globs.compare import Matcher, make_example_paths
from memtui.formats.globs.dialects import MINIMATCH, Dialect
from memtui.formats.globs.file_sets import FileSet
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.search import PathSearch
from memtui.formats.globs.spelling import find_slip
from memtui.model import Pattern, Trigger
from memtui.store.project import Project
from memtui.text.words import plural

OccasionSet = int  # `a | b` is the union, `a & b` the intersection, and `a & ~b` the difference.
NEVER: OccasionSet = 0
AT_START: OccasionSet = 1

_FIRST_PATH_BIT = 1  # The one bit below it is `AT_START`.
_MADE_UP_FILE_NAME = "file"


class Occasions:
    """The paths that the bits of an `OccasionSet` stand for. It turns triggers into such sets."""

    def __init__(self, project: Project, triggers: Iterable[tuple[Analysis, Trigger]]) -> None:
        """Take the project's files, and make up some paths that would fire each of `triggers`."""
        cwd = project.view.cwd
        made_up_paths = {_MADE_UP_FILE_NAME}
        for analysis, trigger in triggers:
            for path in _make_up_paths(analysis.dialect, trigger):
                if cwd in path.parents:
                    made_up_paths.add(path.relative_to(cwd).as_posix())
        self._real = project.files or PathSearch(cwd, [])
        self._made_up = PathSearch(cwd, made_up_paths)
        self.all = AT_START | self._from_files(self._real.all_files, self._made_up.all_files)
        self._by_trigger: dict[tuple[Dialect | None, Trigger], OccasionSet] = {}
        self._by_start_folder = {cwd: self.all}

    def _from_files(self, real_files: FileSet, made_up_files: FileSet) -> OccasionSet:
        """Join a set of real files and a set of made-up ones into one set of occasions."""
        paths = real_files | (made_up_files << len(self._real.paths))
        return paths << _FIRST_PATH_BIT

    def for_trigger(self, dialect: Dialect | None, trigger: Trigger | None) -> OccasionSet:
        """Return the occasions on which a source with this trigger is sent: all, if it has none."""
        if not trigger:
            return self.all
        if (dialect, trigger) not in self._by_trigger:
            self._by_trigger[dialect, trigger] = self._find_matching(dialect, trigger)
        return self._by_trigger[dialect, trigger]

    def _find_matching(self, dialect: Dialect | None, trigger: Trigger) -> OccasionSet:
        """Find the real and made-up paths that fire a trigger. None do if it is too costly."""
        if trigger.mention:
            return self._of_mention(trigger.mention)
        try:
            real_files = self._real.by_trigger(dialect, trigger)
            made_up_files = self._made_up.by_trigger(dialect, trigger)
        except TooCostly:
            return NEVER
        return self._from_files(real_files, made_up_files)

    def _of_mention(self, name: str) -> OccasionSet:
        """Return the one occasion that stands for a mention: the made-up path `@name`, if any."""
        path = f"@{name}"
        if path not in self._made_up.paths:
            return NEVER
        index = self._made_up.paths.index(path)
        return self._from_files(real_files=0, made_up_files=1 << index)

    def for_start_in(self, folder: Path) -> OccasionSet:
        """Return the occasions of an agent started in a folder: start-up, and the paths below."""
        if folder not in self._by_start_folder:
            paths_below = self._from_files(self._real.under(folder), self._made_up.under(folder))
            self._by_start_folder[folder] = AT_START | paths_below
        return self._by_start_folder[folder]

    @cached_property
    def in_subfolders(self) -> OccasionSet:
        """The paths that lie in a subfolder, and in no hidden one."""
        in_any_subfolder = Trigger(patterns=(Pattern("*/**"),), base=self._real.root)
        return self.for_trigger(MINIMATCH, in_any_subfolder)

    def describe(self, occasions: OccasionSet, with_example: bool = False) -> str:
        """Put a set of occasions into words, such as "at every start" or "for 3 files"."""
        if not occasions:
            return "for no file"
        if occasions & AT_START:
            return "at every start"
        path = self.first_path(occasions)
        real_files = (occasions >> _FIRST_PATH_BIT) & self._real.all_files
        file_count = real_files.bit_count()
        if file_count == 1:
            return f"for {path}"
        if file_count and with_example:
            return f"for {plural(file_count, 'file')}, such as {path}"
        if file_count:
            return f"for {plural(file_count, 'file')}"
        if path.startswith("@"):
            return f"on {path}"
        return f"for a path such as {path}"

    def first_path(self, occasions: OccasionSet) -> str:
        """Return the first path in a set, or "" if it has none. Real paths come before made-up."""
        paths = occasions >> _FIRST_PATH_BIT
        if not paths:
            return ""
        lowest_bit = paths & -paths
        index = lowest_bit.bit_length() - 1
        real_count = len(self._real.paths)
        if index < real_count:
            return self._real.paths[index]
        return self._made_up.paths[index - real_count]


def _make_up_paths(dialect: Dialect | None, trigger: Trigger) -> list[Path]:
    """Make up paths for a trigger: its `@name`, or a file in its folder and its patterns' examples.

    Patterns that are too costly to match get no examples.
    """
    if trigger.mention:
        return [trigger.base / f"@{trigger.mention}"]
    paths = []
    if trigger.within:
        paths.append(trigger.within / _MADE_UP_FILE_NAME)
    if dialect and trigger.patterns:
        patterns = [each.text for each in trigger.patterns if not _has_list_marks(each, dialect)]
        try:
            paths += make_example_paths(Matcher(dialect, patterns, trigger.base))
        except TooCostly:
            return paths
    return paths


def _has_list_marks(pattern: Pattern, dialect: Dialect) -> bool:
    """Whether a pattern has kept a list's brackets or quotes, which no real path has."""
    slip = find_slip(pattern.text, dialect)
    return slip is not None and slip.code == "inline-list"
