"""All that one agent can be sent, when it is started in one folder on one state of the disk."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.codes import CODES
from memtui.model import Pattern, Source, State, Trigger
from memtui.store.changes.gate.lines import Lines, SameLines, sent_lines
from memtui.store.changes.gate.occasions import Occasions

MAX_COPIES = 4  # Further copies of one line aren't told apart.


class When(NamedTuple):
    trigger: Trigger | None  # None stands for every start.
    unless: tuple[Trigger, ...] = ()  # On these the same file is sent under another name.


class Delivery:
    """A source that reaches the model, at start-up or later."""

    def __init__(self, source: Source, when: When, lines: Lines) -> None:
        self.source = source
        self.when = when
        self.lines = lines
        # The same for two deliveries that give the model the same, on the same occasions.
        self.key = (source.raw, source.text, source.kept, when)


Holders = tuple[Delivery, ...]  # Those that have a line, each as often as it has it.


class Reading:
    def __init__(
        self, analysis: Analysis, nested_folders: Iterable[Path], same_lines: SameLines
    ) -> None:
        self.analysis = analysis
        self._same_lines = same_lines
        self._withheld: dict[Path, dict[str, Source]] = {}
        self._true_sources: dict[Path, dict[str, Source]] = {}
        self.rows = list(analysis.plan.sources)
        for folder in nested_folders:
            if analysis.view.cwd in folder.parents:
                self.rows += analysis.nested(folder)

    @cached_property
    def deliveries(self) -> list[Delivery]:
        found = []
        sent_at_start = {source.identity for source in self.analysis.at_start if source.identity}
        earlier: dict[Path | None, tuple[Trigger, ...]] = {None: ()}
        for source in self.rows:
            if not source.text or CODES[source.reason.code].read_only:
                continue
            if source.sent:
                found.append(Delivery(source, When(None), self.lines_of(source)))
            elif source.trigger and source.identity not in sent_at_start:
                trigger = without_line_numbers(source.trigger)
                unless = earlier.get(source.identity, ())
                found.append(Delivery(source, When(trigger, unless), self.lines_of(source)))
                if source.identity:
                    earlier[source.identity] = (*unless, trigger)
        return found

    def lines_of(self, source: Source) -> Lines:
        return self._same_lines.each(sent_lines(source))

    def holders_among(self, lines: Set[str]) -> dict[str, Holders]:
        """The holders of each of these lines that has any."""
        found: dict[str, list[Delivery]] = {}
        for delivery in self.deliveries:
            for line in delivery.lines.keys() & lines:
                found.setdefault(line, []).extend(
                    [delivery] * min(delivery.lines[line], MAX_COPIES)
                )
        return {line: tuple(holders) for line, holders in found.items()}

    @cached_property
    def _holders(self) -> dict[str, Holders]:
        return self.holders_among({line for delivery in self.deliveries for line in delivery.lines})

    def holders(self, line: str) -> Holders:
        return self._holders.get(line, ())

    def copies(self, occasions: Occasions, holders: Holders) -> list[int]:
        """The occasions on which the model has a line at least once, at least twice, and so on."""
        at_least = [0] * MAX_COPIES
        for delivery in holders:
            sent = occasions.of(self.analysis.dialect, delivery.when.trigger)
            for trigger in delivery.when.unless:
                sent &= ~occasions.of(self.analysis.dialect, trigger)
            for count in reversed(range(1, MAX_COPIES)):
                at_least[count] |= at_least[count - 1] & sent
            at_least[0] |= sent
        return at_least

    @cached_property
    def _rows_by_file(self) -> dict[Path, list[Source]]:
        found: dict[Path, list[Source]] = {}
        for row in self.rows:
            found.setdefault(self.analysis.view.real(row.path), []).append(row)
        return found

    def rows_of(self, path: Path) -> Sequence[Source]:
        """The rows of one file, under any of its names."""
        return self._rows_by_file.get(self.analysis.view.real(path), ())

    def withheld(self, path: Path) -> dict[str, Source]:
        """The lines of a file that the agent cuts or drops against the user's wish, by row."""
        if path not in self._withheld:
            self._withheld[path] = self._rows_by_line(filter(is_cut_or_dropped, self.rows_of(path)))
        return self._withheld[path]

    @cached_property
    def unsent(self) -> dict[str, Source]:
        """For each line of a file that isn't sent whole, the row that says why."""
        rows = (row for row in self.rows if row.state in (State.SKIPPED, State.CUT))
        return self._rows_by_line(row for row in rows if row.reason.code != "duplicate")

    def _rows_by_line(self, rows: Iterable[Source]) -> dict[str, Source]:
        return {line: row for row in rows for line in self._same_lines.in_text(row.raw)}

    @cached_property
    def _imports_by_importer(self) -> dict[Path, list[Source]]:
        found: dict[Path, list[Source]] = {}
        for row in self.rows:
            if row.importer and row.state is not State.SKIPPED:
                found.setdefault(row.importer, []).append(row)
        return found

    def true_source(self, source: Source, line: str) -> Source:
        """The file that a line of a source stands in. An import may be expanded in place."""
        if "@" not in source.raw:
            return source
        if source.path not in self._true_sources:
            rows = list(self.with_imports(source.path))
            self._true_sources[source.path] = self._rows_by_line(reversed(rows))
        found = self._true_sources[source.path].get(line)
        return found if found and found.importer else source

    def with_imports(self, path: Path) -> Iterator[Source]:
        """The rows of one file, and of all that it imports."""
        pending = list(self.rows_of(path))
        seen = set()
        while pending:
            row = pending.pop(0)
            if row.id not in seen:
                seen.add(row.id)
                pending += self._imports_by_importer.get(row.path, ())
                yield row


def without_line_numbers(trigger: Trigger) -> Trigger:
    """A pattern means the same on whichever line it stands."""
    return trigger._replace(patterns=tuple(Pattern(pattern.text) for pattern in trigger.patterns))


def is_cut_or_dropped(source: Source) -> bool:
    """Whether the agent withholds some of a source, for a cause that the user didn't choose."""
    withheld = source.state in (State.SKIPPED, State.CUT)
    return withheld and not CODES[source.reason.code].meant
