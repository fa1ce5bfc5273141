"""Imports whose text takes the place of the `@path`, so that it counts as the importer's."""

from pathlib import Path

from memtui.agents.kit.loading.sources import read_whole
from memtui.disk.view import DiskView
from memtui.model import Reason, Source


def imported(view: DiskView, importer: Source, path: Path) -> Source:
    """The row of an imported file. It has no text of its own."""
    row = read_whole(view, path, importer.scope, "import")
    row = row._replace(importer=importer.path, depth=importer.depth + 1, key=str(importer.path))
    reason = Reason(
        "in-place", f"its text stands in {importer.path.name}, and is counted there", path
    )
    return row._replace(reason=reason, text="") if row.sent else row


def with_repeats_noted(view: DiskView, sources: list[Source]) -> list[Source]:
    """An import of a file that also loads by itself gets a note, at the importer."""
    alone = {view.real(s.path) for s in sources if s.sent and s.kind == "main"}
    rows = []
    for source in sources:
        if source.sent and source.importer and view.real(source.path) in alone:
            text = f"it imports {source.path.name}, which loads by itself too, so it is sent twice"
            before = view.read(source.importer).text.partition(source.path.name)[0]
            source = source.with_notes(
                [Reason("sent-twice", text, source.importer, before.count("\n") + 1)]
            )
        rows.append(source)
    return rows
