"""Start the app."""

import sys

from memtui.store.file_list import StartedListing
from memtui.store.project import Project

THREAD_SWITCH_SECONDS = 0.001  # An import or a key shouldn't wait long for a background thread.


def launch(project: Project, theme: str, greeting: str) -> int:
    """Run the app until the user quits, and return its exit code."""
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    # Git lists the files while Textual is being imported. They are indexed after the first frame.
    listing = StartedListing(project.environment)
    from memtui.tui.app import Memtui

    app = Memtui(project, greeting, theme)
    app.main.watcher.first_listing = listing
    app.run()
    return app.return_code or 0
