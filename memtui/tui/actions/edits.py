"""Changes that need no form. The store makes each, and the user sees its diff."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Refused, Values
from memtui.report import Line, costs, say, why
from memtui.store.changes import editing, fixes, memories, settings
from memtui.store.changes.prepare import prepare
from memtui.store.changes.undo import past
from memtui.store.changes.undo import undo as take_back
from memtui.store.forms import target_of
from memtui.store.workspace import Snapshot, Workspace
from memtui.text.display import first_line
from memtui.text.words import plural
from memtui.tui.actions.confirm import act_at_once, commit, described, review, selected
from memtui.tui.messages import NearMiss, Selection, Ui

if TYPE_CHECKING:
    from memtui.checks.finding import Finding

REWRITE_SECONDS = 120
GAINED_WIDTH = 72
FOR_WHOM = {
    "user": "for you, in every project",
    "project": "for the team",
    "local": "for you, in this project",
}


async def move(workspace: Workspace, selection: Selection, ui: Ui, places: int) -> None:
    source = selected(selection)
    if await review(workspace, ui, memories.reorder(workspace.saved, source, places), "move"):
        rows = workspace.analysis.memories
        await ui.reveal(
            next((r for r in rows if (r.path, r.raw) == (source.path, source.raw)), source)
        )


def fixable(snapshot: Snapshot, selection: Selection) -> "Finding | None":
    found = snapshot.problems.get(selection.source.id, []) if selection.source else []
    return next((f for f in ([selection.finding] if selection.finding else found) if f.fix), None)


async def fix(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project, snapshot = workspace.saved, workspace.snapshot()
    if near_miss := selection.near_miss:
        values: Values = {"paths": "\n".join(near_miss.verdict.patterns)}
        intent = editing.edit(project, target_of(near_miss.rule), values)
        await review(workspace, ui, intent, more=_gained(snapshot, near_miss))
    elif (found := fixable(snapshot, selection)) and found.code == "encoding":
        await _convert(workspace, ui, found.path)
    elif found:
        await review(workspace, ui, await ui.work(lambda: fixes.fix(project, found)), "fix")


def _gained(snapshot: Snapshot, near_miss: NearMiss) -> list[Line]:
    lines = why.gained_files(snapshot.analysis, *near_miss, GAINED_WIDTH)
    return [[], say("It would also match", "head"), *lines] if lines else []


async def _convert(workspace: Workspace, ui: Ui, path: Path) -> None:
    """The encoding may be a guess, so the user sees the text and can name another."""
    project, codec = workspace.saved, ""
    while True:
        keys = {"o": "name another encoding"}
        try:
            intent = fixes.convert(project, path, codec)
            proposal = await ui.work(partial(prepare, intent))
            lines = described(workspace, proposal)
            keys = {"enter": "convert", **keys}
        except Refused as error:
            lines = [say(str(error), "warn")]
        if (answer := await ui.confirm(f"Convert {path.name} to UTF-8", lines, keys)) != "o":
            break
        intro = say("Which encoding is it in? For example cp1252, gbk, big5 or shift_jis.")
        codec = await ui.ask("Encoding", [intro]) or codec
    if answer:
        commit(workspace, ui, proposal)


async def fix_all(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    project = workspace.saved
    intent, _ = await ui.work(lambda: fixes.fix_all(project, project.together))
    others = sum(bool(found.fix) for found in workspace.snapshot().findings or ())
    if others and not intent.change.edits:
        raise Refused(f"No fix here is safe to make unseen. f shows each of the {others} in turn")
    await review(workspace, ui, intent, "fix")


async def pin(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    path = workspace.conversation.turns[-1].touch.path
    await review(workspace, ui, settings.pin(workspace.saved, selected(selection), path))


async def reindex(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    await review(workspace, ui, memories.reindex(workspace.saved))


async def start(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store.changes.starting import possible_starts

    project = workspace.saved
    if not (starts := {c.change.title: c for c in await ui.work(lambda: possible_starts(project))}):
        raise Refused(f"{workspace.analysis.info.title} has no file left to start here")
    if title := await ui.pick("Start out", {title: say(title) for title in starts}):
        await review(workspace, ui, starts[title])


async def switches(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """One question: which switch, and for whom."""
    project = workspace.saved
    analysis = project.analysis
    options: dict[str, Line] = {}
    chosen = ""
    for switch in analysis.plan.switches:
        chosen = chosen or f"{switch.key} {settings.deciding_scope(switch)}"
        turn = f"Turn {switch.label.lower()} {'off' if switch.on else 'on'}"
        for scope, path in switch.scopes.items():
            action = f"{turn} {FOR_WHOM.get(scope, scope)}"
            line: Line = [(f"{action:<49}", ""), (analysis.label(path), "dim")]
            options[f"{switch.key} {scope}"] = line
    lines = [costs.switch_line(analysis, switch) for switch in analysis.plan.switches]
    if not options:
        await ui.confirm("Switches", lines)
    elif answer := await ui.pick("Switches", options, lines, chosen):
        key, scope = answer.split()
        switch = settings.switch_named(project, key)
        done = f"{switch.label} is {'off' if switch.on else 'on'}"
        await act_at_once(workspace, ui, settings.flip(project, switch, not switch.on, scope), done)


async def compress(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store.changes.compress import survey, tidy, words_of

    project = workspace.saved
    found = await ui.work(lambda: survey(project))
    options = {
        "first": say("Keep the first"),
        "second": say("Keep the second"),
        "both": say("Keep both"),
        "all": say("Keep these and all the rest"),
    }
    for count, (first, again) in enumerate(found.questions(), 1):
        lines: list[Line] = []
        for passage in (first, again):
            lines.append(say(project.analysis.full_label(passage.source.path, passage.line), "dim"))
            lines.append(say("  " + first_line(words_of(project, passage), 400)))
        title = f"These say nearly the same ({count} of {len(found.choices)})"
        if not (answer := await ui.pick(title, options, lines)):
            return
        if answer == "all":
            break
        if answer == "first":
            found.keep(first, instead_of=again)
        elif answer == "second":
            found.keep(again, instead_of=first)
    await review(workspace, ui, await ui.work(lambda: tidy(project, found)))


async def rewrite(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    from memtui.store.changes.compress import rewrite

    project, source = workspace.saved, selected(selection)
    intro = say(
        f"Type a command that runs your model. It gets an instruction and the text of "
        f"{source.path.name} on standard input, and prints the new text. You see the diff first."
    )
    if command := await ui.ask("Rewrite with a model", [intro]):
        intent = await ui.work(lambda: rewrite(project, [source], command, REWRITE_SECONDS))
        await review(workspace, ui, intent)


async def undo(
    workspace: Workspace, selection: Selection, ui: Ui, number: int | None = None
) -> None:
    await review(workspace, ui, take_back(workspace.saved, number), "undo")


async def history(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    changes, faults = past(workspace.saved.environment)
    if not changes:
        raise Refused("memtui has changed nothing in this project yet")
    options: dict[str, Line] = {}
    for entry, undone in changes:
        when = f"{entry.id:>3}  {datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M}  "
        title = say(f"{entry.change.title} (undone)", "dim") if undone else say(entry.change.title)
        options[str(entry.id)] = [(when, "dim"), *title]
    intro = [say(f"{plural(len(faults), 'record')} can't be read.", "warn")] if faults else []
    if number := await ui.pick("Undo which change?", options, intro):
        await undo(workspace, selection, ui, int(number))
