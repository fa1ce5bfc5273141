"""What each editing action asks, shows and submits. The store does the work."""

import asyncio
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from memtui.formats.text import first_line
from memtui.model import Change, Refused, Source, Target
from memtui.report import Line, costs, say
from memtui.report.diff import diff
from memtui.store import changes, programs, saving
from memtui.store.effects import effects
from memtui.tui.actions import GROUPS
from memtui.tui.dialogs import Ask, Pick, Sheet

if TYPE_CHECKING:
    from memtui.tui.app import Memtui

T = TypeVar("T")
REWRITE_SECONDS = 120


def selected(app: "Memtui") -> Source:
    if not app.source:
        raise Refused("Select a file or a memory first")
    return app.source


async def slowly(app: "Memtui", work: Callable[[], T]) -> T:
    """Keep the screen alive while the store thinks."""
    app.bars.keys.show((say(" Working…", "warn"), ""))
    return await asyncio.to_thread(work)


async def review(app: "Memtui", change: Change, undoes: saving.Entry | None = None) -> bool:
    """Show the diff and what follows from it, and save it if the user agrees."""
    project = app.workspace.saved
    if not change.edits:
        app.tell(" ".join([*change.notes, "Nothing to change."]))
        return False
    removes = any(edit.after.absent for edit in change.edits)
    told = costs.consequences(effects(project, change))
    lines = [*told, *[[] for _ in told[:1]], *diff(project.analysis, change)]
    if not await app.push_screen_wait(
        Sheet(change.title, lines, {"enter": "undo" if undoes else "do it" if removes else "save"})
    ):
        return False
    _commit(app, change, undoes)
    return True


def _commit(app: "Memtui", change: Change, undoes: saving.Entry | None = None) -> None:
    try:
        saving.commit(app.workspace.saved.environment, change, undoes)
    finally:
        app.workspace.reload()
    app.tell(f"{'Undone' if undoes else 'Saved'}. {saving.RESTART}")


async def pick(
    app: "Memtui", title: str, options: Mapping[str, Line], *intro: Line, chosen: str = ""
) -> str:
    return await app.push_screen_wait(Pick(title, options, intro, chosen))


async def help(app: "Memtui") -> None:
    lines = [say("Arrows, j and k move; enter opens the row; letters yield to text fields.", "dim")]
    for name, actions in GROUPS.items():
        lines += [[], say(name, "head")]
        for action in actions:
            usable = not action.blocked(app)
            lines.append(
                [(f"{action.shown_key:>7}  ", "accent"), (action.help, "" if usable else "dim")]
            )
    await app.push_screen_wait(Sheet("Keys", lines))


async def budget(app: "Memtui") -> None:
    keys = {"s": "switches"} if app.workspace.analysis.plan.switches else {}
    keys = {} if app.workspace.draft else keys | {"C": "compress"}
    lines = costs.breakdown(app.workspace.conversation, app.workspace.meter)
    if key := await app.push_screen_wait(Sheet("Tokens", lines, keys)):
        await (switches if key == "s" else compress)(app)


async def choose_agent(app: "Memtui") -> None:
    project, options = app.workspace.saved, dict[str, Line]()
    for name in project.known:
        analysis = project.analysis_of(name)
        other = analysis.agent.choice()
        here = "has files here" if name in project.in_use else ""
        options[name] = [
            (f"{analysis.agent.full_title:<21}", "bold" if here else ""),
            (f"{here:<16}", "good"),
            (f"{analysis.agent.evidence:<17}", "dim"),
            (f"again: {other.label}" if other and name == project.name else "", ""),
        ]
    if not (name := await pick(app, "Agent", options, chosen=project.name)):
        return
    chosen, choice = {}, project.analysis_of(name).agent.choice()
    # Choosing the present agent again is the way to its other versions or folders.
    if choice and len(choice.values) > 1 and (name == project.name or not choice.current):
        values = {value: say(value) for value in choice.values}
        if value := await pick(app, choice.label.capitalize(), values, chosen=choice.current):
            chosen = {choice.option: value}
    app.workspace.choose(name, chosen)
    app.start_over()


async def toggle(app: "Memtui") -> None:
    project, target = app.workspace.saved, changes.target_of(selected(app))
    enable = not changes.form_for(project, target).values["enabled"]
    await review(
        app,
        changes.filled(project, target, {"enabled": enable}, "Enable" if enable else "Disable")[0],
    )


async def delete(app: "Memtui") -> None:
    await review(app, changes.delete(app.workspace.saved, selected(app)))


async def move(app: "Memtui", places: int) -> None:
    source = selected(app)
    if await review(app, changes.reorder(app.workspace.saved, source, places)) and source.line:
        app.follow(lambda row: (row.path, row.raw) == (source.path, source.raw))


async def fix(app: "Memtui") -> None:
    project = app.workspace.saved
    if verdict := app.panes.suggested():
        values: dict[str, str | bool] = {"paths": "\n".join(verdict.patterns)}
        await review(app, changes.filled(project, changes.target_of(selected(app)), values)[0])
        return
    while not app.watcher.is_current:  # A fix made for older text could land on the wrong line.
        await asyncio.sleep(0.02)
    project = app.workspace.saved
    if (found := app.panes.fixable()) and found.code == "encoding":
        await _convert(app, found.path)
    elif found:
        await review(app, await slowly(app, lambda: changes.fix(project, found)))


