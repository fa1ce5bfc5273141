from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.base import Agent, Starter
from memtui.agents.codebuddy import rules
from memtui.agents.codebuddy.auto_memory import AutoMemory
from memtui.agents.codebuddy.loader import ENDINGS, FOLDER, LOCAL, MAIN, SHARED, Loader
from memtui.disk.view import DiskView
from memtui.formats import flat_header
from memtui.formats.frontmatter import Header
from memtui.formats.globs.dialects import MINIMATCH
from memtui.model import Limit, Pattern, Plan, Reason, Refused, Source

if TYPE_CHECKING:
    from memtui.agents.kit.memory_folder import MemoryFolder
    from memtui.disk.batch import Batch

WRAPPER_TOKENS = 180
HEADING_TOKENS = 27


class CodeBuddy(Agent):
    name = "codebuddy"
    title = "CodeBuddy"
    version = "2.163"
    evidence = "observed"
    signs = (FOLDER, *MAIN, *LOCAL)
    dialect = MINIMATCH
    tools = dict.fromkeys(["Read", "Write", "Edit", "Mention"], True)
    tools |= dict.fromkeys(["Glob", "Grep", "Bash"], False)
    rule_endings = ENDINGS

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.config = view.folder_from("CODEBUDDY_CONFIG_DIR", view.home / FOLDER)
        self._nested = cache(self._load_nested)

    @cached_property
    def auto(self) -> AutoMemory:
        return AutoMemory(self, self.config)

    def load(self) -> Plan:
        auto, files = self.auto, Loader(self, self.config).start_up()
        fixed = {"auto-memory instructions": auto.switch.cost} if auto.switch.on else {}
        if sent := sum(source.sent for source in files):
            fixed["wrapper and file headings"] = WRAPPER_TOKENS + HEADING_TOKENS * sent
        limits = auto.limits() if auto.switch.on else []
        sized = (s for s in files if s.text or s.reason.code == "too-long")
        if largest := max(sized, key=lambda source: len(source.raw), default=None):
            label = f"largest file, {largest.path.name}"
            limits.append(
                Limit(label, rules.parse(largest.raw).units, rules.MAX_UNITS, "characters")
            )
        searched = (
            *(self.config / name for name in (MAIN[0], "rules")),
            *(self.cwd / name for name in (MAIN[0], SHARED[0], f"{FOLDER}/{MAIN[0]}")),
            *(self.cwd / name for name in (f"{FOLDER}/rules", LOCAL[0])),
            auto.index.path,
        )
        facts = {"Order": "rules in one folder are shown in byte order, which can't be relied on"}
        sources = (*auto.sources(), *files, *auto.settings.ignored)
        return Plan(sources, searched, fixed, tuple(limits), (auto.switch, auto.typed), facts)

    def aliases(self) -> Mapping[Path, str]:
        auto = self.auto
        return {auto.older: "‹older memory›", auto.folder: "‹memory›", auto.shared: "‹global›"}

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        wanted = {*MAIN, *SHARED, *LOCAL}
        for folder, names in folders:
            above, within, _ = f"/{folder}/".partition(f"/{FOLDER}/")
            if within or not wanted.isdisjoint(names):
                yield above.strip("/")

    def nested(self, folder: Path) -> Sequence[Source]:
        return self._nested(folder)

    def _load_nested(self, folder: Path) -> list[Source]:
        if folder.is_relative_to(self.cwd / FOLDER):
            return []
        return self.without_echoes(Loader(self, self.config).nested(folder), self.plan.sources)

    def reached(self, path: Path) -> Sequence[Source]:
        folders = self.folders_to(path)
        nested = (source for folder in folders for source in self.nested(folder))
        return self._waiting + [source for source in nested if source.trigger]

    @cached_property
    def _waiting(self) -> list[Source]:
        # The agent reads its scopes side by side, and the quickest to finish usually comes first.
        waiting = (source for source in self.plan.sources if source.trigger)
        return sorted(waiting, key=lambda source: ("local", "user", "project").index(source.scope))

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        reason = super().passes_over(path, tool)
        if reason and tool in ("Glob", "Grep"):
            return reason._replace(manual="Glob and Grep trigger rules too")
        return reason

    def header(self, text: str) -> Header | None:
        return flat_header.read(text)

    def patterns(self, header: Header | None) -> tuple[Pattern, ...]:
        return rules.patterns(header)

    def rule_keys(self, source: Source | None) -> tuple[str, ...]:
        if not source or source.kind == "rule" or source.path.name.endswith(ENDINGS):
            kind, scope = (source.kind, source.scope) if source else ("rule", "")
            if kind == "import":
                return ("alwaysApply", "paths")
            if kind in ("main", "rule"):
                return ("enabled", "paths") if scope == "nested" else rules.KEYS
        return ()

    def rule_folders(self) -> Mapping[str, Path]:
        return {"project": self.cwd / FOLDER / "rules", "user": self.config / "rules"}

    def shelves(self) -> Sequence["MemoryFolder"]:
        return self._shelves

    @cached_property
    def _shelves(self) -> list["MemoryFolder"]:
        from memtui.agents.kit.memory_folder import MemoryFolder

        key = "type" if self.auto.typed.on else ""
        return [
            MemoryFolder(self, i, type_key=key) for i in (self.auto.index, self.auto.shared_index())
        ]

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_local

        local, shared = self.cwd / LOCAL[0], self.cwd / SHARED[0]
        found = {
            "main": Starter(f"Start {MAIN[0]}", self._start_main),
            "local": Starter(f"Start {local.name}", lambda batch: start_local(batch, local)),
        }
        if self.view.is_file(shared):
            found["rename"] = Starter(
                f"Rename {shared.name} to {MAIN[0]}", lambda b: b.move(shared, self.cwd / MAIN[0])
            )
        return found

    def _start_main(self, batch: "Batch") -> None:
        from memtui.agents.kit.starter import start_main

        if self.view.exists(self.cwd / MAIN[1]):
            raise Refused(f"{self.cwd / MAIN[1]} already exists, and a new {MAIN[0]} would hide it")
        start_main(batch, self.cwd / MAIN[0], importing=SHARED[0])
        if self.view.is_file(self.cwd / SHARED[0]):
            batch.note(f"To rename {SHARED[0]} instead, undo this and use `memtui init --rename`")
