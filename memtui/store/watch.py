"""Notice what has changed on disk. All of it is slow, and safe to call in a thread."""

import time
from itertools import cycle, islice

from memtui.disk.reading import read_stamp
from memtui.store.file_list import StartedListing
from memtui.store.project import Project

FOLDERS_EACH_POLL = 300
CLOCK_SLACK_NS = 50_000_000  # File times come from a coarser clock.


class Listing:
    """The project's files, and the state of its folders when each was first looked at."""

    def __init__(self, project: Project, started: StartedListing) -> None:
        self._cwd = project.view.cwd
        self._listed_at = started.started_at
        self.files = started.finish()
        dialect = project.analysis.dialect
        if dialect:
            # A first search builds the indexes, which the first key would have to wait for.
            self.files.by_pattern(dialect, "**/a*a", self._cwd)
        # Only each stamp's hash is kept, which saves megabytes in a project with many folders.
        self._stamp_hashes: dict[str, int] = {}
        self._folders_in_turn = cycle(self.files.folders)

    def is_outdated(self) -> bool:
        """Whether files came or went. In a large project each call looks at some of the folders."""
        count = min(len(self.files.folders), FOLDERS_EACH_POLL)
        return any(self._has_changed(folder) for folder in islice(self._folders_in_turn, count))

    def _has_changed(self, folder: str) -> bool:
        """Whether a folder has changed since it was first looked at, or else since the listing."""
        current = read_stamp(f"{self._cwd}/{folder}")
        if folder in self._stamp_hashes:
            return hash(current) != self._stamp_hashes[folder]
        self._stamp_hashes[folder] = hash(current)
        if not current:
            return False
        # There is no earlier stamp to compare with, so its time of change must tell.
        _, _, modified, *_ = current
        return self._listed_at - CLOCK_SLACK_NS <= modified < time.time_ns() + CLOCK_SLACK_NS


def refreshed(project: Project, listing: Listing | None) -> tuple[Project, Listing]:
    """Bring a project and its list of files up to date with the disk.

    If nothing has changed, the very same project comes back.
    """
    if not listing or listing.files.root != project.view.cwd or listing.is_outdated():
        listing = Listing(project, StartedListing(project.environment))
    if project.view.has_changed():
        project = project.reread()
    if project.files is not listing.files:
        project = project.replace(files=listing.files)
    _ = project.analysis.sources  # Make the plan here, so that the app's thread needn't.
    return project, listing
