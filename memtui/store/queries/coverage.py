"""Which of the project's files each On match or nested rule triggers for."""

from itertools import combinations
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.formats.globs.file_sets import FileSet, to_digits
from memtui.formats.globs.names import TooCostly
from memtui.formats.globs.search import PathSearch
from memtui.model import Source
from memtui.text.tokens import estimate_tokens

MAX_PAIRED = 40  # Only so many of a folder's largest rules are tried for overlaps.
MAX_COSTLIEST = 5
_TOKEN_DIGITS = 40  # Binary digits, which is room for any sum of tokens.


class Costly(NamedTuple):
    """A file whose touch triggers many tokens."""

    file_index: int  # Its place among the project's paths.
    tokens: int  # That a touch of it triggers.
    files: int  # How many cost just as much.


class Folder(NamedTuple):
    """The coverage of all the files below a folder."""

    files: int = 0
    uncovered: int = 0  # Files that trigger no rule.
    rules: int = 0  # A bit for each of `Coverage.rules` that some file triggers.


class Share(NamedTuple):
    """A rule, and how many of a folder's files trigger it."""

    rule: Source
    files: int


class Overlap(NamedTuple):
    """Two rules, and how many of a folder's files trigger both."""

    one: Source
    other: Source
    files: int


def _parent_of(folder: str) -> str:
    return folder.rpartition("/")[0]


