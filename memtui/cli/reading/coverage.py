"""`memtui coverage`. A folder is named by its path from the start folder, which itself is ""."""

from pathlib import Path

from memtui.cli.output import Json, print_json, print_lines
from memtui.model import Refused
from memtui.report import BLANK, Line, align_left_and_right, make_line
from memtui.report.coverage import coverage_headline, list_folder_rules, summarize_rules
from memtui.store.file_list import list_project
from memtui.store.project import Project
from memtui.store.queries.coverage import Coverage, Folder
from memtui.text.words import did_you_mean

_ROW_WIDTH = 78


def print_coverage(project: Project, typed_folder: str | None, *, as_json: bool) -> None:
    """Print which rules cover a folder and those below it. The default is the whole project."""
    files = list_project(project.environment)
    analysis = project.replace(files=files).analysis
    cwd = project.view.cwd
    path = project.view.path(typed_folder or ".")
    top = "/".join(path.parts[len(cwd.parts) :])
    if not path.is_relative_to(cwd) or top not in files.folders:
        hint = did_you_mean(top, sorted(files.folders))
        raise Refused(f"the project has no folder {typed_folder} with files in it.{hint}")

    coverage = Coverage(analysis, files)
    folders = _folders_within(coverage, top)
    if as_json:
        rows = [_folder_json(coverage, cwd / name, folder) for name, folder in folders.items()]
        print_json(project.agent_name, folders=rows)
        return

    lines = [coverage_headline(top, folders[top])]
    subfolders = _list_subfolders(coverage, folders, top)
    if subfolders:
        lines += [BLANK, *subfolders]
    rules = list_folder_rules(analysis, coverage, top, _ROW_WIDTH)
    if rules:
        lines += [BLANK, make_line("Rules", "head"), *rules]
    print_lines(lines)


def _folders_within(coverage: Coverage, top: str) -> dict[str, Folder]:
    """Return the folder `top` and all the folders below it, by their names."""
    if not top:
        return coverage.folders
    folders = {}
    for name, folder in coverage.folders.items():
        if name == top or name.startswith(f"{top}/"):
            folders[name] = folder
    return folders


def _folder_json(coverage: Coverage, path: Path, folder: Folder) -> Json:
    """Return a folder's counts of files as JSON, with the path of each of its rules once."""
    rule_paths = dict.fromkeys(rule.path for rule in coverage.rules_of(folder))
    return {
        "path": path,
        "files": folder.files,
        "uncovered": folder.uncovered,
        "rules": list(rule_paths),
    }


def _list_subfolders(coverage: Coverage, folders: dict[str, Folder], top: str) -> list[Line]:
    """Return a row for each folder right under `top`, and for deeper ones that tell more."""
    names = sorted(folders.keys() - {top}, key=lambda name: name.split("/"))
    lines = []
    for name in names:
        folder = folders[name]
        parent_name = name.rpartition("/")[0]
        if parent_name == top or _tells_more_than_parent(folder, folders[parent_name]):
            name_from_top = name.removeprefix(top).lstrip("/")
            left: Line = [(f"{name_from_top}/", ""), (f"  {folder.files:,}", "dim")]
            lines.append(align_left_and_right(left, summarize_rules(coverage, folder), _ROW_WIDTH))
    return lines


def _tells_more_than_parent(folder: Folder, parent: Folder) -> bool:
    """Whether a folder has other rules than its parent, or rules cover the parent only in part."""
    is_parent_partly_covered = 0 < parent.uncovered < parent.files
    return folder.rules != parent.rules or is_parent_partly_covered
