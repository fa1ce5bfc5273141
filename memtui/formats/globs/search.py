"""Match patterns against every path of a project.

Folders and base names are matched apart and cached, since rules share both. A set of files is an
integer with one bit for each, which keeps unions and counts instant at 100,000 files.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path

from memtui.formats.globs.dialects import Dialect
from memtui.formats.globs.names import Style, is_literal, name_test
from memtui.formats.globs.route import ANYWHERE, STARS, Route
from memtui.model import Span, Trigger

_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")
_FROM_DIGITS = bytes.maketrans(b"01", b"\0\1")


def _bits(flags: bytes | bytearray) -> int:
    return int(flags.translate(_TO_DIGITS)[::-1] or b"0", 2)


class PathSearch:
    def __init__(self, root: Path, folders: Mapping[str, Sequence[str]]) -> None:
        """`folders` gives the file names in each folder, by its path from `root`."""
        self.root = root
        self._by_folder = folders
        self._selected: dict[str, list[str]] = {}
        self.paths: list[str] = []
        self._names: list[str] = []
        self._ranges: dict[str, Span] = {}
        self._children: dict[str, dict[str, str]] = {"": {}}
        for folder in sorted(folders):
            prefix, names = folder + "/" if folder else "", folders[folder]
            self._ranges[folder] = (len(self.paths), len(self.paths) + len(names))
            self.paths += [prefix + name for name in names]
            self._names += names
            self._link(folder)
        self.everything = (1 << len(self.paths)) - 1
        self._folders = lru_cache(2048)(self._find_folders)
        self._named = lru_cache(1024)(self._find_named)
        self._routed = lru_cache(2048)(self._find_routed)

    def _link(self, folder: str) -> None:
        self._children.setdefault(folder, {})
        while folder:
            parent, _, name = folder.rpartition("/")
            known = parent in self._children
            self._children.setdefault(parent, {})[name] = folder
            folder = "" if known else parent

    @property
    def folders(self) -> Iterable[str]:
        return self._children

    def select(self, choose: Callable[[Mapping[str, Sequence[str]]], Iterable[str]]) -> list[str]:
        """The folders that a function picks by their files' names, remembered for next time."""
        key = choose.__qualname__
        if key not in self._selected:
            self._selected[key] = sorted(set(choose(self._by_folder)))
        return self._selected[key]

    def listed(self, files: int) -> list[str]:
        return list(compress(self.paths, f"{files:b}".encode()[::-1].translate(_FROM_DIGITS)))

    def by_pattern(self, dialect: Dialect, pattern: str, base: Path) -> int:
        """The files that one pattern matches; for an exclusion, those that it names."""
        glob = dialect.compile(pattern)
        above, folder = self._placed(base)
        if glob.absolute:
            above, folder = tuple(self.root.as_posix().rstrip("/").split("/")), ""
        files = 0
        for route in glob.routes:
            files |= self._routed(route, above, folder)
        inverted = glob.negated and not dialect.negation_excludes
        return self.everything ^ files if inverted else files

    def by_trigger(self, dialect: Dialect, trigger: Trigger) -> int:
        patterns = [pattern.text for pattern in trigger.patterns]
        files, doubtful = 0 if patterns else self.everything, 0
        for pattern in patterns:
            found = self.by_pattern(dialect, pattern, trigger.base)
            if dialect.negation_excludes and pattern.startswith("!"):
                doubtful |= found
            else:
                files |= found
        if trigger.within:
            contents = Route((ANYWHERE, "*"), Style(dots=True, fold=False, extglob=False))
            files &= self._routed(contents, *self._placed(trigger.within))
        if files & doubtful:  # Whether an exclusion holds depends on order and on folders.
            excluded = {
                path
                for path in self.listed(files & doubtful)
                if not dialect.decide(patterns, self.root / path, trigger.base)[0]
            }
            files ^= _bits(bytes(map(excluded.__contains__, self.paths)))
        return files

    def _placed(self, base: Path) -> tuple[tuple[str, ...], str]:
        """The names from `base` down to the root, or else the folder that `base` is."""
        if self.root.is_relative_to(base):
            return self.root.parts[len(base.parts) :], ""
        return (), "/".join(base.parts[len(self.root.parts) :])

    def _find_routed(self, route: Route, above: tuple[str, ...], folder: str) -> int:
        files, count = self._folders(route._replace(steps=route.steps[:-1]), above, folder)
        if count * 50 > len(self.paths):
            return files & self._named(route.steps[-1], route.style)
        test, flags = name_test(route.steps[-1], route.style), bytearray(len(self.paths))
        for start, end in self._runs(files):
            flags[start:end] = map(bool, map(test, self._names[start:end]))
        return _bits(flags) if count else 0

    @staticmethod
    def _runs(files: int) -> Iterator[Span]:
        digits, end = f"{files:b}"[::-1] + "0", 0
        while (start := digits.find("1", end)) >= 0:
            end = digits.find("0", start)
            yield start, end

    @cached_property
    def _distinct_names(self) -> list[str]:
        return list(set(self._names))

    def _find_named(self, segment: str, style: Style) -> int:
        fitting = set(filter(name_test(segment, style), self._distinct_names))
        return _bits(bytes(map(fitting.__contains__, self._names))) if fitting else 0

    def _find_folders(self, route: Route, above: tuple[str, ...], top: str) -> tuple[int, int]:
        """The files directly in the folders that a route ends at, and their number."""
        taken, states = route.walk(above)
        found: set[str] = set()
        for at in range(len(route.steps) + 1):
            if at in states and taken == len(above) and top in self._children:
                found.add(top)
            if at < len(route.steps):
                found = self._step(found, route.steps[at], route.style)
        flags = bytearray(len(self.paths))
        for folder in found & self._ranges.keys():
            start, end = self._ranges[folder]
            flags[start:end] = b"\1" * (end - start)
        return _bits(flags), flags.count(1)

    def _step(self, folders: set[str], step: str, style: Style) -> set[str]:
        children = self._children
        if step in STARS:
            dots, found, pending = step == ANYWHERE or style.dots, set(folders), list(folders)
            while pending:
                for name, child in children[pending.pop()].items():
                    if child not in found and (dots or name[0] != "."):
                        found.add(child)
                        pending.append(child)
            return found
        if is_literal(step) and not style.fold:
            return {children[folder][step] for folder in folders if step in children[folder]}
        test = name_test(step, style)
        return {child for f in folders for name, child in children[f].items() if test(name)}
