"""Memory is kept under an id made from the project's path, which a rename or a twin can upset."""

from collections.abc import Callable, Iterator
from pathlib import Path

from memtui.disk.view import DiskView
from memtui.model import Reason

ProjectId = Callable[[Path], str]


def _folders_with(view: DiskView, wanted: str, folder: Path, id_of: ProjectId) -> Iterator[Path]:
    for child in view.children(folder):
        name = id_of(child)
        if (name == wanted or wanted.startswith(name + "-")) and view.kind(child) == "folder":
            if name == wanted:
                yield child
            elif len(name) > len(id_of(folder)):
                yield from _folders_with(view, wanted, child, id_of)


def misplaced_memory(
    view: DiskView, root: Path, folder: Path, id_of: ProjectId
) -> Iterator[Reason]:
    """`folder` is PROJECTS/ID/memory, unless a setting has moved it."""
    own, projects = id_of(root), folder.parent.parent
    if folder.parent.name != own:
        return
    view = DiskView(view.environment)  # These folders are busy, and mustn't be watched.

    def owners(name: str) -> set[Path]:
        return set(map(view.real, _folders_with(view, name, Path(root.anchor), id_of)))

    if view.children(folder):
        for twin in sorted(owners(own) - {root})[:1]:
            text = f"{twin} has the same id as this project, so the two share this memory"
            yield Reason("memory-shared", text, folder / "MEMORY.md")
        return
    beside, ending = id_of(root.parent) + "-", own.removeprefix(id_of(root.parent))
    for other in view.children(projects):
        index = other / folder.name / "MEMORY.md"
        is_related = other.name.startswith(beside) or other.name.endswith(ending)
        if is_related and other.name != own and view.is_file(index) and not owners(other.name):
            text = (
                "this project has no memory, and this memory's project is gone. If it was renamed "
                f"or moved to here, move the folder to {folder}"
            )
            yield Reason("memory-elsewhere", text, index)


def base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
