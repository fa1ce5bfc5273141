"""Fixes that add an import, or make the agent follow one."""

import re
from pathlib import Path

from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.checks.fixes.files import move_file
from memtui.checks.fixes.lines import edit_line, line_of
from memtui.disk.batch import Batch
from memtui.model import Reason, Source
from memtui.text.lines import usual_line_end
from memtui.text.splice import append_line


def import_hidden_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that imports a hidden file from the main file that loads in its place."""
    syntax = analysis.imports
    is_nested = source.scope == "nested"
    if not syntax or (is_nested and not syntax.in_nested_files):
        return None
    importer = _loaded_main_beside(analysis, source) or source.path.parent / syntax.main
    import_line = syntax.line(source.path.name)

    def with_import(text: str) -> str:
        blank_line = "\n" if text else ""
        return append_line(text, blank_line + import_line)

    where = analysis.label(importer)
    if is_nested:
        where = f"{importer.name} beside it"
    if not analysis.view.exists(importer):
        where = f"a new {where}"
    return Fix(f"Import it from {where}", lambda batch: batch.rewrite(importer, with_import))


def rename_or_import(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix for a misnamed file: an import if a main file loads beside it, else its name."""
    if _loaded_main_beside(analysis, source) and analysis.imports:
        return import_hidden_file(analysis, source, reason)
    return move_file(analysis, source, reason)


def put_in_backticks(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    """Return a fix that writes an `@name` as code, so that it isn't taken for an import."""
    name = reason.import_path
    bare = rf"(?<!\S){re.escape(name)}(?=[.,;:!?)]*(?:\s|$))"

    def with_backticks(line: str) -> str:
        return re.sub(bare, lambda _: f"`{name}`", line)

    def quote(batch: Batch) -> None:
        edit_line(batch, reason.path or source.path, reason.line, with_backticks)

    return Fix("Put it in backticks", quote)


def _loaded_main_beside(analysis: Analysis, source: Source) -> Path | None:
    """Find a main file that loads, and has the same folder and scope as a source."""
    for other in analysis.sources:
        is_loaded_main = bool(other.text) and other.kind == "main"
        if not is_loaded_main or other.scope != source.scope:
            continue
        if other.path.parent == source.path.parent:
            return other.path
    return None


def escape_spaces(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that escapes the spaces in an import's path, for an agent that allows that."""
    syntax = analysis.imports
    if not syntax or not syntax.escapes_spaces or not reason.import_path:
        return None
    maybe_quoted = rf"""@["']?{re.escape(reason.import_path)}["']?"""
    escaped = syntax.line(reason.import_path)

    def with_escapes(line: str) -> str:
        # A function as the replacement keeps the backslashes as they are.
        return re.sub(maybe_quoted, lambda _: escaped, line)

    def escape(batch: Batch) -> None:
        edit_line(batch, reason.path or source.path, reason.line, with_escapes)

    return Fix(f"Write {escaped}", escape)


def take_out_of_block(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that moves an import to the margin, with a blank line if tags precede it."""
    path = reason.path or source.path
    text = analysis.view.read(path).text
    if not line_of(text, reason.line).lstrip().startswith("@"):
        return None
    if reason.block == "tags":
        title = "Put a blank line before it"
        before = usual_line_end(text)
    else:
        title = "Start it at the margin"
        before = ""

    def take_out(batch: Batch) -> None:
        edit_line(batch, path, reason.line, lambda line: before + line.lstrip())

    return Fix(title, take_out)


def surround_with_spaces(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    """Return a fix that puts spaces between an import and the punctuation that touches it."""
    name = re.escape(source.path.name)
    mention = rf"""(?P<before> ?)@["']?(?P<path>[^\s@]*?{name})(?P<after> ?)"""

    def with_spaces(line: str) -> str:
        return re.sub(mention, _spaced_import, line)

    def surround(batch: Batch) -> None:
        edit_line(batch, reason.path or source.path, reason.line, with_spaces)

    return Fix("Put spaces around the import", surround)


def _spaced_import(mention: re.Match[str]) -> str:
    """Write a matched import with one space on each side, but add none at the line's ends."""
    text = f"@{mention['path']}"
    if mention["before"] or mention.start() > 0:
        text = " " + text
    if mention["after"] or mention.end() < len(mention.string):
        text += " "
    return text
