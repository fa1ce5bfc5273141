"""The table of how each agent reads each file."""

from collections.abc import Mapping, Sequence

from memtui.model import State
from memtui.report import Group, Line, Part, as_sentence, make_line
from memtui.report.diff import diff_lines
from memtui.report.rows import describe_state
from memtui.store.project import Project
from memtui.store.queries.compare import Cell, Comparison
from memtui.text.display import fit
from memtui.text.lines import split_lines
from memtui.text.splice import normalize_line_ends
from memtui.text.words import plural

# Widths, in columns.
MIN_WIDTH_FOR_WORDS = 14  # For each agent. In fewer, a cell is a sign.
_MAX_AGENT_WIDTH = 22
_MIN_NAME_WIDTH = 24

LEGEND = "● at start  ✓ triggered  ○ waits  7 files match  ✗ never"
_STATE_SIGNS = {
    State.LOADED: "●",
    State.CUT: "●",
    State.TRIGGERED: "✓",
    State.SKIPPED: "✗",
    State.UNKNOWN: "?",
}
_STATE_WORDS: dict[State, Part] = {
    State.LOADED: ("at start", "start"),
    State.TRIGGERED: ("triggered", "good"),
    State.WAITING: ("not triggered", "waiting"),
    State.STORED: ("stored", "dim"),
}


