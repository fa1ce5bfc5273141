"""The ways in which a value can be written in frontmatter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.formats.frontmatter.header import Bare, Value

_NEEDS_NO_QUOTES = (
    r"[^\W\d_]"  # It starts with a letter,
    r"(?:(?!: | #)[^\n\t])*"  # is one line with nothing that starts a mapping or a comment,
    r"(?<![: ])"  # and ends in neither a colon nor a space.
)
_RESERVED_WORD = r"(?i)true|false|null|yes|no|on|off|infinity"
_NEEDS_ESCAPING = (
    r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]'
    r"|(?<=--)-"  # Some readers take --- anywhere as the end of the frontmatter.
)


class Spelling(NamedTuple):
    """One way to write a value after its key."""

    after_colon: str  # Empty for a list.
    lines_below: list[str]  # Not yet indented.


def spellings_of(value: Value) -> Iterator[Spelling]:
    """Yield each way to write a value, the plainest first."""
    if isinstance(value, bool):
        yield Spelling(str(value).lower(), lines_below=[])
    elif isinstance(value, Bare):
        yield Spelling(value, lines_below=[])
    elif isinstance(value, list):
        yield Spelling("", lines_below=[f"- {_quote(item)}" for item in value])
        yield Spelling("", lines_below=[f"- {_quote_with_escapes(item)}" for item in value])
    else:
        if re.fullmatch(_NEEDS_NO_QUOTES, value) and not re.fullmatch(_RESERVED_WORD, value):
            yield Spelling(value, lines_below=[])
        yield Spelling(_quote(value), lines_below=[])
        yield Spelling("|-", lines_below=value.split("\n"))
        yield Spelling(_quote_with_escapes(value), lines_below=[])


def _quote(text: str) -> str:
    """Quote a text so that YAML and a reader that never unescapes agree, where that can be done."""
    if '"' in text or "\\" in text:
        return f"'{text}'"
    return f'"{text}"'


def _quote_with_escapes(text: str) -> str:
    """Put a text in double quotes, with Unicode escapes that only a reader of real YAML undoes."""

    def escape(character: re.Match[str]) -> str:
        code = ord(character[0])
        return f"\\u{code:04x}"

    escaped = re.sub(_NEEDS_ESCAPING, escape, text)
    return f'"{escaped}"'


def entry_lines(key: str, spelling: Spelling, indent: str) -> list[str]:
    """Return the lines, without ends, that set a key. A key `a.b` is written under `a:`."""
    if "." in key:
        parent, _, child = key.partition(".")
        return [f"{indent}{parent}:", *entry_lines(child, spelling, indent + "  ")]
    key_line = f"{indent}{key}: {spelling.after_colon}".rstrip(" ")
    lines_below = [f"{indent}  {line}" for line in spelling.lines_below]
    return [key_line, *lines_below]


def flow_text(spelling: Spelling) -> str:
    """Return a value as it is written inside braces, where a list takes the form `[a, b]`."""
    if spelling.after_colon:
        return spelling.after_colon
    items = [line.removeprefix("- ") for line in spelling.lines_below]
    return "[" + ", ".join(items) + "]"
