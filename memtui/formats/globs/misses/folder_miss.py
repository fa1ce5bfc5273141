"""Why a file's folders don't fit a pattern's.

Each near miss is found by trying its edit: if the edited pattern fits, that was the cause.
Here an `index` counts the pattern's steps, and a `depth` counts the path's folders, both from 0.
"""

from collections.abc import Sequence, Set
from functools import lru_cache

from memtui.formats.globs.misses.miss import Miss, Nearness, span_of
from memtui.formats.globs.misses.written import WrittenPattern, add_choice
from memtui.formats.globs.names import is_literal
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, GLOBSTARS, Names, Steps

# The folders in one of these are packages, and often have the same layout.
PACKAGE_FOLDERS = frozenset(
    "packages apps libs services modules crates plugins extensions projects workspaces".split()
)
MAX_PACKAGE_DEPTH = 3  # Further down, a folder of the same name is most likely something else.

_ANY_FOLDER_STEPS = frozenset(["*", *GLOBSTARS])
# In short words, one other letter makes another word, as in models and modals.
_MIN_LENGTH_FOR_ADDED_LETTER = 4
_MIN_LENGTH_FOR_REPLACED_LETTER = 7


@lru_cache(maxsize=2048)
def find_folder_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Say why the path's folders don't fit the pattern's, or return None if they fit."""
    if _folders_fit(pattern, folders):
        return None
    return (
        _find_letter_case_miss(pattern, folders)
        or _find_dot_folder_miss(pattern, folders)
        or _find_similar_name_miss(pattern, folders)
        or _find_too_deep_miss(pattern, folders)
        or _find_too_shallow_miss(pattern, folders)
        or _find_inside_package_miss(pattern, folders)
        or _find_sibling_package_miss(pattern, folders)
        or _make_not_under_miss(pattern, folders)
    )


@lru_cache(maxsize=2048)
def count_named_folders_passed(pattern: WrittenPattern, folders: Names) -> int:
    """Count the folders that the pattern names and the path has, before the path strays."""
    passed_steps = pattern.folders[: _count_steps_passed(pattern, folders)]
    return len([step for step in passed_steps if step not in _ANY_FOLDER_STEPS])


def _count_steps_passed(pattern: WrittenPattern, folders: Names) -> int:
    """Count the pattern's folder steps that fit the path, before the first one that fails."""
    return len(_depths_after_each_step(pattern, folders)) - 1  # Its first item is for no step.


def _folders_fit(pattern: WrittenPattern, folders: Names) -> bool:
    """Whether the pattern's folder steps take all the path's folders, with no step left over."""
    depths = _depths_after_each_step(pattern, folders)  # Item n: how deep n steps can lead.
    passes_every_step = len(depths) > len(pattern.folders)
    return passes_every_step and len(folders) in depths[-1]


@lru_cache(maxsize=2048)
def _depths_after_each_step(pattern: WrittenPattern, folders: Names) -> Sequence[Set[int]]:
    """Walk the pattern's folder steps down the path, up to the first step that fails.

    Item n of the result holds each number of folders that the first n steps can have taken. So it
    has one item more than the steps that pass, and its last item is where the walk stopped.
    """
    # Without its own steps the pattern is equal to many others, which then share cached results.
    matcher = WrittenPattern(pattern.dialect, pattern.style)
    depths = [{0}]
    for step in pattern.folders:
        if step in GLOBSTARS:
            crossable = _depths_that_fit(matcher, "*", folders)
            reached = set(depths[-1])
            for depth in range(len(folders)):
                if depth in reached and (step == ANYWHERE or depth in crossable):
                    reached.add(depth + 1)
        else:
            fitting = _depths_that_fit(matcher, step, folders)
            reached = {depth + 1 for depth in depths[-1] & fitting}
        if not reached:
            break
        depths.append(reached)
    return depths


@lru_cache(maxsize=2048)
def _depths_that_fit(pattern: WrittenPattern, step: str, folders: Names) -> frozenset[int]:
    """Return the depths of the folders whose names the step takes."""
    return frozenset(depth for depth, name in enumerate(folders) if pattern.fits(step, name))


def _find_letter_case_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if only letter case differs. The edit adds the path's spellings."""
    in_any_case = pattern.ignoring_case()
    if not _folders_fit(in_any_case, folders):
        return None
    edited = pattern
    differing_depths = []
    for depth, name in enumerate(folders):
        for index, step in enumerate(pattern.folders):
            if step in GLOBSTARS:
                continue
            if in_any_case.fits(step, name) and not pattern.fits(step, name):
                edited = _add_folder_choice(edited, index, name)
                differing_depths.append(depth)
    span = span_of(folders, min(differing_depths), max(differing_depths) + 1)
    return Miss("letter-case", "the letter case differs", span, Nearness.MATCHER, edited)


def _add_folder_choice(pattern: WrittenPattern, index: int, name: str) -> WrittenPattern:
    """Return the pattern with one folder step widened to take this name too."""
    step = add_choice(pattern.folders[index], pattern.dialect.escape(name))
    return pattern.with_folder_replaced(index, step)


