"""Read what an action needs from the selection."""

from typing import TYPE_CHECKING

from memtui.model import Refused, Source
from memtui.store.queries.outline import Part
from memtui.store.workspace import Snapshot
from memtui.tui.selection import Selection

if TYPE_CHECKING:
    from memtui.checks.finding import Finding


def require_source(selection: Selection) -> Source:
    """Return the source under the cursor. Raises `Refused` if there is none."""
    if not selection.source:
        raise Refused("Select a file or a memory first")
    return selection.source


def list_selected_parts(selection: Selection) -> list[Part]:
    """Return the file or the section of each marked row, or else that of the cursor's row."""
    return [Part(row.source, row.section) for row in selection.rows if row.source]


def find_fixable(snapshot: Snapshot, selection: Selection) -> "Finding | None":
    """Return the selected problem if it has a fix, or for a file its first problem that has."""
    if selection.finding:
        findings = [selection.finding]
    elif selection.source:
        findings = snapshot.problems.get(selection.source.id, [])
    else:
        return None
    for finding in findings:
        if finding.fix:
            return finding
    return None
