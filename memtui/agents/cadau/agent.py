import re
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from memtui.agents.api import (
    Agent,
    MemoryStore,
)
from memtui.agents.cadau import INFO
from memtui.agents.cadau.folder import EntryFolder, read_header
from memtui.agents.cadau.form import CadauMemory
from memtui.agents.kit.loading.sources import read_whole, skipped_sources
from memtui.disk.view import normal
from memtui.formats.settings import jsonc
from memtui.model import Choice, Kind, Limit, Plan, Reason, Refused, Source, State, Switch
from memtui.text.encoding import decode
from memtui.text.keywords import keywords, share_found
from memtui.text.words import did_you_mean

CONFIG = "mindlink.json"
MAX_RELATED = 5
EXCERPT_CHARACTERS = 2000
_WHERE = "the default; it is kept in Cadau's database, so change it in Cadau's own settings"
_SWITCHES = (
    Switch("memory_auto_extract", "Auto extract", True, _WHERE),
    Switch("memory_auto_append", "Auto append", False, _WHERE),
)


class Cadau(Agent):
    info = INFO

    @cached_property
    def _runtime(self) -> tuple[Path, list[Source]]:
        """The runtime folder, and a row for a configuration file that can't be read."""
        view = self.view
        at_top = view.exists(self.cwd / CONFIG) or not view.exists(self.cwd / "backend")
        config = self.cwd / CONFIG if at_top else self.cwd / "backend" / CONFIG
        backend = self.cwd / "backend" if view.exists(self.cwd / "backend") else self.cwd
        if given := view.environment.options.get("runtime-dir"):
            return normal(self.cwd / given), []
        chosen, broken = view.env.get("RUNTIME_DIR"), []
        if not chosen and view.exists(config):
            try:
                values = jsonc.loads(decode(view.read(config).data)[0])
                chosen = str(jsonc.lookup(values, ("paths", "runtime_dir")) or "")
            except ValueError as error:
                text = f"memtui can't read it ({error}), and assumes the usual runtime folder"
                reason = Reason("settings-ignored", text, evidence="assumed")
                broken = skipped_sources(self.view, [config], "site", "record", reason)
        folders = [normal(start / (chosen or "tmp/runtime")) for start in (backend, config.parent)]
        return next(filter(view.exists, folders), folders[0]), broken

    def choice(self) -> Choice:
        folders = self.view.children(self._runtime[0])
        ids = tuple(f.name for f in folders if self.view.kind(f) == "folder" and f.name[0] != ".")
        asked = self.view.environment.options.get("agent-id", "")
        if asked and not re.fullmatch(r"[^./\\][^/\\]*", asked):
            raise Refused(f"{asked} isn't the name of a folder in {self._runtime[0]}")
        return Choice("agent-id", "agent folder", ids, asked or (ids[0] if len(ids) == 1 else ""))

    @cached_property
    def folder(self) -> Path | None:
        chosen = self.choice().current
        return self._runtime[0] / chosen if chosen else None

    def load(self) -> Plan:
        runtime, broken = self._runtime
        folder = self.folder
        aliases = {runtime: "runtime folder"} | ({folder: "agent folder"} if folder else {})
        if not (folder and self._entries and self.view.exists(folder)):
            facts = {"Agent folder": self._absence()}
            return Plan(
                tuple(broken),
                (folder or runtime,),
                switches=_SWITCHES,
                facts=facts,
                aliases=aliases,
            )
        stored = self._entries
        question = self.view.environment.options.get(INFO.question, "")
        entries = self._related([s for s in stored.sources if s.kind == "memory"], question)
        when = Reason(
            "profile", "memtui assumes so, as the manual doesn't say when", evidence="assumed"
        )
        sources = self._present(folder / "USER.md", "profile", "main", when, State.LOADED)
        sources += [s for s in stored.sources if s.kind == "index"] + entries
        sources += self._notes(folder / "memory") + broken
        counted = [stored.index.path, *self.view.walk(stored.path)]
        return Plan(
            tuple(sources),
            (folder / "USER.md", stored.index.path, folder / "memory"),
            limits=(Limit("related", sum(e.sent for e in entries), MAX_RELATED, "entries"),),
            switches=_SWITCHES,
            facts={"memory_bytes": f"{sum(self.view.read(path).size for path in counted):,}"},
            caveat="approximate: Cadau doesn't publish how it scores entries or cuts notes",
            aliases=aliases,
        )

    def _absence(self) -> str:
        choice = self.choice()
        if choice.values and not choice.current:
            return f"there are several: {', '.join(choice.values)}"
        return (
            f"{self.folder or self._runtime[0]} has no memory: either the agent has saved nothing "
            "yet, or the backend ran in another folder (see --runtime-dir)."
            + did_you_mean(choice.current, list(choice.values))
        )

    def _present(
        self, path: Path, scope: str, kind: Kind, why: Reason, state: State
    ) -> list[Source]:
        if not self.view.exists(path):
            return []
        source = read_whole(self.view, path, scope, kind)
        return [
            source._replace(state=state, reason=why._replace(path=path)) if source.sent else source
        ]

    def _related(self, entries: list[Source], question: str) -> list[Source]:
        """The entries, with those that a question would bring in first."""
        words = keywords(question)
        scores = {e.path: share_found(words, e.text) + share_found(words, e.name) for e in entries}
        rows = []
        for rank, entry in enumerate(sorted(entries, key=lambda entry: -scores[entry.path])):
            if entry.state is not State.STORED:
                rows.append(entry)
                continue
            state, code, text = State.WAITING, "unrelated", "it shares no keyword with the question"
            if not words:
                code, text = "related", "it is sent whole when a question relates to it"
            elif scores[entry.path] and rank < MAX_RELATED:
                shared = ", ".join(word for word in words if word in entry.text.lower())
                state, code, text = (
                    State.TRIGGERED,
                    "match",
                    f"it shares with the question: {shared}",
                )
            elif scores[entry.path]:
                code, text = "outranked", f"{MAX_RELATED} other entries share more keywords"
            reason = Reason(code, text, entry.path, evidence="assumed" if words else None)
            drift = (entry.reason,) if entry.reason.code == "not-in-index" else ()
            rows.append(entry._replace(state=state, reason=reason, notes=entry.notes + drift))
        return rows

    def _note(self, days_ago: int) -> str:
        return f"{self.view.now - timedelta(days=days_ago):%Y-%m-%d}.md"

    def _notes(self, folder: Path) -> list[Source]:
        rows = []
        for path in self.view.children(folder)[::-1]:
            if not re.fullmatch(r"\d{4}-\d\d-\d\d\.md", path.name):
                continue
            if path.name not in (self._note(0), self._note(1)):
                old = Reason("old-note", "older notes are found only by a search")
                rows += self._present(path, "daily", "main", old, State.STORED)
                continue
            text = f"an excerpt is sent; memtui takes the last {EXCERPT_CHARACTERS:,} characters"
            recent = Reason("recent-note", text, evidence="assumed")
            for row in self._present(path, "daily", "main", recent, State.LOADED):
                rows.append(
                    row.with_spans((max(0, len(row.text) - EXCERPT_CHARACTERS), len(row.text)))
                )
        return [row._replace(name=row.path.stem) for row in rows]

    @cached_property
    def _entries(self) -> EntryFolder | None:
        if not self.folder:
            return None
        index = read_whole(self.view, self.folder / "MEMORY.md", "lasting", "index")
        if not self.view.exists(index.path):
            index = index._replace(state=State.WAITING)
        elif index.sent:
            index = index._replace(reason=Reason("always", "each round gets the index", index.path))
        return EntryFolder(self.view, read_header, index, self.folder / "memory" / "entries")

    @cached_property
    def memory(self) -> MemoryStore | None:
        if not (self.folder and self._entries):
            return None
        dead_lines = (source for source in self._entries.sources if source.kind == "index-line")
        rows = [*self.plan.sources, *dead_lines, *self._records(self.folder / "memory")]
        return CadauMemory(self._entries, rows, self.folder / "memory" / self._note(0))

    def _records(self, memory: Path) -> list[Source]:
        runtime = self._runtime[0]
        archive = Reason("archive", "it is an archive from a migration, and isn't sent")
        rows = self._present(
            memory / "legacy-conversation-log.md", "archive", "main", archive, State.STORED
        )
        surfaced = self.view.children(memory / ".session-surfaced")
        tidied = [memory / ".maintain" / "log.jsonl", runtime / ".memory_maintain_status.json"]
        tidied.append(runtime / ".memory_maintain_history.jsonl")
        for scope, paths, text in (
            ("surfaced", surfaced, "it names the entries last sent in one conversation"),
            ("tidy", tidied, "it records Cadau's own tidying"),
        ):
            why = Reason("state-file", f"{text}; memtui never writes to it")
            rows += [r for p in paths for r in self._present(p, scope, "record", why, State.STORED)]
        return rows
