"""Fixes for a rule's frontmatter."""

import json
import re
from functools import partial

from memtui.agents.api import RuleFormat
from memtui.agents.kit.rules import other_editors
from memtui.agents.kit.rules.form import set_rule
from memtui.agents.kit.rules.header_keys import set_keys
from memtui.agents.kit.rules.rule_notes import BARE_ITEM, meant_boolean
from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.checks.fixes.lines import edit_line, line_of
from memtui.disk.batch import Batch
from memtui.formats.frontmatter.written import find_written
from memtui.formats.globs import spelling
from memtui.model import Mode, Reason, Source
from memtui.text.lines import collapse_spaces, usual_line_end
from memtui.text.splice import replace_line

_TEXT_THEN_FRONTMATTER = r"(?ms)(?P<text>.*?)^(?P<frontmatter>---[ \t]*\r?\n.*?^---[ \t]*\r?\n)"
_BLOCK_MARK = r"^[>|][-+]?"
_BARE_KEYS = r"[\w-]+:.*\n(?:(?:[\w-]+:|[ \t]+\S).*\n)*"
# An opening fence, and the lines after it that are keys, list items or indented.
_FENCE_AND_KEYS = r"---[ \t]*\r?\n(?:(?:[\w-]+:|[ \t]+\S|- ).*\n)+"


def _key_on_line(analysis: Analysis, source: Source, line: int) -> str:
    """Return the frontmatter key that stands on a line, or "" if none does."""
    header = analysis.header(source.raw, source.is_skill)
    if header:
        for key, key_line in header.lines.items():
            if key_line == line:
                return key
    return ""


def rename_key(analysis: Analysis, source: Source, reason: Reason) -> Fix:
    """Return a fix that gives a misspelt key its right name.

    If that is the key for patterns, the fix also adds the keys that make the rule wait for them.
    """
    wrong = _key_on_line(analysis, source, reason.line)
    right = reason.right_key
    rules = analysis.rules

    def rename(batch: Batch) -> None:
        edit_line(batch, source.path, reason.line, lambda line: line.replace(wrong, right, 1))
        if rules and rules.is_patterns_key(right) and not source.is_skill:
            _add_missing_mode_keys(rules, batch, source)

    is_beyond_doubt = wrong.lower() in (other_editors.USUAL_PATTERN_KEY, right.lower())
    return Fix(f"Rename `{wrong}` to `{right}`", rename, plain=is_beyond_doubt)


def _add_missing_mode_keys(rules: RuleFormat, batch: Batch, source: Source) -> None:
    """Add the keys that a rule with patterns needs to wait for them.

    Keys that the file has already are left to their own findings.
    """
    text = batch.text(source.path)
    rule = rules.read(text)
    if not rule.patterns:
        return
    header = rules.header(text)
    present = header.values if header else {}
    needed = rules.write(rule, ["mode"], source)
    missing = {key: value for key, value in needed.items() if key not in present}
    set_keys(rules.header, batch, source.path, missing)


