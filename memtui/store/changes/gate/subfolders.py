"""Choose the subfolders from which agents are replayed. Each stands for those that are like it."""

from collections.abc import Container, Iterable
from pathlib import Path

from memtui.agents.kit.loading.sources import folders_between
from memtui.store.project import Project

MAX_OF_A_SORT = 3


def subfolders(project: Project, concerned: Iterable[Path] = ()) -> list[Path]:
    """Some with memory files of their own, some that hold the given paths, and a plain one."""
    cwd = project.view.cwd
    with_own_files = _with_own_files(project)
    chosen = _holding(project, concerned, with_own_files)[:MAX_OF_A_SORT]
    chosen += _one_of_each_kind(with_own_files)[:MAX_OF_A_SORT]
    if all(folder in with_own_files for folder in chosen):
        chosen.append(_first_plain(project, with_own_files))
    return [folder for folder in dict.fromkeys(chosen) if folder != cwd]


def _holding(
    project: Project, paths: Iterable[Path], with_own_files: Container[Path]
) -> list[Path]:
    """For each path, the first folder on the way that has memory files, or else its own."""
    found = []
    for path in paths:
        folders = [f for f in folders_between(path, project.view.cwd) if _may_start_in(project, f)]
        own = [folder for folder in folders if folder in with_own_files]
        found += own[:1] or folders[-1:]
    return list(dict.fromkeys(found))


def _one_of_each_kind(with_own_files: dict[Path, frozenset[str]]) -> list[Path]:
    """The highest folder with each set of memory files."""
    found: dict[frozenset[str], Path] = {}
    for folder in sorted(with_own_files, key=lambda folder: (len(folder.parts), folder)):
        found.setdefault(with_own_files[folder], folder)
    return list(found.values())


def _first_plain(project: Project, with_own_files: Container[Path]) -> Path:
    """A folder at the top without memory files. The project's own, if there is none."""
    cwd = project.view.cwd
    if not project.files:
        return cwd
    for name in sorted(project.files.folders):
        if not name or "/" in name:
            continue
        if cwd / name not in with_own_files and _may_start_in(project, cwd / name):
            return cwd / name
    return cwd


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
