"""Gather edits into one change, without writing anything."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from memtui.disk.view import DiskView
from memtui.model import Blob, Change, Edit, Refused
from memtui.text.encoding import Encoding, decode

T = TypeVar("T")


class Batch:
    """Text goes in and out decoded; each file keeps its own encoding and BOM.

    A file is known by its real path, so it has one edit however many names lead to it.
    """

    def __init__(self, view: DiskView) -> None:
        self._base = view
        self._after: dict[Path, Blob] = {}
        self._moves: dict[Path, Path] = {}  # From each new location to the old one.
        self._encodings: dict[Path, Encoding] = {}  # A guess must not change between two edits.
        self._notes: dict[str, None] = {}
        self._overwritten: list[tuple[Path, Blob]] | None = None
        self._gathered: dict[Callable[..., None], list[Any]] | None = None
        self.view = view.under({})  # It follows the edits.

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the steps inside are refused, put back the files that they wrote. None may move."""
        self._overwritten = []
        try:
            yield
        except Refused:
            for location, blob in self._overwritten[::-1]:
                self._put(location, blob)
            raise
        finally:
            self._overwritten = None

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Put off each step that is given to `in_bulk`, and make it once for all its items."""
        gathered = self._gathered = {}
        try:
            yield
        finally:
            self._gathered = None
        for step, items in gathered.items():
            step(self, items)

    def in_bulk(self, step: Callable[["Batch", list[T]], None], item: T) -> None:
        """Edit a file that many edits share, such as an index, without rewriting it for each."""
        if self._gathered is None:
            step(self, [item])
        else:
            self._gathered.setdefault(step, []).append(item)

    def _put(self, location: Path, blob: Blob) -> None:
        if self._overwritten is not None:
            self._overwritten.append((location, self.view.blob(location)))
        self._after[location] = blob
        self.view.lay(location, blob)

    def text(self, path: Path) -> str:
        return self._encoding(path).decode(self.data(path))

    def text_to_carry(self, path: Path) -> str:
        """For text that goes into another file, where a wrong guess would garble it for good."""
        if (encoding := self._encoding(path)).guess:
            raise Refused(
                f"{path} isn't UTF-8 but {encoding.name}, so its text could arrive garbled. "
                "Convert it first, with `memtui convert`"
            )
        return self.text(path)

    def data(self, path: Path) -> bytes:
        if self.view.kind(path) == "broken":
            raise Refused(f"{path} is a broken link")
        return self.view.blob(self.view.real(path)).data or b""

    def _encoding(self, path: Path) -> Encoding:
        real = self.view.real(path)
        if real not in self._encodings:
            self._encodings[real] = decode(self.data(path))[1]
        return self._encodings[real]

    def write(self, path: Path, text: str, encoding: Encoding | None = None) -> None:
        encoding = encoding or self._encoding(path)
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
        if encoding.guess and not all(map(str.isascii, set(text) - set(self.text(path)))):
            self.note(f"The new text in {path.name} is written in {encoding.name}, like the rest")
        self._encodings[real] = encoding
        self._put(real, Blob(data, mode=old.mode, owner=old.owner))
        cwd = self.view.cwd
        if real != path and path.is_relative_to(cwd) and not real.is_relative_to(cwd):
            self.note(f"{path} leads out of the project by a link. The real file is {real}")

    def rewrite(self, path: Path, edit: Callable[[str], str]) -> None:
        self.write(path, edit(self.text(path)))

    def create(self, path: Path, text: str) -> None:
        self._require_free(path)
        self.write(path, text)

    def delete(self, path: Path) -> None:
        """A link is removed itself; what it points to stays."""
        location = self.view.location(path)
        self._moves.pop(location, None)
        self._put(location, Blob())

    def set_mode(self, path: Path, mode: int) -> None:
        real = self.view.real(path)
        self._put(real, self.view.blob(real)._replace(mode=mode))

    def link(self, path: Path, target: Path) -> None:
        """A symbolic link takes the place of whatever is there."""
        self._put(self.view.location(path), Blob(link=os.path.relpath(target, path.parent)))

    def move(self, old: Path, new: Path) -> None:
        source, target = self.view.location(old), self.view.location(new)
        if not self._is_same_name(source, target):
            self._require_free(new)
        elif source.name == target.name:
            raise Refused(f"{new} is {old} on this disk; rename the folder itself")
        blob = self.view.blob(source)
        if blob.link and not os.path.isabs(blob.link) and source.parent != target.parent:
            blob = Blob(link=os.path.relpath(source.parent / blob.link, target.parent))
        origin = self._moves.pop(source, source)
        self._put(source, Blob())
        self._put(target, blob)
        if not self._base.blob(origin).absent and str(origin) != str(target):
            self._moves[target] = origin

    def _is_same_name(self, old: Path, new: Path) -> bool:
        """Whether the disk ignores letter case, and the two differ in nothing else."""
        if str(old).casefold() != str(new).casefold() or not self.view.exists(new):
            return False
        listed = {child.name for child in self.view.children(new.parent)}
        return new == old or new.name not in listed

    def _require_free(self, path: Path) -> None:
        if self.view.exists(path):
            raise Refused(f"{path} already exists")

    def absorb(self, later: "Batch") -> None:
        """Take on the edits of a batch that was made over this one's view."""
        for target, source in later._moves.items():
            self.move(source, target)
        for location, blob in later._after.items():
            self._put(location, blob)
        self._encodings |= later._encodings
        self._notes |= later._notes

    def resume(self, change: Change) -> None:
        """Go on from a change that was made over the same view."""
        self._moves |= {edit.path: edit.moved_from for edit in change.edits if edit.moved_from}
        for location, blob in change.after.items():
            self._put(location, blob)
        self._notes |= dict.fromkeys(change.notes)

    def note(self, text: str) -> None:
        self._notes[text] = None

    def change(self, title: str) -> Change:
        base, vacated = self._base, set(self._moves.values())
        moves = [
            Edit(new, base.blob(old), self._after[new], old) for new, old in self._moves.items()
        ]
        others = (
            Edit(path, Blob() if path in vacated else base.blob(path), blob)
            for path, blob in self._after.items()
            if path not in self._moves
        )
        edits = (*moves, *(edit for edit in others if not edit.keeps_content))
        return Change(title, edits, tuple(self._notes))
