"""Quick looks at folders that are too many, or too busy, to read through a view."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from memtui.disk.reading import describe_error
from memtui.disk.view import MAX_DEPTH


class FileFacts(NamedTuple):
    """What is known of a file without opening it."""

    name: str  # Its path from the folder that was scanned.
    size: int
    modified: float


class Scan(NamedTuple):
    """The files in and below a folder, and the first thing there that couldn't be looked at."""

    files: list[FileFacts]
    fault: str = ""


def list_subfolders(folder: Path) -> list[Path] | None:
    """Return the folders in a folder, in order, or None if it can't be read. A link isn't one."""
    try:
        with os.scandir(folder) as listing:
            names = [entry.name for entry in listing if entry.is_dir(follow_symlinks=False)]
    except FileNotFoundError:
        return []
    except (OSError, ValueError):
        return None
    return [folder / name for name in sorted(names)]


def may_be_folder(path: Path) -> bool:
    """Whether a folder is at a path, or may be, behind one that can't be entered."""
    try:
        return stat.S_ISDIR(os.stat(path).st_mode)
    except PermissionError:
        return True
    except (OSError, ValueError):
        return False


def scan_folder(top: Path) -> Scan:
    """Find the size and time of each file in and below a folder. An absent folder has none."""
    files = []
    faults = []
    pending = [""]
    while pending:
        subfolder = pending.pop()
        try:
            with os.scandir(top / subfolder) as listing:
                entries = list(listing)
        except OSError as error:
            is_absent = isinstance(error, FileNotFoundError) and not os.path.islink(top)
            if not is_absent:
                faults.append(_describe_fault(top / subfolder, error))
            continue
        for entry in entries:
            name = subfolder + entry.name
            if entry.is_dir(follow_symlinks=False):
                if name.count("/") < MAX_DEPTH:
                    pending.append(name + "/")
                continue
            try:
                status = entry.stat()
            except OSError as error:
                faults.append(_describe_fault(top / name, error))
                continue
            files.append(FileFacts(name, status.st_size, status.st_mtime))
    return Scan(files, min(faults, default=""))


def _describe_fault(path: Path, error: OSError) -> str:
    return f"{path} can't be read: {describe_error(error)}"
