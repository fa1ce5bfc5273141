from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, ImportSyntax, MemoryStore, RuleFormat, Starter, Touches
from memtui.agents.codebuddy import INFO, rules
from memtui.agents.codebuddy.auto_memory import AutoMemory
from memtui.agents.codebuddy.imports import imported_paths
from memtui.agents.codebuddy.loader import FOLDER, LOCAL, MAIN, SHARED, Loader
from memtui.agents.kit.loading.sources import SIBLING_ORDER, drop_shadowed, folders_between
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.formats.frontmatter import flat_header
from memtui.model import Limit, Plan, Reason, Refused, Source

if TYPE_CHECKING:
    from memtui.agents.transcript_format import TranscriptFormat

WRAPPER_TOKENS = 180
HEADING_TOKENS = 27


class CodeBuddy(Agent):
    info = INFO
    imports = ImportSyntax(MAIN[0], imported_paths)
    notes_heading = "CodeBuddy Added Memories"

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.config = view.folder_from("CODEBUDDY_CONFIG_DIR", view.home / FOLDER)

    @cached_property
    def auto(self) -> AutoMemory:
        return AutoMemory(self.view, self.config)

    def load(self) -> Plan:
        auto, files = self.auto, Loader(self.view, self.config).start_up()
        fixed = {"auto-memory instructions": auto.switch.cost} if auto.switch.on else {}
        if sent := sum(source.sent for source in files):
            fixed["wrapper and file headings"] = WRAPPER_TOKENS + HEADING_TOKENS * sent
        limits = auto.limits() if auto.switch.on else []
        sized = (s for s in files if s.text or s.reason.code == "too-long")
        if largest := max(sized, key=lambda source: len(source.raw), default=None):
            label, units = f"largest file, {largest.path.name}", rules.parse(largest.raw).units
            limits.append(Limit(label, units, rules.MAX_UNITS, "characters"))
        searched = (
            *(self.config / name for name in (MAIN[0], "rules")),
            *(self.cwd / name for name in (MAIN[0], SHARED[0], f"{FOLDER}/{MAIN[0]}")),
            *(self.cwd / name for name in (f"{FOLDER}/rules", LOCAL[0])),
            auto.index.path,
        )
        language = auto.settings.find("language")[0]
        return Plan(
            (*auto.sources(), *files, *auto.settings.ignored),
            searched,
            fixed,
            tuple(limits),
            (auto.switch, auto.typed),
            {"Language": f"{language}, which is sent to the model"} if language else {},
            order_note=SIBLING_ORDER,
            aliases={
                auto.older: "older auto memory",
                auto.folder: "auto memory",
                auto.shared: "global memory",
            },
        )

    @cached_property
    def touches(self) -> Touches:
        return _Touches(self.view, self.config, self.plan.sources)

    @cached_property
    def rules(self) -> RuleFormat:
        return rules.Format({"project": self.cwd / FOLDER / "rules", "user": self.config / "rules"})

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory
        from memtui.agents.kit.memory.subagents import subagent_indexes

        key, indexes = "type" if self.auto.typed.on else "", self.auto.indexes()
        indexes += subagent_indexes(self.view, self.config, self.cwd / FOLDER)
        return IndexedMemory(
            *(MemoryFolder(self.view, flat_header.read, i, type_key=key) for i in indexes)
        )

    @cached_property
    def transcripts(self) -> "TranscriptFormat":
        from memtui.agents.codebuddy.auto_memory import project_id
        from memtui.agents.codebuddy.transcripts import Transcripts

        return Transcripts(self.config / "projects" / project_id(self.cwd))

    def audit(self) -> Iterable[Reason]:
        from memtui.agents.codebuddy.auto_memory import project_id
        from memtui.agents.kit.memory.project_ids import misplaced_memory

        is_on = self.auto.switch.on
        return misplaced_memory(self.view, self.cwd, self.auto.folder, project_id) if is_on else ()

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_local, user_starter

        local, shared = self.cwd / LOCAL[0], self.cwd / SHARED[0]
        found = {
            "main": Starter(f"Start {MAIN[0]}", self._start_main),
            "local": Starter(f"Start {local.name}", lambda batch: start_local(batch, local)),
            "user": user_starter(self.config / MAIN[0], hides=self.config / MAIN[1]),
        }
        if self.view.is_file(shared):
            found["rename"] = Starter(
                f"Rename {shared.name} to {MAIN[0]}", lambda b: b.move(shared, self.cwd / MAIN[0])
            )
        return found

    def _start_main(self, batch: Batch) -> None:
        from memtui.agents.kit.starter import start_main

        if self.view.exists(self.cwd / MAIN[1]):
            raise Refused(f"{self.cwd / MAIN[1]} already exists, and a new {MAIN[0]} would hide it")
        start_main(batch, self.cwd / MAIN[0], importing=SHARED[0])
        if self.view.is_file(self.cwd / SHARED[0]):
            batch.note(f"To rename {SHARED[0]} instead, undo this and use `memtui init --rename`")


class _Touches(Touches):
    tools = dict.fromkeys(["Read", "Write", "Edit", "Mention"], True)
    tools |= dict.fromkeys(["Glob", "Grep", "Bash"], False)
    once = "is sent only once in a run, even if a compaction then drops it"

    def __init__(self, view: DiskView, config: Path, at_start: Sequence[Source]) -> None:
        self._view, self._config, self._at_start = view, config, at_start
        self._nested = cache(self._load_nested)
        # The agent reads its scopes side by side, and the quickest to finish usually comes first.
        waiting = (source for source in at_start if source.trigger)
        self._waiting = sorted(waiting, key=lambda s: ("local", "user", "project").index(s.scope))

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        wanted = {*MAIN, *SHARED, *LOCAL}
        for folder, names in folders:
            above, within, _ = f"/{folder}/".partition(f"/{FOLDER}/")
            if within or not wanted.isdisjoint(names):
                yield above.strip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._nested(folder)

    def _load_nested(self, folder: Path) -> list[Source]:
        view = self._view
        if folder.is_relative_to(view.cwd / FOLDER):
            return []
        return drop_shadowed(view, Loader(view, self._config).nested(folder), self._at_start)

    def reached(self, path: Path) -> Sequence[Source]:
        folders = folders_between(path, self._view.cwd)
        nested = (source for folder in folders for source in self.nested(folder))
        return self._waiting + [source for source in nested if source.trigger]

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        reason = super().passes_over(path, tool)
        if reason and tool in ("Glob", "Grep"):
            return reason._replace(manual="Glob and Grep trigger rules too")
        return reason
