"""Find `@path` imports as CodeBuddy does: by counting backticks, not by parsing Markdown."""

import re
from functools import lru_cache
from typing import NamedTuple

from memtui.formats.markdown import structure
from memtui.model import Span
from memtui.text.lines import JS_SPACE, line_at


class Mention(NamedTuple):
    written: str
    line: int
    glued_to: str  # The character before the @, unless that is white space.
    hidden: bool  # An odd number of backticks precedes it.


@lru_cache(maxsize=4096)
def mentions(raw: str, body: Span) -> tuple[Mention, ...]:
    text = raw[slice(*body)]
    if "@" not in text:
        return ()
    ticks = [(m.start(), len(m[0])) for m in re.finditer("`+", text)][::-1]
    singles = triples = counted = 0
    line, found = line_at(raw, body[0]), []
    for match in re.finditer(f"@([^@{JS_SPACE}]+)", text):
        at = match.start()
        while ticks and ticks[-1][0] < at:
            length = ticks.pop()[1]
            singles, triples = singles + (length == 1), triples + length // 3
        line, counted = line + text.count("\n", counted, at), at
        before = text[max(0, at - 1) : at].strip(JS_SPACE)
        found.append(Mention(match[1], line, before, bool(singles % 2 or triples % 2)))
    return tuple(found)


def is_in_code(raw: str, mention: Mention) -> bool:
    """Whether Markdown agrees that the mention is code, so that hiding it was meant."""
    for token in structure.blocks(raw):
        if not token.map or not token.map[0] < mention.line <= token.map[1]:
            continue
        if token.type == "fence":  # One that is never closed holds all the rest by mistake.
            return token.content.count("\n") < token.map[1] - token.map[0] - 1 and (
                raw.split("\n")[token.map[1] - 1].strip(" \t\r>").startswith(token.markup)
            )
        if token.type == "inline":
            spans = (part for part in structure.inline(token.content) if part.type == "code_inline")
            return any("@" + mention.written.split("`")[0] in span.content for span in spans)
    return False


def imported_paths(text: str) -> list[str]:
    found = mentions(text, (0, len(text)))
    return [mention.written for mention in found if not (mention.hidden or mention.glued_to)]
