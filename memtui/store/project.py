"""A project on disk, as the chosen agent reads it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.agents import registry
from memtui.agents.api import Agent
from memtui.agents.detection import find_agents_in_use
from memtui.analysis import Analysis, Touch
from memtui.conversation import Conversation
from memtui.disk.view import DiskView
from memtui.formats.settings import project_file
from memtui.formats.settings.project_file import ProjectFile
from memtui.model import Refused, Source, State
from memtui.store.naming import FileNames
from memtui.text.encoding import decode
from memtui.text.tokens import estimate_tokens
from memtui.text.words import did_you_mean

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.formats.globs.search import PathSearch

DEFAULT_BUDGET = 10_000


class Meter(NamedTuple):
    """The tokens that a conversation has been sent, beside the budget."""

    start: int
    triggered: int
    fixed: int  # The agent's own text around the files.
    budget: int
    is_own_budget: bool  # The user has set it.
    skills: int = 0  # How much of `start` is the list of skills.
    draft: int = 0  # How much of the total is owed to an unsaved draft.

    @property
    def total(self) -> int:
        return self.start + self.triggered + self.fixed


class Project:
    """One view of the disk, with an analysis of it for each agent that is asked for.

    It never changes, so threads can share it.
    """

    def __init__(
        self, view: DiskView, asked: str = "", budget: int = 0, files: "PathSearch | None" = None
    ) -> None:
        self.view = view
        self.environment = view.environment
        self.asked_agent = asked  # The agent that the user chose, if any.
        self.files = files
        self._budget = budget
        self._agents: dict[str, Agent] = {}
        self._analyses: dict[str, Analysis] = {}
        self._started_in: dict[Path, Project] = {}
        self.has_skills = True

    def replace(
        self, view: DiskView | None = None, agent: str = "", files: "PathSearch | None" = None
    ) -> "Project":
        """Return a project like this one, with another view, chosen agent or list of files."""
        other = Project(
            view or self.view, agent or self.asked_agent, self._budget, files or self.files
        )
        if not view:  # An agent answers for a view, so its work needn't be done again.
            other._agents = self._agents
        return other

    def without_skills(self) -> "Project":
        """Return the project with no skill read, which is quicker. `replace` brings them back."""
        other = self.replace()
        other.has_skills = False
        return other

    def started_in(self, folder: Path) -> "Project":
        """Return the project that agents see on the same disk if they start in another folder."""
        if folder == self.view.cwd:
            return self
        if folder not in self._started_in:
            view = self.view.with_drafts({}, self.environment._replace(cwd=folder))
            other = Project(view, self.agent_name, self._budget)
            other.has_skills = self.has_skills
            self._started_in[folder] = other
        return self._started_in[folder]

    def moved_to(self, folder: Path) -> "Project":
        """Return another folder's project, on a fresh view, for the same agent and budget."""
        view = DiskView(self.environment._replace(cwd=folder))
        return Project(view, self.agent_name, self._budget)

    def reread(self) -> "Project":
        """Return the project with a fresh view of the disk."""
        return self.replace(DiskView(self.environment))

    def with_files(self) -> "Project":
        """Return the project with its files listed."""
        if self.files:
            return self
        from memtui.store.file_list import list_project

        return self.replace(files=list_project(self.environment))

    @property
    def depth_notice(self) -> str:
        """A notice that deep files aren't listed, in a folder as wide as the home. Else ""."""
        from memtui.disk.files import WIDE_DEPTH, is_too_wide

        if not is_too_wide(self.environment):
            return ""
        return f"This is no project's folder, so files over {WIDE_DEPTH} folders deep are left out."

    # The team's file.

    @cached_property
    def config(self) -> ProjectFile:
        """The team's file. If it is missing or faulty, the defaults stand, with the error."""
        path = self.view.cwd / project_file.NAME
        if not self.view.exists(path):
            return ProjectFile()
        file = self.view.read(path)
        if file.error or not file.is_whole:
            return ProjectFile(error=file.error or "it is too big to read")
        try:
            text, _ = decode(file.data)
            config = project_file.parse(text)
            _require_known_agents(config)
        except (ValueError, Refused) as error:
            return ProjectFile(error=str(error))
        return config

    @property
    def budget(self) -> int:
        """The token budget: from the command line, else from the team's file, else the default."""
        return self._budget or self.config.budget or DEFAULT_BUDGET

    # The agents, by name.

    @cached_property
    def in_use(self) -> list[str]:
        """The team's agents, or else those that have files here, the likeliest first."""
        if self.config.agents:
            return list(self.config.agents)
        return find_agents_in_use(self.view)

    @property
    def agent_name(self) -> str:
        """The chosen agent."""
        return self.asked_agent or self.detected

    @cached_property
    def detected(self) -> str:
        """The agent to show if none is asked for.

        That is one whose own option was given, else the first in use, else the first of all.
        """
        for name in self.known_agents:
            options = registry.info(name).options
            if any(option.name in self.environment.options for option in options):
                return name
        return self.known_agents[0]

    @property
    def idle_options_notice(self) -> str:
        """A warning for the options that were given, and that the chosen agent lacks. Else ""."""
        info = registry.info(self.agent_name)
        own = {option.name for option in info.options}
        idle = [f"--{name}" for name in self.environment.options if name not in own]
        if not idle:
            return ""
        return f"{' and '.join(idle)} changes nothing that {info.title} loads, and is ignored"

    @property
    def chosen_and_in_use(self) -> list[str]:
        """The chosen agent, then the others in use."""
        return list(dict.fromkeys([self.agent_name, *self.in_use]))

    @property
    def known_agents(self) -> list[str]:
        """Every agent that memtui knows, with those in use first."""
        return list(dict.fromkeys([*self.in_use, *registry.AGENTS]))

    def analysis_of(self, name: str) -> Analysis:
        """Return an agent's analysis, which is made when it is first asked for."""
        if name not in self._analyses:
            if name not in self._agents:
                self._agents[name] = registry.make(name, self.view)
            self._analyses[name] = Analysis(self._agents[name], self.files, self.has_skills)
        return self._analyses[name]

    @property
    def analysis(self) -> Analysis:
        """The chosen agent's analysis."""
        return self.analysis_of(self.agent_name)

    def require_choice(self) -> None:
        """Refuse to go on while the agent has several variants, and none is chosen."""
        choice = self.analysis.choice
        if choice and choice.values and not choice.current:
            names = ", ".join(choice.values)
            raise Refused(f"choose the {choice.label} with --{choice.option}: {names}")

    # What a user types.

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
        if self.analysis.is_mention(touch.path):  # A mention is in the prompt, whatever the tool.
            return touch
        return touch._replace(tool=known_tool)

    def find_source(self, typed: str, sources: Sequence[Source]) -> Source:
        """Find the source that a path, a name or the end of a path stands for."""
        return FileNames(self.analysis, sources).find(typed)

    def find_sources(self, names: Sequence[str], sources: Sequence[Source]) -> list[Source]:
        """Find the source that each path, name or end of a path stands for."""
        file_names = FileNames(self.analysis, sources)
        return [file_names.find(name) for name in names]

    # Costs and findings.

    def meter(self, conversation: Conversation) -> Meter:
        """Count the tokens that a conversation has been sent."""
        triggered = 0
        for source in conversation.sent:
            if source.state is State.TRIGGERED:
                triggered += estimate_tokens(source.text)
        return Meter(
            start=conversation.analysis.start_tokens,
            triggered=triggered,
            fixed=conversation.analysis.fixed_tokens,
            skills=conversation.analysis.skill_tokens,
            budget=self.budget,
            is_own_budget=bool(self._budget or self.config.budget),
        )

    def findings(self, names: list[str]) -> list["Finding"]:
        """Run the checks for these agents.

        The fixes are untried. `changes.fixes.findings_to_offer` gives those to show to a user.
        """
        from memtui.checks.run import run_checks

        others = [self.analysis_of(name) for name in self.in_use if name not in names]
        checked = [self.analysis_of(name) for name in names]
        return run_checks(checked, others, self.config, self.budget)

    def failed_expectations(self) -> list["Finding"]:
        """Return a finding for each of the team's expectations that fails for an agent in use."""
        from memtui.checks.team_file import failed_expectations

        analyses = [self.analysis_of(name) for name in self.chosen_and_in_use]
        return list(failed_expectations(analyses, [], self.config))


def _require_known_agents(config: ProjectFile) -> None:
    """Refuse a team's file that names an agent which memtui doesn't know."""
    for name in config.agents:
        registry.info(name)
    for expectation in config.expectations:
        if expectation.agent:
            registry.info(expectation.agent)
