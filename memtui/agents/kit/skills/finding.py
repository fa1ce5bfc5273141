"""Search a skills folder as an agent does, and say why it passes over what looks like a skill."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.loading.sources import read_source
from memtui.agents.skill_format import SKILL_FILE
from memtui.disk.view import MAX_DEPTH, DiskView
from memtui.formats.frontmatter.written import find_written
from memtui.model import Reason, Source, State
from memtui.text.words import plural

MAX_NAMES = 20_000  # Of files and folders, in one skills folder.
OFFERED = Reason("offered", "it is listed at every start")

_DEPTH_SEARCHED_ANYWAY = 3  # For skills that lie deeper than the agent looks.
_MEANT_AS_SKILL_FILE = r"(?i)skills?(\.(md|mdx|mdc|markdown|txt))*"
_ABOUT_THE_FOLDER = r"_.*|\..*|(?i:readme|index|template).*|[A-Z\d_-]+\.md"


class Layout(NamedTuple):
    """Where in a skills folder an agent finds a `SKILL.md`. One right inside it has depth 0."""

    min_depth: int = 0
    max_depth: int = MAX_DEPTH
    looks_inside_skills: bool = True
    skips_hidden: bool = True
    skipped_names: tuple[str, ...] = ()
    follows_loops: bool = False  # It goes round a link to a parent, until it is too deep.


class _Place(NamedTuple):
    """A folder that is yet to be searched."""

    path: Path
    depth: int = 0
    outer_skill: Path | None = None  # The nearest SKILL.md above it.
    real_parents: tuple[Path, ...] = ()


def find_skills(view: DiskView, top: Path, scope: str, layout: Layout) -> list[Source]:
    """Return a row for each skill in a folder, the shallowest first. Their text isn't parsed yet.

    What the agent wouldn't find is skipped, with the cause.
    """
    if view.kind(top) == "absent":
        return []
    return list(_Search(view, top, scope, layout).run())


def read_skill_file(view: DiskView, path: Path, scope: str, name: str) -> Source:
    """Return a row for a skill's file, with no entry in the list yet. It may be unreadable."""
    row = read_source(view, path, scope, kind="skill")
    if row.state is State.SKIPPED:
        return row._replace(name=name)
    return row._replace(name=name, reason=OFFERED, text="", kept=())


def find_commands(view: DiskView, top: Path, scope: str, nests: bool) -> list[Source]:
    """Return a row for each Markdown file in a folder of commands, which are listed as skills.

    With `nests`, `git/push.md` counts too, as `git:push`, and a `SKILL.md` stands for its folder.
    """
    paths = list(view.walk(top)) if nests else view.children(top)
    skill_folders = {path.parent for path in paths if nests and path.name == SKILL_FILE}
    rows = []
    for path in paths:
        named_path = path.with_suffix("")
        if path.parent in skill_folders:
            if path.name != SKILL_FILE:
                continue
            named_path = path.parent
        if path.suffix == ".md":
            name = ":".join(named_path.relative_to(top).parts)
            rows.append(read_skill_file(view, path, scope, name)._replace(type="command"))
    return rows


