"""Find the paths on which two lists of patterns disagree, making up paths where need be."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.route import ANYWHERE, GLOBSTARS, Names, Route

MAX_PROBES = 4000
MAX_EXAMPLES = 20  # For one pattern.
_MAX_PROBED_ROUTES = 200  # For one list of patterns.
_MAX_PATHS_PER_ROUTE = 12

# The kinds of disagreement. The first three come of the dialects, and no pattern can avoid them.
LETTER_CASE = "letter case"
LEADING_DOT = "a leading dot"
FILE_OR_FOLDER = "file or folder"
_UNEXCUSED = ""

_ENDS_IN_EXTENSION = r".\.[\w*?\[\]]+$"
_CHARACTER_CLASS = r"\[[!^]?(?P<members>\]?[^\]]*)\]"
_ESCAPE_OR_WILDCARDS = r"\\(?P<escaped>.)|[*?]+"


class Matcher(NamedTuple):
    """A list of patterns, with their dialect and the folder that they start from."""

    dialect: Dialect
    patterns: Sequence[str]
    base: Path

    def hits(self, path: Path) -> bool:
        """Whether the list matches the path."""
        return self.dialect.decide(self.patterns, path, self.base).hit

    def routes(self) -> list[Route]:
        """Return the routes of all the patterns, those of exclusions too."""
        routes: list[Route] = []
        for pattern in self.patterns:
            routes += self.dialect.compile(pattern).routes
        return routes


def likely_routes(dialect: Dialect, pattern: str) -> list[Route]:
    """Return the routes that the pattern's author most likely had in mind.

    That leaves out those that take `*.ts` for a folder, or the `src` of `src/**` for a file.
    """
    all_routes = dialect.compile(pattern).routes
    routes = [route for route in all_routes if not _takes_file_for_folder(route)]
    if pattern.endswith("/**"):  # Keep the routes to what is inside the folder.
        return [route for route in routes if route.steps[-1] == "*"]
    return routes


def _takes_file_for_folder(route: Route) -> bool:
    """Whether the route matches all that is in a folder whose name looks like a file's."""
    if route.steps[-2:] != (ANYWHERE, "*"):
        return False
    steps_to_folder = route.steps[:-2]
    return bool(steps_to_folder) and _looks_like_file_name(steps_to_folder[-1])


def _looks_like_file_name(name: str) -> bool:
    return bool(re.search(_ENDS_IN_EXTENSION, name))


def make_example_paths(matcher: Matcher) -> Iterator[Path]:
    """Yield the simplest path that each pattern's routes name, whether it exists or not."""
    for pattern in matcher.patterns:
        for route in likely_routes(matcher.dialect, pattern)[:MAX_EXAMPLES]:
            examples_by_step = [_examples_of_step(step) for step in route.steps]
            if not all(examples_by_step):
                continue
            names: list[str] = []
            for examples in examples_by_step:
                names += examples[0]
            yield matcher.base.joinpath(*names)


def _examples_of_step(step: str) -> list[Names]:
    """Make up examples of what one step may take, the simplest first.

    Each is a tuple of names, since a globstar takes any number of them.
    A character class is tried with its first member, and with a letter that it seldom holds.
    """
    if step in GLOBSTARS:
        return [(), ("x",), ("x", "y")]
    with_first_members = re.sub(_CHARACTER_CLASS, _first_member, step)
    with_other_letters = re.sub(_CHARACTER_CLASS, "q", step)
    examples: list[Names] = []
    for text in (with_first_members, with_other_letters):
        name = re.sub(_ESCAPE_OR_WILDCARDS, _text_that_fits, text)
        if name not in ("", ".", "..") and (name,) not in examples:
            examples.append((name,))
    return examples


def _first_member(character_class: re.Match[str]) -> str:
    return character_class["members"][:1]


def _text_that_fits(match: re.Match[str]) -> str:
    """Return the character that an escape stands for, or enough letters for some wildcards."""
    if match["escaped"]:
        return match["escaped"]
    letter_count = max(1, match.group().count("?"))
    return "x" * letter_count


def make_probe_paths(*matchers: Matcher) -> list[Path]:
    """Make up paths that each route matches, and near relatives that tell the dialects apart."""
    paths: list[Path] = []
    for matcher in matchers:
        for route in matcher.routes()[:_MAX_PROBED_ROUTES]:
            for example in _examples_of_route(route):
                paths += [matcher.base.joinpath(*names) for names in _with_relatives(example)]
    return list(dict.fromkeys(paths))[:MAX_PROBES]


def _examples_of_route(route: Route) -> Iterator[Names]:
    """Make up a few paths for the route, by combining the examples of its steps."""
    examples_by_step = [_examples_of_step(step) for step in route.steps]
    for combination in islice(product(*examples_by_step), _MAX_PATHS_PER_ROUTE):
        names = tuple(chain.from_iterable(combination))
        if names:
            yield names


def _with_relatives(names: Names) -> list[Names]:
    """Return the path, and paths that differ from it in depth, letter case or a leading dot."""
    *folders, file_name = names
    return [
        names,
        ("lib", *names),
        (*folders, "sub", file_name),
        (*names, "inner.txt"),
        (*folders, file_name.swapcase()),
        tuple(name.swapcase() for name in names),
        (*folders, f".{file_name}"),
        (*folders, ".dot", file_name),
        (".dot", *names),
    ]


