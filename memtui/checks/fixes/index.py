"""Fixes for the index of a memory folder."""

import shlex

from memtui.agents.api import Index
from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.disk.batch import Batch
from memtui.model import Reason, Refused, Source


def _index_for(analysis: Analysis, source: Source) -> Index:
    """Return the index of a memory's scope."""
    return next(index for index in analysis.indexes if index.scope == source.scope)


def add_line(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    """Return a fix that adds a line for a memory to its index."""
    index = _index_for(analysis, source)
    return Fix(
        "Add its line to the index",
        lambda batch: index.list_memories(batch, [source]),
        plain=True,
        in_bulk=index.list_memories,
    )


def remove_dead_link(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    """Return a fix that takes the link to a missing file out of an index line."""
    index = _index_for(analysis, source)
    return Fix(
        "Remove the dead link, and keep the line's words",
        lambda batch: index.remove_dead_links(batch, [source]),
        plain=True,
        in_bulk=index.remove_dead_links,
    )


def offer_adoption(analysis: Analysis, reason: Reason) -> Fix | None:
    """Return the fix for memory that a move has left behind, or None for any other fault.

    An adoption is a whole change of the store's, so it can't be made among other edits.
    """
    if not reason.stranded:
        return None
    folder = shlex.quote(reason.stranded.as_posix())
    command = f"memtui projects adopt {folder} --agent {analysis.info.name}"

    def refuse(batch: Batch) -> None:
        raise Refused(f"this takes a change of its own: {command}")

    return Fix("Adopt it into this project", refuse, command=command)