def add_patterns_beside(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that keeps another editor's patterns key, and adds this agent's beside it."""
    other_key = _key_on_line(analysis, source, reason.line)
    rules = analysis.rules
    if other_key not in other_editors.HONOURED_PATTERN_KEYS or not rules or not rules.dialect:
        return None

    # The patterns are read as the agent would read them under its own key.
    renamed_line = line_of(source.raw, reason.line).replace(other_key, reason.right_key, 1)
    renamed_text = replace_line(source.raw, reason.line, renamed_line)
    patterns: list[str] = []
    for pattern in rules.read(renamed_text).patterns:
        slip = spelling.find_slip(pattern, rules.dialect)
        if slip:
            patterns += slip.meant
        else:
            patterns.append(pattern)

    def add(batch: Batch) -> None:
        set_rule(rules, batch, source, source.path, mode="match", patterns=tuple(patterns))

    title = f"Add `{reason.right_key}` beside `{other_key}`"
    return Fix(title, add, plain=other_key == other_editors.USUAL_PATTERN_KEY)


def _quote_item(item: re.Match[str]) -> str:
    """Return a matched YAML list item with its value in double quotes."""
    value = item[1]
    return item[0].removesuffix(value) + json.dumps(value, ensure_ascii=False)


def quote_items(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that quotes the list items that YAML can't read bare, if those are the fault."""
    if not reason.unquoted_item:
        return None

    def with_quotes(text: str) -> str:
        header = analysis.header(text, source.is_skill)
        end = header.end if header else 0
        return BARE_ITEM.sub(_quote_item, text[:end]) + text[end:]

    return Fix(
        "Put it in quotes", lambda batch: batch.rewrite(source.path, with_quotes), plain=True
    )


def respell_boolean(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that writes `true` or `false` for a value such as `no`, if that is clear."""
    header = analysis.header(source.raw, source.is_skill)
    if not header:
        return None
    key = _key_on_line(analysis, source, reason.line)
    meant = meant_boolean(str(header.values.get(key)))
    if meant is None:
        return None

    def respell(batch: Batch) -> None:
        set_keys(
            partial(analysis.header, is_skill=source.is_skill), batch, source.path, {key: meant}
        )

    return Fix(f"Write `{key}: {str(meant).lower()}`", respell, plain=True)


def write_patterns(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that writes a rule's patterns in the agent's own form, or removes their key."""
    rules = analysis.rules
    patterns = reason.right_patterns
    if not rules or patterns is None:
        return None

    def write(batch: Batch) -> None:
        set_rule(rules, batch, source, source.path, patterns=patterns)

    if not patterns:
        return Fix(f"Remove `{rules.patterns_key}`", write, plain=True)
    # Other tools may need the YAML that works today, so only patterns that are lost are safe.
    return Fix(f"Write it {rules.list_form}", write, plain=reason.code != "version-dependent")


def join_description(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that writes a rule's description of several lines on one."""
    rules = analysis.rules
    written = find_written(source.raw, "description")
    if not rules or not written:
        return None
    description = collapse_spaces(re.sub(_BLOCK_MARK, "", written.value))

    def join(batch: Batch) -> None:
        set_rule(rules, batch, source, source.path, description=description)

    return Fix("Write it on one line", join)


def make_always(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    if reason.minor:  # It is meant as it is, for the editor that can apply it.
        return None
    return _set_mode(analysis, source, "always", "Make it load at every start")


def make_on_match(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    return _set_mode(analysis, source, "match", "Make it load for matching files")


def _set_mode(analysis: Analysis, source: Source, mode: Mode, title: str) -> Fix | None:
    """Return a fix that changes when a rule loads, for an agent that has rules."""
    rules = analysis.rules
    if not rules:
        return None
    return Fix(title, lambda batch: set_rule(rules, batch, source, source.path, mode=mode))


def _with_frontmatter_first(text: str) -> str:
    """Return the text with its first fenced block moved in front of whatever precedes it."""
    match = re.match(_TEXT_THEN_FRONTMATTER, text)
    if not match:
        return text
    return match["frontmatter"] + match["text"] + text[match.end() :]


def _fenced(text: str) -> str:
    """Return the text with a fence above the keys that open it, and one below unless it has one."""
    keys = re.match(_BARE_KEYS, text)
    if not keys:
        return text
    fence = "---" + usual_line_end(text)
    rest = text[keys.end() :]
    if not rest.startswith("---"):
        rest = fence + rest
    return fence + keys[0] + rest


def move_to_top(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that moves the frontmatter to the top, or puts fences around bare keys."""
    if re.match(_BARE_KEYS, source.raw):
        return Fix("Put --- lines around them", lambda batch: batch.rewrite(source.path, _fenced))
    if source.raw.lstrip().startswith("```"):
        return None
    if _with_frontmatter_first(source.raw) == source.raw:
        return None

    def move(batch: Batch) -> None:
        batch.rewrite(source.path, _with_frontmatter_first)

    return Fix("Move the frontmatter to the top", move)


def add_closing_fence(analysis: Analysis, source: Source, reason: Reason) -> Fix | None:
    """Return a fix that closes the frontmatter after its last key."""
    match = re.match(_FENCE_AND_KEYS, source.raw)
    if not match:
        return None
    frontmatter = match[0]
    last_line = frontmatter.count("\n")
    fence = "\r\n---" if frontmatter.endswith("\r\n") else "\n---"

    def close(batch: Batch) -> None:
        edit_line(batch, source.path, last_line, lambda line: line + fence)

    return Fix("Close the frontmatter after its last key", close)
