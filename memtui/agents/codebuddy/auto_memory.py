"""Auto memory: its switches, its folder and its index."""

import re
from functools import cached_property
from pathlib import Path

from memtui.agents.kit.loading.settings import Settings
from memtui.agents.kit.loading.sources import read_source, skipped_sources
from memtui.agents.kit.memory.project_ids import base36
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Limit, Reason, Source, State
from memtui.text.lines import head, line_at, trimmed, utf16_length

INDEX = "MEMORY.md"
MAX_LINES = 200
MAX_UNITS = 40_000
TYPED_TOKENS = 2800
UNTYPED_TOKENS = 580


def project_id(folder: Path) -> str:
    name = re.sub(r"[-/\\:]+", "-", str(folder)).strip("-")
    data = name.encode("utf-8", "replace")
    if len(data) <= 255:
        return name
    digest = 5381
    for byte in data:
        digest = (33 * digest ^ byte) & 0xFFFFFFFF
    return f"{data[:180].decode('utf-8', 'ignore')}-{base36(digest)}"


class AutoMemory:
    def __init__(self, view: DiskView, config: Path) -> None:
        self.view, self.config = view, config
        own = view.cwd / ".codebuddy"
        files = {
            "user": config / "settings.json",
            "project": own / "settings.json",
            "local": own / "settings.local.json",
        }
        self.settings = settings = Settings(
            self.view, files, lambda data: jsonc.loads(data.decode("utf-8", "replace"))
        )
        self.typed = settings.switch(
            "typed-memory",
            "Typed memory",
            ("memory", "typedMemory"),
            [("CODEBUDDY_TYPED_MEMORY_ENABLED", lambda text: text.lower() not in ("false", "0"))],
        )._replace(cost=TYPED_TOKENS - UNTYPED_TOKENS)
        self.switch = settings.switch(
            "auto-memory",
            "Auto memory",
            ("memory", "autoMemoryEnabled"),
            [
                ("CODEBUDDY_DISABLE_AUTO_MEMORY", {"1": False, "0": True}.get),
                ("CODEBUDDY_MEMORY_ENABLED", lambda text: text.lower() in ("true", "1")),
            ],
        )._replace(cost=TYPED_TOKENS if self.typed.on else UNTYPED_TOKENS)
        name = project_id(view.cwd)
        self.newer, self.older = config / "projects" / name / "memory", config / "memories" / name
        self.shared = config / "memories" / "global"

    @cached_property
    def folder(self) -> Path:
        variable = self.settings.variable("CODEBUDDY_TEAM_MEMORY_ENABLED")[0]
        setting = self.settings.find("memory", "teamMemory", "enabled")[0]
        if setting if variable is None else variable.lower() in ("true", "1"):
            return self.view.cwd / ".codebuddy" / "memories" / f"@{self._team_user()}"
        use_older = not self.view.exists(self.newer) and self.view.exists(self.older)
        return self.older if use_older else self.newer

    def _team_user(self) -> str:
        from memtui.disk.files import git

        env = self.view.env
        user = self.settings.variable("CODEBUDDY_USER_ID")[0]
        user = user or self.settings.find("memory", "teamMemory", "userId")[0]
        user = (
            user or (git(self.view.environment, self.view.cwd, "config", "user.name") or "").strip()
        )
        user = user or env.get("USER") or env.get("USERNAME") or self.view.home.name
        return re.sub(r"[/\\\0]", "-", str(user))  # A settings file must not steer writes away.

    @cached_property
    def index(self) -> Source:
        source = read_source(self.view, self.folder / INDEX, "auto", "index")
        if not self.switch.on:
            text = f"auto memory is off, by {self.switch.decider}"
            return source.skipped(Reason("auto-memory-off", text, self.switch.file))
        if not self.view.exists(source.path):
            return source._replace(state=State.WAITING)
        if source.state is State.SKIPPED:
            return source
        start, end = self._body(source)
        cut = start + len(head(source.raw[start:end], MAX_LINES, MAX_UNITS))
        manual = (
            "auto memory is kept in memories/, not projects/" if self.folder == self.newer else ""
        )
        reason = Reason("always", "the index loads at every start", source.path, manual=manual)
        source = source.with_spans((start, cut))._replace(reason=reason)
        if not source.raw[cut:end].strip():
            return source
        line = line_at(source.raw, cut)
        text = (
            f"it is cut after line {line}: {MAX_LINES} lines and {MAX_UNITS:,} characters are sent"
        )
        return source._replace(
            state=State.CUT, reason=Reason("index-cut", text, source.path, line + 1)
        )

    def _body(self, index: Source) -> tuple[int, int]:
        return trimmed(index.raw) if self.typed.on else (0, len(index.raw))

    def indexes(self) -> list[Source]:
        text = "global memories are read only when the agent looks for them"
        source = read_source(self.view, self.shared / INDEX, "global", "index")
        reason = Reason("global", text, source.path)
        return [self.index, source._replace(state=State.STORED, reason=reason)]

    def sources(self) -> list[Source]:
        found = [self.index] if self.view.exists(self.index.path) else []
        if self.folder == self.newer:
            text = f"only the newer folder is read, even if it is empty: {self.newer}"
            hidden = Reason(
                "older-folder-hidden", text, manual="this older folder is the one in use"
            )
            older = [path for path in self.view.children(self.older) if path.suffix == ".md"]
            shown = [self.older / INDEX] if self.older / INDEX in older else older[:1]
            found += skipped_sources(self.view, shown, "auto", "index", hidden)
        return found

    def limits(self) -> list[Limit]:
        body = self.index.raw[slice(*self._body(self.index))].rstrip("\n")
        return [
            Limit(INDEX, body.count("\n") + bool(body), MAX_LINES, "lines"),
            Limit(INDEX, utf16_length(body), MAX_UNITS, "characters"),
        ]
