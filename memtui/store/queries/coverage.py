"""Which of the project's files each On match or nested rule triggers for."""

from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.search import PathSearch
from memtui.model import Source
from memtui.text.tokens import estimate

MAX_PAIRED = 40
MAX_COSTLIEST = 5


class Costly(NamedTuple):
    place: int  # Among the project's paths.
    tokens: int  # That a touch of it triggers.
    files: int  # How many cost just as much.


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
        sent = {source.sending_key for source in analysis.at_start}
        # A file that several folders import has one row, and a trigger for each of them.
        nested: dict[object, list[Source]] = {}
        for folder in analysis.nested_folders:
            for source in analysis.nested(folder):
                nested.setdefault(source.id, []).append(source)
        for source in analysis.sources:
            if not source.trigger or source.sending_key in sent:
                continue
            try:
                matched = [analysis.matched(each) for each in (source, *nested.get(source.id, ()))]
            except TooCostly:
                self.unknown.append(source)
            else:
                self.rules.append(source)
                self.matched.append(reduce(or_, matched))
        self.folders = self._count()
        self.costliest = self._find_costliest()

    def _find_costliest(self) -> list[Costly]:
        """One file for each of the highest costs, since many files have the same rules."""
        digits = self._token_digits()
        left = reduce(or_, digits, 0)
        found: list[Costly] = []
        while left and len(found) < MAX_COSTLIEST:
            files = left
            tokens = 0
            for place in reversed(range(len(digits))):
                if files & digits[place]:
                    files &= digits[place]
                    tokens += 1 << place
            first = (files & -files).bit_length() - 1
            found.append(Costly(first, tokens, files.bit_count()))
            left &= ~files
        return found

    def _token_digits(self) -> list[int]:
        """Every file's tokens in binary: for each digit, the set of files in which it is 1.

        So the sums are made for all files at once, as the matching is.
        """
        digits = [0] * 40
        counted: dict[object, int] = {}  # A rule that has two names is sent once.
        for rule, matched in zip(self.rules, self.matched, strict=True):
            files = matched & ~counted.get(rule.sending_key, 0)
            counted[rule.sending_key] = matched | counted.get(rule.sending_key, 0)
            tokens = estimate(rule.text)
            carry = 0
            for place, digit in enumerate(digits):
                added = files if tokens >> place & 1 else 0
                digits[place] = digit ^ added ^ carry
                carry = (digit & added) | (carry & (digit ^ added))
        return digits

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
