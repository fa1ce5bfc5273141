"""Frontmatter read as YAML 1.2, with a second try after a repair. Claude Code reads it so."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from memtui.formats.frontmatter import MAX_LENGTH, MAX_NESTING, TOO_COMPLEX, Header
from memtui.formats.text import JS_SPACE, line_at

if TYPE_CHECKING:
    from yaml import Node

_OPENING = re.compile(f"\ufeff?---[{JS_SPACE}]*\n")
_NOT_TEXT = r"~|null|Null|NULL|[-+]?(\.?\d[\d.]*([eE][-+]?\d+)?|\.inf)|\.nan|0x[\da-fA-F]+|0o[0-7]+"


class _TooComplex(Exception):
    pass


@lru_cache(maxsize=4096)
def read(text: str) -> Header | None:
    opening = _OPENING.match(text)
    end = text.find("---", opening.end()) if opening else -1
    if not opening or end < 0:
        return None
    import yaml

    start = opening.end()
    source = text[start:end]
    try:
        try:
            root = _compose(source)
        except yaml.YAMLError:
            root = _compose("\n".join(map(_repaired, source.split("\n"))))
        # YAML also ends a line at a lone CR, which isn't how lines are numbered here.
        ends = (found != "\r" for found in re.findall(r"\r\n|\r|\n", source))
        return _header(root, list(accumulate(ends, initial=line_at(text, start))), start, end)
    except yaml.YAMLError as error:
        return Header({}, {}, {}, start, end, str(getattr(error, "problem", None) or error))
    except _TooComplex:
        return Header({}, {}, {}, start, end, TOO_COMPLEX)


def _compose(source: str) -> "Node | None":
    """Nodes only: nothing is constructed, so no tag or odd date can run code or raise."""
    import yaml

    # The scanner reads ahead through a run of brackets, and gives up before any can be counted.
    if len(source) > MAX_LENGTH or "[" * (MAX_NESTING + 1) in "".join(source.split()):
        raise _TooComplex
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # PyYAML stumbles over these, where the agent's parser doesn't.
    source = re.sub(r"(?m)^([\w-]+:)\t", r"\1 ", source)
    source = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "?", source)
    depth = 0
    for event in yaml.parse(source, loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise _TooComplex
    root: Node | None = yaml.compose(source, loader)
    return root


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


def _header(root: "Node | None", numbers: list[int], start: int, end: int) -> Header:
    """Keys one level down are named `parent.child`, and nested lists are made flat."""
    values: dict[str, object] = {}
    lines: dict[str, int] = {}
    items: dict[str, list[int]] = {}

    def visit(node: "Node", prefix: str) -> None:
        for key_node, value in node.value:
            if not isinstance(key_node.value, str):
                continue
            key = prefix + key_node.value
            lines[key] = numbers[key_node.start_mark.line]
            values[key] = None
            if _kind(value) == "scalar":
                values[key] = _scalar(value)
            elif _kind(value) == "sequence":
                leaves = _leaves(value)
                values[key] = [_scalar(leaf) for leaf in leaves]
                items[key] = [
                    numbers[min(leaf.start_mark.line, len(numbers) - 1)] for leaf in leaves
                ]
            elif not prefix:
                visit(value, key + ".")

    if root and _kind(root) == "mapping":
        visit(root, "")
    return Header(values, lines, items, start, end)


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
