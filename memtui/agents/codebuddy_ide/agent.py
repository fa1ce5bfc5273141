"""The CodeBuddy IDE's plan, and its optional parts."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, MemoryStore, Places, Starter, Touches
from memtui.agents.codebuddy import FOLDER, MAIN, SHARED
from memtui.agents.codebuddy_ide import INFO
from memtui.agents.codebuddy_ide.rules import Format
from memtui.agents.kit.loading.sources import hidden_by, read_whole, skipped_sources
from memtui.agents.kit.loading.touches import PlanTouches
from memtui.agents.kit.memory import INDEX_NAME
from memtui.disk.batch import Batch
from memtui.model import Plan, Reason, Source, State

_DAILY_NOTE_NAME = r"\d{4}-\d\d-\d\d\.md"


class CodeBuddyIde(Agent):
    """The CodeBuddy IDE, as its manual and public projects show it."""

    info = INFO

    @cached_property
    def rules(self) -> Format:
        folders = {
            "project": self.cwd / FOLDER / "rules",
            "user": self.view.home / FOLDER / "rules",
        }
        return Format(folders)

    @property
    def _memory_folder(self) -> Path:
        return self.cwd / FOLDER / "memory"

    def load(self) -> Plan:
        """Work out what is sent at start-up: the main file, the rules and the memory."""
        return Plan(
            sources=(*self._load_main_file(), *self._load_rules(), *self._load_memory()),
            searched=(self.cwd / MAIN, *self.rules.folders.values(), self._memory_folder),
            facts={"Unknown": "the order, limits, imports, nested files, and any key for paths"},
            caveat="approximate: the IDE can't be recorded, so much of it is assumed",
        )

    def _load_main_file(self) -> Iterator[Source]:
        """Yield the row of CODEBUDDY.md, or else of AGENTS.md. With both, the second is hidden."""
        paths = [self.cwd / name for name in (MAIN, SHARED) if self.view.exists(self.cwd / name)]
        if not paths:
            return
        winner = paths[0]
        yield read_whole(self.view, winner, scope="project", kind="main")
        # It is minor because the winner may import it: whether the IDE follows imports is unknown.
        reason = hidden_by(winner)._replace(minor=True)
        yield from skipped_sources(
            self.view, paths[1:], scope="project", kind="main", reason=reason
        )

    def _load_rules(self) -> Iterator[Source]:
        """Yield the rows of the user's rules, and then of the project's."""
        folders = self.rules.folders
        scopes = ["user", "project"]
        if folders["user"] == folders["project"]:  # The project is the home folder.
            scopes = ["project"]
        for scope in scopes:
            for path in self.view.walk(folders[scope]):
                if path.suffix in (".md", ".mdc"):
                    yield from self.rules.load(self.view, path, scope)

    def _load_memory(self) -> Iterator[Source]:
        """Yield the row of the lasting memory, and then of each daily note, newest first."""
        for path in reversed(self.view.children(self._memory_folder)):
            if path.name == INDEX_NAME:
                yield self._read_lasting_memory(path)
            elif re.fullmatch(_DAILY_NOTE_NAME, path.name):
                yield self._read_daily_note(path)

    def _read_lasting_memory(self, path: Path) -> Source:
        """Return the row of MEMORY.md, which memtui assumes is sent."""
        source = read_whole(self.view, path, scope="lasting", kind="index")
        if not source.is_sent:
            return source
        reason = Reason("always", "memtui assumes that it is sent", path, evidence="assumed")
        return source._replace(reason=reason)

    def _read_daily_note(self, path: Path) -> Source:
        """Return the row of a daily note, whose state is unknown."""
        text = "which daily notes the IDE sends, and when, is unknown"
        reason = Reason("unknown", text, path, evidence="assumed")
        note = read_whole(self.view, path, scope="daily", kind="main").skipped(reason)
        return note._replace(state=State.UNKNOWN, name=path.stem)

    @cached_property
    def places(self) -> Places:
        return Places(names=(MAIN, SHARED))

    @cached_property
    def touches(self) -> Touches:
        return PlanTouches(self.plan, tools={"Mention": True}, follows_paths=False)

    @cached_property
    def memory(self) -> MemoryStore:
        """The IDE's notes. A new memory goes into the lasting one, or into today's."""
        from memtui.agents.kit.memory.notes import NoteMemory

        notes = {
            "lasting": self._memory_folder / INDEX_NAME,
            "daily": self._memory_folder / f"{self.view.now:%Y-%m-%d}.md",
        }
        return NoteMemory(self.view, self.plan.sources, notes)

    def starters(self) -> Mapping[str, Starter]:
        return {"main": Starter(f"Start {MAIN}", self._start_main)}

    def _start_main(self, batch: Batch) -> None:
        """Create CODEBUDDY.md, which imports an AGENTS.md that it would hide."""
        from memtui.agents.kit.starter import start_main

        start_main(batch, self.cwd / MAIN, importing=SHARED)
