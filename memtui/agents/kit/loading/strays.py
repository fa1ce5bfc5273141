"""Files that a user could take for an agent's instructions, in places where it never looks.

Each gets a skipped row that says why it isn't sent, and what would work.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memtui.agents.api import AgentInfo, Places
from memtui.agents.kit.loading.guessed_places import find_guessed_places
from memtui.agents.kit.loading.near_names import SHARED_NAME, find_meant_name, list_usual_slips
from memtui.agents.kit.loading.sources import misplaced_files, skipped_sources
from memtui.disk.view import DiskView
from memtui.model import Reason, Source

_OTHER_USER_NAMES = (SHARED_NAME, "instructions.md", "CLAUDE.md")
_USER_RULE_FOLDERS = ("rules", "instructions")
# A subfolder with one of these is a project of its own. In any other, agents.md may be a manual.
_MANIFESTS = frozenset(
    """package.json pyproject.toml requirements.txt go.mod Cargo.toml pom.xml build.gradle
    build.gradle.kts composer.json Gemfile pubspec.yaml""".split()
)


class Strays:
    """Finds the files that are nearly where, or nearly what, one agent looks for."""

    def __init__(self, view: DiskView, info: AgentInfo, places: Places) -> None:
        self._view = view
        self._info = info
        self._places = places
        self._names = list(dict.fromkeys([*places.names, SHARED_NAME, *places.old_names]))

    def find_all(self, rules_folder: Path | None) -> list[Source]:
        """Return rows for those in the start folder, above it and among the user's own files.

        A file may have several rows here, or be one that the agent loads after all.
        """
        view = self._view
        rows = self._find_near_names(view.cwd, scope="project")
        for subfolder in dict.fromkeys(Path(name).parent for name in self._places.names):
            if subfolder.name:
                rows += self._find_near_names(view.cwd / subfolder, scope="project")
        rows += misplaced_files(view, self._places.misplaced, scope="project")
        rows += find_guessed_places(view, self._info, self._places, rules_folder)
        rows += self._find_above_top()
        user_file = self._places.user_file
        if user_file:
            rows += self._find_left_behind(user_file)
            rows += self._find_beside_user_file(user_file)
            rows += self._find_in_home_folder(user_file)
        return [row for row in rows if row.raw.strip()]

    def _skip(self, paths: Iterable[Path], scope: str, reason: Reason) -> list[Source]:
        return skipped_sources(self._view, paths, scope, "main", reason)

    # Names that are nearly right.

    def folders_with_near_names(self, folders: Iterable[tuple[str, list[str]]]) -> Iterator[str]:
        """Pick the subfolders that are projects of their own, and have a nearly right name."""
        slips = list_usual_slips(self._names)
        for folder, file_names in folders:
            if not slips.isdisjoint(file_names) and not _MANIFESTS.isdisjoint(file_names):
                yield folder

    def nested(self, folder: Path) -> list[Source]:
        """Return rows for the nearly right names in a subfolder that is a project of its own."""
        if _MANIFESTS.isdisjoint(path.name for path in self._view.children(folder)):
            return []
        return self._find_near_names(folder, scope="nested")

    def _find_near_names(self, folder: Path, scope: str) -> list[Source]:
        """Return a row for each file of a folder that is nearly called as instructions are."""
        view = self._view
        project_folder = folder if scope == "nested" else view.cwd
        rows = []
        for path in view.children(folder):
            name = find_meant_name(path.name, self._names)
            is_known = path == project_folder / name and name not in self._places.old_names
            if not name or is_known:
                continue
            if name not in self._places.names:
                name = self._places.names[0]
            right_path = project_folder / name
            is_right_name = path.name == right_path.name
            text = f"{self._info.title} doesn't read this name, but it reads {name}"
            reason = Reason("wrong-name", text, right_path=right_path)
            if is_right_name:
                text = f"{self._info.title} doesn't look for it here, but it reads {name}"
                reason = Reason("wrong-place", text, right_path=right_path)
            rows += self._skip([path], scope, reason)
        return rows

    # Folders above the project.

    def _find_above_top(self) -> list[Source]:
        """Return rows for the files above the highest folder that the agent reads."""
        view = self._view
        top = self._places.top
        if not top:
            return []
        limit = "the start folder" if top == view.cwd else view.describe(top)
        if view.exists(top / ".git"):
            limit = "the nearest git root"
        text = f"{self._info.title} reads no folder above {limit}"
        advice = self._places.top_advice or "Start it in that folder, or put the text in this one"
        main_checkout = view.main_checkout(view.repository)

        rows = []
        for folder in top.parents:
            if folder == view.home:
                break
            is_worktrees_own = main_checkout != view.repository and folder == main_checkout
            paths = [folder / name for name in self._places.names if view.is_file(folder / name)]
            if is_worktrees_own or not paths:
                continue
            is_in_a_repository = view.exists(view.find_marked_root(folder, [".git"]) / ".git")
            reason = Reason("above-root", text, minor=not is_in_a_repository, advice=advice)
            rows += self._skip(paths, "parent", reason)
        return rows

    # The user's own files.

    def _find_left_behind(self, user_file: Path) -> list[Source]:
        """Return rows for the files in the usual user folder, if a variable has moved it."""
        view = self._view
        usual_file = self._places.usual_user_file
        if not usual_file or view.real(usual_file.parent) == view.real(user_file.parent):
            return []
        variable = self._places.variable
        value = view.env.get(variable) or view.describe(user_file.parent)
        text = f"{variable} is {value}, so {view.describe(usual_file.parent)} isn't read"
        advice = f"Unset it, or move the file into {view.describe(user_file.parent)}"
        if value.startswith("~") and variable in view.env:
            text += ": a ~ isn't expanded"
            advice = "Unset it, or give it the folder's full path"
        reason = Reason("left-behind", text, advice=advice)

        rows = self._skip([usual_file], "user", reason)
        for name in _USER_RULE_FOLDERS:
            rules = [path for path in view.walk(usual_file.parent / name) if path.suffix == ".md"]
            rows += skipped_sources(view, rules, "user", "rule", reason)
        return rows

    def _find_beside_user_file(self, user_file: Path) -> list[Source]:
        """Return rows for the files in the user's folder that have an old or a wrong name."""
        view = self._view
        names = [user_file.name, *_OTHER_USER_NAMES]
        paths = [user_file.with_name(name) for name in _OTHER_USER_NAMES]
        if not view.exists(user_file):  # The folder is busy, so it is watched only if need be.
            children = view.children(user_file.parent)
            paths = [path for path in children if find_meant_name(path.name, names)]
        text = f"the only file of yours that is read here is {view.describe(user_file)}"
        reason = Reason("wrong-place", text, right_path=user_file)
        return self._skip([path for path in paths if path != user_file], "user", reason)

    def _find_in_home_folder(self, user_file: Path) -> list[Source]:
        """Return rows for the files in the home folder itself. AGENTS.md may be another's."""
        view = self._view
        right_place = view.describe(user_file)
        text = f"the home folder isn't read: your file for every project is {right_place}"
        rows = []
        for name in self._places.names:
            is_own = name in self._info.mains
            reason = Reason("wrong-place", text, minor=not is_own, right_path=user_file)
            rows += self._skip([view.home / name], "user", reason)
        return rows
