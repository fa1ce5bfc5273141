"""The edits that could set a frontmatter key, before any of them is read back and checked."""

import re
from collections.abc import Iterator

from memtui.formats.frontmatter.header import Reader, Value
from memtui.formats.frontmatter.line_edits import set_in_lines
from memtui.formats.frontmatter.spelling import Spelling, entry_lines, flow_text, spellings_of
from memtui.formats.frontmatter.yaml_layout import FlowMapping, find_flow_mapping
from memtui.text.lines import usual_line_end


def candidate_edits(text: str, read: Reader, key: str, value: Value) -> Iterator[str]:
    """Yield texts in which the key may be set, with the plainest spelling of the value first.

    An empty list removes the key. Where the keys stand in braces, each spelling is tried there
    and then on lines of its own. The caller must check which text reads back rightly.
    """
    header = read(text)
    flow_mapping = find_flow_mapping(text, key)
    for spelling in spellings_of(value):
        if header:
            if flow_mapping:
                yield _set_in_flow_mapping(text, flow_mapping, key, value, spelling)
            yield set_in_lines(text, header, key, value, spelling)
        elif value == []:
            yield text  # There is nothing to remove.
        else:
            yield _add_frontmatter(text, key, spelling)


def _add_frontmatter(text: str, key: str, spelling: Spelling) -> str:
    """Put new frontmatter with one key before a text that has none."""
    newline = usual_line_end(text)
    lines = ["---", *entry_lines(key, spelling, indent=""), "---"]
    return newline.join(lines) + newline + text


def _set_in_flow_mapping(
    text: str, mapping: FlowMapping, key: str, value: Value, spelling: Spelling
) -> str:
    """Replace a key's value in a mapping in braces, or add the key at that mapping's start.

    An empty list removes the key, with the comma after it.
    """
    name, _, child = key.removeprefix(mapping.prefix).partition(".")
    entry = mapping.entries.get(name)
    if value == []:
        if entry is None:
            return text
        after_comma = re.sub(r"^[ \t]*,[ \t]*", "", text[entry.end :], count=1)
        return text[: entry.key_start] + after_comma

    value_text = flow_text(spelling)
    if child:
        value_text = "{" + f"{child}: {value_text}" + "}"
    if entry is not None:
        return text[: entry.value_start] + value_text + text[entry.end :]
    new_entry = f"{name}: {value_text}"
    if mapping.entries:
        new_entry += ", "
    return text[: mapping.start] + new_entry + text[mapping.start :]
