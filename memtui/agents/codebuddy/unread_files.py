"""Files that a user might expect to count, in places where CodeBuddy never looks."""

from pathlib import Path

from memtui.agents.codebuddy import FOLDER, LOCAL_NAMES, MAIN, MAIN_NAMES, SHARED_NAMES
from memtui.agents.codebuddy.rules import ENDINGS
from memtui.agents.kit.loading.sources import misnamed_files, misplaced_files, skipped_sources
from memtui.disk.view import DiskView
from memtui.model import Reason, Source


def find_unread_files(view: DiskView, user_folder: Path) -> list[Source]:
    """Return a skipped row for each file that looks as if it would load at start-up."""
    return [
        *_find_misnamed(view, user_folder),
        *_find_misplaced(view, user_folder),
        *_find_ide_memory(view),
        *_find_in_parent_folders(view, user_folder),
    ]


def find_unread_nested_files(view: DiskView, folder: Path) -> list[Source]:
    """Return a skipped row for each file of a subfolder that would count in the start folder."""
    paths = [folder / name for name in SHARED_NAMES + LOCAL_NAMES]
    paths += [folder / FOLDER / name for name in MAIN_NAMES + SHARED_NAMES]
    paths += _list_rule_files(view, folder)
    reason = Reason("nested-not-read", "below the start folder, only CODEBUDDY.md is read")
    return skipped_sources(view, paths, scope="nested", kind="main", reason=reason)


def _find_misnamed(view: DiskView, user_folder: Path) -> list[Source]:
    """Return rows for the files and folders whose names are in the wrong letter case."""
    project_names = (*MAIN_NAMES, *SHARED_NAMES)
    rows = misnamed_files(view, user_folder, (*MAIN_NAMES, "rules"), scope="user")
    rows += misnamed_files(view, view.cwd, (*project_names, *LOCAL_NAMES, FOLDER), scope="project")
    rows += misnamed_files(view, view.cwd / FOLDER, (*project_names, "rules"), scope="project")
    return rows


def _find_misplaced(view: DiskView, user_folder: Path) -> list[Source]:
    """Return rows for a user's AGENTS.md, a local file in `.codebuddy/`, and rules in `rule/`."""
    right_places = {user_folder / name: user_folder / MAIN for name in SHARED_NAMES}
    rows = misplaced_files(view, right_places, scope="user")

    project_folder = view.cwd / FOLDER
    right_places = {project_folder / name: view.cwd / name for name in LOCAL_NAMES}
    rows += misplaced_files(view, right_places, scope="local")

    misspelt_folder = project_folder / "rule"
    right_places = {}
    for path in view.walk(misspelt_folder):
        right_places[path] = project_folder / "rules" / path.relative_to(misspelt_folder)
    rows += misplaced_files(view, right_places, scope="project")
    return rows


def _find_ide_memory(view: DiskView) -> list[Source]:
    """Return rows for the notes that the CodeBuddy IDE keeps in the project."""
    paths = view.children(view.cwd / FOLDER / "memory")
    notes = [path for path in paths if path.suffix == ".md"]
    reason = Reason("ide-memory", "this is the IDE's memory, which the CLI never sends")
    return skipped_sources(view, notes, scope="project", kind="record", reason=reason)


def _find_in_parent_folders(view: DiskView, user_folder: Path) -> list[Source]:
    """Return rows for the rules and local files of the folders above the start folder."""
    rule_reason = Reason("parent-rules", "only the start folder's rules load, never a parent's")
    local_reason = Reason(
        "parent-local",
        "only the start folder's local file loads",
        manual="local files load from parent folders too",
    )
    rows = []
    for parent in reversed(view.cwd.parents):
        holds_user_rules = parent / FOLDER in (user_folder, view.home / FOLDER)
        if not holds_user_rules:
            rule_files = _list_rule_files(view, parent)
            rows += skipped_sources(
                view, rule_files, scope="project", kind="rule", reason=rule_reason
            )
        local_files = [parent / name for name in LOCAL_NAMES]
        rows += skipped_sources(view, local_files, scope="local", kind="main", reason=local_reason)
    return rows


def _list_rule_files(view: DiskView, folder: Path) -> list[Path]:
    """Return the files that would be rules if the agent were started in this folder."""
    paths = view.walk(folder / FOLDER / "rules")
    return [path for path in paths if path.name.endswith(ENDINGS)]
