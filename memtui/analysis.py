"""One agent's plan for one project, and a conversation played over it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.agents.api import Agent, Index
from memtui.agents.kit.loading.sources import folders_between, read_source, skipped_sources
from memtui.agents.registry import AGENTS
from memtui.formats.frontmatter import flat_header
from memtui.formats.frontmatter.header import Header, body_start
from memtui.formats.globs.explain import explain, hits
from memtui.model import Reason, Source, State, Trigger, Verdict
from memtui.text.lines import BOM
from memtui.text.tokens import estimate

if TYPE_CHECKING:
    from memtui.formats.globs.search import PathSearch


class Touch(NamedTuple):
    path: Path
    tool: str


def _by_id(sources: Iterable[Source]) -> dict[object, Source]:
    return {source.id: source for source in sources}


class Analysis:
    def __init__(self, agent: Agent, files: "PathSearch | None" = None) -> None:
        """Without the project's files, nested memory shows only once a touch reaches it."""
        self.agent, self.view, self.files = agent, agent.view, files
        self.plan, self.info = agent.plan, agent.info
        self.dialect = agent.rules.dialect if agent.rules else None
        self._labels: dict[str, str] = {}

    @property
    def version(self) -> str:
        choice = self.agent.choice()
        return choice.current if choice and choice.is_version else self.info.version

    @property
    def full_title(self) -> str:
        return f"{self.info.title} {self.version}".strip()

    @property
    def pattern_base(self) -> Path:
        return (self.agent.rules and self.agent.rules.base) or self.view.cwd

    @property
    def memories(self) -> Sequence[Source]:
        return self.agent.memory.sources if self.agent.memory else ()

    @property
    def indexes(self) -> Sequence[Index]:
        return self.agent.memory.indexes if self.agent.memory else ()

    @cached_property
    def mentions(self) -> list[str]:
        """What can be typed instead of a path."""
        triggers = (source.trigger for source in self.plan.sources)
        return [f"@{trigger.mention}" for trigger in triggers if trigger and trigger.mention]

    def is_memory_path(self, path: Path) -> bool:
        """Whether a path lies where the agent keeps what it remembers. No memory is read."""
        memory = self.agent.memory
        if not memory:
            return False
        places = [*memory.places, *(index.index.path for index in memory.indexes)]
        return any(path.is_relative_to(self.view.real(place)) for place in places)

    def header(self, text: str) -> Header | None:
        return self.agent.rules.header(text) if self.agent.rules else flat_header.read(text)

    def body(self, text: str) -> str:
        """What follows the frontmatter."""
        text = text.removeprefix(BOM)
        return text[body_start(text, self.header(text)) :]

    def touch(self, path: Path) -> Touch:
        """A touch by the agent's usual tool."""
        return Touch(path, next(iter(self.agent.touches.tools)) if self.agent.touches else "Read")

    @cached_property
    def sources(self) -> list[Source]:
        rows = _by_id(self.plan.sources)
        self._add_nested(rows, self.nested_folders)
        own = list(rows.values())
        return own + self._for_other_agents(own)

    @cached_property
    def _sources_by_id(self) -> dict[object, Source]:
        return _by_id(self.sources)

    @cached_property
    def nested_folders(self) -> list[Path]:
        """The folders below the start folder that have memory files of their own."""
        return [self.view.cwd / name for name in self._nested_folder_names() if name]

    def _nested_folder_names(self) -> list[str]:
        touches, names = self.agent.touches, {*self.agent.start_only}

        def holding_one(folders: Iterable[tuple[str, list[str]]]) -> Iterable[str]:
            return (folder for folder, held in folders if not names.isdisjoint(held))

        if self.files and touches:
            return self.files.select(touches.nested_folders, touches.names)
        return self.files.select(holding_one, self.info.name) if self.files and names else []

    def nested(self, folder: Path) -> Sequence[Source]:
        """The rows for the memory files of one folder below the start folder."""
        if self.agent.touches:
            return self.agent.touches.nested(folder)
        text = f"it loads only when {self.info.title} is started in its folder, or below it"
        paths = (folder / name for name in self.agent.start_only)
        return skipped_sources(self.view, paths, "nested", "main", Reason("below-start", text))

    def _for_other_agents(self, rows: list[Source]) -> list[Source]:
        view, found = self.view, []
        for other in AGENTS.values():
            reason = Reason(
                "other-agent", f"it is {other.title}'s, and {self.info.title} doesn't read it"
            )
            paths = (view.cwd / name for name in other.mains if other is not self.info)
            found += skipped_sources(view, paths, "project", "record", reason)
        seen = {view.real(row.path) for row in rows if row.kind != "rule"} if found else set()
        return [row for row in found if view.real(row.path) not in seen]

    def with_nested(self, folders: Iterable[Path]) -> dict[object, Source]:
        """The sources by their ids, with the nested files of these folders too."""
        rows = self._sources_by_id.copy()
        self._add_nested(rows, folders)
        return rows

    def _add_nested(self, rows: dict[object, Source], folders: Iterable[Path]) -> None:
        for folder in folders:
            for source in self.nested(folder):
                if source.id not in rows or (source.trigger and not rows[source.id].sent):
                    rows[source.id] = source

    @cached_property
    def at_start(self) -> list[Source]:
        return [source for source in self.plan.sources if source.sent]

    @cached_property
    def everything(self) -> list[Source]:
        """The plan's rows and the stored memories, each once."""
        return list({s.id: s for s in (*self.sources, *self.memories)}.values())

    @cached_property
    def start_tokens(self) -> int:
        loaded = (s for s in self.plan.sources if s.state in (State.LOADED, State.CUT))
        return sum(estimate(source.text) for source in loaded)

    @property
    def fixed_tokens(self) -> int:
        return sum(self.plan.fixed.values())

    @property
    def start_cost(self) -> int:
        """The tokens of every start: the files, and the agent's own text around them."""
        return self.start_tokens + self.fixed_tokens

    @cached_property
    def _aliased_folders(self) -> list[Path]:
        """The innermost first."""
        return sorted(self.plan.aliases, key=lambda folder: -len(folder.parts))

    def alias_for(self, path: Path) -> str:
        """What the agent's own folder that holds a path is called, such as "auto memory"."""
        for folder in self._aliased_folders:
            if path.parts[: len(folder.parts)] == folder.parts:
                return self.plan.aliases[folder]
        return ""

    def full_label(self, path: Path, line: int = 0) -> str:
        """A label that says where the file is, as in `MEMORY.md:3 (auto memory)`."""
        label = self.label(path)
        alias = self.alias_for(path)
        if line:
            label += f":{line}"
        if alias and path not in self.plan.aliases:
            label += f" ({alias})"
        return label

    @cached_property
    def _places(self) -> list[tuple[Path, str]]:
        places = [(folder, "") for folder in self._aliased_folders]
        cwd, home = self.view.cwd, self.view.home
        inside = [(cwd, ""), (home, "~/")]
        return places + (inside[::-1] if cwd in home.parents else inside)

    def label(self, path: Path) -> str:
        """A path as people would write it."""
        if (spelling := str(path)) not in self._labels:
            self._labels[spelling] = self._label(path)
        return self._labels[spelling]

    def _label(self, path: Path) -> str:
        if path in self.plan.aliases:
            return self.plan.aliases[path]
        for folder, prefix in self._places:
            if path.parts[: len(folder.parts)] == folder.parts:
                return prefix + "/".join(path.parts[len(folder.parts) :]) or "."
        return str(path)

    def name_of(self, path: Path) -> str:
        """A rule by its name within its folder, and any other file by its label."""
        label, rules = self.label(path), self.agent.rules
        for folder in self._rule_folders:
            if rules and label.startswith(folder):
                return label.removeprefix(folder).removesuffix(rules.endings[0])
        return label

    def rule_name(self, path: Path) -> str:
        """The same for a rule's copies in other agents' folders. Empty outside its own folders."""
        label = self.label(path)
        name = next((label.removeprefix(f) for f in self._rule_folders if label.startswith(f)), "")
        return self.agent.rules.stem(name) if self.agent.rules else ""

    @cached_property
    def _rule_folders(self) -> list[str]:
        folders = self.agent.rules.folders.values() if self.agent.rules else ()
        return [self.label(folder) + "/" for folder in folders]

    def file_of(self, path: Path, row: Source | None) -> Source:
        """A whole file to show: the given row if it is that, or else the file read afresh."""
        if row and row.path == path and not row.line:
            return row
        whole = (s for s in self.everything if s.path == path and not s.line and s.raw)
        return next(whole, None) or read_source(self.view, path, "", "record")

    def matched(self, source: Source) -> int:
        """The project files that trigger a source, as a set of bits. May raise `TooCostly`."""
        trigger = source.trigger
        return (
            self.files.by_trigger(self.dialect, trigger)
            if self.files and trigger and not trigger.mention
            else 0
        )


