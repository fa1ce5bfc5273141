"""Expand `@path` as Gemini does: in place, or after the file in the flat format."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

from memtui.agents.kit.loading import mentions
from memtui.agents.kit.loading.in_place import read_in_place_import
from memtui.agents.kit.loading.mentions import CLOSING_PUNCTUATION, MAX_IMPORTS
from memtui.disk.reading import MAX_BYTES
from memtui.disk.view import DiskView, normalize_path
from memtui.model import Reason, Source
from memtui.text.lines import line_at

MAX_HOPS = 5
_CODE_OR_IMPORT = re.compile(
    r"(?P<ticks>`+)(?s:.*?)(?P=ticks)"  # Code, which is matched so that an @ in it isn't.
    r"|(?<![^ \t\r\n])@(?P<path>[A-Za-z./][^ \t\r\n]*)"  # @path, first or after white space.
)


def imported_paths(text: str) -> list[str]:
    """Return the paths that a text imports, as they are written."""
    return [match["path"] for match in _find_imports(text)]


def _find_imports(text: str) -> Iterator[re.Match[str]]:
    """Yield a match for each `@path` that is outside code."""
    if "@" not in text:
        return
    for match in _CODE_OR_IMPORT.finditer(text):
        if match["path"]:
            yield match


class Expander:
    """Expands the imports of one file, and keeps a row for each import that it meets."""

    def __init__(self, view: DiskView, root: Path) -> None:
        """`root` is the folder that every imported file must lie in."""
        self.import_rows: list[Source] = []
        self.notes: list[Reason] = []  # For each `@word` that Gemini takes for an import.
        self._view = view
        self._root = view.real(root)
        self._imports_tried = 0
        self._imported_length = 0

    def expand_in_place(self, importer: Source, chain: tuple[Path, ...] = ()) -> str:
        """Return a file's text with each `@path` replaced by that file's expanded text.

        `chain` has the imports that led to this file, which aren't followed again.
        """
        parts = []
        copied_to = 0
        for match in _find_imports(importer.raw):
            row = self._follow(importer, match, already_in=chain, max_hops=MAX_HOPS)
            if row:
                replacement = f"\n{self.expand_in_place(row, (*chain, row.path))}\n"
            else:
                replacement = self._describe_failure(importer, match) or match[0]
            parts.append(importer.raw[copied_to : match.start()])
            parts.append(replacement)
            copied_to = match.end()
        parts.append(importer.raw[copied_to:])
        return "".join(parts)

    def _describe_failure(self, importer: Source, match: re.Match[str]) -> str:
        """Return the comment that takes a failed import's place, or "" if there is none."""
        written = match["path"]
        path = normalize_path(importer.path.parent / written)
        if self._imports_tried > MAX_IMPORTS or importer.depth >= MAX_HOPS:
            return ""
        if not self._view.real(path).is_relative_to(self._root):
            error = "Path traversal attempt"
        elif self._view.kind(path) == "folder":
            error = "EISDIR: illegal operation on a directory, read"
        elif not self._view.is_file(path):
            error = f"ENOENT: no such file or directory, access '{path}'"
        else:
            return ""
        self._note_if_never_meant(importer, match)
        return f"<!-- Import failed: {written} - {error} -->"

    def _note_if_never_meant(self, importer: Source, match: re.Match[str]) -> None:
        """Note a failed import that has no row, since it is a name and no path."""
        line = line_at(importer.raw, match.start())
        if self.import_rows and self.import_rows[-1].key == f"{importer.path}:{line}":
            return
        name = match[0].rstrip(CLOSING_PUNCTUATION)
        text = f"Gemini takes {name} for an import, and sends an error comment in its place"
        self.notes.append(Reason("import-by-mistake", text, importer.path, line, import_path=name))

    def expand_flat(self, top: Source) -> str:
        """Return a file's text, followed by each file that its imports lead to, once.

        A file's last import comes first. Gemini sets no limit on the hops, so only memtui's own
        limit on imports holds.
        """
        texts = [top.raw.strip()]
        seen: set[Path] = set()
        pending = [(top, match) for match in _find_imports(top.raw)]
        while pending:
            importer, match = pending.pop()
            row = self._follow(importer, match, already_in=seen, max_hops=MAX_IMPORTS)
            if not row:
                continue
            texts.append(row.raw.strip())
            seen.add(row.path)
            pending += [(row, inner_match) for inner_match in _find_imports(row.raw)]
        return "\n\n".join(texts)

    def _follow(
        self, importer: Source, match: re.Match[str], already_in: Container[Path], max_hops: int
    ) -> Source | None:
        """Try one `@path` and record its row. Return that row if the file is sent, else None."""
        path = normalize_path(importer.path.parent / match["path"])
        if self._imports_tried > MAX_IMPORTS or path in already_in:
            return None
        self._imports_tried += 1
        row = self._read_import(importer, match, path, max_hops)
        if row:
            self.import_rows.append(row)
            if row.is_sent:
                return row
        return None

    def _read_import(
        self, importer: Source, match: re.Match[str], path: Path, max_hops: int
    ) -> Source | None:
        """Return the imported file's row, or a row that says why the import fails.

        Return None for an `@word` that was never meant as an import.
        """
        view = self._view
        line = line_at(importer.raw, match.start())
        if self._imports_tried > MAX_IMPORTS or self._imported_length > MAX_BYTES:
            return mentions.too_many_row(importer, line)
        if not view.is_file(path):
            return mentions.explain_unresolved(view, importer, match["path"], line)
        if not view.real(path).is_relative_to(self._root):
            text = f"an import must lie inside {self._root}"
            return mentions.failed_import(importer, path, line, "import-ignored", text)
        if importer.depth >= max_hops:
            return mentions.too_deep_row(importer, path, line, max_hops)
        row = read_in_place_import(view, importer, path)
        self._imported_length += len(row.raw)
        return row
