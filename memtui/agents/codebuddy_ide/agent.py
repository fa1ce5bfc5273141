import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, MemoryStore, Starter, Touches
from memtui.agents.codebuddy_ide import INFO
from memtui.agents.codebuddy_ide.rules import Format
from memtui.agents.kit.loading.sources import hidden_by, read_whole, skipped_sources
from memtui.agents.kit.loading.touches import PlanTouches
from memtui.model import Plan, Reason, Source, State

MAINS = ("CODEBUDDY.md", "AGENTS.md")
INDEX = "MEMORY.md"


class CodeBuddyIde(Agent):
    info = INFO

    @cached_property
    def rules(self) -> Format:
        tops = {"project": self.cwd, "user": self.view.home}
        return Format({scope: top / ".codebuddy" / "rules" for scope, top in tops.items()})

    @property
    def _folder(self) -> Path:
        return self.cwd / ".codebuddy" / "memory"

    def load(self) -> Plan:
        view = self.view
        mains = [self.cwd / name for name in MAINS if view.exists(self.cwd / name)]
        sources = [read_whole(view, path, "project", "main") for path in mains[:1]]
        if hidden := mains[1:]:
            reason = hidden_by(mains[0])._replace(
                minor=True
            )  # Whether it follows imports is unknown.
            sources += skipped_sources(view, hidden, "project", "main", reason)
        for folder, scope in {f: s for s, f in reversed(list(self.rules.folders.items()))}.items():
            for path in view.walk(folder):
                sources += (
                    self.rules.load(view, path, scope) if path.suffix in (".md", ".mdc") else []
                )
        return Plan(
            (*sources, *self._memories()),
            (self.cwd / MAINS[0], *self.rules.folders.values(), self._folder),
            facts={"Unknown": "the order, limits, imports, nested files, and any key for paths"},
            caveat="approximate: the IDE can't be recorded, so much of it is assumed",
        )

    def _memories(self) -> Iterator[Source]:
        for path in self.view.children(self._folder)[::-1]:
            if path.name == INDEX:
                source = read_whole(self.view, path, "lasting", "index")
                reason = Reason("always", "memtui assumes that it is sent", path, 0, "assumed")
                yield source._replace(reason=reason) if source.sent else source
            elif re.fullmatch(r"\d{4}-\d\d-\d\d\.md", path.name):
                text = "which daily notes the IDE sends, and when, is unknown"
                note = read_whole(self.view, path, "daily", "main")._replace(name=path.stem)
                note = note.skipped(Reason("unknown", text, path, 0, "assumed"))
                yield note._replace(state=State.UNKNOWN)

    @cached_property
    def touches(self) -> Touches:
        return PlanTouches(self.plan, {"Mention": True}, follows_paths=False)

    @cached_property
    def memory(self) -> MemoryStore:
        from memtui.agents.kit.memory.notes import NoteMemory

        today = self._folder / f"{self.view.now:%Y-%m-%d}.md"
        return NoteMemory(
            self.view, self.plan.sources, {"lasting": self._folder / INDEX, "daily": today}
        )

    def starters(self) -> Mapping[str, Starter]:
        from memtui.agents.kit.starter import start_main

        main = self.cwd / MAINS[0]
        return {"main": Starter(f"Start {main.name}", lambda b: start_main(b, main, MAINS[1]))}
