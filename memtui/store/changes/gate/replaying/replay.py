"""Play each agent before and after a change, from the project's top and from some subfolders."""

from functools import cached_property
from pathlib import Path

from memtui.agents.kit.loading.sources import folders_between
from memtui.analysis import Analysis
from memtui.model import Change, Trigger
from memtui.store.changes.gate.lines import SameLines
from memtui.store.changes.gate.replaying.occasions import Occasions
from memtui.store.changes.gate.replaying.reading import Reading
from memtui.store.changes.gate.replaying.scenario import Difference, Scenario
from memtui.store.changes.gate.replaying.subfolders import choose_subfolders
from memtui.store.changes.intent import Intent
from memtui.store.project import Project


class Replay:
    """The project before and after a change, and the scenarios in which the two are compared.

    A scenario is one agent, started in one folder. Each is worked out when it is first asked for.
    """

    def __init__(
        self, before: Project, intent: Intent, change: Change, same_lines: SameLines
    ) -> None:
        self.before = before
        self.after = before.replace(before.view.with_drafts(change.after), before.agent_name)
        self.change = change
        self.same_lines = same_lines
        self.edited_paths = set(change.paths)
        self.moves = change.moves
        aimed_at = [aim.agent for aim in intent.aims]
        # Those in use before or after the change, and those that it is meant for.
        self.agents = list(
            dict.fromkeys([*before.chosen_and_in_use, *aimed_at, *self.after.in_use])
        )
        self._makes_a_skill = any(aim.mode == "skill" for aim in intent.aims)
        self._differences: dict[Scenario, list[Difference]] = {}

    @cached_property
    def top_scenarios(self) -> dict[str, Scenario]:
        """The scenario in which each agent is started in the project's own folder, by its name."""
        cwd = self.before.view.cwd
        return {agent: self._make_scenario(agent, cwd) for agent in self.agents}

    @property
    def chosen_scenario(self) -> Scenario:
        """The scenario in which the user's chosen agent is started in the project's own folder."""
        return self.top_scenarios[self.before.agent_name]

    @cached_property
    def subfolder_scenarios(self) -> list[Scenario]:
        """A scenario for each agent in each of a few subfolders.

        Some of those hold an edited file, or a path that would fire a changed source's trigger.
        """
        if not self.change.edits:
            return []
        concerned_paths = list(self.change.paths)
        for analysis, trigger in self._changed_triggers():
            matching = self.occasions.for_trigger(analysis.dialect, trigger)
            example = self.occasions.first_path(matching & self.occasions.in_subfolders)
            concerned_paths.append(self.before.view.cwd / example)
        scenarios = []
        for folder in choose_subfolders(self.before, concerned_paths):
            for agent in self.agents:
                scenarios.append(self._make_scenario(agent, folder))
        return scenarios

    @cached_property
    def unused_agent_scenarios(self) -> list[Scenario]:
        """A scenario for each agent that isn't in use, if a file in the top folder would be gone.

        An agent that leaves no trace here may still read such a file, as it may AGENTS.md.
        """
        cwd = self.before.view.cwd
        if not any(path.parent == cwd for path in self.removed_paths):
            return []
        unused_agents = [agent for agent in self.before.known_agents if agent not in self.agents]
        return [self._make_scenario(agent, cwd) for agent in unused_agents]

    @cached_property
    def removed_paths(self) -> set[Path]:
        """The paths at which nothing would be left, because a file is deleted or moved."""
        return {path for path, blob in self.change.after.items() if blob.is_absent}

    @cached_property
    def occasions(self) -> Occasions:
        """The project's occasions, with made-up paths for the triggers of the changed sources."""
        return Occasions(self.before, self._changed_triggers())

    def _changed_triggers(self) -> list[tuple[Analysis, Trigger]]:
        """List the triggers of all sources that change, for each agent started at the top."""
        triggers: list[tuple[Analysis, Trigger]] = []
        for scenario in self.top_scenarios.values():
            triggers += scenario.changed_triggers()
        return triggers

    def differences(self, scenario: Scenario) -> list[Difference]:
        """Return the lines that would be sent differently in a scenario. The answer is cached."""
        if scenario not in self._differences:
            self._differences[scenario] = list(scenario.find_differences(self.occasions))
        return self._differences[scenario]

    def _make_scenario(self, agent: str, folder: Path) -> Scenario:
        """Start an agent in a folder, on the disk as it is and on the disk as it would be.

        Nested files are read only for an agent that is in use, or that the change is meant for.
        """
        nested_folders = []
        if agent in self.agents:
            listed_folders = self.before.analysis_of(agent).nested_folders
            nested_folders = list(dict.fromkeys(listed_folders + self._edited_folders))
        old_analysis = self._start_in(self.before, folder).analysis_of(agent)
        before = Reading(old_analysis, nested_folders, self.same_lines)
        new_analysis = self._start_in(self.after, folder).analysis_of(agent)
        after = Reading(new_analysis, nested_folders, self.same_lines)
        return Scenario(agent, folder, before, after)

    def _start_in(self, project: Project, folder: Path) -> Project:
        """Start a project's agents in a folder. In a subfolder, skills are read only if need be."""
        started = project.started_in(folder)
        if started is project or self._makes_a_skill:
            return started
        return started.without_skills()

    @cached_property
    def _edited_folders(self) -> list[Path]:
        """The subfolders on the way to each edited file, less hidden ones.

        They may have nested files that the project's file list lacks: new ones, or ignored ones.
        """
        cwd = self.before.view.cwd
        one_path_by_folder = {path.parent: path for path in self.change.paths}
        folders = []
        for path in one_path_by_folder.values():
            for folder in folders_between(path, cwd):
                names = folder.relative_to(cwd).parts
                if not any(name.startswith(".") for name in names):
                    folders.append(folder)
        return folders

    def label(self, path: Path) -> str:
        """Return a path as people would write it."""
        return self.before.analysis.label(path)
