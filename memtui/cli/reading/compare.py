"""`memtui compare`: where the agents in use read the same files differently."""

from memtui.cli.output import Json, print_json, print_lines
from memtui.report import (
    BLANK,
    Line,
    align_left_and_right,
    as_sentence,
    comparison,
    indented,
    make_line,
    why,
)
from memtui.store.project import Project
from memtui.store.queries.compare import Cell, Comparison, compare

# The table's width is made of these, in columns.
_BASE_WIDTH = 60
_WIDTH_PER_AGENT = 18

_MAX_DIFF_LINES = 16


def print_comparison(project: Project, paths: list[str], *, as_json: bool) -> None:
    """Print how each agent in use reads each file, after a touch of each of the paths."""
    project = project.with_files()
    rows = compare(project, [project.view.path(path) for path in paths])
    if as_json:
        rows_json = [_row_json(project, row) for row in rows]
        print_json(project.agent_name, agents=project.chosen_and_in_use, rows=rows_json)
        return

    lines = _draw_table(project, rows)
    if len(project.chosen_and_in_use) < 2:
        lines += [
            BLANK,
            make_line("Only one agent has files here. Add another with --agent.", "dim"),
        ]
    analyses = [project.analysis_of(agent) for agent in project.chosen_and_in_use]
    print_lines(lines + why.list_provisos(analyses))


def _draw_table(project: Project, rows: list[Comparison]) -> list[Line]:
    """Draw the files in groups. Under one that several agents read differently, say why."""
    table_width = _BASE_WIDTH + _WIDTH_PER_AGENT * len(project.chosen_and_in_use)
    lines = []
    for group in comparison.group_by_agreement(project, rows, table_width):
        agent_titles = comparison.headings(project, table_width)
        lines.append(
            align_left_and_right(make_line(group.title, "head"), agent_titles, table_width)
        )
        for row in group.items:
            lines.append(indented(group.draw(row, table_width - 1), columns=1))
            if row.advice or (row.differs and len(row.cells) > 1):
                reasons = as_sentence(comparison.join_reasons(project, row))
                lines.append(make_line("    " + reasons, "dim"))
            if "text" in row.drift:
                lines += _list_drift(project, row)
    return lines


def _list_drift(project: Project, row: Comparison) -> list[Line]:
    """Return the start of the diff between a file's copies."""
    diff = comparison.drift_diff(project, row)
    lines = [indented(line, columns=4) for line in diff[:_MAX_DIFF_LINES]]
    if len(diff) > _MAX_DIFF_LINES:
        lines.append(make_line("    … The app's Compare tab has the whole diff.", "dim"))
    return lines


def _row_json(project: Project, row: Comparison) -> Json:
    """Return as JSON how the agents read one file, and whether they differ."""
    return {
        "path": row.path,
        "differs": row.differs,
        "drift": row.drift,
        "reason": comparison.join_reasons(project, row),
        "agents": {agent: _cell_json(row.cells.get(agent)) for agent in project.chosen_and_in_use},
    }


def _cell_json(cell: Cell | None) -> Json | None:
    """Return as JSON how one agent reads a file, or None if it never looks at it."""
    if not cell:
        return None
    match_count = None
    if cell.files is not None:
        match_count = cell.files.bit_count()  # The set has a bit for each file.
    return {
        "path": cell.source.path,
        "state": cell.source.state,
        "tokens": cell.tokens,
        "reason": cell.reason,
        "matches": match_count,
    }
