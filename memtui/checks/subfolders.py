"""Faults that show only when the agent is started in a subfolder that has files of its own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Finding
from memtui.checks.links import check_links
from memtui.checks.loading import check_loading, is_third_party
from memtui.checks.sent_twice import check_linked_files, check_repeated_text
from memtui.labels import is_kept_apart, is_under

MAX_STARTS = 200
_FOUND_FROM_THE_TOP = ("untrusted", "wrong-name", "wrong-case")


def check_subfolders(
    analysis: Analysis, read_by_others: set[Path], stale_paths: Sequence[Finding]
) -> Iterator[Finding]:
    """Start the agent in each such folder, and report the faults of that folder's own files."""
    for folder in _list_start_folders(analysis)[:MAX_STARTS]:
        started = analysis.started_in(folder)
        findings = [
            *check_loading(started, read_by_others),
            *check_links(started, stale_paths),
            *check_repeated_text(started, read_by_others),
            *check_linked_files(started),
        ]
        for finding in findings:
            if is_under(finding.path, folder) and finding.code not in _FOUND_FROM_THE_TOP:
                message = f"for a start in {analysis.label(folder)}/, {finding.message}"
                yield finding._replace(message=message)


def _list_start_folders(analysis: Analysis) -> list[Path]:
    """Return the subfolders whose files the agent reads only if it is started there.

    The files of any other subfolder wait for a touch, and are checked as they are.
    """
    view = analysis.view
    folders = []
    for folder in analysis.nested_folders:
        codes = {row.reason.code for row in analysis.nested(folder) if not row.is_skill}
        has_own_folder = any(view.kind(folder / sign) == "folder" for sign in analysis.info.signs)
        waits_for_a_start = "below-start" in codes or (
            "nested-not-read" in codes and has_own_folder
        )
        is_worked_in = not is_third_party(folder, view.cwd) and not is_kept_apart(folder, view.cwd)
        if waits_for_a_start and is_worked_in:
            folders.append(folder)
    return folders
