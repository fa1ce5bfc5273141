"""JSON with comments and trailing commas: read it, and edit one value or item in place.

Edits find their place in a copy of the text in which comments and trailing commas are blanked out.
That copy, called `plain` here, is ordinary JSON with the same offsets as the text.
"""

import json
import re
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from memtui.model import Span
from memtui.text.lines import JS_SPACE, line_at, usual_line_end
from memtui.text.splice import replace_spans

# Strings are matched only to be passed over, so that nothing inside one is taken for syntax.
# The group `extra` holds what plain JSON doesn't allow.
_STRING = r'"(?>[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)\*/"
_UNCLOSED_COMMENT = r"/\*(?s:.*)"
_STRING_OR_COMMENT = rf"{_STRING}|(?P<extra>{_COMMENT})|{_UNCLOSED_COMMENT}"
_STRING_OR_TRAILING_COMMA = rf"{_STRING}|(?P<extra>,)(?=\s*+[}}\]])"
# The rest of a line, if it holds at most a comment, and then the next line's indent.
_BREAK_TO_NEXT_LINE = r"[ \t]*(?://[^\r\n]*)?(?P<newline>\r?\n)(?P<indent>[ \t]*)"
_SPACE = re.compile(r"[ \t\r\n]*")


class WrongValue(ValueError):
    """The setting at a path of keys has a value that it can't have."""

    def __init__(self, keys: Sequence[str], fault: str) -> None:
        name = ".".join(keys)
        super().__init__(f"`{name}` {fault}")
        self.keys = keys


def loads(text: str, comments: bool = True) -> dict[str, Any]:
    """Parse a text that holds one JSON object. Raises `json.JSONDecodeError` for anything else.

    Comments and trailing commas are allowed unless `comments` is false.
    """
    plain = _to_plain_json(text) if comments else text
    try:
        value = json.loads(plain)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise json.JSONDecodeError("Too deep or too long", text, 0) from None
    if not isinstance(value, dict):
        raise json.JSONDecodeError("Expecting an object", text, 0)
    return value


def lookup(value: Any, keys: Sequence[str], default: Any = None) -> Any:
    """Follow a path of keys through nested objects, and return what is there or else `default`."""
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return default
        value = value[key]
    return value


def line_of(text: str, *keys: str) -> int:
    """Return the line on which a setting seems to stand, given the keys that lead to it.

    This only searches the text for each key in quotes, from where the previous one was found. So
    the last may be a string value too. A missing one is skipped. If all are missing, return 1.
    """
    offset = 0
    for key in keys:
        key_offset = text.find(json.dumps(key, ensure_ascii=False), offset)
        if key_offset != -1:
            offset = key_offset
    return line_at(text, offset)


def comments_in(text: str) -> list[str]:
    """Return the text's comments, with their `//` or `/* */` marks."""
    matches = re.finditer(_STRING_OR_COMMENT, text)
    return [match["extra"] for match in matches if match["extra"]]


def set_value(text: str, keys: Sequence[str], value: object) -> str:
    """Return the text with a value set at a path of keys.

    Only the old value's own characters are replaced, or a member is added. Nothing else moves.
    A text that is blank, or has only comments, gets a new object at its end.
    """
    plain = _to_plain_json(text)
    if not plain.strip():
        new_object = json.dumps(_nest(keys, value), indent=2) + "\n"
        ends_in_comment = text.rpartition("\n")[2].strip(JS_SPACE) != ""
        if ends_in_comment:
            new_object = "\n" + new_object  # A line comment would swallow the opening brace.
        return text + new_object.replace("\n", usual_line_end(text))
    loads(text)  # Raises unless the text is a valid object.
    return _set_in_object(text, plain, plain.index("{"), keys, value)


def _set_in_object(text: str, plain: str, brace: int, keys: Sequence[str], value: object) -> str:
    """Return the text with a value set at a path of keys, in the object that opens at `brace`.

    `plain` is the text as plain JSON, with the same offsets.
    """
    key = keys[0]
    inner_keys = keys[1:]
    value_text = json.dumps(_nest(inner_keys, value))
    value_spans = _find_value_spans(plain, brace)
    if key not in value_spans:
        member = f"{json.dumps(key)}: {value_text}"
        return _insert_member(text, brace, member, has_others=bool(value_spans))
    start, end = value_spans[key]
    if inner_keys and plain[start] == "{":
        return _set_in_object(text, plain, start, inner_keys, value)
    return text[:start] + value_text + text[end:]


def _nest(keys: Sequence[str], value: object) -> object:
    """Wrap a value in an object for each key: the keys a and b give `{"a": {"b": value}}`."""
    for key in reversed(keys):
        value = {key: value}
    return value


