"""Claude Code's plan, and its optional parts."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, ImportSyntax, MemoryStore, Places, RuleFormat, Starter, Touches
from memtui.agents.claude import INFO
from memtui.agents.claude.auto_memory import TYPE_KEY, AutoMemory, project_id
from memtui.agents.claude.config import AGENTS_MD, FOLDER, LOCAL, MAIN, Config
from memtui.agents.claude.document import imported_paths
from memtui.agents.claude.loader import MAX_BYTES
from memtui.agents.claude.rules import ClaudeRules
from memtui.agents.claude.start_up import StartUp, load_start_up
from memtui.agents.claude.touches import ClaudeTouches
from memtui.agents.kit.loading.sources import SIBLING_ORDER
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import yaml_header
from memtui.model import Limit, Plan, Reason, Source

if TYPE_CHECKING:
    from memtui.agents.claude.projects import ClaudeProjects
    from memtui.agents.claude.skills.loader import ClaudeSkills
    from memtui.agents.transcript_format import TranscriptFormat

WRAPPER_TOKENS = 60  # Around all the files.
HEADING_TOKENS = 25  # Before each one.


class Claude(Agent):
    """Claude Code, which has main files, rules with patterns, auto memory and transcripts."""

    info = INFO
    imports = ImportSyntax(MAIN, imported_paths, escapes_spaces=True, in_nested_files=True)

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    @cached_property
    def _auto_memory(self) -> AutoMemory:
        return AutoMemory(self.config)

    @cached_property
    def _start_up(self) -> StartUp:
        return load_start_up(self.config)

    def load(self) -> Plan:
        """Work out what Claude Code sends at start-up: its files, then the auto-memory index."""
        auto_memory = self._auto_memory
        sources = list(self._start_up.sources)
        if self.view.exists(auto_memory.index.path):
            sources.append(auto_memory.index)
        sources += self.config.settings.ignored
        return Plan(
            sources=tuple(sources),
            searched=self._list_searched_places(),
            fixed=self._estimate_fixed_tokens(sources),
            limits=self._measure_limits(),
            switches=(auto_memory.switch,),
            order_note=SIBLING_ORDER,
            aliases={auto_memory.folder: "auto memory"},
        )

    def _list_searched_places(self) -> tuple[Path, ...]:
        """Return the main places where Claude Code looks for files."""
        return (
            self.config.user_folder / MAIN,
            self.config.user_folder / "rules",
            self.cwd / MAIN,
            self.cwd / FOLDER / MAIN,
            self.cwd / FOLDER / "rules",
            self.cwd / LOCAL,
            self.cwd / AGENTS_MD,
            self._auto_memory.index.path,
        )

    def _estimate_fixed_tokens(self, sources: list[Source]) -> dict[str, int]:
        """Return the tokens of each text that Claude Code adds around the files, by its label."""
        tokens = {}
        switch = self._auto_memory.switch
        if switch.on:
            tokens["auto-memory instructions"] = switch.cost
        sent = [source for source in sources if source.is_sent]
        if sent:
            tokens["wrapper and file headings"] = WRAPPER_TOKENS + HEADING_TOKENS * len(sent)
        return tokens

    def _measure_limits(self) -> tuple[Limit, ...]:
        """Return how much of their limits the auto-memory index and the largest file use."""
        limits: list[Limit] = []
        if self._auto_memory.switch.on:
            limits += self._auto_memory.limits()
        if self._start_up.sources:
            largest = max(self._start_up.sources, key=lambda source: len(source.raw))
            size = self.view.read(largest.path).size
            limits.append(Limit(f"largest file, {largest.path.name}", size, MAX_BYTES, "bytes"))
        return tuple(limits)

    @cached_property
    def places(self) -> Places:
        return Places(
            names=(MAIN, LOCAL, f"{FOLDER}/{MAIN}", AGENTS_MD),
            user_file=self.config.user_folder / MAIN,
            usual_user_file=self.view.home / FOLDER / MAIN,
            variable="CLAUDE_CONFIG_DIR",
            name_advice="import it from there",
        )

    @cached_property
    def touches(self) -> Touches:
        return ClaudeTouches(self.config, self._start_up, lambda: self.skills)

    @cached_property
    def rules(self) -> RuleFormat:
        memory_files = [source.path for source in self._start_up.sources]
        return ClaudeRules(self.config, memory_files)

    @cached_property
    def memory(self) -> MemoryStore:
        """The auto-memory folder, and each subagent's own. All have an index."""
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory
        from memtui.agents.kit.memory.subagents import subagent_indexes

        indexes = [self._auto_memory.index]
        indexes += subagent_indexes(self.view, self.config.user_folder, self.cwd / FOLDER)
        folders = []
        for index in indexes:
            folder = MemoryFolder(self.view, yaml_header.read, index, type_key=TYPE_KEY)
            folders.append(folder)
        return IndexedMemory(*folders)

    @cached_property
    def skills(self) -> "ClaudeSkills":
        from memtui.agents.claude.skills.loader import ClaudeSkills

        return ClaudeSkills(self.config)

    @cached_property
    def transcripts(self) -> "TranscriptFormat":
        from memtui.agents.claude.transcripts import Transcripts

        return Transcripts(self.config.user_folder / "projects" / project_id(self.cwd))

    def project_folders(self) -> "ClaudeProjects":
        from memtui.agents.claude.projects import ClaudeProjects

        return ClaudeProjects(self.config)

    def audit(self) -> Iterable[Reason]:
        """Find exclusions that can never match, and memory that is under the wrong project's id."""
        loaded_paths = [source.path for source in self.plan.sources if source.text]
        yield from self.config.exclusions.find_dead_patterns(loaded_paths)
        if self._auto_memory.switch.on:
            root = self.config.main_checkout
            yield from self.project_folders().find_misplaced_memory(root, self._auto_memory.folder)

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can start: the project's main file, the local one and the user's."""
        from memtui.agents.kit.starter import start_local, start_main, user_starter

        def make_main(batch: Batch) -> None:
            start_main(batch, self.cwd / MAIN, importing=AGENTS_MD)

        def make_local(batch: Batch) -> None:
            start_local(batch, self.cwd / LOCAL)

        return {
            "main": Starter(f"Start {MAIN}", make_main),
            "local": Starter(f"Start {LOCAL}", make_local),
            "user": user_starter(self.config.user_folder / MAIN),
        }
