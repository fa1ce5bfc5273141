"""Codex's plan, and its optional parts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.agents.api import Agent, MemoryStore, Places, Starter
from memtui.agents.codex import INFO, loader, memory
from memtui.agents.codex.config import FOLDER, HOME_VARIABLE, Config
from memtui.agents.codex.loader import MAIN, OVERRIDE
from memtui.agents.kit.loading.sources import drop_shadowed, skip_all_for_faults
from memtui.agents.kit.loading.unfollowed import find_unfollowed_imports
from memtui.model import Limit, Plan, Reason, Source, Switch

if TYPE_CHECKING:
    from memtui.agents.skill_format import Skills


class Codex(Agent):
    """Codex, which sends one file from each folder down to the start folder, and nothing later."""

    info = INFO

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    def load(self) -> Plan:
        """Work out what Codex sends at start-up. With a fatal fault, that is nothing."""
        config = self.config
        switch = memory.read_switch(config)
        project_rows = loader.read_project_files(config)
        rows = self._list_rows(project_rows, switch)

        sources = tuple(drop_shadowed(self.view, rows))
        faults = loader.find_fatal_faults(config)
        if faults:
            sources = skip_all_for_faults(rows, faults)

        fixed_tokens = {}
        has_summary = any(row.is_sent and row.kind == "index" for row in rows)
        if has_summary:
            fixed_tokens["memory instructions"] = memory.INSTRUCTION_TOKENS

        searched = [folder / MAIN for folder in (config.home, *config.project_folders)]
        used_bytes = sum(self.view.read(row.path).size for row in project_rows if row.is_sent)
        limit = Limit("project files together", used_bytes, config.max_project_bytes, "bytes")
        return Plan(
            sources=sources,
            searched=tuple(searched),
            fixed=fixed_tokens,
            limits=(limit,),
            switches=(switch,),
            facts={"Later": "nothing loads after start-up, not even an AGENTS.md in a subfolder"},
        )

    def _list_rows(self, project_rows: list[Source], memory_switch: Switch) -> list[Source]:
        """Return the rows in the order of sending, and then the files that Codex doesn't read."""
        rows = loader.load_from_settings(self.config)
        summary = memory.load_summary(self.config, memory_switch)
        if summary:
            rows.append(summary)
        project_rows = loader.limit_project_files(self.config, project_rows)
        for row in loader.load_user_files(self.config):
            rows.append(loader.note_if_sent_twice(row, project_rows))
        rows += project_rows
        rows += find_unfollowed_imports(self.view, rows, "Codex follows no @path")
        rows += loader.find_unread_files(self.config)
        return rows

    @cached_property
    def places(self) -> Places:
        return Places(
            names=(MAIN, OVERRIDE),
            user_file=self.config.home / MAIN,
            usual_user_file=self.view.home / FOLDER / MAIN,
            variable=HOME_VARIABLE,
            top=self.config.root,
            top_advice=(
                "To read it, set `project_root_markers` in your config.toml to a name that only "
                "the outer folder has, without `.git`"
            ),
            name_advice="let it stand in for that with `project_doc_fallback_filenames`",
            old_names=("codex.md",),
        )

    def start_only(self) -> Sequence[str]:
        return loader.list_file_names(self.config)

    def audit(self) -> Iterator[Reason]:
        from memtui.agents.codex.misplaced_keys import find_misplaced_keys

        return find_misplaced_keys(self.config)

    @cached_property
    def skills(self) -> "Skills":
        from memtui.agents.codex.skills.loader import CodexSkills

        return CodexSkills(self.config)

    @cached_property
    def memory(self) -> MemoryStore:
        """The summary and the notes beside it. A new memory goes into the summary."""
        from memtui.agents.kit.memory.notes import NoteMemory

        summary = memory.find_folder(self.config) / memory.SUMMARY
        rows = [*self.plan.sources, *memory.read_stored_notes(self.config)]
        return NoteMemory(self.view, rows, {"global": summary})

    def starters(self) -> Mapping[str, Starter]:
        """Return what `init` can start: the project's AGENTS.md, and the user's."""
        from memtui.agents.kit.starter import start_main, user_starter

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN)),
            "user": user_starter(self.config.home / MAIN),
        }
