"""KodaCode's plan: two instruction files, and the newest memories that fit."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from memtui.agents.api import Agent, MemoryStore, Places, Starter
from memtui.agents.kit.loading.sources import (
    drop_shadowed,
    misnamed_files,
    misplaced_files,
    skipped_sources,
)
from memtui.agents.kit.loading.unfollowed import find_unfollowed_imports
from memtui.agents.kodacode import INFO, compaction
from memtui.agents.kodacode.memories import load_memories, read_trimmed
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Plan, Reason, Source

MAIN = "AGENTS.md"
ID_TOKENS = 14  # For the id in front of each memory.


class KodaCode(Agent):
    """Has no rules, imports or nested files: all that it sends, it sends at every start."""

    info = INFO

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.config = (
            view.folder_from_variable("XDG_CONFIG_HOME", view.home / ".config") / "kodacode"
        )
        self.memory_folder = self.cwd / ".kodacode" / "memories"
        self.main_files = {"global": self.config / MAIN, "project": self.cwd / MAIN}

    def load(self) -> Plan:
        """Load the instruction files, and then the memories."""
        instructions = drop_shadowed(self.view, [*self._load_mains(), *self._find_unread_mains()])
        memories, limit = load_memories(self.view, self.memory_folder)
        sent_count = len([memory for memory in memories if memory.is_sent])
        fixed = {}
        if sent_count:
            fixed["memories' ids"] = ID_TOKENS * sent_count
        return Plan(
            sources=(*instructions, *memories),
            searched=(*self.main_files.values(), self.memory_folder),
            fixed=fixed,
            limits=(limit,),
        )

    def _load_mains(self) -> list[Source]:
        """Load the user's and the project's instructions. Each is compacted on its own."""
        sources = []
        for scope, path in self.main_files.items():
            if not self.view.exists(path):
                continue
            source = read_trimmed(self.view, path, scope, kind="main")
            if source.is_sent:
                sources += compaction.mark_dropped_lines([source], prefixes=[""])
            else:
                sources.append(source)
        return sources + find_unfollowed_imports(self.view, sources, "KodaCode follows no @path")

    def _find_unread_mains(self) -> list[Source]:
        """List the instruction files that have the wrong letter case, place or name."""
        view = self.view
        in_own_folder = self.memory_folder.parent / MAIN
        other_name = Reason("wrong-place", f"KodaCode reads only {MAIN}", minor=True)
        sources = misnamed_files(view, self.cwd, (MAIN,), scope="project")
        sources += misplaced_files(view, {in_own_folder: self.cwd / MAIN}, scope="project")
        sources += skipped_sources(
            view, [self.cwd / "CLAUDE.md"], scope="project", kind="main", reason=other_name
        )
        return sources

    @cached_property
    def places(self) -> Places:
        return Places(
            names=(MAIN,),
            user_file=self.config / MAIN,
            usual_user_file=self.view.home / ".config" / "kodacode" / MAIN,
            variable="XDG_CONFIG_HOME",
            top=self.cwd,
        )

    def start_only(self) -> Sequence[str]:
        return (MAIN,)

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kodacode.form import FileStore

        return FileStore(self.view, self.memory_folder, self.plan.sources)

    def starters(self) -> Mapping[str, Starter]:
        """Offer the project's main file, a CLAUDE.md that points to it, and the user's own."""
        from memtui.agents.kit.starter import start_main, user_starter

        main = self.cwd / MAIN

        def start_pointer(batch: Batch) -> None:
            if not self.view.exists(main):
                start_main(batch, main)
            batch.create(self.cwd / "CLAUDE.md", f"This project's instructions are in {MAIN}.\n")

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, main)),
            "pointer": Starter(f"Start a CLAUDE.md that points to {MAIN}", start_pointer),
            "user": user_starter(self.config / MAIN),
        }
