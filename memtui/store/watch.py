"""Notice what has changed on disk. All of it is slow, and safe to call in a thread."""

import time
from itertools import cycle, islice

from memtui.disk.view import Stamp, stamp
from memtui.store.project import Project, list_project

FOLDERS_EACH_POLL = 300
CLOCK_SLACK_NS = 50_000_000  # File times come from a coarser clock.


class Listing:
    """The project's files, and the state of its folders when each was first looked at."""

    def __init__(self, project: Project) -> None:
        self._cwd, self._started = project.view.cwd, time.time_ns()
        self.files = list_project(project.environment)
        if dialect := project.analysis.dialect:  # The first key would have to wait for this index.
            self.files.by_pattern(dialect, "**/a*a", self._cwd)
        self._stamps: dict[str, Stamp] = {}
        self._rounds = cycle(self.files.folders)

    def is_outdated(self) -> bool:
        """Whether files came or went. In a large project each call looks at some of the folders."""
        chosen = islice(self._rounds, min(len(self.files.folders), FOLDERS_EACH_POLL))
        return any(map(self._has_changed, chosen))

    def _has_changed(self, folder: str) -> bool:
        now = stamp(f"{self._cwd}/{folder}")
        if folder in self._stamps:
            return now != self._stamps[folder]
        self._stamps[folder] = now
        since = range(self._started - CLOCK_SLACK_NS, time.time_ns() + CLOCK_SLACK_NS)
        return bool(now and now[2] in since)


def refreshed(project: Project, listing: Listing | None) -> tuple[Project, Listing]:
    """The very same project if nothing has changed, or else a new one with its plan made."""
    if not listing or listing.is_outdated():
        listing = Listing(project)
    if project.view.changed():
        project = project.reread()
    if project.files is not listing.files:
        project = project.replace(files=listing.files)
    _ = project.analysis.sources
    return project, listing
