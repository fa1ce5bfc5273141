"""Expand `@path` in place, as Copilot does in its main files."""

import re
from itertools import count
from pathlib import Path

from memtui.agents.kit.loading import mentions as near
from memtui.agents.kit.loading.in_place import imported
from memtui.disk.view import DiskView, normal
from memtui.model import Source
from memtui.text.lines import line_at

MAX_HOPS, MAX_FILES, MAX_BYTES = 8, 64, 512 * 1024
_CODE_OR_IMPORT = re.compile(
    r"(?m)^ {0,3}(`{3,}|~{3,})(?s:.*?)(?:^ {0,3}\1|\Z)|(`+)[^\n]*?\2"
    r"""|(?<![\w.+-])@([^\s`]*[^\s`.,;:!?)\]}>"'])"""
)


def imported_paths(text: str) -> list[str]:
    return [match[3] for match in _CODE_OR_IMPORT.finditer(text) if match[3]]


class Expansion:
    """One main file's text, and a row for each import."""

    def __init__(self, view: DiskView, top: Source, inside: Path) -> None:
        self._view, self._inside = view, view.real(inside)
        self._seen, self._size = {view.real(top.path)}, 0
        self._tried = count()
        self.rows: list[Source] = []
        self.text = self._expanded(top, top.path.parent)

    def _expanded(self, importer: Source, folder: Path) -> str:
        def replacement(match: re.Match[str]) -> str:
            is_import = (
                match[3] and re.search(r"[./]", match[3]) and next(self._tried) < near.MAX_IMPORTS
            )
            row = (
                self._follow(importer, folder, match[3], line_at(importer.raw, match.start()))
                if is_import
                else None
            )
            self.rows += [row] if row else []
            return (
                f"\n{self._expanded(row, self._view.real(row.path).parent)}\n"
                if row and row.sent
                else match[0]
            )

        return (
            _CODE_OR_IMPORT.sub(replacement, importer.raw) if "@" in importer.raw else importer.raw
        )

    def _follow(self, importer: Source, folder: Path, written: str, line: int) -> Source | None:
        view, path = self._view, normal(folder / written)
        real, size, fault = view.real(path), view.read(path).size, ""
        if written.startswith("~/") and view.is_file(path := view.path(written)):
            fault = "a path that starts with ~ isn't followed"
        elif not view.is_file(path):
            return near.unresolved(view, importer, written, line)
        elif real in self._seen:
            return None
        elif Path(written).is_absolute() or not real.is_relative_to(self._inside):
            fault = f"an import must be relative, and lie inside {self._inside}"
        elif importer.depth >= MAX_HOPS:
            return near.too_deep(importer, path, line, MAX_HOPS)
        elif len(self._seen) > MAX_FILES or self._size + size > MAX_BYTES:
            fault = f"one file's imports may have {MAX_FILES} files and 512 KiB, and it doesn't fit"
        if fault:
            return near.failed_import(importer, path, line, "import-ignored", fault)
        self._seen.add(real)
        self._size += size
        return imported(view, importer, path)
