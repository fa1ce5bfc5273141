"""Say what is wrong with one pattern of a rule, going by the project's files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.disk.view import DiskView
from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.explain import WHY_EXCLUSIONS_FAIL
from memtui.formats.globs.names import is_literal
from memtui.formats.globs.search import PathSearch
from memtui.model import Pattern, Source, Trigger
from memtui.text.words import plural

MAX_UNLISTED = 500  # Files of one folder that are tried, to see if git ignores what matches.
_DRIVE_OR_HOME = r"[A-Za-z]:[/\\]|/(home|Users)/"
# What looks like one of these slips is meant as written if it matches a file.
_MAY_BE_MEANT = ("joined-patterns", "backslash")
# How alike a folder's new name must be to its old one, in percent.
_RENAMED_IN_A_DEAD_RULE = 70
_RENAMED_IN_A_WORKING_RULE = 90


class Fault(NamedTuple):
    """What is wrong with one pattern."""

    code: str
    cause: str
    # What should stand in its place: None if that is unknown, and empty if it should go.
    replacements: Sequence[str] | None = None


def _leading_folder(pattern: str) -> str:
    """Return the folders that a pattern names before its first wildcard, brace or last step."""
    names = []
    for step in pattern.split("/")[:-1]:
        if not is_literal(step) or "{" in step:
            break
        names.append(step)
    return "/".join(names)


def _overlaps_empty_submodule(view: DiskView, folder: Path) -> bool:
    """Whether a folder holds, or lies in, a git submodule that isn't checked out."""
    gitmodules = view.read(view.repository / ".gitmodules").text
    for name in re.findall(r"(?m)^\s*path *= *(.*\S)", gitmodules):
        submodule = view.repository / name
        if view.children(submodule):
            continue
        if folder.is_relative_to(submodule) or submodule.is_relative_to(folder):
            return True
    return False


