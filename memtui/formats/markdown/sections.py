"""The outline of a Markdown file, and how a section is taken out of it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from memtui.formats.markdown import structure
from memtui.formats.markdown.links import Definition, definitions, labels_used
from memtui.text.lines import BOM, line_end
from memtui.text.splice import with_replaced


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
    text: str, body_start: int = 0, limit: int = structure.MAX_PARSED
) -> tuple[Section, ...]:
    body_start += text.startswith(BOM, body_start)
    body = text[body_start:]
    if len(body) > limit:
        return ()  # The last section's end wouldn't be known.
    offsets = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=body_start))
    first_line, tokens = text.count("\n", 0, body_start) + 1, structure.blocks(body)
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
    holes = [((section.start, section.end), "") for section in chosen]
    used_by_rest = _labels_needed(with_replaced(text, holes), text, defined)
    parts = [_with_definitions(text, section, defined, used_by_rest) for section in chosen]
    used_by_parts = {each.label for part in parts for each in definitions(part)}

    replacements = []
    for section in chosen:
        inside = [each for each in defined if section.start <= each.start < section.end]
        kept = [each for each in inside if each.label in used_by_rest]
        replacements.append(((section.start, section.end), _listed(text, kept)))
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


def _labels_needed(piece: str, text: str, defined: Sequence[Definition]) -> set[str]:
    """The labels that a piece of a text uses, and those that their footnotes use in turn."""
    needed: set[str] = set()
    new = labels_used(piece) if defined else set()
    while new:
        needed |= new
        new = labels_used(_listed(text, [each for each in defined if each.label in new])) - needed
    return needed


def _with_definitions(
    text: str, section: Section, defined: Sequence[Definition], used_by_rest: set[str]
) -> str:
    """A section's text with the definitions that it uses, less those that only the rest uses."""
    inside = [each for each in defined if section.start <= each.start < section.end]
    used = _labels_needed(_without(text, section, inside, used_by_rest), text, defined)
    part = _without(text, section, inside, used_by_rest - used)
    from_outside = [each for each in defined if each.label in used and each not in inside]
    return _joined(part, _listed(text, from_outside), "\n\n")


def _without(text: str, section: Section, inside: Sequence[Definition], labels: set[str]) -> str:
    """A section's text, less its definitions of some labels."""
    holes = []
    for each in inside:
        if each.label in labels:
            holes.append(((each.start - section.start, each.end - section.start), ""))
    return with_replaced(text[section.start : section.end], holes)


def _listed(text: str, chosen: Sequence[Definition]) -> str:
    """Some of a text's definitions, one under another."""
    newline = line_end(text)
    pieces = []
    follows_a_footnote = False
    for each in chosen:
        is_footnote = each.label.startswith("^")
        if follows_a_footnote and not is_footnote:
            pieces.append(newline)  # It would be read as part of the footnote.
        pieces.append(text[each.start : each.end].rstrip("\r\n") + newline)
        follows_a_footnote = is_footnote
    return "".join(pieces)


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
