"""Actions that only look: a path, a search, a glob, another agent."""

from collections.abc import Sequence
from itertools import islice

from memtui.analysis import Analysis
from memtui.model import Pattern, Trigger
from memtui.report import Group, Line, say
from memtui.store.opening import AGENTS
from memtui.store.queries.matches import Matches, matches
from memtui.store.queries.search import Hit, search, words_pattern
from memtui.store.workspace import Workspace
from memtui.text.display import fit
from memtui.text.words import plural
from memtui.tui.actions.confirm import selected
from memtui.tui.messages import Selection, Ui

MAX_LISTED = 500
MAX_COUNTS = 8
GLOB_HINT = "such as src/**/*.ts"


async def enter_path(workspace: Workspace, selection: Selection, ui: Ui, path: str) -> None:
    """Go to the answer. That for a folder is under Files."""
    files, view = workspace.saved.files, workspace.saved.view
    if files and path.strip() and workspace.analysis.has_triggers:
        whole = view.path(path.strip())
        folder = "/".join(whole.parts[len(view.cwd.parts) :])
        if whole.is_relative_to(view.cwd) and folder in files.folders and not workspace.draft:
            workspace.test_path("")
            await ui.show_folder(folder)
            return
    if workspace.analysis.can_be_asked:
        workspace.test_path(path)
        await ui.show_answer()


async def choose_tool(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    options: dict[str, Line] = {}
    for tool, triggers in workspace.analysis.tools.items():
        options[tool] = [(f"{tool:<14}", ""), ("" if triggers else "triggers nothing", "dim")]
    if tool := await ui.pick("Which tool touches the path?", options, chosen=workspace.tool):
        is_usual = tool == next(iter(options))
        workspace.use_tool("" if is_usual else tool)


async def find(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    analysis = workspace.analysis

    def look(query: str) -> list[Group]:
        def draw(hit: Hit, width: int) -> Line:
            place = f" {analysis.name_of(hit.source.path)}:{hit.line}  "
            marks = list(words_pattern(query).finditer(hit.text, 0, 4000))
            # The line starts where its first match is still in view.
            end = max(0, marks[0].end() + len(place) + 10 - width) if marks else 0
            line: Line = [(place, "accent"), ("…" if end else "", "dim")]
            for mark in marks:
                line += [(hit.text[end : mark.start()], ""), (mark[0], "found")]
                end = mark.end()
            return [*line, (hit.text[end : end + width], "dim" if hit.by_name else "")]

        groups, every = [], search(analysis, query)
        for title, is_named in (("In the name", True), ("In the text", False)):
            hits = [hit for hit in every if hit.is_named == is_named]
            files = say(f"in {plural(len({hit.source.id for hit in hits}), 'file')}", "dim")
            groups.append(Group(title, hits, draw, summary=files))
        return groups

    hint = "words in the text, or a name"
    found = await ui.find("Search rules and memories", hint, look, can_mark=True)
    if isinstance(found, list):
        await ui.mark([hit.source for hit in found])
    elif found:
        await ui.reveal(found.source, found.line)


async def try_glob(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    analysis = (await ui.work(workspace.saved.with_files)).analysis

    if path := await ui.find("Try a glob", GLOB_HINT, lambda glob: matching(analysis, [glob])):
        await enter_path(workspace, selection, ui, path)


async def list_matches(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    analysis = (await ui.work(workspace.saved.with_files)).analysis
    source = selected(selection)
    found = matches(analysis, source.trigger) if source.trigger else Matches(0, {})
    paths = analysis.files.listed(found.files or 0) if analysis.files else []
    counts: list[Line] = [
        [(f"{count:>7,}  ", "dim" if count else "bad"), (pattern, "code")]
        for pattern, count in found.counts.items()
    ]

    def look(text: str) -> list[Group]:
        holding = [path for path in paths if text.strip() in path]
        title = plural(len(holding), "file")
        if len(holding) > MAX_LISTED:
            title += ", of which these are the first"
        return [Group(title, holding[:MAX_LISTED], _path_row)]

    title = f"The files that {analysis.name_of(source.path)} matches"
    if path := await ui.find(title, "a part of a path", look, intro=counts[:MAX_COUNTS]):
        await enter_path(workspace, selection, ui, path)


def _path_row(path: str, width: int) -> Line:
    return say(fit(path, width, keep_end=True))


def matching(analysis: Analysis, globs: Sequence[str]) -> list[Group]:
    """A line that counts the matches, and then the files."""
    patterns = tuple(Pattern(glob.strip()) for glob in globs if glob.strip())
    if not (patterns and analysis.files):
        return []
    found = matches(analysis, Trigger(patterns, analysis.pattern_base))
    paths = list(islice(analysis.files.each(found.files or 0), MAX_LISTED))
    count = f"{(found.files or 0).bit_count():,} of {plural(len(analysis.files.paths), 'file')}"
    summary: Line = [(f"{count} match ", "good" if paths else "bad"), (",".join(globs), "code")]
    rows = [Group("", [""], lambda _, width: summary + say(f"  {found.hint}", "warn"))]
    return [*rows, Group("", paths, _path_row)]


async def choose_agent(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project, options = workspace.saved, dict[str, Line]()
    for name in project.known:
        info, here = AGENTS[name], "in use here" if name in project.in_use else ""
        other = project.analysis.choice if name == project.name else None
        options[name] = [
            (f"{info.title} {info.version}".ljust(24), "bold" if here else ""),
            (f"{here:<14}", "good"),
            (f"{info.evidence:<17}", "dim"),
            (f"again: {other.label}" if other else "", ""),
        ]
    if not (name := await ui.pick("Agent", options, chosen=project.name)):
        return
    chosen, choice = {}, project.analysis_of(name).choice
    # Choosing the present agent again is the way to its other versions or folders.
    if choice and len(choice.values) > 1 and (name == project.name or not choice.current):
        values = {value: say(value) for value in choice.values}
        if value := await ui.pick(choice.label.capitalize(), values, chosen=choice.current):
            chosen = {choice.option: value}
    workspace.choose(name, chosen)


def open_folder(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store import programs

    view = workspace.saved.view
    folder = selected(selection).path.parent
    programs.open_folder(folder.parent if view.is_file(folder) else folder, view.env)
    ui.tell(f"Opened {folder}")


def reload(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    workspace.reload()
    ui.list_again()
