"""Gemini's plan, and its optional parts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, ImportSyntax, MemoryStore, Places, Starter, Touches
from memtui.agents.gemini import INFO, loader
from memtui.agents.gemini.config import FOLDER, HOME_VARIABLE, MAIN, SETTINGS_FILE, Config
from memtui.agents.gemini.imports import imported_paths
from memtui.agents.gemini.touches import GeminiTouches
from memtui.agents.kit.loading.sources import AT_START, drop_shadowed, skip_all_for_faults
from memtui.disk.batch import Batch
from memtui.formats.frontmatter import flat_header
from memtui.formats.settings import jsonc
from memtui.model import Plan, Reason, Refused, Source, State

if TYPE_CHECKING:
    from memtui.agents.gemini.projects import GeminiProjects
    from memtui.agents.skill_format import Skills

_FILE_NAME_SETTING = ("context", "fileName")
_MISSPELT_FILE_NAME_SETTINGS = (("contextFileName",), ("context", "filename"))


class Gemini(Agent):
    """Gemini CLI, which has instruction files in folders and a private memory, but no rules."""

    info = INFO
    imports = ImportSyntax(MAIN, imported_paths, in_nested_files=True)

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    def load(self) -> Plan:
        """Work out what Gemini sends at start-up. With a fatal fault, that is nothing."""
        config = self.config
        rows = loader.load_base_prompt(config)
        rows += loader.load_start_up_files(config)
        rows += loader.find_unread_files(config)

        sources = tuple(drop_shadowed(self.view, rows))
        faults = loader.find_fatal_faults(config)
        if faults:
            sources = skip_all_for_faults(rows, faults)

        searched = []
        for folder in (config.user_folder, self.cwd):
            searched += [folder / name for name in config.file_names]

        facts = {}
        distrust = ""
        if config.trust.why_not:
            distrust = config.trust.why_not.text
            facts["Untrusted"] = distrust
        return Plan(
            sources=sources,
            searched=tuple(searched),
            facts=facts,
            distrust=distrust,
            order_note="project files load in path order, so a subfolder's may come first",
            aliases={config.memory_folder: "private memory"},
        )

    @cached_property
    def places(self) -> Places:
        config = self.config
        return Places(
            names=tuple(dict.fromkeys([MAIN, *config.file_names])),
            user_file=config.user_folder / MAIN,
            usual_user_file=self.view.home / FOLDER / MAIN,
            variable=HOME_VARIABLE,
            top=config.find_root(self.cwd),
            top_advice=(
                "To read it, set `context.memoryBoundaryMarkers` to a name that only the outer "
                "folder has"
            ),
            name_advice="name it in `context.fileName`",
        )

    def project_folders(self) -> "GeminiProjects":
        from memtui.agents.gemini.projects import GeminiProjects

        return GeminiProjects(self.view.environment, self.config.user_folder)

    def audit(self) -> Iterator[Reason]:
        """Find memory that a move left behind, and misspellings of `context.fileName`."""
        yield from self.project_folders().find_memory_left_behind(self.config.memory_folder)
        for file, layer in self.config.settings.layers.items():
            for keys in _MISSPELT_FILE_NAME_SETTINGS:
                if not jsonc.lookup(layer, keys):
                    continue
                text = f"`{'.'.join(keys)}` does nothing: the key is `context.fileName`"
                line = jsonc.line_of(self.view.read(file).text, *keys)
                yield Reason("misspelt-key", text, file, line)

    @cached_property
    def touches(self) -> Touches:
        return GeminiTouches(self.config, self.plan.sources)

    @cached_property
    def skills(self) -> "Skills":
        from memtui.agents.gemini.skills.loader import GeminiSkills

        return GeminiSkills(self.config)

    @cached_property
    def memory(self) -> MemoryStore:
        """The project's private memory: plain files, and an index of them."""
        from memtui.agents.kit.memory.folder import MemoryFolder
        from memtui.agents.kit.memory.indexed import IndexedMemory

        folder = MemoryFolder(self.view, flat_header.read, self._find_index_row(), type_key="")
        return IndexedMemory(folder)

    def _find_index_row(self) -> Source:
        """Return the plan's row for the memory index, or an empty row if it has none yet."""
        path = self.config.memory_folder / loader.INDEX
        for row in self.plan.sources:
            if row.path == path:
                return row
        return Source(path, scope="auto", kind="index", state=State.LOADED, reason=AT_START)

    def ways_to_read(self, shared: Path) -> Iterable[Starter]:
        """Offer to add a shared file's name to `context.fileName` in the project's settings."""
        project_file = self.cwd / FOLDER / SETTINGS_FILE
        names = []
        _, deciding_file = self.config.settings.find(*_FILE_NAME_SETTING)
        if deciding_file != project_file:
            # The project's list replaces the user's, so it must have those names too.
            names = [name for name in self.config.file_names if name != MAIN]
        names.append(shared.name)

        def add_names(text: str) -> str:
            return jsonc.add_items(text, _FILE_NAME_SETTING, names)

        def edit_settings(batch: Batch) -> None:
            try:
                batch.rewrite(project_file, add_names)
            except ValueError as error:
                raise Refused(f"{project_file}: {error}") from None

        return [Starter("`context.fileName` names it", edit_settings)]

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can start: the project's GEMINI.md, and the user's."""
        from memtui.agents.kit.starter import start_main, user_starter

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN)),
            "user": user_starter(self.config.user_folder / MAIN),
        }
