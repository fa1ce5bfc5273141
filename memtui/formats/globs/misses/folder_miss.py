"""Why a file's folders don't fit a pattern's.

Each near miss is found by trying its edit: if the edited pattern fits, that was the cause.
"""

from collections.abc import Sequence, Set
from functools import lru_cache

from memtui.formats.globs.misses.miss import Miss, Nearness, span_of
from memtui.formats.globs.misses.written import Written, or_else
from memtui.formats.globs.names import is_literal
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, STARS, Names

# The folders in one of these are packages, and often have the same layout.
PACKAGE_FOLDERS = frozenset(
    "packages apps libs services modules crates plugins extensions projects workspaces".split()
)
MAX_PACKAGE_DEPTH = 3  # Further down, a folder of the same name is most likely something else.


@lru_cache(maxsize=4096)
def _places_taken(pattern: Written, step: str, folders: Names) -> frozenset[int]:
    return frozenset(at for at, name in enumerate(folders) if pattern.fits(step, name))


@lru_cache(maxsize=4096)
def _walk(pattern: Written, folders: Names) -> Sequence[Set[int]]:
    """Before the first step and after each, how many of the folders can have been taken.

    It ends at the first step that fails.
    """
    matcher = Written(pattern.dialect, pattern.style, "", (), "", "")  # The same for many.
    reached = [{0}]
    for step in pattern.folders:
        taken = _places_taken(matcher, "*" if step in STARS else step, folders)
        if step in STARS:
            following = set(reached[-1])
            for at in range(len(folders)):
                if at in following and (step == ANYWHERE or at in taken):
                    following.add(at + 1)
        else:
            following = {at + 1 for at in reached[-1] & taken}
        if not following:
            break
        reached.append(following)
    return reached


def _fits(pattern: Written, folders: Names) -> bool:
    reached = _walk(pattern, folders)
    return len(reached) > len(pattern.folders) and len(folders) in reached[-1]


@lru_cache(maxsize=4096)
def named_steps_taken(pattern: Written, folders: Names) -> int:
    """How many of the folders that the pattern names the path has, before it strays."""
    taken = pattern.folders[: len(_walk(pattern, folders)) - 1]
    return sum(step not in (*STARS, "*") for step in taken)


@lru_cache(maxsize=4096)
def folder_miss(pattern: Written, folders: Names) -> Miss | None:
    """None if the folders fit."""
    if _fits(pattern, folders):
        return None
    return (
        _letter_case(pattern, folders)
        or _dot_folder(pattern, folders)
        or _like_name(pattern, folders)
        or _too_deep(pattern, folders)
        or _too_shallow(pattern, folders)
        or _under_a_package(pattern, folders)
        or _sibling(pattern, folders)
        or not_under(pattern, folders)
    )


def _letter_case(pattern: Written, folders: Names) -> Miss | None:
    folded = pattern.with_style(fold=True)
    if not _fits(folded, folders):
        return None
    edited, places = pattern, []
    for at, name in enumerate(folders):
        for place, step in enumerate(pattern.folders):
            if step not in STARS and folded.fits(step, name) and not pattern.fits(step, name):
                edited = _also_taking(edited, place, name)
                places.append(at)
    span = span_of(folders, min(places), max(places) + 1)
    return Miss("letter-case", "the letter case differs", span, Nearness.MATCHER, edited)


def _also_taking(pattern: Written, place: int, name: str) -> Written:
    step = or_else(pattern.folders[place], pattern.dialect.escape(name))
    return pattern.with_folders(place, place + 1, step)


def _dot_folder(pattern: Written, folders: Names) -> Miss | None:
    hidden = [at for at, name in enumerate(folders) if name.startswith(".")]
    if not (hidden and _fits(pattern.with_style(dots=True), folders)):
        return None
    text = "* and ** pass over a folder whose name starts with a dot"
    reached = _walk(pattern, folders)
    for at in hidden:
        name = pattern.dialect.escape(folders[at])
        for place, step in enumerate(pattern.folders):
            for steps in ((name,), (name, GLOBSTAR), (GLOBSTAR, name, GLOBSTAR)):
                is_same_kind = (step == GLOBSTAR) == (GLOBSTAR in steps)
                tried = pattern.with_folders(place, place + 1, *steps)
                if "*" in step and is_same_kind and _fits(tried, folders):
                    edited = pattern.with_folders(place, place + 1, or_else(step, "/".join(steps)))
                    span = span_of(folders, at, at + 1)
                    return Miss("dot-folder", text, span, Nearness.MATCHER, edited)
    furthest = max(map(max, reached))
    at = next((at for at in hidden if at >= furthest), hidden[-1])
    return Miss("dot-folder", text, span_of(folders, at, at + 1))


def _like_name(pattern: Written, folders: Names) -> Miss | None:
    """A plural, or a misspelling on either side."""
    place = len(_walk(pattern, folders)) - 1
    if place == len(pattern.folders):
        return None
    for wanted in pattern.choices(pattern.folders[place]):
        for at, name in enumerate(folders):
            if not _are_alike(wanted, name):
                continue
            edited = _also_taking(pattern, place, name)
            if _fits(edited, folders):
                text = f"the folder is called {name}, and the pattern has {wanted}"
                return Miss("folder", text, span_of(folders, at, at + 1), Nearness.WORD, edited)
    return None


