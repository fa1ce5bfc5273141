"""Gather edits into one change, without writing anything."""

import os
from collections.abc import Callable
from pathlib import Path

from memtui.disk.view import View
from memtui.formats.encoding import Encoding, decode
from memtui.model import Blob, Change, Edit, Refused


class Batch:
    """Text goes in and out decoded; each file keeps its own encoding and BOM."""

    def __init__(self, view: View) -> None:
        self._base = view
        self._after: dict[Path, Blob] = {}
        self.notes: list[str] = []
        self.view = view

    def _put(self, location: Path, blob: Blob) -> None:
        self._after[location] = blob
        self.view = self._base.under(self._after)

    def text(self, path: Path) -> str:
        return self._decoded(path)[0]

    def _decoded(self, path: Path) -> tuple[str, Encoding]:
        if self.view.kind(path) == "broken":
            raise Refused(f"{path} is a broken link")
        return decode(self.view.blob(self.view.real(path)).data or b"")

    def write(self, path: Path, text: str, encoding: Encoding | None = None) -> None:
        encoding = encoding or self._decoded(path)[1]
        try:
            data = encoding.encode(text)
        except UnicodeError as error:
            raise Refused(
                f"{path} is saved as {encoding.name}, which can't hold the new text ({error})"
            ) from None
        real = self.view.real(path)
        old = self.view.blob(real)
        if data == old.data:
            return
        self._put(real, Blob(data, mode=old.mode))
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
        self._put(self.view.location(path), Blob())

    def move(self, old: Path, new: Path) -> None:
        self._require_free(new)
        source, target = self.view.location(old), self.view.location(new)
        blob = self.view.blob(source)
        if blob.link and not os.path.isabs(blob.link) and source.parent != target.parent:
            blob = Blob(link=os.path.relpath(source.parent / blob.link, target.parent))
        self._put(target, blob)
        self._put(source, Blob())

    def _require_free(self, path: Path) -> None:
        if self.view.exists(path):
            raise Refused(f"{path} already exists")

    def absorb(self, later: "Batch") -> None:
        """Take on the edits of a batch that was made over this one's view."""
        for location, blob in later._after.items():
            self._put(location, blob)
        for text in later.notes:
            self.note(text)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def change(self, title: str) -> Change:
        edits = (Edit(path, self._base.blob(path), blob) for path, blob in self._after.items())
        real = tuple(edit for edit in edits if edit.before.content != edit.after.content)
        return Change(title, real, tuple(self.notes))
