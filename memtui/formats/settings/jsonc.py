"""JSON with comments and trailing commas: read it, and edit one value or item in place."""

import json
import re
from collections.abc import Container, Sequence
from typing import Any

from memtui.model import Span
from memtui.text.lines import line_end
from memtui.text.splice import with_replaced

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_STRING_OR_COMMENT = rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)"
_SPACE = re.compile(r"[ \t\r\n]*")


class WrongValue(ValueError):
    def __init__(self, keys: Sequence[str], fault: str) -> None:
        super().__init__(f"`{'.'.join(keys)}` {fault}")
        self.keys = keys


def line_of(text: str, *keys: str) -> int:
    """Where the last of these keys or values is written, each after the one before."""
    at = 0
    for key in keys:
        at = max(at, text.find(json.dumps(key, ensure_ascii=False), at))
    return text.count("\n", 0, at) + 1


def loads(text: str, comments: bool = True) -> dict[str, Any]:
    """The object in `text`. Raises `json.JSONDecodeError` for anything else."""
    try:
        value = json.loads(_blanked(text) if comments else text)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise json.JSONDecodeError("Too deep or too long", text, 0) from None
    if not isinstance(value, dict):
        raise json.JSONDecodeError("Expecting an object", text, 0)
    return value


def lookup(value: Any, keys: Sequence[str], default: Any = None) -> Any:
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return default
        value = value[key]
    return value


def set_value(text: str, keys: Sequence[str], value: object) -> str:
    """Replace the value's own characters, or add a member. Nothing else moves."""
    newline = line_end(text)
    if not _blanked(text).strip():
        return text + (json.dumps(_nested(keys, value), indent=2) + "\n").replace("\n", newline)
    loads(text)
    plain = _blanked(text)
    start = plain.index("{")
    for depth, key in enumerate(keys):
        members = _members(plain, start)
        inner = _nested(keys[depth + 1 :], value)
        if key not in members:
            return _insert(text, start, f"{json.dumps(key)}: {json.dumps(inner)}", bool(members))
        start, end = members[key]
        if depth == len(keys) - 1 or plain[start] != "{":
            break
    return text[:start] + json.dumps(inner) + text[end:]


def comments_in(text: str) -> list[str]:
    return [found[1] for found in re.finditer(_STRING_OR_COMMENT, text) if found[1]]


def add_items(text: str, keys: Sequence[str], items: Sequence[str]) -> str:
    """Add to the end of a list, in the list's own layout. A list that is missing is made."""
    old = lookup(loads(text), keys) if _blanked(text).strip() else None
    if not isinstance(old, list):
        kept = [old] if isinstance(old, str) else []
        return set_value(text, keys, [*kept, *items])
    plain = _blanked(text, keep_commas=True)
    start, end = _span_of(text, keys)
    written = [json.dumps(item, ensure_ascii=False) for item in items]
    last = len(plain[: end - 1].rstrip())  # Just past the last item, a comma or the bracket.
    has_last_comma = plain[last - 1] == ","
    comma = "," if old and not has_last_comma else ""
    closing_line = plain.rfind("\n", last, end) + 1
    if not closing_line:
        gap = " " if old else ""
        return text[:last] + comma + gap + ", ".join(written) + text[last:]
    if old:
        indent = _indent_at(plain, _items(_blanked(text), start)[-1][0])
    else:
        indent = _indent_at(plain, start) + "  "
    if text[closing_line : end - 1].strip():
        closing_line = end - 1  # A comment ends on the bracket's line.
    newline = line_end(text)
    lines = f",{newline}".join(indent + item for item in written)
    lines += "," + newline if has_last_comma else newline
    return text[:last] + comma + text[last:closing_line] + lines + text[closing_line:]


def remove_items(text: str, keys: Sequence[str], unwanted: Container[str]) -> str:
    """Take items out of a list, each with its comma. Comments and the other items stay."""
    strict = _blanked(text)
    plain = _blanked(text, keep_commas=True)
    start, end = _span_of(text, keys)
    cuts = []
    last_comma = None  # The one after the last item that stays.
    comma = None
    for item_start, item_end in _items(strict, start):
        following = _after_space(plain, item_end)
        comma = (following, following + 1) if plain[following] == "," else None
        item = json.loads(strict[item_start:item_end])
        if not (isinstance(item, str) and item in unwanted):
            last_comma = comma
        elif comma and following == item_end:
            cuts.append(_with_its_space(text, item_start, item_end + 1))
        elif comma:
            cuts += [(item_start, item_end), comma]
        else:
            cuts.append(_with_its_space(text, item_start, item_end))
    if last_comma and not comma:
        has_space = text[last_comma[1]] == " " and "\n" not in text[last_comma[1] : end]
        cuts.append((last_comma[0], last_comma[1] + has_space))
    return with_replaced(text, [(span, "") for span in cuts])


def _with_its_space(text: str, start: int, end: int) -> Span:
    """An item's span with the spaces after it, or its whole line if it stands there alone."""
    line_start = text.rfind("\n", 0, start) + 1
    rest = re.compile(r"[ \t]*(\r?\n)?").match(text, end)
    if not rest:
        return start, end
    if not rest[1]:
        return start, rest.end()
    if text[line_start:start].strip():
        return start, end
    return line_start, rest.end()


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _span_of(text: str, keys: Sequence[str]) -> Span:
    plain = _blanked(text)
    span = (plain.index("{"), len(plain))
    for key in keys:
        span = _members(plain, span[0])[key]
    return span


def _insert(text: str, brace: int, member: str, others: bool) -> str:
    """Add a first member, so that no line that is already there needs a comma."""
    opening = re.compile(r"[ \t]*(?://[^\r\n]*)?(\r?\n)([ \t]*)").match(text, brace + 1)
    if opening:
        at = opening.end(1)
        line = opening[2] + (member + "," if others else "  " + member) + opening[1]
        return text[:at] + line + text[at:]
    return text[: brace + 1] + member + (", " if others else "") + text[brace + 1 :]


def _nested(keys: Sequence[str], value: object) -> object:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _blanked(text: str, keep_commas: bool = False) -> str:
    """Plain JSON with the same offsets: comments and trailing commas become spaces."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[1] is None else re.sub(r"[^\n]", " ", match[0])

    text = re.sub(_STRING_OR_COMMENT, blank, text)
    if keep_commas:
        return text
    return re.sub(rf"{_STRING}|(,)(?=\s*+[}}\]])", blank, text)


def _after_space(plain: str, at: int) -> int:
    match = _SPACE.match(plain, at)
    return match.end() if match else at


def _after_comma(plain: str, at: int) -> int:
    at = _after_space(plain, at)
    return _after_space(plain, at + 1) if plain[at] == "," else at


def _members(plain: str, brace: int) -> dict[str, Span]:
    decoder = json.JSONDecoder()
    members = {}
    at = _after_space(plain, brace + 1)
    while plain[at] != "}":
        key, at = decoder.raw_decode(plain, at)
        start = _after_space(plain, _after_space(plain, at) + 1)
        _, end = decoder.raw_decode(plain, start)
        members[key] = (start, end)
        at = _after_comma(plain, end)
    return members


def _items(plain: str, bracket: int) -> list[Span]:
    decoder = json.JSONDecoder()
    items = []
    at = _after_space(plain, bracket + 1)
    while plain[at] != "]":
        _, end = decoder.raw_decode(plain, at)
        items.append((at, end))
        at = _after_comma(plain, end)
    return items
