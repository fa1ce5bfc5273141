"""Keep up with the disk: list the project's files, notice changes, and check what was read."""

import time
from functools import partial
from typing import TYPE_CHECKING

from memtui.store.project import Project

if TYPE_CHECKING:
    from memtui.checks.codes import Finding
    from memtui.formats.globs.search import PathSearch
    from memtui.tui.app import Memtui

POLL_SECONDS = 0.75


class Watch:
    def __init__(self, app: "Memtui") -> None:
        self.app, self.workspace, self.background = app, app.workspace, app.background
        self.findings: list[Finding] | None = None  # None until the first check ends.
        self.by_row: dict[object, list[Finding]] = {}  # By the id of a row, worst first.
        self._checked: Project | None = None

    def start(self) -> None:
        self.list_files()
        self.app.set_interval(POLL_SECONDS, self.poll)

    def list_files(self) -> None:
        self.background.run("files", self.workspace.list_files, self._listed)

    def _listed(self, files: "PathSearch") -> None:
        self.workspace.adopt(self.workspace.saved.replace(files=files))
        self.app.redraw()

    def poll(self) -> None:
        view, workspace = self.workspace.saved.view, self.workspace

        def look() -> tuple[bool, bool]:
            if self.app.type_ahead.active:
                time.sleep(0.03)  # Let the key be drawn first.
            return view.changed(), workspace.files_changed()

        self.background.run("poll", look, self._polled)

    def _polled(self, changed: tuple[bool, bool]) -> None:
        memory, files = changed
        if memory:
            self.workspace.reload()
            self.app.redraw()
        if files and "files" not in self.background.running:
            self.list_files()

    def check(self) -> None:
        """Start a check, unless the last one was of the very same project."""
        project = self.workspace.saved
        if self._checked and self._checked.name != project.name:
            self.findings, self.by_row = None, {}
        if project.files and project is not self._checked:
            self._checked = project
            work = partial(project.findings, [project.name])
            self.background.run("check", work, partial(self._found, project))

    def _found(self, project: Project, findings: list["Finding"]) -> None:
        if project is self._checked:
            self.findings, self.by_row = findings, {}
            for found in findings:
                self.by_row.setdefault(found.source and found.source.id, []).append(found)
            self.app.redraw()

    @property
    def is_current(self) -> bool:
        """Whether the findings are of the files as they are now, so that their fixes fit."""
        return self._checked is self.workspace.saved and "check" not in self.background.running