class Turn(NamedTuple):
    touch: Touch
    passed_over: Reason | None
    hits: dict[object, bool | None]  # By the id of each source that the touch reached.
    injected: list[Source]


class Conversation:
    """Touches in turn. Verdicts are about the last one."""

    def __init__(
        self, analysis: Analysis, touches: Sequence[Touch] = (), instead: Source | None = None
    ) -> None:
        """`instead` takes the place of the row with its id."""
        self.analysis = analysis
        self._instead: dict[object, Source] = {instead.id: instead} if instead else {}
        self.turns: list[Turn] = []
        self._verdicts: dict[object, Verdict] = {}
        self._sent_by: dict[Path | None, Turn | None] = {
            s.identity: None for s in analysis.at_start
        }
        for touch in touches:
            self._play(touch)

    def _play(self, touch: Touch) -> None:
        touches = self.analysis.agent.touches
        turn = Turn(touch, touches.passes_over(*touch) if touches else None, {}, [])
        earlier = [past.touch.path for past in self.turns if not past.passed_over]
        self.turns.append(turn)
        if not touches or turn.passed_over:
            return
        for source in (*touches.remembered(earlier), *touches.reached(touch.path)):
            key = source.id
            source = self._instead.get(key, source)
            if source.trigger:
                hit = self._hits(source.trigger, touch.path)
                turn.hits[key] = hit
                if hit and source.identity not in self._sent_by:
                    self._sent_by[source.identity] = turn
                    turn.injected.append(source._replace(state=State.TRIGGERED))
        turn.injected[:] = touches.delivered(touch.path, turn.injected)

    def _hits(self, trigger: Trigger, path: Path) -> bool | None:
        if trigger.mention:
            return path.name == f"@{trigger.mention}" or (None if trigger.by_model else False)
        return hits(self.analysis.dialect, trigger, self._as_matched(trigger, path))

    def _as_matched(self, trigger: Trigger, path: Path) -> Path:
        touches = self.analysis.agent.touches
        return touches.as_matched(path, trigger.base) if touches else path

    @cached_property
    def sent(self) -> list[Source]:
        """Everything that the model has by now, in order."""
        return self.analysis.at_start + [source for turn in self.turns for source in turn.injected]

    @cached_property
    def sources(self) -> list[Source]:
        cwd = self.analysis.view.cwd
        folders = (f for turn in self.turns for f in folders_between(turn.touch.path, cwd))
        injected = {source.id: source for turn in self.turns for source in turn.injected}
        rows = self.analysis.with_nested(folders)
        return list((rows | self._instead | injected).values())

    def hit(self, source: Source) -> bool | None:
        return self.turns[-1].hits.get(source.id, False)

    def injected_now(self, source: Source) -> bool:
        return bool(self.hit(source)) and self._sent_by.get(source.identity) is self.turns[-1]

    def verdict(self, source: Source) -> Verdict:
        if (key := (source.id, source.trigger)) not in self._verdicts:
            self._verdicts[key] = self._judge(source)
        return self._verdicts[key]

    def is_for_another_folder(self, source: Source) -> bool:
        """Whether it is a nested file that the last path doesn't pass, and so no miss."""
        folder = source.trigger and source.trigger.within
        if not folder:
            return False
        turn = self.turns[-1]
        return source.id not in turn.hits and not turn.touch.path.is_relative_to(folder)

    @cached_property
    def misses(self) -> list[Source]:
        """What waits for a path, and the last one didn't trigger."""
        waiting = [source for source in self.sources if source.state is State.WAITING]
        return [source for source in waiting if not self.is_for_another_folder(source)]

    @cached_property
    def _touches_a_folder(self) -> bool:
        return self.analysis.view.kind(self.turns[-1].touch.path) == "folder"

    def nearest_first(self, misses: Iterable[Source]) -> list[Source]:
        return sorted(misses, key=lambda source: self.verdict(source).closeness, reverse=True)

    def _judge(self, source: Source) -> Verdict:
        dialect, trigger = self.analysis.dialect, source.trigger
        if not (self.turns and trigger):
            return Verdict(None if source.state is State.UNKNOWN else False, source.reason)
        turn, label = self.turns[-1], self.analysis.label
        path = turn.touch.path
        if turn.passed_over:
            return Verdict(False, turn.passed_over)
        if source.id not in turn.hits:
            folder = label(trigger.within) + "/" if trigger.within else "the start folder"
            text = f"it is looked at only for files under {folder}"
            return Verdict(False, Reason("outside", text, source.path))
        if source.reason.code == "result-cut" and self.injected_now(source):
            return Verdict(bool(source.text), source.reason)
        verdict = Verdict(True, Reason("match", "the path lies below its folder", source.path))
        if trigger.mention:
            named = Reason("match", f"the prompt has @{trigger.mention}", source.path)
            verdict = Verdict(hit := turn.hits[source.id], named if hit else source.reason)
        elif trigger.patterns and dialect:
            matched = self._as_matched(trigger, path)
            verdict = explain(dialect, trigger, matched, source.path, self.analysis.view.exists)
        if verdict.hit is False and self._touches_a_folder:
            text = "the path is a folder, and patterns are tried on files"
            return Verdict(
                False, Reason("is-folder", text, source.path), verdict.pattern, verdict.subject
            )
        if verdict.hit and source.identity in self._sent_by and not self.injected_now(source):
            earlier = self._sent_by[source.identity]
            when = f"for {label(earlier.touch.path)}" if earlier else "at start-up"
            once = touches.once if (touches := self.analysis.agent.touches) else ""
            text = f"it matches, but was already sent {when}, and {once}"
            return verdict._replace(
                hit=False, reason=verdict.reason._replace(code="already-sent", text=text)
            )
        return verdict
