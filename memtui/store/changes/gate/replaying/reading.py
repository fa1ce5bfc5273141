"""All that one agent can be sent, when it is started in one folder on one state of the disk."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Pattern, Source, State, Trigger
from memtui.store.changes.gate.lines import LineCounts, SameLines, count_sent_lines
from memtui.store.changes.gate.replaying.occasions import NEVER, Occasions, OccasionSet

MAX_COPIES = 4  # Further copies of one line aren't told apart.


class Condition(NamedTuple):
    """When a source is sent."""

    trigger: Trigger | None  # None stands for every start.
    unless: tuple[Trigger, ...] = ()  # On these the same file is sent under another name.


_AT_EVERY_START = Condition(trigger=None)


class Delivery:
    """A source that reaches the model, with when it does so and the lines that it brings.

    It is no named tuple, so that it is hashed by identity, and can be part of a cache's key.
    """

    def __init__(self, source: Source, condition: Condition, lines: LineCounts) -> None:
        self.source = source
        self.condition = condition
        self.lines = lines
        # The same for two deliveries that give the model the same, on the same occasions.
        self.key = (source.raw, source.text, source.kept, condition)


Holders = tuple[Delivery, ...]  # The deliveries that have one line, each once for each copy.


class Reading:
    """What one agent reads from one start folder: its rows, looked up by file or by line."""

    def __init__(
        self, analysis: Analysis, nested_folders: Iterable[Path], same_lines: SameLines
    ) -> None:
        """Take the plan's rows, and those of the nested folders that lie below the start folder."""
        self.analysis = analysis
        rows = list(analysis.plan.sources)
        for folder in nested_folders:
            if analysis.view.cwd in folder.parents:
                rows += analysis.nested(folder)
        self.rows = [row for row in rows if not row.is_skill]
        self.skills = [row for row in rows if row.is_skill]
        self._same_lines = same_lines
        self._is_offered: dict[Path, bool] = {}
        self._withheld_by_file: dict[Path, dict[str, Source]] = {}
        self._origins_by_file: dict[Path, dict[str, Source]] = {}

    # What is sent.

    @cached_property
    def deliveries(self) -> list[Delivery]:
        """A delivery for each row that is sent at start-up, or would be once its trigger fires.

        Rows with one identity are one file to the agent, which sends only the first that is due.
        """
        deliveries = []
        sent_at_start = {source.identity for source in self.analysis.at_start if source.identity}
        triggers_by_identity: dict[Path | None, tuple[Trigger, ...]] = {}
        for source in self.rows:
            if not source.text or CODES[source.reason.code].read_only:
                continue
            if source.is_sent:
                deliveries.append(Delivery(source, _AT_EVERY_START, self.lines_of(source)))
            elif source.trigger and source.identity not in sent_at_start:
                trigger = without_line_numbers(source.trigger)
                earlier_triggers = triggers_by_identity.get(source.identity, ())
                condition = Condition(trigger, unless=earlier_triggers)
                deliveries.append(Delivery(source, condition, self.lines_of(source)))
                if source.identity:
                    triggers_by_identity[source.identity] = (*earlier_triggers, trigger)
        return deliveries

    def lines_of(self, source: Source) -> LineCounts:
        """Count the lines that a source gives the model, under their original spelling."""
        return self._same_lines.in_original_spelling(count_sent_lines(source))

    def holders_of(self, line: str) -> Holders:
        """Return the deliveries that have a line, each once for each copy that it has."""
        return self._holders_by_line.get(line, ())

    @cached_property
    def _holders_by_line(self) -> dict[str, Holders]:
        """The deliveries that have each line that is ever sent."""
        all_lines: set[str] = set()
        for delivery in self.deliveries:
            all_lines.update(delivery.lines)
        return self.find_holders(all_lines)

    def find_holders(self, lines: Set[str]) -> dict[str, Holders]:
        """Find the deliveries that have each of these lines. A line that none has is left out."""
        holders_by_line: dict[str, list[Delivery]] = {}
        for delivery in self.deliveries:
            for line in delivery.lines.keys() & lines:
                copy_count = min(delivery.lines[line], MAX_COPIES)
                holders_by_line.setdefault(line, []).extend([delivery] * copy_count)
        return {line: tuple(holders) for line, holders in holders_by_line.items()}

    def when_sent(self, occasions: Occasions, holders: Holders) -> OccasionSet:
        """Return the occasions on which at least one of these deliveries is made."""
        sent = NEVER
        for delivery in holders:
            sent |= self._when_delivered(occasions, delivery)
        return sent

    def occasions_by_copy_count(self, occasions: Occasions, holders: Holders) -> list[OccasionSet]:
        """Return the occasions on which the model has a line at least once, twice, and so on.

        `holders` are the deliveries that have the line. Item n of the result is a bit mask of the
        occasions with more than n copies.
        """
        more_copies_than = [NEVER] * MAX_COPIES
        for delivery in holders:
            delivered = self._when_delivered(occasions, delivery)
            # Where it is delivered, the count goes up by one. The highest count is updated first,
            # so that each step builds on the counts from before this delivery.
            for count in reversed(range(1, MAX_COPIES)):
                more_copies_than[count] |= more_copies_than[count - 1] & delivered
            more_copies_than[0] |= delivered
        return more_copies_than

    def _when_delivered(self, occasions: Occasions, delivery: Delivery) -> OccasionSet:
        """Return the occasions that fire a delivery's trigger, and none of its `unless` ones."""
        dialect = self.analysis.dialect
        delivered = occasions.for_trigger(dialect, delivery.condition.trigger)
        for trigger in delivery.condition.unless:
            delivered &= ~occasions.for_trigger(dialect, trigger)
        return delivered

    def find_skill(self, path: Path) -> Source | None:
        """Return the row for the skill in a file, and one that is offered if there are several."""
        view = self.analysis.view
        rows = [row for row in self.skills if view.real(row.path) == view.real(path)]
        return max(rows, key=lambda row: bool(row.text), default=None)

    def offers_skill(self, path: Path) -> bool:
        """Whether the model is offered the skill in a file from the start."""
        if path not in self._is_offered:
            skill = self.find_skill(path)
            self._is_offered[path] = skill is not None and skill.is_sent
        return self._is_offered[path]

    # Files and their imports.

    def rows_of(self, path: Path) -> Sequence[Source]:
        """Return the rows of one file, under any of its names."""
        return self._rows_by_real_path.get(self.analysis.view.real(path), ())

    @cached_property
    def _rows_by_real_path(self) -> dict[Path, list[Source]]:
        rows_by_path: dict[Path, list[Source]] = {}
        for row in self.rows:
            rows_by_path.setdefault(self.analysis.view.real(row.path), []).append(row)
        return rows_by_path

    def rows_with_imports(self, path: Path) -> Iterator[Source]:
        """Yield the rows of one file, and then of all that it imports, however indirectly."""
        pending = list(self.rows_of(path))
        seen_ids = set()
        while pending:
            row = pending.pop(0)
            if row.id in seen_ids:
                continue
            seen_ids.add(row.id)
            pending += self._imports_by_importer.get(row.path, ())
            yield row

    @cached_property
    def _imports_by_importer(self) -> dict[Path, list[Source]]:
        """The rows that each file imports, less those that the agent skips."""
        imports: dict[Path, list[Source]] = {}
        for row in self.rows:
            if row.importer and row.state is not State.SKIPPED:
                imports.setdefault(row.importer, []).append(row)
        return imports

    def origin_of_line(self, source: Source, line: str) -> Source:
        """Return the row in whose file a line of a source is written: its own, or an import's.

        An agent may expand an import in place, so that its lines seem to be the importer's.
        """
        if "@" not in source.raw:
            return source
        if source.path not in self._origins_by_file:
            rows = list(self.rows_with_imports(source.path))
            # Reversed, so that the first row with a line is the one that counts.
            self._origins_by_file[source.path] = self._index_by_line(reversed(rows))
        origin = self._origins_by_file[source.path].get(line)
        if origin and origin.importer:
            return origin
        return source

    # What isn't sent.

    def withheld_rows_by_line(self, path: Path) -> dict[str, Source]:
        """Map each line of a file to its row, if that is cut or dropped against the user's wish."""
        if path not in self._withheld_by_file:
            rows = [row for row in self.rows_of(path) if is_cut_or_dropped(row)]
            self._withheld_by_file[path] = self._index_by_line(rows)
        return self._withheld_by_file[path]

    @cached_property
    def unsent_rows_by_line(self) -> dict[str, Source]:
        """For each line of any file that is cut or skipped, the row that says why.

        A row that is skipped as a duplicate doesn't count.
        """
        unsent_rows = []
        for row in self.rows:
            if row.state in (State.SKIPPED, State.CUT) and row.reason.code != "duplicate":
                unsent_rows.append(row)
        return self._index_by_line(unsent_rows)

    def _index_by_line(self, rows: Iterable[Source]) -> dict[str, Source]:
        """Map each line in the whole text of these rows to the last row that has it."""
        row_by_line = {}
        for row in rows:
            for line in self._same_lines.count_lines(row.raw):
                row_by_line[line] = row
        return row_by_line


def without_line_numbers(trigger: Trigger) -> Trigger:
    """Return a trigger whose patterns keep only their text, so that it compares by meaning.

    A pattern means the same on whichever line it stands.
    """
    patterns = tuple(Pattern(pattern.text) for pattern in trigger.patterns)
    return trigger._replace(patterns=patterns)


def is_cut_or_dropped(source: Source) -> bool:
    """Whether the agent withholds some of a source, for a cause that the user didn't choose."""
    is_withheld = source.state in (State.SKIPPED, State.CUT)
    return is_withheld and not CODES[source.reason.code].meant
