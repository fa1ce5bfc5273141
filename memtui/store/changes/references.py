"""Find the links and imports of a text, and write them anew when the text or their file moves."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.agents.api import ImportSyntax
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.markdown import structure
from memtui.formats.markdown.fences import find_fences
from memtui.formats.markdown.links import Link, links
from memtui.text.lines import line_at, split_lines
from memtui.text.splice import remove_lines, replace_spans

_SENTENCE_PUNCTUATION = ".,;:!?)"
_NOT_AFTER_A_WORD = r"(?<![A-Za-z0-9])"
_PATH_ENDS_HERE = r"(?![A-Za-z0-9/-]|[._][A-Za-z0-9])"
_IMPORT_PATH_START = r"[A-Za-z./~]"  # Some agents take nothing else for the start of a path.
_HEADING_IN_CODE = r"`(?P<target>[\w./-]+\.mdc?#[\w-]+)`"
_ABSOLUTE_PREFIXES = ("/", "~/")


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
    base: Path | None = None  # What the path starts from, if that isn't the text's own folder.
    link: Link | None = None  # Set for a link.
    syntax: ImportSyntax | None = None  # Set for an import.

    @property
    def place(self) -> Place:
        """The file that it leads to, with the heading if it names one."""
        if not self.link:
            return Place(self.file)
        return Place(self.file, self.link.anchor.lower())

    @property
    def is_relative(self) -> bool:
        """Whether its path starts from the folder of the text that it stands in."""
        return not self.base and not self.written.startswith(_ABSOLUTE_PREFIXES)


# Finding references.


def find_references(
    view: DiskView, text: str, holder: Path, syntaxes: Sequence[ImportSyntax]
) -> list[Reference]:
    """Find a text's links and imports that lead to existing files. `holder` is the text's file."""
    by_offset = {}  # Several agents may read the same import.
    for reference in [*_find_links(view, text, holder), *_find_named_headings(view, text, holder)]:
        by_offset[reference.start] = reference
    for syntax in syntaxes:
        for reference in _find_imports(view, text, holder, syntax):
            by_offset[reference.start] = reference
    return list(by_offset.values())


def _find_links(view: DiskView, text: str, holder: Path) -> Iterator[Reference]:
    """Yield the text's links that lead to an existing file, or to a place in the text's own."""
    for link in links(text):
        if link.is_url or not link.target:
            continue
        if not link.path:
            yield Reference(link.start, link.end, written="", file=holder, link=link)
            continue
        reference = _resolve_link(view, link, holder)
        if reference:
            yield reference


def _find_named_headings(view: DiskView, text: str, holder: Path) -> Iterator[Reference]:
    """Yield each heading that inline code names, as `docs/api.md#errors` does.

    A model reads such a path from the project's top, so only one that exists there counts.
    """
    for match in re.finditer(_HEADING_IN_CODE, text):
        line = line_at(text, match.start())
        if line in find_fences(text):
            continue
        link = Link(match["target"], match.start("target"), line, "plain", is_from_top=True)
        reference = _resolve_link(view, link, holder)
        if reference:
            yield reference


def _resolve_link(view: DiskView, link: Link, holder: Path) -> Reference | None:
    """Return a link as a reference to the file that it names, or None if there is no such file."""
    written = link.path
    path = _resolve_path(view, written, holder.parent)
    if view.exists(path) and not link.is_from_top:
        return Reference(link.start, link.end, written, view.location(path), link=link)
    # People also write a path from the project's top, with a leading slash or without.
    for base in (view.repository, view.cwd):
        path = _resolve_path(view, written.lstrip("/"), base)
        if view.exists(path):
            return Reference(link.start, link.end, written, view.location(path), base, link=link)
    return None


def _find_imports(
    view: DiskView, text: str, holder: Path, syntax: ImportSyntax
) -> Iterator[Reference]:
    """Yield each import of an existing file that an agent's own reader finds in a text.

    That reader gives only paths, so each is then looked for wherever it stands outside code.
    """
    if "@" not in text:
        return
    targets = {}  # The path and its file, by how the import is spelt in the text.
    for imported in syntax.find(text):
        written = imported.rstrip(_SENTENCE_PUNCTUATION)
        path = _resolve_path(view, written, holder.parent)
        if written and view.is_file(path):
            targets[syntax.line(written)] = (written, view.location(path))
    if not targets:
        return

    longest_first = sorted(targets, key=len, reverse=True)
    any_import = "|".join(re.escape(spelling) for spelling in longest_first)
    pattern = f"{_NOT_AFTER_A_WORD}(?:{any_import}){_PATH_ENDS_HERE}"
    for match in re.finditer(pattern, structure.without_code(text)):
        written, file = targets[match[0]]
        path_start = match.start() + len("@")
        yield Reference(path_start, match.end(), written, file, syntax=syntax)


def _resolve_path(view: DiskView, written: str, folder: Path) -> Path:
    """Return the absolute path that a written one stands for, from a folder or from `~/`."""
    if written.startswith("~/"):
        return view.path(written)
    return normalize_path(folder / written)


# Rewriting references.


def repoint_references(
    view: DiskView,
    text: str,
    text_references: Sequence[Reference],
    old_holder: Path,
    new_holder: Path,
    places: Mapping[Place, Place],
) -> str:
    """Return the text with these references rewritten, where a move would leave them wrong.

    The text goes from the file `old_holder` to the file `new_holder`, which may be the same.
    `places` gives the new place of each file or heading that has moved.
    """
    replacements = []
    for reference in text_references:
        place = _place_after_moves(reference, places)
        if not _still_leads_to(reference, place, old_holder, new_holder):
            span = (reference.start, reference.end)
            replacements.append((span, _spell_target(view, reference, place, new_holder)))
    return replace_spans(text, replacements)


def _place_after_moves(reference: Reference, places: Mapping[Place, Place]) -> Place:
    """Return where a reference must lead, given the new place of each moved file or heading."""
    old_place = reference.place
    if old_place in places:
        return places[old_place]
    whole_file = Place(reference.file)
    if whole_file in places:
        return Place(places[whole_file].path, old_place.anchor)
    return old_place


def _still_leads_to(reference: Reference, place: Place, old_holder: Path, new_holder: Path) -> bool:
    """Whether a reference, left as it is, leads to the place once its text is in `new_holder`."""
    if place.anchor != reference.place.anchor:
        return False
    if not reference.written:  # It names only a heading, in whichever file holds the text.
        return place.path == new_holder
    if reference.is_relative and old_holder.parent != new_holder.parent:
        return False
    return place.path == reference.file


def _spell_target(view: DiskView, reference: Reference, place: Place, holder: Path) -> str:
    """Write a link's or an import's new target, from `holder` to the place, in its old manner."""
    path = _spell_path(view, reference, place.path, holder)
    link = reference.link
    if not link:
        return _spell_import_path(path, reference.syntax)
    after_path = link.target[len(link.written_path) :]  # Its anchor, or a query.
    if place.anchor != reference.place.anchor:
        after_path = "#" + place.anchor
    is_heading_in_own_file = place.path == holder and place.anchor
    if is_heading_in_own_file and not link.is_from_top:
        return after_path
    return link.encode_path(path) + after_path


def _spell_import_path(path: str, syntax: ImportSyntax | None) -> str:
    """Write a path as it must stand after the `@` of an import."""
    if not re.match(_IMPORT_PATH_START, path):
        path = "./" + path
    if not syntax:
        return path
    return syntax.line(path).removeprefix("@")


def _spell_path(view: DiskView, reference: Reference, file: Path, holder: Path) -> str:
    """Write the path to a file as the reference's was: from `~/`, absolute, or from a folder."""
    written = reference.written
    if written.startswith("~/") and file.is_relative_to(view.home):
        return "~/" + file.relative_to(view.home).as_posix()
    if written.startswith(_ABSOLUTE_PREFIXES) and not reference.base:
        return file.as_posix()
    return _spell_relative_path(reference, file, holder)


def _spell_relative_path(reference: Reference, file: Path, holder: Path) -> str:
    """Write the path to a file from the reference's base if it lies there, or else from `holder`.

    It keeps the old path's leading `/` or `./` where that still fits, and its trailing slash.
    """
    base = reference.base
    if base and not file.is_relative_to(base):
        base = None
    try:
        relative_path = os.path.relpath(file, base or holder.parent)
    except ValueError:  # It lies on another drive.
        return file.as_posix()

    path = Path(relative_path).as_posix()
    written = reference.written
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
    """Return the text without the lines that do nothing but import a certain file."""
    lines = split_lines(text)
    line_numbers = set()
    for reference in _find_imports(view, text, holder, syntax):
        number = line_at(text, reference.start)
        whole_import = text[reference.start - len("@") : reference.end]
        is_alone_on_line = lines[number - 1].strip() == whole_import
        if is_alone_on_line and reference.file == view.location(imported):
            line_numbers.add(number)
    return remove_lines(text, line_numbers)