async def _convert(app: "Memtui", path: Path) -> None:
    """The encoding may be a guess, so the user sees the text and can name another."""
    project, codec = app.workspace.saved, ""
    while True:
        keys = {"o": "name another encoding"}
        try:
            change = changes.convert(project, path, codec)
            lines, keys = diff(project.analysis, change), {"enter": "convert", **keys}
        except Refused as error:
            lines = [say(str(error), "warn")]
        answer = await app.push_screen_wait(Sheet(f"Convert {path.name} to UTF-8", lines, keys))
        if answer != "o":
            break
        intro = say("Which encoding is it in? For example cp1252, gbk, big5 or shift_jis.")
        codec = await app.push_screen_wait(Ask("Encoding", [intro, []])) or codec
    if answer:
        _commit(app, change)


async def fix_all(app: "Memtui") -> None:
    project = app.workspace.saved
    await review(
        app, (await slowly(app, lambda: changes.fix_all(project.with_files(), [project.name])))[0]
    )


async def pin(app: "Memtui") -> None:
    workspace, source = app.workspace, selected(app)
    path = workspace.conversation.turns[-1].touch.path
    await review(app, changes.pin(workspace.saved, source, path))


async def reindex(app: "Memtui") -> None:
    await review(app, changes.reindex(app.workspace.saved))


async def init(app: "Memtui") -> None:
    project = app.workspace.saved
    options = {
        key: say(starter.label) for key, starter in project.analysis.agent.starters().items()
    }
    if key := await pick(app, "Start out", options):
        await review(app, changes.start(project, key))


async def switches(app: "Memtui") -> None:
    project = app.workspace.saved
    analysis = project.analysis
    options: dict[str, Line] = {
        s.key: [(f"{s.label}: ", "bold"), ("turn off" if s.on else "turn on", "")]
        for s in analysis.plan.switches
        if s.scopes
    }
    lines = [costs.switch_line(analysis, switch) for switch in analysis.plan.switches]
    if not options:
        await app.push_screen_wait(Sheet("Switches", lines))
    elif key := await pick(app, "Switches", options, *lines, []):
        switch = changes.switch_named(project, key)
        scopes: dict[str, Line] = {
            scope: [
                (f"{scope:<9}", "bold"),
                (analysis.label(path), ""),
                ("  decides now" * (path == switch.file), "good"),
            ]
            for scope, path in switch.scopes.items()
        }
        scope = changes.deciding_scope(switch)
        if switch.variable or (
            scope := await pick(app, "In which settings file?", scopes, chosen=scope)
        ):
            await review(app, changes.flip(project, switch, not switch.on, scope))


async def open_folder(app: "Memtui") -> None:
    analysis = app.workspace.analysis
    folders = [shelf.folder for shelf in analysis.agent.shelves()] or [analysis.view.cwd]
    folder = app.source.path.parent if app.source else folders[0]
    programs.open_folder(folder, analysis.view.env)
    app.tell(f"Opened {folder}")


async def open_index(app: "Memtui") -> None:
    shelves = app.workspace.analysis.agent.shelves()
    shelf = next((s for s in shelves if app.source and s.scope == app.source.scope), shelves[0])
    await app.desk.open(Target("text", shelf.index.path))


async def compress(app: "Memtui") -> None:
    from memtui.store import compress

    project = app.workspace.saved
    found, dropped = await slowly(app, lambda: compress.survey(project)), []
    for count, (first, again, _) in enumerate(found.choices, 1):
        lines: list[Line] = []
        for number, passage in enumerate((first, again), 1):
            place = f"{project.analysis.label(passage.source.path)}:{passage.line}"
            lines += [
                [(f"{number}  ", "head"), (place, "dim")],
                say("   " + first_line(passage.text, 400)),
            ]
        keys = {
            "1": "keep the first",
            "2": "keep the second",
            "b": "keep both",
            "a": "keep all the rest",
        }
        title = f"These say nearly the same ({count} of {len(found.choices)})"
        if not (answer := await app.push_screen_wait(Sheet(title, lines, keys))):
            return
        if answer == "a":
            break
        dropped += {"1": [again], "2": [first]}.get(answer, [])
    await review(app, compress.tidy(project, found, dropped))


async def rewrite(app: "Memtui") -> None:
    from memtui.store import compress

    project, source = app.workspace.saved, selected(app)
    intro = say(
        f"Type a command that runs your model. It gets an instruction and the text of "
        f"{source.path.name} on standard input, and prints the new text. You see the diff first."
    )
    if command := await app.push_screen_wait(Ask("Rewrite with a model", [intro, []])):
        await review(
            app,
            await slowly(
                app, lambda: compress.rewrite(project, [source], command, REWRITE_SECONDS)
            ),
        )


async def undo(app: "Memtui", number: int | None = None) -> None:
    await review(app, *saving.undo(app.workspace.saved.environment, number))


async def history(app: "Memtui") -> None:
    options: dict[str, Line] = {
        str(entry.id): [
            (f"{entry.id:>3}  {datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M}  ", "dim"),
            (entry.change.title + " (undone)" * undone, "dim" if undone else ""),
        ]
        for entry, undone in saving.past(app.workspace.saved.environment)[0]
    }
    if not options:
        raise Refused("memtui has changed nothing in this project yet")
    if number := await pick(app, "Undo which change?", options):
        await undo(app, int(number))
