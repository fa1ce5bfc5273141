"""Frontmatter read line by line as `key: value`, not as YAML.

A value is a flag, a number, a text, a block of text after `|` or `>`, or a list of `-` lines.
Nothing nests and nothing is unescaped. White space and numbers are those of JavaScript.

A row is an index into the frontmatter's own lines. A line is a line number in the file.
"""

import re
from functools import lru_cache

from memtui.formats.frontmatter.header import MAX_LENGTH, TOO_COMPLEX, Header, unreadable_header
from memtui.model import Span
from memtui.text.lines import JS_SPACE, line_at

_OPENING_FENCE = re.compile(f"---[{JS_SPACE}]*\n")
_BLOCK_MARKS = ("|", "|-", "|+", ">", ">-", ">+")
_QUOTES = "\"'"
# What JavaScript's Number() accepts.
_NUMBER = (
    r"(?a)[-+]?(?:Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+"
)
_NUMBER_STARTS = "+-.I0123456789"
_MAX_NUMBER_LENGTH = 400  # Only this much of a value is tested, as a long one is slow to refuse.


class Number(str):
    """A value that is read as a number, kept as it was written."""


@lru_cache(maxsize=4096)
def read(text: str) -> Header | None:
    """Read a file's frontmatter line by line. Return None if it has none."""
    span = _find_frontmatter(text)
    if not span:
        return None
    start, end = span
    if end - start > MAX_LENGTH:
        return unreadable_header(start, end, TOO_COMPLEX)
    return _read_keys(text, start, end)


def _find_frontmatter(text: str) -> Span | None:
    """Return the span between the opening `---` and the next line that starts with `---`."""
    opening = _OPENING_FENCE.match(text)
    if not opening:
        return None
    start = opening.end()
    line_end_before_closing = text.find("\n---", start)
    if line_end_before_closing != -1:
        return start, line_end_before_closing + 1
    # The closing fence needs a line end of its own before it, which a blank line can give.
    has_blank_line = opening[0].count("\n") > 1
    if has_blank_line and text.startswith("---", start):
        return start, start
    return None


def _read_keys(text: str, start: int, end: int) -> Header:
    """Read the keys in `text[start:end]`. Of a key that stands twice, the later value counts.

    A row is an index into those lines alone, and a line is a line number in the whole file.
    """
    rows = text[start:end].split("\n")
    first_line = line_at(text, start)
    values: dict[str, object] = {}
    key_lines: dict[str, int] = {}
    item_lines: dict[str, list[int]] = {}
    next_row = 0
    while next_row < len(rows):
        row = next_row
        next_row += 1
        key, colon, value = rows[row].partition(":")
        key = key.strip(JS_SPACE)
        value = value.strip(JS_SPACE)
        if not colon or key.startswith("#"):
            continue

        if value in _BLOCK_MARKS:
            values[key], next_row = _read_block_text(rows, row, mark=value)
            item_lines.pop(key, None)
        elif value:
            values[key] = _read_scalar(value)
            item_lines.pop(key, None)
        else:
            items_by_row, next_row = _read_list(rows, row)
            if items_by_row:
                values[key] = list(items_by_row.values())
                item_lines[key] = [first_line + item_row for item_row in items_by_row]
            elif key in key_lines:
                continue  # A repeat with no value leaves the earlier value and line standing.
        key_lines[key] = first_line + row

    last_lines = _find_last_lines(rows, first_line, key_lines, item_lines)
    return Header(values, key_lines, item_lines, start, end, last_lines=last_lines)


def _read_block_text(rows: list[str], key_row: int, mark: str) -> tuple[str, int]:
    """Return the block of text under a key, and the first row after that block.

    It runs up to the next key that is indented no deeper. The mark `|` keeps its lines apart, and
    `>` joins them with spaces.
    """
    key_depth = _indent_depth(rows[key_row])
    block = []
    row = key_row + 1
    while row < len(rows):
        content = rows[row].strip(JS_SPACE)
        is_key = ":" in content and not content.startswith("-")
        if is_key and _indent_depth(rows[row]) <= key_depth:
            break
        block.append(content)
        row += 1
    separator = "\n" if mark.startswith("|") else " "
    return separator.join(block).strip(JS_SPACE), row


def _read_list(rows: list[str], key_row: int) -> tuple[dict[int, str], int]:
    """Return the `-` items under a key by their rows, and the row of the next key or the end."""
    items_by_row = {}
    row = key_row + 1
    while row < len(rows):
        content = rows[row].strip(JS_SPACE)
        if content.startswith("-"):
            item = content[1:].strip(JS_SPACE)
            items_by_row[row] = _unquote(item)
        elif ":" in content and not content.startswith("#"):
            break
        row += 1
    return items_by_row, row


def _read_scalar(value: str) -> object:
    """Turn the text after a key's colon into a bool, a `Number`, or text without its quotes."""
    if value in ("true", "false"):
        return value == "true"
    if value[0] in _NUMBER_STARTS and re.fullmatch(_NUMBER, value[:_MAX_NUMBER_LENGTH]):
        return Number(value)
    return _unquote(value)


def _unquote(value: str) -> str:
    """Take off the quotes around a value, if it has them. The two needn't be of the same kind."""
    if len(value) > 1 and value[0] in _QUOTES and value[-1] in _QUOTES:
        return value[1:-1]
    return value


def _find_last_lines(
    rows: list[str], first_line: int, key_lines: dict[str, int], item_lines: dict[str, list[int]]
) -> dict[str, int]:
    """Return the line on which each key's value ends. `rows[0]` is line `first_line`."""
    last_lines = {}
    for key, key_line in key_lines.items():
        last_lines[key] = first_line + _last_row_under(rows, key_line - first_line)
    for key, lines in item_lines.items():
        last_lines[key] = max(last_lines[key], lines[-1])
    return last_lines


def _last_row_under(rows: list[str], key_row: int) -> int:
    """Return the last row that is indented under a key or goes on with its list, else its own."""
    key_depth = _indent_depth(rows[key_row])
    last_row = key_row
    for row in range(key_row + 1, len(rows)):
        content = rows[row].strip(JS_SPACE)
        if not content or content.startswith("#"):
            continue
        continues_list = content.startswith(("-", "]"))
        if not continues_list and _indent_depth(rows[row]) <= key_depth:
            break
        last_row = row
    return last_row


def _indent_depth(line: str) -> int:
    """Return how many characters of white space a line starts with."""
    return len(line) - len(line.lstrip(JS_SPACE))
