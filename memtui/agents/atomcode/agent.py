from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, MemoryStore, Starter
from memtui.agents.atomcode import INFO, block, entries
from memtui.agents.kit.loading.sources import (
    drop_shadowed,
    hidden_by,
    misnamed,
    misplaced_files,
    read_source,
    skipped_sources,
)
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Choice, Limit, Plan, Reason, Refused, Source, State
from memtui.text.lines import trimmed

VERSIONS = ("4.24", "5.2")
PROJECT_FILES = (".atomcode.md", "ATOMCODE.md", "AGENTS.md", "CLAUDE.md", "claude.md")
PERSONAL = ".atomcode.user.md"
MAX_BYTES = 2**20
FRAMING_TOKENS = 25


class AtomCode(Agent):
    info = INFO

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.config = view.folder_from("ATOMCODE_HOME", view.home / ".atomcode")
        own = self.cwd / ".atomcode"
        self.knowledge = own / "knowledge" / "INDEX.md"

    def _files(self, is_newer: bool) -> dict[str, Path]:
        own, folder_from = self.cwd / ".atomcode", self.view.folder_from
        folders = {"global": self.config, "project": own}
        if is_newer:
            folders["project"] = folder_from("ATOMCODE_PROJECT_MEMORY_DIR", own)
            folders["local"] = folder_from("ATOMCODE_LOCAL_MEMORY_DIR", own / "local")
        return {scope: folder / "memory.md" for scope, folder in folders.items()}

    @cached_property
    def version(self) -> str:
        view = self.view
        if asked := view.environment.options.get("agent-version"):
            for version in VERSIONS:
                if asked.partition(".")[0] == version.partition(".")[0]:
                    return version
            raise Refused(f"memtui knows AtomCode {' and '.join(VERSIONS)}, not {asked}")
        files = self._files(is_newer=True)
        marked = any(entries.MARKER.encode() in view.read(path).data for path in files.values())
        moved = files["project"] != self._files(is_newer=False)["project"]
        return VERSIONS[
            marked or moved or view.exists(files["local"]) or view.exists(self.knowledge)
        ]

    @property
    def _newer(self) -> bool:
        return self.version == VERSIONS[1]

    @property
    def _scopes(self) -> dict[str, Path]:
        return self._files(self._newer)

    def choice(self) -> Choice:
        return Choice("agent-version", "version", VERSIONS, self.version, is_version=True)

    def load(self) -> Plan:
        rows = [
            row
            for scope, path in self._scopes.items()
            for row in block.read_scope(self.view, path, scope, self._newer)
        ]
        if self._newer:
            present = self.view.exists(self.knowledge)
            index = read_source(self.view, self.knowledge, "project", "index") if present else None
            rows, limit = block.fill_by_priority(rows, index)
        else:
            rows, limit = block.fill_in_order(rows, self.cwd.name)
            later = Reason("other-version", f"AtomCode {self.version} doesn't read it")
            rows += skipped_sources(
                self.view,
                [self._files(is_newer=True)["local"], self.knowledge],
                "local",
                "record",
                later,
            )
        limits = [limit] + [
            Limit(f"{scope} memory.md", self.view.read(path).size, block.TAIL_BYTES, "bytes")
            for scope, path in self._scopes.items()
            if self.view.exists(path)
        ]
        fixed = {"memory block's headings": FRAMING_TOKENS} if any(r.sent for r in rows) else {}
        instructions = [self.config / "ATOMCODE.md", *(self.cwd / name for name in PROJECT_FILES)]
        searched = (*instructions, self.cwd / PERSONAL, *self._scopes.values())
        how = (
            "chosen"
            if "agent-version" in self.view.environment.options
            else "inferred from the files"
        )
        facts = {"Version": f"{self.version}, {how}"}
        return Plan((*self._instructions(), *rows), searched, fixed, tuple(limits), facts=facts)

    def _instructions(self) -> list[Source]:
        found = self._instruction(self.config / "ATOMCODE.md", "global")
        winner = None
        for path in (self.cwd / name for name in PROJECT_FILES):
            if winner:
                listed = path in self.view.children(self.cwd)  # Not by another letter case.
                found += skipped_sources(
                    self.view, [path] if listed else [], "project", "main", hidden_by(winner)
                )
            elif rows := self._instruction(path, "project"):
                found += rows
                shadows = self._newer and self.view.is_file(path)
                winner = path if rows[0].sent or shadows else None
        found += self._instruction(self.cwd / PERSONAL, "local")
        inside = {self.cwd / ".atomcode" / name: self.cwd / name for name in PROJECT_FILES[1:4]}
        found += misplaced_files(self.view, inside, "project")
        shared = {self.config / "AGENTS.md": self.config / "ATOMCODE.md"}
        found += misplaced_files(self.view, shared, "global")
        return drop_shadowed(
            self.view, found + misnamed(self.view, self.cwd, PROJECT_FILES, "project")
        )

    def _instruction(self, path: Path, scope: str) -> list[Source]:
        if not self.view.exists(path):
            return []
        source = read_source(self.view, path, scope, "main")
        if source.notes and 0 not in self.view.read(path).data[:2] and "\ufffd" in source.raw:
            text = f"it is saved in {source.notes[0].encoding}, so the agent can't read it"
            reason = source.notes[0]._replace(text=text, evidence="assumed")
            return [source.skipped(reason)._replace(notes=())]
        if not source.sent:
            return [source]
        start, end = trimmed(source.raw, space=entries.SPACE)
        if start == end:
            return [source.skipped(Reason("empty", "it is blank", path))]
        length = len(source.raw[start:end].encode()[:MAX_BYTES].decode("utf-8", "ignore"))
        source = source.with_spans((start, start + length))
        cut = source._replace(
            state=State.CUT, reason=Reason("file-cut", "it is cut at 1 MiB", path)
        )
        return [cut if start + length < end else source]

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.atomcode.form import EntryStore

        return EntryStore(self.view, self._scopes, self._newer, self.plan.sources)

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_local, user_starter

        return {
            "main": Starter(f"Start {PROJECT_FILES[0]}", self._start_main),
            "local": Starter(f"Start {PERSONAL}", lambda b: start_local(b, self.cwd / PERSONAL)),
            "user": user_starter(self.config / "ATOMCODE.md"),
        }

    def _start_main(self, batch: Batch) -> None:
        from memtui.agents.kit.starter import start_main

        for name in PROJECT_FILES[1:]:
            if self.view.exists(self.cwd / name):
                raise Refused(
                    f"AtomCode already reads {self.cwd / name}, and a new file would hide it"
                )
        start_main(batch, self.cwd / PROJECT_FILES[0])
