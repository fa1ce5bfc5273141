"""Imports whose text takes the place of the `@path`, so that it counts as the importer's."""

from collections.abc import Sequence
from pathlib import Path

from memtui.agents.kit.loading.sources import read_whole
from memtui.disk.view import DiskView
from memtui.model import Reason, Source

_ADVICE_FOR_SUBFOLDERS = "Remove the import. If another agent needs it, use a link instead"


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


def with_repeats_noted(
    view: DiskView, sources: list[Source], sent_before: Sequence[Source] = ()
) -> list[Source]:
    """Return the rows, with a note for each import of a file that also loads by itself.

    The note is on the main file that the import's text ends up in.
    """
    main_files = set()
    for row in (*sent_before, *sources):
        if row.is_sent and row.kind == "main":
            main_files.add(view.real(row.path))
    rows: list[Source] = []
    top = 0  # The index of the latest row that is no import.
    for row in sources:
        if not row.importer:
            top = len(rows)
        elif row.is_sent and view.real(row.path) in main_files:
            note = _sent_twice_note(view, row.importer, row.path.name)
            if row.scope == "nested":  # `init --share` sets up only the start folder.
                note = note._replace(advice=_ADVICE_FOR_SUBFOLDERS)
            rows[top] = rows[top].with_notes([note])
        rows.append(row)
    return rows


def _sent_twice_note(view: DiskView, importer: Path, imported_name: str) -> Reason:
    """Return the note that a file is sent twice, at the importer's first line with its name."""
    before_mention, _, _ = view.read(importer).text.partition(imported_name)
    line = before_mention.count("\n") + 1
    text = f"it imports {imported_name}, which loads by itself too, so it is sent twice"
    return Reason("sent-twice", text, importer, line)
