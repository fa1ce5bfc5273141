"""Fixes for what the loaders find. None of them drops any of the user's words."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from memtui.agents.api import Index
from memtui.agents.kit.rules import other_editors
from memtui.agents.kit.rules.form import set_rule
from memtui.agents.kit.rules.header_keys import set_keys
from memtui.agents.kit.rules.rule_notes import BARE_ITEM, meant_boolean
from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.disk.batch import Batch
from memtui.formats.globs import spelling
from memtui.model import Reason, Refused, Source
from memtui.text.encoding import Encoding, convert, is_utf8
from memtui.text.lines import BOM, line_end, split_lines
from memtui.text.splice import append_line, replace_line


def fix_for(analysis: Analysis, source: Source, reason: Reason, shared: bool) -> Fix | None:
    """`shared` says that another agent in use reads the file too."""
    make = _FIXES.get(reason.code)
    if reason.code == "misspelt-key" and (
        shared or other_editors.may_read(analysis.view, source.path)
    ):
        return _add_patterns(analysis, source, reason) or _rename_key(analysis, source, reason)
    return make(analysis, source, reason) if make else None


def fix_for_setting(reason: Reason) -> Fix | None:
    if not (reason.right_pattern and reason.path):
        return None
    old, new = reason.pattern, reason.right_pattern
    spelt = [json.dumps(text, ensure_ascii=False) for text in (old, new)]
    return Fix(
        f"Write {new}",
        _line_edit(reason.path, reason.line, lambda line: line.replace(spelt[0], spelt[1])),
    )


def _line_edit(path: Path, number: int, edit: Callable[[str], str]) -> Callable[[Batch], None]:
    def changed(text: str) -> str:
        return replace_line(text, number, edit(split_lines(text)[number - 1].rstrip("\r\n")))

    return lambda batch: batch.rewrite(path, changed)


def _key_on(analysis: Analysis, source: Source, line: int) -> tuple[str, object]:
    header = analysis.header(source.raw)
    keys = (key for key, at in header.lines.items() if at == line) if header else iter(())
    key = next(keys, "")
    return key, header.values.get(key) if header else None


def _remove_bom(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    if not analysis.view.read(source.path).text.startswith(BOM):
        return None
    return Fix(
        "Remove the BOM",
        lambda batch: batch.write(source.path, batch.text(source.path), Encoding()),
        plain=reason.code != "settings-ignored",
    )


def to_utf8(batch: Batch, path: Path, codec: str = "") -> None:
    """Without a codec, the file is read in the encoding that it seems to have."""
    data = batch.data(path)
    if codec and is_utf8(data) and 0 not in data:
        raise Refused(f"{path} is UTF-8 already")
    try:
        batch.write(path, convert(data, codec), Encoding())
    except ValueError as error:
        raise Refused(f"{path}: {error}") from None


def _convert(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    return Fix(f"Convert it to UTF-8 from {reason.encoding}", partial(to_utf8, path=source.path))


def _rename_key(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    key, meant = _key_on(analysis, source, reason.line)[0], reason.right_key
    rules, path = analysis.rules, source.path

    def rename(batch: Batch) -> None:
        _line_edit(path, reason.line, lambda line: line.replace(key, meant, 1))(batch)
        if rules and meant == rules.patterns_key and rules.read(batch.text(path)).patterns:
            # Keys that the file has already are left to their own findings.
            said = header.values if (header := rules.header(batch.text(path))) else {}
            keys = rules.write(rules.read(batch.text(path)), ["mode"], source)
            set_keys(rules.header, batch, path, {k: v for k, v in keys.items() if k not in said})

    return Fix(
        f"Rename `{key}` to `{meant}`",
        rename,
        key.lower() in (other_editors.USUAL_PATTERN_KEY, meant.lower()),
    )


def _add_patterns(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """The other program's key stays, with this agent's own beside it."""
    key, rules = _key_on(analysis, source, reason.line)[0], analysis.rules
    if key not in other_editors.HONOURED_PATTERN_KEYS or not rules or not rules.dialect:
        return None
    line = split_lines(source.raw)[reason.line - 1].rstrip("\r\n")
    renamed = replace_line(source.raw, reason.line, line.replace(key, reason.right_key, 1))
    slips = [(text, spelling.slip(text, rules.dialect)) for text in rules.read(renamed).patterns]
    patterns = tuple(each for text, slip in slips for each in (slip.meant if slip else [text]))

    def add(batch: Batch) -> None:
        set_rule(rules, batch, source, source.path, mode="match", patterns=patterns)

    return Fix(
        f"Add `{reason.right_key}` beside `{key}`",
        add,
        plain=key == other_editors.USUAL_PATTERN_KEY,
    )


def _quote_items(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    def quoted(item: re.Match[str]) -> str:
        return item[0].removesuffix(item[1]) + json.dumps(item[1], ensure_ascii=False)

    def mended(text: str) -> str:
        end = header.end if (header := analysis.header(text)) else 0
        return BARE_ITEM.sub(quoted, text[:end]) + text[end:]

    fix = Fix("Put it in quotes", lambda batch: batch.rewrite(source.path, mended), plain=True)
    return fix if reason.unquoted_item else None


def _respell_boolean(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    key, value = _key_on(analysis, source, reason.line)
    meant = meant_boolean(str(value))
    if meant is None:
        return None
    title = f"Write `{key}: {str(meant).lower()}`"
    return Fix(title, lambda b: set_keys(analysis.header, b, source.path, {key: meant}), plain=True)


def _set_always(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    always, rules = reason.code == "unsupported", analysis.rules
    if not rules:
        return None
    title = "Make it load at every start" if always else "Make it load for matching files"
    mode = "always" if always else "match"
    return Fix(title, lambda batch: set_rule(rules, batch, source, source.path, mode=mode))


def _lift_frontmatter(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    def lifted(text: str) -> str:
        parts = re.match(r"(?ms)(.*?)^(---[ \t]*\r?\n.*?^---[ \t]*\r?\n)", text)
        return parts[2] + parts[1] + text[parts.end() :] if parts else text

    fix = Fix("Move the frontmatter to the top", lambda batch: batch.rewrite(source.path, lifted))
    return fix if lifted(source.raw) != source.raw else None


def _close_frontmatter(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    keys = re.match(r"---[ \t]*\r?\n(?:(?:[\w-]+:|[ \t]+\S|- ).*\n)+", source.raw)
    if not keys:
        return None
    fence = "\r\n---" if keys[0].endswith("\r\n") else "\n---"
    edit = _line_edit(source.path, keys[0].count("\n"), lambda line: line + fence)
    return Fix("Close the frontmatter after its last key", edit)


def _rename_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    path = source.path
    name = path.name.removesuffix(path.suffix).removesuffix(".md") + ".md"
    if reason.right_name:
        name = reason.right_name
    is_folder_fault = reason.code == "wrong-case" and source.kind == "rule"
    if source.kind == "import" or is_folder_fault:
        return None
    return Fix(f"Rename it to {name}", lambda batch: batch.move(path, path.with_name(name)))


def _delete_blank(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    beside = tuple(row.path for row in analysis.sources if row.path.parent == source.path.parent)
    return Fix("Delete the blank file", lambda batch: batch.delete(source.path), about=beside)


def _move_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    right = reason.right_path
    if not right or analysis.view.exists(right):
        return None
    return Fix(f"Move it to {analysis.label(right)}", lambda batch: batch.move(source.path, right))


def _import_hidden(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    syntax, folder = analysis.imports, source.path.parent
    if not syntax or (source.scope == "nested" and not syntax.in_nested_files):
        return None
    beside = (
        s.path for s in analysis.sources if s.text and s.kind == "main" and s.scope == source.scope
    )
    winner = next((path for path in beside if path.parent == folder), folder / syntax.main)
    line, exists = syntax.line(source.path.name), analysis.view.exists(winner)
    where = f"{winner.name} beside it" if source.scope == "nested" else analysis.label(winner)
    title = f"Import it from {'' if exists else 'a new '}{where}"
    return Fix(
        title, lambda b: b.rewrite(winner, lambda text: append_line(text, "\n" * bool(text) + line))
    )


def _escape_spaces(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    syntax = analysis.imports
    if not syntax or not syntax.escapes_spaces:
        return None
    mention, line = (
        rf"""@["']?{re.escape(reason.import_path)}["']?""",
        syntax.line(reason.import_path),
    )
    edit = partial(re.sub, mention, lambda _: line)
    return Fix(f"Write {line}", _line_edit(reason.path or source.path, reason.line, edit))


