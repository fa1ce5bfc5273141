"""How each kind of glob library turns a pattern into routes, and a list of them into a decision."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs.braces import (
    check_nesting,
    expand_and_trim,
    expand_like_shell,
    expand_without_ranges,
)
from memtui.formats.globs.names import Style, TooCostly
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, Names, Route

MAX_LENGTH = 4096
MAX_PATTERNS = 500

_NEEDS_ESCAPING = r"[\[*?]|(?<=[+@!])\("  # A wildcard, a bracket, or the ( of an extglob group.
_UNCLOSED_BRACKET = r"(?<!\\)\[[^\]]*$"
_UNCLOSED_BRACKET_TO_LAST_STARS = r"(?<!\\)\[[^\]/]*\*\*$"
_NEGATED_CLASS_START = r"(?<!\\)\[([!^])"


class Glob(NamedTuple):
    """A compiled pattern."""

    routes: tuple[Route, ...]  # The files that it names, leaving negation aside.
    negated: bool = False
    absolute: bool = False  # It is matched against the whole path, from the root of the disk.

    def matches(self, names: Names) -> bool:
        """Whether any route takes the path, leaving negation aside."""
        for route in self.routes:  # noqa: SIM110 - a generator doubles the cost of this hot loop
            if route.matches(names):
                return True
        return False


class Decision(NamedTuple):
    """Whether a list of patterns matches a path."""

    hit: bool
    pattern_index: int | None  # The pattern that settles it, if one does.


_NO_PATTERN_MATCHES = Decision(hit=False, pattern_index=None)


class Dialect(ABC):
    """The meaning that one glob library gives to patterns."""

    matches_base_names = True  # A pattern without a slash matches a name at any depth.
    negation_excludes: bool  # A `!` takes paths out of the list's matches, rather than inverting.
    has_escapes = True  # A backslash escapes a character, and so can't stand between folders.
    strips_dot_slash = False  # A leading `./` is dropped, rather than matching nothing.
    takes_folders = False  # A pattern that matches a folder matches all that is in it.

    @abstractmethod
    def alternatives(self, pattern: str) -> list[str]:
        """Return the patterns that expanding this one's braces gives."""

    @abstractmethod
    def compile(self, pattern: str) -> Glob:
        """Turn the pattern into routes. Raises `TooCostly` past a limit."""

    @abstractmethod
    def decide(self, patterns: Sequence[str], path: Path, base: Path) -> Decision:
        """Decide whether the patterns, which start from `base`, match the path."""

    def escape(self, name: str) -> str:
        """Return a segment that matches just this name. Special characters go in brackets."""
        return re.sub(_NEEDS_ESCAPING, r"[\g<0>]", name)


def names_under(path: Path, base: Path) -> Names:
    """Return the path's names below `base`, or an empty tuple if the path is outside it.

    Agents take a first name that starts with `..` to be outside.
    """
    return _cached_names_under(str(path), str(base))


@lru_cache(maxsize=256)
def _cached_names_under(path_text: str, base_text: str) -> Names:
    """Do the work of `names_under`.

    Texts are quicker cache keys than paths, which on Windows are also equal in any letter case.
    """
    path = Path(path_text)
    base = Path(base_text)
    names = path.parts[len(base.parts) :]
    if names and path.is_relative_to(base) and not names[0].startswith(".."):
        return names
    return ()


def names_seen_by(glob: Glob, path: Path, base: Path) -> Names:
    """Return the names that the glob is matched against: the whole path, or those below `base`."""
    if glob.absolute:
        return tuple(path.as_posix().split("/"))
    return names_under(path, base)


def check_pattern_count(patterns: Sequence[object]) -> None:
    """Raise `TooCostly` if a rule has too many patterns."""
    if len(patterns) > MAX_PATTERNS:
        raise TooCostly(f"the rule has over {MAX_PATTERNS} of them")


def _check_size(pattern: str) -> None:
    """Raise `TooCostly` if the pattern is too long, or its braces are nested too deep."""
    if len(pattern) > MAX_LENGTH:
        raise TooCostly(f"it is over {MAX_LENGTH:,} characters long")
    check_nesting(pattern)


def _is_negated(pattern: str) -> bool:
    """Whether the pattern starts with an odd number of `!`. Two of them cancel out."""
    mark_count = len(pattern) - len(pattern.lstrip("!"))
    return mark_count % 2 == 1


