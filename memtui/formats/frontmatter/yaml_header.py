"""Frontmatter read as YAML 1.2, with a second try after a repair. Claude Code reads it so."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from memtui.formats.frontmatter.header import MAX_LENGTH, MAX_NESTING, TOO_COMPLEX, Header
from memtui.model import Span
from memtui.text.lines import JS_SPACE, line_at

if TYPE_CHECKING:
    from yaml import Node

_OPENING = re.compile(f"\ufeff?---[{JS_SPACE}]*\n")
_VALUE_WITH_TAG = re.compile(r"(?m)^([ \t]*(?:[\w-]+:|-)[ \t]+)([!\[].*)")
_TAG = re.compile(r""""[^"]*"|'[^']*'|(?P<lead>^|[\[,] *)(?P<tag>![^\s!<][^\s\[\]{},]*)""")
_NOT_TEXT = r"~|null|Null|NULL|[-+]?(\.?\d[\d.]*([eE][-+]?\d+)?|\.inf)|\.nan|0x[\da-fA-F]+|0o[0-7]+"


class _TooComplex(Exception):
    pass


class FlowMapping(NamedTuple):
    """A mapping in braces. Offsets are into the file's text."""

    prefix: str  # How the names of its keys start, if it is a key's value.
    start: int  # Just past its opening brace.
    entries: dict[str, tuple[int, int, int]]  # Where each key and its value start, and end.


def _fenced(text: str) -> Span | None:
    opening = _OPENING.match(text)
    end = text.find("---", opening.end()) if opening else -1
    return (opening.end(), end) if opening and end >= 0 else None


@lru_cache(maxsize=4096)
def read(text: str) -> Header | None:
    if not (span := _fenced(text)):
        return None
    import yaml

    start, end = span
    source = text[start:end]
    try:
        try:
            root = _compose(source)
        except yaml.YAMLError:
            root = _compose("\n".join(map(_repaired, source.split("\n"))))
        return _header(root, text, start, end)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = min(line_at(text, start) + (mark.line if mark else 0), line_at(text, end - 1))
        problem = str(getattr(error, "problem", None) or error)
        return Header({}, {}, {}, start, end, problem, error_line=line)
    except _TooComplex:
        return Header({}, {}, {}, start, end, TOO_COMPLEX)


def _strictly(text: str) -> "tuple[Node | None, int] | None":
    """The frontmatter's root and its offset, if it is valid YAML as it stands."""
    import yaml

    fenced = re.match(r"(?ms)\ufeff?---[ \t]*\r?\n(.*?)^---", text)
    try:
        return (_compose(fenced[1]), fenced.start(1)) if fenced else (None, 0)
    except (yaml.YAMLError, _TooComplex):
        return None


def read_strictly(text: str, start: int, end: int) -> Header | None:
    """What stands between two fences, or None unless it is valid YAML with no key twice."""
    import yaml

    try:
        root = _compose(text[start:end], odd_tags=False)
    except (yaml.YAMLError, _TooComplex):
        return None
    names = [name for name, _, _ in _entries(root)]
    return _header(root, text, start, end) if len(set(names)) == len(names) else None


def outline(text: str) -> dict[str, object] | None:
    """Each key's whole value, to be compared across an edit. None if it isn't valid YAML."""
    if not (parsed := _strictly(text)):
        return None
    digests: dict[int, int] = {}  # By node, as aliases can repeat one without end.

    def digest(node: "Node") -> int:
        if id(node) not in digests:
            digests[id(node)] = 0
            parts = [] if isinstance(node.value, str) else node.value
            inner = (digest(n) for p in parts for n in (p if isinstance(p, tuple) else [p]))
            digests[id(node)] = hash((node.tag, tuple(inner) if parts else str(node.value)))
        return digests[id(node)]

    entries = _entries(parsed[0])
    return {name: digest(value) for name, _, value in entries if not _opens(name, value)}


def flow_mapping(text: str, key: str) -> FlowMapping | None:
    """The mapping that has the key or would get it, if that one is written in braces."""
    root, offset = _strictly(text) or (None, 0)
    parents = [("", root), *((name + ".", value) for name, _, value in _entries(root))]
    for prefix, node in reversed(parents):
        if not (node and _kind(node) == "mapping" and key.startswith(prefix)):
            continue
        if not getattr(node, "flow_style", False):
            return None
        spans = {
            str(name.value): (name.start_mark.index, value.start_mark.index, value.end_mark.index)
            for name, value in node.value
        }
        entries = {name: (offset + a, offset + b, offset + c) for name, (a, b, c) in spans.items()}
        return FlowMapping(prefix, text.index("{", offset + node.start_mark.index) + 1, entries)
    return None


