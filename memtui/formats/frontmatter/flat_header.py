"""Frontmatter read line by line, not as YAML. CodeBuddy reads it this way."""

import re
from functools import lru_cache

from memtui.formats.frontmatter.header import MAX_LENGTH, TOO_COMPLEX, Header
from memtui.text.lines import JS_SPACE, line_at

_OPENING = re.compile(f"---[{JS_SPACE}]*\n")
_BLOCK_MARKS = ("|", "|-", "|+", ">", ">-", ">+")
# What JavaScript's Number() accepts.
_NUMBER = r"(?a)[-+]?(?:Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|0[xX][\da-fA-F]+|0[oO][0-7]+"


class Number(str):
    """A value that the agent takes as a number, kept as it was written."""


@lru_cache(maxsize=4096)
def read(text: str) -> Header | None:
    opening = _OPENING.match(text)
    if not opening:
        return None
    start = opening.end()
    # The closing fence needs a line end of its own before it, which a blank line can give.
    end = text.find("\n---", start) + 1
    if not end and text.startswith("---", start) and opening[0].count("\n") > 1:
        end = start
    if not end:
        return None
    if end - start > MAX_LENGTH:
        return Header({}, {}, {}, start, end, TOO_COMPLEX)
    values: dict[str, object] = {}
    lines: dict[str, int] = {}
    items: dict[str, list[int]] = {}
    rows = list(enumerate(text[start:end].split("\n"), line_at(text, start)))
    at = 0
    while at < len(rows):
        number, line = rows[at]
        at += 1
        key, colon, value = line.partition(":")
        key, value = key.strip(JS_SPACE), value.strip(JS_SPACE)
        if not colon or key.startswith("#"):
            continue
        if value:
            items.pop(key, None)
        if value in _BLOCK_MARKS:
            block, at = _block_text(rows, at, _depth(line))
            values[key] = ("\n" if value[0] == "|" else " ").join(block).strip(JS_SPACE)
        elif value:
            values[key] = _scalar(value)
        else:
            found, at = _list_items(rows, at)
            if not found:  # An empty key leaves an earlier value standing.
                lines.setdefault(key, number)
                continue
            values[key], items[key] = list(found.values()), list(found)
        lines[key] = number
    first = rows[0][0]
    last_lines = {key: _last_line(rows, number - first) for key, number in lines.items()}
    last_lines |= {key: max(last_lines[key], *numbers) for key, numbers in items.items()}
    return Header(values, lines, items, start, end, last_lines=last_lines)


def _last_line(rows: list[tuple[int, str]], at: int) -> int:
    """The last line that is indented under a key, or goes on with its list."""
    last, depth = rows[at][0], _depth(rows[at][1])
    for following in range(at + 1, len(rows)):
        number, line = rows[following]
        bare = line.strip(JS_SPACE)
        if bare[:1] in ("", "#"):
            continue
        if _depth(line) <= depth and bare[0] not in "-]":
            break
        last = number
    return last


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(JS_SPACE))


def _block_text(rows: list[tuple[int, str]], at: int, depth: int) -> tuple[list[str], int]:
    block = []
    while at < len(rows):
        line = rows[at][1]
        bare = line.strip(JS_SPACE)
        if ":" in bare and _depth(line) <= depth and not bare.startswith("-"):
            break
        block.append(bare)
        at += 1
    return block, at


def _list_items(rows: list[tuple[int, str]], at: int) -> tuple[dict[int, str], int]:
    found = {}
    while at < len(rows):
        number, line = rows[at]
        bare = line.strip(JS_SPACE)
        if bare.startswith("-"):
            found[number] = _unquoted(bare[1:].strip(JS_SPACE))
        elif ":" in bare and not bare.startswith("#"):
            break
        at += 1
    return found, at


def _scalar(value: str) -> object:
    if value in ("true", "false"):
        return value == "true"
    if value[0] in "+-.I0123456789" and re.fullmatch(_NUMBER + "|0[bB][01]+", value[:400]):
        return Number(value)
    return _unquoted(value)


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] in "\"'" and value[-1] in "\"'" else value
