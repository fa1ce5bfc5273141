"""What the app holds between keys: the project, the conversation and the draft."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from typing import TYPE_CHECKING

from memtui.analysis import Analysis, Conversation, Touch
from memtui.disk.view import Stamp, stamp
from memtui.model import Pattern, Refused, Source, State, Target, Values
from memtui.store.project import Meter, Project, list_project

if TYPE_CHECKING:
    from memtui.formats.globs.search import PathSearch
    from memtui.store.draft import Draft

FOLDERS_EACH_POLL = 300
LARGE_PLAN = 50
CLOCK_SLACK_NS = 50_000_000  # File times come from a coarser clock.


class Workspace:
    def __init__(self, project: Project) -> None:
        self.saved = project.replace(agent=project.name)  # The disk as it is.
        self.draft: Draft | None = None
        self.touches: list[Touch] = []
        self.typed, self.tool = "", "Read"
        self._folder_stamps: dict[str, Stamp] = {}
        self._drafted: tuple[object, object, Source | None] = (None, None, None)
        self._rounds: Iterator[str] = iter(())
        self._replan()

    def _replan(self) -> None:
        self._behind = False
        self.project = self.saved  # The same, with the draft laid over it.
        outcome = self.draft.outcome if self.draft and self.draft.edited else None
        if isinstance(outcome, tuple):
            self.project = self.saved.replace(self.saved.view.under(outcome[0].after))
        self._replay()

    def _replay(self) -> None:
        self.conversation = Conversation(self.analysis, self.all_touches)
        self._saved_total = 0
        if self.project is not self.saved:
            self._saved_total = self.saved.meter(
                Conversation(self.saved.analysis, self.all_touches)
            ).total

    @property
    def analysis(self) -> Analysis:
        return self.project.analysis

    @property
    def all_touches(self) -> list[Touch]:
        typing = self.typed.strip() and self.analysis.agent.dialect
        return self.touches + (
            [self.project.touch(self.typed.strip(), self.tool)] if typing else []
        )

    @property
    def meter(self) -> Meter:
        meter = self.project.meter(self.conversation)
        if self.project is self.saved:
            return meter
        return meter._replace(draft=meter.total - self._saved_total)

    # The conversation.

    def type(self, text: str) -> None:
        self.typed = text
        if asks := self.analysis.agent.asks:
            self.choose(self.saved.name, {asks: text})
        else:
            self._replay()

    def add_touch(self) -> None:
        self.touches, self.typed = self.all_touches, ""
        self._replay()

    def clear_touches(self) -> None:
        self.touches = []
        self.type("")

    def next_tool(self) -> None:
        tools = list(self.analysis.agent.tools)
        self.tool = tools[(tools.index(self.tool) + 1) % len(tools)]
        self._replay()

    # The project.

    def choose(self, agent: str, options: dict[str, str]) -> None:
        saved = self.saved
        if agent != saved.name:
            self.tool = "Read"
            self.touches = [Touch(touch.path) for touch in self.touches]
        environment = saved.environment._replace(options={**saved.environment.options, **options})
        self.adopt(saved.replace(saved.view.under({}, environment), agent))

    def adopt(self, project: Project) -> None:
        self.saved = project
        if self.draft:
            with suppress(Refused):  # Its form can't be made anew, so the old one stands.
                self.draft.rebase(project)
        self._replan()

    def reload(self) -> None:
        self.adopt(self.saved.reread())

    def list_files(self) -> "PathSearch":
        """Slow, and safe to call in a thread."""
        environment, started = self.saved.environment, time.time_ns()
        files = list_project(environment)
        # What the first key would otherwise wait for: the index of names, and nested memory.
        agent = self.saved.analysis.agent
        if agent.dialect:
            files.by_pattern(agent.dialect, "**/a*a", environment.cwd)
            files.select(agent.nested_folders)
        folders = (f"{environment.cwd}/{folder}" for folder in files.folders)
        stamps = {folder: stamp(folder) for folder in folders}
        # A folder that changed while the list was being made must count as changed next time.
        meanwhile = range(started - CLOCK_SLACK_NS, time.time_ns() + CLOCK_SLACK_NS)
        self._folder_stamps = {f: None if s and s[2] in meanwhile else s for f, s in stamps.items()}
        self._rounds = cycle(self._folder_stamps)
        return files

    def files_changed(self) -> bool:
        """Whether files came or went. In a large project each call looks at some of the folders."""
        stamps = self._folder_stamps
        chosen = islice(self._rounds, min(len(stamps), FOLDERS_EACH_POLL))
        return any(stamp(folder) != stamps.get(folder) for folder in chosen)

    # The draft.

    @property
    def unsaved(self) -> bool:
        return bool(self.draft and self.draft.edited)

    @property
    def drafted(self) -> Source | None:
        """The row that the draft would become."""
        if self._drafted[:2] != (self.draft, self.conversation):
            self._drafted = (self.draft, self.conversation, self._find_drafted())
        return self._drafted[2]

    def _find_drafted(self) -> Source | None:
        if not self.draft:
            return None
        outcome, target = self.draft.outcome, self.draft.target
        path = outcome[1] if isinstance(outcome, tuple) else target.path
        rows = (
            self.conversation.sources if target.kind != "memory" else self.analysis.agent.memories
        )
        rows = [row for row in rows if row.path == path and row.kind != "index-line"]
        same = (row for row in rows if row.key == target.key and path == target.path)
        return next(same, rows[-1] if rows else None)  # A new entry is its file's last.

    def begin(self, target: Target) -> "Draft":
        from memtui.store.draft import Draft

        self.draft = Draft(self.saved, target)
        return self.draft

    def edit(self, values: Values) -> None:
        """In a large project a new plan takes too long for a key, so that waits for `settle`.

        New patterns are the exception: their verdict and matches need no new plan.
        """
        if not self.draft:
            return
        row = self.drafted
        self.draft.update(values)
        if len(self.analysis.plan.sources) < LARGE_PLAN or not values.keys() & {"paths", "body"}:
            self._replan()
            return
        self._behind = True
        lines = str(values.get("paths", "")).split("\n")
        patterns = tuple(Pattern(line.strip()) for line in lines if line.strip())
        if patterns and row and row.trigger and not row.trigger.derived:
            row = row._replace(state=State.WAITING, trigger=row.trigger._replace(patterns=patterns))
            self.conversation = Conversation(self.analysis, self.all_touches, row)

    def settle(self) -> None:
        if self._behind:
            self._replan()

    def end_draft(self) -> None:
        if self.draft:
            self.draft.drop()
        self.draft = None
        self._replan()

    def restore_draft(self) -> bool:
        if not os.path.isdir(self.saved.environment.state / "drafts"):
            return False
        from memtui.store.draft import restore

        if draft := restore(self.saved):
            self.draft = draft
            self.choose(draft.project.name, dict(draft.project.environment.options))
        return bool(draft)
