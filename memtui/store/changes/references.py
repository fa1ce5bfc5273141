"""Find the links and imports of a text, and write them anew when the text or their file moves."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import ImportSyntax
from memtui.disk.view import DiskView, normal
from memtui.formats.markdown import structure
from memtui.formats.markdown.links import Link, links
from memtui.text.lines import line_at, split_lines
from memtui.text.splice import remove_lines, with_replaced


class Place(NamedTuple):
    """A file, or a heading in it."""

    path: Path
    anchor: str = ""


class Reference(NamedTuple):
    """A link or an import that leads to a file."""

    start: int  # Where its target stands in the text.
    end: int
    written: str  # The path, without quoting or escapes. Empty for a link within the file.
    file: Path  # The file's location.
    base: Path | None  # What the path starts from, if that isn't the text's own folder.
    link: Link | None = None
    syntax: ImportSyntax | None = None

    @property
    def place(self) -> Place:
        return Place(self.file, self.link.anchor.lower() if self.link else "")


def references(
    view: DiskView, text: str, holder: Path, syntaxes: Sequence[ImportSyntax]
) -> list[Reference]:
    """The references of a text that stands in `holder`, to files that exist."""
    found = {}
    for reference in (*_links(view, text, holder), *_imports(view, text, holder, syntaxes)):
        found[reference.start] = reference
    return list(found.values())


def _links(view: DiskView, text: str, holder: Path) -> Iterator[Reference]:
    for link in links(text):
        if link.is_address or not link.target:
            continue
        if not link.path:
            yield Reference(link.start, link.end, "", holder, None, link)
            continue
        # People also write a path from the project's top, with a leading slash or without.
        for base in (None, view.repository, view.cwd):
            path = _resolved(
                view, link.path.lstrip("/") if base else link.path, base or holder.parent
            )
            if view.exists(path):
                yield Reference(link.start, link.end, link.path, view.location(path), base, link)
                break


def _imports(
    view: DiskView, text: str, holder: Path, syntaxes: Sequence[ImportSyntax]
) -> Iterator[Reference]:
    """What each agent's own reader finds, wherever it stands outside code."""
    if "@" not in text:
        return
    for syntax in syntaxes:
        spellings = {}
        for found in syntax.find(text):
            written = found.rstrip(".,;:!?)")
            path = _resolved(view, written, holder.parent)
            if written and view.is_file(path):
                spellings[syntax.line(written)] = (written, view.location(path))
        if not spellings:
            continue
        choices = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        pattern = rf"(?<![A-Za-z0-9])(?:{choices})(?![A-Za-z0-9/-]|[._][A-Za-z0-9])"
        for match in re.finditer(pattern, structure.without_code(text)):
            written, file = spellings[match[0]]
            yield Reference(match.start() + 1, match.end(), written, file, None, syntax=syntax)


def _resolved(view: DiskView, written: str, folder: Path) -> Path:
    if written.startswith("~/"):
        return view.path(written)
    return normal(folder / written)


def repointed(
    view: DiskView,
    text: str,
    found: Sequence[Reference],
    old: Path,
    new: Path,
    places: Mapping[Place, Place],
) -> str:
    """The text as it must read once it has gone from the file `old` to the file `new`.

    `places` gives the new place of each file or heading that has moved.
    """
    replacements = []
    for reference in found:
        place = new_place(reference, places)
        if reference.written:
            is_relative = not reference.base and not reference.written.startswith(("/", "~/"))
            is_still_right = place.path == reference.file
            if is_relative and old.parent != new.parent:
                is_still_right = False
        else:
            is_still_right = place.path == new
        if not is_still_right or place.anchor != reference.place.anchor:
            target = _spelt(view, reference, place, new)
            replacements.append(((reference.start, reference.end), target))
    return with_replaced(text, replacements)


def new_place(reference: Reference, places: Mapping[Place, Place]) -> Place:
    if reference.place in places:
        return places[reference.place]
    whole_file = places.get(Place(reference.file), reference.place)
    return Place(whole_file.path, reference.place.anchor)


def _spelt(view: DiskView, reference: Reference, place: Place, holder: Path) -> str:
    """A target that leads to the place, in the manner of the old one."""
    path = _path_to(view, reference, place.path, holder)
    link = reference.link
    if not link:
        if not re.match(r"[A-Za-z./~]", path):  # Some agents take nothing else for a path.
            path = "./" + path
        return reference.syntax.line(path)[1:] if reference.syntax else path
    ending = link.target[len(link.written_path) :]
    if place.anchor != reference.place.anchor:
        ending = "#" + place.anchor
    if place.path == holder and place.anchor:
        return ending
    return link.spell(path) + ending


def _path_to(view: DiskView, reference: Reference, file: Path, holder: Path) -> str:
    written = reference.written
    if written.startswith("~/") and file.is_relative_to(view.home):
        return "~/" + file.relative_to(view.home).as_posix()
    if written.startswith(("/", "~/")) and not reference.base:
        return file.as_posix()
    base = reference.base
    if base and not file.is_relative_to(base):
        base = None
    try:
        path = Path(os.path.relpath(file, base or holder.parent)).as_posix()
    except ValueError:  # It lies on another drive.
        return file.as_posix()
    if written.endswith("/"):
        path += "/"
    if base and written.startswith("/"):
        return "/" + path
    if written.startswith("./") and not path.startswith("../"):
        return "./" + path
    return path


def without_import(
    view: DiskView, text: str, holder: Path, imported: Path, syntax: ImportSyntax
) -> str:
    """The text less the lines that do nothing but import a file."""
    lines = split_lines(text)
    numbers = set()
    for reference in _imports(view, text, holder, [syntax]):
        number = line_at(text, reference.start)
        is_alone = lines[number - 1].strip() == text[reference.start - 1 : reference.end]
        if is_alone and reference.file == view.location(imported):
            numbers.add(number)
    return remove_lines(text, numbers)