def _insert_member(text: str, brace: int, member: str, has_others: bool) -> str:
    """Add a member at the start of the object that opens at `brace`, in that object's layout.

    At the start, no line that is already there needs a comma.
    """
    after_brace = brace + 1
    line_break = re.compile(_BREAK_TO_NEXT_LINE).match(text, after_brace)
    if not line_break:
        if has_others:
            member += ", "
        return text[:after_brace] + member + text[after_brace:]

    if has_others:
        new_line = line_break["indent"] + member + ","
    else:
        new_line = line_break["indent"] + "  " + member  # That indent is the closing brace's.
    next_line_start = line_break.end("newline")
    return text[:next_line_start] + new_line + line_break["newline"] + text[next_line_start:]


def add_items(text: str, keys: Sequence[str], items: Sequence[str]) -> str:
    """Add items to the end of the list at a path of keys, in the list's own layout.

    A list that is missing is made. A string in its place becomes its first item.
    """
    old_value = None
    if _to_plain_json(text).strip():
        old_value = lookup(loads(text), keys)
    if isinstance(old_value, list):
        return _extend_list(text, keys, items, has_items=bool(old_value))
    if isinstance(old_value, str):
        return set_value(text, keys, [old_value, *items])
    return set_value(text, keys, list(items))


def _extend_list(text: str, keys: Sequence[str], items: Sequence[str], has_items: bool) -> str:
    """Add items to an existing list: a line for each if its `]` is on a later line, else inline."""
    uncommented = blank_comments(text)
    start, end = _find_span(text, keys)
    closing_bracket = end - 1
    # Just past the last item, a trailing comma or the opening bracket.
    content_end = len(uncommented[:closing_bracket].rstrip())
    has_trailing_comma = uncommented[content_end - 1] == ","
    new_items = [json.dumps(item, ensure_ascii=False) for item in items]

    before = text[:content_end]
    if has_items and not has_trailing_comma:
        before += ","
    last_line_break = uncommented.rfind("\n", content_end, end)
    if last_line_break == -1:
        if has_items:
            before += " "
        return before + ", ".join(new_items) + text[content_end:]

    newline = usual_line_end(text)
    indent = _indent_for_items(text, start)
    new_lines = f",{newline}".join(indent + item for item in new_items)
    if has_trailing_comma:
        new_lines += ","
    insert_at = last_line_break + 1
    if text[insert_at:closing_bracket].strip():
        insert_at = closing_bracket  # A comment ends on the bracket's line.
    return before + text[content_end:insert_at] + new_lines + newline + text[insert_at:]


def _indent_for_items(text: str, bracket: int) -> str:
    """Return the indent for a new item of the list that opens at the offset `bracket`.

    It is that of the last item's line or, in an empty list, two more than that of the bracket's.
    """
    uncommented = blank_comments(text)
    item_spans = _find_item_spans(_to_plain_json(text), bracket)
    if not item_spans:
        return _indent_at(uncommented, bracket) + "  "
    last_item_start, _ = item_spans[-1]
    return _indent_at(uncommented, last_item_start)


def _indent_at(text: str, offset: int) -> str:
    """Return the indent of the line that an offset lies on."""
    line_start = text.rfind("\n", 0, offset) + 1
    line = text[line_start:offset]
    return line.removesuffix(line.lstrip())


def remove_items(text: str, keys: Sequence[str], unwanted: Container[str]) -> str:
    """Take items out of the list at a path of keys, each with its comma. Comments stay."""
    plain = _to_plain_json(text)
    list_start, list_end = _find_span(text, keys)
    is_unwanted = {}
    for start, end in _find_item_spans(plain, list_start):
        item = json.loads(plain[start:end])
        is_unwanted[start, end] = isinstance(item, str) and item in unwanted
    return _cut_items(text, is_unwanted, list_end)


def remove_key(text: str, keys: Sequence[str]) -> str:
    """Take the last of these keys out of its object, with its value and comma. Comments stay."""
    plain = _to_plain_json(text)
    object_start, object_end = _find_span(text, keys[:-1])
    is_unwanted = {}
    for member in _list_members(plain, object_start):
        is_unwanted[member.start, member.end] = member.key == keys[-1]
    return _cut_items(text, is_unwanted, object_end)


def _cut_items(text: str, is_unwanted: dict[Span, bool], list_end: int) -> str:
    """Cut the unwanted items out of a list or an object. All items are given, by their spans."""
    uncommented = blank_comments(text)  # It still has any trailing comma.
    cuts = []
    comma = None
    last_kept_comma = None  # The one after the last item that stays.
    for start, end in is_unwanted:
        comma = _find_comma_after(uncommented, end)
        if is_unwanted[start, end]:
            cuts += _cuts_for_item(text, start, end, comma)
        else:
            last_kept_comma = comma

    had_trailing_comma = comma is not None  # By now, `comma` is the last item's.
    if last_kept_comma is not None and not had_trailing_comma:
        cuts.append(_cut_for_last_comma(text, last_kept_comma, list_end))
    return replace_spans(text, [(span, "") for span in cuts])


