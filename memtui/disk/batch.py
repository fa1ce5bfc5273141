"""Gather edits into one change, without writing anything."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from memtui.disk.view import DiskView
from memtui.model import Blob, Change, Edit, Refused
from memtui.text.encoding import Encoding, decode
from memtui.text.lone_cr import describe_lone_crs, find_joined_line

Item = TypeVar("Item")


class Batch:
    """Edits that are being gathered, and a view of the disk as it would be after them.

    Text goes in and out decoded; each file keeps its own encoding and BOM. A file is known by its
    real path, so it has one edit however many names lead to it.
    """

    def __init__(self, view: DiskView) -> None:
        self._base_view = view
        self._new_blobs: dict[Path, Blob] = {}
        self._moved_from: dict[Path, Path] = {}  # From each new location to the old one.
        self._encodings: dict[Path, Encoding] = {}  # A guess must not change between two edits.
        self._notes: dict[str, None] = {}  # In order, and without repeats.
        # These two are None outside `all_or_nothing` and `postponing_bulk_steps`.
        self._overwritten: list[tuple[Path, Blob]] | None = None
        self._postponed: dict[Callable[..., None], list[Any]] | None = None
        self.view = view.with_drafts({})  # It follows the edits.

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the code inside raises `Refused`, take back its edits to the batch, and raise again.

        That code must not move a file, as the record of moves isn't taken back.
        """
        self._overwritten = []
        try:
            yield
        except Refused:
            last_first = list(reversed(self._overwritten))
            for location, old_blob in last_first:
                self._put(location, old_blob)
            raise
        finally:
            self._overwritten = None

    @contextmanager
    def postponing_bulk_steps(self) -> Iterator[None]:
        """Put off each step that is given to `in_bulk`, and at the end run it on all its items."""
        items_by_step: dict[Callable[..., None], list[Any]] = {}
        self._postponed = items_by_step
        try:
            yield
        finally:
            self._postponed = None
        for step, items in items_by_step.items():
            step(self, items)

    def in_bulk(self, step: Callable[["Batch", list[Item]], None], item: Item) -> None:
        """Run the step on the item now, or later with its other items if steps are postponed.

        So a file that many edits share, such as an index, isn't rewritten for each.
        """
        if self._postponed is None:
            step(self, [item])
        else:
            self._postponed.setdefault(step, []).append(item)

    def _put(self, location: Path, blob: Blob) -> None:
        """Record what is to stand at a location, and show it in the batch's view."""
        if self._overwritten is not None:
            self._overwritten.append((location, self.view.blob(location)))
        self._new_blobs[location] = blob
        self.view.add_draft(location, blob)

    def text(self, path: Path) -> str:
        """Return the file's text as edited so far. An absent file's is empty."""
        return self._encoding_of(path).decode(self.data(path))

    def text_to_carry(self, path: Path) -> str:
        """Return text that is to go into another file, but refuse if its encoding is a guess.

        A wrong guess would garble it there for good. Lines that run together are refused too, as
        its frontmatter and headings wouldn't be seen.
        """
        encoding = self._encoding_of(path)
        if encoding.guess:
            raise Refused(
                f"{path} isn't UTF-8 but {encoding.name}, so its text could arrive garbled. "
                "Convert it first, with `memtui convert`"
            )
        self.require_separate_lines(path)
        return self.text(path)

    def require_separate_lines(self, path: Path) -> None:
        """Refuse a file with lone CRs, in which an edit of one line could take in many."""
        text = self.text(path)
        line = find_joined_line(text)
        if line:
            raise Refused(
                f"{path}:{line}: {describe_lone_crs(text)}, so they run together. "
                "Convert it first, with `memtui convert`"
            )

    def data(self, path: Path) -> bytes:
        """Return the file's bytes as edited so far. An absent file has none."""
        if self.view.kind(path) == "broken":
            raise Refused(f"{path} is a broken link")
        return self.view.blob(self.view.real(path)).data or b""

    def _encoding_of(self, path: Path) -> Encoding:
        """Return the file's encoding, which is detected only the first time."""
        real = self.view.real(path)
        if real not in self._encodings:
            _text, encoding = decode(self.data(path))
            self._encodings[real] = encoding
        return self._encodings[real]

    def write(self, path: Path, text: str, encoding: Encoding | None = None) -> None:
        """Give the file this text, in its own encoding unless another is given."""
        encoding = encoding or self._encoding_of(path)
        try:
            data = encoding.encode(text)
        except UnicodeError:
            raise Refused(
                f"{path} is saved in {encoding.name}, in which memtui can't write the new text. "
                "Convert it to UTF-8 first, with `memtui convert`"
            ) from None
        real = self.view.real(path)
        old = self.view.blob(real)
        if data == old.data:
            return
        if encoding.guess and self._adds_non_ascii(path, text):
            self.note(f"The new text in {path.name} is written in {encoding.name}, like the rest")
        self._encodings[real] = encoding
        self._put(real, Blob(data, mode=old.mode, owner=old.owner))
        self._note_if_outside(path, real)

    def _note_if_outside(self, path: Path, real: Path) -> None:
        """Say so if a path in the project stands for a file outside it, which others may share."""
        project = self.view.cwd
        if real != path and path.is_relative_to(project) and not real.is_relative_to(project):
            self.note(f"{path} leads out of the project by a link. The real file is {real}")

    def _adds_non_ascii(self, path: Path, new_text: str) -> bool:
        """Whether the new text has a character beyond ASCII that the file doesn't have yet."""
        new_characters = set(new_text) - set(self.text(path))
        return any(not character.isascii() for character in new_characters)

    def rewrite(self, path: Path, edit: Callable[[str], str]) -> None:
        """Replace the file's text with what `edit` makes of it."""
        self.write(path, edit(self.text(path)))

    def create(self, path: Path, text: str) -> None:
        """Write a new file, but refuse if anything stands at the path."""
        self._require_absent(path)
        self.write(path, text)

    def put(self, path: Path, blob: Blob) -> None:
        """Make a new file of another's bytes, mode and time. Refuse if anything is at the path."""
        self._require_absent(path)
        self._put(self.view.location(path), blob._replace(owner=None))

    def delete(self, path: Path) -> None:
        """Delete the file. A link is removed itself, and what it points to stays."""
        location = self.view.location(path)
        self._moved_from.pop(location, None)
        self._put(location, Blob())
        self._note_if_outside(path, location)

    def set_mode(self, path: Path, mode: int) -> None:
        """Set the permissions of the file that the path leads to."""
        real = self.view.real(path)
        self._put(real, self.view.blob(real)._replace(mode=mode))

    def link(self, path: Path, target: Path) -> None:
        """Put a relative symbolic link to the target in the place of whatever is at the path."""
        self._put(self.view.location(path), Blob(link=os.path.relpath(target, path.parent)))

    def move(self, old: Path, new: Path) -> None:
        """Move a file or a link to a free path, or change the letter case of its name.

        A relative link keeps pointing where it did.
        """
        source = self.view.location(old)
        target = self.view.location(new)
        if not self._are_one_path_on_disk(source, target):
            self._require_absent(new)
        elif source.name == target.name:  # Only a folder's letter case would change.
            raise Refused(f"{new} is {old} on this disk; rename the folder itself")

        blob = self.view.blob(source)
        is_relative_link = blob.link and not os.path.isabs(blob.link)
        if is_relative_link and source.parent != target.parent:
            blob = Blob(link=os.path.relpath(source.parent / blob.link, target.parent))
        first_location = self._moved_from.pop(source, source)  # It may have moved once already.
        self._put(source, Blob())
        self._put(target, blob)

        existed_before = not self._base_view.blob(first_location).is_absent
        # Paths are compared as text, since on Windows they are equal in any letter case.
        if existed_before and str(first_location) != str(target):
            self._moved_from[target] = first_location

    def _are_one_path_on_disk(self, old: Path, new: Path) -> bool:
        """Whether the paths differ at most in letter case, and the disk takes them for one."""
        if str(old).casefold() != str(new).casefold() or not self.view.exists(new):
            return False
        listed_names = {child.name for child in self.view.children(new.parent)}
        # A path that exists, but isn't listed under that spelling, is another's alias.
        return new == old or new.name not in listed_names

    def _require_absent(self, path: Path) -> None:
        if self.view.exists(path):
            raise Refused(f"{path} already exists")

    def absorb(self, later: "Batch") -> None:
        """Take on the edits of a batch that was made over this one's view."""
        for target, source in later._moved_from.items():
            self.move(source, target)
        for location, blob in later._new_blobs.items():
            self._put(location, blob)
        self._encodings |= later._encodings
        self._notes |= later._notes

    def resume(self, change: Change) -> None:
        """Take on the edits of a change that was made over this batch's base view, to add more."""
        for edit in change.edits:
            if edit.moved_from:
                self._moved_from[edit.path] = edit.moved_from
        for location, blob in change.after.items():
            self._put(location, blob)
        for note in change.notes:
            self.note(note)

    def note(self, text: str) -> None:
        """Add a remark for the user to the change, unless it is there already."""
        self._notes[text] = None

    def change(self, title: str) -> Change:
        """Return the edits as one change: first the moves, then each other file that differs."""
        edits = []
        for target, source in self._moved_from.items():
            before = self._base_view.blob(source)
            edits.append(Edit(target, before, self._new_blobs[target], moved_from=source))

        vacated = set(self._moved_from.values())
        for location, after in self._new_blobs.items():
            if location in self._moved_from:
                continue  # Its move, above, has the new content too.
            before = Blob() if location in vacated else self._base_view.blob(location)
            edit = Edit(location, before, after)
            if not edit.keeps_content:
                edits.append(edit)
        return Change(title, tuple(edits), tuple(self._notes))
