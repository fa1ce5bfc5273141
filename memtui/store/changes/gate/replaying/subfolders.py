"""Choose the subfolders from which agents are replayed. Each stands for those that are like it."""

from collections.abc import Container, Iterable
from pathlib import Path

from memtui.agents.kit.loading.sources import folders_between
from memtui.store.project import Project

_MAX_CONCERNED_FOLDERS = 3
_MAX_KINDS_OF_FOLDER = 3

# For each folder with memory files, the names of its children that are such files or hold them.
_MemoryNames = dict[Path, frozenset[str]]


def choose_subfolders(project: Project, concerned: Iterable[Path] = ()) -> list[Path]:
    """Choose a few subfolders to start agents in.

    Some hold the `concerned` paths, some have different kinds of memory files, and one has none.
    """
    memory_folders = _find_memory_folders(project)
    chosen = _folders_holding(project, concerned, memory_folders)[:_MAX_CONCERNED_FOLDERS]
    chosen += _one_folder_of_each_kind(memory_folders)[:_MAX_KINDS_OF_FOLDER]
    if all(folder in memory_folders for folder in chosen):
        chosen.append(_find_folder_without_memory(project, memory_folders))
    return [folder for folder in dict.fromkeys(chosen) if folder != project.view.cwd]


def _folders_holding(
    project: Project, paths: Iterable[Path], memory_folders: Container[Path]
) -> list[Path]:
    """Pick a subfolder above each path: the nearest that has memory files, or else the highest."""
    chosen = []
    for path in paths:
        nearest_first = folders_between(path, project.view.cwd)
        candidates = [folder for folder in nearest_first if _may_start_in(project, folder)]
        with_memory = [folder for folder in candidates if folder in memory_folders]
        if with_memory:
            chosen.append(with_memory[0])
        elif candidates:
            chosen.append(candidates[-1])
    return list(dict.fromkeys(chosen))


def _one_folder_of_each_kind(memory_folders: _MemoryNames) -> list[Path]:
    """Return the highest folder with each different set of memory files."""
    highest_first = sorted(memory_folders, key=lambda folder: (len(folder.parts), folder))
    folder_by_names: dict[frozenset[str], Path] = {}
    for folder in highest_first:
        folder_by_names.setdefault(memory_folders[folder], folder)
    return list(folder_by_names.values())


def _find_folder_without_memory(project: Project, memory_folders: Container[Path]) -> Path:
    """Find the first top-level folder with no memory files, or else return the project's own."""
    cwd = project.view.cwd
    if not project.files:
        return cwd
    for name in sorted(project.files.folders):
        if not name or "/" in name:
            continue
        folder = cwd / name
        if folder not in memory_folders and _may_start_in(project, folder):
            return folder
    return cwd


def _find_memory_folders(project: Project) -> _MemoryNames:
    """Find each subfolder that has memory files for an agent in use.

    It comes with the first name on the way to each of those files, such as `AGENTS.md` or
    the agent's own folder. Imported files don't count.
    """
    names_by_folder: _MemoryNames = {}
    for agent in project.chosen_and_in_use:
        analysis = project.analysis_of(agent)
        for folder in analysis.nested_folders:
            if not _may_start_in(project, folder):
                continue
            paths = [row.path for row in analysis.nested(folder) if not row.importer]
            names = {path.relative_to(folder).parts[0] for path in paths}
            if names:
                names_by_folder[folder] = names_by_folder.get(folder, frozenset()) | names
    return names_by_folder


def _may_start_in(project: Project, folder: Path) -> bool:
    """Whether someone might start an agent in a subfolder: it exists, and isn't hidden.

    Nobody starts one in a hidden folder, such as the agent's own.
    """
    project_depth = len(project.view.cwd.parts)
    is_hidden = any(name.startswith(".") for name in folder.parts[project_depth:])
    return not is_hidden and project.view.kind(folder) == "folder"
