"""Actions that only look: a path, a search, a glob, the costs, another agent."""

from collections.abc import Sequence
from itertools import islice

from memtui.analysis import Analysis
from memtui.formats.text import plural
from memtui.model import Pattern, Trigger
from memtui.report import Group, Line, costs, say
from memtui.store.matches import matches
from memtui.store.opening import AGENTS
from memtui.store.search import Hit, namesakes, search, words_pattern
from memtui.store.workspace import Workspace
from memtui.tui.actions import edits
from memtui.tui.messages import Selection, Ui
from memtui.tui.views.context import ContextView

MAX_LISTED = 500
GLOB_HINT = "such as src/**/*.ts"


async def enter_path(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """A name that only files elsewhere have was most likely meant as one of those."""
    typed, files, view = workspace.typed.strip(), workspace.saved.files, workspace.saved.view
    if not (typed and workspace.analysis.agent.touches):
        return await ui.back()
    path = view.path(typed)
    folder = "/".join(path.parts[len(view.cwd.parts) :])
    if files and path.is_relative_to(view.cwd) and folder in files.folders:
        workspace.test_path("")
        return await ui.show_folder(folder)
    if files and not view.exists(path) and (meant := namesakes(files.paths, typed)):
        options = {path: say(path) for path in meant[:MAX_LISTED]}
        options[typed] = [(typed, ""), ("  as typed, though it doesn't exist", "dim")]
        if not (typed := await ui.pick(f"There is no {typed}. Test which file?", options)):
            return None
        workspace.test_path(typed)
    return workspace.add_touch()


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
        workspace.test_path(path)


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
    return [*rows, Group("", paths, lambda path, width: say("  " + path))]


async def budget(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    keys = {"c": "cut it, under Context"}
    keys |= {"s": "switches"} if workspace.analysis.plan.switches and not workspace.draft else {}
    lines = costs.breakdown(workspace.conversation, workspace.snapshot().meter)
    if (key := await ui.confirm("Tokens", lines, keys)) == "s":
        await edits.switches(workspace, selection, ui)
    elif key:
        await ui.show_tab(ContextView.TITLE)


async def choose_agent(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project, options = workspace.saved, dict[str, Line]()
    for name in project.known:
        info, here = AGENTS[name], "in use here" if name in project.in_use else ""
        other = project.analysis.agent.choice() if name == project.name else None
        options[name] = [
            (f" {info.title} {info.version}".ljust(24), "bold" if here else ""),
            (f"{here:<14}", "good"),
            (f"{info.evidence:<17}", "dim"),
            (f"again: {other.label}" if other else "", ""),
        ]
    if not (name := await ui.pick("Agent", options, chosen=project.name)):
        return
    chosen, choice = {}, project.analysis_of(name).agent.choice()
    # Choosing the present agent again is the way to its other versions or folders.
    if choice and len(choice.values) > 1 and (name == project.name or not choice.current):
        values = {value: say(value) for value in choice.values}
        if value := await ui.pick(choice.label.capitalize(), values, chosen=choice.current):
            chosen = {choice.option: value}
    workspace.choose(name, chosen)


def open_folder(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store import programs

    memory, view = workspace.analysis.agent.memory, workspace.saved.view
    usual = memory.places[0] if memory else view.cwd
    folder = selection.source.path.parent if selection.source else usual
    programs.open_folder(folder.parent if view.is_file(folder) else folder, view.env)
    ui.tell(f"Opened {folder}")


def reload(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    workspace.reload()
    ui.list_again()
