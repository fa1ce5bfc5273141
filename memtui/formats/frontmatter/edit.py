"""Set one key of a file's frontmatter. Only that key's own lines, or its own span, change."""

import re
from collections.abc import Iterator

from memtui.formats.frontmatter import yaml_header
from memtui.formats.frontmatter.header import Header, Reader, Value
from memtui.text.lines import line_at, line_end, split_lines


class CannotEdit(Exception):
    """The file is sound, but memtui has no safe way to make this edit."""


def set_key(text: str, read: Reader, key: str, value: Value) -> str:
    """Give `key` a value; an empty list removes it. A key `a.b` is written under `a:`.

    The result is read back, both as the agent reads it and as YAML, which other tools expect.
    """
    objection = ""
    for edited in _candidates(text, read, key, value):
        if not (fault := _objection(text, edited, read, key, value)):
            return edited
        objection = objection or fault
    raise CannotEdit(objection)


def _objection(old: str, new: str, read: Reader, key: str, value: Value) -> str:
    before, after = read(old), read(new)
    if (after.values.get(key, []) if after and not after.error else []) != value:
        return "it would not be read back as it was typed"
    was, now = (dict(header.values) if header else {} for header in (before, after))
    own = {key, key.partition(".")[0]}
    if changed := [other for other in was if other not in own and was[other] != now.get(other)]:
        return f"that would change `{changed[0]}` too"
    was_yaml, now_yaml = yaml_header.outline(old), yaml_header.outline(new)
    if was_yaml is not None and now_yaml is None:
        return "the result would not be valid YAML, as when an alias loses its anchor"
    others = (other for other in was_yaml or () if other != key)
    changed = [k for k in others if was_yaml and was_yaml[k] != (now_yaml or {}).get(k)]
    return f"that would change `{changed[0]}` too" if changed else ""


def _candidates(text: str, read: Reader, key: str, value: Value) -> Iterator[str]:
    """The edit in each way of spelling the value, the plainest first."""
    header, newline = read(text), line_end(text)
    flow = yaml_header.flow_mapping(text, key)
    for spelling in _spellings(value):
        if header and flow:
            yield _in_flow_mapping(text, flow, key, value, spelling)
        if header:
            yield _in_lines(text, header, key, value, spelling)
        else:
            block = ["---", *_entry(key, spelling, ""), "---", ""]
            yield text if value == [] else newline.join(block) + text


def _quoted(text: str) -> str:
    """Quoted so that YAML and a reader that never unescapes agree, where that can be done."""
    return f"'{text}'" if '"' in text or "\\" in text else f'"{text}"'


def _escaped(text: str) -> str:
    """For a reader of real YAML. Some take --- anywhere as the end of the frontmatter."""
    special = r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-'
    return '"' + re.sub(special, lambda found: f"\\u{ord(found[0]):04x}", text) + '"'


def _spellings(value: Value) -> Iterator[list[str]]:
    """What follows the key's colon, and then the lines below it."""
    if isinstance(value, bool):
        yield [str(value).lower()]
    elif isinstance(value, list):
        for spell in (_quoted, _escaped):
            yield ["", *(f"- {spell(item)}" for item in value)]
    else:
        plain = re.fullmatch(r"[^\W\d_](?:(?!: | #)[^\n\t])*(?<![: ])", value)
        if plain and not re.fullmatch(r"(?i)true|false|null|yes|no|on|off|infinity", value):
            yield [value]
        yield [_quoted(value)]
        yield ["|-", *value.split("\n")]
        yield [_escaped(value)]


