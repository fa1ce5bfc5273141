"""Cadau's plan for one round: the profile, the index, related entries and recent notes."""

import re
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from memtui.agents.api import Agent, MemoryStore
from memtui.agents.cadau import INFO
from memtui.agents.cadau.folder import EntryFolder, read_header
from memtui.agents.cadau.form import CadauMemory
from memtui.agents.cadau.related import MAX_RELATED, rank_for_question
from memtui.agents.cadau.runtime import Runtime, find_runtime
from memtui.agents.kit.loading.sources import read_whole
from memtui.agents.kit.memory import INDEX_NAME
from memtui.model import Choice, Kind, Limit, Plan, Reason, Refused, Source, State, Switch
from memtui.text.words import did_you_mean

EXCERPT_CHARACTERS = 2000
_DAILY_NOTE = r"\d{4}-\d\d-\d\d\.md"
_PLAIN_FOLDER_NAME = r"[^./\\][^/\\]*"
_WHERE = "the default; it is kept in Cadau's database, so change it in Cadau's own settings"
_SWITCHES = (
    Switch("memory_auto_extract", "Auto extract", on=True, decider=_WHERE),
    Switch("memory_auto_append", "Auto append", on=False, decider=_WHERE),
)


class Cadau(Agent):
    """A server whose agents each keep their memory in a folder. One of those is shown."""

    info = INFO

    @cached_property
    def _runtime(self) -> Runtime:
        return find_runtime(self.view)

    def choice(self) -> Choice:
        """List the agent folders. The chosen one is that which was asked for, or the only one."""
        names = []
        for path in self.view.children(self._runtime.folder):
            if self.view.kind(path) == "folder" and not path.name.startswith("."):
                names.append(path.name)
        chosen = self.view.environment.options.get("agent-id", "")
        if chosen and not re.fullmatch(_PLAIN_FOLDER_NAME, chosen):
            raise Refused(f"{chosen} isn't the name of a folder in {self._runtime.folder}")
        if not chosen and len(names) == 1:
            chosen = names[0]
        return Choice("agent-id", "agent folder", tuple(names), chosen)

    @cached_property
    def folder(self) -> Path | None:
        """The chosen agent folder, or None while none is chosen."""
        chosen = self.choice().current
        return self._runtime.folder / chosen if chosen else None

    def load(self) -> Plan:
        """Load the chosen agent folder, or else make an empty plan that says why there is none."""
        aliases = {self._runtime.folder: "runtime folder"}
        if self.folder:
            aliases[self.folder] = "agent folder"
        if self.folder and self._entries and self.view.exists(self.folder):
            return self._load_folder(self.folder, self._entries)._replace(aliases=aliases)
        return Plan(
            sources=tuple(self._runtime.faults),
            searched=(self.folder or self._runtime.folder,),
            switches=_SWITCHES,
            facts={"Agent folder": self._explain_absence()},
            aliases=aliases,
        )

    def _load_folder(self, folder: Path, stored: EntryFolder) -> Plan:
        """Make the plan for one agent folder.

        The question is a message to the agent, given by `--question`. It picks the sent entries.
        """
        question = self.view.environment.options.get(INFO.question_option, "")
        memories = [source for source in stored.sources if source.kind == "memory"]
        entries = rank_for_question(memories, question)
        related_count = len([entry for entry in entries if entry.is_sent])

        profile = folder / "USER.md"
        text = "memtui assumes so, as the manual doesn't say when"
        reason = Reason("profile", text, evidence="assumed")
        sources = self._read_if_present(
            profile, scope="profile", kind="main", reason=reason, state=State.LOADED
        )
        sources += [source for source in stored.sources if source.kind == "index"]
        sources += entries
        sources += self._load_daily_notes(folder / "memory")
        sources += self._runtime.faults

        memory_files = [stored.index.path, *self.view.walk(stored.path)]
        memory_bytes = sum(self.view.read(path).size for path in memory_files)
        return Plan(
            sources=tuple(sources),
            searched=(profile, stored.index.path, folder / "memory"),
            limits=(Limit("related", related_count, MAX_RELATED, "entries"),),
            switches=_SWITCHES,
            facts={"memory_bytes": f"{memory_bytes:,}"},
            caveat="approximate: Cadau doesn't publish how it scores entries or cuts notes",
        )

    def _explain_absence(self) -> str:
        """Say why there is no agent folder to show."""
        choice = self.choice()
        if choice.values and not choice.current:
            return f"there are several: {', '.join(choice.values)}"
        hint = did_you_mean(choice.current, list(choice.values))
        return (
            f"{self.folder or self._runtime.folder} has no memory: either the agent has saved "
            f"nothing yet, or the backend ran in another folder (see --runtime-dir).{hint}"
        )

    def _read_if_present(
        self, path: Path, scope: str, kind: Kind, reason: Reason, state: State
    ) -> list[Source]:
        """Return a file's one row in this state, or none if it is missing.

        A file that can't be read keeps the state and the reason that say so.
        """
        if not self.view.exists(path):
            return []
        source = read_whole(self.view, path, scope, kind)
        if not source.is_sent:
            return [source]
        return [source._replace(state=state, reason=reason._replace(path=path))]

    def _name_of_note(self, days_ago: int) -> str:
        return f"{self.view.now - timedelta(days=days_ago):%Y-%m-%d}.md"

    def _load_daily_notes(self, folder: Path) -> list[Source]:
        """Load the daily notes, newest first. Only the ends of today's and yesterday's are sent."""
        recent_names = (self._name_of_note(days_ago=0), self._name_of_note(days_ago=1))
        notes = []
        for path in reversed(self.view.children(folder)):
            if path.name in recent_names:
                notes += self._load_recent_note(path)
            elif re.fullmatch(_DAILY_NOTE, path.name):
                reason = Reason("old-note", "older notes are found only by a search")
                notes += self._read_if_present(
                    path, scope="daily", kind="main", reason=reason, state=State.STORED
                )
        return [note._replace(name=note.path.stem) for note in notes]

    def _load_recent_note(self, path: Path) -> list[Source]:
        """Return the one row for a note of which only the end is sent, or none if it is missing."""
        text = f"an excerpt is sent; memtui takes the last {EXCERPT_CHARACTERS:,} characters"
        reason = Reason("recent-note", text, evidence="assumed")
        excerpts = []
        for note in self._read_if_present(
            path, scope="daily", kind="main", reason=reason, state=State.LOADED
        ):
            end = len(note.text)
            excerpts.append(note.with_spans((max(0, end - EXCERPT_CHARACTERS), end)))
        return excerpts

    @cached_property
    def _entries(self) -> EntryFolder | None:
        """The chosen agent's folder of entries with its index, or None while none is chosen."""
        if not self.folder:
            return None
        index = read_whole(self.view, self.folder / INDEX_NAME, scope="lasting", kind="index")
        if not self.view.exists(index.path):
            index = index._replace(state=State.WAITING)
        elif index.is_sent:
            index = index._replace(reason=Reason("always", "each round gets the index", index.path))
        return EntryFolder(self.view, read_header, index, self.folder / "memory" / "entries")

    @cached_property
    def memory(self) -> MemoryStore | None:
        """The store, with the plan's rows, the index's dead lines and the files never sent."""
        if not self.folder or not self._entries:
            return None
        memory_folder = self.folder / "memory"
        dead_lines = [source for source in self._entries.sources if source.kind == "index-line"]
        rows = [*self.plan.sources, *dead_lines, *self._find_unsent_files(memory_folder)]
        return CadauMemory(self._entries, rows, memory_folder / self._name_of_note(days_ago=0))

    def _find_unsent_files(self, memory_folder: Path) -> list[Source]:
        """List the old archive, and the files in which Cadau keeps its own state."""
        archive = memory_folder / "legacy-conversation-log.md"
        reason = Reason("archive", "it is an archive from a migration, and isn't sent")
        rows = self._read_if_present(
            archive, scope="archive", kind="main", reason=reason, state=State.STORED
        )

        for path in self.view.children(memory_folder / ".session-surfaced"):
            purpose = "it names the entries last sent in one conversation"
            rows += self._read_state_file(path, scope="surfaced", purpose=purpose)
        tidying_records = [
            memory_folder / ".maintain" / "log.jsonl",
            self._runtime.folder / ".memory_maintain_status.json",
            self._runtime.folder / ".memory_maintain_history.jsonl",
        ]
        for path in tidying_records:
            rows += self._read_state_file(
                path, scope="tidy", purpose="it records Cadau's own tidying"
            )
        return rows

    def _read_state_file(self, path: Path, scope: str, purpose: str) -> list[Source]:
        reason = Reason("state-file", f"{purpose}; memtui never writes to it")
        return self._read_if_present(path, scope, kind="record", reason=reason, state=State.STORED)
