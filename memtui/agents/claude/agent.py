from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.base import Agent, Starter
from memtui.agents.claude import document
from memtui.agents.claude.auto_memory import AutoMemory
from memtui.agents.claude.config import FOLDER, Config
from memtui.agents.claude.loader import LOCAL, MAIN, MAX_BYTES, SHARED, Loader
from memtui.disk.view import DiskView
from memtui.formats import yaml_header
from memtui.formats.frontmatter import Header
from memtui.formats.globs.dialects import GITIGNORE
from memtui.model import Limit, Pattern, Plan, Reason, Source

if TYPE_CHECKING:
    from memtui.agents.kit.memory_folder import MemoryFolder

WRAPPER_TOKENS = 60
HEADING_TOKENS = 25
_BINARY = frozenset(
    """zip tar gz bz2 xz 7z rar exe dll so dylib bin dat o a class jar pyc wasm mp3 mp4 wav
    mov woff woff2 ttf otf doc docx xls xlsx ppt pptx sqlite db""".split()
)


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    version = "2.1.358"
    evidence = "observed"
    signs = (FOLDER, MAIN, LOCAL)
    dialect = GITIGNORE
    tools = dict.fromkeys(["Read", "Write", "Edit", "Mention", "Cat"], True)
    tools |= dict.fromkeys(["Glob", "Grep", "Bash"], False)

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self._nested = cache(self._load_nested)

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    @cached_property
    def auto(self) -> AutoMemory:
        return AutoMemory(self, self.config)

    @cached_property
    def _start_up(self) -> tuple[list[Source], Reason | None]:
        loader = Loader(self, self.config)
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
        facts = {"Order": "rules in one folder are shown in byte order, which can't be relied on"}
        sources = (*files, *index, *self.config.settings.ignored)
        return Plan(sources, searched, fixed, limits, (auto.switch,), facts)

    def aliases(self) -> Mapping[Path, str]:
        return {self.auto.folder: "‹memory›"}

    def nested_folders(self, folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
        wanted = {MAIN, LOCAL, SHARED}
        for folder, names in folders:
            above, within, below = f"/{folder}/".rpartition(f"/{FOLDER}/")
            if within and (not below or below.startswith("rules/")):
                yield above.strip("/")
            elif not wanted.isdisjoint(names):
                yield folder

    def nested(self, folder: Path) -> Sequence[Source]:
        own, shared = self._nested(folder)
        return self.without_echoes([*own, *shared], self.plan.sources)

    def _load_nested(self, folder: Path) -> tuple[list[Source], list[Source]]:
        if folder.parent.parts[-2:] == (FOLDER, "worktrees"):
            return [], []
        sent, off = self._start_up
        return Loader(self, self.config, folder).nested(off, sent)

    def reached(self, path: Path) -> Sequence[Source]:
        waiting = [source for source in self.plan.sources if source.trigger]
        project = [source for source in waiting if source.scope != "user"]
        if not path.is_relative_to(self.cwd):
            return project
        folders = self.folders_to(path)
        nested = [self._nested(folder) for folder in folders[::-1]]
        ordered = [source for source in waiting if source.scope == "user"]
        ordered += [source for own, _ in nested for source in own] + project
        ordered += [source for _, shared in nested for source in shared]
        if not any(own or shared for own, shared in nested):
            return ordered
        # Within one touch, a file that several names lead to is tried under the first alone.
        waiting = [source for source in ordered if source.trigger]
        first = {self.view.real(source.path): source for source in reversed(waiting)}
        return [source for source in waiting if first[self.view.real(source.path)] is source]

    def passes_over(self, path: Path, tool: str) -> Reason | None:
        allowed = [self.cwd, *self.config.additional_folders()]
        for name in (path, self.view.real(path)):
            if not any(name.is_relative_to(folder) for folder in allowed):
                return Reason("outside", f"{name} is outside the start folder")
        if tool == "Read" and path.suffix[1:].lower() in _BINARY:
            return Reason("binary", f"Read refuses {path.suffix} files, so nothing triggers")
        return super().passes_over(path, tool)

    def header(self, text: str) -> Header | None:
        return yaml_header.read(text)

    def patterns(self, header: Header | None) -> tuple[Pattern, ...]:
        return document.patterns(header)

    def rule_keys(self, source: Source | None) -> tuple[str, ...]:
        scoped = source and source.trigger and source.trigger.patterns
        return document.KEYS if not source or source.kind == "rule" or scoped else ()

    def rule_folders(self) -> Mapping[str, Path]:
        return {"project": self.cwd / FOLDER / "rules", "user": self.config.user / "rules"}

    def shelves(self) -> Sequence["MemoryFolder"]:
        return self._shelves

    @cached_property
    def _shelves(self) -> list["MemoryFolder"]:
        from memtui.agents.kit.memory_folder import MemoryFolder

        return [MemoryFolder(self, self.auto.index, type_key="metadata.type")]

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_local, start_main

        main, local = self.cwd / MAIN, self.cwd / LOCAL
        return {
            "main": Starter(f"Start {MAIN}", lambda b: start_main(b, main, importing=SHARED)),
            "local": Starter(f"Start {LOCAL}", lambda batch: start_local(batch, local)),
        }
