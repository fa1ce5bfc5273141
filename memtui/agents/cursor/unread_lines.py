"""Lines of frontmatter that were meant to count, and that Cursor's reader skips."""

import re
from collections.abc import Iterator

from memtui.agents.cursor.frontmatter import GLOBS
from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, split_commas
from memtui.model import Reason, Rule
from memtui.text.lines import line_at

_KEY_LINE = re.compile(r"\s*(?P<key>[\w-]+)\s*:(?P<value>.*)")
_KEY_WITHOUT_COLON = re.compile(r"(?P<key>globs|alwaysApply|description)(?:：|\s*=|\s)[^:]*")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_LIST_MARKS = re.compile(r"""^[\s-]*\[(?=\s*["']|\s*$)|^\s*-\s|(?:(?<=["'])|^)\s*\]\s*$""")


def find_keys_without_colon(text: str, header: Header) -> Iterator[Reason]:
    """Yield a note for each of Cursor's keys that has no plain colon after it."""
    for number, line in enumerate(_lines_of(text, header), line_at(text, header.start)):
        match = _KEY_WITHOUT_COLON.fullmatch(line)
        if match and match["key"] not in header.values:
            message = f"`{match['key']}` has no plain colon after it, so the line is skipped"
            advice = f"Write `{match['key']}: ` before its value"
            yield Reason("frontmatter-invalid", message, line=number, advice=advice)


def explain_unread_patterns(text: str, header: Header, rule: Rule) -> Reason | None:
    """Return a note if some of the patterns that are written under `globs` aren't read."""
    if GLOBS not in header.lines or _is_inline_list(text, header):
        return None
    written = []
    for line in _lines_under_globs(text, header):
        written += _split_patterns(line)
    read = _split_patterns(",".join(rule.patterns))
    unread = [pattern for pattern in written if pattern not in read]
    if not unread:
        return None
    message = "`globs` gives no pattern: a list's items must be indented, right below the key"
    if rule.patterns:
        message = f"{unread[0]} isn't read: only one `globs` line, or one unbroken list, counts"
    return Reason(
        "paths-unread",
        message,
        line=header.lines[GLOBS],
        advice="Write them on the key's own line, with commas",
        right_patterns=tuple(dict.fromkeys(written)),
    )


def _is_inline_list(text: str, header: Header) -> bool:
    """Whether `globs` is a sound YAML list in brackets, which has a finding of its own."""
    if not header.unquoted.get(GLOBS, "").startswith("["):
        return False
    as_yaml = yaml_header.read(text)
    return as_yaml is not None and isinstance(as_yaml.values.get(GLOBS), list)


def _lines_of(text: str, header: Header) -> list[str]:
    return text[header.start : header.end].split("\n")


def _lines_under_globs(text: str, header: Header) -> Iterator[str]:
    """Yield what follows each `globs:`, up to the next key."""
    is_under_globs = False
    for line in _lines_of(text, header):
        key_line = _KEY_LINE.match(line)
        if key_line:
            is_under_globs = key_line["key"] == GLOBS
            if is_under_globs:
                yield key_line["value"]
        elif is_under_globs and not _KEY_WITHOUT_COLON.fullmatch(line):
            yield line


def _split_patterns(line: str) -> list[str]:
    """Return the patterns of a line, without a comment or the marks of a list."""
    patterns = []
    for piece in split_commas(_COMMENT.sub("", line)):
        pattern = _LIST_MARKS.sub("", piece).strip().strip("\"'")
        if pattern:
            patterns.append(pattern)
    return patterns
