from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, MemoryStore, Starter
from memtui.agents.codex import INFO, memory
from memtui.agents.codex.config import FILE, KEYS, Config
from memtui.agents.kit.loading.sources import (
    all_stopped,
    drop_shadowed,
    hidden_by,
    misnamed,
    misplaced_files,
    read_whole,
    setting_text,
    skipped_sources,
)
from memtui.disk.view import normal
from memtui.model import Limit, Plan, Reason, Source, State
from memtui.text.lines import trimmed

MAIN, OVERRIDE = "AGENTS.md", "AGENTS.override.md"
MAX_BYTES = 32_768
_MANUAL = "the limit is for each file"


class Codex(Agent):
    info = INFO
    start_only = (OVERRIDE, MAIN)

    @cached_property
    def config(self) -> Config:
        return Config(self.view)

    def load(self) -> Plan:
        config, view = self.config, self.view
        switch, limit = memory.switch(config), config.settings.find("project_doc_max_bytes")[0]
        limit = MAX_BYTES if limit is None else limit
        project = [row for folder in config.folders for row in self._of_folder(folder)]
        wanted = sum(view.read(row.path).size for row in project if row.sent)
        rows = [*self._from_settings(), *memory.rows(config, switch), *self._global()]
        rows += self._within_limit(self._unless_dropped(project), limit)
        rows += misnamed(view, self.cwd, (MAIN, OVERRIDE), "project")
        rows += misplaced_files(view, {self.cwd / ".codex" / MAIN: self.cwd / MAIN}, "project")
        untrusted = Reason("untrusted", "a project's config counts only once you trust the folder")
        rows += skipped_sources(view, config.untrusted_files, "project", "record", untrusted)
        faults = [*config.settings.ignored, *self._missing_home()]
        has_summary = any(row.sent and row.kind == "index" for row in rows)
        return Plan(
            all_stopped(rows, faults) if faults else tuple(drop_shadowed(view, rows)),
            (config.home / MAIN, *(folder / MAIN for folder in config.folders)),
            {"memory instructions": memory.INSTRUCTION_TOKENS} if has_summary else {},
            (Limit("project files together", wanted, limit, "bytes"),),
            (switch,),
            {"Later": "nothing loads after start-up, not even an AGENTS.md in a subfolder"},
        )

    def _missing_home(self) -> Iterator[Source]:
        if self.view.env.get("CODEX_HOME") and not self.view.exists(self.config.home):
            reason = Reason("agent-stops", "the agent won't start: CODEX_HOME names no folder")
            yield Source(self.config.home, "user", "record", State.SKIPPED, reason)

    def _from_settings(self) -> Iterator[Source]:
        name, file = self.config.settings.find("model_instructions_file")
        if file:
            path = self.view.path(name) if name.startswith("~/") else normal(file.parent / name)
            yield read_whole(self.view, path, "base prompt", "main")
        text, file = self.config.settings.find("developer_instructions")
        if file and text:
            yield setting_text(text, "developer_instructions", file, "config")

    def _global(self) -> Iterator[Source]:
        winner = None
        for path in filter(self.view.is_file, (self.config.home / n for n in (OVERRIDE, MAIN))):
            row = read_whole(self.view, path, "user", "main")
            if winner or not row.raw.strip():
                yield row.skipped(hidden_by(winner) if winner else Reason("empty", "it is blank"))
            else:
                winner = path
                yield row.with_spans(trimmed(row.raw, space=None))

    def _of_folder(self, folder: Path) -> list[Source]:
        fallbacks = map(
            str.strip, self.config.settings.find("project_doc_fallback_filenames")[0] or ()
        )
        names = dict.fromkeys(
            [OVERRIDE, MAIN, *(name for name in fallbacks if name and "/" not in name)]
        )
        paths = [folder / name for name in names]
        broken = [
            read_whole(self.view, p, "project", "main")
            for p in paths
            if self.view.kind(p) == "broken"
        ]
        if not (present := list(filter(self.view.is_file, paths))):
            return broken
        row, hidden = read_whole(self.view, present[0], "project", "main"), hidden_by(present[0])
        if row.sent and not row.raw.strip():
            reason = Reason("empty", "it is blank", row.path)
            if present[1:]:
                text = f"it is blank, and still hides {present[1].name}"
                reason = Reason("empty-override", text, row.path, manual="empty files are skipped")
                hidden = Reason("excluded", f"the blank {row.path.name} hides it")
            row = row.skipped(reason)
        return [row, *skipped_sources(self.view, present[1:], "project", "main", hidden), *broken]

    def _unless_dropped(self, rows: list[Source]) -> list[Source]:
        broken = (row for row in rows if row.reason.code == "broken-link")
        reason = None
        if self.config.is_distrusted:
            reason = Reason("untrusted", f"{self.config.home / FILE} marks this project untrusted")
        elif loop := next((row for row in broken if self.view.loops(row.path)), None):
            reason = Reason(
                "excluded", f"{loop.path} is a loop of links, which drops every project file"
            )
        return [row.skipped(reason) if reason and row.sent else row for row in rows]

    def _within_limit(self, rows: list[Source], limit: int) -> Iterator[Source]:
        """One budget for all, spent from the root down, so the nearest file suffers most."""
        left, shared = limit, f"all project files share {limit:,} bytes"
        for row in rows:
            data = self.view.read(row.path).data if row.sent else b""
            if data and not left:
                code = "over-limit" if limit else "excluded"
                row = row.skipped(
                    Reason(code, f"{shared}, and none are left for it", row.path, manual=_MANUAL)
                )
            elif len(data) > left:
                text = data[:left].decode("utf-8", "replace")
                said = f"{shared}, so only its first {left:,} of {len(data):,} are sent"
                reason = Reason("file-cut", said, row.path, text.count("\n") + 1, manual=_MANUAL)
                row = row._replace(
                    state=State.CUT, reason=reason, text=text, kept=((0, len(text)),)
                )
            left = max(0, left - len(data))
            yield row

    def audit(self) -> Iterator[Reason]:
        for file, layer in self.config.settings.layers.items():
            projects = layer.get("projects")
            for table in projects.values() if isinstance(projects, dict) else ():
                for key in (key for key in KEYS if isinstance(table, dict) and key in table):
                    text = f"`{key}` stands below a [projects] header, where it does nothing"
                    line = self.view.read(file).text.rpartition(key)[0].count("\n") + 1
                    advice = "Move it above the first header"
                    yield Reason("ignored-key", text, file, line, advice=advice)

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kit.memory.notes import NoteMemory

        summary = memory.folder(self.config) / memory.SUMMARY
        return NoteMemory(
            self.view, [*self.plan.sources, *memory.unsent(self.config)], {"global": summary}
        )

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_main, user_starter

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN)),
            "user": user_starter(self.config.home / MAIN),
        }
