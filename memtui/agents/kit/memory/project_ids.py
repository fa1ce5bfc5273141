"""Memory is kept under an id made from the project's path, which a rename or a twin can upset."""

from collections.abc import Callable, Iterator
from pathlib import Path

from memtui.agents.kit.memory import INDEX_NAME
from memtui.disk.view import DiskView
from memtui.model import Reason

ProjectId = Callable[[Path], str]  # Makes an agent's id for the project in a folder.

_BASE36_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def find_misplaced_memory(
    view: DiskView, root: Path, folder: Path, id_of: ProjectId
) -> Iterator[Reason]:
    """Find memory that the project at `root` shares with another, or has left behind in a move.

    Its memory `folder` is PROJECTS/ID/memory. If a setting has moved that, nothing is found.
    """
    if folder.parent.name != id_of(root):
        return
    view = DiskView(view.environment)  # A fresh view: these folders are busy, so aren't watched.
    if view.children(folder):
        yield from _find_shared_memory(view, root, folder, id_of)
    else:
        yield from _find_memory_left_behind(view, root, folder, id_of)


def _find_shared_memory(
    view: DiskView, root: Path, folder: Path, id_of: ProjectId
) -> Iterator[Reason]:
    """Yield a fault if another project has the same id as this one, and so the same memory."""
    twins = _find_projects_with_id(view, id_of(root), root, id_of) - {root}
    if twins:
        text = f"{min(twins)} has the same id as this project, so the two share this memory"
        yield Reason("memory-shared", text, folder / INDEX_NAME)


def _find_memory_left_behind(
    view: DiskView, root: Path, folder: Path, id_of: ProjectId
) -> Iterator[Reason]:
    """Yield a fault for each memory whose project is gone, and may have become this one.

    An id is a path with dashes. So a renamed project's starts as this one's does, and a moved
    project's ends as it does.
    """
    project_id = id_of(root)
    parent_id = id_of(root.parent)
    name_in_id = project_id.removeprefix(parent_id)
    all_projects = folder.parent.parent
    for other in view.children(all_projects):
        other_id = other.name
        maybe_renamed = other_id.startswith(parent_id + "-")
        maybe_moved = other_id.endswith(name_in_id)
        if other_id == project_id or not (maybe_renamed or maybe_moved):
            continue
        index = other / folder.name / INDEX_NAME
        if view.is_file(index) and not _find_projects_with_id(view, other_id, root, id_of):
            text = (
                "this project has no memory, and this memory's project is gone. If it was renamed "
                f"or moved to here, move the folder to {folder}"
            )
            yield Reason("memory-elsewhere", text, index)


def _find_projects_with_id(
    view: DiskView, wanted_id: str, root: Path, id_of: ProjectId
) -> set[Path]:
    """Return the real path of each folder that has this id, on the drive that holds `root`."""
    top = Path(root.anchor)
    return {view.real(folder) for folder in _search_for_id(view, wanted_id, top, id_of)}


def _search_for_id(
    view: DiskView, wanted_id: str, folder: Path, id_of: ProjectId
) -> Iterator[Path]:
    """Yield the folders below this one that have the wanted id.

    A folder's id starts with its parent's, so a folder is entered only if the wanted id starts
    with its id.
    """
    for child in view.children(folder):
        child_id = id_of(child)
        could_lead_there = child_id == wanted_id or wanted_id.startswith(child_id + "-")
        if not could_lead_there or view.kind(child) != "folder":
            continue
        if child_id == wanted_id:
            yield child
        elif len(child_id) > len(id_of(folder)):  # Each step down must match more of the id.
            yield from _search_for_id(view, wanted_id, child, id_of)


def base36(number: int) -> str:
    """Spell a number that isn't negative in base 36, as JavaScript's `toString(36)` does."""
    higher_digits, last_digit = divmod(number, 36)
    if higher_digits:
        return base36(higher_digits) + _BASE36_DIGITS[last_digit]
    return _BASE36_DIGITS[last_digit]