class FaultFinder:
    """Tries the patterns of one rule on the project's files. Sets of files are bits of an int."""

    def __init__(
        self,
        analysis: Analysis,
        dialect: Dialect,
        files: PathSearch,
        source: Source,
        trigger: Trigger,
    ) -> None:
        self._analysis = analysis
        self._view = analysis.view
        self._dialect = dialect
        self._files = files
        self._source = source
        self._trigger = trigger

    @cached_property
    def matched_by_rule(self) -> int:
        """The files that the whole rule triggers for."""
        return self._analysis.files_matched(self._source)

    def _matched_by(self, pattern: str) -> int:
        return self._files.by_pattern(self._dialect, pattern, self._trigger.base)

    def _adds_files(self, patterns: Sequence[str]) -> bool:
        """Whether any of these patterns matches a file that the rule doesn't yet."""
        return any(self._matched_by(pattern) & ~self.matched_by_rule for pattern in patterns)

    def find_fault(self, pattern: Pattern) -> Fault | None:
        """Return a pattern's fault, or None if it has none.

        It may be absolute, be misspelt, be a `!` that excludes nothing, or match no file.
        """
        text = pattern.text
        file_count = self._matched_by(text).bit_count()
        if not file_count:
            fault = self._check_absolute(text)
            if fault:
                return fault

        slip = spelling.find_slip(text, self._dialect)
        if slip and not (file_count and slip.code in _MAY_BE_MEANT):
            return Fault(slip.code, f"{text} doesn't match as meant: {slip.text}", slip.meant)
        if self._dialect.compile(text).negated:
            return self._check_negation(pattern, file_count)

        fault = self._check_top_folder_only(text, file_count)
        if fault:
            return fault

        # A user's rule serves every project, so it needn't match in this one.
        if file_count or self._source.scope == "user" or self._may_match_unlisted_files(text):
            return None
        return self._explain_no_match(text)

    def find_missing_top_folder(self, patterns: Iterable[Pattern]) -> str:
        """Return the folder that all these patterns start in, if it doesn't exist, or else ""."""
        names = {_leading_folder(pattern.text).partition("/")[0] for pattern in patterns}
        if len(names) > 1:
            return ""
        name = names.pop()
        return "" if self._view.exists(self._trigger.base / name) else name

    def _check_top_folder_only(self, pattern: str, file_count: int) -> Fault | None:
        """Return the fault of a pattern with no folder, if most files that it names are deeper."""
        if self._dialect.matches_base_names or "/" in pattern or pattern == "**":
            return None
        if file_count and "*" not in pattern:
            return None  # It names one file, which is there.
        anywhere = f"**/{pattern.replace('**', '*')}"
        missed = (self._matched_by(anywhere) & ~self.matched_by_rule).bit_count()
        if missed <= file_count:
            return None
        cause = (
            f"{pattern} matches only in the top folder, and misses {plural(missed, 'file')} below"
        )
        return Fault("top-folder-only", cause, [anywhere])

    def _check_absolute(self, pattern: str) -> Fault | None:
        """Return the fault of a pattern that starts with `~` or with a path on one machine."""
        base = self._trigger.base
        if pattern.startswith("~/"):
            why = "~ isn't expanded"
            absolute = self._view.home.as_posix() + pattern.removeprefix("~")
        elif self._is_dead_machine_path(pattern):
            why = "it is a path on one machine"
            absolute = pattern
        else:
            return None
        cause = f"{pattern} never matches: {why}, and patterns start from {base.name}/"
        relative = absolute.removeprefix(base.as_posix() + "/")
        if relative == absolute:
            return Fault("absolute-pattern", cause)
        return Fault("absolute-pattern", cause, [relative])

    def _is_dead_machine_path(self, pattern: str) -> bool:
        """Whether a pattern starts at a drive or among home folders, and can't work here."""
        view = self._view
        homes = view.home.parent.as_posix() + "/"
        if not re.match(_DRIVE_OR_HOME, pattern) and not pattern.startswith(homes):
            return False
        if self._dialect.negation_excludes:
            return True  # In such dialects, as in .gitignore, a leading / is the base folder.
        return not view.exists(view.cwd / _leading_folder(pattern))

    def _check_negation(self, pattern: Pattern, file_count: int) -> Fault | None:
        """Return the fault of a `!` pattern that excludes nothing."""
        if not self._dialect.negation_excludes:
            files = plural(file_count, "file")
            cause = f"{pattern.text} excludes nothing: it triggers the rule for {files}"
            return Fault("negation", cause, replacements=[])
        if self._excludes_in_vain(pattern):
            return Fault("negation", f"{pattern.text} excludes nothing: {WHY_EXCLUSIONS_FAIL}")
        return None

    def _excludes_in_vain(self, negated: Pattern) -> bool:
        """Whether a `!` pattern names files that the others match, and yet takes none away."""
        others = tuple(pattern for pattern in self._trigger.patterns if pattern != negated)
        if not others:
            return False
        without_it = self._trigger._replace(patterns=others)
        matched_by_others = self._files.by_trigger(self._dialect, without_it)
        if not matched_by_others & self._matched_by(negated.text):
            return False
        return matched_by_others == self.matched_by_rule

    def _may_match_unlisted_files(self, pattern: str) -> bool:
        """Whether a pattern may be for files that are outside, ignored or not checked out."""
        view = self._view
        base = self._trigger.base
        folder_name = _leading_folder(pattern)
        if self._dialect.negation_excludes:  # In such dialects a leading / is the base folder.
            folder = base / folder_name.lstrip("/")
        else:
            folder = base / folder_name

        if not folder.is_relative_to(view.cwd):
            is_disk_root = len(folder.parts) <= 1
            return view.exists(folder) and not is_disk_root
        if folder_name and _overlaps_empty_submodule(view, folder):
            return True
        relative = "/".join(folder.parts[len(view.cwd.parts) :])
        is_ignored_folder = view.kind(folder) == "folder" and relative not in self._files.folders
        if is_ignored_folder:
            return ".." not in relative and bool(view.children(folder))
        return self._matches_a_file_in(folder, pattern)

    def _matches_a_file_in(self, folder: Path, pattern: str) -> bool:
        """Whether a pattern matches a file that lies right in a folder, listed or not."""
        for child in self._view.children(folder)[:MAX_UNLISTED]:
            if not self._view.is_file(child):
                continue
            matches, _ = self._dialect.decide([pattern], child, self._trigger.base)
            if matches:
                return True
        return False

    def _explain_no_match(self, pattern: str) -> Fault | None:
        """Say why a pattern matches no file, and what was likely meant. None if it is harmless."""
        no_match = f"{pattern} matches no file"
        for guess in spelling.find_possible_slips(pattern, self._dialect):
            if self._adds_files(guess.meant):
                code = "no-match" if guess.code == "depth" else guess.code
                return Fault(code, f"{no_match}: {guess.text}", guess.meant)

        moved = self._follow_moved_folder(pattern)
        if moved:
            file_count = self._matched_by(moved).bit_count()
            return Fault("no-match", f"{no_match}, but {moved} matches {file_count:,}", [moved])

        base = self._trigger.base
        if not self.matched_by_rule:
            with_dot_files = self._files.by_pattern(self._dialect, pattern, base, dots=True)
            if not with_dot_files:
                return Fault("no-match", f"{no_match} in the project")
            example = next(self._files.iter_paths(with_dot_files))
            why = f"* and ** pass over a name that starts with a dot, as in {example}"
            return Fault("no-match", f"{no_match}: {why}")

        # Beside a pattern that works, one for files that don't exist yet is foresight.
        folder = _leading_folder(pattern).lstrip("/")
        if self._view.exists(base / folder):
            return None
        return Fault("no-match", f"{no_match}, as there is no folder {folder}/", replacements=[])

    def _follow_moved_folder(self, pattern: str) -> str:
        """Rewrite a pattern whose folder is gone for the likeliest new place where it matches.

        Return "" if there is no such place, or if the rule has the files there already.
        """
        old_folder = _leading_folder(pattern)
        if not old_folder or old_folder in self._files.folders:
            return ""
        if self._trigger.base != self._files.root:
            return ""
        for new_folder in self._likely_new_places(old_folder):
            steps = [self._dialect.escape(name) for name in new_folder.split("/")]
            moved = "/".join(steps) + pattern.removeprefix(old_folder)
            if self._matched_by(moved):
                return moved if self._adds_files([moved]) else ""
        return ""

    def _likely_new_places(self, old_folder: str) -> Iterator[str]:
        """Yield the folders that a missing one may have become: namesakes, then like paths."""
        from rapidfuzz import fuzz, process

        namesakes = self._find_namesakes(old_folder)
        for folder, _, _ in process.extract(old_folder, namesakes, scorer=fuzz.ratio):
            yield folder

        folders = sorted(folder for folder in self._files.folders if folder)
        cutoff = _RENAMED_IN_A_WORKING_RULE if self.matched_by_rule else _RENAMED_IN_A_DEAD_RULE
        alike = process.extract(old_folder, folders, scorer=fuzz.ratio, score_cutoff=cutoff)
        for folder, _, _ in alike:
            yield folder

    def _find_namesakes(self, old_folder: str) -> list[str]:
        """Find the project's folders that have the same last name as a missing one.

        In a rule that works, a namesake is more often a sibling's than the folder's new place. So
        there it counts only if one path is the other with folders added.
        """
        old_steps = set(old_folder.split("/"))
        name = old_folder.rpartition("/")[2]
        namesakes = []
        for folder in self._files.folders:
            if not folder or folder.rpartition("/")[2] != name:
                continue
            steps = set(folder.split("/"))
            if not self.matched_by_rule or old_steps <= steps or steps <= old_steps:
                namesakes.append(folder)
        return sorted(namesakes)  # So that a tie is settled in the same way in every run.
