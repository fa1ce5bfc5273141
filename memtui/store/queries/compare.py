"""How the agents in use read the same files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.analysis import Analysis, Conversation
from memtui.formats.globs.names import TooCostly
from memtui.model import Source, State
from memtui.store.project import Project
from memtui.store.queries.pairs import drift, first_copies
from memtui.text.tokens import estimate


class Cell(NamedTuple):
    source: Source
    tokens: int
    reason: str
    files: int | None  # The set of project files that trigger it, if it waits for patterns.


class Comparison(NamedTuple):
    path: Path
    cells: dict[str, Cell]  # By agent. One that never looks at the file has none.
    differs: bool
    copies: dict[str, Source] = {}  # By agent, where the row has a rule's copies in their folders.
    drift: Sequence[str] = ()


def compare(project: Project, paths: Sequence[Path] = ()) -> list[Comparison]:
    """Files that several agents see and read differently come first, and those alike last."""
    analyses = {name: project.analysis_of(name) for name in project.together}
    conversations = {
        name: Conversation(analysis, list(map(analysis.touch, paths)))
        for name, analysis in analyses.items()
    }
    table: dict[Path, dict[str, Cell]] = {}
    firsts = first_copies(analyses.values())
    for name, conversation in conversations.items():
        by_file: dict[Path, list[Source]] = {}
        for source in conversation.sources:
            if source.reason.code != "other-agent" and project.view.exists(source.path):
                by_file.setdefault(project.view.real(source.path), []).append(source)
        # An agent that reads another's copy beside its own is shown with its own.
        for real, sources in sorted(
            by_file.items(), key=lambda row: bool(analyses[name].rule_name(row[1][0].path))
        ):
            table.setdefault(firsts.get(real, real), {})[name] = _cell(conversation, sources)
    rows = [_compared(conversations, cells, by_path=bool(paths)) for cells in table.values()]
    return sorted(
        rows, key=lambda row: (not row.drift, not row.differs, row.differs and len(row.cells) < 2)
    )


def cells_of(project: Project, source: Source, paths: Sequence[Path]) -> dict[str, Cell]:
    """How each agent in use reads one file."""
    cells, real = {}, project.view.real(source.path)
    for name in project.together:
        analysis = project.analysis_of(name)
        conversation = Conversation(analysis, list(map(analysis.touch, paths)))
        rows = [s for s in conversation.sources if project.view.real(s.path) == real]
        if rows and rows[0].reason.code != "other-agent":
            cells[name] = _cell(conversation, rows)
    return cells


def _cell(conversation: Conversation, sources: list[Source]) -> Cell:
    source = min(sources, key=lambda s: (not s.sent, s.state is State.SKIPPED))
    tokens = sum(estimate(s.text) for s in sources if s.sent) or estimate(source.text)
    try:
        files = (
            conversation.analysis.matched(source)
            if source.trigger and not source.trigger.mention and conversation.analysis.files
            else None
        )
    except TooCostly:
        files = None
    reason = conversation.verdict(source).reason.text
    if source.notes and not source.trigger and source.state is not State.SKIPPED:
        reason = source.notes[0].text
    return Cell(source, tokens, reason, None if conversation.turns else files)


def _compared(
    conversations: dict[str, Conversation], cells: dict[str, Cell], by_path: bool
) -> Comparison:
    # With a path, what counts is whether the model has the file by now.
    outcomes = {
        cell.source.sent if by_path else (cell.source.state, cell.files) for cell in cells.values()
    }
    live = any(c.source.sent if by_path else c.source.text for c in cells.values())
    differs = len(outcomes) > 1 or (len(cells) == 1 < len(conversations) and live)
    own = {
        conversations[n].analysis: c.source
        for n, c in cells.items()
        if conversations[n].analysis.rule_name(c.source.path)
    }
    if len({analysis.view.real(source.path) for analysis, source in own.items()}) < 2:
        own = {}
    drifted, example = drift(own)
    if example := _disputed_file(conversations, cells) or example:
        cells |= {
            name: _tried_on(example, conversations[name].analysis, cell)
            for name, cell in cells.items()
            if cell.files is not None
        }
    path = next(iter(cells.values())).source.path
    copies = {analysis.info.name: source for analysis, source in own.items()}
    return Comparison(path, cells, differs or bool(drifted), copies, drifted)


def _disputed_file(conversations: dict[str, Conversation], cells: dict[str, Cell]) -> Path | None:
    """A project file that triggers it for one agent and not for another."""
    sets = [cell.files for cell in cells.values() if cell.files is not None]
    disputed = next((each ^ sets[0] for each in sets if each != sets[0]), 0)
    files = next(iter(conversations.values())).analysis.files
    return files.root / next(files.each(disputed)) if files and disputed else None


def _tried_on(path: Path, analysis: Analysis, cell: Cell) -> Cell:
    verdict = Conversation(analysis, [analysis.touch(path)]).verdict(cell.source)
    outcome = "triggers" if verdict.hit else "doesn't trigger"
    return cell._replace(reason=f"{outcome} for {analysis.label(path)}, as {verdict.reason.text}")
