"""JSON with comments and trailing commas: read it, and set one value in place."""

import json
import re
from collections.abc import Sequence
from typing import Any

from memtui.formats.text import line_end
from memtui.model import Span

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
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


def _blanked(text: str) -> str:
    """Plain JSON with the same offsets: comments and trailing commas become spaces."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[1] is None else re.sub(r"[^\n]", " ", match[0])

    text = re.sub(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)", blank, text)
    return re.sub(rf"{_STRING}|(,)(?=\s*+[}}\]])", blank, text)


def _members(plain: str, brace: int) -> dict[str, Span]:
    def after_space(at: int) -> int:
        match = _SPACE.match(plain, at)
        return match.end() if match else at

    decoder, members = json.JSONDecoder(), {}
    at = after_space(brace + 1)
    while plain[at] != "}":
        key, at = decoder.raw_decode(plain, at)
        start = after_space(after_space(at) + 1)
        _, end = decoder.raw_decode(plain, start)
        members[key] = (start, end)
        at = after_space(end)
        if plain[at] == ",":
            at = after_space(at + 1)
    return members