def _find_dot_folder_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if the folders would fit, were wildcards to match a leading dot.

    It is near if naming one of the dot folders is enough.
    """
    dot_depths = [depth for depth, name in enumerate(folders) if name.startswith(".")]
    if not dot_depths or not _folders_fit(pattern.matching_dots(), folders):
        return None
    text = "* and ** pass over a folder whose name starts with a dot"
    for depth in dot_depths:
        edited = _admit_dot_folder(pattern, folders, folders[depth])
        if edited:
            span = span_of(folders, depth, depth + 1)
            return Miss("dot-folder", text, span, Nearness.MATCHER, edited)

    # Blame the first dot folder that the pattern doesn't get past.
    furthest = max(max(reached) for reached in _depths_after_each_step(pattern, folders))
    not_passed = [depth for depth in dot_depths if depth >= furthest]
    blamed = not_passed[0] if not_passed else dot_depths[-1]
    return Miss("dot-folder", text, span_of(folders, blamed, blamed + 1))


def _admit_dot_folder(
    pattern: WrittenPattern, folders: Names, dot_folder: str
) -> WrittenPattern | None:
    """Return the pattern with the dot folder as a choice beside one of its stars, if it then fits.

    For `.github`, the step `**` becomes `{**,.github/**}`. Return None if no such edit is enough.
    """
    name = pattern.dialect.escape(dot_folder)
    for index, step in enumerate(pattern.folders):
        if "*" not in step:
            continue
        stand_ins: list[Steps] = [(name,)]
        if step == GLOBSTAR:
            stand_ins = [(name, GLOBSTAR), (GLOBSTAR, name, GLOBSTAR)]
        for steps in stand_ins:
            if _folders_fit(pattern.with_folder_replaced(index, *steps), folders):
                return pattern.with_folder_replaced(index, add_choice(step, "/".join(steps)))
    return None


def _find_similar_name_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if the failing step and a folder differ only by a plural or a misspelling."""
    failing_index = _count_steps_passed(pattern, folders)
    if failing_index == len(pattern.folders):
        return None
    for wanted in pattern.choices(pattern.folders[failing_index]):
        for depth, name in enumerate(folders):
            if not _are_similar_names(wanted, name):
                continue
            edited = _add_folder_choice(pattern, failing_index, name)
            if _folders_fit(edited, folders):
                text = f"the folder is called {name}, and the pattern has {wanted}"
                span = span_of(folders, depth, depth + 1)
                return Miss("folder", text, span, Nearness.WORD, edited)
    return None


@lru_cache(maxsize=4096)
def _are_similar_names(wanted: str, name: str) -> bool:
    """Whether two names differ only in letter case and separators, by a plural, or by a typo."""
    if _without_case_and_separators(wanted) == _without_case_and_separators(name):
        return True
    shorter, longer = sorted((wanted.lower(), name.lower()), key=len)
    if not shorter or not is_literal(wanted) or shorter[0] != longer[0]:
        return False
    plurals = (shorter + "s", shorter + "es", shorter.removesuffix("y") + "ies")
    return longer in plurals or _differ_by_typo(shorter, longer)


