"""Ids that an agent makes of a project's path, and the way back from an id to that path."""

import os
from collections.abc import Callable
from pathlib import Path

from memtui.disk.folders import list_subfolders

ProjectId = Callable[[Path], str]  # Makes an agent's id for the project in a folder.

_BASE36_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_SHORTEST_CUT_ID = 177  # Bytes. Agents cut a longer id, and end it with a dash and a hash.
_MAX_FOLDERS_ENTERED = 2000  # For one id.


class IdSearch:
    """Finds the folders on the disk that have an id. It lists no folder twice.

    Links aren't followed, since an agent makes the id of the real path.
    """

    def __init__(self, id_of: ProjectId, start: Path) -> None:
        """Search the drive that holds `start`, or on Windows the one that an id begins with."""
        self._id_of = id_of
        self._top = Path(start.anchor)
        self._children: dict[Path, dict[str, list[Path]]] = {}
        self._unreadable: list[Path] = []

    def find(self, wanted: str) -> list[Path]:
        """Return the folders with this id, in order.

        A folder's id starts with its parent's, so only a folder whose id starts the wanted one is
        entered.
        """
        top = self._top
        if os.name == "nt" and wanted[1:2] == "-":
            top = Path(f"{wanted[0]}:/")
        found = []
        pending = [top]
        for _ in range(_MAX_FOLDERS_ENTERED):
            if not pending:
                break
            children = self._children_by_id(pending.pop())
            found += children.get(wanted, [])
            for child_id in _ids_on_the_way(wanted, children):
                pending += children[child_id]
        return sorted(found)

    def find_obstacle(self, wanted: str) -> Path | None:
        """Return a folder that `find` couldn't list, and that the wanted one may lie in."""
        for folder in self._unreadable:
            if wanted.startswith(self._id_of(folder) + "-"):
                return folder
        return None

    def _children_by_id(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._children:
            children: dict[str, list[Path]] = {}
            subfolders = list_subfolders(folder)
            if subfolders is None:
                self._unreadable.append(folder)
            for child in subfolders or ():
                children.setdefault(self._id_of(child), []).append(child)
            self._children[folder] = children
        return self._children[folder]


def _ids_on_the_way(wanted: str, children: dict[str, list[Path]]) -> set[str]:
    """Return the ids of those children that a folder with the wanted id could lie in."""
    ids = set()
    for position, character in enumerate(wanted):
        if character == "-" and wanted[:position] in children:
            ids.add(wanted[:position])
    before_hash = wanted.rpartition("-")[0]
    if len(os.fsencode(before_hash)) >= _SHORTEST_CUT_ID:
        ids.update(child_id for child_id in children if child_id.startswith(before_hash))
    return ids


def base36(number: int) -> str:
    """Spell a number that isn't negative in base 36, as JavaScript's `toString(36)` does."""
    higher_digits, last_digit = divmod(number, 36)
    if higher_digits:
        return base36(higher_digits) + _BASE36_DIGITS[last_digit]
    return _BASE36_DIGITS[last_digit]
