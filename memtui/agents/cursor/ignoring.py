"""What `.cursorignore` keeps Cursor from reading, and which folders git keeps it out of."""

from pathlib import Path

from memtui.agents.kit.loading.ignore_files import IgnoreFile, IgnoringLine, find_ignoring_line
from memtui.disk.view import DiskView
from memtui.model import Reason

# The search for nested files passes over these, in any letter case.
_SKIPPED_FOLDERS = frozenset(
    """node_modules .git .turbo .next .cache .pnpm .yarn dist build out target .vscode .idea venv
    __pycache__ logs tmp temp""".split()
)


def find_cursorignore_line(view: DiskView, path: Path) -> IgnoringLine | None:
    """Return the line that names a path, in a `.cursorignore` of any folder above it."""
    files = [IgnoreFile(folder / ".cursorignore", folder) for folder in path.parents]
    return find_ignoring_line(view, files, path)


def find_why_blocked(view: DiskView, path: Path) -> Reason | None:
    """Return the reason for a path that a `.cursorignore` blocks, or None if none does."""
    line = find_cursorignore_line(view, path)
    if not line:
        return None
    text = f"{view.describe(line.file)} has {line.pattern}, so Cursor can't read it"
    reason = Reason("denied", text, line.file, line.number, advice="To allow it, remove that line")
    if view.cwd not in line.file.parents:
        return reason._replace(manual="a parent's .cursorignore counts only if a setting is on")
    return reason


def find_why_not_entered(view: DiskView, folder: Path, top: Path) -> Reason | None:
    """Return the reason for a folder that git ignores, as the search from `top` sees it."""
    repository = view.repository
    if folder == top or not view.exists(repository / ".git"):
        return None
    above = [parent for parent in folder.parents if parent.is_relative_to(repository)]
    files = [IgnoreFile(parent / ".gitignore", parent) for parent in above]
    files.append(IgnoreFile(repository / ".git" / "info" / "exclude", repository))
    line = find_ignoring_line(view, files, folder, below=top)
    if not line:
        return None
    text = f"Cursor enters no folder that git ignores, and {line.file.name} has {line.pattern}"
    advice = "Move it up, or have git ignore the files instead of their folder"
    return Reason("folder-skipped", text, advice=advice)


def find_why_not_searched(view: DiskView, folder: Path) -> Reason | None:
    """Return why Cursor doesn't look for files in a folder below the start folder, if so."""
    if view.home == view.cwd:
        text = "started in the home folder, Cursor looks in no subfolder"
        return Reason("below-start", text)
    if not view.exists(view.repository / ".git"):
        text = "Cursor looks in subfolders only in a git repository"
        return Reason("folder-skipped", text, advice="Run `git init`, or open that folder")
    for name in folder.relative_to(view.cwd).parts:
        if name.lower() in _SKIPPED_FOLDERS:
            text = f"Cursor never looks in a folder called {name}"
            advice = f"Put its text in a rule whose `globs` has {view.describe(folder)}/**"
            return Reason("folder-skipped", text, advice=advice)
    return find_why_not_entered(view, folder, top=view.cwd)