def column_width(project: Project, row_width: int) -> int:
    """Return the width of each agent's column. The files' names keep at least a third of a row."""
    name_width = max(_MIN_NAME_WIDTH, row_width // 3)
    equal_share = (row_width - name_width) // len(project.chosen_and_in_use)
    return min(_MAX_AGENT_WIDTH, equal_share)


def _cell_in_words(cell: Cell | None) -> Part:
    """Say how one agent reads a file: when it sends it, or how many files trigger it."""
    if not cell:
        return "—", "dim"
    if cell.source.reason.code == "listed":  # Only its description is sent at the start.
        return "on request", "waiting"
    if cell.files is None:  # It waits for no patterns. Else there is a bit for each matching file.
        return _STATE_WORDS.get(cell.source.state) or describe_state(cell.source)
    count = cell.files.bit_count()
    if count == 0:
        return "0 files", "bad"
    return plural(count, "file"), "waiting"


def _cell_as_sign(cell: Cell | None) -> Part:
    """Show how one agent reads a file in a narrow column: as a sign, or a bare count of files."""
    words, role = _cell_in_words(cell)
    if not cell:
        return words, role
    if cell.source.reason.code == "listed":
        return "○", role
    if cell.files is None:  # It waits for no patterns.
        return _STATE_SIGNS.get(cell.source.state, "○"), role
    return f"{cell.files.bit_count():,}", role


def group_by_agreement(
    project: Project, rows: Sequence[Comparison], table_width: int
) -> list[Group]:
    """Group the compared files by how far the agents agree, as rows with a column for each agent.

    The columns are as wide as `headings` makes them for the same width.
    """
    agents = project.chosen_and_in_use
    analysis = project.analysis
    agent_width = column_width(project, table_width)

    def draw(row: Comparison, row_width: int) -> Line:
        """Draw a file's name, and then a cell for each agent."""
        name_width = row_width - agent_width * len(agents)
        line = make_line(fit(analysis.full_label(row.path), name_width, keep_end=True))
        for agent in agents:
            line.append(_draw_cell(row.cells.get(agent), agent_width))
        return line

    rows_by_title: dict[str, list[Comparison]] = {}
    for row in rows:
        rows_by_title.setdefault(_group_title(row, len(agents)), []).append(row)
    groups = []
    for title, alike in rows_by_title.items():
        groups.append(Group(title, alike, draw, short=_shorten_title(title)))
    return groups


def _draw_cell(cell: Cell | None, agent_width: int) -> Part:
    """Fill an agent's column with a cell: in words if the column is wide, or else as a sign."""
    if agent_width >= MIN_WIDTH_FOR_WORDS:
        text, role = _cell_in_words(cell)
    else:
        text, role = _cell_as_sign(cell)
    return " " + fit(text, agent_width - 1), role


def _group_title(row: Comparison, agent_count: int) -> str:
    """Return the title of a file's group, which says how far the agents agree about it."""
    if row.drifts_only_for_new_files:
        return "Could differ for new files"
    if row.drift:  # The parts in which the agents' copies of one rule differ.
        return f"Drifted in {' and '.join(row.drift)}"
    if row.differs and len(row.cells) > 1:
        return "Read differently"
    if row.differs:
        return "Only one reads"
    if all(cell.source.state is State.SKIPPED for cell in row.cells.values()):
        return "Loaded by none"
    if len(row.cells) < agent_count:
        return "Only some read"
    return "They agree"


def _shorten_title(title: str) -> str:
    """Drop the first words that a group's title can do without: "They agree" becomes "agree"."""
    short = title.lower()
    for opening in ("read ", "they ", "loaded by "):
        short = short.removeprefix(opening)
    return short


def headings(project: Project, table_width: int) -> Line:
    """Draw the agents' titles, each over its column. One that doesn't fit is shortened."""
    room = column_width(project, table_width) - 1  # A space stands before each.
    line: Line = []
    for agent in project.chosen_and_in_use:
        info = project.analysis_of(agent).info
        title = info.title
        if len(title) > room:
            title = info.short or title.split()[0]
        line.append((" " + fit(title[:room], room), "dim"))
    return line


def _agent_title(project: Project, agent: str) -> str:
    return project.analysis_of(agent).info.title


def _describe_absent_agents(project: Project, cells: Mapping[str, Cell]) -> str:
    """Name the agents in use that never look at a file. Empty if all of them do."""
    absent = [
        _agent_title(project, agent) for agent in project.chosen_and_in_use if agent not in cells
    ]
    if not absent:
        return ""
    return f"Not read by {', '.join(absent)}"


def list_reasons(project: Project, cells: Mapping[str, Cell]) -> list[Line]:
    """Return a line for each agent, with why it reads a file as it does and what that costs."""
    lines: list[Line] = []
    for agent, cell in cells.items():
        title = f"{_agent_title(project, agent):<14}"
        cost = ""
        if cell.tokens:
            cost = f"  {cell.tokens:,} tokens"
        lines.append([(title, "bold"), (as_sentence(cell.reason), ""), (cost, "dim")])
    absent = _describe_absent_agents(project, cells)
    if absent:
        lines.append(make_line(as_sentence(absent), "dim"))
    return lines


def list_differences(project: Project, cells: Mapping[str, Cell]) -> list[Line]:
    """Return a line for each agent that treats a file otherwise than the chosen agent does."""
    chosen = cells.get(project.agent_name)
    if not chosen:
        return []
    lines: list[Line] = []
    for agent, cell in cells.items():
        if cell.source.state == chosen.source.state and cell.files == chosen.files:
            continue
        words, role = _cell_in_words(cell)
        cause = ""
        if cell.files is None and cell.reason != words:
            cause = f": {cell.reason}"
        title = _agent_title(project, agent)
        lines.append([(f"≠ {title}, ", "bold"), (words, role), (cause, "dim")])
    return lines


def join_reasons(project: Project, row: Comparison) -> str:
    """Say in one text how a file's copies have drifted, and why each agent reads it as it does."""
    sentences = []
    if row.drift:
        sentences.append(f"The copies have drifted in their {' and '.join(row.drift)}")
    for agent, cell in row.cells.items():
        sentences.append(f"{_agent_title(project, agent)}: {cell.reason}")
    absent = _describe_absent_agents(project, row.cells)
    if absent:
        sentences.append(absent)
    if row.advice:
        sentences.append(row.advice)
    return ". ".join(sentences)


def drift_diff(project: Project, row: Comparison) -> list[Line]:
    """Return the diff from a rule's first copy to each other copy, frontmatter and all."""
    copies_by_path = {source.path: source for source in row.copies.values()}
    first, *others = copies_by_path.values()
    lines: list[Line] = []
    for other in others:
        lines.append(make_line(f"- {project.analysis.label(first.path)}", "bad"))
        lines.append(make_line(f"+ {project.analysis.label(other.path)}", "good"))
        first_lines = split_lines(normalize_line_ends(first.raw))
        other_lines = split_lines(normalize_line_ends(other.raw))
        lines += diff_lines(first_lines, other_lines)
    return lines
