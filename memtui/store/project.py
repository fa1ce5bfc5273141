"""A project on disk, as the chosen agent reads it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.agents import registry
from memtui.agents.api import Agent
from memtui.analysis import Analysis, Conversation, Touch
from memtui.disk.view import DiskView, Environment
from memtui.formats.settings import project_file
from memtui.formats.settings.project_file import ProjectFile
from memtui.model import Refused, Source, State
from memtui.store.naming import FileNames
from memtui.text.encoding import decode
from memtui.text.tokens import estimate
from memtui.text.words import did_you_mean

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.formats.globs.search import PathSearch

DEFAULT_BUDGET = 10_000


class Meter(NamedTuple):
    start: int
    triggered: int
    fixed: int
    budget: int
    is_own_budget: bool  # The user has set it.
    draft: int = 0  # How much of the total is owed to an unsaved draft.

    @property
    def total(self) -> int:
        return self.start + self.triggered + self.fixed


def list_project(environment: Environment) -> "PathSearch":
    from memtui.disk.files import list_files
    from memtui.formats.globs.search import PathSearch

    return PathSearch(environment.cwd, list_files(environment))


class Project:
    """It answers for one view of the disk and never changes, so threads can share it."""

    def __init__(
        self, view: DiskView, asked: str = "", budget: int = 0, files: "PathSearch | None" = None
    ) -> None:
        self.view, self.environment, self.asked, self.files = view, view.environment, asked, files
        self._budget = budget
        self._agents: dict[str, Agent] = {}
        self._analyses: dict[str, Analysis] = {}
        self._started_in: dict[Path, Project] = {}

    def replace(
        self, view: DiskView | None = None, agent: str = "", files: "PathSearch | None" = None
    ) -> "Project":
        other = Project(view or self.view, agent or self.asked, self._budget, files or self.files)
        if not view:  # An agent answers for a view, so its work needn't be done again.
            other._agents = self._agents
        return other

    def started_in(self, folder: Path) -> "Project":
        """The same disk, for agents that are started in another folder."""
        if folder == self.view.cwd:
            return self
        if folder not in self._started_in:
            view = self.view.under({}, self.environment._replace(cwd=folder))
            self._started_in[folder] = Project(view, self.name, self._budget)
        return self._started_in[folder]

    def reread(self) -> "Project":
        return self.replace(DiskView(self.environment))

    @property
    def left_out(self) -> str:
        from memtui.disk.files import WIDE_DEPTH, is_too_wide

        said = f"This is no project's folder, so files over {WIDE_DEPTH} folders deep are left out."
        return said if is_too_wide(self.environment) else ""

    def with_files(self) -> "Project":
        return self if self.files else self.replace(files=list_project(self.environment))

    @cached_property
    def config(self) -> ProjectFile:
        path = self.view.cwd / project_file.NAME
        if not self.view.exists(path):
            return ProjectFile()
        file = self.view.read(path)
        try:
            if file.error or not file.whole:
                raise ValueError(file.error or "it is too big to read")
            config = project_file.parse(decode(file.data)[0])
            for name in (*config.agents, *(e.agent for e in config.expectations if e.agent)):
                registry.info(name)
        except (ValueError, Refused) as error:
            return ProjectFile(error=str(error))
        return config

    @property
    def budget(self) -> int:
        return self._budget or self.config.budget or DEFAULT_BUDGET

    def _present(self, name: str) -> bool:
        return registry.is_present(name, self.view)

    @cached_property
    def in_use(self) -> list[str]:
        """The team's agents, else those with files here."""
        return list(self.config.agents or filter(self._present, registry.AGENTS))

    @property
    def name(self) -> str:
        return self.asked or self.detected

    @cached_property
    def detected(self) -> str:
        """The agent to show if none is asked for. An option that only one has chooses that one."""
        given = self.environment.options.keys()
        known = registry.AGENTS.values()
        implied = (info.name for info in known if given & {option.name for option in info.options})
        found = chain(
            implied, self.config.agents, filter(self._present, registry.AGENTS), registry.AGENTS
        )
        return next(found)

    @property
    def together(self) -> list[str]:
        """The chosen agent, then the others in use."""
        return list(dict.fromkeys([self.name, *self.in_use]))

    @property
    def known(self) -> list[str]:
        return list(dict.fromkeys([*self.in_use, *registry.AGENTS]))

    def analysis_of(self, name: str) -> Analysis:
        if name not in self._analyses:
            if name not in self._agents:
                self._agents[name] = registry.make(name, self.view)
            self._analyses[name] = Analysis(self._agents[name], self.files)
        return self._analyses[name]

    @property
    def analysis(self) -> Analysis:
        return self.analysis_of(self.name)

    def require_choice(self) -> None:
        choice = self.analysis.choice
        if choice and choice.values and not choice.current:
            names = ", ".join(choice.values)
            raise Refused(f"choose the {choice.label} with --{choice.option}: {names}")

    def touch(self, typed: str, tool: str = "") -> Touch:
        """Return a touch of a typed path by the named tool, or else by the agent's usual one."""
        touch = self.analysis.touch(self.view.path(typed))
        if not tool:
            return touch
        touches = self.analysis.touches
        if not touches:
            return touch._replace(tool=tool)
        known_tool = touches.tool_named(tool)
        if not known_tool:
            names = touches.tool_names()
            hint = did_you_mean(tool, names)
            raise Refused(f"no tool is called {tool}.{hint} Known: {', '.join(names)}")
        return touch._replace(tool=known_tool)

    def named(self, typed: str, sources: Sequence[Source]) -> Source:
        """The file that a path, a name or the end of a path stands for."""
        return self.each_named([typed], sources)[0]

    def each_named(self, names: Sequence[str], sources: Sequence[Source]) -> list[Source]:
        known = FileNames(self.analysis, sources)
        return [known.find(name) for name in names]

    def meter(self, conversation: Conversation) -> Meter:
        analysis = conversation.analysis
        triggered = sum(estimate(s.text) for s in conversation.sent if s.state is State.TRIGGERED)
        is_own = bool(self._budget or self.config.budget)
        return Meter(analysis.start_tokens, triggered, analysis.fixed_tokens, self.budget, is_own)

    def findings(self, names: list[str]) -> list["Finding"]:
        """Their fixes are untried. `changes.fixes.offered` gives those to show to a user."""
        from memtui.checks.run import findings

        others = [self.analysis_of(name) for name in self.in_use if name not in names]
        return findings(
            [self.analysis_of(name) for name in names], others, self.config, self.budget
        )

    def failed_expectations(self) -> list["Finding"]:
        from memtui.checks.run import failed_expectations

        analyses = [self.analysis_of(name) for name in self.together]
        return list(failed_expectations(analyses, [], self.config))