def _without_case_and_separators(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def _differ_by_typo(shorter: str, longer: str) -> bool:
    """Whether two letters are swapped, or one is added or replaced. Another digit is no typo."""
    shared_length = 0
    while shared_length < len(shorter) and shorter[shared_length] == longer[shared_length]:
        shared_length += 1
    short_rest = shorter[shared_length:]
    long_rest = longer[shared_length:]
    if short_rest[:1].isdigit() or long_rest[:1].isdigit():
        return False

    with_first_two_swapped = long_rest[1:2] + long_rest[:1] + long_rest[2:]
    if short_rest == with_first_two_swapped:
        return True
    if short_rest == long_rest[1:] and len(shorter) >= _MIN_LENGTH_FOR_ADDED_LETTER:
        return True
    return short_rest[1:] == long_rest[1:] and len(shorter) >= _MIN_LENGTH_FOR_REPLACED_LETTER


def _find_too_deep_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if the path has all the pattern's folders, and more after or one between."""
    depths = _depths_after_each_step(pattern, folders)  # Item n: how deep n steps can lead.
    passes_every_step = len(depths) > len(pattern.folders)
    if passes_every_step:
        return _make_extra_last_folders_miss(pattern, folders, taken_count=max(depths[-1]))
    for index in reversed(range(1, len(depths))):
        if not _folders_fit(pattern.with_folder_inserted(index, "*"), folders):
            continue
        depth = min(depths[index])
        text = f"the file lies one folder too deep: the pattern has nothing for {folders[depth]}/"
        edited = _allow_any_depth_before(pattern, index)
        return Miss("depth", text, span_of(folders, depth, depth + 1), Nearness.DEPTH, edited)
    return None


def _make_extra_last_folders_miss(
    pattern: WrittenPattern, folders: Names, taken_count: int
) -> Miss:
    """Return the miss of a file that lies below the folder whose own files the pattern takes."""
    where = _as_folder_text(pattern.folders) or "the top folder"
    text = f"the file lies too deep: the pattern takes only files right in {where}"
    miss = Miss("depth", text, span_of(folders, taken_count, len(folders)))
    # A pattern for the top folder alone, or for one file, is most likely meant so.
    extra_count = len(folders) - taken_count
    is_for_another_file = is_literal(pattern.name) and extra_count > 1
    if not pattern.folders or is_for_another_file:
        return miss
    edited = _allow_any_depth_before(pattern, len(pattern.folders))
    return miss._replace(nearness=Nearness.DEPTH, edited=edited)


def _allow_any_depth_before(pattern: WrittenPattern, index: int) -> WrittenPattern:
    """Return the pattern with a `**` before step `index`. If the step before is `*`, that goes."""
    if pattern.folders[index - 1] == "*":
        return pattern.with_folder_replaced(index - 1, GLOBSTAR)
    return pattern.with_folder_inserted(index, GLOBSTAR)


def _find_too_shallow_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if the folders would fit without one of the pattern's `*` steps."""
    for index, step in enumerate(pattern.folders):
        if step != "*" or not _folders_fit(pattern.without_folder(index), folders):
            continue
        up_to_star = _as_folder_text(pattern.folders[: index + 1])
        text = f"the file lies one folder too high: the last * of {up_to_star} needs a folder"
        miss = Miss("depth", text)
        only_stars_follow = not pattern.name and set(pattern.folders[index:]) <= _ANY_FOLDER_STEPS
        if only_stars_follow:
            return miss  # As in packages/*/**, which is for what lies in a package.
        edited = pattern.with_folder_replaced(index, GLOBSTAR)
        return miss._replace(nearness=Nearness.DEPTH, edited=edited)
    return None


def _find_inside_package_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if the pattern would fit from a subfolder, as `src/*` does in `web/src`."""
    first_step = pattern.folders[0]
    if first_step in _ANY_FOLDER_STEPS:
        return None
    for depth in range(1, len(folders)):
        if pattern.fits(first_step, folders[depth]) and _folders_fit(pattern, folders[depth:]):
            package = "/".join(folders[:depth])
            text = (
                "the pattern starts at the top folder, "
                f"and this {first_step}/ lies under {package}/"
            )
            miss = Miss("depth", text, span_of(folders, 0, depth))
            if depth > MAX_PACKAGE_DEPTH or package.startswith("."):
                return miss
            edited = pattern.with_folder_inserted(0, GLOBSTAR)._replace(lead="")
            return miss._replace(nearness=Nearness.LAYOUT, edited=edited)
    return None


def _find_sibling_package_miss(pattern: WrittenPattern, folders: Names) -> Miss | None:
    """Return a miss if all fits but the name of a package.

    A folder counts as a package if it lies in one such as `apps`, or the pattern gives it a `src`.
    """
    depths = _depths_after_each_step(pattern, folders)  # Item n: how deep n steps can lead.
    failing_index = len(depths) - 1
    failing_depth = max(depths[-1])
    if failing_index == 0 or failing_depth == len(folders):
        return None
    if pattern.folders[failing_index - 1] in GLOBSTARS:
        return None

    later_steps = pattern.folders[failing_index + 1 :]
    holds_source = later_steps[:1] == ("src",)
    lies_among_packages = folders[failing_depth - 1] in PACKAGE_FOLDERS
    if not lies_among_packages and not holds_source:
        return None
    edited = _add_folder_choice(pattern, failing_index, folders[failing_depth])
    if not _folders_fit(edited, folders):
        return None
    return _make_not_under_miss(pattern, folders)._replace(nearness=Nearness.SIBLING, edited=edited)


def _make_not_under_miss(pattern: WrittenPattern, folders: Names) -> Miss:
    """Return a miss that names the pattern's folders, up to the first one that the path lacks."""
    if pattern.folders[0] == ANYWHERE:  # Whoever wrote docs/** thinks of the one at the top.
        pattern = pattern.without_folder(0)
    depths = _depths_after_each_step(pattern, folders)  # Item n: how deep n steps can lead.
    steps = pattern.folders[: len(depths)]  # Those that pass, and the one that fails.
    failing_depth = max(depths[-1])
    span = span_of(folders, failing_depth, min(failing_depth + 1, len(folders)))
    if GLOBSTAR not in steps:
        folder = _as_folder_text(steps)
        return Miss("folder", f"the file isn't under {folder}", span, folder=folder)

    last_globstar = max(index for index, step in enumerate(steps) if step == GLOBSTAR)
    before_globstar = steps[:last_globstar]
    after_globstar = steps[last_globstar + 1 :]
    folder = _as_folder_text(after_globstar)
    text = f"the file isn't under any {folder}"
    if any(step not in GLOBSTARS for step in before_globstar):
        text += f" in {_as_folder_text(before_globstar)}"
    if len(after_globstar) == 1:  # Any folder that the globstar crosses could have been the one.
        span = span_of(folders, min(depths[-1]), len(folders))
    return Miss("folder", text, span, folder=folder)


def _as_folder_text(steps: Steps) -> str:
    """Return the steps as their author wrote them, with a slash after each."""
    return "".join(f"{step}/" for step in steps if step != ANYWHERE)
