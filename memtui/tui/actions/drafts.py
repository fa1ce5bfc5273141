"""The life of a draft: open a form, hand it to an editor, save it, or let it go."""

from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Blob, Change, Edit, Refused, Source, Target, Values
from memtui.report import say, sentence
from memtui.report.diff import diff
from memtui.store import forms
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import Proposal, prepare
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import review_proposal, selected
from memtui.tui.messages import Selection, Ui

if TYPE_CHECKING:
    from memtui.store.draft import Draft


def _whole_file(selection: Selection) -> Target:
    if selection.finding:
        return Target("text", selection.finding.path)
    source = selected(selection)
    if source.importer and _is_failed_import(source):
        return Target("text", source.importer)
    forms.require_writable(source)
    return Target("text", source.path)


def _line_in_question(selection: Selection) -> int:
    source = selection.source
    if source and _is_failed_import(source) and not selection.finding:
        return source.reason.line
    return selection.line or (source.line if source else 0)


async def edit(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if workspace.draft:
        return await ui.open_form()
    source = selection.source
    if selection.section or selection.finding or not (source and _has_form(source)):
        workspace.begin(_whole_file(selection))
        return await ui.open_form("body", _line_in_question(selection))
    workspace.begin(forms.target_of(source))
    return await ui.open_form("paths" if source.trigger and source.kind != "main" else "body")


def _has_form(source: Source) -> bool:
    return source.kind not in ("index", "record") and not _is_failed_import(source)


def _is_failed_import(source: Source) -> bool:
    """It is mended where it is written."""
    return bool(source.importer) and not source.raw


async def rename(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    target = forms.target_of(selected(selection))
    keys = [field.key for field in forms.form_for(workspace.saved, target).fields]
    if not {"name", "scope"} & {*keys}:
        raise Refused("This file counts only under its own name and in its own place")
    workspace.begin(target)
    await ui.open_form("name" if "name" in keys else "scope")


async def new(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    is_rule = selection.creates == "file" and workspace.analysis.has_rules
    given: Values = {"paths": selection.pattern} if selection.pattern else {}
    workspace.begin(Target("file" if is_rule else "memory"), given)
    await ui.open_form("name" if is_rule else "body")


async def open_index(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    indexes, scope = workspace.analysis.indexes, selection.source and selection.source.scope
    chosen = next((index for index in indexes if index.scope == scope), indexes[0])
    workspace.begin(Target("text", chosen.index.path))
    await ui.open_form("body")


async def edit_outside(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """With a draft, the editor gets its text field; without one, the whole file."""
    from memtui.store import programs

    command, had_draft = programs.editor(workspace.saved.environment.env), bool(workspace.draft)
    draft, remark = workspace.draft or workspace.begin(_whole_file(selection)), ""
    line = selection.line if had_draft else _line_in_question(selection)
    try:
        with ui.suspended():
            try:
                remark = draft.edit_with(command, line)
            except (Refused, OSError) as error:
                remark = str(error)  # It is told once the terminal is ours again.
    finally:
        workspace.edit({})
        if not (had_draft or workspace.unsaved):
            workspace.end_draft()
    if workspace.draft:
        await ui.open_form("body")
    if remark:
        raise Refused(remark)
    if workspace.unsaved and draft.target.kind == "text":
        await save(workspace, selection, ui)


async def save(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    workspace.reload()
    if not (draft := workspace.draft):
        return
    if isinstance(outcome := draft.outcome, Refused):
        if not outcome.offer:
            raise outcome
        lines = [say(sentence(str(outcome))), [], say(sentence(outcome.offer[0]), "good")]
        if await ui.confirm("Too long", lines, {"enter": "do that"}):
            workspace.edit(outcome.offer[1])
            await ui.open_form()
            await save(workspace, selection, ui)
        return
    intent: Intent | None = outcome[0]
    if outcome[0].change.edits and (theirs := draft.on_disk()):
        intent = await _resolve(workspace, ui, draft, outcome[0], theirs)
    if not intent:
        return
    drafted = workspace.snapshot().drafted
    proposal = await _prepared(workspace, ui, intent)
    if not proposal:
        return
    if await review_proposal(workspace, ui, proposal, "save") or not proposal.change.edits:
        await _end(workspace, ui)
        if drafted:
            await ui.reveal(drafted)


async def _prepared(workspace: Workspace, ui: Ui, intent: Intent) -> Proposal | None:
    """Pass the gate. If other files name a file that moves, ask whether they should follow."""
    intent.follows_references = True
    proposal = await ui.work(lambda: prepare(intent))
    if not proposal.followed:
        return proposal
    lines = [say("  " + workspace.analysis.label(path)) for path in proposal.followed]
    options = {"update": say("Update them too"), "leave": say("Leave them as they are")}
    answer = await ui.pick("These name the file", options, lines)
    if answer == "leave":
        intent.follows_references = False
        return await ui.work(lambda: prepare(intent))
    return proposal if answer else None


async def _end(workspace: Workspace, ui: Ui) -> None:
    workspace.end_draft()
    await ui.close_form()


async def _resolve(
    workspace: Workspace, ui: Ui, draft: "Draft", intent: Intent, theirs: dict[Path, Blob]
) -> Intent | None:
    project = workspace.saved
    outside = Change("", tuple(Edit(path, draft.base[path], blob) for path, blob in theirs.items()))
    lines = [say("The version on disk, changed since you began:", "warn")]
    lines += [*diff(project.analysis, outside), [], say("Your version:", "warn")]
    lines += diff(project.analysis, intent.change)
    merged = draft.merged(project)
    keys = ({"b": "keep both"} if merged else {}) | {"m": "keep mine", "t": "take the disk's"}
    answer = await ui.confirm("The file changed on disk", lines, keys)
    if answer == "t":
        await _end(workspace, ui)
    return {"b": merged, "m": draft.overwriting(intent, theirs)}.get(answer)


async def discard(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    lines = [say("Its changes haven't been saved, and this can't be undone.")]
    if not workspace.unsaved or await ui.confirm("Discard the draft?", lines, {"enter": "discard"}):
        await _end(workspace, ui)


async def leave(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    if workspace.draft and workspace.unsaved:
        text = "A draft that you keep is here again the next time that you open this project."
        options = {
            "keep": say("Keep it, and quit"),
            "save": say("Save it"),
            "discard": say("Discard it, and quit"),
        }
        if workspace.saved.environment.temporary:
            text = "Nothing of the demo is kept once you quit."
            del options["keep"]
        answer = await ui.pick("There is an unsaved draft", options, [say(text)])
        if answer == "save":
            await save(workspace, selection, ui)
        elif answer == "discard":
            workspace.end_draft()
        elif answer == "keep":
            workspace.draft.keep()
        if workspace.unsaved and answer != "keep":
            return
    ui.leave()
