"""Fixes for what the loaders find. None of them drops any of the user's words."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from memtui.agents.api import Index
from memtui.agents.forms.rule import set_rule
from memtui.agents.kit.header_keys import set_keys
from memtui.agents.kit.rule_notes import meant_boolean
from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.disk.batch import Batch
from memtui.formats.encoding import Encoding, convert, is_utf8
from memtui.formats.splice import append_line, replace_line
from memtui.formats.text import BOM, split_lines
from memtui.model import Reason, Refused, Rule, Source


def fix_for(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    make = _FIXES.get(reason.code)
    return make(analysis, source, reason) if make else None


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
    # Once its frontmatter is read, a rule for the IDE alone stops loading.
    rules, text = analysis.agent.rules, source.raw.removeprefix(BOM)
    rule = rules.read(text) if rules and reason.code == "frontmatter-bom" else Rule()
    goes_dark = rule.mode == "match" and not rule.patterns and "globs" not in text
    return Fix(
        "Remove the BOM",
        lambda batch: batch.write(source.path, batch.text(source.path), Encoding()),
        plain=reason.code != "settings-ignored" and not goes_dark,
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
    return Fix(f"Convert it to UTF-8 from {reason.subject}", partial(to_utf8, path=source.path))


def _rename_key(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    key, meant = _key_on(analysis, source, reason.line)[0], reason.subject
    rules, path = analysis.agent.rules, source.path

    def rename(batch: Batch) -> None:
        _line_edit(path, reason.line, lambda line: line.replace(key, meant, 1))(batch)
        if rules and meant == rules.patterns_key and rules.read(batch.text(path)).patterns:
            # Keys that the file has already are left to their own findings.
            said = header.values if (header := rules.header(batch.text(path))) else {}
            keys = rules.write(rules.read(batch.text(path)), ["mode"], source)
            set_keys(rules.header, batch, path, {k: v for k, v in keys.items() if k not in said})

    return Fix(f"Rename `{key}` to `{meant}`", rename, key.lower() in ("globs", meant.lower()))


def _respell_boolean(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    key, value = _key_on(analysis, source, reason.line)
    meant = meant_boolean(str(value))
    if meant is None:
        return None
    title = f"Write `{key}: {str(meant).lower()}`"
    return Fix(title, lambda b: set_keys(analysis.header, b, source.path, {key: meant}), plain=True)


def _set_always(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    always, rules = reason.code == "unsupported", analysis.agent.rules
    if not rules or (always and any(note.code == "misspelt-key" for note in source.notes)):
        return None  # It was meant to be conditional, and the key's own fix makes it so.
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
    if reason.code == "wrong-case":
        name = reason.subject
    is_folder_fault = reason.code == "wrong-case" and source.kind == "rule"
    if source.kind == "import" or is_folder_fault:
        return None
    return Fix(f"Rename it to {name}", lambda batch: batch.move(path, path.with_name(name)))


def _import_hidden(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    beside = (s for s in analysis.plan.sources if s.sent and s.path.parent == source.path.parent)
    winner = next((s.path for s in beside if s.kind == "main" and s.scope == "project"), None)
    if not winner or not analysis.agent.imports:
        return None
    line = "\n" + analysis.agent.imports.line(source.path.name)
    title = f"Import it from {winner.name}"
    return Fix(title, lambda batch: batch.rewrite(winner, lambda text: append_line(text, line)))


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
    "hidden": _import_hidden,
    "import-punctuation": _free_import,
    "not-in-index": _list_file,
    "dead-index-line": _unlink_line,
}