class Coverage:
    """The files that trigger each waiting rule, and the sums of that for each folder."""

    def __init__(self, analysis: Analysis, files: PathSearch) -> None:
        self.files = files
        self.rules: list[Source] = []
        self.matched: list[FileSet] = []  # The files of each of `rules`.
        self.unknown: list[Source] = []  # Rules whose patterns are past memtui's limits.
        self._match_rules(analysis)
        self.folders = self._count_folders()
        self.costliest = self._find_costliest()

    def _match_rules(self, analysis: Analysis) -> None:
        """Find the files of each source that waits, unless the agent sends it at start-up."""
        sent_at_start = {source.sending_key for source in analysis.at_start}
        # A file that several folders import has one row, and a trigger for each of them.
        nested_by_id: dict[object, list[Source]] = {}
        for folder in analysis.nested_folders:
            for source in analysis.nested(folder):
                nested_by_id.setdefault(source.id, []).append(source)

        for source in analysis.sources:
            if not source.trigger or source.sending_key in sent_at_start:
                continue
            try:
                matched = analysis.files_matched(source)
                for nested in nested_by_id.get(source.id, ()):
                    matched |= analysis.files_matched(nested)
            except TooCostly:
                self.unknown.append(source)
            else:
                self.rules.append(source)
                self.matched.append(matched)

    def _count_folders(self) -> dict[str, Folder]:
        """Return each folder's coverage, with that of its subfolders added in."""
        folders = self._count_own_files()
        subfolders = [name for name in folders if name]
        for name in sorted(subfolders, key=len, reverse=True):  # Each before its parent.
            child = folders[name]
            parent = folders[_parent_of(name)]
            folders[_parent_of(name)] = Folder(
                files=parent.files + child.files,
                uncovered=parent.uncovered + child.uncovered,
                rules=parent.rules | child.rules,
            )
        return folders

    def _count_own_files(self) -> dict[str, Folder]:
        """Return the coverage of the files that lie right in each folder.

        A set of files, or of rules, is an integer with a bit for each.
        """
        spans = self.files.spans
        rules_by_folder = dict.fromkeys(spans, 0)
        covered = 0
        for index, matched in enumerate(self.matched):
            covered |= matched
            for folder in self.files.folders_of(matched):
                rules_by_folder[folder] |= 1 << index

        covered_digits = to_digits(covered)  # Character n is "1" if file n is covered.
        folders = dict.fromkeys(sorted(self.files.folders), Folder())
        for folder, (start, end) in spans.items():
            file_count = end - start
            uncovered = file_count - covered_digits.count("1", start, end)
            folders[folder] = Folder(file_count, uncovered, rules_by_folder[folder])
        return folders

    def _find_costliest(self) -> list[Costly]:
        """Find one file for each of the highest costs, since many files have the same rules.

        Sets of files are bit masks. `digits[n]` has the files whose cost has a 1 as binary digit n.
        """
        digits = self._token_digits()
        remaining = 0
        for files_with_digit in digits:
            remaining |= files_with_digit

        costliest: list[Costly] = []
        while remaining and len(costliest) < MAX_COSTLIEST:
            # From the highest digit down, keep the files that have a 1 there, if any has.
            dearest = remaining
            tokens = 0
            for place in reversed(range(len(digits))):
                if dearest & digits[place]:
                    dearest &= digits[place]
                    tokens += 1 << place
            lowest_bit = dearest & -dearest
            costliest.append(Costly(lowest_bit.bit_length() - 1, tokens, dearest.bit_count()))
            remaining &= ~dearest
        return costliest

    def _token_digits(self) -> list[FileSet]:
        """Add up the tokens that each file triggers, for all files at once.

        The sums are in binary: the nth result is the set of files whose sum has a 1 as digit n.
        """
        digits = [0] * _TOKEN_DIGITS
        counted: dict[object, FileSet] = {}  # A rule that has two names is sent once.
        for rule, matched in zip(self.rules, self.matched, strict=True):
            already_counted = counted.get(rule.sending_key, 0)
            counted[rule.sending_key] = already_counted | matched
            _add_to_files(digits, estimate_tokens(rule.text), matched & ~already_counted)
        return digits

    def of_file(self, at: int) -> Folder:
        """Return the coverage of the one file with this index, as if it were a folder."""
        rules = 0
        for index, matched in enumerate(self.matched):
            has_file = matched >> at & 1  # Bit n stands for file n.
            if has_file:
                rules |= 1 << index
        return Folder(files=1, uncovered=0 if rules else 1, rules=rules)

    def rules_of(self, folder: Folder) -> list[Source]:
        """Return the rules that some file of a folder triggers, by the bits of `folder.rules`."""
        return [rule for index, rule in enumerate(self.rules) if folder.rules >> index & 1]

    def shares(self, folder: str) -> list[Share]:
        """Return the rules of a folder, each with its number of files there, the largest first."""
        in_folder = self.files.under(self.files.root / folder)
        shares = []
        for rule, matched in zip(self.rules, self.matched, strict=True):
            file_count = (matched & in_folder).bit_count()
            if file_count:
                shares.append(Share(rule, file_count))
        return sorted(shares, key=lambda share: -share.files)

    def overlaps(self, folder: str) -> list[Overlap]:
        """Return the pairs of a folder's largest rules that share files there, the most first."""
        in_folder = self.files.under(self.files.root / folder)
        matched = {rule.id: files for rule, files in zip(self.rules, self.matched, strict=True)}
        largest = [share.rule for share in self.shares(folder)[:MAX_PAIRED]]
        overlaps = []
        for one, other in combinations(largest, 2):
            file_count = (matched[one.id] & matched[other.id] & in_folder).bit_count()
            if file_count:
                overlaps.append(Overlap(one, other, file_count))
        return sorted(overlaps, key=lambda overlap: -overlap.files)

    def gaps(self) -> list[str]:
        """Return the outermost folders that no rule covers, the largest first."""
        uncovered = {name for name, folder in self.folders.items() if name and not folder.rules}
        outermost = [name for name in uncovered if _parent_of(name) not in uncovered]
        return sorted(outermost, key=lambda name: (-self.folders[name].files, name))


def _add_to_files(digits: list[FileSet], number: int, files: FileSet) -> None:
    """Add a number to the sum of each of these files, by long addition in binary.

    `digits[n]` is the set of the files whose sum has a 1 as digit n. It is changed in place.
    """
    carry = 0
    for place, old in enumerate(digits):
        has_digit = number >> place & 1
        added = files if has_digit else 0
        digits[place] = old ^ added ^ carry
        carry = (old & added) | (carry & (old ^ added))
