"""Match patterns against every path of a project at once.

A set of files is an integer with one bit for each. A route is walked for all files together, one
folder level at a time, so its cost hardly depends on how many there are.
"""

import os
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import compress
from pathlib import Path

from memtui.formats.globs.dialects import Dialect, check_count
from memtui.formats.globs.names import Style, is_literal, name_test
from memtui.formats.globs.route import ANYWHERE, STARS, Names, Route
from memtui.model import Span, Trigger

_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")
_FROM_DIGITS = bytes.maketrans(b"01", b"\0\1")
_ANY = Style(dots=True, fold=False, extglob=False)
_ENDS = 12  # Bytes at each end of a name that are indexed.
_KEPT_BITS = 2**22  # For the results of routes, so a smaller project keeps more of them.


def _bits(flags: bytes | bytearray, table: bytes = _TO_DIGITS) -> int:
    return int(flags.translate(table)[::-1] or b"0", 2)


def _runs(files: int) -> Iterator[Span]:
    return (run.span() for run in re.finditer("1+", f"{files:b}"[::-1]))


class PathSearch:
    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        """The paths start from `root`."""
        self.root = root
        self.paths: list[str] = []
        self.folders = {""}
        self.spans: dict[str, Span] = {}  # Where each folder's own files stand in `paths`.
        self._levels: list[dict[str, list[Span]]] = []  # The files under each name at each depth.
        self._names: list[str] = []  # Each folder's file names, joined by slashes to save memory.
        by_folder: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            by_folder[path.rpartition("/")[0]].append(path)
        for folder in sorted(by_folder):
            own, skip = sorted(set(by_folder.pop(folder))), len(folder) + bool(folder)
            self._index(folder, (len(self.paths), len(self.paths) + len(own)))
            self._names.append("/".join([path[skip:] for path in own]))
            self.paths += own
        self.everything = (1 << len(self.paths)) - 1
        self._through = lru_cache(64)(self._find_through)
        self._having = lru_cache(256)(self._find_having)
        self._routed = lru_cache(max(32, _KEPT_BITS // (len(self.paths) + 1000)))(self._find_routed)
        self._ends = lru_cache(4)(self._find_ends)
        self._selected: dict[str, list[str]] = {}

    def _index(self, folder: str, span: Span) -> None:
        self.spans[folder] = span
        for depth, name in enumerate(folder.split("/") if folder else ()):
            if depth == len(self._levels):
                self._levels.append({})
            spans = self._levels[depth].setdefault(name, [])
            joins = spans and spans[-1][1] == span[0]
            spans.append((spans.pop()[0], span[1]) if joins else span)
        while folder not in self.folders:
            self.folders.add(folder)
            folder = folder.rpartition("/")[0]

    def select(
        self, choose: Callable[[Iterable[tuple[str, list[str]]]], Iterable[str]], key: str = ""
    ) -> list[str]:
        """The folders that a function picks by their files' names, remembered for next time."""
        key = choose.__qualname__ + key
        if key not in self._selected:
            listing = zip(self.spans, (names.split("/") for names in self._names), strict=True)
            self._selected[key] = sorted(set(choose(listing)))
        return self._selected[key]

    def listed(self, files: int) -> list[str]:
        return list(compress(self.paths, f"{files:b}".encode()[::-1].translate(_FROM_DIGITS)))

    def folders_of(self, files: int) -> Iterator[str]:
        """The folders that hold some of these files themselves."""
        flags, at = f"{files:b}"[::-1], 0
        while (at := flags.find("1", at)) >= 0:
            yield (folder := self.paths[at].rpartition("/")[0])
            at = self.spans[folder][1]

    def each(self, files: int) -> Iterator[str]:
        """The same as `listed`, for a screen that needs only the first few."""
        return (self.paths[at] for span in _runs(files) for at in range(*span))

    def by_pattern(self, dialect: Dialect, pattern: str, base: Path, dots: bool = False) -> int:
        """The files that one pattern matches; for an exclusion, those that it names.

        With `dots`, its wildcards match a leading dot, whatever the dialect says.
        """
        glob = dialect.compile(pattern)
        above, below = self._placed(base)
        if glob.absolute:
            above, below = tuple(self.root.as_posix().rstrip("/").split("/")), ()
        files = 0
        for route in glob.routes:
            style = route.style._replace(dots=True) if dots else route.style
            files |= self._routed(Route(route.steps, style), above, below)
        inverted = glob.negated and not dialect.negation_excludes
        return self.everything ^ files if inverted else files

    def by_trigger(self, dialect: Dialect | None, trigger: Trigger) -> int:
        below = self.under(trigger.within) if trigger.within else self.everything
        patterns = [pattern.text for pattern in trigger.patterns]
        if not (dialect and patterns):
            return below
        check_count(patterns)
        files = doubtful = 0
        for pattern in patterns:
            found = self.by_pattern(dialect, pattern, trigger.base)
            if dialect.negation_excludes and pattern.startswith("!"):
                doubtful |= found
            else:
                files |= found
        files &= below

        def is_excluded(path: str) -> bool:  # That depends on order, and on the folders above.
            return not dialect.decide(patterns, self.root / path, trigger.base)[0]

        return files ^ self._filtered(files & doubtful, is_excluded)

    def under(self, folder: Path) -> int:
        return self._routed(Route((ANYWHERE, "*"), _ANY), *self._placed(folder))

    def _placed(self, base: Path) -> tuple[Names, Names]:
        """The names from `base` down to the root, and those from the root down to `base`."""
        return self.root.parts[len(base.parts) :], base.parts[len(self.root.parts) :]

    def _filtered(self, files: int, test: Callable[[str], object]) -> int:
        if not files:
            return 0
        flags = bytearray(len(self.paths))
        for start, end in _runs(files):
            flags[start:end] = map(bool, map(test, self.paths[start:end]))
        return _bits(flags)

    def _covering(self, spans: Iterable[Span]) -> int:
        flags = bytearray()
        for start, end in spans:
            flags += bytes(max(0, end - len(flags)))
            flags[start:end] = b"\1" * (end - start)
        return _bits(flags)

    def _find_routed(self, route: Route, above: Names, below: Names) -> int:
        *steps, name = route.steps
        taken, states = Route(tuple(steps), route.style).walk(above)
        files = self.everything if taken == len(above) else 0
        for depth, folder in enumerate(below):
            files &= self._covering(self._level(depth).get(folder, ()))
        # For each number of steps, the files for which so many can have been taken.
        alive, found = [files * (states >> at & 1) for at in range(len(steps) + 1)], 0
        for depth in range(len(below), len(self._levels) + 1):
            following = [0] * len(alive)
            for at, step in enumerate(steps):
                if step in STARS:
                    alive[at + 1] |= alive[at]
                    style = _ANY if step == ANYWHERE else route.style
                    following[at] |= alive[at] and alive[at] & self._through(depth, "*", style)
                elif alive[at]:
                    following[at + 1] |= alive[at] & self._through(depth, step, route.style)
            found |= alive[-1] and alive[-1] & ~self._through(depth, "*", _ANY)
            alive = following
        return self._named(found, name, route.style) if found else 0

    def _level(self, depth: int) -> dict[str, list[Span]]:
        return self._levels[depth] if depth < len(self._levels) else {}

    def _find_through(self, depth: int, step: str, style: Style) -> int:
        """The files whose folder at this depth fits the step."""
        level = self._level(depth)
        return self._covering(s for n in filter(name_test(step, style), level) for s in level[n])

    def _named(self, files: int, step: str, style: Style) -> int:
        """Those whose own name fits. The step's plain start and end narrow them down first."""
        text = step.lower() if style.fold else step
        pieces = re.split(r"[*?\[\]\\()+@!]", text)
        first, last = os.fsencode(pieces[0]), os.fsencode(pieces[-1])[::-1]
        for from_end, wanted in ((False, first + b"\0" * (len(pieces) == 1)), (True, last)):
            for at, byte in enumerate(wanted[:_ENDS]):
                files &= files and self._having(style.fold, from_end, at, byte)
        length = len(first) + len(last) * (len(pieces) > 1)
        if length >= _ENDS or not (
            is_literal(text) if len(pieces) == 1 else "*".join(pieces[:2]) == text
        ):
            test = name_test(step, style)
            return self._filtered(files, lambda path: test(path.rpartition("/")[2]))
        if not first and not style.dots:
            files &= ~self._having(style.fold, False, 0, ord("."))
        return files & ~self._having(style.fold, False, length - 1, 0) if length else files

    def _find_ends(self, fold: bool, from_end: bool) -> bytearray:
        table = bytearray()
        for start in range(0, len(self._names), 200):
            joined = "/".join(self._names[start : start + 200])
            data = os.fsencode(joined.lower() if fold else joined)
            names = data[::-1].split(b"/")[::-1] if from_end else data.split(b"/")
            table += struct.Struct(f"{_ENDS}s" * len(names)).pack(*names)  # Each is cut or padded.
        return table

    def _find_having(self, fold: bool, from_end: bool, at: int, byte: int) -> int:
        """The files whose name has this byte so far from its start or end. Past the name is 0."""
        column = self._ends(fold, from_end)[at::_ENDS]
        return _bits(column, b"0" * byte + b"1" + b"0" * (255 - byte))
