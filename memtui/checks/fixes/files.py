"""Fixes for a file's name, place, encoding and line ends."""

from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.disk.batch import Batch
from memtui.model import Reason, Refused, Source
from memtui.text.encoding import Encoding, decode_strictly, is_utf8_text
from memtui.text.lines import BOM
from memtui.text.lone_cr import convert_lone_crs, has_mostly_lone_crs


def remove_bom(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that saves the file without its BOM, if it has one."""
    if not analysis.view.read(source.path).text.startswith(BOM):
        return None

    def save_as_plain_utf8(batch: Batch) -> None:
        batch.write(source.path, batch.text(source.path), Encoding())

    # Settings that start to count can change much, so the user must ask for that.
    return Fix("Remove the BOM", save_as_plain_utf8, plain=not reason.settings_fault)


def to_utf8(batch: Batch, path: Path, codec: str = "") -> None:
    """Convert a file to UTF-8 from `codec`, or else from the encoding that it seems to have."""
    data = batch.data(path)
    if codec and is_utf8_text(data):
        raise Refused(f"{path} is UTF-8 already")
    try:
        batch.write(path, decode_strictly(data, codec), Encoding())
    except ValueError as error:
        raise Refused(f"{path}: {error}") from None


def convert_to_utf8(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    title = f"Convert it to UTF-8 from {reason.encoding}"
    return Fix(title, lambda batch: to_utf8(batch, source.path), command="memtui convert")


def convert_line_ends(analysis: Analysis, source: Source) -> Fix:
    """Return a fix that makes a line end of each lone CR in a file."""

    def convert(batch: Batch) -> None:
        batch.rewrite(source.path, convert_lone_crs)

    text = analysis.view.read(source.path).text
    # Settings that start to count can change much, so the user must ask for that.
    is_plain = has_mostly_lone_crs(text) and not source.reason.settings_fault
    command = "" if is_plain else "memtui convert"
    return Fix("Convert its line ends", convert, plain=is_plain, command=command)


def rename_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that gives the file the name that the agent reads, or else the ending .md.

    An imported file gets none, nor does a rule in a folder whose letter case is wrong.
    """
    is_the_folders_fault = reason.code == "wrong-case" and source.kind == "rule"
    if source.kind == "import" or is_the_folders_fault:
        return None
    path = source.path
    stem = path.name.removesuffix(path.suffix).removesuffix(".md")
    name = reason.right_name or f"{stem}.md"
    return Fix(f"Rename it to {name}", lambda batch: batch.move(path, path.with_name(name)))


def move_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that moves the file to where the agent looks, if that place is free."""
    destination = reason.right_path
    if not destination or analysis.view.exists(destination):
        return None
    title = f"Move it to {analysis.label(destination)}"
    return Fix(title, lambda batch: batch.move(source.path, destination))


def delete_blank_file(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    """Return a fix that deletes a blank file, so that the files it hid in its folder can load."""
    folder = source.path.parent
    neighbours = tuple(row.path for row in analysis.sources if row.path.parent == folder)
    return Fix("Delete the blank file", lambda batch: batch.delete(source.path), about=neighbours)
