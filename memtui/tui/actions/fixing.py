"""Actions that fix a problem, or a pattern that nearly matches."""

from pathlib import Path

from memtui.model import Refused, Values
from memtui.report import Line, make_line, why
from memtui.store.changes import editing, fixes
from memtui.store.forms import target_of
from memtui.store.workspace import Workspace
from memtui.tui.actions.confirm import (
    describe_proposal,
    prepare_in_thread,
    review_and_save,
    save_and_tell,
)
from memtui.tui.actions.selected import find_fixable
from memtui.tui.selection import NearMiss, Selection
from memtui.tui.ui import Ui

GAINED_FILES_WIDTH = 72


async def fix_selected(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer the pattern that the preview suggests, or else the fix for the row's problem."""
    if selection.near_miss:
        await _take_suggested_pattern(workspace, ui, selection.near_miss)
        return
    finding = find_fixable(workspace.snapshot(), selection)
    if not finding:
        return
    if finding.code == "encoding":
        await _convert_to_utf8(workspace, ui, finding.path)
        return
    project = workspace.saved_project
    intent = await ui.run_in_background(lambda: fixes.fix(project, finding))
    await review_and_save(workspace, ui, intent, verb="fix")


async def _take_suggested_pattern(workspace: Workspace, ui: Ui, near_miss: NearMiss) -> None:
    """Offer to give a rule the suggested patterns, and show what else it would then match."""
    rule, verdict = near_miss
    values: Values = {"paths": "\n".join(verdict.patterns)}
    intent = editing.edit(workspace.saved_project, target_of(rule), values)
    gained = why.list_gained_files(workspace.analysis, rule, verdict, GAINED_FILES_WIDTH)
    after_diff: list[Line] = []
    if gained:
        after_diff = [[], make_line("It would also match", "head"), *gained]
    await review_and_save(workspace, ui, intent, after_diff=after_diff)


async def _convert_to_utf8(workspace: Workspace, ui: Ui, path: Path) -> None:
    """Offer to save a file as UTF-8.

    Its encoding may be a guess, so the user sees the text, and can name another until it is right.
    """
    project = workspace.saved_project
    codec = ""  # The first try is with the guess.
    while True:
        try:
            proposal = await prepare_in_thread(ui, fixes.convert(project, path, codec))
            lines = describe_proposal(workspace, proposal)
            keys = {"enter": "convert"}
        except Refused as error:
            lines = [make_line(str(error), "warn")]
            keys = {}
        keys["o"] = "name another encoding"
        answer = await ui.confirm(f"Convert {path.name} to UTF-8", lines, keys)
        if not answer:
            return
        if answer == "enter":
            save_and_tell(workspace, ui, proposal)
            return
        intro = make_line("Which encoding is it in? For example cp1252, gbk, big5 or shift_jis.")
        codec = await ui.ask("Encoding", [intro]) or codec


async def fix_all_safe(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer every safe fix as one change. If there are fixes but none is safe, say so."""
    project = workspace.saved_project
    intent, _mended = await ui.run_in_background(
        lambda: fixes.fix_all(project, project.chosen_and_in_use)
    )
    findings = workspace.snapshot().findings or ()
    fixable = [finding for finding in findings if finding.fix]
    if fixable and not intent.change.edits:
        raise Refused(
            f"No fix here is safe to make unseen. f shows each of the {len(fixable)} in turn"
        )
    await review_and_save(workspace, ui, intent, verb="fix")
