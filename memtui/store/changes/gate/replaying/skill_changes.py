"""Pair each skill's row before a change with its row afterwards."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.model import Source
from memtui.store.changes.gate.replaying.replay import Replay
from memtui.store.changes.gate.replaying.scenario import Scenario


class SkillChange(NamedTuple):
    """One skill's row before and after a change. None stands for no row."""

    old: Source | None
    new: Source | None

    @property
    def was_offered(self) -> bool:
        return bool(self.old and self.old.text)

    @property
    def is_offered(self) -> bool:
        return bool(self.new and self.new.text)

    @property
    def is_lost(self) -> bool:
        return self.was_offered and not self.is_offered


def find_skill_changes(replay: Replay, scenario: Scenario) -> Iterator[tuple[Source, SkillChange]]:
    """Yield each skill whose row differs, by its latest row, unless a copy only takes its place."""
    offered_before = {(row.name, row.raw) for row in scenario.before.skills if row.text}
    offered_after = {(row.name, row.raw) for row in scenario.after.skills if row.text}
    offered_throughout = offered_before & offered_after
    for row, change in _pair_rows(replay, scenario):
        comes_or_goes = change.was_offered != change.is_offered
        if comes_or_goes and (row.name, row.raw) in offered_throughout:
            continue
        if change.old != change.new:
            yield row, change


def _pair_rows(replay: Replay, scenario: Scenario) -> Iterator[tuple[Source, SkillChange]]:
    """Yield each skill's latest row, and its rows before and after. It is followed as it moves."""
    # By the file that each leads to afterwards. Links can give one file several rows.
    old_rows: dict[Path, list[Source]] = {}
    for row in scenario.before.skills:
        location = replay.before.view.location(row.path)
        real_path = replay.before.view.real(row.path)
        moved_path = replay.moves.get(location) or replay.moves.get(real_path)
        if moved_path:
            real_path = replay.after.view.real(moved_path)
        old_rows.setdefault(real_path, []).append(row)
    for new in scenario.after.skills:
        old = _take_counterpart(old_rows.get(replay.after.view.real(new.path), []), new)
        yield new, SkillChange(old, new)
    for rows in old_rows.values():
        for old in rows:
            yield old, SkillChange(old, None)


def _take_counterpart(old_rows: list[Source], new: Source) -> Source | None:
    """Take out of one file's old rows the one with a new row's path, or else the first."""
    for index, row in enumerate(old_rows):
        if row.path == new.path:
            return old_rows.pop(index)
    return old_rows.pop(0) if old_rows else None
