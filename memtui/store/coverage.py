"""Which of the project's files each conditional or nested rule triggers for."""

from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.search import PathSearch
from memtui.model import Source

MAX_PAIRED = 40


class Folder(NamedTuple):
    """Each count is of all the files below it."""

    files: int = 0
    uncovered: int = 0
    rules: int = 0  # A bit for each of `Coverage.rules` that some file triggers.


class Coverage:
    def __init__(self, analysis: Analysis, files: PathSearch) -> None:
        self.files = files
        self.rules: list[Source] = []
        self.matched: list[int] = []  # The set of files for each rule.
        self.unknown: list[Source] = []  # Rules whose patterns are past memtui's limits.
        sent = {source.identity for source in analysis.at_start}
        for source in analysis.sources:
            if source.trigger and source.identity not in sent:
                self.unknown.append(source)
                with suppress(TooCostly):
                    self.matched.append(analysis.matched(source))
                    self.rules.append(self.unknown.pop())
        self.folders = self._count()

    def _count(self) -> dict[str, Folder]:
        spans, covered = self.files.spans, 0
        masks = dict.fromkeys(spans, 0)
        for place, matched in enumerate(self.matched):
            covered |= matched
            for folder in self.files.folders_of(matched):
                masks[folder] |= 1 << place
        flags = f"{covered:b}"[::-1]
        found = dict.fromkeys(sorted(self.files.folders), Folder())
        for folder, (start, end) in spans.items():
            found[folder] = Folder(
                end - start, end - start - flags.count("1", start, end), masks[folder]
            )
        for folder in sorted(filter(None, found), key=len, reverse=True):
            own, above = found[folder], found[parent := folder.rpartition("/")[0]]
            found[parent] = Folder(
                above.files + own.files, above.uncovered + own.uncovered, above.rules | own.rules
            )
        return found

    def of_file(self, at: int) -> Folder:
        rules = sum((matched >> at & 1) << place for place, matched in enumerate(self.matched))
        return Folder(1, int(not rules), rules)

    def rules_of(self, folder: Folder) -> list[Source]:
        return [rule for place, rule in enumerate(self.rules) if folder.rules >> place & 1]

    def shares(self, folder: str) -> list[tuple[Source, int]]:
        """The rules of a folder, each with its number of files there, the largest first."""
        below = self.files.under(self.files.root / folder)
        counts = ((matched & below).bit_count() for matched in self.matched)
        found = (row for row in zip(self.rules, counts, strict=True) if row[1])
        return sorted(found, key=lambda row: -row[1])

    def overlaps(self, folder: str) -> list[tuple[Source, Source, int]]:
        """Among its largest rules, the pairs that share files there, with how many."""
        below = self.files.under(self.files.root / folder)
        matched = {rule.id: files for rule, files in zip(self.rules, self.matched, strict=True)}
        largest = [rule for rule, _ in self.shares(folder)[:MAX_PAIRED]]
        pairs = (
            (one, other, (matched[one.id] & matched[other.id] & below).bit_count())
            for one, other in combinations(largest, 2)
        )
        return sorted((pair for pair in pairs if pair[2]), key=lambda pair: -pair[2])

    def gaps(self) -> list[str]:
        """The outermost folders that no rule covers, the largest first."""
        bare = {name for name, folder in self.folders.items() if name and not folder.rules}
        outermost = (name for name in bare if name.rpartition("/")[0] not in bare)
        return sorted(outermost, key=lambda name: (-self.folders[name].files, name))
