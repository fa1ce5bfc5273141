"""Keep text that comes from a private file private in its new one."""

import stat
from pathlib import Path

from memtui.agents.kit.starter import keep_out_of_git
from memtui.disk.batch import Batch
from memtui.disk.files import ignored_among
from memtui.disk.view import DiskView
from memtui.model import Change
from memtui.store.changes.intent import Carry, Intent
from memtui.store.project import Project


def keep_private(project: Project, intent: Intent, change: Change) -> Change:
    """The change, with each file that gets private text closed to those who couldn't read it."""
    written = set(change.paths)
    carries = [carry for carry in intent.carries if carry.destination in written]
    moves = change.moves
    if not (carries or moves):
        return change
    view = project.view
    batch = Batch(view)
    batch.resume(change)
    ends = [*moves, *moves.values()]
    for carry in carries:
        ends += [view.real(carry.source.path), carry.destination]
    ignored = ignored_among(view.environment, view.repository, ends)

    for carry in carries:
        _restrict_mode(project, batch, carry)
        source = view.real(carry.source.path)
        was_personal = carry.source.scope == "local" or not _is_shared(view, source, ignored)
        if was_personal and _is_shared(view, carry.destination, ignored):
            _keep_from_team(project, batch, source, carry.destination, carry.shares)
        elif not was_personal and carry.destination in ignored:
            _note_that_git_ignores(project, batch, carry.destination)
    for old, new in moves.items():
        if old in ignored and _is_shared(view, new, ignored):
            _keep_from_team(project, batch, old, new, shares=False)
        elif _is_shared(view, old, ignored) and new in ignored:
            _note_that_git_ignores(project, batch, new)
    return batch.change(change.title)


def _is_shared(view: DiskView, path: Path, ignored: set[Path]) -> bool:
    return path.is_relative_to(view.repository) and path not in ignored


def _restrict_mode(project: Project, batch: Batch, carry: Carry) -> None:
    allowed = project.view.blob(project.view.real(carry.source.path)).mode
    if allowed is None or allowed & stat.S_IROTH:
        return
    now = batch.view.blob(carry.destination).mode
    wanted = (now or 0o666) & (allowed | stat.S_IRWXU)
    if wanted != now:
        batch.set_mode(carry.destination, wanted)
    if wanted != now and project.view.exists(carry.destination):
        name = project.analysis.label(carry.destination)
        batch.note(f"{name} gets text from a private file, so it becomes private too")


def _keep_from_team(project: Project, batch: Batch, old: Path, new: Path, shares: bool) -> None:
    view = project.view
    can_be_ignored = view.exists(view.repository / ".git") and not view.exists(new)
    if can_be_ignored and not shares:
        keep_out_of_git(batch, new, only_here=True)
        batch.note(f"{old.name} is personal, so git will ignore {new.name} too")
    else:
        batch.note(f"{old.name} isn't shared with the project's team, but its text will be")


def _note_that_git_ignores(project: Project, batch: Batch, path: Path) -> None:
    batch.note(f"Git ignores {project.analysis.label(path)}, so the project's team won't get it")
