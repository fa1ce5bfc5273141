"""`memtui match` and `memtui search`: find project files by a glob, and memories by words."""

from pathlib import Path
from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.cli.output import (
    Json,
    mask_on_terminal,
    print_error,
    print_json,
    print_lines,
    source_json,
)
from memtui.model import Refused
from memtui.report import Line, as_sentence, indented, make_line
from memtui.store.project import Project
from memtui.store.queries.matches import as_trigger, matches
from memtui.text.display import first_line
from memtui.text.words import plural

if TYPE_CHECKING:
    from memtui.store.queries.projects import ProjectList, StoredMemory, StoredProject
    from memtui.store.queries.search import Hit

_EXCERPT_LENGTH = 160


def print_glob_matches(project: Project, glob: str, *, as_json: bool) -> None:
    """Print the project files that a glob matches, as the agent would match it."""
    analysis = project.with_files().analysis
    matched = matches(analysis, as_trigger(analysis, glob))
    if matched.files is None or not analysis.files:
        raise Refused(matched.hint)
    paths = analysis.files.list_paths(matched.files)
    total = len(analysis.files.paths)
    if as_json:
        hint = matched.hint or None
        print_json(
            project.agent_name, glob=glob, files=paths, count=len(paths), total=total, hint=hint
        )
        return
    lines = [make_line(path) for path in paths]
    lines.append(make_line(f"{len(paths):,} of {plural(total, 'file')}", "dim"))
    if matched.hint:
        lines.append(make_line(as_sentence(matched.hint)))
    print_lines(lines)


def print_search_results(project: Project, query: str, *, as_json: bool) -> None:
    """Search the rules and memories, and print each hit's place with an excerpt."""
    from memtui.store.queries.search import search

    analysis = project.with_files().analysis
    hits = search(analysis, query)
    if as_json:
        print_json(project.agent_name, results=_first_hits_json(analysis, hits))
    elif hits:
        print_lines(_describe_hit(analysis, hit) for hit in hits)
    else:
        print_lines([make_line("Nothing matches.", "dim")])


def print_results_of_all_projects(project: Project, query: str, *, as_json: bool) -> None:
    """Search this project's rules and memories, and then the memory of every other project."""
    from memtui.store.queries.projects import list_projects, read_memories
    from memtui.store.queries.search import search, search_memories

    analysis = project.with_files().analysis
    listed = list_projects(project)
    others = [stored for stored in listed.projects if not stored.is_current]
    memories = read_memories(project, others)
    own_hits = search(analysis, query)
    other_hits = search_memories(analysis, [memory.source for memory in memories], query)
    owners = {memory.source.path: memory.project for memory in memories}
    faults = _list_faults(listed, memories)

    if as_json:
        results = []
        for result in _first_hits_json(analysis, own_hits):
            results.append(result | {"project": project.view.cwd, "folder": listed.own_folder})
        for result in _first_hits_json(analysis, other_hits):
            owner = owners[result["path"]]
            results.append(result | {"project": owner.path, "folder": owner.folder.path})
        print_json(project.agent_name, results=results, errors=faults)
        return
    for fault in faults:
        print_error(fault)
    lines = _list_by_project(analysis, own_hits, other_hits, owners)
    print_lines(lines or [make_line("Nothing matches.", "dim")])


def _list_faults(listed: "ProjectList", memories: "list[StoredMemory]") -> list[str]:
    """Name each folder and file that couldn't be searched."""
    faults = listed.faults + [stored.fault for stored in listed.projects if stored.fault]
    for memory in memories:
        if memory.source.reason.code == "unreadable" and not memory.project.fault:
            faults.append(f"{memory.source.path}: {memory.source.reason.text}")
        for note in memory.source.notes:
            if note.code == "encoding":
                faults.append(f"{memory.source.path} may be missed: {note.text}")
    return faults


def _list_by_project(
    analysis: Analysis,
    own_hits: list["Hit"],
    other_hits: list["Hit"],
    owners: "dict[Path, StoredProject]",
) -> list[Line]:
    """Return the name of each project that has any hits, with those indented below it."""
    from memtui.report.projects import name_of

    lines_by_title = {"This project": [_describe_hit(analysis, hit) for hit in own_hits]}
    for hit in other_hits:
        owner = owners[hit.source.path]
        title = name_of(analysis, owner)
        if not owner.exists:
            title += " (gone)"
        place = f"{hit.source.path.relative_to(owner.folder.memory).as_posix()}:{hit.line}"
        lines_by_title.setdefault(title, []).append(_describe_hit(analysis, hit, place))

    lines = []
    for title, group in lines_by_title.items():
        if group:
            lines.append(make_line(title, "head"))
            lines += [indented(line) for line in group]
    return lines


def _first_hits_json(analysis: Analysis, hits: list["Hit"]) -> list[Json]:
    """Return each source that has a hit as JSON, with the line and an excerpt of its first hit."""
    first_hits: dict[object, Hit] = {}
    for hit in hits:
        first_hits.setdefault(hit.source.id, hit)
    results = []
    for hit in first_hits.values():
        excerpt = first_line(hit.text, _EXCERPT_LENGTH)
        results.append(source_json(analysis, hit.source) | {"line": hit.line, "excerpt": excerpt})
    return results


def _describe_hit(analysis: Analysis, hit: "Hit", place: str = "") -> Line:
    """Return a line with a hit's place and an excerpt. The usual place is its file and line."""
    place = place or analysis.full_label(hit.source.path, hit.line)
    excerpt = mask_on_terminal(first_line(hit.text, _EXCERPT_LENGTH), hit.source.raw)
    return [(place, "accent"), ("  " + excerpt, "")]
