from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, ImportSyntax, MemoryStore, Starter, Touches
from memtui.agents.gemini import INFO, loader
from memtui.agents.gemini.config import FILE, FOLDER, MAIN, Config
from memtui.agents.gemini.imports import imported_paths
from memtui.agents.kit.loading.sources import (
    all_stopped,
    drop_shadowed,
    misnamed,
    misplaced_files,
    read_whole,
    skipped_sources,
)
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import flat_header
from memtui.formats.settings import jsonc
from memtui.model import Plan, Reason, Refused, Source, State

SHARED = "AGENTS.md"


class Gemini(Agent):
    info = INFO
    imports = ImportSyntax(MAIN, imported_paths, in_nested_files=True)

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    def load(self) -> Plan:
        config, view = self.config, self.view
        rows = [*self._base_prompt(), *loader.start_up(config)]
        rows += misnamed(view, self.cwd, config.names, "project")
        if self.cwd / FOLDER != config.user:
            rows += misplaced_files(view, {self.cwd / FOLDER / MAIN: self.cwd / MAIN}, "project")
        unnamed = Reason("other-agent", "it loads only if `context.fileName` names it")
        rows += skipped_sources(
            view, [self.cwd / SHARED] * (SHARED not in config.names), "project", "record", unnamed
        )
        faults = [*config.settings.ignored, *self._missing_folders()]
        return Plan(
            all_stopped(rows, faults) if faults else tuple(drop_shadowed(view, rows)),
            tuple(folder / name for folder in (config.user, self.cwd) for name in config.names),
            facts={"Untrusted": config.distrust} if config.distrust else {},
            distrust=config.distrust,
            order_note="project files load in path order, so a subfolder's may come first",
            aliases={config.memory_folder: "private memory"},
        )

    def _base_prompt(self) -> Iterator[Source]:
        said = self.view.env.get("GEMINI_SYSTEM_MD", "")
        if said.lower() not in ("", "0", "false"):
            path = self.view.path(f"{FOLDER}/system.md" if said.lower() in ("1", "true") else said)
            yield read_whole(self.view, path, "base prompt", "main")

    def _missing_folders(self) -> Iterator[Source]:
        file = self.config.settings.find("context", "includeDirectories")[1]
        for folder in self.config.workspace:
            if file and not self.view.exists(folder):
                cause = f"`includeDirectories` names {folder}, which is gone"
                manual = "a missing folder is skipped"
                reason = Reason("agent-stops", cause, file, manual=manual, settings_fault=cause)
                yield Source(
                    file, "settings", "record", State.SKIPPED, reason, self.view.read(file).text
                )

    def audit(self) -> Iterator[Reason]:
        for file, layer in self.config.settings.layers.items():
            for keys in (["contextFileName"], ["context", "filename"]):
                if jsonc.lookup(layer, keys):
                    text = f"`{'.'.join(keys)}` does nothing: the key is `context.fileName`"
                    yield Reason(
                        "misspelt-key", text, file, jsonc.line_of(self.view.read(file).text, *keys)
                    )

    @cached_property
    def touches(self) -> Touches:
        return loader.GeminiTouches(self.config, self.plan.sources)

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory

        path = self.config.memory_folder / loader.INDEX
        absent = Source(
            path, "auto", "index", State.LOADED, Reason("always", "it loads at every start")
        )
        index = next((row for row in self.plan.sources if row.path == path), absent)
        return IndexedMemory(MemoryFolder(self.view, flat_header.read, index, type_key=""))

    def ways_to_read(self, shared: Path) -> Iterable[Starter]:
        file = self.cwd / FOLDER / FILE
        setting = ("context", "fileName")
        names = [shared.name]
        if self.config.settings.find(*setting)[1] != file:
            # The project's list replaces the user's, so it must have those names too.
            names[:0] = [name for name in self.config.names if name != MAIN]

        def name_it(batch: Batch) -> None:
            try:
                batch.rewrite(file, lambda text: jsonc.add_items(text, setting, names))
            except ValueError as error:
                raise Refused(f"{file}: {error}") from None

        return [Starter("`context.fileName` names it", name_it)]

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_main, user_starter

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN)),
            "user": user_starter(self.config.user / MAIN),
        }
