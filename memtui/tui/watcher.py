"""Keep up with the disk: list the project's files, notice changes, and check what was read."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from memtui.background import run_in_thread
from memtui.model import Refused
from memtui.store.file_list import StartedListing
from memtui.store.project import Project
from memtui.store.watch import Listing, refreshed
from memtui.store.workspace import Workspace

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

POLL_SECONDS = 0.75


class Watcher:
    """Two endless loops that update the workspace: one polls the disk, and one runs the checks.

    Each job runs to its end, and its result is shown even if the disk has moved on since.
    """

    def __init__(
        self, workspace: Workspace, publish: Callable[[], None], complain: Callable[[str], None]
    ) -> None:
        """Make a watcher. `publish` shows the changed workspace, and `complain` shows a failure."""
        self._workspace = workspace
        self._publish = publish
        self._complain = complain
        self.first_listing: StartedListing | None = None  # One that was begun before the app.
        self.listing: Listing | None = None
        self.last_checked: Project | None = None
        self.is_typing = False
        self._needs_check = asyncio.Event()

    # Polling the disk.

    async def follow_the_disk(self) -> None:
        """Poll the disk for as long as the app runs, except while the user is typing."""
        with suppress(Refused):
            await self._read_skills()
        with suppress(Refused):
            await self._finish_first_listing()
        while True:
            with suppress(Refused):  # `keep_checking` meets the same refusal, and shows it once.
                await self._poll()
            await asyncio.sleep(POLL_SECONDS)
            while self.is_typing:  # A poll would slow the keys, so it waits for a pause.
                await asyncio.sleep(POLL_SECONDS / 2)

    async def _read_skills(self) -> None:
        """Read the skills, which the first frame has gone without. Listing files takes longer."""
        before = self._workspace.saved_project
        project = before.replace()
        skills = await run_in_thread(lambda: project.analysis.skill_rows)
        if self._workspace.saved_project is before:
            self._workspace.adopt(project)
            if skills:
                self._publish()

    async def _finish_first_listing(self) -> None:
        started = self.first_listing
        self.first_listing = None
        project = self._workspace.saved_project
        if started and started.environment.cwd == project.view.cwd:
            self.listing = await run_in_thread(partial(Listing, project, started))

    async def _poll(self) -> None:
        """Look at the disk once, and show the project anew if its files have changed.

        A project or a file list is never changed in place: any change makes a new object. So `is`
        tells whether one is still the same.
        """
        workspace = self._workspace
        before = workspace.saved_project
        project, listing = await run_in_thread(partial(refreshed, before, self.listing))
        if not self._is_still_open(project):
            return
        self.listing = listing

        # A save or a switch of agent during the wait is newer than what the thread read.
        was_replaced_meanwhile = workspace.saved_project is not before
        if was_replaced_meanwhile:
            project = workspace.saved_project
        has_old_file_list = project.files is not listing.files
        if has_old_file_list:
            project = project.replace(files=listing.files)

        has_changed = project is not workspace.saved_project
        if has_changed:
            workspace.adopt(project)
            self._publish()

    # Running the checks.

    def check_soon(self) -> None:
        """Ask for a check of the saved project, unless it is the one that was checked last."""
        if self._workspace.saved_project is not self.last_checked:
            self._needs_check.set()

    async def keep_checking(self) -> None:
        """Check each new state of the saved project, for as long as the app runs."""
        with suppress(Refused):
            await run_in_thread(partial(_read_ahead, self._workspace.saved_project))
        while True:
            await self._needs_check.wait()
            self._needs_check.clear()
            project = self._workspace.saved_project
            if not project.files or project is self.last_checked:
                continue
            await self._update_findings(project)
            self._publish()
            await self._update_usage(project)
            self.last_checked = project
            self._publish()

    async def _update_findings(self, project: Project) -> None:
        """Run the checks in a thread, and give the workspace the findings or why there are none."""
        fault = ""
        try:
            findings = await run_in_thread(partial(_find_problems, project))
        except Refused as error:
            findings = []
            fault = f"the project can't be checked: {error}"
            self._complain(fault)
        if self._is_still_open(project):
            self._workspace.set_findings(project.agent_name, findings, fault)

    def _is_still_open(self, project: Project) -> bool:
        """Whether the user hasn't opened another project while a job ran on this one."""
        return project.view.cwd == self._workspace.saved_project.view.cwd

    async def _update_usage(self, project: Project) -> None:
        """Count from the transcripts how often each rule triggered, and tell the workspace.

        Only the transcripts that have grown since the last count are read again.
        """
        from memtui.store.transcripts.usage import count_rule_usage

        if not project.analysis.keeps_transcripts:
            return
        counts = await run_in_thread(partial(count_rule_usage, project.analysis))
        is_same_agent = project.agent_name == self._workspace.saved_project.agent_name
        if (
            is_same_agent
            and self._is_still_open(project)
            and (counts.conversations or counts.skills)
        ):
            self._workspace.usage = counts


def _read_ahead(project: Project) -> None:
    """Do the first check's work that needs no list of files, while git is making that list."""
    import_module("memtui.checks.run")
    import_module("memtui.store.changes.fixes")
    _ = project.analysis.memories


def _find_problems(project: Project) -> list["Finding"]:
    """Return the findings for every agent in use, with the fixes that can be offered."""
    from memtui.store.changes.fixes import findings_to_offer

    return findings_to_offer(project, project.chosen_and_in_use)
