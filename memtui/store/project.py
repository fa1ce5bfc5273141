"""A project on disk, as the chosen agent reads it."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from memtui import agents
from memtui.agents.reading import Conversation, Reading, Touch
from memtui.disk.view import Place, View
from memtui.formats import project_file
from memtui.formats.encoding import decode
from memtui.formats.project_file import ProjectFile
from memtui.formats.text import did_you_mean
from memtui.formats.tokens import estimate
from memtui.model import Refused, Source, State

if TYPE_CHECKING:
    from memtui.checks.codes import Finding
    from memtui.formats.globs.search import PathSearch

DEFAULT_BUDGET = 10_000


class Meter(NamedTuple):
    start: int
    triggered: int
    fixed: int
    budget: int
    draft: int = 0  # How much of the total is owed to an unsaved draft.

    @property
    def total(self) -> int:
        return self.start + self.triggered + self.fixed


def list_project(place: Place) -> "PathSearch":
    from memtui.disk.files import list_files
    from memtui.formats.globs.search import PathSearch

    return PathSearch(place.cwd, list_files(place))


class Project:
    """It answers for one view of the disk and never changes, so threads can share it."""

    def __init__(
        self, view: View, asked: str = "", budget: int = 0, files: "PathSearch | None" = None
    ) -> None:
        self.view, self.place, self.asked, self.files = view, view.place, asked, files
        self._budget = budget
        self._readings: dict[str, Reading] = {}

    def but(
        self, view: View | None = None, agent: str = "", files: "PathSearch | None" = None
    ) -> "Project":
        return Project(view or self.view, agent or self.asked, self._budget, files or self.files)

    def reread(self) -> "Project":
        return self.but(View(self.place))

    def with_files(self) -> "Project":
        return self if self.files else self.but(files=list_project(self.place))

    @cached_property
    def team(self) -> ProjectFile:
        path = self.view.cwd / project_file.NAME
        if not self.view.exists(path):
            return ProjectFile()
        file = self.view.read(path)
        try:
            if file.error or not file.whole:
                raise ValueError(file.error or "it is too big to read")
            team = project_file.parse(decode(file.data)[0])
            for name in (*team.agents, *(e.agent for e in team.expectations if e.agent)):
                agents.make(name, self.view)
        except (ValueError, Refused) as error:
            return ProjectFile(error=str(error))
        return team

    @property
    def budget(self) -> int:
        return self._budget or self.team.budget or DEFAULT_BUDGET

    def _present(self, name: str) -> bool:
        return agents.make(name, self.view).present()

    @cached_property
    def in_use(self) -> list[str]:
        """The team's agents, else those with files here."""
        return list(self.team.agents or filter(self._present, agents.NAMES))

    @cached_property
    def name(self) -> str:
        """The chosen agent. An option that only one agent has chooses that one."""
        given = self.place.options.keys()
        implied = (n for n in agents.NAMES if given and given & agents.make(n, self.view).options)
        found = chain(implied, self.team.agents, filter(self._present, agents.NAMES), agents.NAMES)
        return self.asked or next(found)

    @property
    def together(self) -> list[str]:
        """The chosen agent, then the others in use."""
        return list(dict.fromkeys([self.name, *self.in_use]))

    @property
    def known(self) -> list[str]:
        return list(dict.fromkeys([*self.in_use, *agents.NAMES]))

    def reading_of(self, name: str) -> Reading:
        if name not in self._readings:
            self._readings[name] = Reading(agents.make(name, self.view), self.files)
        return self._readings[name]

    @property
    def reading(self) -> Reading:
        return self.reading_of(self.name)

    def require_choice(self) -> None:
        choice = self.reading.agent.choice()
        if choice and choice.values and not choice.current:
            names = ", ".join(choice.values)
            raise Refused(f"choose the {choice.label} with --{choice.option}: {names}")

    def touch(self, typed: str, tool: str = "Read") -> Touch:
        tools = {name.lower(): name for name in self.reading.agent.tools}
        if tools and tool.lower() not in tools:
            names = list(tools.values())
            raise Refused(
                f"no tool is called {tool}.{did_you_mean(tool, names)} Known: {', '.join(names)}"
            )
        return Touch(self.view.path(typed), tools.get(tool.lower(), tool))

    def named(self, typed: str, sources: list[Source]) -> Source:
        """The file that a path, a name or the end of a path stands for."""
        view, label = self.view, self.reading.label
        files = {s.path: s for s in reversed(sources) if s.kind != "index-line"}
        path = self.view.path(typed)
        exact = [s for p, s in files.items() if p == path or label(p) == typed]
        exact = exact or [s for p, s in files.items() if view.real(p) == view.real(path)]
        endings = tuple(f"/{typed}{end}" for end in ("", ".md", ".mdc", "/RULE.mdc"))
        found = exact[:1] or [s for p, s in files.items() if p.as_posix().endswith(endings)]
        if len(found) > 1:
            names = ", ".join(sorted(label(source.path) for source in found))
            raise Refused(f"{typed} could be any of: {names}")
        if not found:
            hint = did_you_mean(typed, [p.name for p in files])
            raise Refused(f"{self.reading.agent.title} has no file called {typed}.{hint}")
        return found[0]

    def meter(self, talk: Conversation) -> Meter:
        reading = talk.reading
        triggered = sum(estimate(s.text) for s in talk.sent if s.state is State.TRIGGERED)
        return Meter(reading.start_tokens, triggered, reading.fixed_tokens, self.budget)

    def findings(self, names: list[str]) -> list["Finding"]:
        from memtui.checks.run import findings

        others = [self.reading_of(name) for name in self.in_use if name not in names]
        return findings([self.reading_of(name) for name in names], others, self.team, self.budget)

    def checker(self, names: list[str]) -> Callable[[View], list["Finding"]]:
        return lambda view: self.but(view).findings(names)
