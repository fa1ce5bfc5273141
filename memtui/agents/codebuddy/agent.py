"""CodeBuddy's plan, and its optional parts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, ImportSyntax, MemoryStore, Places, RuleFormat, Starter, Touches
from memtui.agents.codebuddy import FOLDER, INFO, LOCAL, MAIN, MAIN_MDC, SHARED, rules
from memtui.agents.codebuddy.auto_memory import AutoMemory, project_id
from memtui.agents.codebuddy.imports import imported_paths
from memtui.agents.codebuddy.loader import Loader
from memtui.agents.codebuddy.touches import CodeBuddyTouches
from memtui.agents.kit.loading.sources import SIBLING_ORDER
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.model import Limit, Plan, Reason, Refused, Source

if TYPE_CHECKING:
    from memtui.agents.codebuddy.projects import CodeBuddyProjects
    from memtui.agents.skill_format import Skills
    from memtui.agents.transcript_format import TranscriptFormat

WRAPPER_TOKENS = 180  # Around all the files together.
HEADING_TOKENS = 27  # Before each file.


class CodeBuddy(Agent):
    """CodeBuddy Code, the command-line agent."""

    info = INFO
    imports = ImportSyntax(MAIN, imported_paths)
    notes_heading = "CodeBuddy Added Memories"

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.user_folder = view.folder_from_variable("CODEBUDDY_CONFIG_DIR", view.home / FOLDER)

    @cached_property
    def auto_memory(self) -> AutoMemory:
        return AutoMemory(self.view, self.user_folder)

    def load(self) -> Plan:
        """Work out what is sent at start-up: the auto-memory index, and then the files."""
        auto_memory = self.auto_memory
        files = Loader(self.view, self.user_folder).load_start_up()
        facts = {}
        language = auto_memory.settings.find("language").value
        if language:
            facts["Language"] = f"{language}, which is sent to the model"
        return Plan(
            sources=(*auto_memory.plan_rows(), *files, *auto_memory.settings.ignored),
            searched=self._searched_paths(),
            fixed=self._count_fixed_tokens(files),
            limits=self._measure_limits(files),
            switches=(auto_memory.switch, auto_memory.typed_switch),
            facts=facts,
            order_note=SIBLING_ORDER,
            aliases={
                auto_memory.older_folder: "older auto memory",
                auto_memory.folder: "auto memory",
                auto_memory.global_folder: "global memory",
            },
        )

    def _searched_paths(self) -> tuple[Path, ...]:
        """Return the main places in which the agent looks, to show when it finds nothing."""
        return (
            self.user_folder / MAIN,
            self.user_folder / "rules",
            self.cwd / MAIN,
            self.cwd / SHARED,
            self.cwd / FOLDER / MAIN,
            self.cwd / FOLDER / "rules",
            self.cwd / LOCAL,
            self.auto_memory.index.path,
        )

    def _count_fixed_tokens(self, files: Sequence[Source]) -> dict[str, int]:
        """Return the tokens that the agent adds around these files, by what they are for."""
        tokens = {}
        if self.auto_memory.switch.on:
            tokens["auto-memory instructions"] = self.auto_memory.switch.cost
        sent_files = [source for source in files if source.is_sent]
        if sent_files:
            tokens["wrapper and file headings"] = WRAPPER_TOKENS + HEADING_TOKENS * len(sent_files)
        return tokens

    def _measure_limits(self, files: Sequence[Source]) -> tuple[Limit, ...]:
        """Return how near the index and the largest of these files come to their size limits."""
        limits = []
        if self.auto_memory.switch.on:
            limits += self.auto_memory.measure_limits()
        measured = [source for source in files if source.text or source.reason.code == "too-long"]
        if measured:
            largest = max(measured, key=lambda source: len(source.raw))
            label = f"largest file, {largest.path.name}"
            length = rules.parse(largest.raw).body_length
            limits.append(Limit(label, length, rules.MAX_UNITS, "characters"))
        return tuple(limits)

    @cached_property
    def places(self) -> Places:
        return Places(
            names=(MAIN, LOCAL, f"{FOLDER}/{MAIN}", SHARED),
            user_file=self.user_folder / MAIN,
            usual_user_file=self.view.home / FOLDER / MAIN,
            variable="CODEBUDDY_CONFIG_DIR",
            name_advice="import it from there",
        )

    @cached_property
    def touches(self) -> Touches:
        return CodeBuddyTouches(self.view, self.user_folder, self.plan.sources)

    @cached_property
    def rules(self) -> RuleFormat:
        folders = {"project": self.cwd / FOLDER / "rules", "user": self.user_folder / "rules"}
        return rules.Format(folders)

    @cached_property
    def memory(self) -> MemoryStore:
        """The memory folders: the project's, the global one, and each subagent's."""
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory
        from memtui.agents.kit.memory.subagents import subagent_indexes

        indexes = [self.auto_memory.index, self.auto_memory.read_global_index()]
        indexes += subagent_indexes(self.view, self.user_folder, self.cwd / FOLDER)
        type_key = self.auto_memory.type_key
        folders = []
        for index in indexes:
            folders.append(MemoryFolder(self.view, flat_header.read, index, type_key=type_key))
        return IndexedMemory(*folders)

    @cached_property
    def skills(self) -> "Skills":
        from memtui.agents.codebuddy.skills.loader import CodeBuddySkills

        return CodeBuddySkills(self.view, self.auto_memory.settings, self.user_folder)

    @cached_property
    def transcripts(self) -> "TranscriptFormat":
        from memtui.agents.codebuddy.transcripts import Transcripts

        return Transcripts(self.user_folder / "projects" / project_id(self.cwd))

    def project_folders(self) -> "CodeBuddyProjects":
        from memtui.agents.codebuddy.projects import CodeBuddyProjects

        return CodeBuddyProjects(self.view.environment, self.user_folder, self.auto_memory.type_key)

    def audit(self) -> Iterable[Reason]:
        """Find auto memory that is shared with another project, or was left behind in a move."""
        if not self.auto_memory.switch.on:
            return ()
        return self.project_folders().find_misplaced_memory(self.cwd, self.auto_memory.folder)

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can set up. It can rename AGENTS.md only if there is one."""
        from memtui.agents.kit.starter import start_local, user_starter

        starters = {
            "main": Starter(f"Start {MAIN}", self._start_main),
            "local": Starter(f"Start {LOCAL}", lambda batch: start_local(batch, self.cwd / LOCAL)),
            "user": user_starter(self.user_folder / MAIN, hides=self.user_folder / MAIN_MDC),
        }
        if self.view.is_file(self.cwd / SHARED):
            starters["rename"] = Starter(f"Rename {SHARED} to {MAIN}", self._rename_shared_file)
        return starters

    def _start_main(self, batch: Batch) -> None:
        """Create CODEBUDDY.md. It imports an AGENTS.md, and is refused beside a CODEBUDDY.mdc."""
        from memtui.agents.kit.starter import start_main

        if self.view.exists(self.cwd / MAIN_MDC):
            raise Refused(f"{self.cwd / MAIN_MDC} already exists, and a new {MAIN} would hide it")
        start_main(batch, self.cwd / MAIN, importing=SHARED)
        if self.view.is_file(self.cwd / SHARED):
            batch.note(f"To rename {SHARED} instead, undo this and use `memtui init --rename`")

    def _rename_shared_file(self, batch: Batch) -> None:
        batch.move(self.cwd / SHARED, self.cwd / MAIN)
