from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, ImportSyntax, MemoryStore, RuleFormat, Starter, Touches
from memtui.agents.claude import INFO
from memtui.agents.claude.auto_memory import AutoMemory
from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.claude.document import imported_paths
from memtui.agents.claude.loader import LOCAL, MAIN, MAX_BYTES, SHARED, Loader
from memtui.agents.claude.rules import Format
from memtui.agents.claude.touches import ClaudeTouches
from memtui.agents.kit.loading.sources import SIBLING_ORDER
from memtui.formats.frontmatter import yaml_header
from memtui.model import Limit, Plan, Reason, Source

if TYPE_CHECKING:
    from memtui.agents.transcript_format import TranscriptFormat

WRAPPER_TOKENS = 60
HEADING_TOKENS = 25


class Claude(Agent):
    info = INFO
    imports = ImportSyntax(MAIN, imported_paths, escapes_spaces=True, in_nested_files=True)

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    @cached_property
    def auto(self) -> AutoMemory:
        return AutoMemory(self.config)

    @cached_property
    def _start_up(self) -> tuple[list[Source], Reason | None]:
        loader = Loader(self.view, self.config)
        return loader.start_up(), loader.shared_off

    def load(self) -> Plan:
        auto, files = self.auto, self._start_up[0]
        index = [auto.index] if self.view.exists(auto.index.path) else []
        fixed = {"auto-memory instructions": auto.switch.cost} if auto.switch.on else {}
        if sent := sum(source.sent for source in (*files, *index)):
            fixed["wrapper and file headings"] = WRAPPER_TOKENS + HEADING_TOKENS * sent
        limits = auto.limits() if auto.switch.on else ()
        if largest := max(files, key=lambda source: len(source.raw), default=None):
            size = self.view.read(largest.path).size
            limits += (Limit(f"largest file, {largest.path.name}", size, MAX_BYTES, "bytes"),)
        searched = (
            *(self.config.user / name for name in (MAIN, "rules")),
            *(
                self.cwd / name
                for name in (MAIN, f"{FOLDER}/{MAIN}", f"{FOLDER}/rules", LOCAL, SHARED)
            ),
            auto.index.path,
        )
        sources = (*files, *index, *self.config.settings.ignored)
        return Plan(
            sources,
            searched,
            fixed,
            limits,
            (auto.switch,),
            order_note=SIBLING_ORDER,
            aliases={auto.folder: "auto memory"},
        )

    @cached_property
    def touches(self) -> Touches:
        return ClaudeTouches(self.config, *self._start_up)

    @cached_property
    def rules(self) -> RuleFormat:
        return Format(self.config, [source.path for source in self._start_up[0]])

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory
        from memtui.agents.kit.memory.subagents import subagent_indexes

        indexes = [
            self.auto.index,
            *subagent_indexes(self.view, self.config.user, self.cwd / FOLDER),
        ]
        return IndexedMemory(
            *(
                MemoryFolder(self.view, yaml_header.read, i, type_key="metadata.type")
                for i in indexes
            )
        )

    @cached_property
    def transcripts(self) -> "TranscriptFormat":
        from memtui.agents.claude.auto_memory import project_id
        from memtui.agents.claude.transcripts import Transcripts

        return Transcripts(self.config.user / "projects" / project_id(self.cwd))

    def audit(self) -> Iterable[Reason]:
        from memtui.agents.claude.auto_memory import project_id
        from memtui.agents.kit.memory.project_ids import misplaced_memory

        yield from self.config.dead_exclusions([s.path for s in self.plan.sources if s.text])
        if self.auto.switch.on:
            yield from misplaced_memory(self.view, self.config.root, self.auto.folder, project_id)

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_local, start_main, user_starter

        main, local = self.cwd / MAIN, self.cwd / LOCAL
        return {
            "main": Starter(f"Start {MAIN}", lambda b: start_main(b, main, importing=SHARED)),
            "local": Starter(f"Start {LOCAL}", lambda batch: start_local(batch, local)),
            "user": user_starter(self.config.user / MAIN),
        }
