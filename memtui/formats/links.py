"""Markdown links to files, and where each one's target stands in the text."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from memtui.formats import markdown

_CODE_OR_LINK = re.compile(
    r"`[^`\n]*`|\]\( *(?:<([^<>\n#]+)|([^\s()#<>]+)(?=[\s)#]))|^ {0,3}\[[^\]^]+\]: +([^\s#<>]+)"
)


class Link(NamedTuple):
    path: str  # Without its anchor and its percent signs.
    line: int
    start: int
    end: int


@lru_cache(maxsize=4096)
def links(text: str) -> tuple[Link, ...]:
    """Addresses, placeholders and links in code are left out."""
    if "](" not in text and "]: " not in text:
        return ()
    text, found, offset = text[: markdown.MAX_PARSED], [], 0
    for number, line in enumerate(text.split("\n"), 1):
        for match in _CODE_OR_LINK.finditer(line) if "]" in line else ():
            if (group := match.lastindex) and not re.search(r"^//|[:{$*\\?]", match[group]):
                start, end = match.span(group)
                found.append(Link(unquote(match[group]), number, offset + start, offset + end))
        offset += len(line) + 1
    code = markdown.lines_of(text, "fence", "code_block") if found else set()
    return tuple(link for link in found if link.line not in code)