class Minimatch(Dialect):
    """npm's minimatch. A list matches when any one pattern does.

    `dots` is its option `dot`. `base_names` is its option `matchBase`, with which a pattern
    without a slash matches a file's name at any depth. With `absolute`, patterns see the whole
    path, and not only the part below the base folder.
    """

    negation_excludes = False
    has_escapes = False

    def __init__(self, dots: bool = False, base_names: bool = True, absolute: bool = False) -> None:
        self._style = Style(matches_dots=dots, ignores_case=False, extglob=True)
        self.matches_base_names = base_names
        self._is_absolute = absolute

    def alternatives(self, pattern: str) -> list[str]:
        return expand_like_shell(pattern)

    @lru_cache(maxsize=8192)  # noqa: B019 - dialects live as long as the program
    def compile(self, pattern: str) -> Glob:
        """Make a route of each alternative. A pattern that starts with `#` is a comment."""
        _check_size(pattern)
        pattern = pattern.replace("\\", "/")
        if pattern.startswith("#"):
            return Glob(routes=())
        alternatives = dict.fromkeys(self.alternatives(pattern.lstrip("!")))
        routes = tuple(self._make_route(alternative) for alternative in alternatives)
        return Glob(routes, _is_negated(pattern), self._sees_whole_path(pattern))

    def _sees_whole_path(self, pattern: str) -> bool:
        """Whether the pattern is matched against the absolute path."""
        if self._is_absolute or pattern.startswith("/"):
            return True
        has_drive_letter = pattern[1:2] == ":"
        return has_drive_letter and Path(pattern).is_absolute()

    def _make_route(self, alternative: str) -> Route:
        """Turn a pattern without braces into a route that ends at a file's name."""
        steps = _simplify_steps(re.split(r"/+", alternative))
        if not steps:  # As for `a/..`. No file has an empty name, so this matches nothing.
            return Route(("",), self._style)
        if self.matches_base_names and len(steps) == 1:
            name = "*" if steps[0] == GLOBSTAR else steps[0]
            return Route((ANYWHERE, name), self._style)
        if steps[-1] == GLOBSTAR:
            steps.append("*")
        return Route(tuple(steps), self._style)

    def decide(self, patterns: Sequence[str], path: Path, base: Path) -> Decision:
        """Find the first pattern that matches the path.

        A pattern that is too costly raises its error only if no other pattern matches.
        """
        check_pattern_count(patterns)
        relative_names = names_under(path, base)
        too_costly = None
        for index, pattern in enumerate(patterns):
            try:
                glob = self.compile(pattern)
                names = relative_names
                if glob.absolute:
                    names = names_seen_by(glob, path, base)
                if names and glob.matches(names) != glob.negated:
                    return Decision(hit=True, pattern_index=index)
            except TooCostly as error:
                too_costly = error
        if too_costly:
            raise too_costly
        return _NO_PATTERN_MATCHES


def _simplify_steps(steps: list[str]) -> list[str]:
    """Resolve each `folder/..`, and make one globstar of several in a row."""
    simplified: list[str] = []
    for step in steps:
        previous = simplified[-1] if simplified else ""
        if step == ".." and previous not in ("", ".", "..", GLOBSTAR):
            simplified.pop()
        elif step != GLOBSTAR or previous != GLOBSTAR:
            simplified.append(step)
    return simplified


class PathOrName(Minimatch):
    """A pattern is tried on the relative path and on the file's name, and either will do."""

    has_escapes = True
    strips_dot_slash = True
    _STYLE = Style(matches_dots=True, ignores_case=False, extglob=False)

    def alternatives(self, pattern: str) -> list[str]:
        return expand_without_ranges(pattern)

    @lru_cache(maxsize=8192)  # noqa: B019 - dialects live as long as the program
    def compile(self, pattern: str) -> Glob:
        """Make a route of each alternative that can match. One with an unclosed `[` can't."""
        _check_size(pattern)
        negated = _is_negated(pattern)
        routes = []
        for alternative in self.alternatives(pattern.lstrip("!").removeprefix("./")):
            if re.search(_UNCLOSED_BRACKET, alternative):
                continue
            steps = alternative.split("/")
            if steps[-1] == GLOBSTAR:
                steps.append("*")
            # A `!` pattern is tried on the path and on the bare name, and misses only if the rest
            # fits both. So an alternative that can't fit a bare name never makes it miss.
            can_fit_a_name = set(steps[:-1]) <= {GLOBSTAR}
            if negated and not can_fit_a_name:
                continue
            if not negated and len(steps) == 1:
                steps.insert(0, ANYWHERE)
            routes.append(Route(tuple(steps), self._STYLE))
        return Glob(tuple(routes), negated)


