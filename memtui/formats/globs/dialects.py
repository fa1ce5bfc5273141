"""How each family of agents turns patterns into routes, and a list of them into a verdict."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.formats.frontmatter.header import split_commas
from memtui.formats.globs.names import Style, TooCostly
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, Route

MAX_LENGTH = 4096
MAX_ALTERNATIVES = 1000
MAX_BRACE_NESTING = 32
MAX_PATTERNS = 500


class Glob(NamedTuple):
    routes: tuple[Route, ...]  # The files that it names, leaving negation aside.
    negated: bool = False
    absolute: bool = False

    def matches(self, names: tuple[str, ...]) -> bool:
        for route in self.routes:  # noqa: SIM110 - a generator doubles the cost of this hot loop
            if route.matches(names):
                return True
        return False


class Dialect(ABC):
    negation_excludes: bool
    escapes = True  # A backslash escapes a character, and so can't stand between folders.
    strips_dot_slash = False
    takes_folders = False  # A pattern that matches a folder matches all that is in it.

    @abstractmethod
    def alternatives(self, pattern: str) -> list[str]:
        """The pattern with its braces expanded."""

    @abstractmethod
    def compile(self, pattern: str) -> Glob:
        """Raises `TooCostly` past a limit."""

    @abstractmethod
    def decide(self, patterns: Sequence[str], path: Path, base: Path) -> tuple[bool, int | None]:
        """Whether the list matches, and the place of the pattern that settles it, if one does."""

    def escape(self, name: str) -> str:
        """A segment that matches just this name."""
        return re.sub(r"[\[*?]|(?<=[+@!])\(", r"[\g<0>]", name)


def names_under(path: Path, base: Path) -> tuple[str, ...]:
    """The path's names below `base`. Agents take a name that starts with `..` to be outside."""
    return _names_under(str(path), str(base))


@lru_cache(maxsize=256)
def _names_under(path_text: str, base_text: str) -> tuple[str, ...]:
    # Texts are quicker keys than paths, which on Windows are also equal in any letter case.
    path = Path(path_text)
    base = Path(base_text)
    names = path.parts[len(base.parts) :]
    inside = names and path.is_relative_to(base) and not names[0].startswith("..")
    return names if inside else ()


def names_for(glob: Glob, path: Path, base: Path) -> tuple[str, ...]:
    return tuple(path.as_posix().split("/")) if glob.absolute else names_under(path, base)


def check_count(patterns: Sequence[object]) -> None:
    if len(patterns) > MAX_PATTERNS:
        raise TooCostly(f"the rule has over {MAX_PATTERNS} of them")


def _check_size(pattern: str) -> None:
    if len(pattern) > MAX_LENGTH:
        raise TooCostly(f"it is over {MAX_LENGTH:,} characters long")
    depth = 0
    for brace in re.findall(r"[{}]", pattern):
        depth = max(0, depth + (1 if brace == "{" else -1))
        if depth > MAX_BRACE_NESTING:
            raise TooCostly(f"its braces are nested over {MAX_BRACE_NESTING} deep")


def _shell_braces(pattern: str) -> list[str]:
    if "{" not in pattern:
        return [pattern]
    simple = re.fullmatch(r"([^{}$]*)\{([\w.-]+(?:,[\w.-]+){1,20})\}([^{}]*)", pattern)
    if simple:  # The common `*.{ts,tsx}`, without the cost of an import.
        return [simple[1] + choice + simple[3] for choice in simple[2].split(",")]
    import bracex

    try:
        return bracex.expand(pattern, limit=MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError, OverflowError, ValueError):
        raise TooCostly(f"its braces give over {MAX_ALTERNATIVES:,} patterns") from None


class Minimatch(Dialect):
    """npm's minimatch with `matchBase`. A list matches when any one pattern does."""

    negation_excludes = escapes = False

    def __init__(self, dots: bool = False, base_names: bool = True) -> None:
        self._style = Style(dots, fold=False, extglob=True)
        self._base_names = base_names

    def alternatives(self, pattern: str) -> list[str]:
        return _shell_braces(pattern)

    @lru_cache(maxsize=8192)  # noqa: B019 - dialects live as long as the program
    def compile(self, pattern: str) -> Glob:
        _check_size(pattern)
        pattern = pattern.replace("\\", "/")
        if pattern.startswith("#"):
            return Glob(())
        bare = pattern.lstrip("!")
        routes = tuple(self._route(text) for text in dict.fromkeys(_shell_braces(bare)))
        absolute = not self._base_names or pattern.startswith("/")
        absolute = absolute or (pattern[1:2] == ":" and Path(pattern).is_absolute())
        return Glob(routes, (len(pattern) - len(bare)) % 2 == 1, absolute)

    def _route(self, text: str) -> Route:
        steps: list[str] = []
        for step in re.split(r"/+", text):
            previous = steps[-1] if steps else ""
            if step == ".." and previous not in ("", ".", "..", GLOBSTAR):
                steps.pop()
            elif not step == previous == GLOBSTAR:
                steps.append(step)
        if len(steps) == 1 and self._base_names:
            steps = [ANYWHERE, "*" if steps == [GLOBSTAR] else steps[0]]
        elif steps[-1:] == [GLOBSTAR]:
            steps.append("*")
        return Route(tuple(steps) or ("",), self._style)

    def decide(self, patterns: Sequence[str], path: Path, base: Path) -> tuple[bool, int | None]:
        check_count(patterns)
        unknown, relative = None, names_under(path, base)
        for place, pattern in enumerate(patterns):
            try:
                glob = self.compile(pattern)
                names = names_for(glob, path, base) if glob.absolute else relative
                if names and glob.matches(names) != glob.negated:
                    return True, place
            except TooCostly as error:
                unknown = error  # Another pattern may still settle it.
        if unknown:
            raise unknown
        return False, None


