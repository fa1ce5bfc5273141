"""`memtui projects` and `projects repeats`: the agent's memory for all projects."""

from datetime import UTC, datetime

from memtui.analysis import Analysis
from memtui.cli.output import Json, mask_on_terminal, print_error, print_json, print_lines
from memtui.report import BLANK, Line, indented, make_line, projects
from memtui.store.project import Project
from memtui.store.queries.projects import StoredMemory, StoredProject, list_projects
from memtui.text.display import first_line
from memtui.text.words import name_a_few, plural

_EXCERPT_LENGTH = 160
_MAX_PROJECTS_NAMED = 8
_REMARK_INDENT = len(projects.NUMBER_HEADINGS) + 4


def print_projects(project: Project, *, as_json: bool) -> None:
    """Print each project that the agent keeps memory for, the last used first."""
    listed = list_projects(project)
    if as_json:
        rows = [_project_json(stored) for stored in listed.projects]
        print_json(project.agent_name, projects=rows, errors=listed.faults)
        return
    for fault in listed.faults:
        print_error(fault)
    if not listed.projects:
        print_lines(_describe_no_projects(project))
        return
    lines = [make_line(f"{projects.NUMBER_HEADINGS}  project", "dim")]
    for stored in listed.projects:
        lines += _describe_project(project.analysis, stored)
    print_lines([*lines, BLANK, *_summarize(project, listed.projects)])


def _project_json(stored: StoredProject) -> Json:
    last_used = None
    if stored.last_used:
        last_used = datetime.fromtimestamp(stored.last_used, UTC).isoformat(timespec="seconds")
    return {
        "path": stored.path,
        "folder": stored.folder.path,
        "exists": stored.exists,
        "memories": stored.memories,
        "bytes": stored.size,
        "last_used": last_used,
        "current": stored.is_current,
        "candidates": list(stored.candidates),
        "error": stored.fault or None,
    }


def _describe_project(analysis: Analysis, stored: StoredProject) -> list[Line]:
    """Return a project's row. Below a stranded one stands its folder, which `adopt` takes."""
    state, role = projects.describe_state(stored)
    row: Line = [
        (f"{projects.format_numbers(analysis, stored)}  ", ""),
        (projects.name_of(analysis, stored), "bold"),
        (f"  {state}", role),
    ]
    remarks = projects.explain(stored)
    if not stored.exists:
        remarks.insert(0, make_line(analysis.view.describe(stored.folder.path), "dim"))
    return [row, *(indented(line, _REMARK_INDENT) for line in remarks)]


def _summarize(project: Project, listed: list[StoredProject]) -> list[Line]:
    """Count the projects and their memories, and say what can be done with stranded ones."""
    memories = plural(sum(stored.memories for stored in listed), "memory", "memories")
    summary = f"{project.analysis.info.title} has {memories} for {plural(len(listed), 'project')}"
    gone = [stored for stored in listed if not stored.exists]
    if not gone:
        return [make_line(f"{summary}.", "bold")]
    verb = "is" if len(gone) == 1 else "are"
    return [
        make_line(f"{summary}, of which {len(gone):,} {verb} gone.", "bold"),
        make_line("`memtui projects adopt FOLDER` brings a project's memory into this one."),
    ]


def _describe_no_projects(project: Project) -> list[Line]:
    """Say that the agent has no such memory, and name the agents that do."""
    title = project.analysis.info.title
    if project.analysis.project_folders():
        lines = [make_line(f"{title} has no memory for any project.")]
    else:
        lines = [make_line(f"{title} keeps no folder of memory for each project.")]
    for name in project.known_agents:
        other = project.replace(agent=name)
        count = len(list_projects(other).projects)
        if count:
            text = f"{other.analysis.info.title} has memory for {plural(count, 'project')}"
            lines.append(make_line(f"{text}: add --agent {name}.", "dim"))
    return lines


def print_common_memories(project: Project, *, as_json: bool) -> None:
    """Print each memory that is repeated in several projects, with those projects."""
    from memtui.store.queries.common_memories import survey_all_projects

    analysis = project.analysis
    repeats = survey_all_projects(project).common
    if as_json:
        rows = []
        for common in repeats:
            copies = [_copy_json(copy) for copy in common.copies]
            rows.append({"name": common.name, "text": common.text, "copies": copies})
        print_json(project.agent_name, repeats=rows)
        return
    if not repeats:
        print_lines([make_line("No memory is repeated in several projects.", "dim")])
        return
    lines: list[Line] = []
    for common in repeats:
        whole = common.copies[0].source.raw
        names = [projects.name_of(analysis, stored) for stored in common.projects]
        places = name_a_few(names, "more project", most=_MAX_PROJECTS_NAMED)
        excerpt = first_line(common.text, _EXCERPT_LENGTH)
        lines.append(make_line(mask_on_terminal(common.name, whole), "bold"))
        lines.append(make_line(f"  {mask_on_terminal(excerpt, whole)}"))
        lines.append(make_line(f"  In {places}", "dim"))
    advice = "`memtui projects promote NAME` makes one your own, for every project."
    print_lines([*lines, BLANK, make_line(advice)])


def _copy_json(copy: StoredMemory) -> Json:
    return {
        "path": copy.source.path,
        "line": copy.source.line or None,
        "project": copy.project.path,
        "folder": copy.project.folder.path,
    }
