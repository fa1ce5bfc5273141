"""Expand `@path` in place, as Copilot does in its main files."""

import re
from pathlib import Path

from memtui.agents.kit.loading import mentions
from memtui.agents.kit.loading.in_place import read_in_place_import
from memtui.disk.view import DiskView, normalize_path
from memtui.model import Source
from memtui.text.lines import line_at

# The limits on the imports of one main file.
MAX_HOPS = 8
MAX_FILES = 64
MAX_BYTES = 512 * 1024

# Code is matched only so that an @ in it isn't.
_CODE_OR_IMPORT = re.compile(
    r"(?m)^ {0,3}(?P<fence>`{3,}|~{3,})(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"  # A block of code.
    r"|(?P<ticks>`+)[^\n]*?(?P=ticks)"  # Code within a line.
    r"|(?<![\w.+-])@"  # An @ that isn't part of an email address,
    r"""(?P<path>[^\s`]*[^\s`.,;:!?)\]}>"'])"""  # and a path, less any punctuation at its end.
)


def imported_paths(text: str) -> list[str]:
    """Return each `@path` that is outside code, as it is written."""
    return [match["path"] for match in _CODE_OR_IMPORT.finditer(text) if match["path"]]


class Expander:
    """Expands the imports of one main file, and keeps a row for each import that it meets."""

    def __init__(self, view: DiskView, main: Source, root: Path) -> None:
        """`root` is the folder that every imported file must lie in."""
        self.import_rows: list[Source] = []
        self._view = view
        self._root = view.real(root)
        self._seen = {view.real(main.path)}
        self._imports_tried = 0
        self._imported_bytes = 0

    def expand(self, importer: Source, folder: Path) -> str:
        """Return a file's text with each `@path` replaced by that file's expanded text.

        The paths start from `folder`. An import that fails stays as it is written.
        """
        if "@" not in importer.raw:
            return importer.raw

        def replace_import(match: re.Match[str]) -> str:
            row = self._follow(importer, folder, match)
            if not row:
                return match[0]
            imported_text = self.expand(row, self._view.real(row.path).parent)
            return f"\n{imported_text}\n"

        return _CODE_OR_IMPORT.sub(replace_import, importer.raw)

    def _follow(self, importer: Source, folder: Path, match: re.Match[str]) -> Source | None:
        """Try one `@path` and record its row. Return that row if the file is sent, else None."""
        written = match["path"]  # None if the match is code.
        looks_like_path = written and ("." in written or "/" in written)
        if not looks_like_path or self._imports_tried >= mentions.MAX_IMPORTS:
            return None
        self._imports_tried += 1
        line = line_at(importer.raw, match.start())
        row = self._read_import(importer, folder, written, line)
        if row:
            self.import_rows.append(row)
            if row.is_sent:
                return row
        return None

    def _read_import(
        self, importer: Source, folder: Path, written: str, line: int
    ) -> Source | None:
        """Return the imported file's row, or a row that says why the import fails.

        Return None for a file that is already in, and for an `@word` that was never an import.
        """
        view = self._view
        starts_at_home = written.startswith("~/")
        path = view.path(written) if starts_at_home else normalize_path(folder / written)

        def ignored(why: str) -> Source:
            return mentions.failed_import(importer, path, line, "import-ignored", why)

        if not view.is_file(path):
            return mentions.explain_unresolved(view, importer, written, line)
        if starts_at_home:
            return ignored("a path that starts with ~ isn't followed")
        real = view.real(path)
        if real in self._seen:
            return None
        if Path(written).is_absolute() or not real.is_relative_to(self._root):
            return ignored(f"an import must be relative, and lie inside {self._root}")
        if importer.depth >= MAX_HOPS:
            return mentions.too_deep_row(importer, path, line, MAX_HOPS)
        size = view.read(path).size
        if len(self._seen) > MAX_FILES or self._imported_bytes + size > MAX_BYTES:
            limits = f"{MAX_FILES} files and 512 KiB"
            return ignored(f"one file's imports may have {limits}, and it doesn't fit")

        self._seen.add(real)
        self._imported_bytes += size
        return read_in_place_import(view, importer, path)
