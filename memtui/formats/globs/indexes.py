"""Indexes of a project's folder names and file names, which test a step on all files at once."""

import os
import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from memtui.formats.globs import file_sets
from memtui.formats.globs.file_sets import FileSet
from memtui.formats.globs.names import Style, make_name_test
from memtui.formats.globs.route import ANYWHERE, GLOBSTARS, Names, Route, Steps
from memtui.model import Span

ANY_NAME_STYLE = Style(matches_dots=True, ignores_case=False, extglob=False)  # `*` takes all.

_INDEXED_BYTES = 12  # So many bytes at each end of a file's name are indexed.
_PADDING = b"\0"  # What the index holds past the end of a shorter name.
_FOLDERS_AT_ONCE = 200  # The index is built in parts, to save memory.
_SPECIAL_CHARACTER = r"[*?\[\]\\()+@!]"

_Side = Literal["start", "end"]


class FolderIndex:
    """For each depth, the files that lie under each folder name at that depth."""

    def __init__(self) -> None:
        # For each depth and each folder name there, the ranges of indexes of the files under it.
        self._levels: list[dict[str, list[Span]]] = []
        self._files_through = lru_cache(64)(self._find_files_through)

    def add(self, folder: str, own_files: Span) -> None:
        """Record a folder's own files under each name in its path. Add folders in order.

        `own_files` is their range of indexes among all paths. Ranges that touch are joined.
        """
        if not folder:
            return
        start, end = own_files
        for depth, name in enumerate(folder.split("/")):
            if depth == len(self._levels):
                self._levels.append({})
            spans = self._levels[depth].setdefault(name, [])
            if spans:
                previous_start, previous_end = spans[-1]
                if previous_end == start:
                    spans[-1] = (previous_start, end)
                    continue
            spans.append(own_files)

    def keep_under(self, files: FileSet, folder: Names) -> FileSet:
        """Return those of the files that lie under the folder, at any depth."""
        for depth, name in enumerate(folder):
            files &= file_sets.from_spans(self._level(depth).get(name, ()))
        return files

    def keep_on_route(
        self, files: FileSet, route: Route, start_depth: int, steps_done: list[int]
    ) -> FileSet:
        """Return those of the files whose folders fit the route. Their own names aren't tested.

        A set of files is a bit mask, and all of them are walked down together, a folder at a time.
        The walk begins at `start_depth`. `steps_done` has each number of the route's steps that the
        folders above that depth can have used up.
        """
        folder_steps = route.steps[:-1]
        # Item n holds the files for which the first n steps can be done at this depth.
        by_steps_done = [0] * (len(folder_steps) + 1)
        for count in steps_done:
            by_steps_done[count] = files

        fitting = 0
        for depth in range(start_depth, len(self._levels) + 1):
            _skip_globstars(by_steps_done, folder_steps)
            with_all_steps_done = by_steps_done[-1]
            if with_all_steps_done:
                lying_deeper = self._files_through(depth, "*", ANY_NAME_STYLE)
                fitting |= with_all_steps_done & ~lying_deeper
            by_steps_done = self._descend(by_steps_done, folder_steps, route.style, depth)
        return fitting

    def _descend(
        self, by_steps_done: list[FileSet], steps: Steps, style: Style, depth: int
    ) -> list[FileSet]:
        """Let each file's next step take its folder at this depth, and return the new progress.

        In both lists, item n holds the files for which the first n steps can be done.
        """
        one_level_down = [0] * len(by_steps_done)
        for index, step in enumerate(steps):
            files = by_steps_done[index]
            if not files:
                continue
            if step in GLOBSTARS:  # It takes the folder, and can take more.
                star_style = ANY_NAME_STYLE if step == ANYWHERE else style
                one_level_down[index] |= files & self._files_through(depth, "*", star_style)
            else:
                one_level_down[index + 1] |= files & self._files_through(depth, step, style)
        return one_level_down

    def _level(self, depth: int) -> dict[str, list[Span]]:
        """Return the files under each folder name at this depth."""
        if depth < len(self._levels):
            return self._levels[depth]
        return {}

    def _find_files_through(self, depth: int, step: str, style: Style) -> FileSet:
        """Find the files whose folder at this depth fits the step."""
        level = self._level(depth)
        fits_step = make_name_test(step, style)
        spans: list[Span] = []
        for name in filter(fits_step, level):
            spans += level[name]
        return file_sets.from_spans(spans)


def _skip_globstars(by_steps_done: list[FileSet], steps: Steps) -> None:
    """Count the files that stand at a globstar as past it too, since it may take no folder.

    Item n of `by_steps_done` is the bit mask of the files for which the first n steps can be done.
    """
    for index, step in enumerate(steps):
        if step in GLOBSTARS:
            by_steps_done[index + 1] |= by_steps_done[index]


