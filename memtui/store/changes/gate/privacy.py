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
    if not carries:
        return change
    view = project.view
    batch = Batch(view)
    batch.resume(change)
    ends = [view.real(carry.source.path) for carry in carries]
    ends += [carry.destination for carry in carries]
    ignored = ignored_among(view.environment, view.repository, ends)
    for carry in carries:
        _restrict_mode(project, batch, carry)
        source = view.real(carry.source.path)
        was_personal = carry.source.scope == "local" or not _is_shared(view, source, ignored)
        if was_personal and _is_shared(view, carry.destination, ignored):
            _keep_from_team(project, batch, carry)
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


def _keep_from_team(project: Project, batch: Batch, carry: Carry) -> None:
    name = carry.source.path.name
    view = project.view
    can_be_ignored = view.exists(view.repository / ".git") and not view.exists(carry.destination)
    if can_be_ignored and not carry.shares:
        keep_out_of_git(batch, carry.destination)
        batch.note(f"{name} is personal, so git will ignore {carry.destination.name} too")
    else:
        batch.note(f"{name} isn't shared with the project's team, but its text will be")
