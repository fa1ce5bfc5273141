"""Expand `@path` as Gemini does: in place, or after the file in the flat format."""

import re
from collections.abc import Iterator
from pathlib import Path

from memtui.agents.kit.loading import mentions as near
from memtui.agents.kit.loading.in_place import imported
from memtui.disk.view import MAX_BYTES, DiskView, normal
from memtui.model import Source
from memtui.text.lines import line_at

MAX_HOPS = 5
_CODE_OR_IMPORT = re.compile(r"(`+)(?s:.*?)\1|(?<![^ \t\r\n])@([A-Za-z./][^ \t\r\n]*)")


def imported_paths(text: str) -> list[str]:
    return [match[2] for match in _CODE_OR_IMPORT.finditer(text) if match[2]]


class Expansion:
    """One top file's text, and a row for each import."""

    def __init__(self, view: DiskView, root: Path) -> None:
        self._view, self._root, self._size = view, view.real(root), 0
        self._tried = 0
        self.rows: list[Source] = []

    def _mentions(self, importer: Source) -> Iterator[re.Match[str]]:
        found = _CODE_OR_IMPORT.finditer(importer.raw) if "@" in importer.raw else ()
        return (match for match in found if match[2])

    def in_place(self, importer: Source, chain: tuple[Path, ...] = ()) -> str:
        parts, end = [], 0
        for match in self._mentions(importer):
            if row := self._follow(importer, match, chain, MAX_HOPS):
                parts += [
                    importer.raw[end : match.start()],
                    f"\n{self.in_place(row, (*chain, row.path))}\n",
                ]
                end = match.end()
        return "".join([*parts, importer.raw[end:]])

    def flat(self, top: Source) -> str:
        texts, seen = [top.raw.strip()], list[Path]()
        pending = [(top, match) for match in self._mentions(top)]
        while pending:
            if row := self._follow(*pending.pop(), tuple(seen), near.MAX_IMPORTS):
                texts.append(row.raw.strip())
                seen.append(row.path)
                pending += [(row, match) for match in self._mentions(row)]
        return "\n\n".join(texts)

    def _follow(
        self, importer: Source, match: re.Match[str], skipped: tuple[Path, ...], hops: int
    ) -> Source | None:
        view, path = self._view, normal(importer.path.parent / match[2])
        if self._tried > near.MAX_IMPORTS or path in skipped:
            return None
        self._tried += 1
        line = line_at(importer.raw, match.start())
        row: Source | None
        if self._tried > near.MAX_IMPORTS or self._size > MAX_BYTES:
            row = near.too_many(importer, line)
        elif not view.is_file(path):
            row = near.unresolved(view, importer, match[2], line)
        elif not view.real(path).is_relative_to(self._root):
            text = f"an import must lie inside {self._root}"
            row = near.failed_import(importer, path, line, "import-ignored", text)
        elif importer.depth >= hops:
            row = near.too_deep(importer, path, line, hops)
        else:
            row = imported(view, importer, path)
            self._size += len(row.raw)
        self.rows += [row] if row else []
        return row if row and row.sent else None
