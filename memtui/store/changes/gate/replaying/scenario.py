"""Compare what one agent is sent before and after a change, line by line."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.model import Source, Trigger
from memtui.store.changes.gate.replaying.occasions import NEVER, Occasions, OccasionSet
from memtui.store.changes.gate.replaying.reading import MAX_COPIES, Delivery, Holders, Reading


class Difference(NamedTuple):
    """One line that the model would get otherwise, and the occasions on which it has that line."""

    line: str
    before: OccasionSet
    after: OccasionSet
    repeated: OccasionSet  # Where it would have more copies than it had, and several.
    old_source: Source | None  # The changed source that had the line, if any.
    new_source: Source | None  # The changed source that would have it, if any.

    @property
    def lost(self) -> OccasionSet:
        """The occasions on which the model had the line, and no longer would."""
        return self.before & ~self.after

    @property
    def gained(self) -> OccasionSet:
        """The occasions on which the model would have the line, and didn't before."""
        return self.after & ~self.before


class _Sending(NamedTuple):
    """The occasions of a `Difference`, which all lines with the same holders share."""

    before: OccasionSet
    after: OccasionSet
    repeated: OccasionSet


class Scenario:
    """One agent, started in one folder, with what it reads before and after the change."""

    def __init__(self, agent: str, folder: Path, before: Reading, after: Reading) -> None:
        self.agent = agent
        self.folder = folder
        self.before = before
        self.after = after
        # A delivery that changes is in both lists: as it was, and as it would be.
        self._removed = _deliveries_only_in(before, after)
        self._added = _deliveries_only_in(after, before)

    @property
    def agent_title(self) -> str:
        return self.before.analysis.info.title

    def changed_triggers(self) -> Iterator[tuple[Analysis, Trigger]]:
        """Yield the trigger of each delivery that comes or goes, with the agent's analysis."""
        for delivery in self._removed + self._added:
            if delivery.condition.trigger:
                yield self.before.analysis, delivery.condition.trigger

    def find_differences(self, occasions: Occasions) -> Iterator[Difference]:
        """Yield each line that would be sent on other occasions, or another number of times."""
        old_sources = _sources_by_line(self._removed)
        new_sources = _sources_by_line(self._added)
        lines = (old_sources | new_sources).keys()
        if not lines:
            return
        old_holders_by_line = self.before.find_holders(lines)
        new_holders_by_line = self.after.find_holders(lines)
        # Most lines of a file have the same holders, so each pair of them is compared only once.
        compared: dict[tuple[Holders, Holders], _Sending | None] = {}
        for line in lines:
            old_holders = old_holders_by_line.get(line, ())
            new_holders = new_holders_by_line.get(line, ())
            pair = (old_holders, new_holders)
            if pair not in compared:
                compared[pair] = self._compare_holders(occasions, old_holders, new_holders)
            sending = compared[pair]
            if sending:
                yield Difference(
                    line,
                    sending.before,
                    sending.after,
                    sending.repeated,
                    old_sources.get(line),
                    new_sources.get(line),
                )

    def _compare_holders(
        self, occasions: Occasions, old_holders: Holders, new_holders: Holders
    ) -> _Sending | None:
        """Return when a line with these holders is sent before and after, or None if alike.

        Only the occasions that can arise from this start folder count.
        """
        old_conditions = [delivery.condition for delivery in old_holders]
        new_conditions = [delivery.condition for delivery in new_holders]
        if old_conditions == new_conditions:
            return None

        # Item n of each is a bit mask of the occasions with more than n copies of the line.
        had_more_than = self.before.occasions_by_copy_count(occasions, old_holders)
        has_more_than = self.after.occasions_by_copy_count(occasions, new_holders)
        gains_a_repeat = NEVER
        loses_a_repeat = NEVER
        for count in range(1, MAX_COPIES):
            gains_a_repeat |= has_more_than[count] & ~had_more_than[count]
            loses_a_repeat |= had_more_than[count] & ~has_more_than[count]

        possible = occasions.for_start_in(self.folder)
        before = had_more_than[0] & possible
        after = has_more_than[0] & possible
        repeated = gains_a_repeat & possible
        keeps_fewer_copies = loses_a_repeat & after
        if before == after and not repeated and not keeps_fewer_copies:
            return None
        return _Sending(before, after, repeated)


def _deliveries_only_in(reading: Reading, other: Reading) -> list[Delivery]:
    """Return the deliveries of `reading` that have no equal in `other`, matched one to one."""
    unmatched_in_other = Counter(delivery.key for delivery in other.deliveries)
    deliveries = []
    for delivery in reading.deliveries:
        if unmatched_in_other[delivery.key]:
            unmatched_in_other[delivery.key] -= 1
        else:
            deliveries.append(delivery)
    return deliveries


def _sources_by_line(deliveries: list[Delivery]) -> dict[str, Source]:
    """Map each line of these deliveries to the source of the last one that has it."""
    sources: dict[str, Source] = {}
    for delivery in deliveries:
        sources.update(dict.fromkeys(delivery.lines, delivery.source))
    return sources