@lru_cache(maxsize=8192)
def _are_alike(wanted: str, name: str) -> bool:
    if _bare(wanted) == _bare(name):
        return True
    shorter, longer = sorted((wanted.lower(), name.lower()), key=len)
    if not (shorter and is_literal(wanted) and shorter[0] == longer[0]):
        return False
    if longer in (shorter + "s", shorter + "es", shorter.removesuffix("y") + "ies"):
        return True
    # In short words, one other letter makes another word, as in models and modals.
    same = 0
    while same < len(shorter) and shorter[same] == longer[same]:
        same += 1
    one, other = shorter[same:], longer[same:]
    if any(letter.isdigit() for letter in one[:1] + other[:1]):
        return False
    is_swap = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    is_added = len(shorter) >= 4 and one == other[1:]
    is_replaced = len(shorter) >= 7 and one[1:] == other[1:]
    return is_swap or is_added or is_replaced


def _bare(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def _too_deep(pattern: Written, folders: Names) -> Miss | None:
    """The path has all the pattern's folders, and more after them or between them."""
    reached = _walk(pattern, folders)
    if len(reached) > len(pattern.folders):
        return _deeper_at_the_end(pattern, folders, max(reached[-1]))
    for place in range(len(reached) - 1, 0, -1):
        one_more = pattern.with_folders(place, place, "*")
        if not _fits(one_more, folders):
            continue
        at = min(reached[place])
        text = f"the file lies one folder too deep: the pattern has nothing for {folders[at]}/"
        edited = _any_depth_at(pattern, place)
        return Miss("depth", text, span_of(folders, at, at + 1), Nearness.DEPTH, edited)
    return None


def _deeper_at_the_end(pattern: Written, folders: Names, taken: int) -> Miss:
    where = _shown(pattern.folders) or "the top folder"
    text = f"the file lies too deep: the pattern takes only files right in {where}"
    miss = Miss("depth", text, span_of(folders, taken, len(folders)))
    # A pattern for the top folder alone, or for one file, is most likely meant so.
    is_one_file = is_literal(pattern.name) and len(folders) - taken > 1
    if not pattern.folders or is_one_file:
        return miss
    edited = _any_depth_at(pattern, len(pattern.folders))
    return miss._replace(nearness=Nearness.DEPTH, edited=edited)


def _any_depth_at(pattern: Written, place: int) -> Written:
    if pattern.folders[place - 1] == "*":
        return pattern.with_folders(place - 1, place, GLOBSTAR)
    return pattern.with_folders(place, place, GLOBSTAR)


def _too_shallow(pattern: Written, folders: Names) -> Miss | None:
    for place, step in enumerate(pattern.folders):
        if step == "*" and _fits(pattern.with_folders(place, place + 1), folders):
            stars = _shown(pattern.folders[: place + 1])
            text = f"the file lies one folder too high: the last * of {stars} needs a folder"
            miss = Miss("depth", text)
            if not pattern.name and set(pattern.folders[place:]) <= {"*", *STARS}:
                return miss  # As in packages/*/**, which is for what lies in a package.
            edited = pattern.with_folders(place, place + 1, GLOBSTAR)
            return miss._replace(nearness=Nearness.DEPTH, edited=edited)
    return None


def _under_a_package(pattern: Written, folders: Names) -> Miss | None:
    first = pattern.folders[0]
    if first in (*STARS, "*"):
        return None
    for count in range(1, len(folders)):
        if pattern.fits(first, folders[count]) and _fits(pattern, folders[count:]):
            above = "/".join(folders[:count])
            text = f"the pattern starts at the top folder, and this {first}/ lies under {above}/"
            miss = Miss("depth", text, span_of(folders, 0, count))
            if count > MAX_PACKAGE_DEPTH or above.startswith("."):
                return miss
            edited = pattern.with_folders(0, 0, GLOBSTAR)._replace(lead="")
            return miss._replace(nearness=Nearness.LAYOUT, edited=edited)
    return None


def _sibling(pattern: Written, folders: Names) -> Miss | None:
    """All fits but the name of a package."""
    reached = _walk(pattern, folders)
    place = len(reached) - 1
    at = max(reached[place])
    if not place or pattern.folders[place - 1] in STARS or at == len(folders):
        return None
    holds_source = pattern.folders[place + 1 : place + 2] == ("src",)
    if not (folders[at - 1] in PACKAGE_FOLDERS or holds_source):
        return None
    edited = _also_taking(pattern, place, folders[at])
    if not _fits(edited, folders):
        return None
    return not_under(pattern, folders)._replace(nearness=Nearness.SIBLING, edited=edited)


def not_under(pattern: Written, folders: Names) -> Miss:
    """Names the pattern's folders up to the first that the path lacks."""
    if pattern.folders[0] == ANYWHERE:  # Whoever wrote docs/** thinks of the one at the top.
        pattern = pattern.with_folders(0, 1)
    reached = _walk(pattern, folders)
    steps = pattern.folders[: len(reached)]
    at = max(reached[-1])
    span = span_of(folders, at, min(at + 1, len(folders)))
    if GLOBSTAR not in steps:
        folder = _shown(steps)
        return Miss("folder", f"the file isn't under {folder}", span, folder=folder)

    last_star = len(steps) - 1 - steps[::-1].index(GLOBSTAR)
    folder = _shown(steps[last_star + 1 :])
    text = f"the file isn't under any {folder}"
    if set(steps[:last_star]) - set(STARS):
        text += f" in {_shown(steps[:last_star])}"
    if last_star == len(steps) - 2:
        span = span_of(folders, min(reached[-1]), len(folders))
    return Miss("folder", text, span, folder=folder)


def _shown(steps: Names) -> str:
    return "".join(f"{step}/" for step in steps if step != ANYWHERE)
