"""Parse YAML into PyYAML's nodes, within limits, and read keys and values from those nodes.

PyYAML reads YAML 1.1. Where the YAML 1.2 parsers that agents use differ from it, they are followed.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from memtui.formats.frontmatter.header import MAX_LENGTH, MAX_NESTING

if TYPE_CHECKING:
    from yaml import Node

_TAB_AFTER_KEY = r"(?m)^(?P<key>[\w-]+:)\t"
_ODD_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
# After a key or a dash, a value that may hold tags: it starts with one, or is a list in brackets.
_LINE_WITH_TAGS = re.compile(r"(?m)^(?P<key_or_dash>[ \t]*(?:[\w-]+:|-)[ \t]+)(?P<value>[!\[].*)")
_STRING_OR_TAG = re.compile(
    r""""[^"]*"|'[^']*'"""  # A quoted string is matched only to be passed over.
    r"|(?P<separator>^|[\[,] *)(?P<tag>![^\s!<][^\s\[\]{},]*)"
)
_NULL_OR_NUMBER = (
    r"~|null|Null|NULL|[-+]?(\.?\d[\d.]*([eE][-+]?\d+)?|\.inf)|\.nan|0x[\da-fA-F]+|0o[0-7]+"
)


class TooComplex(Exception):
    """The YAML is too long, or nested too deeply, to be parsed safely."""


class Entry(NamedTuple):
    """One key of a mapping, with its value."""

    name: str  # A key one level down is named `parent.child`.
    key: "Node"
    value: "Node"


def compose(source: str, drop_tags: bool = True) -> "Node | None":
    """Parse YAML and return its root node, or None if it is empty.

    With `drop_tags`, a `!name` before a value is dropped, as the agents' parsers drop it.
    Nothing is constructed from the nodes, so no tag or odd date can run code or raise.
    Raises `yaml.YAMLError` or `TooComplex`.
    """
    import yaml

    if len(source) > MAX_LENGTH or _has_long_run_of_brackets(source):
        raise TooComplex
    # PyYAML stumbles over these, where the agents' parsers don't. No offset changes.
    if "\t" in source:
        source = re.sub(_TAB_AFTER_KEY, r"\g<key> ", source)
    source = re.sub(_ODD_CHARACTER, "?", source)
    if drop_tags and "!" in source:
        source = _LINE_WITH_TAGS.sub(_drop_tags_in_line, source)

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    # Composing is recursive, so the depth is checked first, in a pass that isn't.
    depth = 0
    for event in yaml.parse(source, loader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
            if depth > MAX_NESTING:
                raise TooComplex
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
    root: Node | None = yaml.compose(source, loader)
    return root


def _has_long_run_of_brackets(source: str) -> bool:
    """Whether more lists open in a row than may be nested.

    PyYAML's scanner reads ahead through such a run, and gives up before any can be counted.
    """
    without_spaces = "".join(source.split())
    return "[" * (MAX_NESTING + 1) in without_spaces


def _drop_tags_in_line(line: re.Match[str]) -> str:
    """Return a line without the tag that starts its value, or those of its items in brackets."""
    value = line["value"]
    if value.startswith("!"):
        value = _STRING_OR_TAG.sub(_drop_tag, value, count=1)
    else:
        value = _STRING_OR_TAG.sub(_drop_tag, value)
    return line["key_or_dash"] + value


def _drop_tag(match: re.Match[str]) -> str:
    """Return what to put in a tag's place, at the same length. A quoted string stays as it is.

    To the agents' parsers, `!name` is a tag that they drop, and `!*` or `!.` is an error.
    """
    tag = match["tag"]
    if not tag:
        return match[0]
    separator = match["separator"]
    if not re.match(r"![A-Za-z0-9-]", tag):
        return separator + "@" + tag[1:]  # No value may start with @, so PyYAML fails too.
    text_after = match.string[match.end() :].lstrip()
    is_whole_item = separator and text_after.startswith((",", "]"))
    if is_whole_item:
        return separator + "~".ljust(len(tag))  # The item is left as a null.
    return separator + " " * len(tag)


def is_scalar(node: "Node") -> bool:
    return getattr(node, "id", "") == "scalar"


def is_sequence(node: "Node") -> bool:
    return getattr(node, "id", "") == "sequence"


def is_mapping(node: "Node") -> bool:
    return getattr(node, "id", "") == "mapping"


def entries_of(node: "Node | None", prefix: str = "") -> Iterator[Entry]:
    """Yield the entries of a mapping, each followed by its own entries as `parent.child`.

    Only that one level down is entered. `prefix` is for that level: it is the `parent.`.
    A node that is no mapping has none. Keys that aren't text are left out.
    """
    if node is None or not is_mapping(node):
        return
    for key, value in node.value:
        if not isinstance(key.value, str):
            continue
        entry = Entry(prefix + key.value, key, value)
        yield entry
        if is_parent(entry):
            yield from entries_of(value, prefix=entry.name + ".")


def is_parent(entry: Entry) -> bool:
    """Whether the entry is a mapping at the top level, whose keys count as entries too."""
    return is_mapping(entry.value) and "." not in entry.name


def flatten_list(sequence: "Node") -> list["Node"]:
    """Return the scalars in a list and in the lists within it, in order. Mappings are left out."""
    scalars = []
    pending = [sequence]
    seen_lists = set()  # An alias may repeat a list, or a list may hold itself.
    while pending:
        node = pending.pop()
        if is_scalar(node):
            scalars.append(node)
        elif is_sequence(node) and id(node) not in seen_lists:
            seen_lists.add(id(node))
            pending += reversed(node.value)
    return scalars


def scalar_value(node: "Node") -> str | bool | None:
    """Return a scalar's value as text or a bool. An unquoted blank, null or number gives None."""
    text: str = node.value
    is_quoted_or_block = getattr(node, "style", None)
    if is_quoted_or_block:
        return text
    if text in ("true", "True", "TRUE"):
        return True
    if text in ("false", "False", "FALSE"):
        return False
    if text.count(".") > 1:
        return text  # Such as the version 1.2.3, which is no number.
    if not text or re.fullmatch(_NULL_OR_NUMBER, text):
        return None
    return text
