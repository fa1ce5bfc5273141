"""Choose the subfolders from which agents are replayed. Each stands for those that are like it."""

from collections.abc import Iterable
from pathlib import Path

from memtui.agents.kit.sources import folders_between
from memtui.store.project import Project

MAX_OF_A_SORT = 3


def subfolders(project: Project, concerned: Iterable[Path] = ()) -> list[Path]:
    """Some with memory files of their own, some that hold the given paths, and a plain one."""
    cwd = project.view.cwd
    with_own_files = _with_own_files(project)
    holding = []
    for path in concerned:
        folders = [f for f in folders_between(path, cwd) if _may_start_in(project, f)]
        own = [folder for folder in folders if folder in with_own_files]
        holding += own[:1] or folders[-1:]
    chosen = list(dict.fromkeys(holding))[:MAX_OF_A_SORT]

    one_of_each: dict[frozenset[str], Path] = {}
    for folder in sorted(with_own_files, key=lambda folder: (len(folder.parts), folder)):
        one_of_each.setdefault(with_own_files[folder], folder)
    chosen += list(one_of_each.values())[:MAX_OF_A_SORT]

    if project.files and all(folder in with_own_files for folder in chosen):
        top = (cwd / name for name in sorted(project.files.folders) if name and "/" not in name)
        plain = (f for f in top if f not in with_own_files and _may_start_in(project, f))
        chosen.append(next(plain, cwd))
    return [folder for folder in dict.fromkeys(chosen) if folder != cwd]


def _with_own_files(project: Project) -> dict[Path, frozenset[str]]:
    """Each folder that has memory files, with the first name on the way to each of them."""
    found: dict[Path, frozenset[str]] = {}
    for name in project.together:
        analysis = project.analysis_of(name)
        for folder in analysis.nested_folders:
            if not _may_start_in(project, folder):
                continue
            paths = (row.path for row in analysis.nested(folder) if not row.importer)
            names = {path.relative_to(folder).parts[0] for path in paths}
            if names:
                found[folder] = found.get(folder, frozenset()) | names
    return found


def _may_start_in(project: Project, folder: Path) -> bool:
    """Nobody starts an agent in a hidden folder, such as the agent's own."""
    names = folder.parts[len(project.view.cwd.parts) :]
    is_hidden = any(name.startswith(".") for name in names)
    return not is_hidden and project.view.kind(folder) == "folder"