def find_disagreements(one: Matcher, other: Matcher, paths: Iterable[Path]) -> dict[str, Path]:
    """Return the first of the paths that shows each kind of disagreement, by its kind.

    A kind is a difference of the dialects, such as `LETTER_CASE`, or "" if none explains it.
    `other` is taken to be a translation of `one`. Only paths under both base folders count.
    """
    deeper_base = max(one.base, other.base).parts  # A folder sorts after those above it.
    example_by_kind: dict[str, Path] = {}
    for path in paths:
        folders = path.parts[:-1]
        if folders[: len(deeper_base)] != deeper_base:
            continue
        original_hits = one.hits(path)
        if original_hits == other.hits(path):
            continue
        if original_hits:
            kind = _classify_disagreement(path.parts, wide=one, narrow=other, wide_is_copy=False)
        else:
            kind = _classify_disagreement(path.parts, wide=other, narrow=one, wide_is_copy=True)
        example_by_kind.setdefault(kind, path)
    return example_by_kind


def _classify_disagreement(parts: Names, wide: Matcher, narrow: Matcher, wide_is_copy: bool) -> str:
    """Say why the wide matcher takes the path with these parts, and the narrow one doesn't.

    The result is `_UNEXCUSED` if no difference between the dialects explains it.
    """
    # The narrow one misses the path, so if a route of its own fits, a `!` must be at work.
    is_excluded = _any_route_matches(narrow, parts)
    if not is_excluded:
        if _any_route_matches(narrow, parts, ignores_case=True):
            return LETTER_CASE
        if _any_route_matches(narrow, parts, ignores_case=True, matches_dots=True):
            return LEADING_DOT
    if wide.dialect.takes_folders and _mixes_up_file_and_folder(parts, wide, narrow, wide_is_copy):
        return FILE_OR_FOLDER
    return _UNEXCUSED


def _any_route_matches(matcher: Matcher, parts: Names, **style_changes: bool) -> bool:
    """Whether any of the matcher's routes takes the absolute path, once its style is changed."""
    names = parts[len(matcher.base.parts) :]
    for route in matcher.routes():
        restyled = Route(route.steps, route.style._replace(**style_changes))
        if restyled.matches(names):
            return True
    return False


def _mixes_up_file_and_folder(
    parts: Names, wide: Matcher, narrow: Matcher, wide_is_copy: bool
) -> bool:
    """Whether the wide matcher takes the path only as it can't tell a file from a folder.

    To gitignore, a name stands for a file and for a folder with all that it holds.
    `wide_is_copy` says that the wide one was translated from the narrow one, whose names were all
    meant for files. In an original, only a name with an extension is taken to be meant so.
    """
    routes_to_a_name = [route for route in wide.routes() if route.steps[-1] != "*"]

    def is_named(absolute_names: Names) -> bool:
        names = absolute_names[len(wide.base.parts) :]
        return any(route.matches(names) for route in routes_to_a_name)

    # A name that was meant for a file is taken for one of the path's folders.
    base_depth = max(len(wide.base.parts), len(narrow.base.parts))
    for depth in range(base_depth + 1, len(parts)):
        folder = parts[:depth]
        if is_named(folder) and (wide_is_copy or _looks_like_file_name(folder[-1])):
            return True

    # Or a name that was meant for a folder is taken for the file.
    if not is_named(parts):
        return False
    file_inside = (*parts, "x")
    return _any_route_matches(narrow, file_inside, ignores_case=True, matches_dots=True)


def find_disputed_path(one: Matcher, other: Matcher) -> Path | None:
    """Find a path on which the two disagree, for a cause that other patterns could avoid."""
    # Trying each shared pattern alone is far quicker than trying its paths on whole lists.
    agreed = _find_agreed_patterns(one, other)
    paths = make_probe_paths(_without_patterns(one, agreed), _without_patterns(other, agreed))
    paths.sort(key=lambda path: not path.suffix)  # Paths with an extension are plainer examples.
    for path in paths:
        if _disagree_without_excuse(one, other, path):
            return path
    return None


def _find_agreed_patterns(one: Matcher, other: Matcher) -> set[str]:
    """Find the patterns that both lists have, and that mean the same in both.

    With a `!` in either list, no pattern can be judged alone, so none is returned.
    """
    if any(pattern.startswith("!") for pattern in (*one.patterns, *other.patterns)):
        return set()
    agreed = set()
    for pattern in set(one.patterns) & set(other.patterns):
        if means_the_same(pattern, one.dialect, one.base, other.dialect, other.base):
            agreed.add(pattern)
    return agreed


def _without_patterns(matcher: Matcher, unwanted: set[str]) -> Matcher:
    kept = [pattern for pattern in matcher.patterns if pattern not in unwanted]
    return matcher._replace(patterns=kept)


@lru_cache(maxsize=4096)
def means_the_same(
    pattern: str, dialect: Dialect, base: Path, new_dialect: Dialect, new_base: Path
) -> bool:
    """Whether the pattern takes the same made-up paths in both dialects.

    Differences that no pattern could avoid, such as in letter case, don't count.
    """
    original = Matcher(dialect, [pattern], base)
    copy = Matcher(new_dialect, [pattern], new_base)
    paths = make_probe_paths(original, copy)
    return not any(_disagree_without_excuse(original, copy, path) for path in paths)


def _disagree_without_excuse(one: Matcher, other: Matcher, path: Path) -> bool:
    """Whether just one of them takes the path, and no difference of the dialects explains it."""
    return _UNEXCUSED in find_disagreements(one, other, [path])