class _Search:
    """One search of a skills folder. It goes level by level, so a huge skill hides no other."""

    def __init__(self, view: DiskView, top: Path, scope: str, layout: Layout) -> None:
        self._view = view
        self._top = top
        self._scope = scope
        self._layout = layout
        self._pending = deque([_Place(top)])

    def run(self) -> Iterator[Source]:
        """Yield the rows, and one of unknown state for each folder that was too big to search."""
        if self._view.kind(self._top) == "broken":
            yield self._read(self._top)
        names_left = MAX_NAMES
        too_big: dict[Path, Source] = {}
        while self._pending:
            place = self._pending.popleft()
            children = self._view.children(place.path)
            yield from self._find_own_skill(place, children)
            if len(children) <= names_left:
                names_left -= len(children)
                yield from self._look_below(place, children)
            else:
                folder = self._outermost_folder(place)
                too_big[folder] = self._too_big_row(folder)
        yield from too_big.values()

    def _outermost_folder(self, place: _Place) -> Path:
        """Return the folder right inside the skills folder that a place is in, or else the top."""
        return self._top.joinpath(*place.path.relative_to(self._top).parts[:1])

    def _too_big_row(self, folder: Path) -> Source:
        row = Source(folder, self._scope, "skill", State.UNKNOWN, OFFERED, name=f"{folder.name}/")
        return row.as_unknown(f"memtui looks at only {MAX_NAMES:,} names for further skills")

    def _read(self, path: Path) -> Source:
        name = path.parent.name if path.name == SKILL_FILE else path.name
        return read_skill_file(self._view, path, self._scope, name)

    def _find_own_skill(self, place: _Place, children: list[Path]) -> Iterator[Source]:
        """Yield the row for a folder's SKILL.md, or else for files that were meant as one."""
        path = place.path / SKILL_FILE
        if self._view.listing_error(place.path):
            yield self._read(place.path)
        elif self._view.exists(path):
            row = self._read(path)
            reason = self._why_not_found(place)
            yield row.skipped(reason._replace(path=path)) if reason else row
        elif 0 < place.depth <= self._layout.max_depth and not self._is_inside_skill(place):
            yield from self._find_misnamed(place.path, children)
        if place.depth == 0:
            yield from self._find_loose(children)

    def _is_inside_skill(self, place: _Place) -> bool:
        return place.outer_skill is not None and place.outer_skill.parent != self._top

    def _why_not_found(self, place: _Place) -> Reason | None:
        """Return why the agent doesn't find the SKILL.md of a place, or None if it does."""
        layout = self._layout
        name = place.path.name
        if self._is_passed_over(place):
            text = f"the agent passes over a folder called {name}"
            advice = "Rename the folder"
            return Reason("skill-folder", text, minor=name.startswith("."), advice=advice)
        if place.depth < layout.min_depth:
            return Reason("skill-depth", f"{SKILL_FILE} needs a folder of its own")

        # One inside another skill is most likely a part of that one, such as a template.
        is_part = self._is_inside_skill(place)
        if place.depth > layout.max_depth:
            text = f"the agent looks only {plural(layout.max_depth, 'folder')} deep"
            right_path = None if is_part else self._top / name / SKILL_FILE
            return Reason("skill-depth", text, minor=is_part, right_path=right_path)
        if place.outer_skill and not layout.looks_inside_skills:
            outer = place.outer_skill.relative_to(self._top.parent).as_posix()
            text = f"{outer} stands above it, and the agent looks below no {SKILL_FILE}"
            has_frontmatter = find_written(self._view.read(place.outer_skill).text, "description")
            advice = f"Rename or move {outer}"
            return Reason(
                "skill-depth", text, minor=is_part and bool(has_frontmatter), advice=advice
            )
        return None

    def _is_passed_over(self, place: _Place) -> bool:
        name = place.path.name
        is_hidden = self._layout.skips_hidden and name.startswith(".")
        return place.depth > 0 and (is_hidden or name in self._layout.skipped_names)

    def _find_misnamed(self, folder: Path, children: list[Path]) -> Iterator[Source]:
        """Yield a row for the file that was meant as a folder's SKILL.md, if there is one."""
        for path in children:
            if self._is_meant_as_skill(path):
                text = f"only a file called {SKILL_FILE} is read, and this is {path.name}"
                reason = Reason("skill-file-name", text, path, right_path=folder / SKILL_FILE)
                yield self._read(path)._replace(name=folder.name).skipped(reason)
                return

    def _is_meant_as_skill(self, path: Path) -> bool:
        """Whether a file is called nearly SKILL.md, or is its folder's main one and described."""
        if re.fullmatch(_MEANT_AS_SKILL_FILE, path.name):
            return self._view.is_file(path)
        main_names = ("readme.md", "index.md", f"{path.parent.name}.md".lower())
        return path.name.lower() in main_names and self._is_described(path)

    def _is_described(self, path: Path) -> bool:
        return find_written(self._view.read(path).text, "description") is not None

    def _find_loose(self, children: list[Path]) -> Iterator[Source]:
        """Yield a row for each Markdown file that lies right inside the skills folder."""
        for path in children:
            if path.suffix != ".md" or re.fullmatch(_ABOUT_THE_FOLDER, path.name):
                continue
            if not self._view.is_file(path):
                continue
            text = f"a loose file is no skill, since each needs a folder with a {SKILL_FILE}"
            name = path.stem.removesuffix(".skill")
            reason = Reason("skill-file-name", text, path, right_path=self._top / name / SKILL_FILE)
            if not self._is_described(path):  # It may be a mere note, and would need a description.
                reason = reason._replace(minor=True, right_path=None)
            yield self._read(path)._replace(name=name).skipped(reason)

    def _look_below(self, place: _Place, children: list[Path]) -> Iterator[Source]:
        """Queue a place's subfolders, and yield a row for each link that is broken or loops."""
        own_skill = place.path / SKILL_FILE
        outer_skill = own_skill if self._view.exists(own_skill) else place.outer_skill
        real_parents = (*place.real_parents, self._view.real(place.path))
        for path in children:
            below = _Place(path, place.depth + 1, outer_skill, real_parents)
            if not self._is_worth_searching(place, below):
                continue
            kind = self._view.kind(path)
            could_be_a_skill = not self._is_inside_skill(below) and path != own_skill
            if kind == "folder" and not self._is_loop(below):
                self._pending.append(below)
            elif kind == "folder" and could_be_a_skill:
                reason = Reason("duplicate", "it is a link to a folder above it", path)
                yield self._read(path).skipped(reason)
            elif kind == "broken" and could_be_a_skill:
                yield self._read(path)

    def _is_loop(self, place: _Place) -> bool:
        if self._layout.follows_loops:
            return False
        return self._view.real(place.path) in place.real_parents

    def _is_worth_searching(self, parent: _Place, place: _Place) -> bool:
        """Whether the agent looks in a place, or it is near enough for a user to expect that."""
        layout = self._layout
        if self._is_passed_over(parent):
            return False
        if layout.looks_inside_skills and place.depth <= layout.max_depth:
            return True
        if place.outer_skill and self._is_inside_skill(place):
            return place.outer_skill.parent == parent.path
        return place.depth <= max(layout.max_depth + 1, _DEPTH_SEARCHED_ANYWAY)
