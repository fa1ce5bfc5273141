"""The lines that their author meant to be in a fenced block of code.

People nest blocks with equal fences, though to Markdown the inner one's end closes the outer. So
this follows the author, where `structure.py` follows the parser.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\s*(?P<language>[^`\s]*)[^`]*$")


class Fence(NamedTuple):
    """The line that opens a block."""

    line: int
    language: str


@lru_cache(maxsize=256)
def find_fences(text: str) -> dict[int, Fence]:
    """Return the innermost block's fence for each line of a block, by the line's number."""
    fences = {}
    open_fences: list[Fence] = []
    for number, line in enumerate(text.split("\n"), 1):
        fence = _FENCE.match(line)
        if fence and (fence["language"] or not open_fences):
            open_fences.append(Fence(number, fence["language"].lower()))
        if open_fences:
            fences[number] = open_fences[-1]
        if fence and open_fences[-1].line != number:
            open_fences.pop()
    return fences
