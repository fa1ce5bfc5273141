"""Keep up with the disk: list the project's files, notice changes, and check what was read."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from memtui.model import Refused
from memtui.store.project import Project
from memtui.store.watch import Listing, refreshed
from memtui.store.workspace import Workspace
from memtui.tui.background import in_thread

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

POLL_SECONDS = 0.75


class Watcher:
    """Each job runs to its end, and its result is shown even if the disk has moved on since."""

    def __init__(
        self, workspace: Workspace, publish: Callable[[], None], complain: Callable[[str], None]
    ) -> None:
        self._workspace, self._publish, self._complain = workspace, publish, complain
        self.first_listing: Future[Listing] | None = None  # One that was begun before the app.
        self.listing: Listing | None = None
        self.checked: Project | None = None
        self.is_typing = False
        self._unchecked = asyncio.Event()

    def check_soon(self) -> None:
        if self._workspace.saved is not self.checked:
            self._unchecked.set()

    async def follow_the_disk(self) -> None:
        workspace = self._workspace
        if self.first_listing:
            with suppress(Refused):
                self.listing = await asyncio.wrap_future(self.first_listing)
            self.first_listing = None
        while True:
            base = workspace.saved
            with suppress(Refused):  # The check reports it, once.
                project, self.listing = await in_thread(partial(refreshed, base, self.listing))
                if workspace.saved is not base:  # A save or a switch came first.
                    project = workspace.saved
                if project.files is not self.listing.files:
                    project = project.replace(files=self.listing.files)
                if project is not workspace.saved:
                    workspace.adopt(project)
                    self._publish()
            await asyncio.sleep(POLL_SECONDS)
            while self.is_typing:  # A poll would slow the keys, so it waits for a pause.
                await asyncio.sleep(POLL_SECONDS / 2)

    async def keep_checking(self) -> None:
        with suppress(Refused):  # Memories can be read while git lists the files.
            await in_thread(lambda: self._workspace.saved.analysis.memories)
        while await self._unchecked.wait():
            self._unchecked.clear()
            project = self._workspace.saved
            if not project.files or project is self.checked:
                continue
            fault = ""
            try:
                findings = await in_thread(partial(_findings, project))
            except Refused as error:
                findings = []
                fault = f"the project can't be checked: {error}"
                self._complain(fault)
            self._workspace.set_findings(project.name, findings, fault)
            self._publish()
            await self._count_triggers(project)
            self.checked = project
            self._publish()

    async def _count_triggers(self, project: Project) -> None:
        """Transcripts are read last, and then only those that have grown."""
        from memtui.store.transcripts.reading import usage

        if project.analysis.keeps_transcripts:
            found = await in_thread(partial(usage, project.analysis))
            if project.name == self._workspace.saved.name and found.conversations:
                self._workspace.usage = found


def _findings(project: Project) -> list["Finding"]:
    from memtui.store.changes.fixes import offered

    return offered(project, project.together)
