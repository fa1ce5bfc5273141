"""A trigger's verdict on one path. A miss gets its cause, and a pattern that would match."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.formats.globs import spelling
from memtui.formats.globs.dialects import Dialect, names_for, names_under
from memtui.formats.globs.names import Style, TooCostly, is_literal, name_test
from memtui.formats.globs.route import ANYWHERE, GLOBSTAR, STARS, Names, Route
from memtui.model import Reason, Span, Trigger, Verdict

IN_VAIN = "a ! must come last, name the files themselves, and not lie in a matched folder"
_NEAR = 5  # From this closeness on, the pattern was most likely meant to match.
# A rule about one of these extensions is usually about the others too.
_FAMILIES = """ts tsx mts cts, js jsx mjs cjs, py pyi, yml yaml, md mdx markdown, kt kts, ex exs,
c h, cc cpp cxx hpp h, css scss sass less, htm html, json jsonc json5, sh bash zsh, jpg jpeg"""


class _Miss(NamedTuple):
    closeness: tuple[int, int]
    code: str
    text: str
    span: Span
    instead: tuple[str, ...] = ()  # What could take the pattern's place.


def hits(dialect: Dialect | None, trigger: Trigger, path: Path) -> bool | None:
    patterns = [pattern.text for pattern in trigger.patterns]
    try:
        return not (dialect and patterns) or dialect.decide(patterns, path, trigger.base)[0]
    except TooCostly:
        return None


@lru_cache(maxsize=256)
def _relatives(extension: str) -> set[str]:
    families = (family.split() for family in _FAMILIES.split(","))
    return {extension}.union(*(family for family in families if extension in family))


def may_be_near(dialect: Dialect, trigger: Trigger, path: Path) -> bool:
    """A quick test that passes every near miss, to spare explaining hundreds of others."""
    names = {"", *path.as_posix().lower().split("/")}
    stem, _, extension = path.name.lower().rpartition(".")
    files = [path.name.lower(), *(f"{stem}.{other}" for other in _relatives(extension))]
    for pattern in trigger.patterns:
        if spelling.slip(pattern.text, dialect) or re.search(r"[\[(]", pattern.text):
            return True
        for route in dialect.compile(pattern.text.lower()).routes:
            *folders, name = route.steps
            test = name_test(name.replace("**", "*"), route.style._replace(dots=True))
            fits = name in names or any(map(test, files))
            if fits and all(step in names for step in folders if is_literal(step)):
                return True
    return False


def explain(dialect: Dialect, trigger: Trigger, path: Path, rule: Path | None) -> Verdict:
    subject = "/".join(names_under(path, trigger.base)) or path.as_posix()
    try:
        hit, place = dialect.decide([p.text for p in trigger.patterns], path, trigger.base)
        if place is None:
            return _explain_miss(dialect, trigger, path, rule, subject)
    except TooCostly as error:
        return Verdict(None, Reason("pattern-too-costly", str(error), rule), subject=subject)
    pattern = trigger.patterns[place]
    code, text = "match", f"{pattern.text} matches {subject}"
    if not hit:
        code, text = "excluded", f"{pattern.text} excludes it"
    elif dialect.compile(pattern.text).negated:
        text = f"{pattern.text} is no exclusion: it matches every path that the rest of it doesn't"
    elif dialect.negation_excludes:
        named = (p.text for p in trigger.patterns if p.text.startswith("!"))
        if vain := next((t for t in named if dialect.decide([t[1:]], path, trigger.base)[0]), ""):
            text += f", and {vain} doesn't exclude it: {IN_VAIN}"
    return Verdict(hit, Reason(code, text, rule, pattern.line), pattern, subject)


def _explain_miss(
    dialect: Dialect, trigger: Trigger, path: Path, rule: Path | None, subject: str
) -> Verdict:
    texts = [pattern.text for pattern in trigger.patterns]
    misses = [(m, at) for at, t in enumerate(texts) for m in _misses(dialect, t, path, trigger)]
    miss, place = max(misses, key=lambda found: found[0].closeness)
    pattern = trigger.patterns[place]
    verdict = Verdict(False, Reason(miss.code, miss.text, rule, pattern.line), pattern, subject)
    verdict = verdict._replace(
        span=miss.span, closeness=miss.closeness, near=miss.closeness[0] >= _NEAR
    )
    offers = [(miss.instead, [*texts[:place], *miss.instead, *texts[place + 1 :]])]
    offers += [((new,), [*texts, new]) for new in _additions(dialect, subject)]
    for new, whole in offers:
        # The matcher itself vouches for a suggestion.
        hit, at = dialect.decide(whole, path, trigger.base) if new else (False, None)
        if hit and at is not None:
            patterns = () if trigger.derived else _mended(dialect, whole)
            return verdict._replace(suggestion=whole[at], patterns=patterns)
    return verdict


def _mended(dialect: Dialect, patterns: Sequence[str]) -> tuple[str, ...]:
    """Without the halves of a split list, which would otherwise be written back as they are."""
    slips = [(pattern, spelling.slip(pattern, dialect)) for pattern in patterns]
    return tuple(
        new
        for pattern, slip in slips
        for new in (slip.meant if slip and slip.code == "inline-list" else [pattern])
    )


@lru_cache(maxsize=16)
def _additions(dialect: Dialect, subject: str) -> list[str]:
    names = [dialect.escape(name) for name in subject.split("/")]
    exact = "/".join(names)
    suffix = dialect.escape("".join(Path(subject).suffixes[-2:]))
    wide = "/".join([*names[:-1], "**", "*" + suffix]) if len(names) > 1 else "*" + suffix
    return [wide, exact, "**/" + exact] if suffix else [exact, "**/" + exact]


def _misses(dialect: Dialect, pattern: str, path: Path, trigger: Trigger) -> Iterator[_Miss]:
    """The possible causes. The one that came closest is shown."""
    glob = dialect.compile(pattern)
    names = names_for(glob, path, trigger.base)
    whole = (0, len("/".join(names_under(path, trigger.base)) or path.as_posix()))
    if not names:
        yield _Miss((0, 0), "outside", "the path is outside the project", whole)
        return
    slip = spelling.slip(pattern, dialect)
    for each in spelling.readings(pattern, dialect):
        positive = [meant for meant in each.meant if not meant.startswith("!")]
        if dialect.decide(positive, path, trigger.base)[0]:
            yield _Miss((9, 0), each.code, each.text, _blame(each.code, path, trigger), each.meant)
    if slip:
        yield _Miss((1, 0), slip.code, slip.text, (0, 0))
    elif glob.negated:
        only = "it only excludes" if dialect.negation_excludes else "the ! turns its match around"
        yield _Miss((0, 0), "negation", f"{pattern} doesn't match: {only}", (0, 0))
    elif not glob.routes:
        yield _Miss((0, 0), "dead-pattern", "a leading # or an unclosed [ matches nothing", (0, 0))
    else:
        # An absolute pattern walks more names than the subject shows.
        shift = len("/".join(names)) - whole[1]
        for route in glob.routes:
            miss = _route_miss(route, names, pattern)
            yield miss._replace(span=(max(0, miss.span[0] - shift), max(0, miss.span[1] - shift)))


def _blame(code: str, path: Path, trigger: Trigger) -> Span:
    bracketed = re.search(r"\[[^/]*\]", "/".join(names_under(path, trigger.base)))
    return bracketed.span() if code == "brackets" and bracketed else (0, 0)


def _span(names: Names, first: int, last: int) -> Span:
    return sum(len(name) + 1 for name in names[:first]), len("/".join(names[: last + 1]))


def _route_miss(route: Route, names: Names, pattern: str) -> _Miss:
    """Loosen the route in one way after another. The first that makes it match is the cause."""
    steps, (dots, fold, extglob) = route
    taken, states = route.walk(names)
    last = len(names) - 1
    at = min(taken, last)
    if not fold and Route(steps, Style(dots, True, extglob)).matches(names):
        return _Miss((8, at), "letter-case", "the letter case differs", _span(names, at, at))
    dotted = Style(True, fold, extglob)
    hidden = [n for n in range(at, last + 1) if names[n].startswith(".")]
    if hidden and Route(steps, dotted).matches(names):
        what = "file" if hidden[0] == last else "folder"
        text = f"* and ** pass over a {what} whose name starts with a dot"
        return _Miss((8, at), f"dot-{what}", text, _span(names, hidden[0], hidden[0]))
    if Route((*steps[:-1], "*"), dotted if hidden else route.style).matches(names):
        return _name_miss(route, names, pattern)
    name_fits = name_test(steps[-1], route.style)(names[-1])
    if name_fits and Route((*steps[:-1], GLOBSTAR, steps[-1]), route.style).matches(names):
        text = "the file lies deeper than the pattern reaches: * stays within one folder"
        folder, _, name = pattern.rpartition("/")
        span = _span(names, min(at, last - 1), last - 1)
        return _Miss((7, at), "depth", text, span, (f"{folder}/**/{name}",))
    if name_fits and Route((ANYWHERE, *steps), route.style).matches(names):
        text = "the pattern starts at the top of the project, and the path has folders before it"
        return _Miss((5, at), "depth", text, _span(names, 0, 0), ("**/" + pattern,))
    if taken > last:
        states = route.walk(names[:last])[1]
    furthest = min(states.bit_length(), len(steps)) - 1
    if at == last and last and furthest and steps[furthest - 1] in STARS:
        text = f"no folder in the path fits {steps[furthest]}"
        return _Miss((2, 0), "folder", text, _span(names, 0, last - 1))
    if at == last:
        text = "the file lies above the folders in the pattern"
        return _Miss((3 if name_fits and at else 2, at), "depth", text, _span(names, at, at))
    text = f"the folder differs: {names[at]} where the pattern has {steps[furthest]}"
    return _Miss((3 if name_fits and at else 2, at), "folder", text, _span(names, at, at))


def _name_miss(route: Route, names: Names, pattern: str) -> _Miss:
    """The folders fit, and the file's own name doesn't."""
    start, end = _span(names, len(names) - 1, len(names) - 1)
    stem, dot, extension = names[-1].rpartition(".")
    wanted_stem, wanted_dot, wanted = route.steps[-1].rpartition(".")
    named = sum(map(is_literal, route.steps[:-1]))
    if not (dot and wanted_dot and name_test(wanted_stem, route.style)(stem)):
        text = f"the file's name doesn't fit {route.steps[-1]}"
        return _Miss((4 if named else 2, named), "name", text, (start, end))
    known = re.fullmatch(r"(.*\.)(?:\{([\w,]+)\}|(\w+))", pattern)
    widened = (f"{known[1]}{{{known[2] or known[3]},{extension}}}",) if known else ()
    related = wanted in _relatives(extension)
    closeness = (6 if related else 4 if named else 2, named)
    widened = widened if related or named else ()
    return _Miss(
        closeness, "extension", "the extension differs", (end - len(extension), end), widened
    )
