"""Move a skill, with all else that its folder holds."""

from collections.abc import Iterator
from pathlib import Path

from memtui.disk.batch import Batch
from memtui.disk.view import DiskView
from memtui.model import Refused

MAX_FILES = 500


def move_skill_folder(batch: Batch, old: Path, new: Path) -> None:
    """Move each file of a skill's folder to a free place. Of a linked folder, the link moves."""
    view = batch.view
    if any(True for _ in _list_files(view, new)):
        raise Refused(f"{new} already exists")
    paths: list[Path] = []
    for path in _list_files(view, old):
        paths.append(path)
        if len(paths) > MAX_FILES:
            raise Refused(f"{old} has over {MAX_FILES} files; move it by hand")
    for path in paths:
        batch.move(path, new / path.relative_to(old))


def _list_files(view: DiskView, path: Path) -> Iterator[Path]:
    """Yield the files and links at or below a path. No link is followed."""
    if view.kind(path) == "folder" and not view.is_link(path):
        for child in view.children(path):
            yield from _list_files(view, child)
    elif view.exists(path):
        yield path
