"""Tell whether a written path is one that git once tracked, and that is gone now."""

import os
import posixpath
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from memtui.disk.files import ignored_among
from memtui.disk.git_history import GitHistory
from memtui.disk.view import DiskView
from memtui.formats.globs.search import PathSearch

_NOTES_OR_OUTPUT = (".md", ".txt", ".log", ".json", ".png", ".gitkeep")


class Gone(NamedTuple):
    """A file or a folder that is gone."""

    old_path: str  # From the repository's top.
    base: str  # The folder that the written path starts from, likewise.
    is_guessed: bool = False  # That is no folder that the text is for, but only one such file was.


class GonePaths:
    """Answers for one list of a project's files. Each answer is worked out only once."""

    def __init__(self, view: DiskView, files: PathSearch) -> None:
        self._environment = view.environment
        self._top = view.repository
        self._files = files.paths
        self._history = GitHistory(self._environment, self._top)
        self._answers: dict[tuple[str, tuple[str, ...]], Gone | None] = {}
        self._is_ignored: dict[str, bool] = {}

    def as_bases(self, folders: Sequence[Path]) -> tuple[str, ...]:
        """Return folders as paths from the repository's top."""
        depth = len(self._top.parts)
        return tuple("/".join(folder.parts[depth:]) or "." for folder in folders)

    def find(self, written: str, bases: tuple[str, ...]) -> Gone | None:
        """Return what a path once led to, if it leads nowhere now from any of these bases."""
        if (written, bases) not in self._answers:
            self._answers[written, bases] = self._find(written, bases)
        return self._answers[written, bases]

    def _find(self, written: str, bases: Sequence[str]) -> Gone | None:
        if os.path.isabs(written):
            if not Path(written).is_relative_to(self._top):
                return None
            written = Path(written).relative_to(self._top).as_posix()
            bases = ["."]
        paths = [posixpath.normpath(f"{base}/{written}") for base in bases]
        if any(os.path.lexists(f"{self._top}/{path}") for path in paths):
            return None

        for base, path in zip(bases, paths, strict=True):
            was_file = self._history.had_file(path) and not written.endswith("/")
            if was_file or ("/" in written and self._was_lasting_folder(path)):
                return Gone(path, base)
        return self._guess_from_namesake(written)

    def _guess_from_namesake(self, written: str) -> Gone | None:
        """Return the only deleted file that ends as a path does, as from a package's folder."""
        namesakes = self._history.files_ending_in(written)
        if "/" not in written or len(namesakes) != 1:
            return None
        return Gone(namesakes[0], namesakes[0].removesuffix("/" + written), is_guessed=True)

    def _was_lasting_folder(self, path: str) -> bool:
        """Whether a folder had code, or has moved.

        One for notes or output may just be empty for now, and git keeps no empty folder.
        """
        files = self._history.files_in(path)
        if any(not file.endswith(_NOTES_OR_OUTPUT) for file in files):
            return True
        return bool(files and self._history.find_new_path(path))

    def find_folders_with(self, written: str) -> list[str]:
        """Return the project's folders from which a path does lead somewhere."""
        tail = "/" + posixpath.normpath(written)
        folders = set()
        for ending in ("\n", "/"):
            position = self._all_paths.find(tail + ending)
            while position >= 0:
                line_start = self._all_paths.rfind("\n", 0, position) + 1
                folders.add(self._all_paths[line_start:position])
                position = self._all_paths.find(tail + ending, position + 1)
        return sorted(folders)

    @cached_property
    def _all_paths(self) -> str:
        """The project's files, one on a line, as one search of a long text is the quickest."""
        return "\n".join(self._files) + "\n"

    def drop_ignored(self, paths: set[str]) -> set[str]:
        """Leave out the paths that git ignores now, as each person or each build makes those."""
        unknown = paths - self._is_ignored.keys()
        # A pattern that ends in a slash matches a missing folder only by a file in it.
        asked = [self._top / path / name for path in unknown for name in ("", "file")]
        ignored = ignored_among(self._environment, self._top, asked)
        for path in unknown:
            self._is_ignored[path] = not ignored.isdisjoint(
                {self._top / path, self._top / path / "file"}
            )
        return {path for path in paths if not self._is_ignored[path]}

    def respell(self, written: str, gone: Gone) -> str:
        """Return where git says that a path has moved, written as the old one is, or ""."""
        new_path = self._history.find_new_path(gone.old_path)
        if not new_path:
            return ""
        if os.path.isabs(written):
            new_path = (self._top / new_path).as_posix()
        elif written.startswith("../") or new_path.startswith(gone.base + "/"):
            new_path = posixpath.relpath(new_path, gone.base)
        if written.startswith("./") and not new_path.startswith("../"):
            new_path = "./" + new_path
        if written.endswith("/"):
            new_path += "/"
        return new_path


_BY_FILE_LIST: WeakKeyDictionary[PathSearch, GonePaths] = WeakKeyDictionary()


def gone_paths_of(view: DiskView, files: PathSearch) -> GonePaths:
    """Return the answers for a list of files, which all agents and all checks of it share."""
    if files not in _BY_FILE_LIST:
        _BY_FILE_LIST[files] = GonePaths(view, files)
    return _BY_FILE_LIST[files]
