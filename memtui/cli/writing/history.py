"""`memtui history` and `memtui undo`."""

from argparse import Namespace
from datetime import datetime
from typing import NamedTuple

from memtui.cli.output import Json, mask_on_terminal, print_error, print_json, print_lines
from memtui.cli.writing.submit import submit_and_report
from memtui.model import Change, Refused
from memtui.report import Line, make_line
from memtui.report.diff import diff_change
from memtui.store.changes.undo import read_past, undo
from memtui.store.project import Project


class _PastChange(NamedTuple):
    """A saved change, as the history lists it."""

    id: int
    time: datetime
    change: Change
    is_undone: bool


def print_history(project: Project, change_id: int | None, *, as_json: bool) -> None:
    """Print the project's past changes, or the one with an id. As text, that one has its diff."""
    past_changes = _read_history(project, change_id)
    if as_json:
        print_json(project.agent_name, changes=[_past_change_json(saved) for saved in past_changes])
        return
    lines = []
    for saved in past_changes:
        lines.append(_describe_past_change(saved))
        if change_id:
            lines += diff_change(project.analysis, saved.change, conceal=mask_on_terminal)
    print_lines(lines or [make_line("No changes yet.")])


def _read_history(project: Project, change_id: int | None) -> list[_PastChange]:
    """Return the change with an id, or else all changes, with a warning of each unreadable one."""
    entries, faults_by_id = read_past(project.environment)
    past_changes = []
    for entry, is_undone in entries:
        if change_id is None or entry.id == change_id:
            local_time = datetime.fromtimestamp(entry.time).astimezone()
            past_changes.append(_PastChange(entry.id, local_time, entry.change, is_undone))
    if change_id is None:
        for fault in faults_by_id.values():
            print_error(fault)
    elif not past_changes:
        raise Refused(faults_by_id.get(change_id) or f"this project has no change {change_id}")
    return past_changes


def _describe_past_change(saved: _PastChange) -> Line:
    """Return a change's row: its id, time and title, and whether it is undone."""
    remark = " (undone)" if saved.is_undone else ""
    return [
        (f"{saved.id:>4}  {saved.time:%Y-%m-%d %H:%M}  ", "dim"),
        (mask_on_terminal(saved.change.title), ""),
        (remark, "dim"),
    ]


def _past_change_json(saved: _PastChange) -> Json:
    """Return a past change as JSON, without its diff."""
    return {
        "id": saved.id,
        "time": saved.time.isoformat(),
        "title": saved.change.title,
        "files": saved.change.paths,
        "undone": saved.is_undone,
    }


def undo_change(project: Project, args: Namespace) -> None:
    """Take back the change with the given id, or else the last one that still stands."""
    submit_and_report(undo(project, args.id), args)
