"""Actions that search: for words in the memory files, or for the files that patterns match."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from memtui.analysis import Analysis
from memtui.model import Pattern, Trigger
from memtui.report import Group, Line, Role, make_line
from memtui.store.queries.matches import Matches, matches
from memtui.store.queries.search import Hit, search, words_pattern
from memtui.store.workspace import Workspace
from memtui.text.display import fit
from memtui.text.words import plural
from memtui.tui.actions.browsing import enter_path
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

MAX_LISTED_FILES = 500
MAX_COUNTED_PATTERNS = 8
MAX_HIGHLIGHTED_LENGTH = 4000  # Further into a line, matches aren't looked for.
COLUMNS_AFTER_MATCH = 10
GLOB_HINT = "such as src/**/*.ts"


async def search_memory_files(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open a search of the rules and memories. Go to the chosen hit, or mark the chosen hits."""
    find_hits = partial(_group_hits, workspace.analysis)
    hint = "words in the text, or a name"
    chosen = await ui.find("Search rules, skills and memories", hint, find_hits, can_mark=True)
    if isinstance(chosen, list):
        await ui.mark([hit.source for hit in chosen])
    elif chosen:
        await ui.reveal(chosen.source, chosen.line)


def _group_hits(analysis: Analysis, query: str) -> list[Group]:
    """Search for a query. Return the hits in files whose names fit it, and then the others."""
    hits = search(analysis, query)
    in_name = [hit for hit in hits if hit.is_named]
    in_text = [hit for hit in hits if not hit.is_named]

    def draw(hit: Hit, width: int) -> Line:
        return draw_hit(analysis.name_of(hit.source.path), query, hit, width)

    return [
        Group("In the name", in_name, draw, summary=_describe_file_count(in_name)),
        Group("In the text", in_text, draw, summary=_describe_file_count(in_text)),
    ]


def _describe_file_count(hits: Sequence[Hit]) -> Line:
    source_ids = {hit.source.id for hit in hits}
    return make_line(f"in {plural(len(source_ids), 'file')}", "dim")


def draw_hit(file_name: str, query: str, hit: Hit, width: int) -> Line:
    """Return a hit's file and line number, and its text with the query's words highlighted.

    The start of a long text is cut off, so that its first match is still in view.
    """
    place = f" {file_name}:{hit.line}  "
    word_matches = list(words_pattern(query).finditer(hit.text, 0, MAX_HIGHLIGHTED_LENGTH))
    position = 0  # In the text, of what is to be drawn next.
    if word_matches:
        needed_width = len(place) + word_matches[0].end() + COLUMNS_AFTER_MATCH
        position = max(0, needed_width - width)
    ellipsis = "…" if position else ""
    line: Line = [(place, "accent"), (ellipsis, "dim")]
    for match in word_matches:
        line.append((hit.text[position : match.start()], ""))
        line.append((match.group(), "found"))
        position = match.end()
    rest = hit.text[position : position + width]
    if hit.by_name:  # Only the file's name fits the query, and this text doesn't.
        return line + make_line(rest, "dim")
    return line + make_line(rest)


async def try_glob(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """List the files that a glob matches as it is typed, and test the one that the user picks."""
    project = await ui.run_in_background(workspace.saved_project.with_files)
    analysis = project.analysis
    path = await ui.find("Try a glob", GLOB_HINT, lambda glob: list_glob_matches(analysis, [glob]))
    if path:
        await enter_path(workspace, selection, ui, path)


def list_glob_matches(analysis: Analysis, globs: Sequence[str]) -> list[Group]:
    """Return two groups for a list: one line that counts the globs' matches, and the files."""
    patterns = tuple(Pattern(glob.strip()) for glob in globs if glob.strip())
    if not patterns or not analysis.files:
        return []
    matched = matches(analysis, Trigger(patterns, analysis.pattern_base))
    file_set = matched.files or 0  # It has a bit for each file.
    paths = list(islice(analysis.files.iter_paths(file_set), MAX_LISTED_FILES))
    count = f"{file_set.bit_count():,} of {plural(len(analysis.files.paths), 'file')} match "
    role: Role = "good" if paths else "bad"
    summary: Line = [(count, role), (",".join(globs), "code"), (f"  {matched.hint}", "warn")]
    # The summary is a row too, whose item is the empty path.
    summary_group = Group(title="", items=[""], draw=lambda item, width: summary)
    return [summary_group, Group(title="", items=paths, draw=_draw_path)]


async def show_matched_files(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """List the files that the selected rule matches, and test the one that the user picks."""
    project = await ui.run_in_background(workspace.saved_project.with_files)
    analysis = project.analysis
    rule = require_source(selection)
    matched = Matches(files=0, counts={})  # No files: the set has a bit for each.
    if rule.trigger:
        matched = matches(analysis, rule.trigger)
    paths: Sequence[str] = []
    if analysis.files:
        paths = analysis.files.list_paths(matched.files or 0)
    counts = [_draw_count(pattern, count) for pattern, count in matched.counts.items()]
    path = await ui.find(
        f"The files that {analysis.name_of(rule.path)} matches",
        hint="a part of a path",
        look=partial(_filter_paths, paths),
        intro=counts[:MAX_COUNTED_PATTERNS],
    )
    if path:
        await enter_path(workspace, selection, ui, path)


def _filter_paths(paths: Sequence[str], typed: str) -> list[Group]:
    """Return one group, of the first paths that hold the typed text. Its title counts them all."""
    wanted = typed.strip()
    kept = [path for path in paths if wanted in path]
    title = plural(len(kept), "file")
    if len(kept) > MAX_LISTED_FILES:
        title += ", of which these are the first"
    return [Group(title, kept[:MAX_LISTED_FILES], _draw_path)]


def _draw_count(pattern: str, count: int) -> Line:
    """Return a pattern after the number of files that it matches. Zero is shown as a fault."""
    number = f"{count:>7,}  "
    if count == 0:
        return [(number, "bad"), (pattern, "code")]
    return [(number, "dim"), (pattern, "code")]


def _draw_path(path: str, width: int) -> Line:
    return make_line(fit(path, width, keep_end=True))
