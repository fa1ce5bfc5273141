"""Play each agent before and after a change, and find the lines that it is sent differently."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.loading.sources import folders_between
from memtui.analysis import Analysis
from memtui.model import Change, Source, Trigger
from memtui.store.changes.gate.lines import SameLines
from memtui.store.changes.gate.occasions import Occasions
from memtui.store.changes.gate.reading import Delivery, Holders, Reading
from memtui.store.changes.gate.subfolders import subfolders
from memtui.store.changes.intent import Intent
from memtui.store.project import Project


class Difference(NamedTuple):
    """The occasions on which the model has one line, before and after."""

    line: str
    before: int
    after: int
    repeated: int  # Those on which it would have one more copy than it had, and several.
    unrepeated: int  # Those on which it would have one copy fewer, and still one.
    old_source: Source | None
    new_source: Source | None

    @property
    def lost(self) -> int:
        return self.before & ~self.after

    @property
    def new(self) -> int:
        return self.after & ~self.before


class _Sent(NamedTuple):
    before: int
    after: int
    repeated: int
    unrepeated: int


class Scene:
    """One agent, started in one folder."""

    def __init__(self, agent: str, folder: Path, before: Reading, after: Reading) -> None:
        self.agent = agent
        self.folder = folder
        self.before = before
        self.after = after
        self.gone = _only_in(before, after)
        self.come = _only_in(after, before)

    @property
    def title(self) -> str:
        return self.before.analysis.info.title

    def changed_triggers(self) -> Iterator[tuple[Analysis, Trigger]]:
        for delivery in (*self.gone, *self.come):
            if delivery.when.trigger:
                yield self.before.analysis, delivery.when.trigger

    def differences(self, occasions: Occasions) -> Iterator[Difference]:
        old_sources = _sources_by_line(self.gone)
        new_sources = _sources_by_line(self.come)
        lines = (old_sources | new_sources).keys()
        if not lines:
            return
        old_holders = self.before.holders_among(lines)
        new_holders = self.after.holders_among(lines)
        reachable = occasions.within(self.folder)
        known: dict[tuple[Holders, Holders], _Sent | None] = {}  # Most lines of a file fare alike.
        for line in lines:
            holders = (old_holders.get(line, ()), new_holders.get(line, ()))
            if holders not in known:
                known[holders] = self._compare(occasions, reachable, *holders)
            sent = known[holders]
            if sent:
                yield Difference(line, *sent, old_sources.get(line), new_sources.get(line))

    def _compare(
        self, occasions: Occasions, reachable: int, old: Holders, new: Holders
    ) -> _Sent | None:
        """How a line with these holders is sent before and after. None if that is the same."""
        if [delivery.when for delivery in old] == [delivery.when for delivery in new]:
            return None
        before = self.before.copies(occasions, old)
        after = self.after.copies(occasions, new)
        repeated = 0
        unrepeated = 0
        for had, has in zip(before[1:], after[1:], strict=True):
            repeated |= has & ~had
            unrepeated |= had & ~has & after[0]
        sent = _Sent(*(each & reachable for each in (before[0], after[0], repeated, unrepeated)))
        if sent.before == sent.after and not (sent.repeated or sent.unrepeated):
            return None
        return sent


def _only_in(reading: Reading, other: Reading) -> list[Delivery]:
    unmatched = Counter(delivery.key for delivery in other.deliveries)
    found = []
    for delivery in reading.deliveries:
        unmatched[delivery.key] -= 1
        if unmatched[delivery.key] < 0:
            found.append(delivery)
    return found


def _sources_by_line(deliveries: list[Delivery]) -> dict[str, Source]:
    found: dict[str, Source] = {}
    for delivery in deliveries:
        found.update(dict.fromkeys(delivery.lines, delivery.source))
    return found


class Replay:
    def __init__(
        self, before: Project, intent: Intent, change: Change, same_lines: SameLines
    ) -> None:
        self.before = before
        self.after = before.replace(before.view.under(change.after), before.name)
        self.change = change
        self.same_lines = same_lines
        self.edited = set(change.paths)
        self.moves = change.moves
        aimed_at = [aim.agent for aim in intent.aims]
        self.agents = list(dict.fromkeys([*before.together, *aimed_at, *self.after.in_use]))
        self._differences: dict[Scene, list[Difference]] = {}

    @cached_property
    def from_top(self) -> dict[str, Scene]:
        """For each agent, its start in the project's own folder."""
        return {agent: self._scene(agent, self.before.view.cwd) for agent in self.agents}

    @cached_property
    def from_subfolders(self) -> list[Scene]:
        if not self.change.edits:
            return []
        cwd = self.before.view.cwd
        triggered = []
        for scene in self.from_top.values():
            for analysis, trigger in scene.changed_triggers():
                matching = self.occasions.of(analysis.dialect, trigger)
                matching &= self.occasions.in_subfolders
                triggered.append(cwd / self.occasions.first_path(matching))
        folders = subfolders(self.before, [*self.change.paths, *triggered])
        return [self._scene(agent, folder) for folder in folders for agent in self.agents]

    @cached_property
    def bystanders(self) -> list[Scene]:
        """Agents that leave no trace here may still read a file at the top, such as AGENTS.md."""
        cwd = self.before.view.cwd
        if not any(blob.absent and path.parent == cwd for path, blob in self.change.after.items()):
            return []
        others = [agent for agent in self.before.known if agent not in self.agents]
        return [self._scene(agent, cwd) for agent in others]

    @cached_property
    def occasions(self) -> Occasions:
        triggers = [each for scene in self.from_top.values() for each in scene.changed_triggers()]
        return Occasions(self.before, triggers)

    def differences(self, scene: Scene) -> list[Difference]:
        if scene not in self._differences:
            self._differences[scene] = list(scene.differences(self.occasions))
        return self._differences[scene]

    def _scene(self, agent: str, folder: Path) -> Scene:
        nested = []
        if agent in self.agents:
            nested = [*self.before.analysis_of(agent).nested_folders, *self._edited_folders]
        readings = [
            Reading(
                project.started_in(folder).analysis_of(agent),
                dict.fromkeys(nested),
                self.same_lines,
            )
            for project in (self.before, self.after)
        ]
        return Scene(agent, folder, *readings)

    @cached_property
    def _edited_folders(self) -> list[Path]:
        """The project's file list doesn't have new files yet, nor ones that git ignores."""
        cwd = self.before.view.cwd
        one_in_each = {path.parent: path for path in self.change.paths}.values()
        folders = (folder for path in one_in_each for folder in folders_between(path, cwd))
        return [f for f in folders if not any(n[0] == "." for n in f.relative_to(cwd).parts)]

    def label(self, path: Path) -> str:
        return self.before.analysis.label(path)
