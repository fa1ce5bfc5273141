"""Add, replace or remove the lines of one frontmatter key, and keep the comments among them."""

import re

from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, Value
from memtui.formats.frontmatter.spelling import Spelling, entry_lines
from memtui.text.lines import ending_of, line_at, split_lines, usual_line_end

_SIMPLE_ITEM = r"\s*-(?!\s*[\[-])"  # A dash, with no further list after it.
_OPENS_BLOCK_TEXT = r":\s*[|>][-+]?\s*$"
_STRING_OR_COMMENT = r"""(?<=[ \t\[,])(?:"[^"]*"|'[^']*')|(?<=[ \t])#[^\r\n]*"""


def set_in_lines(text: str, header: Header, key: str, value: Value, spelling: Spelling) -> str:
    """Return the text with a key's own lines replaced or added. An empty list removes them."""
    if key in header.lines:
        return _replace_key(text, header, key, value, spelling)
    if value == []:
        return text
    return _add_key(text, header, key, spelling)


def _add_key(text: str, header: Header, key: str, spelling: Spelling) -> str:
    """Add a key at the end of the frontmatter, or first under its parent if that is there."""
    lines = split_lines(text)
    indent = ""
    if header.lines:
        first_key_line = min(header.lines.values())
        indent = _indent_of(lines[first_key_line - 1])

    parent, _, child = key.rpartition(".")
    if parent in header.lines:
        after_line = header.lines[parent]
        parent_has_children = header.last_lines[parent] > after_line
        if parent_has_children:
            first_child = lines[after_line]  # Lines count from 1, so this is the next one.
            indent = _indent_of(first_child)
        else:
            indent += "  "
        new_lines = entry_lines(child, spelling, indent)
    else:
        closing_fence_line = line_at(text, header.end)
        after_line = closing_fence_line - 1
        new_lines = entry_lines(key, spelling, indent)

    newline = usual_line_end(text)
    added = [line + newline for line in new_lines]
    return "".join(lines[:after_line] + added + lines[after_line:])


def _replace_key(text: str, header: Header, key: str, value: Value, spelling: Spelling) -> str:
    """Give a key new lines. Comments stay, and so do the lines of list items still wanted."""
    lines = split_lines(text)
    newline = usual_line_end(text)
    start = header.lines[key] - 1
    end = _last_line_of(text, header, key)
    old_lines = lines[start:end]

    old_items = _find_one_line_items(old_lines, header, key)
    if old_items and isinstance(value, list) and value:
        lines[start:end] = _update_list(old_lines, old_items, value, spelling, newline)
    else:
        if _reads_comment_as_words(header, key, old_lines):
            old_lines[0] = old_lines[0].replace(_trailing_comment(old_lines[0]), "")
        lines[start:end] = _rewrite_entry(old_lines, key, value, spelling, newline)
    return "".join(lines)


def _reads_comment_as_words(header: Header, key: str, old_lines: list[str]) -> bool:
    """Whether the agent reads what follows a `#` in a description as a part of it."""
    comment = _trailing_comment(old_lines[0]).strip()
    return key == "description" and bool(comment) and comment in str(header.values[key])


def _last_line_of(text: str, header: Header, key: str) -> int:
    """Return the last line of a key's value, as the header or as YAML has it, whichever is later.

    A reader that goes by lines sees less of a wrapped value than YAML does.
    """
    last_line = header.last_lines[key]
    as_yaml = yaml_header.read(text)
    if as_yaml and as_yaml.lines.get(key) == header.lines[key]:
        return max(last_line, as_yaml.last_lines[key])
    return last_line


def _find_one_line_items(lines: list[str], header: Header, key: str) -> dict[int, str]:
    """Return a key's list items by their index in `lines`, which are that key's own lines.

    The result is empty unless each item has exactly one `-` line to itself: an item that runs over
    several lines has no one line to replace.
    """
    items = header.values.get(key)
    if not isinstance(items, list):
        return {}
    item_indexes = [line - header.lines[key] for line in header.items.get(key, ())]
    starts_an_item = set(item_indexes)
    items_on_own_line = 0
    for index, line in enumerate(lines[1:], start=1):
        content = line.strip()
        if index in starts_an_item and re.match(_SIMPLE_ITEM, line):
            items_on_own_line += 1
        elif content and not content.startswith("#"):
            return {}
    if items_on_own_line != len(items):
        return {}
    return {index: str(item) for index, item in zip(item_indexes, items, strict=True)}


def _update_list(
    old_lines: list[str],
    old_items: dict[int, str],
    new_items: list[str],
    spelling: Spelling,
    newline: str,
) -> list[str]:
    """Return a list's lines with only those changed whose items are removed or added.

    `old_items` holds each item by its index in `old_lines`. `spelling` has a line for each of
    `new_items`. New lines go after the last old item that they replace or follow.
    """
    from difflib import SequenceMatcher

    item_indexes = list(old_items)
    indent = _indent_of(old_lines[item_indexes[0]])
    new_item_lines = [indent + line + newline for line in spelling.lines_below]
    replacements = [[line] for line in old_lines]  # The lines that each old line turns into.
    matcher = SequenceMatcher(None, list(old_items.values()), new_items, autojunk=False)
    for action, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        if action == "equal":
            continue
        for index in item_indexes[old_start:old_stop]:
            replacements[index] = _only_comment_of(old_lines[index], indent, newline)
        added_lines = new_item_lines[new_start:new_stop]
        if old_stop == 0:
            above_first_item = item_indexes[0] - 1
            replacements[above_first_item] += added_lines
        else:
            previous_item = item_indexes[old_stop - 1]
            replacements[previous_item] += added_lines

    new_lines = []
    for replacement in replacements:
        new_lines += replacement
    return new_lines


def _only_comment_of(item_line: str, indent: str, newline: str) -> list[str]:
    """Return the lines that are left of a removed item: one for its comment, or none.

    Some agents read a comment after a pattern as part of it, so it gets its own line.
    """
    comment = _trailing_comment(item_line)
    if not comment:
        return []
    return [indent + comment + newline]


def _rewrite_entry(
    old_lines: list[str], key: str, value: Value, spelling: Spelling, newline: str
) -> list[str]:
    """Return wholly new lines for a key, below the comments that its old lines had.

    If the value is an empty list, only the comments are left.
    """
    key_line = old_lines[0]
    indent = _indent_of(key_line)
    new_lines = []
    if not re.search(_OPENS_BLOCK_TEXT, key_line):  # In a block of text, # starts no comment.
        for line in old_lines:
            comment = _trailing_comment(" " + line)  # The space lets one start the line too.
            if comment:
                new_lines.append(indent + comment)
    if value != []:
        name_without_parent = key.split(".")[-1]
        new_lines += entry_lines(name_without_parent, spelling, indent)
    ending = ending_of(key_line) or newline
    return [line + ending for line in new_lines]


def _trailing_comment(line: str) -> str:
    """Return the `# comment` that ends a line, outside quotes, or "" if it has none."""
    for match in re.finditer(_STRING_OR_COMMENT, line):
        if match[0].startswith("#"):
            return match[0]
    return ""


def _indent_of(line: str) -> str:
    """Return the spaces and tabs that a line starts with."""
    content = line.lstrip(" \t")
    return line.removesuffix(content)
