"""Write patterns in another dialect, and find the paths on which two lists disagree."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.route import ANYWHERE, STARS, Names, Route

Steps = tuple[str, ...]
MAX_PROBES = 4000
MAX_EXAMPLES = 20  # For one pattern.
CASE, DOTS, KIND = "letter case", "a leading dot", "file or folder"


class Matcher(NamedTuple):
    dialect: Dialect
    patterns: Sequence[str]
    base: Path

    def hits(self, path: Path) -> bool:
        return self.dialect.decide(self.patterns, path, self.base)[0]

    def routes(self) -> list[Route]:
        return [route for text in self.patterns for route in self.dialect.compile(text).routes]


def _rebased(route: Route, old: Path, new: Path, dialect: Dialect) -> Iterator[Steps]:
    if old.is_relative_to(new):
        yield (*map(dialect.escape, old.parts[len(new.parts) :]), *route.steps)
        return
    between = new.parts[len(old.parts) :]
    taken, states = Route(route.steps[:-1], route.style).walk(between)
    if taken == len(between):
        yield from (route.steps[at:] for at in range(len(route.steps)) if states >> at & 1)


def _is_file_name(step: str) -> bool:
    return bool(re.search(r".\.[\w*?\[\]]+$", step))


def _likely(routes: list[Route]) -> list[Route]:
    """Less the routes that take `*.ts` for a folder, or `src` in `src/**` for a file."""
    return [
        r
        for r in routes
        if not (r.steps[-2:] == (ANYWHERE, "*") and _is_file_name("".join(r.steps[-3:-2])))
    ]


def _meant_routes(dialect: Dialect, pattern: str) -> list[Route]:
    """The routes that the pattern's author most likely had in mind."""
    routes = _likely(list(dialect.compile(pattern).routes))
    if pattern.endswith("/**"):
        return [route for route in routes if route.steps[-1] == "*"]
    return routes


def _spelt(steps: Steps, dialect: Dialect) -> list[str]:
    steps = tuple("**" if step in STARS else step for step in steps)
    steps = tuple(s for at, s in enumerate(steps) if s != "**" or steps[at + 1 : at + 2] != ("**",))
    holds_all = steps[-2:] == ("**", "*")
    text = "/".join(steps[:-1] if holds_all else steps)
    if text == "**":  # Every agent but one would take that for "always".
        return ["./**" if dialect.strips_dot_slash else "**/*"]
    if not dialect.negation_excludes:
        if len(steps) == 2 and steps[0] == "**":
            return [steps[1]]
        # With no slash it would match at every depth; with ./ it is anchored where that works.
        return [text if "/" in text else ""]
    text = text if "/" in text.removesuffix("/**") else "/" + text
    # A last star would match subfolders too, and with them all that they hold.
    return [text, f"!{text}/"] if steps[-1] == "*" and not holds_all else [text]


def candidates(source: Matcher, dialect: Dialect, base: Path) -> Iterator[list[str]]:
    """Lists that may mean the same in the other dialect, the most readable first."""
    yield list(source.patterns)
    positive = [text for text in source.patterns if not text.startswith("!")]
    for is_exact in (False, True):
        found: list[list[str]] = []
        for text in positive:
            own = Matcher(source.dialect, [text], source.base)
            routes = own.routes() if is_exact else _meant_routes(source.dialect, text)
            spelt = [
                _spelt(steps, dialect)
                for r in routes
                for steps in _rebased(r, source.base, base, dialect)
            ]
            stays = not is_exact and _means_the_same(
                text, source.dialect, source.base, dialect, base
            )
            found += [[text]] if stays else spelt
        # An exclusion must come before the patterns that it isn't meant for.
        if patterns := [
            text for each in sorted(found, key=len, reverse=True) for text in each if text
        ]:
            yield list(dict.fromkeys(patterns))


def _examples(step: str) -> list[tuple[str, ...]]:
    if step in STARS:
        return [(), ("x",), ("x", "y")]
    classes = [re.sub(r"\[[!^]?(\]?[^\]]*)\]", pick, step) for pick in (lambda m: m[1][:1], "q")]
    names = (
        re.sub(r"\\(.)|[*?]+", lambda m: m[1] or "x" * max(1, m[0].count("?")), name)
        for name in classes
    )
    return [(name,) for name in dict.fromkeys(names) if name not in ("", ".", "..")]