class PathOrName(Minimatch):
    """Copilot's: a pattern is tried on the whole path and on the name, and either will do."""

    escapes = strips_dot_slash = True
    _STYLE = Style(dots=True, fold=False, extglob=False)

    def alternatives(self, pattern: str) -> list[str]:
        return _plain_braces(pattern)

    @lru_cache(maxsize=8192)  # noqa: B019 - dialects live as long as the program
    def compile(self, pattern: str) -> Glob:
        _check_size(pattern)
        bare = pattern.lstrip("!")
        negated, routes = (len(pattern) - len(bare)) % 2 == 1, []
        for text in _plain_braces(bare.removeprefix("./")):
            steps = text.split("/") + ["*"] * (text.rpartition("/")[2] == GLOBSTAR)
            fits_a_name = set(steps[:-1]) <= {GLOBSTAR}
            # A negation succeeds unless both tries match.
            if not re.search(r"(?<!\\)\[[^\]]*$", text) and (fits_a_name or not negated):
                anywhere = [ANYWHERE] * (len(steps) == 1 and not negated)
                routes.append(Route((*anywhere, *steps), self._STYLE))
        return Glob(tuple(routes), negated)


def _plain_braces(pattern: str) -> list[str]:
    """Choices, nested or not, but no ranges."""
    done, pending = list[str](), [pattern]
    while pending:
        if group := re.search(r"(?<!\\)\{([^{}]*)\}", text := pending.pop()):
            pending += [
                text[: group.start()] + c + text[group.end() :] for c in group[1].split(",")[::-1]
            ]
        else:
            done.append(text)
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            raise TooCostly(f"its braces give over {MAX_ALTERNATIVES:,} patterns")
    return list(dict.fromkeys(done))


class Gitignore(Dialect):
    """npm's ignore, after Claude Code has expanded braces and dropped a last `/**`.

    A gitignore library can't stand in: here `[!x]` doesn't negate, and a miss must be explained.
    """

    negation_excludes = takes_folders = True
    _STYLE = Style(dots=True, fold=True, extglob=False)

    def __init__(self, braces: bool = True) -> None:
        self._braces = braces

    def alternatives(self, pattern: str) -> list[str]:
        _check_size(pattern)
        done: list[str] = []
        pending = [pattern]
        while pending:
            text = pending.pop()
            group = re.search(r"\{([^{}]+)\}", text)
            if not (group and self._braces):
                done.append(text.removesuffix("/**"))
                continue
            start, end = group.span()
            choices = split_commas(group[1])
            pending += [text[:start] + choice.strip() + text[end:] for choice in choices[::-1]]
            if len(done) + len(pending) > MAX_ALTERNATIVES:  # The agent's own limit.
                return [pattern.removesuffix("/**")]
        return list(dict.fromkeys(filter(None, done)))

    def compile(self, pattern: str) -> Glob:
        files, folders = self._targets(pattern)
        contents = (route._replace(steps=(*route.steps, ANYWHERE, "*")) for route in folders)
        return Glob((*files, *contents), pattern.startswith("!"))

    @lru_cache(maxsize=8192)  # noqa: B019 - dialects live as long as the program
    def _targets(self, pattern: str) -> tuple[list[Route], list[Route]]:
        """Routes to the files, and to the folders, that the pattern itself names."""
        files, folders = [], []
        for text in self.alternatives(pattern.removeprefix("!")):
            # An unclosed bracket matches nothing, unless two last stars happen to close it.
            text = re.sub(r"(?<!\\)\[[^\]/]*\*\*$", "*", text)
            if text.startswith("#") or re.search(r"(?<!\\)\[[^\]]*$", text):
                continue
            text = re.sub(r"(?<!\\)\[([!^])", r"[\\\1", text)
            stem = text.removesuffix("/")
            steps = [ANYWHERE if s == GLOBSTAR else s for s in stem.removeprefix("/").split("/")]
            if "/" not in stem:
                steps.insert(0, ANYWHERE)
            if steps[-1] == ANYWHERE and (stem == text or set(steps) == {ANYWHERE}):
                steps.append("*")
            folders.append(Route(tuple(steps), self._STYLE))
            if stem == text:
                files.append(folders[-1])
        return files, folders

    def decide(self, patterns: Sequence[str], path: Path, base: Path) -> tuple[bool, int | None]:
        check_count(patterns)
        names = names_under(path, base)
        targets = list(enumerate(map(self._targets, patterns)))
        # From the top folder down: the last match wins, and a matched folder settles it.
        for depth in range(1, len(names) + 1):
            is_file = depth == len(names)
            for place, (files, folders) in reversed(targets):
                if any(route.matches(names[:depth]) for route in (files if is_file else folders)):
                    negated = patterns[place].startswith("!")
                    if is_file or not negated:
                        return not negated, place
                    break
        return False, None


MINIMATCH = Minimatch()
GITIGNORE = Gitignore()
PATH_OR_NAME = PathOrName()
