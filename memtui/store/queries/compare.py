"""How the agents in use read the same files."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis
from memtui.conversation import Conversation
from memtui.formats.globs.file_sets import FileSet
from memtui.formats.globs.names import TooCostly
from memtui.model import Source, State
from memtui.store.project import Project
from memtui.store.queries.pairs import drift, first_copies, first_main_copies
from memtui.text.tokens import estimate_tokens

_NOT_COMPARED = ("other-agent", "rule-table")  # The agent never looks at it, or it is no file.


class Cell(NamedTuple):
    """How one agent reads one file."""

    source: Source
    tokens: int
    reason: str
    files: FileSet | None  # The project files that trigger it, if it waits for patterns.


class Comparison(NamedTuple):
    """How the agents read one file, or one rule's copies."""

    path: Path
    cells: dict[str, Cell]  # By agent. One that never looks at the file has none.
    differs: bool
    copies: dict[str, Source] = {}  # By agent, where the row has a rule's copies in their folders.
    drift: Sequence[str] = ()
    advice: str = ""  # What to do, if some agent is sent two of the copies.

    @property
    def drifts_only_for_new_files(self) -> bool:
        """Whether the copies differ just in their patterns, which match the same files today."""
        file_sets = {cell.files for cell in self.cells.values()}
        return list(self.drift) == ["matches"] and len(file_sets) == 1 and None not in file_sets


def compare(project: Project, paths: Sequence[Path] = ()) -> list[Comparison]:
    """Compare how the agents in use read each file, after touching any paths.

    Copies that have drifted come first, then files that are read differently, and those alike last.
    """
    analyses = {name: project.analysis_of(name) for name in project.chosen_and_in_use}
    first_copy_of = first_copies(analyses.values()) | first_main_copies(analyses.values())
    cells_by_file: dict[Path, dict[str, Cell]] = {}
    for name, analysis in analyses.items():
        conversation = _touch_all(analysis, paths)
        for real_path, rows in _rows_by_file(conversation).items():
            shared_path = first_copy_of.get(real_path, real_path)
            cells_by_file.setdefault(shared_path, {})[name] = _make_cell(conversation, rows)
    comparisons = []
    for cells in cells_by_file.values():
        comparisons.append(_compare_cells(analyses, cells, with_path=bool(paths)))
    return sorted(comparisons, key=_most_telling_first)


def cells_of(project: Project, source: Source, paths: Sequence[Path]) -> dict[str, Cell]:
    """Return how each agent in use reads one file, after touching any paths."""
    real_path = project.view.real(source.path)
    cells = {}
    for name in project.chosen_and_in_use:
        conversation = _touch_all(project.analysis_of(name), paths)
        rows = [row for row in conversation.sources if project.view.real(row.path) == real_path]
        if rows and rows[0].reason.code != "other-agent":
            cells[name] = _make_cell(conversation, rows)
    return cells


def _touch_all(analysis: Analysis, paths: Sequence[Path]) -> Conversation:
    return Conversation(analysis, [analysis.touch(path) for path in paths])


def _rows_by_file(conversation: Conversation) -> dict[Path, list[Source]]:
    """Group an agent's rows by their real file, with its own rules and main files last.

    So an agent that reads another's copy of a file beside its own is shown with its own.
    """
    analysis = conversation.analysis
    by_file: dict[Path, list[Source]] = {}
    for source in conversation.sources:
        if source.reason.code not in _NOT_COMPARED and analysis.view.exists(source.path):
            by_file.setdefault(analysis.view.real(source.path), []).append(source)
    own_files = {}
    skipped_files = {}
    other_files = {}
    for real_path, rows in by_file.items():
        path = rows[0].path
        if analysis.rule_name(path) or analysis.label(path) in analysis.info.mains:
            own_files[real_path] = rows
        elif rows[0].state is State.SKIPPED:
            skipped_files[real_path] = rows
        else:
            other_files[real_path] = rows
    return skipped_files | other_files | own_files


def _most_telling_first(row: Comparison) -> tuple[bool, ...]:
    """Return a sort key that puts drifted copies first, and then files that are read differently.

    Of the copies, those with other text lead. A file that only one agent reads comes last.
    """
    only_one_reads_it = row.differs and len(row.cells) < 2
    return (
        "text" not in row.drift,
        not row.drift,
        row.drifts_only_for_new_files,
        not row.differs,
        only_one_reads_it,
    )


