"""The life of a draft: open a form, hand it to an editor, save it, or let it go."""

from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Blob, Change, Edit, Refused, Source, Target, Values
from memtui.report import as_sentence, make_line
from memtui.report.diff import diff_change
from memtui.store import forms
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import Proposal
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import prepare_in_thread, review_proposal
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

if TYPE_CHECKING:
    from memtui.store.draft import Draft

_MENDED_AS_TEXT = (
    "frontmatter-bom",
    "frontmatter-invalid",
    "frontmatter-misplaced",
    "frontmatter-unclosed",
    "description-ends-early",
    "skill-invalid",
)


# Starting a draft.


async def edit_in_form(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open the selected row in a form, or go back to the draft if there is one.

    A section, a problem, and a row with no form of its own open as their file's whole text.
    """
    if workspace.draft:
        await ui.open_form()
        return
    source = selection.source
    is_part_of_file = selection.section or selection.finding
    if is_part_of_file or not source or not _has_form(source):
        workspace.begin_draft(_whole_file_target(selection))
        await ui.open_form(field="body", line=_find_line_to_edit(selection))
        return
    workspace.begin_draft(forms.target_of(source))
    if source.is_skill and not (source.trigger and source.trigger.patterns):
        await ui.open_form(field="description")
    elif source.trigger and source.kind != "main":
        await ui.open_form(field="paths")
    else:
        await ui.open_form(field="body")


def _has_form(source: Source) -> bool:
    """Whether a row is edited field by field, rather than as the plain text of a file."""
    if source.is_skill:  # A form would hide what is wrong in broken frontmatter.
        codes = [reason.code for reason in (source.reason, *source.faults)]
        return set(codes).isdisjoint(_MENDED_AS_TEXT)
    return source.kind not in ("index", "record") and not _is_failed_import(source)


def _is_failed_import(source: Source) -> bool:
    """Whether a row is an import that brought no text. It is mended in the file that has it."""
    return bool(source.importer) and not source.raw


def _whole_file_target(selection: Selection) -> Target:
    """Return a target for editing the whole text of the selected row's file.

    For an import that failed, that is the file in which the import is written.
    """
    if selection.finding:
        return Target("text", selection.finding.path)
    source = require_source(selection)
    if source.importer and _is_failed_import(source):
        return Target("text", source.importer)
    forms.require_writable(source)
    return Target("text", source.path)


def _find_line_to_edit(selection: Selection) -> int:
    """Return the line that the selected row is about, in its file's whole text, or else 0."""
    source = selection.source
    if not source:
        return selection.line
    if _is_failed_import(source) and not selection.finding:
        return source.reason.line
    return selection.line or source.line


async def rename_in_form(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open the selected file's form at its name, or at its scope if it can only be moved."""
    target = forms.target_of(require_source(selection))
    keys = [field.key for field in forms.form_for(workspace.saved_project, target).fields]
    if "name" in keys:
        first_field = "name"
    elif "scope" in keys:
        first_field = "scope"
    else:
        raise Refused("This file counts only under its own name and in its own place")
    workspace.begin_draft(target)
    await ui.open_form(first_field)


async def start_rule_or_memory(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open a form for a new rule, or among skills for a new skill.

    In Memories, or if the agent has no rules, it is a memory.
    """
    values: Values = {}
    if selection.pattern:
        values["paths"] = selection.pattern
    if selection.creates == "skill":
        workspace.begin_draft(Target("skill"))
        await ui.open_form(field="name")
    elif selection.creates == "file" and workspace.analysis.has_rules:
        workspace.begin_draft(Target("file"), values)
        await ui.open_form(field="name")
    else:
        workspace.begin_draft(Target("memory"), values)
        await ui.open_form(field="body")


async def edit_index(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Open the text of the memory index for the selected row's scope, or else of the first."""
    indexes = workspace.analysis.indexes
    chosen = indexes[0]
    for index in indexes:
        if selection.source and index.scope == selection.source.scope:
            chosen = index
            break
    workspace.begin_draft(Target("text", chosen.index.path))
    await ui.open_form(field="body")


# The user's own editor.


async def edit_in_editor(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Have the user's editor change the draft's text field, or with no draft the whole file.

    What comes back is shown in the form. A file's whole text goes straight on to be saved.
    """
    from memtui.store import programs

    command = programs.editor_command(workspace.saved_project.environment.env)
    draft = workspace.draft
    had_draft = draft is not None
    line = selection.line
    if draft is None:
        draft = workspace.begin_draft(_whole_file_target(selection))
        line = _find_line_to_edit(selection)
    try:
        with ui.suspended():
            complaint = _run_editor(draft, command, line)
    finally:
        workspace.edit({})  # Plan anew, with whatever the editor has changed.
        if not had_draft and not workspace.unsaved:
            workspace.end_draft()
    if workspace.draft:
        await ui.open_form(field="body")
    if complaint:
        raise Refused(complaint)
    if workspace.unsaved and draft.target.kind == "text":
        await save_draft(workspace, selection, ui)


def _run_editor(draft: "Draft", command: list[str], line: int) -> str:
    """Run an editor on a draft's text. Return what went wrong, or "" if nothing did.

    Nothing is raised, since the user can be told only once the terminal is ours again.
    """
    try:
        return draft.edit_with(command, line)
    except (Refused, OSError) as error:
        return str(error)


# Saving a draft.


async def save_draft(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Show the draft's diff, and save it if the user agrees.

    If its file has changed on disk meanwhile, the user first says which version to keep.
    """
    workspace.reload()
    draft = workspace.draft
    if not draft:
        return
    outcome = draft.outcome
    if isinstance(outcome, Refused):
        was_amended = await _offer_way_out(workspace, ui, outcome)
        if was_amended:
            await save_draft(workspace, selection, ui)
        return
    intent, _path = outcome
    to_save = await _resolve_any_conflict(workspace, ui, draft, intent)
    if to_save:
        await _review_and_close(workspace, ui, to_save)


async def _offer_way_out(workspace: Workspace, ui: Ui, refusal: Refused) -> bool:
    """Offer the values that would let a refused draft be saved. Return whether they were taken.

    A refusal that comes with no such offer is raised.
    """
    if not refusal.offer:
        raise refusal
    wording, values = refusal.offer
    lines = [make_line(as_sentence(str(refusal))), [], make_line(as_sentence(wording), "good")]
    if not await ui.confirm("Too long", lines, {"enter": "do that"}):
        return False
    workspace.edit(values)
    await ui.open_form()
    return True


async def _resolve_any_conflict(
    workspace: Workspace, ui: Ui, draft: "Draft", intent: Intent
) -> Intent | None:
    """Return the change to save, after asking the user if its file has changed on disk.

    Return None if the user goes back, or takes the disk's version, which ends the draft.
    """
    if not intent.change.edits:
        return intent
    on_disk = draft.read_if_changed()
    if not on_disk:
        return intent
    project = workspace.saved_project
    lines = [make_line("The version on disk, changed since you began:", "warn")]
    lines += diff_change(project.analysis, _change_made_outside(draft, on_disk))
    lines += [[], make_line("Your version:", "warn")]
    lines += diff_change(project.analysis, intent.change)
    merged = draft.merged(project)  # None if the two versions can't be merged.
    keys = {"m": "keep mine", "t": "take the disk's"}
    if merged:
        keys = {"b": "keep both", **keys}
    answer = await ui.confirm("The file changed on disk", lines, keys)
    if answer == "b":
        return merged
    if answer == "m":
        return draft.overwriting(intent, on_disk)
    if answer == "t":
        await _close_draft(workspace, ui)
    return None


def _change_made_outside(draft: "Draft", on_disk: dict[Path, Blob]) -> Change:
    """Return what has happened to the draft's file since its form was opened, as a change."""
    edits = [Edit(path, draft.base[path], blob) for path, blob in on_disk.items()]
    return Change(title="", edits=tuple(edits))


async def _review_and_close(workspace: Workspace, ui: Ui, intent: Intent) -> None:
    """Show the draft's change. If it is saved or is empty, close the form and select its row."""
    drafted_row = workspace.snapshot().drafted
    proposal = await _prepare_asking_about_references(workspace, ui, intent)
    if not proposal:
        return
    was_saved = await review_proposal(workspace, ui, proposal, verb="save")
    if was_saved or not proposal.change.edits:
        await _close_draft(workspace, ui)
        if drafted_row:
            await ui.reveal(drafted_row)


async def _prepare_asking_about_references(
    workspace: Workspace, ui: Ui, intent: Intent
) -> Proposal | None:
    """Check a change and return it ready to save, or None if the user goes back.

    If other files name a file that moves, the user says whether to update them too.
    """
    intent.follows_references = True
    proposal = await prepare_in_thread(ui, intent)
    if not proposal.followed:  # These are the files whose imports or links would be updated.
        return proposal
    lines = [make_line("  " + workspace.analysis.label(path)) for path in proposal.followed]
    options = {"update": make_line("Update them too"), "leave": make_line("Leave them as they are")}
    answer = await ui.pick("These name the file", options, lines)
    if not answer:
        return None
    if answer == "leave":
        intent.follows_references = False
        return await prepare_in_thread(ui, intent)
    return proposal


# Letting a draft go.


async def _close_draft(workspace: Workspace, ui: Ui) -> None:
    workspace.end_draft()
    await ui.close_form()


async def discard_draft(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Throw the draft away and close its form. If it has edits, ask first."""
    if workspace.unsaved:
        lines = [make_line("Its changes haven't been saved, and this can't be undone.")]
        if not await ui.confirm("Discard the draft?", lines, {"enter": "discard"}):
            return
    await _close_draft(workspace, ui)


async def quit_app(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Quit. An unsaved draft must first be kept, saved or discarded, or else the app stays."""
    if workspace.draft and workspace.unsaved:
        answer = await _ask_about_unsaved_draft(workspace, ui)
        if answer == "save":
            await save_draft(workspace, selection, ui)
        elif answer == "discard":
            workspace.end_draft()
        elif answer == "keep":
            workspace.draft.keep()
        if workspace.unsaved and answer != "keep":
            return
    ui.quit()


async def _ask_about_unsaved_draft(workspace: Workspace, ui: Ui) -> str:
    """Ask what to do with the draft on quitting: "keep", "save", "discard", or "" to go back."""
    text = "A draft that you keep is here again the next time that you open this project."
    options = {
        "keep": make_line("Keep it, and quit"),
        "save": make_line("Save it"),
        "discard": make_line("Discard it, and quit"),
    }
    if workspace.saved_project.environment.temporary:
        text = "Nothing of the demo is kept once you quit."
        del options["keep"]
    return await ui.pick("There is an unsaved draft", options, [make_line(text)])
