"""Actions that make the files shorter: by removing repeats, or with a model."""

from memtui.report import Line, make_line
from memtui.store.workspace import Workspace
from memtui.text.display import first_line
from memtui.tui.actions.confirm import review_and_save
from memtui.tui.actions.selected import require_source
from memtui.tui.selection import Selection
from memtui.tui.ui import Ui

REWRITE_SECONDS = 120
MAX_QUOTED_LENGTH = 400
_KEEP_OPTIONS = {
    "first": make_line("Keep the first"),
    "second": make_line("Keep the second"),
    "both": make_line("Keep both"),
    "all": make_line("Keep these and all the rest"),
}


async def compress_files(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Offer to remove repeats and expired entries, as one change.

    Of each two passages that say only nearly the same, the user is asked which to keep.
    """
    from memtui.store.changes.compress import passage_text, plan_tidy, tidy

    project = workspace.saved_project
    repeats = await ui.run_in_background(lambda: plan_tidy(project))
    for number, (first, second) in enumerate(repeats.questions(), start=1):
        lines: list[Line] = []
        for passage in (first, second):
            place = project.analysis.full_label(passage.source.path, passage.line)
            quote = first_line(passage_text(project, passage), MAX_QUOTED_LENGTH)
            lines += [make_line(place, "dim"), make_line("  " + quote)]
        title = f"These say nearly the same ({number} of {len(repeats.choices)})"
        answer = await ui.pick(title, _KEEP_OPTIONS, lines)
        if not answer:
            return
        if answer == "all":
            break
        if answer == "first":
            repeats.keep(first, instead_of=second)
        elif answer == "second":
            repeats.keep(second, instead_of=first)
    intent = await ui.run_in_background(lambda: tidy(project, repeats))
    await review_and_save(workspace, ui, intent)


async def shorten_with_model(workspace: Workspace, selection: Selection, ui: Ui) -> None:
    """Ask for a command that runs a model, have it rewrite the selected file, and offer that."""
    from memtui.store.changes.compress import rewrite_with_command

    project = workspace.saved_project
    source = require_source(selection)
    intro = make_line(
        f"Type a command that runs your model. It gets an instruction and the text of "
        f"{source.path.name} on standard input, and prints the new text. You see the diff first."
    )
    command = await ui.ask("Rewrite with a model", [intro])
    if not command:
        return
    intent = await ui.run_in_background(
        lambda: rewrite_with_command(project, [source], command, REWRITE_SECONDS)
    )
    await review_and_save(workspace, ui, intent)