class NameIndex:
    """The first and last bytes of every file's name, which settle steps such as `*.ts`."""

    def __init__(self, paths: list[str], joined_names: list[str]) -> None:
        """`joined_names` has each folder's file names, joined by slashes to save memory."""
        self._paths = paths
        self._joined_names = joined_names
        self._files_with_byte = lru_cache(256)(self._find_files_with_byte)
        self._table = lru_cache(4)(self._build_table)

    def names_by_folder(self) -> Iterator[list[str]]:
        """Yield the names of each folder's own files."""
        for joined in self._joined_names:
            yield joined.split("/")

    def keep_fitting(self, files: FileSet, step: str, style: Style) -> FileSet:
        """Return those of the files whose own name fits the step.

        The step's plain start and end narrow them down first. For a short step with at most one
        star, only dot files and too short names are left to drop. Otherwise each name is tested.
        """
        ignores_case = style.ignores_case
        text = step.lower() if ignores_case else step
        pieces = re.split(_SPECIAL_CHARACTER, text)
        prefix = os.fsencode(pieces[0])
        suffix = os.fsencode(pieces[-1])
        is_plain_name = len(pieces) == 1
        has_one_star_only = len(pieces) == 2 and "*" in text

        if is_plain_name:  # The padding after it shows that the name ends there.
            files = self._keep_with_bytes(files, prefix + _PADDING, "start", ignores_case)
            min_length = len(prefix)
        else:
            files = self._keep_with_bytes(files, prefix, "start", ignores_case)
            min_length = len(prefix) + len(suffix)
        files = self._keep_with_bytes(files, suffix[::-1], "end", ignores_case)

        index_settles_it = (is_plain_name or has_one_star_only) and min_length < _INDEXED_BYTES
        if not index_settles_it:
            return self._test_each_name(files, step, style)
        if not prefix and not style.matches_dots:
            hidden = self._keep_with_bytes(files, b".", "start", ignores_case)
            files &= ~hidden
        if min_length:  # The prefix and the suffix must not overlap, as in "aba" for `ab*ba`.
            last_offset = min_length - 1
            too_short = self._files_with_byte(ord(_PADDING), last_offset, "start", ignores_case)
            files &= ~too_short
        return files

    def _test_each_name(self, files: FileSet, step: str, style: Style) -> FileSet:
        """Return those of the files whose own name fits the step, by testing them one by one."""
        fits_step = make_name_test(step, style)

        def has_fitting_name(path: str) -> object:
            return fits_step(path.rpartition("/")[2])

        return file_sets.keep_passing(files, self._paths, has_fitting_name)

    def _keep_with_bytes(
        self, files: FileSet, wanted: bytes, side: _Side, ignores_case: bool
    ) -> FileSet:
        """Return those of the files whose name, read from this side, begins with these bytes.

        Bytes past those that are indexed aren't compared.
        """
        for offset, byte in enumerate(wanted[:_INDEXED_BYTES]):
            if not files:
                break
            files &= self._files_with_byte(byte, offset, side, ignores_case)
        return files

    def _find_files_with_byte(
        self, byte: int, offset: int, side: _Side, ignores_case: bool
    ) -> FileSet:
        """Find the files whose name has this byte at this offset from its start or its end.

        The table has a row of `_INDEXED_BYTES` bytes for each file, laid end to end. So every such
        byte from `offset` on makes a column, whose nth byte is of the nth file's name.
        """
        table = self._table(side, ignores_case)
        column = table[offset::_INDEXED_BYTES]
        # Turn the column into binary digits: 1 where it has the byte, and 0 elsewhere.
        digit_for_byte = bytearray(b"0" * 256)
        digit_for_byte[byte] = ord("1")
        return file_sets.from_digits(column.translate(digit_for_byte))

    def _build_table(self, side: _Side, ignores_case: bool) -> bytearray:
        """Build a row of `_INDEXED_BYTES` bytes for each file, and lay the rows end to end.

        A row holds the file's name, backwards for the side "end", cut or padded with NULs.
        """
        table = bytearray()
        for start in range(0, len(self._joined_names), _FOLDERS_AT_ONCE):
            joined = "/".join(self._joined_names[start : start + _FOLDERS_AT_ONCE])
            if ignores_case:
                joined = joined.lower()
            data = os.fsencode(joined)
            if side == "start":
                names = data.split(b"/")
            else:
                # Reversing all the bytes reverses each name, but also their order.
                names = data[::-1].split(b"/")
                names.reverse()
            rows = struct.Struct(f"{_INDEXED_BYTES}s" * len(names))  # Each is cut or padded.
            table += rows.pack(*names)
        return table
