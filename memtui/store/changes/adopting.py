"""Bring another project's memory into this one."""

import os
import re
from pathlib import Path

from memtui.agents.api import Index
from memtui.agents.kit.memory.joining import join_indexes
from memtui.disk.view import DiskView, normalize_path
from memtui.model import Refused, Source
from memtui.store.changes.intent import Carry, Intent, import_syntaxes
from memtui.store.changes.references import Place, Reference, find_references, repoint_references
from memtui.store.project import Project
from memtui.store.queries.projects import StoredProject, find_project, project_folders_of
from memtui.text.encoding import decode
from memtui.text.splice import normalize_line_ends
from memtui.text.words import plural

_MAX_LINKS_FOLLOWED = 50


def adopt(project: Project, folder: str) -> Intent:
    """Move a project's memory into this one, or copy it if that project still has a use for it.

    `folder` names that project in any way that `find_project` takes.
    """
    return _Adoption(project, find_project(project, folder)).make()


class _Adoption:
    """One adoption: first each file gets its new place, and then the indexes are joined."""

    def __init__(self, project: Project, stored: StoredProject) -> None:
        if stored.is_current:
            raise Refused(f"{stored.folder.path} is this project's own memory")
        if stored.fault and not stored.size:
            raise Refused(stored.fault)
        self._view = project.view
        self._stored = stored
        self._intent = Intent(project)
        self._batch = self._intent.batch
        self._ours = project.analysis.indexes[0]
        self._theirs = project_folders_of(project).open(project.view, stored.folder).indexes[0]
        self._is_move = self._can_move()
        self._our_real_paths = {self._view.real(path) for path in self._view.walk(self._ours.path)}
        self._our_paths: dict[bytes, Path] = {}  # By what `_comparable` gives for each.
        self._our_names: set[str] = set()  # In lower case, as some disks ignore the case.
        self._taken: set[str] = set()  # Likewise: ours, theirs, and those that are given out.
        self._unplaced: dict[Path, None] = {}  # In order.
        self._new_paths: dict[Path, Path] = {}  # By the old path. A repeat's is that of its twin.
        self._arrived: list[Path] = []  # The old paths of the files that are no repeats.

    def _can_move(self) -> bool:
        """Whether no other project can be using the memory, as one might through a link."""
        if self._stored.is_linked:
            return False
        is_own_older_folder = self._stored.folder.path.name == self._ours.path.parent.name
        return is_own_older_folder or not self._stored.exists

    def make(self) -> Intent:
        intent = self._intent
        intent.follows_references = False  # The gate can't follow a copy, so all is done here.
        self._place_files()
        for old_path in self._arrived:
            self._repoint_links(old_path)
        self._bring_index()
        self._list_unlisted()
        intent.allow_sending_change(self._ours.index.path)
        self._add_notes()
        self._warn_of_old_names()
        name = self._view.describe(self._stored.path or self._stored.folder.path)
        return intent.finish(f"Adopt the memory of {name}")

    # The files.

    def _place_files(self) -> None:
        """Give each of their files a free place among ours, unless we have its text already."""
        for path in _list_files(self._view, self._ours):
            self._our_names.add(_name_in(self._ours, path).casefold())
            file = self._view.read(path)
            if not file.error:
                self._our_paths[_comparable(path, file.data)] = path
        self._taken.update(self._our_names)
        for path in _list_files(self._view, self._theirs):
            if self._is_readable(path):
                self._unplaced[path] = None
                self._taken.add(_name_in(self._theirs, path).casefold())
        while self._unplaced:
            self._place(next(iter(self._unplaced)), links_left=_MAX_LINKS_FOLLOWED)

    def _place(self, path: Path, links_left: int) -> None:
        """Place a file, after those that it links to: its links are a part of what it says."""
        del self._unplaced[path]
        name = _name_in(self._theirs, path)
        data = self._view.read(path).data
        if path.suffix == ".md":
            text = self._intent.old_text(path)
            for reference in self._find_links(text, path):
                linked = self._as_theirs(reference)
                if links_left and linked in self._unplaced:
                    self._place(linked, links_left - 1)
            new_text = self._with_links_repointed(text, path, self._ours.path / name)
            data = new_text.encode("utf-8", "surrogateescape")

        twin = self._our_paths.get(_comparable(path, data))
        if twin:
            self._new_paths[path] = twin
            self._drop(path)
            return
        if name.casefold() in self._our_names or self._view.exists(self._ours.path / name):
            name = self._choose_free_name(name)
        self._bring(path, self._ours.path / name)
        self._arrived.append(path)

    def _is_readable(self, path: Path) -> bool:
        """Whether all of a file can be read. If not, it is left where it is, with a warning."""
        try:
            self._batch.data(path)
        except Refused as error:
            self._intent.warnings.append(f"{error}, so it is left where it is")
            return False
        return True

    def _choose_free_name(self, name: str) -> str:
        """Number a name that is taken, as in `a-2.md`, and take that one."""
        stem, ending = os.path.splitext(name)
        number = 2
        while f"{stem}-{number}{ending}".casefold() in self._taken:
            number += 1
        free_name = f"{stem}-{number}{ending}"
        self._taken.add(free_name.casefold())
        self._batch.note(
            f"Both projects have a different {name}, so the adopted one is {free_name}"
        )
        return free_name

    def _is_theirs_alone(self, path: Path) -> bool:
        """Whether a file may leave its place. It mayn't if a link makes it ours or others' too."""
        location = self._view.location(path)
        if not self._is_move or location in self._our_real_paths:
            return False
        return location.is_relative_to(self._view.real(self._theirs.path))

    def _bring(self, path: Path, new_path: Path) -> None:
        """Move or copy a file. Of a link, the text is brought, as its target may move too."""
        self._new_paths[path] = new_path
        if self._is_theirs_alone(path) and not self._view.is_link(path):
            self._batch.move(path, new_path)
            return
        self._batch.put(new_path, self._view.blob(self._view.real(path)))
        if self._is_theirs_alone(path):
            self._batch.delete(path)

    def _drop(self, path: Path) -> None:
        """Delete a file of theirs whose text we have, unless the memory is only copied."""
        if self._is_theirs_alone(path):
            self._intent.allow_copy_deletion(self._intent.old_text(path))
            self._batch.delete(path)

    # The links.

    def _repoint_links(self, old_path: Path) -> None:
        """Bring up to date the links of a file that has arrived."""
        if old_path.suffix != ".md":
            return
        new_path = self._new_paths[old_path]
        text = self._batch.text(new_path)
        new_text = self._with_links_repointed(text, old_path, new_path)
        if new_text != text:
            self._allow_respelling(text, new_text)
            self._batch.write(new_path, new_text)

    def _allow_respelling(self, text: str, new_text: str) -> None:
        """Allow each line whose links are written anew to go in its old spelling."""
        for line, new_line in zip(text.split("\n"), new_text.split("\n"), strict=True):
            if line != new_line:
                self._intent.allow_copy_deletion(line)

    def _find_links(self, text: str, path: Path) -> list[Reference]:
        return find_references(self._view, text, path, import_syntaxes(self._intent.project))

    def _with_links_repointed(self, text: str, old_path: Path, new_path: Path) -> str:
        """Return a file's text with its links leading to the same memories from its new place."""
        places = {}
        wrong = []
        for reference in self._find_links(text, old_path):
            target = self._new_place_of(reference)
            if _needs_repointing(reference, target, new_path.parent):
                places[Place(reference.file)] = Place(target)
                wrong.append(reference)
        return repoint_references(self._view, text, wrong, old_path, new_path, places)

    def _as_theirs(self, reference: Reference) -> Path:
        """Return a link's file by its path in their folder, which may be a link. Else as it is."""
        real_folder = self._view.real(self._theirs.path)
        if not reference.file.is_relative_to(real_folder):
            return reference.file
        return self._theirs.path / reference.file.relative_to(real_folder)

    def _new_place_of(self, reference: Reference) -> Path:
        """Return where the file that a link leads to will be."""
        old_path = self._as_theirs(reference)
        if old_path == self._theirs.index.path:
            return self._ours.index.path
        if old_path in self._new_paths:
            return self._new_paths[old_path]
        if old_path.is_relative_to(self._theirs.path):  # It most likely keeps its name.
            return self._ours.path / _name_in(self._theirs, old_path)
        return reference.file

    # The index.

    def _bring_index(self) -> None:
        """Bring their index whole if we have none, or else add its new lines to ours."""
        theirs = self._theirs.index.path
        ours = self._ours.index.path
        if not self._view.exists(theirs) or not self._is_readable(theirs):
            return
        if not self._view.exists(ours):
            self._bring(theirs, ours)
            self._repoint_links(theirs)
            return
        old_text = self._batch.text_to_carry(theirs)
        their_text = self._with_links_repointed(old_text, theirs, ours)
        self._allow_respelling(old_text, their_text)
        self._intent.carries.append(Carry(self._theirs.index, self._view.real(ours), shares=True))
        self._batch.write(ours, join_indexes(self._batch.text(ours), their_text))
        if self._is_theirs_alone(theirs):
            self._intent.allow_copy_deletion(self._batch.text(ours))  # Lines that we have.
            self._batch.delete(theirs)

    def _list_unlisted(self) -> None:
        """Add an index line for each memory that arrives without one."""
        arrived = {self._new_paths[path] for path in self._arrived}
        analysis = self._intent.project_so_far().analysis
        unlisted: list[Source] = []
        for row in analysis.memories:
            if row.path in arrived and row.reason.code == "not-in-index":
                unlisted.append(row)
        self._ours.list_memories(self._batch, unlisted)

    def _add_notes(self) -> None:
        """Note what isn't brought or moved, and if the memory is off or open to the team."""
        note = self._batch.note
        index = self._ours.index
        repeats = self._new_paths.keys() - {*self._arrived, self._theirs.index.path}
        if repeats:
            note(f"This project has the text of {plural(len(repeats), 'file')} already")
        if not self._is_move:
            note(f"The memory is copied, since {self._why_it_stays()}")
        if index.reason.code == "auto-memory-off":
            note(f"This memory isn't sent at start-up: {index.reason.text}")
        if self._ours.path.is_relative_to(self._view.repository):
            note("This project's memory is kept among its files, where the team may see it")

    def _warn_of_old_names(self) -> None:
        """Warn where an adopted memory names a renamed one in words, and so now names ours."""
        renamed = [path for path in self._arrived if self._new_paths[path].name != path.name]
        if not renamed:
            return
        names = "|".join(re.escape(path.stem) for path in renamed)
        old_name = re.compile(rf"\[\[(?:{names})\]\]|(?<![\w/-])(?:{names})\.md")
        for path in self._arrived:
            new_path = self._new_paths[path]
            found = old_name.search(self._batch.view.read(new_path).text)
            if found:
                warning = f"{new_path.name} names {found[0]}, which here is another memory"
                self._intent.warnings.append(warning)

    def _why_it_stays(self) -> str:
        if self._stored.exists:
            return "its project still exists"
        return "a link leads to it, so other projects may be using it"


def _list_files(view: DiskView, index: Index) -> list[Path]:
    """Return all that is in and below a memory folder, less its index."""
    return [path for path in view.walk(index.path) if path != index.index.path]


def _comparable(path: Path, data: bytes) -> bytes:
    """Return a file's bytes, or for Markdown its text less what editors change, as line ends."""
    if path.suffix != ".md":
        return data
    text, _encoding = decode(data)
    return normalize_line_ends(text).rstrip().encode("utf-8", "surrogateescape")


def _name_in(index: Index, path: Path) -> str:
    return path.relative_to(index.path).as_posix()


def _needs_repointing(reference: Reference, target: Path, new_folder: Path) -> bool:
    """Whether a link, left as it is in a file in the new folder, would miss its target."""
    if not reference.written:  # It leads to a heading of its own file.
        return False
    if reference.is_relative:
        return normalize_path(new_folder / reference.written) != target
    return reference.file != target