class _Targets(NamedTuple):
    """The routes to the files, and to the folders, that a gitignore pattern itself names."""

    files: list[Route]
    folders: list[Route]


class Gitignore(Dialect):
    """npm's ignore, given patterns whose braces are expanded and whose last `/**` is dropped.

    A gitignore library can't stand in: here `[!x]` doesn't negate, and a miss must be explained.
    """

    negation_excludes = True
    takes_folders = True
    _STYLE = Style(matches_dots=True, ignores_case=True, extglob=False)

    def __init__(self, braces: bool = True) -> None:
        self._expands_braces = braces

    def alternatives(self, pattern: str) -> list[str]:
        """Expand the braces and drop each last `/**`. Leave out what is empty or repeated."""
        _check_size(pattern)
        expanded = [pattern]
        if self._expands_braces:
            expanded = expand_and_trim(pattern)
        shortened = [text.removesuffix("/**") for text in expanded]
        return [text for text in dict.fromkeys(shortened) if text]

    def compile(self, pattern: str) -> Glob:
        """Make routes to the files that the pattern names, and to all in the folders it names."""
        targets = self._find_targets(pattern)
        routes = list(targets.files)
        for folder in targets.folders:
            routes.append(Route((*folder.steps, ANYWHERE, "*"), folder.style))
        return Glob(tuple(routes), negated=pattern.startswith("!"))

    @lru_cache(maxsize=8192)  # noqa: B019 - dialects live as long as the program
    def _find_targets(self, pattern: str) -> _Targets:
        """Make the routes to the files, and to the folders, that the pattern itself names."""
        targets = _Targets(files=[], folders=[])
        for alternative in self.alternatives(pattern.removeprefix("!")):
            # An unclosed bracket matches nothing, unless two last stars happen to close it.
            text = re.sub(_UNCLOSED_BRACKET_TO_LAST_STARS, "*", alternative)
            if text.startswith("#") or re.search(_UNCLOSED_BRACKET, text):
                continue
            # In `[!x]` and `[^x]` the mark is an ordinary character, so it is escaped.
            text = re.sub(_NEGATED_CLASS_START, r"[\\\1", text)
            route = self._make_route(text)
            targets.folders.append(route)
            if not text.endswith("/"):
                targets.files.append(route)
        return targets

    def _make_route(self, alternative: str) -> Route:
        """Turn a pattern without braces into a route that ends at a file's or a folder's name."""
        is_for_folders_only = alternative.endswith("/")
        stem = alternative.removesuffix("/")
        steps = []
        if "/" not in stem:  # Only a slash ties a pattern to the top folder.
            steps.append(ANYWHERE)
        for step in stem.removeprefix("/").split("/"):
            if step == GLOBSTAR:
                steps.append(ANYWHERE)
            else:
                steps.append(step)
        has_only_globstars = set(steps) == {ANYWHERE}
        if has_only_globstars or (steps[-1] == ANYWHERE and not is_for_folders_only):
            steps.append("*")
        return Route(tuple(steps), self._STYLE)

    def decide(self, patterns: Sequence[str], path: Path, base: Path) -> Decision:
        """Judge each folder from the top down, and then the file. The last pattern to match wins.

        A matched folder settles it, so no `!` can take out a file inside one.
        """
        check_pattern_count(patterns)
        names = names_under(path, base)
        targets = [self._find_targets(pattern) for pattern in patterns]
        if not names:
            return _NO_PATTERN_MATCHES

        folder_routes = [target.folders for target in targets]
        for depth in range(1, len(names)):
            index = _find_last_match(folder_routes, names[:depth])
            if index is not None and not patterns[index].startswith("!"):
                return Decision(hit=True, pattern_index=index)

        index = _find_last_match([target.files for target in targets], names)
        if index is None:
            return _NO_PATTERN_MATCHES
        is_exclusion = patterns[index].startswith("!")
        return Decision(hit=not is_exclusion, pattern_index=index)


def _find_last_match(routes_by_pattern: list[list[Route]], names: Names) -> int | None:
    """Return the index of the last pattern that has a route to this path, if any has."""
    for index in reversed(range(len(routes_by_pattern))):
        for route in routes_by_pattern[index]:
            if route.matches(names):
                return index
    return None


MINIMATCH = Minimatch()
GITIGNORE = Gitignore()
PATH_OR_NAME = PathOrName()