def _leave_block(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    path = reason.path or source.path
    if not split_lines(analysis.view.read(path).text)[reason.line - 1].lstrip().startswith("@"):
        return None
    blank = line_end(analysis.view.read(path).text) * (reason.block == "tags")
    title = "Put a blank line before it" if blank else "Start it at the margin"
    return Fix(title, _line_edit(path, reason.line, lambda line: blank + line.lstrip()))


def _free_import(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    mention = rf"""( ?)@["']?([^\s@]*?{re.escape(source.path.name)})( ?)"""

    def spaced(found: re.Match[str]) -> str:
        before, after = " " * bool(found.start() or found[1]), found.end() < len(found.string)
        return f"{before}@{found[2]}{found[3] or ' ' * after}"

    edit = _line_edit(reason.path or source.path, reason.line, partial(re.sub, mention, spaced))
    return Fix("Put spaces around the import", edit)


def _index(analysis: Analysis, source: Source) -> Index:
    return next(index for index in analysis.indexes if index.scope == source.scope)


def _list_file(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    add = _index(analysis, source).list_files
    return Fix("Add its line to the index", lambda b: add(b, [source]), plain=True, in_bulk=add)


def _unlink_line(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    unlink, title = (
        _index(analysis, source).unlink,
        "Remove the dead link, and keep the line's words",
    )
    return Fix(title, lambda batch: unlink(batch, [source]), plain=True, in_bulk=unlink)


_FIXES: dict[str, Callable[[Analysis, Source, Reason], Fix | None]] = {
    "frontmatter-bom": _remove_bom,
    "entry-bom": _remove_bom,
    "encoding": _convert,
    "settings-ignored": _remove_bom,
    "misspelt-key": _rename_key,
    "boolean-spelling": _respell_boolean,
    "unsupported": _set_always,
    "always-with-paths": _set_always,
    "frontmatter-misplaced": _lift_frontmatter,
    "frontmatter-unclosed": _close_frontmatter,
    "wrong-extension": _rename_file,
    "wrong-case": _rename_file,
    "empty-override": _delete_blank,
    "wrong-place": _move_file,
    "frontmatter-invalid": _quote_items,
    "hidden": _import_hidden,
    "import-space": _escape_spaces,
    "import-in-block": _leave_block,
    "import-punctuation": _free_import,
    "not-in-index": _list_file,
    "dead-index-line": _unlink_line,
}
