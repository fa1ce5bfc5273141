"""The outline of a Markdown file, and how a section is taken out of it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from memtui.formats import markdown
from memtui.formats.links import Definition, definitions, labels_used
from memtui.formats.splice import with_replaced
from memtui.formats.text import BOM, line_end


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
def sections(
    text: str, body_start: int = 0, limit: int = markdown.MAX_PARSED
) -> tuple[Section, ...]:
    body_start += text.startswith(BOM, body_start)
    body = text[body_start:]
    if len(body) > limit:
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


class Parted(NamedTuple):
    rest: str
    parts: list[str]  # The text of each section that was taken out.


def take_out(text: str, chosen: Sequence[Section]) -> Parted:
    """Part a text from some of its sections, none of which lies within another.

    Footnotes and link definitions go wherever they are used, so that each piece stands alone.
    """
    defined = definitions(text)
    parts = [_with_definitions(text, section, defined) for section in chosen]
    holes = [((section.start, section.end), "") for section in chosen]
    used_by_rest = labels_used(with_replaced(text, holes)) if defined else set()
    used_by_parts = {each.label for part in parts for each in definitions(part)}

    replacements = []
    for section in chosen:
        inside = [each for each in defined if section.start <= each.start < section.end]
        kept = [text[each.start : each.end] for each in inside if each.label in used_by_rest]
        replacements.append(((section.start, section.end), "".join(kept)))
    for each in defined:
        is_outside = not any(section.start <= each.start < section.end for section in chosen)
        if is_outside and each.label in used_by_parts - used_by_rest:
            replacements.append(((each.start, each.end), ""))

    rest = ""
    done = 0
    for (start, end), kept_text in sorted(replacements):
        rest = _joined(rest, text[done:start], text[:done])
        rest = _joined(rest, kept_text, "\n\n")
        done = end
    return Parted(_joined(rest, text[done:], text[:done]), parts)


def _with_definitions(text: str, section: Section, defined: Sequence[Definition]) -> str:
    """A section's text, followed by the definitions from elsewhere that it uses."""
    part = text[section.start : section.end]
    outside = [each for each in defined if not section.start <= each.start < section.end]
    while outside:  # A footnote may use a definition in its turn.
        used = labels_used(part)
        needed = [each for each in outside if each.label in used]
        if not needed:
            break
        outside = [each for each in outside if each not in needed]
        lines = (text[each.start : each.end].rstrip("\r\n") + line_end(text) for each in needed)
        part = _joined(part, "".join(lines), "\n\n")
    return part


def _joined(first: str, second: str, was_before: str) -> str:
    """Join two pieces so that the second still starts a block of its own.

    `was_before` is the text that the second piece used to follow.
    """
    if not first.strip() or not second.strip() or _ends_in_blank_line(first):
        return first + second
    starts_a_block = re.match(r"#{1,6}\s|[ \t]*\r?\n", second)
    stood_apart = _ends_in_blank_line(was_before) and second.startswith("#")
    if starts_a_block and not stood_apart:
        return first + second
    newline = line_end(first)
    if not first.endswith("\n"):
        first += newline
    return first + newline + second


def _ends_in_blank_line(text: str) -> bool:
    return text.rstrip(" \t\r").endswith("\n") and text[len(text.rstrip()) :].count("\n") > 1
