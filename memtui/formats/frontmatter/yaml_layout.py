"""What an edit must know of frontmatter as plain YAML: what each key holds, and where braces are.

Nothing is repaired here, as other tools will read the file as it stands.
"""

import re
from typing import TYPE_CHECKING, NamedTuple

from memtui.formats.frontmatter.yaml_nodes import (
    TooComplex,
    compose,
    entries_of,
    is_mapping,
    is_parent,
    is_scalar,
)

if TYPE_CHECKING:
    from yaml import Node

_FENCED = r"(?ms)\ufeff?---[ \t]*\r?\n(?P<content>.*?)^---"


class FlowEntry(NamedTuple):
    """Where one `key: value` of a mapping in braces stands in the file's text."""

    key_start: int
    value_start: int
    end: int


class FlowMapping(NamedTuple):
    """A mapping in braces, such as `{a: 1, b: 2}`. Offsets are into the file's text."""

    prefix: str  # How the names of its keys start, if it is a key's value.
    start: int  # Just past its opening brace.
    entries: dict[str, FlowEntry]


class _Document(NamedTuple):
    """Frontmatter that has been parsed."""

    root: "Node | None"
    offset: int  # Where it starts in the file's text. Its nodes count from there.


def hash_values(text: str) -> dict[str, int] | None:
    """Return a hash of each key's whole value, to be compared across an edit.

    Return None if the frontmatter isn't valid YAML. A top-level key that holds a mapping has no
    hash itself: each of its keys has one, as `parent.child`.
    """
    document = _parse_frontmatter(text)
    if document is None:
        return None
    hashes_by_node: dict[int, int] = {}
    hashes_by_key = {}
    for entry in entries_of(document.root):
        if not is_parent(entry):
            hashes_by_key[entry.name] = _hash_node(entry.value, hashes_by_node)
    return hashes_by_key


def _hash_node(node: "Node", hashes_by_node: dict[int, int]) -> int:
    """Hash a node with all that it holds.

    Each node's hash is remembered by its `id`, as aliases can repeat a node without end.
    """
    if id(node) in hashes_by_node:
        return hashes_by_node[id(node)]
    hashes_by_node[id(node)] = 0  # For now, in case the node holds itself.
    child_hashes = [_hash_node(child, hashes_by_node) for child in _children_of(node)]
    content = tuple(child_hashes) or str(node.value)
    hashes_by_node[id(node)] = hash((node.tag, content))
    return hashes_by_node[id(node)]


def _children_of(node: "Node") -> list["Node"]:
    """Return a list's items, or a mapping's keys and values. A scalar has none."""
    if is_scalar(node):
        return []
    if not is_mapping(node):
        return list(node.value)
    children = []
    for key, value in node.value:
        children += [key, value]
    return children


def find_flow_mapping(text: str, key: str) -> FlowMapping | None:
    """Find the mapping that has the key or would get it, if that mapping is written in braces."""
    document = _parse_frontmatter(text)
    if document is None or document.root is None or not is_mapping(document.root):
        return None
    mapping = document.root
    prefix = ""
    for entry in entries_of(document.root):
        if is_mapping(entry.value) and key.startswith(entry.name + "."):
            mapping = entry.value
            prefix = entry.name + "."
    is_in_braces = getattr(mapping, "flow_style", False)
    if not is_in_braces:
        return None

    entries = {}
    for key_node, value_node in mapping.value:
        entries[str(key_node.value)] = FlowEntry(
            key_start=document.offset + key_node.start_mark.index,
            value_start=document.offset + value_node.start_mark.index,
            end=document.offset + value_node.end_mark.index,
        )
    opening_brace = text.index("{", document.offset + mapping.start_mark.index)
    return FlowMapping(prefix, opening_brace + 1, entries)


def _parse_frontmatter(text: str) -> _Document | None:
    """Parse a file's frontmatter as it stands. Return None if it isn't valid YAML.

    A file without frontmatter counts as an empty document.
    """
    import yaml

    fenced = re.match(_FENCED, text)
    if not fenced:
        return _Document(root=None, offset=0)
    try:
        root = compose(fenced["content"])
    except (yaml.YAMLError, TooComplex):
        return None
    return _Document(root, offset=fenced.start("content"))
