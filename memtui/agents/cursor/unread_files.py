"""Files that a user might take for rules, in places where Cursor never looks."""

from pathlib import Path

from memtui.agents.cursor import FOLDER, LEGACY, MAINS, RULES
from memtui.agents.cursor.rules import ENDING
from memtui.agents.kit.loading.sources import misnamed_files, misplaced_files, skipped_sources
from memtui.agents.kit.rules.rule_notes import is_meant_as_rule
from memtui.disk.view import DiskView
from memtui.model import Reason, Source


def find_unread_files(view: DiskView) -> list[Source]:
    """Return a skipped row for each file that would load, but for its name or its place."""
    cwd = view.cwd
    rows = misnamed_files(view, cwd, (*MAINS, FOLDER), scope="project")
    rows += misnamed_files(view, cwd / FOLDER, ("rules",), scope="project")
    rows += misplaced_files(view, _find_right_places(view), scope="project")

    text = f"{RULES} must be a folder of rules, and this is a file"
    reason = Reason("wrong-name", text, right_path=cwd / LEGACY)
    rows += skipped_sources(view, [cwd / RULES], "project", "main", reason)
    return rows + _find_users_rules(view)


def _find_right_places(view: DiskView) -> dict[Path, Path]:
    """Map each rule that lies beside the rules folder, or in a misnamed one, to its place."""
    cwd = view.cwd
    paths = []
    for path in view.children(cwd / FOLDER):
        if path.suffix == ENDING or path.name == "rules.md":
            paths.append(path)
    for folder in (cwd / FOLDER / "rule", cwd / LEGACY):
        paths += filter(is_meant_as_rule, view.walk(folder))
    right_places = {path: cwd / RULES / (path.stem + ENDING) for path in paths}
    right_places[cwd / FOLDER / LEGACY] = view.repository / LEGACY
    return right_places


def _find_users_rules(view: DiskView) -> list[Source]:
    """Return rows for the rules in the home folder that a user may take to hold everywhere."""
    advice = "For every project, paste its text into the user rules in Cursor's settings"
    text = f"{LEGACY} is read only in a project"
    reason = Reason("wrong-place", text, advice=advice)
    rows = skipped_sources(view, [view.home / LEGACY], "user", "main", reason)
    if view.cwd.is_relative_to(view.home):
        return rows
    text = f"~/{RULES} counts only for projects under the home folder"
    rules = [path for path in view.walk(view.home / RULES) if path.suffix == ENDING]
    return rows + skipped_sources(view, rules, "user", "rule", reason._replace(text=text))
