"""Keep text that comes from a private file private in its new one."""

import stat
from pathlib import Path

from memtui.agents.kit.gitignore import keep_out_of_git
from memtui.disk.batch import Batch
from memtui.disk.files import ignored_among
from memtui.disk.view import DiskView
from memtui.model import Change
from memtui.store.changes.intent import Carry, Intent
from memtui.store.project import Project

_DEFAULT_MODE = 0o666  # What a new file may have at most.


def keep_private(project: Project, intent: Intent, change: Change) -> Change:
    """Return the change, amended so that private text stays private in the file that it goes to.

    That takes permissions and `.gitignore`. Where the team would gain or lose text all the same,
    the change gets a note.
    """
    changed_paths = set(change.paths)
    carries = [carry for carry in intent.carries if carry.destination in changed_paths]
    moves = change.moves
    if not carries and not moves:
        return change
    view = project.view
    batch = Batch(view)
    batch.resume(change)

    involved_paths = [*moves.keys(), *moves.values()]
    for carry in carries:
        involved_paths.append(view.real(carry.source.path))
        involved_paths.append(carry.destination)
    ignored = ignored_among(view.environment, view.repository, involved_paths)

    for carry in carries:
        _restrict_permissions(project, batch, carry)
        _preserve_sharing_of_carry(project, batch, carry, ignored)
    for old_path, new_path in moves.items():
        _preserve_sharing_of_move(project, batch, old_path, new_path, ignored)
    return batch.change(change.title)


def _restrict_permissions(project: Project, batch: Batch, carry: Carry) -> None:
    """If the text's source isn't readable by all, give its destination no wider permissions.

    The owner's own permissions stay as they are.
    """
    source_path = project.view.real(carry.source.path)
    source_mode = project.view.blob(source_path).mode
    if source_mode is None or source_mode & stat.S_IROTH:
        return
    allowed_bits = source_mode | stat.S_IRWXU
    current_mode = batch.view.blob(carry.destination).mode
    restricted_mode = (current_mode or _DEFAULT_MODE) & allowed_bits
    if restricted_mode == current_mode:
        return
    batch.set_mode(carry.destination, restricted_mode)
    if project.view.exists(carry.destination):
        name = project.analysis.label(carry.destination)
        batch.note(f"{name} gets text from a private file, so it becomes private too")


def _preserve_sharing_of_carry(
    project: Project, batch: Batch, carry: Carry, ignored: set[Path]
) -> None:
    """Keep carried personal text out of git, and note shared text that goes to an ignored file."""
    view = project.view
    source_path = view.real(carry.source.path)
    was_personal = carry.source.scope == "local" or not _is_shared(view, source_path, ignored)
    if was_personal and _is_shared(view, carry.destination, ignored):
        _ignore_or_note(project, batch, source_path, carry.destination, means_to_share=carry.shares)
    elif not was_personal and carry.destination in ignored:
        _note_that_git_ignores(project, batch, carry.destination)


def _preserve_sharing_of_move(
    project: Project, batch: Batch, old_path: Path, new_path: Path, ignored: set[Path]
) -> None:
    """Keep an ignored file out of git when it moves, and note a shared one that becomes ignored."""
    view = project.view
    if old_path in ignored and _is_shared(view, new_path, ignored):
        _ignore_or_note(project, batch, old_path, new_path, means_to_share=False)
    elif _is_shared(view, old_path, ignored) and new_path in ignored:
        _note_that_git_ignores(project, batch, new_path)


def _is_shared(view: DiskView, path: Path, ignored: set[Path]) -> bool:
    """Whether the team gets a file: it is in the repository, and git doesn't ignore it."""
    return path.is_relative_to(view.repository) and path not in ignored


def _ignore_or_note(
    project: Project, batch: Batch, source: Path, destination: Path, means_to_share: bool
) -> None:
    """Have git ignore a new file that gets personal text, or else note that the team will get it.

    It is only noted if the file exists already, if git isn't in use, or if sharing is the purpose.
    """
    view = project.view
    can_be_ignored = view.exists(view.repository / ".git") and not view.exists(destination)
    if can_be_ignored and not means_to_share:
        keep_out_of_git(batch, destination, only_here=True)
        batch.note(f"{source.name} is personal, so git will ignore {destination.name} too")
    else:
        batch.note(f"{source.name} isn't shared with the project's team, but its text will be")


def _note_that_git_ignores(project: Project, batch: Batch, path: Path) -> None:
    batch.note(f"Git ignores {project.analysis.label(path)}, so the project's team won't get it")
