"""Keep imports, links and expectations true when text or a file moves."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from memtui.agents.api import ImportSyntax
from memtui.disk.batch import Batch
from memtui.disk.view import DiskView, normal
from memtui.formats import markdown, project_file
from memtui.formats.links import links
from memtui.formats.splice import remove_lines
from memtui.formats.text import BOM, line_at
from memtui.model import Change, Refused
from memtui.store.project import Project

_CODE_OR_IMPORT = re.compile(r"`[^`\n]*`|(?<!\S)@((?:\\ |[^\s#])*[^\s#.,;:!?)。，])")
Spell = Callable[[str], str]


def _references(text: str, syntax: ImportSyntax | None) -> Iterator[tuple[int, int, str, Spell]]:
    """Where each relative path stands, the path, and how a new one is written there."""
    for link in links(text):
        is_plain = text[link.start - 1] == "<"
        yield link.start, link.end, link.path, str if is_plain else _as_link
    found = [match for match in _CODE_OR_IMPORT.finditer(text) if match[1]] if syntax else []
    code = markdown.lines_of(text, "fence", "code_block") if found else set()
    for match in found:
        if syntax and line_at(text, match.start()) not in code:
            yield *match.span(1), match[1].replace("\\ ", " "), lambda path: syntax.line(path)[1:]


def _as_link(path: str) -> str:
    return re.sub(r"[\s()%]", lambda found: quote(found[0]), path)


def repointed(
    view: DiskView,
    syntax: ImportSyntax | None,
    text: str,
    folders: tuple[Path, Path],
    moves: Mapping[Path, Path],
) -> str:
    """The text as it must read once it is in the second folder, and once the files have moved."""
    old, new = folders
    for start, end, written, spell in sorted(
        _references(text, syntax), reverse=True, key=lambda r: r[0]
    ):
        is_fixed = written.startswith(("/", "~/"))
        target = normal(view.home / written[2:] if written.startswith("~/") else old / written)
        if not view.exists(target) or (
            view.location(target) not in moves and (is_fixed or old == new)
        ):
            continue
        target = moves.get(view.location(target), target)
        path = os.path.relpath(target, new).replace(os.sep, "/") + "/" * written.endswith("/")
        if is_fixed:
            path = re.sub(f"^{re.escape(view.home.as_posix())}/", "~/", target.as_posix())
        elif not path.startswith("../") and (written.startswith("./") or not path[0].isascii()):
            path = "./" + path
        text = text[:start] + spell(path) + text[end:]
    return text


def without_import(text: str, folder: Path, imported: Path) -> str:
    """Less the lines that do nothing but import the file."""
    found = [
        (number, line[1])
        for number, row in enumerate(text.removeprefix(BOM).split("\n"), 1)
        if (line := re.fullmatch(r"@(\S+)\s*", row))
    ]
    lines = {number for number, written in found if normal(folder / written) == imported}
    code = markdown.lines_of(text, "fence", "code_block") if lines else set()
    return remove_lines(text, lines - code)


def with_references(project: Project, change: Change) -> Change:
    """The change, with everything that names a file that it moves brought up to date."""
    moves = {edit.moved_from: edit.path for edit in change.edits if edit.moved_from}
    if not moves:
        return change
    batch = Batch(project.view)
    batch.resume(change)
    update_references(project, batch, moves)
    return batch.change(change.title)


def update_references(project: Project, batch: Batch, moves: Mapping[Path, Path]) -> None:
    """`moves` have been made in the batch already."""
    view, analyses = project.view, [project.analysis_of(name) for name in project.together]
    files: dict[Path, ImportSyntax | None] = {}
    for analysis in analyses:
        for source in analysis.sources:
            names_one = source.path in moves or any(
                quote(old.stem) in source.raw or old.stem in source.raw for old in moves
            )
            if source.raw and source.kind != "entry" and names_one:
                real = view.real(source.path)
                files[real] = files.get(real) or analysis.agent.imports
    for old, syntax in files.items():
        new = moves.get(old, old)
        with suppress(Refused):  # A file that can't be edited is reported by `check` afterwards.
            text = repointed(view, syntax, batch.text(new), (old.parent, new.parent), moves)
            batch.write(new, text)
    known = [source.path for analysis in analyses for source in analysis.sources]
    for link in {*map(view.location, known + view.children(view.cwd))}:
        if view.real(link) != link:
            target = view.location(normal(link.parent / view.blob(link).link))
            if target in moves:
                batch.link(moves.get(link, link), moves[target])
    _update_expectations(project, batch, moves)


def _update_expectations(project: Project, batch: Batch, moves: Mapping[Path, Path]) -> None:
    def renamed(line: re.Match[str]) -> str:
        new = moves.get(project.view.location(project.view.path(line[3])))
        return (
            line[1] + json.dumps(project.analysis.label(new), ensure_ascii=False)
            if new
            else line[0]
        )

    if project.config.expectations:
        rule = re.compile(r"""(\brule[ \t]*=[ \t]*)(["'])(.+?)\2""")
        batch.rewrite(project.view.cwd / project_file.NAME, lambda text: rule.sub(renamed, text))
