"""`memtui match` and `memtui search`: find project files by a glob, and memories by words."""

from typing import TYPE_CHECKING

from memtui.analysis import Analysis
from memtui.cli.output import Json, mask_on_terminal, print_json, print_lines, source_json
from memtui.model import Refused
from memtui.report import Line, as_sentence, make_line
from memtui.store.project import Project
from memtui.store.queries.matches import as_trigger, matches
from memtui.text.display import first_line
from memtui.text.words import plural

if TYPE_CHECKING:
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


def _describe_hit(analysis: Analysis, hit: "Hit") -> Line:
    """Return a line with a hit's file, its line number and an excerpt."""
    place = analysis.full_label(hit.source.path, hit.line)
    excerpt = mask_on_terminal(first_line(hit.text, _EXCERPT_LENGTH), hit.source.raw)
    return [(place, "accent"), ("  " + excerpt, "")]
