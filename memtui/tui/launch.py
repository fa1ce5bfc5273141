"""Start the app."""

import sys
from functools import partial

from memtui.store.project import Project
from memtui.store.watch import Listing
from memtui.tui import background


def launch(project: Project, theme: str, greeting: str) -> int:
    listing = background.start(partial(Listing, project))  # Git works while Textual is imported.
    from memtui.tui.app import Memtui

    app = Memtui(project, greeting, theme)
    app.main.watcher.first_listing = listing
    sys.setswitchinterval(0.001)  # A key shouldn't wait long for a background thread.
    app.run()
    return app.return_code or 0