def plain_examples(matcher: Matcher) -> Iterator[Path]:
    """The simplest path that each pattern names, whether it exists or not."""
    for pattern in matcher.patterns:
        for route in _meant_routes(matcher.dialect, pattern)[:MAX_EXAMPLES]:
            choices = [_examples(step) for step in route.steps]
            if all(choices):
                yield matcher.base.joinpath(*(name for choice in choices for name in choice[0]))


def probes(*matchers: Matcher) -> list[Path]:
    """Paths that each route matches, and near relatives that tell the dialects apart."""
    found: dict[Path, None] = {}
    for matcher in matchers:
        for route in matcher.routes()[:200]:
            for parts in islice(product(*map(_examples, route.steps)), 12):
                if names := [name for part in parts for name in part]:
                    *folders, last = names
                    variants = [
                        names,
                        ["lib", *names],
                        [*folders, "sub", last],
                        [*names, "inner.txt"],
                    ]
                    variants += [[*folders, last.swapcase()], [name.swapcase() for name in names]]
                    variants += [[*folders, f".{last}"], [*folders, ".dot", last], [".dot", *names]]
                    found |= dict.fromkeys(matcher.base.joinpath(*each) for each in variants)
    return list(found)[:MAX_PROBES]


def differences(one: Matcher, other: Matcher, paths: Iterable[Path]) -> dict[str, Path]:
    """An example of each kind of disagreement. An empty kind is one that nothing excuses."""
    top, found = max(one.base, other.base), dict[str, Path]()
    for path in paths:
        is_inside = path.parts[:-1][: len(top.parts)] == top.parts
        if is_inside and (hit := one.hits(path)) != other.hits(path):
            wide, narrow = (one, other) if hit else (other, one)
            found.setdefault(_kind(wide, narrow, path.parts, wide_is_copy=not hit), path)
    return found


def telling_path(one: Matcher, other: Matcher) -> Path | None:
    """A path on which they disagree, for another cause than those that no pattern can avoid."""
    settled = set[str]()
    if not any(text.startswith("!") for text in (*one.patterns, *other.patterns)):
        # Trying each shared pattern alone is far quicker than trying its paths on whole lists.
        places = (one.dialect, one.base, other.dialect, other.base)
        settled = {t for t in {*one.patterns} & {*other.patterns} if _means_the_same(t, *places)}
    rest = (m._replace(patterns=[t for t in m.patterns if t not in settled]) for m in (one, other))
    paths = sorted(probes(*rest), key=lambda path: not path.suffix)  # Files are plainer examples.
    return next((path for path in paths if "" in differences(one, other, [path])), None)


@lru_cache(maxsize=4096)
def _means_the_same(text: str, here: Dialect, base: Path, there: Dialect, new_base: Path) -> bool:
    one, other = Matcher(here, [text], base), Matcher(there, [text], new_base)
    return not any("" in differences(one, other, [path]) for path in probes(one, other))


def _kind(wide: Matcher, narrow: Matcher, parts: Names, wide_is_copy: bool) -> str:
    """Why only the wide one matches the path with these parts."""
    routes = narrow.routes()

    def matches_with(place: Names, **style: bool) -> bool:
        below = place[len(narrow.base.parts) :]
        return any(Route(r.steps, r.style._replace(**style)).matches(below) for r in routes)

    if not matches_with(parts):  # Otherwise an exclusion is at work.
        if matches_with(parts, fold=True):
            return CASE
        if matches_with(parts, fold=True, dots=True):
            return DOTS
    if not wide.dialect.negation_excludes:
        return ""
    # To gitignore, a name stands for a file and for a folder with all that it holds.
    top = max(len(wide.base.parts), len(narrow.base.parts))
    folders = [parts[:depth] for depth in range(top + 1, len(parts))]
    named = [route for route in wide.routes() if route.steps[-1] != "*"]

    def is_named(place: Names) -> bool:
        return any(route.matches(place[len(wide.base.parts) :]) for route in named)

    if any(is_named(f) and (wide_is_copy or _is_file_name(f[-1])) for f in folders):
        return KIND
    return KIND if is_named(parts) and matches_with((*parts, "x"), fold=True, dots=True) else ""
