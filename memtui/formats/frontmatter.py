"""Frontmatter as an agent has read it, and edits that touch one key's lines."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memtui.formats.text import line_at, line_end, split_lines

MAX_NESTING = 64
MAX_LENGTH = 65_536
TOO_COMPLEX = f"it has over {MAX_NESTING} levels or {MAX_LENGTH:,} characters"


class Header(NamedTuple):
    values: Mapping[str, object]
    lines: Mapping[str, int]  # The line of each key.
    items: Mapping[str, Sequence[int]]  # The lines of each key's list items.
    start: int  # `text[start:end]` lies between the fences.
    end: int
    error: str = ""

    @property
    def after(self) -> int:
        return self.end + 3


Reader = Callable[[str], Header | None]
Value = bool | str | list[str]


def body_start(text: str, header: Header | None) -> int:
    """Where the body's first line starts."""
    if not header:
        return 0
    rest = re.compile(r"[ \t]*\r?\n").match(text, header.after)
    return rest.end() if rest else header.after


def split_commas(text: str) -> list[str]:
    """The pieces between commas that are outside braces."""
    pieces, depth, start = [], 0, 0
    for mark in re.finditer(r"[{},]", text):
        if mark[0] != ",":
            depth = max(0, depth + (1 if mark[0] == "{" else -1))
        elif not depth:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [*pieces, text[start:]]


def quoted(text: str) -> str:
    """Quoted so that YAML and a reader that never unescapes agree, where that can be done."""
    return f"'{text}'" if '"' in text or "\\" in text else f'"{text}"'


def set_key(text: str, read: Reader, key: str, value: Value) -> str:
    """Give `key` a value; an empty list removes it. A key `a.b` is written under `a:`."""
    newline = line_end(text)
    header = read(text)
    if not header:
        block = ["---", *_spelt(key, value, ""), "---", ""]
        return text if value == [] else newline.join(block) + text
    lines = split_lines(text)
    if key in header.lines:
        first = header.lines[key] - 1
        last = _extent(lines, first, line_at(text, header.end) - 1)
        lines[first:last] = _rewritten(lines[first:last], key, value, header, first, newline)
    elif value != []:
        parent, _, child = key.rpartition(".")
        at, new = line_at(text, header.end) - 1, _spelt(key, value, "")
        if parent in header.lines:
            at = header.lines[parent]
            new = _spelt(child, value, _indent(lines[at]) or "  ")
        lines[at:at] = [line + newline for line in new]
    return "".join(lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _extent(lines: list[str], first: int, fence: int) -> int:
    """The end of the lines that belong to the key on line `first`."""
    last = first + 1
    for at in range(first + 1, fence):
        bare = lines[at].strip()
        if not bare or bare.startswith("#"):
            continue
        if not bare.startswith(("-", "]")) and len(_indent(lines[at])) <= len(
            _indent(lines[first])
        ):
            break
        last = at + 1
    return last


def _spelt(key: str, value: Value, indent: str) -> list[str]:
    parent, dot, child = key.partition(".")
    if dot:
        return [f"{indent}{parent}:", *_spelt(child, value, indent + "  ")]
    if isinstance(value, list):
        return [f"{indent}{key}:", *(f"{indent}  - {quoted(item)}" for item in value)]
    if isinstance(value, bool):
        return [f"{indent}{key}: {str(value).lower()}"]
    plain = re.fullmatch(r"[^\W\d_](?:(?!: | #)[^\n\t])*(?<![: ])", value)
    if plain and not re.fullmatch(r"(?i)true|false|null|yes|no|on|off|infinity", value):
        return [f"{indent}{key}: {value}"]
    if "\n" not in value and (quoted(value)[0] == '"' or "'" not in value):
        return [f"{indent}{key}: {quoted(value)}"]
    return [f"{indent}{key}: |-", *(f"{indent}  {line}" for line in value.split("\n"))]


def trailing_comment(line: str) -> str:
    """The `# comment` that ends a line, outside quotes."""
    for match in re.finditer(r"""(?<=[ \t\[,])(?:"[^"]*"|'[^']*')|(?<=[ \t])#[^\r\n]*""", line):
        if match[0].startswith("#"):
            return match[0]
    return ""


def _rewritten(
    old: list[str], key: str, value: Value, header: Header, first: int, newline: str
) -> list[str]:
    """New lines for a key. Comments stay, and so do list items that are still wanted."""
    indent = _indent(old[0])
    was, numbers = header.values.get(key), header.items.get(key, ())
    block_list = isinstance(was, list) and len(set(numbers) - {first + 1}) == len(was) > 0
    if isinstance(value, list) and value and isinstance(was, list) and block_list:
        items = {n - 1 - first: item for n, item in zip(numbers, was, strict=True)}
        return _relisted(old, items, value, newline)
    is_block_text = re.search(r":\s*[|>][-+]?\s*$", old[0])
    comments = [] if is_block_text else [trailing_comment(" " + line) for line in old]
    new = [indent + comment for comment in comments if comment]
    if value != []:
        new += _spelt(key.rpartition(".")[2], value, indent)
    end = old[0][len(old[0].rstrip("\r\n")) :] or newline
    return [line + end for line in new]


def _relisted(old: list[str], items: dict[int, object], new: list[str], newline: str) -> list[str]:
    from difflib import SequenceMatcher

    places = list(items)
    indent = _indent(old[places[0]])
    slots = [[line] for line in old] + [[]]
    was = [str(item) for item in items.values()]
    for tag, i, i_end, j, j_end in SequenceMatcher(None, was, new, False).get_opcodes():
        if tag == "equal":
            continue
        for at in places[i:i_end]:
            # Some agents read a comment after a pattern as part of it, so it gets its own line.
            comment = trailing_comment(old[at])
            slots[at] = [indent + comment + newline] if comment else []
        added = [f"{indent}- {quoted(item)}{newline}" for item in new[j:j_end]]
        before = i_end - 1
        slots[places[before] if before >= 0 else places[0] - 1] += added
    return [line for slot in slots for line in slot]
