"""Actions that only look: a path, a search, a glob, the costs, another agent."""

from itertools import islice

from memtui.formats.text import plural
from memtui.report import Group, Line, costs, say
from memtui.store.matches import as_trigger, matches
from memtui.store.opening import AGENTS
from memtui.store.search import Hit, namesakes, search, words_pattern
from memtui.store.workspace import Workspace
from memtui.tui.actions import edits
from memtui.tui.messages import Selection, Ui

MAX_LISTED = 500


async def enter_path(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """A name that only files elsewhere have was most likely meant as one of those."""
    typed, files, view = workspace.typed.strip(), workspace.saved.files, workspace.saved.view
    if not (typed and workspace.analysis.agent.touches):
        return await ui.back()
    if files and not view.exists(view.path(typed)) and (meant := namesakes(files.paths, typed)):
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

        hits = search(analysis, query)
        files = say(f"in {plural(len({hit.source.id for hit in hits}), 'file')}", "dim")
        return [Group("Found", hits, draw, summary=files)]

    if hit := await ui.find("Search rules and memories", "words in the text, or a name", look):
        await ui.reveal(hit.source, hit.line)


async def try_glob(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    analysis = (await ui.work(workspace.saved.with_files)).analysis

    def look(glob: str) -> list[Group]:
        if not (glob.strip() and analysis.files):
            return []
        found = matches(analysis, as_trigger(analysis, glob.strip()))
        paths = list(islice(analysis.files.each(found.files or 0), MAX_LISTED))
        count = f"{(found.files or 0).bit_count():,} of {plural(len(analysis.files.paths), 'file')}"
        summary: Line = [(f"{count} match ", "good" if paths else "bad"), (glob, "code")]
        rows = [Group("", [""], lambda _, width: summary + say(f"  {found.hint}", "warn"))]
        return [*rows, Group("", paths, lambda path, width: say("  " + path))]

    if path := await ui.find("Try a glob", "such as src/**/*.ts", look):
        workspace.test_path(path)


async def budget(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    keys = {"s": "switches"} if workspace.analysis.plan.switches else {}
    keys = {} if workspace.draft else keys | {"C": "compress"}
    lines = costs.breakdown(workspace.conversation, workspace.snapshot().meter)
    if key := await ui.confirm("Tokens", lines, keys):
        await (edits.switches if key == "s" else edits.compress)(workspace, selection, ui)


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
