from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import (
    Agent,
    MemoryStore,
    Starter,
)
from memtui.agents.kit.loading.sources import (
    drop_shadowed,
    misnamed,
    misplaced_files,
    read_whole,
    skipped_sources,
)
from memtui.agents.kodacode import INFO, compaction
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Kind, Limit, Plan, Reason, Source, State
from memtui.text.display import first_line
from memtui.text.lines import trimmed

MAIN = "AGENTS.md"
MAX_BYTES = 4000
HEADER_BYTES = 16
ID_TOKENS = 14
_MANUAL = f"the limit is {MAX_BYTES:,} characters, not bytes"


def _lead(memory: Source) -> str:
    return f"- [{memory.path.stem.encode('utf-8', 'replace').decode()}] "


class KodaCode(Agent):
    info = INFO

    def __init__(self, view: DiskView) -> None:
        super().__init__(view)
        self.config = view.folder_from("XDG_CONFIG_HOME", view.home / ".config") / "kodacode"
        self.folder = self.cwd / ".kodacode" / "memories"

    def load(self) -> Plan:
        files = {"global": self.config / MAIN, "project": self.cwd / MAIN}
        sources = []
        for scope, path in files.items():
            if self.view.exists(path):
                source = self._trimmed(path, scope, "main")
                sources += compaction.marked([source], [""]) if source.sent else [source]
        sources += misnamed(self.view, self.cwd, (MAIN,), "project")
        sources += misplaced_files(
            self.view, {self.folder.parent / MAIN: self.cwd / MAIN}, "project"
        )
        other = Reason("wrong-place", f"KodaCode reads only {MAIN}", minor=True)
        sources += skipped_sources(self.view, [self.cwd / "CLAUDE.md"], "project", "main", other)
        memories, wanted = self._memories()
        sent = sum(memory.sent for memory in memories)
        return Plan(
            (*drop_shadowed(self.view, sources), *memories),
            (*files.values(), self.folder),
            {"memories' ids": ID_TOKENS * sent} if sent else {},
            (Limit("project memory", wanted, MAX_BYTES, "bytes"),),
        )

    def _trimmed(self, path: Path, scope: str, kind: Kind) -> Source:
        source = read_whole(self.view, path, scope, kind)
        if not source.sent:
            return source
        source = source.with_spans(trimmed(source.raw, space=None))
        return source if source.text else source.skipped(Reason("empty", "it is blank", path))

    def _memories(self) -> tuple[list[Source], int]:
        """Oldest first, and the bytes that all of them would take."""
        rows = []
        for path in self.view.walk(self.folder):
            row = self._trimmed(path, "project", "memory")
            row = row._replace(name=first_line(row.text, 60) or path.name)
            if path.parent != self.folder:
                row = row.skipped(Reason("wrong-place", "subfolders aren't read", path))
            elif path.suffix != ".md":
                text = "only names that end in .md are read"
                row = row.skipped(Reason("wrong-extension", text, path, minor=path.name[0] == "."))
            rows.append(row)
        rows.sort(key=lambda row: (row.modified, row.path.name), reverse=True)
        used, taken = HEADER_BYTES - 1, 0
        for at, row in enumerate(rows):
            if row.sent:
                room = MAX_BYTES - used - 1 - len(_lead(row).encode())
                used += 1 + len((_lead(row) + row.text).encode())
                rows[at] = self._placed(row, room, is_newest=not taken)
                taken += 1
        rows.reverse()
        chosen = [row for row in rows if row.sent]
        marked = compaction.marked(chosen, [_lead(row) for row in chosen], HEADER_BYTES)
        return marked + [row for row in rows if not row.sent], used if taken else 0

    def _placed(self, row: Source, room: int, is_newest: bool) -> Source:
        data = row.text.encode()
        if len(data) <= room:
            return row._replace(reason=Reason("fits", "it is among the newest that fit", row.path))
        if not is_newest:
            text = f"“{row.name}” is dropped: taking stops where {MAX_BYTES:,} bytes are passed"
            return row.skipped(Reason("evicted", text, row.path, manual=_MANUAL))
        start, length = row.kept[0][0], len(data[:room].decode("utf-8", "ignore"))
        text = f"“{row.name}” is cut at {MAX_BYTES:,} bytes"
        reason = Reason("entry-cut", text, row.path, manual=_MANUAL)
        return row.with_spans((start, start + length))._replace(state=State.CUT, reason=reason)

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kodacode.form import FileStore

        return FileStore(self.view, self.folder, self.plan.sources)

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_main, user_starter

        def with_pointer(batch: Batch) -> None:
            if not self.view.exists(self.cwd / MAIN):
                start_main(batch, self.cwd / MAIN)
            batch.create(self.cwd / "CLAUDE.md", f"This project's instructions are in {MAIN}.\n")

        return {
            "main": Starter(f"Start {MAIN}", lambda batch: start_main(batch, self.cwd / MAIN)),
            "pointer": Starter(f"Start a CLAUDE.md that points to {MAIN}", with_pointer),
            "user": user_starter(self.config / MAIN),
        }
