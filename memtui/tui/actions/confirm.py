"""Show a change and what follows from it, and save it if the user agrees."""

from collections.abc import Sequence

from memtui.model import Refused, Source
from memtui.report import Line, say, sentence
from memtui.report.diff import diff
from memtui.report.proposal import notes, summary, warnings
from memtui.store.changes.intent import Intent
from memtui.store.changes.prepare import Proposal, prepare, save
from memtui.store.workspace import Workspace
from memtui.text.words import plural
from memtui.tui.messages import Selection, Ui

MAX_REMARKS_ABOVE = 4  # More would push the diff out of view, so they follow it.


def selected(selection: Selection) -> Source:
    if not selection.source:
        raise Refused("Select a file or a memory first")
    return selection.source


async def review(
    workspace: Workspace, ui: Ui, intent: Intent, verb: str = "save", more: Sequence[Line] = ()
) -> bool:
    """Whether the change was saved. `more` follows its diff."""
    proposal = await ui.work(lambda: prepare(intent))
    return await review_proposal(workspace, ui, proposal, verb, more)


async def review_proposal(
    workspace: Workspace, ui: Ui, proposal: Proposal, verb: str, more: Sequence[Line] = ()
) -> bool:
    if not proposal.change.edits:
        remarks = map(sentence, [*proposal.warnings, *proposal.notes])
        ui.tell(" ".join([*remarks, "Nothing to change."]))
        return False
    lines = [*described(workspace, proposal), *more]
    if not await ui.confirm(proposal.change.title, lines, {"enter": verb}):
        return False
    commit(workspace, ui, proposal)
    return True


async def act_at_once(workspace: Workspace, ui: Ui, intent: Intent, done: str) -> bool:
    """Flip a switch with no question, unless that has a side effect. Returns whether it did."""
    proposal = await ui.work(lambda: prepare(intent))
    if proposal.warnings or not proposal.change.edits:
        return await review_proposal(workspace, ui, proposal, "go on")
    edited = proposal.change.edits[0].path
    if edited.suffix not in (".md", ".mdc"):  # A settings file, which the user hasn't seen.
        done += f" in {workspace.analysis.label(edited)}"
    commit(workspace, ui, proposal, f"{done}, and z undoes that")
    return True


def described(workspace: Workspace, proposal: Proposal) -> list[Line]:
    """What the model would get, then the warnings and notes, and then the diff."""
    remarks = [*warnings(proposal.warnings), *notes(proposal)]
    above = remarks[:MAX_REMARKS_ABOVE]
    below = remarks[MAX_REMARKS_ABOVE:]
    if below:
        hidden = len(proposal.warnings) - len(above)
        if hidden > 0:
            above.append(say(f"… and {plural(hidden, 'more warning')} below the diff", "warn"))
        else:
            above.append(say(f"… and {plural(len(below), 'more note')} below the diff", "dim"))
        below.insert(0, [])
    changed = diff(workspace.saved.analysis, proposal.change)
    return [*summary(proposal), *above, [], *changed, *below]


def commit(workspace: Workspace, ui: Ui, proposal: Proposal, done: str = "") -> None:
    try:
        save(proposal)
    finally:
        workspace.reload()
    done = done or ("Undone" if proposal.undoes else "Saved")
    ui.tell(f"{done}. {proposal.when}".strip())
