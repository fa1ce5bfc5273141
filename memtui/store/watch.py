"""Notice what has changed on disk. All of it is slow, and safe to call in a thread."""

import time
from itertools import cycle, islice

from memtui.disk.view import stamp
from memtui.store.project import Project, list_project

FOLDERS_EACH_POLL = 300
CLOCK_SLACK_NS = 50_000_000  # File times come from a coarser clock.


class Listing:
    """The project's files, and the state of its folders when they were listed."""

    def __init__(self, project: Project) -> None:
        cwd, started = project.view.cwd, time.time_ns()
        self.files = list_project(project.environment)
        if dialect := project.analysis.dialect:  # The first key would have to wait for this index.
            self.files.by_pattern(dialect, "**/a*a", cwd)
        stamps = {(path := f"{cwd}/{folder}"): stamp(path) for folder in self.files.folders}
        # A folder that changed while the list was being made must count as changed next time.
        meanwhile = range(started - CLOCK_SLACK_NS, time.time_ns() + CLOCK_SLACK_NS)
        self._stamps = {f: None if s and s[2] in meanwhile else s for f, s in stamps.items()}
        self._rounds = cycle(self._stamps)

    def is_outdated(self) -> bool:
        """Whether files came or went. In a large project each call looks at some of the folders."""
        chosen = islice(self._rounds, min(len(self._stamps), FOLDERS_EACH_POLL))
        return any(stamp(folder) != self._stamps[folder] for folder in chosen)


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
