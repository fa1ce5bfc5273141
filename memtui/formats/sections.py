"""The outline of a Markdown file."""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from memtui.formats import markdown
from memtui.formats.text import BOM


class Section(NamedTuple):
    """A heading with all that stands under it, subsections included."""

    path: tuple[str, ...]  # The headings above it, and last its own.
    line: int
    start: int
    end: int

    @property
    def title(self) -> str:
        return self.path[-1]


@lru_cache(maxsize=1024)
def sections(text: str, body_start: int = 0) -> tuple[Section, ...]:
    body_start += text.startswith(BOM, body_start)
    body = text[body_start:]
    if len(body) > markdown.MAX_PARSED:
        return ()  # The last section's end wouldn't be known.
    offsets = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=body_start))
    first_line, tokens = text.count("\n", 0, body_start) + 1, markdown.blocks(body)
    found: list[Section] = []
    unclosed: list[tuple[int, int]] = []  # Each one's rank, and its place in `found`.
    for token, content in pairwise(tokens):
        if token.type != "heading_open" or token.level or not token.map:
            continue
        rank, start = int(token.tag[1]), offsets[token.map[0]]
        while unclosed and unclosed[-1][0] >= rank:
            at = unclosed.pop()[1]
            found[at] = found[at]._replace(end=start)
        above = found[unclosed[-1][1]].path if unclosed else ()
        unclosed.append((rank, len(found)))
        title = " ".join(content.content.split())
        found.append(Section((*above, title), first_line + token.map[0], start, len(text)))
    return tuple(found)
