"""Frontmatter read as YAML 1.2: leniently, with a second try after a repair, or strictly.

A row is an index into the frontmatter's own lines, as YAML counts them. A line is a line number in
the file.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import TYPE_CHECKING

from memtui.formats.frontmatter.header import (
    TOO_COMPLEX,
    Header,
    span_to_next_dashes,
    unreadable_header,
)
from memtui.formats.frontmatter.yaml_nodes import (
    Entry,
    TooComplex,
    compose,
    entries_of,
    flatten_list,
    is_scalar,
    is_sequence,
    scalar_value,
)
from memtui.text.lines import JS_SPACE, line_at

if TYPE_CHECKING:
    from yaml import Node, YAMLError

_OPENING_FENCE = re.compile(f"\ufeff?---[{JS_SPACE}]*\n")
_KEY_WITH_VALUE = r"([A-Za-z_-]+):\s+(\S.*)"
_QUOTED_VALUE = r"""(["']).*\1(\s+#.*)?"""  # A comment may follow it.
_YAML_SYNTAX = r"[{}\[\]*&#!|>%@`]|: "
# A value whose marks may be meant as YAML, so that quotes could change its meaning. It has
_MAY_BE_MEANT_AS_YAML = (
    r"(?a)(?:^|\s)#"  # a comment,
    r"""|^[&!|>"']"""  # an anchor, a tag, a block or a quote at its start,
    r"|^\*[\w-]+(?:\s|$)"  # an alias,
    r"|^\[.*[^\]]$"  # the start of a list,
    r"|^\{[^}]*\}*$"  # or a mapping.
)


@lru_cache(maxsize=4096)
def read(text: str, repair: bool = True) -> Header | None:
    """Read a file's frontmatter as YAML. Return None if it has none.

    With `repair`, invalid YAML gets a second try with common slips mended, such as a bare `*.ts`.
    If it stays invalid, the header has no keys and holds the error.
    """
    span = span_to_next_dashes(text, _OPENING_FENCE)
    if not span:
        return None
    import yaml

    start, end = span
    try:
        root = _compose_or_repair(text[start:end]) if repair else compose(text[start:end])
    except yaml.YAMLError as error:
        return _header_for_error(error, text, start, end)
    except TooComplex:
        return unreadable_header(start, end, TOO_COMPLEX)
    return _build_header(root, text, start, end)


@lru_cache(maxsize=4096)
def read_between(text: str, start: int, end: int) -> Header:
    """Read `text[start:end]` as YAML, with no repair. If it is invalid, the header says why."""
    import yaml

    try:
        root = compose(text[start:end], drop_tags=False)
    except yaml.YAMLError as error:
        return _header_for_error(error, text, start, end)
    except TooComplex:
        return unreadable_header(start, end, TOO_COMPLEX)
    return _build_header(root, text, start, end)


def read_strictly(text: str, start: int, end: int) -> Header | None:
    """Read the frontmatter in `text[start:end]`, if it is valid YAML that has no key twice."""
    header = read_between(text, start, end)
    if header.error or header.repeated:
        return None
    return header


def _compose_or_repair(source: str) -> "Node | None":
    """Parse YAML into its root node. If that fails, repair each line and try once more.

    With CRLF line ends nothing is repaired if that could change what some line means.
    """
    import yaml

    try:
        return compose(source)
    except yaml.YAMLError:
        lines = source.split("\n")
        if any(line.endswith("\r") and _is_risky_to_repair(line) for line in lines):
            raise
        return compose("\n".join(_repair_line(line) for line in lines))


def _is_risky_to_repair(line: str) -> bool:
    """Whether a repair would put quotes around a value that may be meant as YAML."""
    key_with_value = re.fullmatch(_KEY_WITH_VALUE, line.rstrip())
    if not key_with_value or _repair_line(line) == line:
        return False
    return bool(re.search(_MAY_BE_MEANT_AS_YAML, key_with_value[2]))


def _repair_line(line: str) -> str:
    """Mend two common slips in a line of YAML.

    A top-level value that holds YAML's own syntax, as `*.ts` does, is put in quotes. Tabs that
    indent a line become two spaces each.
    """
    key_with_value = re.fullmatch(_KEY_WITH_VALUE, line.rstrip())
    if not key_with_value:
        content = line.lstrip("\t")
        tab_count = len(line) - len(content)
        return "  " * tab_count + content
    key, value = key_with_value.groups()
    if re.fullmatch(_QUOTED_VALUE, value) or _is_list_in_brackets(value):
        return line
    if not re.search(_YAML_SYNTAX, value):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _is_list_in_brackets(value: str) -> bool:
    """Whether a value is a valid YAML list of the form `[a, b]`."""
    import yaml

    if not value.startswith("["):
        return False
    try:
        return isinstance(compose(value), yaml.SequenceNode)
    except yaml.YAMLError:
        return False


def _header_for_error(error: "YAMLError", text: str, start: int, end: int) -> Header:
    """Return a header that holds the parser's message, and the line of the file that it is about.

    That line is never past the frontmatter, which is `text[start:end]`.
    """
    line = line_at(text, start)
    mark = getattr(error, "problem_mark", None)
    if mark:
        line += mark.line
    last_line = line_at(text, end - 1)
    message = str(getattr(error, "problem", None) or error)
    return unreadable_header(start, end, message, error_line=min(line, last_line))


class _Rows:
    """The frontmatter's lines as YAML counts them, with their numbers in the file.

    The two can differ, because YAML also ends a line at a lone CR.
    """

    def __init__(self, text: str, start: int, end: int) -> None:
        source = text[start:end]
        self.texts = re.split(r"\r\n|\r|\n", source)
        line = line_at(text, start)
        self._line_by_row = [line]
        for line_end in re.findall(r"\r\n|\r|\n", source):
            if line_end != "\r":
                line += 1
            self._line_by_row.append(line)

    def line_of(self, row: int) -> int:
        """Return a row's line number in the file. A row past the end counts as the last one."""
        last_row = len(self._line_by_row) - 1
        return self._line_by_row[min(row, last_row)]


def _build_header(root: "Node | None", text: str, start: int, end: int) -> Header:
    """Gather the value and the lines of each key from the parsed YAML of `text[start:end]`.

    Nested lists are made flat. A mapping's own value is None, and its keys are `parent.child`.
    """
    rows = _Rows(text, start, end)
    entries = list(entries_of(root))
    next_key_rows = _find_next_key_rows(entries, row_count=len(rows.texts))
    values: dict[str, object] = {}
    key_lines: dict[str, int] = {}
    last_lines: dict[str, int] = {}
    item_lines: dict[str, list[int]] = {}
    unquoted: dict[str, str] = {}
    repeated = []
    for entry, next_key_row in zip(entries, next_key_rows, strict=True):
        name = entry.name
        if name in values:
            repeated.append(name)
        key_lines[name] = rows.line_of(entry.key.start_mark.line)
        last_lines[name] = rows.line_of(_last_row_of(entry, rows.texts, next_key_row))
        if is_scalar(entry.value):
            values[name] = scalar_value(entry.value)
            if not getattr(entry.value, "style", None):
                unquoted[name] = entry.value.value
        elif is_sequence(entry.value):
            items = flatten_list(entry.value)
            values[name] = [scalar_value(item) for item in items]
            item_lines[name] = [rows.line_of(item.start_mark.line) for item in items]
        else:
            values[name] = None
    return Header(
        values,
        key_lines,
        item_lines,
        start,
        end,
        last_lines=last_lines,
        unquoted=unquoted,
        repeated=tuple(repeated),
    )


def _find_next_key_rows(entries: list[Entry], row_count: int) -> list[int]:
    """Return, for each entry, the row of the key that ends it, or `row_count` if none does.

    A top-level entry ends at the next top-level key, and a nested one at the next key of any level.
    """
    if not entries:
        return []
    marks = [entry.key.start_mark for entry in entries]
    key_positions = sorted((mark.line, mark.column) for mark in marks)
    _, top_level_column = key_positions[0]
    all_key_rows = [row for row, _ in key_positions]
    top_level_rows = [row for row, column in key_positions if column == top_level_column]

    next_key_rows = []
    for entry in entries:
        is_nested = "." in entry.name
        key_rows = all_key_rows if is_nested else top_level_rows
        next_index = bisect_right(key_rows, entry.key.start_mark.line)
        if next_index < len(key_rows):
            next_key_rows.append(key_rows[next_index])
        else:
            next_key_rows.append(row_count)
    return next_key_rows


def _last_row_of(entry: Entry, rows: list[str], next_key_row: int) -> int:
    """Return the last row of an entry, less the blank rows and comments before the next key."""
    key_row: int = entry.key.start_mark.line
    is_block_text = getattr(entry.value, "style", None) in ("|", ">")
    end_row = next_key_row
    if is_block_text:
        end_row = min(next_key_row, entry.value.end_mark.line)
    for row in reversed(range(key_row + 1, end_row)):
        content = rows[row].strip()
        is_comment = content.startswith("#") and not is_block_text
        if content and not is_comment:
            return row
    return key_row
