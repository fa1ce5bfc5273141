"""How the agents in use read the same files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.reading import Conversation, Touch
from memtui.formats.globs.names import TooCostly
from memtui.formats.tokens import estimate
from memtui.model import Source, State
from memtui.store.project import Project


class Cell(NamedTuple):
    source: Source
    tokens: int
    reason: str
    files: int | None  # The set of project files that trigger it, if it waits for patterns.


class Comparison(NamedTuple):
    path: Path
    cells: dict[str, Cell]  # By agent. One that never looks at the file has none.
    differs: bool
    reason: str


def compare(project: Project, paths: Sequence[Path] = ()) -> list[Comparison]:
    """Files that several agents see and read differently come first, and those alike last."""
    talks = {
        name: Conversation(project.reading_of(name), [Touch(path) for path in paths])
        for name in project.together
    }
    table: dict[Path, dict[str, Cell]] = {}
    for name, talk in talks.items():
        by_file: dict[Path, list[Source]] = {}
        for source in talk.sources:
            if project.view.exists(source.path):
                by_file.setdefault(project.view.real(source.path), []).append(source)
        for real, sources in by_file.items():
            table.setdefault(real, {})[name] = _cell(talk, sources)
    rows = [_compared(talks, cells, by_path=bool(paths)) for cells in table.values()]
    return sorted(rows, key=lambda row: (not row.differs, row.differs and len(row.cells) < 2))


def _cell(talk: Conversation, sources: list[Source]) -> Cell:
    source = min(sources, key=lambda s: (not s.sent, s.state is State.SKIPPED))
    tokens = sum(estimate(s.text) for s in sources if s.sent) or estimate(source.text)
    try:
        files = talk.reading.matched(source) if source.trigger and talk.reading.files else None
    except TooCostly:
        files = None
    reason = talk.verdict(source).reason.text
    if source.notes and not source.trigger and source.state is not State.SKIPPED:
        reason = source.notes[0].text
    return Cell(source, tokens, reason, None if talk.turns else files)


def _compared(talks: dict[str, Conversation], cells: dict[str, Cell], by_path: bool) -> Comparison:
    titles = {name: talk.reading.agent.title for name, talk in talks.items()}
    # With a path, what counts is whether the model has the file by now.
    fates = {
        cell.source.sent if by_path else (cell.source.state, cell.files) for cell in cells.values()
    }
    live = any(c.source.sent if by_path else c.source.text for c in cells.values())
    differs = len(fates) > 1 or (len(cells) == 1 < len(talks) and live)
    cells |= {n: cells[n]._replace(reason=text) for n, text in _by_example(talks, cells).items()}
    parts = [f"{titles[name]}: {cell.reason}" for name, cell in cells.items()]
    if absent := [title for name, title in titles.items() if name not in cells]:
        parts.append(f"Not read by {', '.join(absent)}")
    path = next(iter(cells.values())).source.path
    return Comparison(path, cells, differs, ". ".join(parts))


def _by_example(talks: dict[str, Conversation], cells: dict[str, Cell]) -> dict[str, str]:
    """Where patterns match different files, each agent's verdict on one of those."""
    sets = {name: cell.files for name, cell in cells.items() if cell.files is not None}
    disputed = 0
    for files in sets.values():
        disputed |= files ^ next(iter(sets.values()))
    reasons = {}
    for name in sets if disputed else ():
        reading = talks[name].reading
        if reading.files:
            example = reading.files.listed(disputed & -disputed)[0]
            talk = Conversation(reading, [Touch(reading.view.cwd / example)])
            verdict = talk.verdict(cells[name].source)
            outcome = "triggers" if verdict.hit else "doesn't trigger"
            reasons[name] = f"{outcome} for {example}, as {verdict.reason.text}"
    return reasons
