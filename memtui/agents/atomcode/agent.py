"""AtomCode's plan: its instruction files, and then the block of memory entries."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, MemoryStore, Places, Starter
from memtui.agents.atomcode import INFO, block, entries, instructions, memory_file
from memtui.agents.atomcode.instructions import GLOBAL_FILE, PERSONAL_FILE, PROJECT_FILES
from memtui.agents.kit.loading.sources import read_source, skipped_sources
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Choice, Limit, Plan, Reason, Refused, Source

OLDER = "4.24"
NEWER = "5.2"
VERSIONS = (OLDER, NEWER)
VERSION_OPTION = "agent-version"
FRAMING_TOKENS = 25


def _major(version: str) -> str:
    return version.partition(".")[0]


class AtomCode(Agent):
    """Models two versions, since the newer one added markers, a local scope and priorities."""

    info = INFO

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.config = view.folder_from_variable("ATOMCODE_HOME", view.home / ".atomcode")
        self.project_folder = self.cwd / ".atomcode"
        self.knowledge_index = self.project_folder / "knowledge" / "INDEX.md"

    def _memory_files(self, version: str) -> dict[str, Path]:
        """Return the memory file of each scope that a version has."""
        folders = {"global": self.config, "project": self.project_folder}
        if version == NEWER:
            view = self.view
            usual = self.project_folder
            folders["project"] = view.folder_from_variable("ATOMCODE_PROJECT_MEMORY_DIR", usual)
            folders["local"] = view.folder_from_variable(
                "ATOMCODE_LOCAL_MEMORY_DIR", usual / "local"
            )
        return {scope: folder / "memory.md" for scope, folder in folders.items()}

    @cached_property
    def version(self) -> str:
        """The version to model: the one that was asked for, or else the one that the files show."""
        asked = self.view.environment.options.get(VERSION_OPTION)
        if not asked:
            return NEWER if self._has_signs_of_newer_version() else OLDER
        for version in VERSIONS:
            if _major(asked) == _major(version):
                return version
        raise Refused(f"memtui knows AtomCode {' and '.join(VERSIONS)}, not {asked}")

    def _has_signs_of_newer_version(self) -> bool:
        """Whether there is a marker, a moved folder or a file that only the newer version knows."""
        files = self._memory_files(NEWER)
        for path in files.values():
            if entries.MARKER.encode() in self.view.read(path).data:
                return True
        if files["project"] != self._memory_files(OLDER)["project"]:
            return True
        return self.view.exists(files["local"]) or self.view.exists(self.knowledge_index)

    @cached_property
    def places(self) -> Places:
        return Places(
            names=(*PROJECT_FILES[:3], PERSONAL_FILE),
            user_file=self.config / GLOBAL_FILE,
            usual_user_file=self.view.home / ".atomcode" / GLOBAL_FILE,
            variable="ATOMCODE_HOME",
            top=self.cwd,
        )

    def start_only(self) -> Sequence[str]:
        return PROJECT_FILES[:3]

    def choice(self) -> Choice:
        return Choice(VERSION_OPTION, "version", VERSIONS, self.version, is_version=True)

    def load(self) -> Plan:
        """Load the instruction files and the memory block, with the limits of both."""
        memory_files = self._memory_files(self.version)
        memories, block_limit = self._load_memory_block(memory_files)
        limits = [block_limit]
        for scope, path in memory_files.items():
            if self.view.exists(path):
                size = self.view.read(path).size
                limits.append(Limit(f"{scope} memory.md", size, memory_file.TAIL_BYTES, "bytes"))

        fixed = {}
        if any(memory.is_sent for memory in memories):
            fixed["memory block's headings"] = FRAMING_TOKENS
        version_origin = "inferred from the files"
        if VERSION_OPTION in self.view.environment.options:
            version_origin = "chosen"
        in_project = [self.cwd / name for name in (*PROJECT_FILES, PERSONAL_FILE)]
        main_files = instructions.load(self.view, self.config, blank_hides=self.version == NEWER)
        return Plan(
            sources=(*main_files, *memories),
            searched=(self.config / GLOBAL_FILE, *in_project, *memory_files.values()),
            fixed=fixed,
            limits=tuple(limits),
            facts={"Version": f"{self.version}, {version_origin}"},
        )

    def _load_memory_block(self, files: dict[str, Path]) -> tuple[list[Source], Limit]:
        """Read each scope's entries, and fit them into the block of text that the agent sends.

        Return their rows, and how much of the block's size limit they want.
        """
        is_newer = self.version == NEWER
        rows = []
        for scope, path in files.items():
            rows += memory_file.read_entries(self.view, path, scope, markers=is_newer)

        if is_newer:
            knowledge = None
            if self.view.exists(self.knowledge_index):
                knowledge = read_source(
                    self.view, self.knowledge_index, scope="project", kind="index"
                )
            return block.fill_by_priority(rows, knowledge)

        rows, limit = block.fill_in_order(rows, self.cwd.name)
        newer_files = [self._memory_files(NEWER)["local"], self.knowledge_index]
        reason = Reason("other-version", f"AtomCode {self.version} doesn't read it")
        rows += skipped_sources(self.view, newer_files, scope="local", kind="record", reason=reason)
        return rows, limit

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.atomcode.form import EntryStore

        files = self._memory_files(self.version)
        return EntryStore(self.view, files, self.plan.sources, markers=self.version == NEWER)

    def starters(self) -> Mapping[str, Starter]:
        """Offer the project's main file, the personal file and the user's own."""
        from memtui.agents.kit.starter import start_local, user_starter

        personal = self.cwd / PERSONAL_FILE
        return {
            "main": Starter(f"Start {PROJECT_FILES[0]}", self._start_main),
            "local": Starter(f"Start {PERSONAL_FILE}", lambda batch: start_local(batch, personal)),
            "user": user_starter(self.config / GLOBAL_FILE),
        }

    def _start_main(self, batch: Batch) -> None:
        """Write a first project file, unless that would hide one which is read already."""
        from memtui.agents.kit.starter import start_main

        for name in PROJECT_FILES[1:]:
            path = self.cwd / name
            if self.view.exists(path):
                raise Refused(f"AtomCode already reads {path}, and a new file would hide it")
        start_main(batch, self.cwd / PROJECT_FILES[0])