def _find_comma_after(uncommented: str, offset: int) -> int | None:
    """Return the offset of the comma that comes next after any white space, if one does."""
    offset = _skip_space(uncommented, offset)
    if uncommented[offset] == ",":
        return offset
    return None


def _cuts_for_item(text: str, start: int, end: int, comma: int | None) -> list[Span]:
    """Return the spans to delete for the list item at `text[start:end]` and its comma, if any."""
    if comma is None:
        return [_widen_over_space(text, start, end)]
    if comma == end:
        return [_widen_over_space(text, start, comma + 1)]
    return [(start, end), (comma, comma + 1)]  # A comment between the two stays.


def _cut_for_last_comma(text: str, comma: int, list_end: int) -> Span:
    """Return the span to delete for a comma that no item follows any more.

    A space after the comma goes too, if the list closes on the same line.
    """
    rest_of_list = text[comma + 1 : list_end]
    if rest_of_list.startswith(" ") and "\n" not in rest_of_list:
        return comma, comma + 2
    return comma, comma + 1


def _widen_over_space(text: str, start: int, end: int) -> Span:
    """Widen an item's span to its whole line if it stands there alone.

    If more text follows on its line, widen it over the spaces up to that text. If text only
    precedes it, leave it as it is.
    """
    space_after = re.compile(r"[ \t]*(?P<newline>\r?\n)?").match(text, end)
    if not space_after:
        return start, end
    if not space_after["newline"]:
        return start, space_after.end()
    line_start = text.rfind("\n", 0, start) + 1
    if text[line_start:start].strip():
        return start, end
    return line_start, space_after.end()


def _to_plain_json(text: str) -> str:
    """Return plain JSON with the same offsets: comments and trailing commas become spaces."""
    return re.sub(_STRING_OR_TRAILING_COMMA, _blank_extra, blank_comments(text))


def blank_comments(text: str) -> str:
    """Return the text with spaces in the place of its comments. Every offset stays."""
    return re.sub(_STRING_OR_COMMENT, _blank_extra, text)


def _blank_extra(match: re.Match[str]) -> str:
    """Return spaces for a matched comment or trailing comma, and any other match as it is."""
    if match["extra"] is None:
        return match[0]
    return re.sub(r"[^\n]", " ", match[0])


def _find_span(text: str, keys: Sequence[str]) -> Span:
    """Return the span of the value at a path of keys, which must be there."""
    plain = _to_plain_json(text)
    start = plain.index("{")
    end = len(plain)
    for key in keys:
        start, end = _find_value_spans(plain, start)[key]
    return start, end


def _find_value_spans(plain: str, brace: int) -> dict[str, Span]:
    """Return the span of each key's value, in the object that opens at the offset `brace`."""
    members = _list_members(plain, brace)
    return {member.key: (member.value_start, member.end) for member in members}


class _Member(NamedTuple):
    """One key of an object, with the offsets of the key's start, and of its value."""

    key: str
    start: int
    value_start: int
    end: int


def _list_members(plain: str, brace: int) -> list[_Member]:
    """List the members of the object that opens at the offset `brace`."""
    decoder = json.JSONDecoder()
    members = []
    offset = _skip_space(plain, brace + 1)
    while plain[offset] != "}":
        key, key_end = decoder.raw_decode(plain, offset)
        colon = _skip_space(plain, key_end)
        value_start = _skip_space(plain, colon + 1)
        _, value_end = decoder.raw_decode(plain, value_start)
        members.append(_Member(key, offset, value_start, value_end))
        offset = _skip_comma(plain, value_end)
    return members


def _find_item_spans(plain: str, bracket: int) -> list[Span]:
    """Return the span of each item, in the list that opens at the offset `bracket`."""
    decoder = json.JSONDecoder()
    spans = []
    offset = _skip_space(plain, bracket + 1)
    while plain[offset] != "]":
        _, item_end = decoder.raw_decode(plain, offset)
        spans.append((offset, item_end))
        offset = _skip_comma(plain, item_end)
    return spans


def _skip_space(plain: str, offset: int) -> int:
    """Return the first offset, from this one on, that isn't white space."""
    space = _SPACE.match(plain, offset)
    if space:
        return space.end()
    return offset


def _skip_comma(plain: str, offset: int) -> int:
    """Return the offset past any white space, one comma if there is one, and the space after it."""
    offset = _skip_space(plain, offset)
    if plain[offset] == ",":
        return _skip_space(plain, offset + 1)
    return offset
