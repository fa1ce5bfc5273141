"""The life of a draft: open a form, hand it to an editor, save it, or let it go."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from memtui.model import Blob, Change, Edit, Refused, Target
from memtui.report import say, sentence
from memtui.report.diff import diff
from memtui.store import changes, programs
from memtui.store.draft import Draft
from memtui.tui.dialogs import Sheet
from memtui.tui.flows import review, selected

if TYPE_CHECKING:
    from memtui.tui.app import Memtui


def _file_in_hand(app: "Memtui") -> Target:
    if found := app.panes.finding:
        return Target("text", found.path)
    changes.require_writable(source := selected(app))
    return Target("text", source.path)


async def edit(app: "Memtui") -> None:
    if app.workspace.unsaved or app.form:
        await app.desk.open(None)
    elif found := app.panes.finding:
        await app.desk.open(_file_in_hand(app), "body", found.line)
    elif (source := selected(app)).kind in (
        "index",
        "record",
    ) or not app.workspace.analysis.view.exists(source.path):
        await app.desk.open(_file_in_hand(app))
    else:
        await app.desk.open(changes.target_of(source), "paths" if source.trigger else "body")


async def rename(app: "Memtui") -> None:
    target = changes.target_of(selected(app))
    keys = [field.key for field in changes.form_for(app.workspace.saved, target).fields]
    if not {"name", "scope"} & {*keys}:
        raise Refused("This file counts only under its own name and in its own place")
    await app.desk.open(target, "name" if "name" in keys else "scope")


async def new(app: "Memtui") -> None:
    is_rule = app.tab != "Memories" and app.workspace.analysis.agent.rule_folders()
    await app.desk.open(Target("file" if is_rule else "memory"), "name" if is_rule else "body")


async def edit_outside(app: "Memtui") -> None:
    """With a draft, the editor gets its text field; without one, the whole file."""
    workspace = app.workspace
    command = programs.editor(workspace.saved.environment.env)
    draft = workspace.draft or workspace.begin(_file_in_hand(app))
    failure = None
    try:
        with app.suspend():
            try:
                remark = draft.edit_with(command)
                failure = Refused(remark) if remark else None
            except (Refused, OSError) as error:
                failure = Refused(str(error))  # Raised later, once the terminal is ours again.
    except SuspendNotSupported:
        failure = Refused("This terminal can't be handed to an editor")
    workspace.edit({})
    if workspace.unsaved or app.form:
        await app.desk.open(None, "body")
    else:
        workspace.end_draft()
    if failure:
        raise failure
    if workspace.unsaved and draft.target.kind == "text":
        await save(app)


async def save(app: "Memtui") -> None:
    workspace = app.workspace
    workspace.reload()
    if not (draft := workspace.draft):
        return
    if isinstance(error := draft.outcome, Refused):
        if not error.offer:
            raise error
        lines = [say(sentence(str(error))), [], say(sentence(error.offer[0]), "good")]
        if await app.push_screen_wait(Sheet("Too long", lines, {"enter": "do that"})):
            workspace.edit(error.offer[1])
            await app.desk.open(None)
            await save(app)
        return
    change, path = error
    if change.edits and (theirs := draft.on_disk()):
        if not (resolved := await _resolve(app, draft, change, theirs)):
            return
        change = resolved
    drafted = workspace.drafted
    if await review(app, change) or not change.edits:
        await app.desk.close(discard=True)
        app.follow(lambda row: row.id == drafted.id if drafted else row.path == path)


async def _resolve(
    app: "Memtui", draft: Draft, change: Change, theirs: dict[Path, Blob]
) -> Change | None:
    project = app.workspace.saved
    outside = Change("", tuple(Edit(path, draft.base[path], blob) for path, blob in theirs.items()))
    lines = [
        say("The version on disk, changed since you began:", "warn"),
        *diff(project.analysis, outside),
    ]
    lines += [[], say("Your version:", "warn"), *diff(project.analysis, change)]
    merged = draft.merged(project)
    keys = {"b": "keep both"} if merged else {}
    keys |= {"m": "keep mine", "t": "take the disk's"}
    answer = await app.push_screen_wait(Sheet("The file changed on disk", lines, keys))
    if answer == "t":
        await app.desk.close(discard=True)
    return {"b": merged, "m": draft.overwriting(change, theirs)}.get(answer)


async def discard(app: "Memtui") -> None:
    lines = [say("Its changes haven't been saved, and this can't be undone.")]
    question = Sheet("Discard the draft?", lines, {"enter": "discard"})
    if not app.workspace.unsaved or await app.push_screen_wait(question) == "enter":
        await app.desk.close(discard=True)


async def quit(app: "Memtui") -> None:
    workspace = app.workspace
    if workspace.unsaved:
        lines = [
            say("A draft that you keep is here again the next time that you open this project.")
        ]
        keys = {"s": "save it", "k": "keep it and quit", "d": "discard it and quit"}
        if workspace.saved.environment.temporary:
            lines = [say("Nothing of the demo is kept once you quit.")]
            del keys["k"]
        answer = await app.push_screen_wait(Sheet("There is an unsaved draft", lines, keys))
        if answer == "s":
            await save(app)
        elif answer == "d":
            workspace.end_draft()
        elif answer == "k" and workspace.draft:
            workspace.draft.keep()
        if workspace.unsaved and answer != "k":
            return
    app.exit()
