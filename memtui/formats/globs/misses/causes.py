"""Find each possible cause of one pattern's missing one path."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect, names_seen_by, names_under
from memtui.formats.globs.misses.folder_miss import count_named_folders_passed, find_folder_miss
from memtui.formats.globs.misses.miss import NO_SPAN, Miss, Nearness, span_of
from memtui.formats.globs.misses.name_miss import (
    STAR_WITH_DOT_FILES,
    find_name_miss,
    make_dot_file_miss,
)
from memtui.formats.globs.misses.written import Fork, WrittenPattern, find_fork, parse_pattern
from memtui.formats.globs.route import GLOBSTARS, Names

# A cause's `fit` is a score for how much of the pattern fits. These are its parts.
_FIT_OF_EACH_NAMED_FOLDER = 4
_FIT_OF_ALL_FOLDERS = 2
_FIT_OF_NAME_ALONE = 1
# And these are for causes that come of no comparison with the path's names.
_FIT_UNMEASURED = 0
_FIT_OF_MISSPELT_PATTERN = -1
_FIT_OF_HOPELESS_PATTERN = -2

_BRACKETED_NAME = r"\[[^/]*\]"  # As in app/[slug]/page.tsx


class Cause(NamedTuple):
    """Why one pattern misses, and for a near miss what should take the pattern's place."""

    miss: Miss
    fit: int  # How much of the pattern fits. It tells equally near misses apart.
    replacements: tuple[str, ...] = ()

    @property
    def closeness(self) -> tuple[int, int]:
        """A sort key by which the nearest miss is the greatest."""
        return self.miss.nearness, self.fit

    def without_suggestion(self) -> "Cause":
        """Return the same cause as a far miss, with nothing to take the pattern's place."""
        return Cause(self.miss._replace(nearness=Nearness.FAR), self.fit)


def matches_without_exclusions(
    dialect: Dialect, patterns: Sequence[str], path: Path, base: Path
) -> bool:
    """Whether the patterns match the path, leaving aside those that start with `!`."""
    inclusions = [pattern for pattern in patterns if not pattern.startswith("!")]
    return dialect.decide(inclusions, path, base).hit


def replace_pattern(
    dialect: Dialect, patterns: Sequence[str], old: str, replacements: Sequence[str]
) -> tuple[str, ...]:
    """Return the list with one pattern replaced. The rest of a split inline list is mended too."""
    mended: list[str] = []
    for pattern in patterns:
        slip = spelling.find_slip(pattern, dialect)
        if pattern == old:
            mended += replacements
        elif slip and slip.code == "inline-list":
            mended += slip.meant
        else:
            mended.append(pattern)
    return tuple(mended)


def find_causes(dialect: Dialect, pattern: str, path: Path, base: Path) -> Iterator[Cause]:
    """Yield each possible cause of the pattern's missing the path. There is at least one."""
    if not names_seen_by(dialect.compile(pattern), path, base):
        whole_path = (0, len(path.as_posix()))
        miss = Miss("outside", "the path is outside the project", whole_path)
        yield Cause(miss, _FIT_OF_HOPELESS_PATTERN)
        return

    # A possible misspelling is a cause if the pattern, spelt as it may be meant, would match.
    for guess in spelling.find_possible_slips(pattern, dialect):
        if matches_without_exclusions(dialect, guess.meant, path, base):
            yield Cause(_make_spelling_miss(guess, path, base), _FIT_UNMEASURED, guess.meant)

    # A certain one is a cause in any case.
    slip = spelling.find_slip(pattern, dialect)
    if slip:
        yield Cause(Miss(slip.code, slip.text), _FIT_OF_MISSPELT_PATTERN)
        yield from _find_causes_behind_slip(dialect, slip, path, base)
    else:
        yield from _find_causes_as_spelt(dialect, pattern, path, base)


def _make_spelling_miss(slip: spelling.Slip, path: Path, base: Path) -> Miss:
    """Turn a slip into a near miss. One about brackets points at the brackets in the path."""
    span = NO_SPAN
    if slip.code == "brackets":
        bracketed = re.search(_BRACKETED_NAME, "/".join(names_under(path, base)))
        if bracketed:
            span = bracketed.span()
    return Miss(slip.code, slip.text, span, Nearness.MISSPELT)


def _find_causes_behind_slip(
    dialect: Dialect, slip: spelling.Slip, path: Path, base: Path
) -> Iterator[Cause]:
    """Yield the causes for which a misspelt pattern would miss even when spelt as it was meant.

    Mending the spelling alone wouldn't help then, so a slight second fault is mended with it. One
    that is no nearer than `TWO_FAULTS` is only reported.
    """
    for meant in slip.meant:
        for cause in _find_causes_as_spelt(dialect, meant, path, base):
            if not cause.replacements:
                yield cause
            elif cause.miss.nearness <= Nearness.TWO_FAULTS:
                yield cause.without_suggestion()
            else:
                text = f"{slip.text}, and {cause.miss.text}"
                miss = Miss(slip.code, text, cause.miss.span, Nearness.TWO_FAULTS)
                replacements = replace_pattern(dialect, slip.meant, meant, cause.replacements)
                yield Cause(miss, cause.fit, replacements)


