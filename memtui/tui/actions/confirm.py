"""Show a change and what follows from it, and save it if the user agrees."""

from collections.abc import Sequence

from memtui.report import BLANK, Line, as_sentence, make_line
from memtui.report.diff import diff_change
from memtui.report.proposal import note_lines, summary_lines, warning_lines
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import Proposal, prepare, save
from memtui.store.workspace import Workspace
from memtui.text.words import plural
from memtui.tui.ui import Ui

MAX_REMARKS_ABOVE = 4  # More would push the diff out of view, so they follow it.


async def prepare_in_thread(ui: Ui, intent: Intent) -> Proposal:
    """Check a change and work out its warnings, in a thread. An unsafe one raises `Refused`."""
    return await ui.run_in_background(lambda: prepare(intent))


async def review_and_save(
    workspace: Workspace,
    ui: Ui,
    intent: Intent,
    verb: str = "save",
    after_diff: Sequence[Line] = (),
) -> bool:
    """Prepare a change, show it, and save it if the user agrees. Return whether it was saved."""
    proposal = await prepare_in_thread(ui, intent)
    return await review_proposal(workspace, ui, proposal, verb, after_diff)


async def review_and_unmark(workspace: Workspace, ui: Ui, intent: Intent, verb: str) -> None:
    """Show a change to the marked rows. If the user saves it, clear the marks."""
    if await review_and_save(workspace, ui, intent, verb):
        await ui.mark(())


async def review_proposal(
    workspace: Workspace, ui: Ui, proposal: Proposal, verb: str, after_diff: Sequence[Line] = ()
) -> bool:
    """Show a prepared change, and save it if the user agrees. Return whether it was saved.

    `verb` is what the footer calls Enter. A change that edits nothing gets only a message.
    """
    if not proposal.change.edits:
        remarks = [as_sentence(remark) for remark in (*proposal.warnings, *proposal.notes)]
        remarks.append("Nothing to change.")
        ui.tell(" ".join(remarks))
        return False
    lines = [*describe_proposal(workspace, proposal), *after_diff]
    if not await ui.confirm(proposal.change.title, lines, {"enter": verb}):
        return False
    save_and_tell(workspace, ui, proposal)
    return True


async def save_without_asking(workspace: Workspace, ui: Ui, intent: Intent, message: str) -> bool:
    """Save a small change, such as a flipped switch, at once. Return whether it was saved.

    `message` says what was done. A change with warnings is shown first, as any other is.
    """
    proposal = await prepare_in_thread(ui, intent)
    if proposal.warnings or not proposal.change.edits:
        return await review_proposal(workspace, ui, proposal, verb="go on")
    edited_path = proposal.change.edits[0].path
    is_settings_file = edited_path.suffix not in (".md", ".mdc")
    if is_settings_file:  # The user hasn't seen which one it is.
        message += f" in {workspace.analysis.label(edited_path)}"
    save_and_tell(workspace, ui, proposal, message=f"{message}, and z undoes that")
    return True


def describe_proposal(workspace: Workspace, proposal: Proposal) -> list[Line]:
    """Return what the model would get, then the warnings and notes, and then the diff."""
    remarks = [*warning_lines(proposal.warnings), *note_lines(proposal)]
    above = remarks[:MAX_REMARKS_ABOVE]
    below = remarks[MAX_REMARKS_ABOVE:]
    if below:
        warnings_below = len(proposal.warnings) - len(above)
        above.append(_point_below_diff(warnings_below, len(below)))
        below.insert(0, BLANK)
    diff_lines = diff_change(workspace.saved_project.analysis, proposal.change)
    return [*summary_lines(proposal), *above, BLANK, *diff_lines, *below]


def _point_below_diff(warning_count: int, remark_count: int) -> Line:
    """Say how many warnings follow the diff, or if none does, how many notes."""
    if warning_count > 0:
        return make_line(f"… and {plural(warning_count, 'more warning')} below the diff", "warn")
    return make_line(f"… and {plural(remark_count, 'more note')} below the diff", "dim")


def save_and_tell(workspace: Workspace, ui: Ui, proposal: Proposal, message: str = "") -> None:
    """Write a change, read the disk again, and tell the user when the change takes effect."""
    try:
        save(proposal)
    finally:
        workspace.reload()
    if not message:
        message = "Undone" if proposal.undoes else "Saved"
    ui.tell(f"{message}. {proposal.when}".strip())