def _compose(source: str, odd_tags: bool = True) -> "Node | None":
    """Nodes only: nothing is constructed, so no tag or odd date can run code or raise."""
    import yaml

    # The scanner reads ahead through a run of brackets, and gives up before any can be counted.
    if len(source) > MAX_LENGTH or "[" * (MAX_NESTING + 1) in "".join(source.split()):
        raise _TooComplex
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # PyYAML stumbles over these, where the agent's parser doesn't.
    source = re.sub(r"(?m)^([\w-]+:)\t", r"\1 ", source)
    source = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "?", source)
    source = _VALUE_WITH_TAG.sub(_without_tags, source) if odd_tags and "!" in source else source
    depth = 0
    for event in yaml.parse(source, loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise _TooComplex
    root: Node | None = yaml.compose(source, loader)
    return root


def _without_tags(line: re.Match[str]) -> str:
    """To the agent's parser, `!name` is a tag that it drops, and `!*` or `!.` is an error."""

    def blank(found: re.Match[str]) -> str:
        if not (tag := found["tag"]):
            return found[0]
        if not re.match(r"![A-Za-z0-9-]", tag):
            return found["lead"] + "@" + tag[1:]
        is_whole_item = found.string[found.end() :].lstrip()[:1] in (",", "]") and found["lead"]
        return found["lead"] + ("~" if is_whole_item else " ").ljust(len(tag))

    return line[1] + _TAG.sub(blank, line[2], count=line[2][0] == "!")


def _repaired(line: str) -> str:
    import yaml

    match = re.fullmatch(r"([A-Za-z_-]+):\s+(\S.*)", line.rstrip())
    if not match:
        return re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), line)
    key, value = match.groups()
    if re.fullmatch(r"""(["']).*\1(\s+#.*)?""", value):
        return line
    if value.startswith("["):
        try:
            if isinstance(_compose(value), yaml.SequenceNode):
                return line
        except yaml.YAMLError:
            pass
    if not re.search(r"[{}\[\]*&#!|>%@`]|: ", value):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}: "{escaped}"'


def _opens(name: str, value: "Node") -> bool:
    return _kind(value) == "mapping" and "." not in name


def _entries(node: "Node | None", prefix: str = "") -> Iterator[tuple[str, "Node", "Node"]]:
    """Each key's name, node and value. Keys one level down are named `parent.child`."""
    for key, value in node.value if node and _kind(node) == "mapping" else ():
        if isinstance(key.value, str):
            yield (name := prefix + key.value), key, value
            yield from _entries(value, name + ".") if _opens(name, value) else ()


def _last_line(rows: list[str], value: "Node", key_row: int, next_row: int) -> int:
    """The last row before the next key, less the comments that lead up to that key."""
    is_block_text = getattr(value, "style", None) in ("|", ">")
    end = min(next_row, value.end_mark.line) if is_block_text else next_row
    ignored = ("",) if is_block_text else ("", "#")
    own = (row for row in range(end - 1, key_row, -1) if rows[row].strip()[:1] not in ignored)
    return next(own, key_row)


def _header(root: "Node | None", text: str, start: int, end: int) -> Header:
    """Nested lists are made flat."""
    values: dict[str, object] = {}
    lines: dict[str, int] = {}
    last_lines: dict[str, int] = {}
    items: dict[str, list[int]] = {}
    # YAML also ends a line at a lone CR, which isn't how lines are numbered here.
    pieces = re.split(r"(\r\n|\r|\n)", text[start:end])
    rows, ends = pieces[::2], (found != "\r" for found in pieces[1::2])
    numbers = list(accumulate(ends, initial=line_at(text, start)))

    def number(row: int) -> int:
        return numbers[min(row, len(numbers) - 1)]

    entries = list(_entries(root))
    starts = sorted({(key.start_mark.line, key.start_mark.column) for _, key, _ in entries})
    outer = [row for row, column in starts if column == starts[0][1]]
    inner = [row for row, _ in starts]
    for name, key, value in entries:
        row, following = key.start_mark.line, inner if "." in name else outer
        at = bisect_right(following, row)
        next_row = following[at] if at < len(following) else len(rows)
        lines[name], last_lines[name] = number(row), number(_last_line(rows, value, row, next_row))
        values[name] = _scalar(value) if _kind(value) == "scalar" else None
        if _kind(value) == "sequence":
            leaves = _leaves(value)
            values[name] = [_scalar(leaf) for leaf in leaves]
            items[name] = [number(leaf.start_mark.line) for leaf in leaves]
    return Header(values, lines, items, start, end, last_lines=last_lines)


def _kind(node: "Node") -> str:
    return getattr(node, "id", "")


def _leaves(sequence: "Node") -> list["Node"]:
    leaves, pending, seen = [], [sequence], set()
    while pending:
        node = pending.pop()
        if isinstance(node.value, str):
            leaves.append(node)
        elif _kind(node) == "sequence" and id(node) not in seen:
            seen.add(id(node))  # An alias may repeat a list, or hold itself.
            pending += reversed(node.value)
    return leaves


def _scalar(node: "Node") -> object:
    text: str = node.value
    if getattr(node, "style", None):
        return text
    if text in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return text[0] in "tT"
    is_other = text.count(".") < 2 and re.fullmatch(_NOT_TEXT, text)
    return None if not text or is_other else text
