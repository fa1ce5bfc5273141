"""The files that no checked agent is sent, and that no finding speaks of."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.analysis import Analysis
from memtui.labels import is_kept_apart
from memtui.model import Source, State
from memtui.store.project import Project

if TYPE_CHECKING:
    from memtui.checks.finding import Finding
    from memtui.disk.view import DiskView

# Nothing is lost with such a file, or it is no instruction.
_NO_LOSS = ("duplicate", "empty", "main-checkout", "wrong-extension")


class PassedOver(NamedTuple):
    analysis: Analysis
    source: Source


def find_passed_over(
    project: Project, agents: Sequence[str], findings: Sequence["Finding"]
) -> list[PassedOver]:
    """Return each such file once, with the first agent that has a row for it."""
    if any(finding.code == "agent-stops" for finding in findings):
        return []  # Then nothing is sent, and the finding says so.
    view = project.view
    accounted_for = _find_files_named(view, findings)
    sent_texts = set()
    skipped = []
    for agent in agents:
        analysis = project.analysis_of(agent)
        for source in analysis.sources:
            if source.state is not State.SKIPPED:
                accounted_for.add(view.real(source.path))
                sent_texts.add(source.raw.strip())
            elif _may_be_missed(source, view.cwd):
                skipped.append(PassedOver(analysis, source))

    by_file: dict[Path, PassedOver] = {}
    for row in skipped:
        real = view.real(row.source.path)
        if real not in accounted_for and row.source.raw.strip() not in sent_texts:
            by_file.setdefault(real, row)
    return sorted(by_file.values(), key=lambda row: row.source.path)


def _find_files_named(view: "DiskView", findings: Sequence["Finding"]) -> set[Path]:
    """Return the real paths of the files that the findings speak of."""
    paths = set()
    for finding in findings:
        for row in (finding.source, *finding.others):
            if row:
                paths.add(view.real(row.path))
    return paths


def _may_be_missed(source: Source, cwd: Path) -> bool:
    """Whether a user could take a skipped file for instructions that the agent gets."""
    if source.kind not in ("main", "rule", "record") or source.reason.code in _NO_LOSS:
        return False
    is_nested_main = source.scope == "nested" and source.kind == "main"
    folder = source.path.parent
    return not (is_nested_main and folder.parent != cwd and is_kept_apart(folder, cwd))
