"""Write patterns in another dialect."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from memtui.formats.globs.compare import (
    Matcher,
    likely_routes,
    means_the_same,
)
from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.route import GLOBSTAR, GLOBSTARS, Route, Steps

_ALL_INSIDE = (GLOBSTAR, "*")  # The last steps of a route to all that a folder holds.

# A pattern, and after it the exclusion that it needs, if any. Empty if no pattern can say it.
_Spelling = list[str]


def propose_translations(source: Matcher, dialect: Dialect, base: Path) -> Iterator[list[str]]:
    """Yield lists of patterns that may mean the same in the other dialect, most readable first.

    The first is the list as it is. The others leave out the patterns that start with `!`.
    """
    yield list(source.patterns)
    inclusions = [pattern for pattern in source.patterns if not pattern.startswith("!")]
    for translate_pattern in (_translate_readably, _translate_exactly):
        spellings: list[_Spelling] = []
        for pattern in inclusions:
            spellings += translate_pattern(pattern, source, dialect, base)
        patterns = _join_spellings(spellings)
        if patterns:
            yield patterns


def _translate_readably(
    pattern: str, source: Matcher, dialect: Dialect, base: Path
) -> list[_Spelling]:
    """Spell what the pattern's author likely meant. If it means the same there, it stays."""
    routes = likely_routes(source.dialect, pattern)
    spellings = _spell_routes(routes, source.base, dialect, base)
    if means_the_same(pattern, source.dialect, source.base, dialect, base):
        return [[pattern]]
    return spellings


def _translate_exactly(
    pattern: str, source: Matcher, dialect: Dialect, base: Path
) -> list[_Spelling]:
    """Spell every route of the pattern, even one that its author hardly meant."""
    routes = list(source.dialect.compile(pattern).routes)
    return _spell_routes(routes, source.base, dialect, base)


def _join_spellings(spellings: list[_Spelling]) -> list[str]:
    """Make one list of the patterns, without repeats or empty ones."""
    # A spelling of two patterns ends in an exclusion, which must precede all other patterns, or it
    # would apply to them too.
    with_exclusions_first = sorted(spellings, key=len, reverse=True)
    patterns = dict.fromkeys(chain.from_iterable(with_exclusions_first))
    return [pattern for pattern in patterns if pattern]


def _spell_routes(
    routes: list[Route], old_base: Path, dialect: Dialect, new_base: Path
) -> list[_Spelling]:
    """Write routes that start from one folder as patterns of the dialect, from another."""
    spellings = []
    for route in routes:
        for steps in _rebase(route, old_base, new_base, dialect):
            spellings.append(_spell_steps(steps, dialect))
    return spellings


def _rebase(route: Route, old_base: Path, new_base: Path, dialect: Dialect) -> list[Steps]:
    """Return the steps that lead from the new base to the route's files.

    From a higher folder there is one way. From a deeper one there may be several, or none.
    """
    if old_base.is_relative_to(new_base):
        down_to_old_base = old_base.parts[len(new_base.parts) :]
        first_steps = [dialect.escape(name) for name in down_to_old_base]
        return [(*first_steps, *route.steps)]
    down_to_new_base = new_base.parts[len(old_base.parts) :]
    return [route.steps[count:] for count in route.steps_done_in(down_to_new_base)]


def _spell_steps(steps: Steps, dialect: Dialect) -> _Spelling:
    """Write the steps as a pattern of the dialect, followed by an exclusion if it needs one.

    The list is empty if the dialect can't express the steps.
    """
    steps = _merge_globstars(steps)
    takes_all_inside = steps[-2:] == _ALL_INSIDE
    text = "/".join(steps)
    if takes_all_inside:
        text = text.removesuffix("/*")

    if text == GLOBSTAR:  # Every agent but one takes a bare `**` for "always load the rule".
        if dialect.strips_dot_slash:
            return ["./**"]
        return ["**/*"]
    if not dialect.matches_base_names:
        return [text]
    if not dialect.takes_folders:
        return _spell_for_minimatch(steps, text)

    if "/" not in text.removesuffix("/**"):  # Without a slash it would match at every depth.
        text = "/" + text
    if steps[-1] == "*" and not takes_all_inside:
        # A last star would match subfolders too, and with them all that they hold.
        return [text, f"!{text}/"]
    return [text]


def _spell_for_minimatch(steps: Steps, text: str) -> _Spelling:
    """Write the steps for a dialect in which a pattern without a slash matches at any depth.

    `text` is the steps joined by slashes. Return a list of one pattern, or an empty list for a
    name in the top folder alone, which such a dialect can't express.
    """
    is_name_at_any_depth = len(steps) == 2 and steps[0] == GLOBSTAR
    if is_name_at_any_depth:
        return [steps[1]]
    is_name_in_top_folder = "/" not in text
    if is_name_in_top_folder:
        return []
    return [text]


def _merge_globstars(steps: Steps) -> Steps:
    """Put one `**` in the place of each run of globstars, of either kind."""
    merged: list[str] = []
    for step in steps:
        if step not in GLOBSTARS:
            merged.append(step)
        elif not merged or merged[-1] != GLOBSTAR:
            merged.append(GLOBSTAR)
    return tuple(merged)
