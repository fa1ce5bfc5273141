"""Quick looks for instruction files where the list of the project's files doesn't reach."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

MAX_FOLDERS = 400
_NOT_ENTERED = frozenset(
    """node_modules vendor third_party venv site-packages __pycache__ target dist build out
    coverage fixtures testdata""".split()
)


def list_nearby(top: Path, folders: Iterable[str]) -> Iterator[str]:
    """Yield what these folders and the nearest below them hold, as paths from `top`.

    A folder's path ends in a slash, and `top` itself is "". Hidden folders, dependencies, links
    and worktrees aren't entered, and the search stops after `MAX_FOLDERS`.
    """
    pending = deque(folder for folder in folders if _is_worth_entering(folder))
    for _ in range(MAX_FOLDERS):
        if not pending:
            return
        folder = pending.popleft()
        try:
            with os.scandir(top / folder) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            continue
        is_worktree = folder and entries.get(".git") is False
        if is_worktree:
            continue
        for name in sorted(entries):
            path = folder + name
            yield path
            if entries[name] and _is_worth_entering(name):
                pending.append(path + "/")


def _is_worth_entering(folder: str) -> bool:
    names = folder.split("/")
    return not any(name.startswith(".") or name in _NOT_ENTERED for name in names)