def _find_causes_as_spelt(
    dialect: Dialect, pattern: str, path: Path, base: Path
) -> Iterator[Cause]:
    """Yield the cause of the miss, taking the pattern to be spelt as it was meant.

    Where braces hold whole paths, as in `{src/api,lib}/*.ts`, each branch has its own cause.
    """
    glob = dialect.compile(pattern)
    if glob.negated:
        why = "it only excludes" if dialect.negation_excludes else "the ! turns its match around"
        yield Cause(Miss("negation", f"{pattern} doesn't match: {why}"), _FIT_OF_HOPELESS_PATTERN)
        return
    if not glob.routes:
        miss = Miss("dead-pattern", "a leading # or an unclosed [ matches nothing")
        yield Cause(miss, _FIT_OF_HOPELESS_PATTERN)
        return
    fork = find_fork(pattern)
    if fork and len(dialect.alternatives(pattern)) > 1:
        yield from _find_causes_in_branches(dialect, fork, path, base)
        return

    names = names_under(path, base)
    written = parse_pattern(dialect, pattern)
    if glob.absolute and _takes_top_folder(written, path):
        shown_path = "/".join(names) or path.as_posix()
        yield _find_cause_in_absolute_path(written, path, shown_path)
    else:
        yield _find_cause_in_names(written, names or path.parts)


def _find_causes_in_branches(
    dialect: Dialect, fork: Fork, path: Path, base: Path
) -> Iterator[Cause]:
    """Yield the causes for each branch of a pattern such as `{src/api,lib}/*.ts`.

    Each branch is tried as a pattern of its own, and its edit is then made in the whole pattern.
    """
    for branch in fork.branches:
        for cause in _find_causes_as_spelt(dialect, fork.pattern_along(branch), path, base):
            edited = ""
            if cause.replacements:
                edited = fork.with_edit(branch, cause.replacements[0])
            if edited:
                yield cause._replace(replacements=(edited,))
            else:
                yield cause.without_suggestion()


def _takes_top_folder(pattern: WrittenPattern, path: Path) -> bool:
    """Whether an absolute pattern's first step fits the path's folder at the root of the disk.

    One that fails even there, as `/src/**` does, was most likely meant as relative.
    """
    if not pattern.folders:
        return False
    top_folder = path.as_posix().removeprefix("/").partition("/")[0]
    return pattern.fits(pattern.folders[0], top_folder)


def _find_cause_in_absolute_path(pattern: WrittenPattern, path: Path, shown_path: str) -> Cause:
    """Compare the pattern with the whole path, and give the span within the end that is shown."""
    whole_path = path.as_posix().removeprefix("/")
    cause = _find_cause_in_names(pattern, tuple(whole_path.split("/")))
    hidden_length = len(whole_path) - len(shown_path)
    start, end = cause.miss.span
    span = (max(0, start - hidden_length), max(0, end - hidden_length))
    return cause._replace(miss=cause.miss._replace(span=span))


def _find_cause_in_names(pattern: WrittenPattern, names: Names) -> Cause:
    """Return why the pattern misses the path: for its folders, for its file name, or for both."""
    folders = names[:-1]
    file_name = names[-1]
    folder_miss = find_folder_miss(pattern, folders)
    name_miss = find_name_miss(pattern, file_name)
    fit = _score_fit(pattern, folders, folder_miss, name_miss)

    seems_to_fit = not folder_miss and not name_miss
    # With no step for the name, it may be the last globstar that passes over a dot file.
    ends_in_globstar = bool(pattern.folders) and pattern.folders[-1] in GLOBSTARS
    if seems_to_fit and file_name.startswith(".") and ends_in_globstar:
        name_miss = make_dot_file_miss(file_name, pattern._replace(name=STAR_WITH_DOT_FILES))
    if name_miss:
        name_miss = _place_in_path(name_miss, names)

    miss = _combine_misses(folder_miss, name_miss)
    if not miss:
        miss = Miss("dead-pattern", f"{pattern.text} doesn't match it")
    if miss.edited:
        return Cause(miss, fit, (miss.edited.text,))
    return Cause(miss, fit)


def _score_fit(
    pattern: WrittenPattern, folders: Names, folder_miss: Miss | None, name_miss: Miss | None
) -> int:
    """Score how much of the pattern fits the path. The more fits, the higher the score."""
    fit = _FIT_OF_EACH_NAMED_FOLDER * count_named_folders_passed(pattern, folders)
    if not folder_miss:
        fit += _FIT_OF_ALL_FOLDERS
    elif pattern.name and not name_miss:
        fit += _FIT_OF_NAME_ALONE
    return fit


def _place_in_path(name_miss: Miss, names: Names) -> Miss:
    """Move a miss's span from within the file's name to within the whole path."""
    name_offset, _ = span_of(names, len(names) - 1, len(names))
    start, end = name_miss.span
    return name_miss._replace(span=(name_offset + start, name_offset + end))


def _combine_misses(folder_miss: Miss | None, name_miss: Miss | None) -> Miss | None:
    """Make one miss of the folders' and the name's, either of which may be missing.

    If both are slight, they are named and mended together. Otherwise the one that is far off is
    returned, with no edit. A greater `nearness` is a slighter fault.
    """
    if not folder_miss or not name_miss:
        return folder_miss or name_miss
    lies_elsewhere = folder_miss.code == "folder" and folder_miss.nearness <= Nearness.SIBLING
    if lies_elsewhere:
        return folder_miss._replace(nearness=Nearness.FAR, edited=None)
    if not name_miss.edited or name_miss.nearness <= Nearness.TWO_FAULTS:
        return name_miss._replace(nearness=Nearness.FAR, edited=None)
    if not folder_miss.edited:
        return folder_miss
    text = f"{folder_miss.text}, and {name_miss.text}"
    edited = folder_miss.edited._replace(name=name_miss.edited.name)
    return folder_miss._replace(text=text, nearness=Nearness.TWO_FAULTS, edited=edited)
