"""The table of how each agent reads each file."""

from collections.abc import Mapping, Sequence

from memtui.model import State
from memtui.report import Group, Line, Part, say, sentence
from memtui.report.diff import hunks
from memtui.report.rows import status
from memtui.store.project import Project
from memtui.store.queries.compare import Cell, Comparison
from memtui.text.display import fit
from memtui.text.lines import split_lines
from memtui.text.splice import normalized
from memtui.text.words import plural

_STATES: dict[State, Part] = {
    State.LOADED: ("at start", "start"),
    State.TRIGGERED: ("triggered", "good"),
    State.WAITING: ("not triggered", "waiting"),
    State.STORED: ("stored", "dim"),
}

WORDS_FROM = 14  # Columns for each agent. In fewer, a cell is a sign.
LEGEND = "● at start  ✓ triggered  ○ waits  7 files match  ✗ never"
_SIGNS = {
    State.LOADED: "●",
    State.CUT: "●",
    State.TRIGGERED: "✓",
    State.SKIPPED: "✗",
    State.UNKNOWN: "?",
}


def column_width(project: Project, total: int) -> int:
    return min(22, (total - max(24, total // 3)) // len(project.together))


def _sign(cell: Cell | None) -> Part:
    text, role = _cell(cell)
    if cell and cell.files is not None:
        return f"{cell.files.bit_count():,}", role
    return _SIGNS.get(cell.source.state, "○") if cell else text, role


def _cell(cell: Cell | None) -> Part:
    if not cell:
        return "—", "dim"
    if cell.files is not None:
        count = cell.files.bit_count()
        return plural(count, "file"), "waiting" if count else "bad"
    return _STATES.get(cell.source.state) or status(cell.source)


def table(project: Project, rows: Sequence[Comparison], total: int) -> list[Group]:
    """The columns are as wide as `headings` makes them for the same total."""
    names, label = project.together, project.analysis.full_label
    each = column_width(project, total)
    shown = _cell if each >= WORDS_FROM else _sign

    def parts(cells: Sequence[Part]) -> Line:
        return [(" " + fit(text, each - 1), role) for text, role in cells]

    def draw(row: Comparison, width: int) -> Line:
        name = fit(label(row.path), width - each * len(names), keep_end=True)
        return [(name, ""), *parts([shown(row.cells.get(name)) for name in names])]

    grouped: dict[str, list[Comparison]] = {}
    for row in rows:
        grouped.setdefault(_group_title(row), []).append(row)
    groups = []
    for title, items in grouped.items():
        short = title.lower().removeprefix("read ").removeprefix("they ").removeprefix("loaded by ")
        groups.append(Group(title, items, draw, short=short))
    return groups


def _group_title(row: Comparison) -> str:
    if row.drift:
        return f"Drifted in {' and '.join(row.drift)}"
    if row.differs:
        return "Read differently" if len(row.cells) > 1 else "Only one reads"
    if all(cell.source.state is State.SKIPPED for cell in row.cells.values()):
        return "Loaded by none"
    return "They agree"


def headings(project: Project, total: int) -> Line:
    """The agents' names, each over its column."""
    each = column_width(project, total)
    line: Line = []
    for name in project.together:
        info = project.analysis_of(name).info
        title = info.title if len(info.title) < each else info.short or info.title.split()[0]
        line.append((" " + fit(title[: each - 1], each - 1), "dim"))
    return line


def _title(project: Project, name: str) -> str:
    return project.analysis_of(name).info.title


def _not_read_by(project: Project, cells: Mapping[str, Cell]) -> list[str]:
    absent = [_title(project, name) for name in project.together if name not in cells]
    return [f"Not read by {', '.join(absent)}"] if absent else []


def reasons(project: Project, cells: Mapping[str, Cell]) -> list[Line]:
    lines: list[Line] = []
    for name, cell in cells.items():
        cost = f"  {cell.tokens:,} tokens" if cell.tokens else ""
        title = f"{_title(project, name):<14}"
        lines.append([(title, "bold"), (sentence(cell.reason), ""), (cost, "dim")])
    return lines + [say(sentence(text), "dim") for text in _not_read_by(project, cells)]


def differences(project: Project, cells: Mapping[str, Cell]) -> list[Line]:
    """A line for each other agent that looks at a file, and treats it differently."""
    ours = cells.get(project.name)
    lines: list[Line] = []
    for name, cell in cells.items():
        if ours and (cell.source.state, cell.files) != (ours.source.state, ours.files):
            words, role = _cell(cell)
            has_more_to_say = cell.files is None and cell.reason != words
            cause = f": {cell.reason}" if has_more_to_say else ""
            lines.append([(f"≠ {_title(project, name)}, ", "bold"), (words, role), (cause, "dim")])
    return lines


def reasons_in_one(project: Project, row: Comparison) -> str:
    parts = [f"The copies have drifted in their {' and '.join(row.drift)}"] if row.drift else []
    parts += [f"{_title(project, name)}: {cell.reason}" for name, cell in row.cells.items()]
    return ". ".join(parts + _not_read_by(project, row.cells))


def drift_diff(project: Project, row: Comparison) -> list[Line]:
    """From the first copy to each other one, frontmatter and all."""
    (first, *others), lines = {s.path: s for s in row.copies.values()}.values(), list[Line]()
    for other in others:
        names = [project.analysis.label(source.path) for source in (first, other)]
        lines += [say(f"- {names[0]}", "bad"), say(f"+ {names[1]}", "good")]
        lines += hunks(*(split_lines(normalized(source.raw)) for source in (first, other)))
    return lines
