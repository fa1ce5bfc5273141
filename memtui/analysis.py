"""One agent's plan for one project, and a conversation played over it."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.agents.base import Agent
from memtui.formats.globs.explain import explain, hits
from memtui.formats.tokens import estimate
from memtui.model import Reason, Source, State, Verdict

if TYPE_CHECKING:
    from memtui.formats.globs.search import PathSearch


class Touch(NamedTuple):
    path: Path
    tool: str = "Read"


class Analysis:
    def __init__(self, agent: Agent, files: "PathSearch | None" = None) -> None:
        """Without the project's files, nested memory shows only once a touch reaches it."""
        self.agent, self.view, self.files = agent, agent.view, files
        self.plan = agent.plan
        self.label = lru_cache(4096)(self._label)

    @cached_property
    def sources(self) -> list[Source]:
        folders = self.files.select(self.agent.nested_folders) if self.files else ()
        nested = (self.view.cwd / folder for folder in folders if folder)
        return list(self.with_nested(self.plan.sources, nested).values())

    def with_nested(
        self, sources: Iterable[Source], folders: Iterable[Path]
    ) -> dict[object, Source]:
        rows: dict[object, Source] = {source.id: source for source in sources}
        for folder in folders:
            for source in self.agent.nested(folder):
                if source.id not in rows or (source.trigger and not rows[source.id].sent):
                    rows[source.id] = source
        return rows

    @cached_property
    def at_start(self) -> list[Source]:
        return [source for source in self.plan.sources if source.sent]

    @cached_property
    def everything(self) -> list[Source]:
        """The plan's rows and the stored memories, each once."""
        return list({s.id: s for s in (*self.sources, *self.agent.memories)}.values())

    @cached_property
    def start_tokens(self) -> int:
        loaded = (s for s in self.plan.sources if s.state in (State.LOADED, State.CUT))
        return sum(estimate(source.text) for source in loaded)

    @property
    def fixed_tokens(self) -> int:
        return sum(self.plan.fixed.values())

    @cached_property
    def _places(self) -> list[tuple[Path, str]]:
        places = [(folder, name + "/") for folder, name in self.agent.aliases().items()]
        places.sort(key=lambda place: -len(place[0].parts))
        cwd, home = self.view.cwd, self.view.home
        inside = [(cwd, ""), (home, "~/")]
        return places + (inside[::-1] if cwd in home.parents else inside)

    @cached_property
    def rules_prefix(self) -> tuple[str, ...]:
        """How the labels of the project's own rules start, if the agent has rules."""
        folder = self.agent.rule_folders().get("project")
        return (self.label(folder) + "/",) if folder and self.view.cwd != self.view.home else ()

    def _label(self, path: Path) -> str:
        """A path as people would write it."""
        for folder, prefix in self._places:
            if path.parts[: len(folder.parts)] == folder.parts:
                return prefix + "/".join(path.parts[len(folder.parts) :]) or "."
        return str(path)

    def file_of(self, path: Path, row: Source | None) -> Source:
        """A whole file to show: the given row if it is that, or else the file read afresh."""
        if row and row.path == path and not row.line:
            return row
        whole = (s for s in self.everything if s.path == path and not s.line and s.raw)
        return next(whole, None) or self.agent.opened(path, "", "record")

    def matched(self, source: Source) -> int:
        """The project files that trigger a source, as a set of bits. May raise `TooCostly`."""
        dialect = self.agent.dialect
        if not (self.files and dialect and source.trigger):
            return 0
        return self.files.by_trigger(dialect, source.trigger)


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
        self._sent_by: dict[Path | None, Turn | None] = {
            s.identity: None for s in analysis.at_start
        }
        for touch in touches:
            self._play(touch)

    def _play(self, touch: Touch) -> None:
        agent = self.analysis.agent
        passed_over = agent.passes_over(*touch) if agent.dialect else None
        turn = Turn(touch, passed_over, {}, [])
        self.turns.append(turn)
        for source in () if passed_over else agent.reached(touch.path):
            source = self._instead.get(key := source.id, source)
            if agent.dialect and source.trigger:
                turn.hits[key] = hit = hits(agent.dialect, source.trigger, touch.path)
                if hit and source.identity not in self._sent_by:
                    self._sent_by[source.identity] = turn
                    turn.injected.append(source._replace(state=State.TRIGGERED))

    @cached_property
    def sent(self) -> list[Source]:
        """Everything that the model has by now, in order."""
        return self.analysis.at_start + [source for turn in self.turns for source in turn.injected]

    @cached_property
    def sources(self) -> list[Source]:
        folders = (
            f for turn in self.turns for f in self.analysis.agent.folders_to(turn.touch.path)
        )
        injected = {source.id: source for turn in self.turns for source in turn.injected}
        rows = self.analysis.with_nested(self.analysis.sources, folders)
        return list((rows | self._instead | injected).values())

    def hit(self, source: Source) -> bool | None:
        return self.turns[-1].hits.get(source.id, False)

    def injected_now(self, source: Source) -> bool:
        return bool(self.hit(source)) and self._sent_by.get(source.identity) is self.turns[-1]

    def verdict(self, source: Source) -> Verdict:
        dialect, trigger = self.analysis.agent.dialect, source.trigger
        if not (self.turns and trigger and dialect):
            return Verdict(None if source.state is State.UNKNOWN else False, source.reason)
        turn, label = self.turns[-1], self.analysis.label
        path = turn.touch.path
        if turn.passed_over:
            return Verdict(False, turn.passed_over)
        if source.id not in turn.hits:
            folder = label(trigger.within) + "/" if trigger.within else "the start folder"
            text = f"it is looked at only for files under {folder}"
            return Verdict(False, Reason("outside", text, source.path))
        verdict = Verdict(True, Reason("match", "the path lies below its folder", source.path))
        if trigger.patterns:
            verdict = explain(dialect, trigger, path, source.path)
        if verdict.hit is False and self.analysis.view.kind(path) == "folder":
            text = "the path is a folder, and patterns are tried on files"
            return Verdict(
                False, Reason("is-folder", text, source.path), verdict.pattern, verdict.subject
            )
        if verdict.hit and not self.injected_now(source):
            earlier = self._sent_by[source.identity]
            when = f"for {label(earlier.touch.path)}" if earlier else "at start-up"
            text = f"it matches, but was already sent {when}, and is sent only once"
            return verdict._replace(
                hit=False, reason=verdict.reason._replace(code="already-sent", text=text)
            )
        return verdict