def _make_cell(conversation: Conversation, rows: list[Source]) -> Cell:
    """Sum up an agent's rows for one file. A sent row speaks for them, else one not skipped."""
    source = min(rows, key=lambda row: (not row.is_sent, row.state is State.SKIPPED))
    sent_tokens = sum(estimate_tokens(row.text) for row in rows if row.is_sent)
    reason = conversation.verdict(source).reason.text
    if source.notes and not source.trigger and source.state is not State.SKIPPED:
        reason = source.notes[0].text
    files = None
    if not conversation.turns:
        files = _triggering_files(conversation.analysis, source)
    return Cell(source, sent_tokens or estimate_tokens(source.text), reason, files)


def _triggering_files(analysis: Analysis, source: Source) -> FileSet | None:
    """Return the files that trigger a source, or None if it waits for no path or that's unknown."""
    if not source.trigger or source.trigger.mention or not analysis.files:
        return None
    try:
        return analysis.files_matched(source)
    except TooCostly:
        return None


def _compare_cells(
    analyses: dict[str, Analysis], cells: dict[str, Cell], with_path: bool
) -> Comparison:
    """Make a row from the agents' cells for one file. An example path shows how they differ."""
    differs = _cells_differ(list(cells.values()), len(analyses), with_path)
    own_copies = _find_own_copies(analyses, cells)
    drifted = drift(own_copies)
    example = _find_disputed_file(analyses, cells) or drifted.example
    explained = dict(cells)
    for name, cell in cells.items():
        if example and cell.files is not None:
            explained[name] = _with_verdict_for(example, analyses[name], cell)
    first_cell = next(iter(cells.values()))
    return Comparison(
        path=first_cell.source.path,
        cells=explained,
        differs=differs or bool(drifted.kinds),
        copies={analysis.info.name: source for analysis, source in own_copies.items()},
        drift=drifted.kinds,
        advice=_advise_on_double(own_copies),
    )


def _advise_on_double(copies: dict[Analysis, Source]) -> str:
    """Say which copy of a rule can go, if its agent is sent another agent's too. Else ""."""
    for (analysis, own), (_, other) in permutations(copies.items(), 2):
        if own.kind != "rule" or not own.text or own.path == other.path:
            continue
        if any(row.path == other.path and row.text for row in analysis.sources):
            kept = analysis.label(other.path)
            return (
                f"{analysis.info.title} reads both copies. Keep what you need in {kept}, and "
                f"delete {analysis.label(own.path)}"
            )
    return ""


def _cells_differ(cells: list[Cell], agent_count: int, with_path: bool) -> bool:
    """Whether agents get a file differently, or only one of several gets it at all.

    `with_path` says that paths have been touched. Then all that counts is whether the model has
    the file by now.
    """
    first = cells[0]
    if len(cells) == 1:
        gets_it = first.source.is_sent if with_path else bool(first.source.text)
        return agent_count > 1 and gets_it
    for cell in cells[1:]:
        if with_path:
            is_alike = cell.source.is_sent == first.source.is_sent
        else:
            is_alike = cell.source.state == first.source.state and cell.files == first.files
        if not is_alike:
            return True
    return False


def _find_own_copies(
    analyses: dict[str, Analysis], cells: dict[str, Cell]
) -> dict[Analysis, Source]:
    """Return each agent's own copy of a rule or a main file, if there are two or more files."""
    copies = {}
    real_paths = set()
    for name, cell in cells.items():
        analysis = analyses[name]
        if analysis.rule_name(cell.source.path) or cell.source.kind == "main":
            copies[analysis] = cell.source
            real_paths.add(analysis.view.real(cell.source.path))
    if len(real_paths) < 2:
        return {}
    return copies


def _find_disputed_file(analyses: dict[str, Analysis], cells: dict[str, Cell]) -> Path | None:
    """Find a project file that triggers a rule for one agent and not for another."""
    files = next(iter(analyses.values())).files
    if not files:
        return None
    file_sets = [cell.files for cell in cells.values() if cell.files is not None]
    for file_set in file_sets[1:]:
        disputed = file_set ^ file_sets[0]  # Each is a bit mask, with a bit for each file.
        if disputed:
            return files.root / next(files.iter_paths(disputed))
    return None


def _with_verdict_for(path: Path, analysis: Analysis, cell: Cell) -> Cell:
    """Return a cell whose reason says whether a path triggers its rule, and why."""
    verdict = _touch_all(analysis, [path]).verdict(cell.source)
    outcome = "triggers" if verdict.hit else "doesn't trigger"
    return cell._replace(reason=f"{outcome} for {analysis.label(path)}, as {verdict.reason.text}")
