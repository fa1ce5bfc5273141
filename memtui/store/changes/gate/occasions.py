"""The occasions on which text can be sent: at start-up, or once a path has been touched.

A set of occasions is an integer with one bit for each. The lowest is start-up. Then come the
project's files, and last some made-up paths, for patterns that match no file yet. Text that is
sent at start-up is there on every occasion.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from memtui.analysis import Analysis
from memtui.formats.globs.dialects import MINIMATCH, Dialect
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.search import PathSearch
from memtui.formats.globs.translate import Matcher, plain_examples
from memtui.model import Pattern, Trigger
from memtui.store.project import Project
from memtui.text.words import plural

AT_START = 1
_ANY_FILE = "file"


class Occasions:
    def __init__(self, project: Project, triggers: Iterable[tuple[Analysis, Trigger]]) -> None:
        """The triggers are those for which paths are made up."""
        cwd = project.view.cwd
        made_up = {_ANY_FILE}
        for analysis, trigger in triggers:
            for path in _examples(analysis.dialect, trigger):
                if cwd in path.parents:
                    made_up.add(path.relative_to(cwd).as_posix())
        self._real = project.files or PathSearch(cwd, [])
        self._made_up = PathSearch(cwd, made_up)
        self._known: dict[tuple[Dialect | None, Trigger], int] = {}
        self.all = self._joined(self._real.everything, self._made_up.everything) | AT_START
        self._within = {cwd: self.all}

    def _joined(self, real: int, made_up: int) -> int:
        return (real | made_up << len(self._real.paths)) << 1

    def of(self, dialect: Dialect | None, trigger: Trigger | None) -> int:
        """When a source with this trigger is sent. With no trigger, that is always."""
        if not trigger:
            return self.all
        if (dialect, trigger) not in self._known:
            self._known[dialect, trigger] = self._matching(dialect, trigger)
        return self._known[dialect, trigger]

    def _matching(self, dialect: Dialect | None, trigger: Trigger) -> int:
        if trigger.mention:
            name = f"@{trigger.mention}"
            paths = self._made_up.paths
            return self._joined(0, 1 << paths.index(name)) if name in paths else 0
        try:
            real = self._real.by_trigger(dialect, trigger)
            return self._joined(real, self._made_up.by_trigger(dialect, trigger))
        except TooCostly:
            return 0

    def within(self, folder: Path) -> int:
        """The occasions of an agent that is started in this folder."""
        if folder not in self._within:
            below = self._joined(self._real.under(folder), self._made_up.under(folder))
            self._within[folder] = below | AT_START
        return self._within[folder]

    @cached_property
    def in_subfolders(self) -> int:
        """The paths that lie in a subfolder, and in no hidden one."""
        return self.of(MINIMATCH, Trigger((Pattern("*/**"),), self._real.root))

    def in_words(self, occasions: int, example: bool = False) -> str:
        """As in "at every start" or "for 3 files"."""
        if not occasions:
            return "for no file"
        if occasions & AT_START:
            return "at every start"
        path = self.first_path(occasions)
        files = (occasions >> 1 & self._real.everything).bit_count()
        if files == 1:
            return f"for {path}"
        if files and example:
            return f"for {plural(files, 'file')}, such as {path}"
        if files:
            return f"for {plural(files, 'file')}"
        if path.startswith("@"):
            return f"on {path}"
        return f"for a path such as {path}"

    def first_path(self, occasions: int) -> str:
        """A path among them, and a real one if there is one. Empty if they have no path."""
        paths = occasions >> 1
        if not paths:
            return ""
        at = (paths & -paths).bit_length() - 1
        if at < len(self._real.paths):
            return self._real.paths[at]
        return self._made_up.paths[at - len(self._real.paths)]


def _examples(dialect: Dialect | None, trigger: Trigger) -> list[Path]:
    if trigger.mention:
        return [trigger.base / f"@{trigger.mention}"]
    found = [trigger.within / _ANY_FILE] if trigger.within else []
    if dialect and trigger.patterns:
        patterns = [pattern.text for pattern in trigger.patterns]
        try:
            found += plain_examples(Matcher(dialect, patterns, trigger.base))
        except TooCostly:
            return found
    return found
