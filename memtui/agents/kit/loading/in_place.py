"""Imports whose text takes the place of the `@path`, so that it counts as the importer's."""

from pathlib import Path

from memtui.agents.kit.loading.sources import read_whole
from memtui.disk.view import DiskView
from memtui.model import Reason, Source


def read_in_place_import(view: DiskView, importer: Source, path: Path) -> Source:
    """Return the row of a file that is imported in place.

    The row sends no text of its own, since that is counted as the importer's.
    """
    row = read_whole(view, path, importer.scope, kind="import")
    row = row._replace(importer=importer.path, depth=importer.depth + 1, key=str(importer.path))
    if not row.is_sent:
        return row
    text = f"its text stands in {importer.path.name}, and is counted there"
    return row._replace(reason=Reason("in-place", text, path), text="")


def with_repeats_noted(view: DiskView, sources: list[Source]) -> list[Source]:
    """Return the rows, with a note on each import of a file that also loads by itself."""
    main_files = {view.real(row.path) for row in sources if row.is_sent and row.kind == "main"}
    rows = []
    for row in sources:
        if row.is_sent and row.importer and view.real(row.path) in main_files:
            row = row.with_notes([_sent_twice_note(view, row.importer, row.path.name)])
        rows.append(row)
    return rows


def _sent_twice_note(view: DiskView, importer: Path, imported_name: str) -> Reason:
    """Return the note that a file is sent twice, at the importer's first line with its name."""
    before_mention, _, _ = view.read(importer).text.partition(imported_name)
    line = before_mention.count("\n") + 1
    text = f"it imports {imported_name}, which loads by itself too, so it is sent twice"
    return Reason("sent-twice", text, importer, line)