def _entry(key: str, spelling: list[str], indent: str) -> list[str]:
    parent, dot, child = key.partition(".")
    if dot:
        return [f"{indent}{parent}:", *_entry(child, spelling, indent + "  ")]
    below = (f"{indent}  {line}" for line in spelling[1:])
    return [f"{indent}{key}: {spelling[0]}".rstrip(" "), *below]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _in_flow_mapping(
    text: str, flow: yaml_header.FlowMapping, key: str, value: Value, spelling: list[str]
) -> str:
    written = spelling[0] or f"[{', '.join(line[2:] for line in spelling[1:])}]"
    name, _, child = key.removeprefix(flow.prefix).partition(".")
    written = f"{{{child}: {written}}}" if child else written
    if name not in flow.entries:
        comma = ", " if flow.entries else ""
        added = "" if value == [] else f"{name}: {written}{comma}"
        return text[: flow.start] + added + text[flow.start :]
    key_start, value_start, end = flow.entries[name]
    if value == []:
        return text[:key_start] + re.sub(r"^[ \t]*,[ \t]*", "", text[end:], count=1)
    return text[:value_start] + written + text[end:]


def _in_lines(text: str, header: Header, key: str, value: Value, spelling: list[str]) -> str:
    lines, newline = split_lines(text), line_end(text)
    if key in header.lines:
        first, last = header.lines[key] - 1, header.last_lines[key]
        # A reader that goes by lines sees less of a wrapped value than YAML does.
        as_yaml = yaml_header.read(text)
        if as_yaml and as_yaml.lines.get(key) == first + 1:
            last = max(last, as_yaml.last_lines[key])
        lines[first:last] = _rewritten(lines[first:last], header, key, value, spelling, newline)
    elif value != []:
        parent, _, child = key.rpartition(".")
        at, name = line_at(text, header.end) - 1, key
        indent = _indent(lines[min(header.lines.values()) - 1]) if header.lines else ""
        if parent in header.lines:
            at, name = header.lines[parent], child
            indent = _indent(lines[at]) if header.last_lines[parent] > at else indent + "  "
        lines[at:at] = [line + newline for line in _entry(name, spelling, indent)]
    return "".join(lines)


def _trailing_comment(line: str) -> str:
    """The `# comment` that ends a line, outside quotes."""
    for match in re.finditer(r"""(?<=[ \t\[,])(?:"[^"]*"|'[^']*')|(?<=[ \t])#[^\r\n]*""", line):
        if match[0].startswith("#"):
            return match[0]
    return ""


def _rewritten(
    old: list[str], header: Header, key: str, value: Value, spelling: list[str], newline: str
) -> list[str]:
    """New lines for a key. Comments stay, and so do list items that are still wanted."""
    indent, was = _indent(old[0]), header.values.get(key)
    places = [number - header.lines[key] for number in header.items.get(key, ())]
    if isinstance(value, list) and isinstance(was, list) and value and was:
        dashed = {
            at for at in places if 0 < at < len(old) and re.match(r"\s*-(?!\s*[\[-])", old[at])
        }
        # An item that runs over several lines has no one line to replace.
        rest = (line.strip() for at, line in enumerate(old) if at and at not in dashed)
        if len(dashed) == len(was) and all(line[:1] in ("", "#") for line in rest):
            items = dict(zip(places, map(str, was), strict=True))
            return _relisted(old, items, value, spelling[1:], newline)
    is_block_text = re.search(r":\s*[|>][-+]?\s*$", old[0])
    comments = [] if is_block_text else [_trailing_comment(" " + line) for line in old]
    new = [indent + comment for comment in comments if comment]
    if value != []:
        new += _entry(key.rpartition(".")[2], spelling, indent)
    end = old[0][len(old[0].rstrip("\r\n")) :] or newline
    return [line + end for line in new]


def _relisted(
    old: list[str], items: dict[int, str], new: list[str], spelt: list[str], newline: str
) -> list[str]:
    from difflib import SequenceMatcher

    places = list(items)
    indent = _indent(old[places[0]])
    slots = [[line] for line in old] + [[]]
    steps = SequenceMatcher(None, list(items.values()), new, False).get_opcodes()
    for tag, i, i_end, j, j_end in steps:
        if tag == "equal":
            continue
        for at in places[i:i_end]:
            # Some agents read a comment after a pattern as part of it, so it gets its own line.
            comment = _trailing_comment(old[at])
            slots[at] = [indent + comment + newline] if comment else []
        added = [indent + line + newline for line in spelt[j:j_end]]
        slots[places[i_end - 1] if i_end else places[0] - 1] += added
    return [line for slot in slots for line in slot]
