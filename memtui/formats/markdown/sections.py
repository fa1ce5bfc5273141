"""The outline of a Markdown file, and how a section is taken out of it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memtui.formats.markdown import structure
from memtui.formats.markdown.links import Definition, definitions, labels_used
from memtui.model import Span
from memtui.text.lines import BOM, collapse_spaces, line_at, usual_line_end
from memtui.text.splice import replace_spans

_HEADING_OR_BLANK_LINE = r"#{1,6}\s|[ \t]*\r?\n"


class Section(NamedTuple):
    """A heading with all that stands under it, subsections included."""

    path: tuple[str, ...]  # The headings above it, and last its own.
    line: int
    start: int
    end: int

    @property
    def title(self) -> str:
        return self.path[-1]


class Parted(NamedTuple):
    """A text after some of its sections were taken out."""

    rest: str
    parts: list[str]  # The text of each section that was taken out.


@lru_cache(maxsize=1024)
def sections(
    text: str, body_start: int = 0, limit: int = structure.MAX_PARSED
) -> tuple[Section, ...]:
    """Return a section for each heading from `body_start` on, but for those in lists or quotes.

    A body of over `limit` characters gives none, as the last section's end wouldn't be known.
    """
    if text.startswith(BOM, body_start):
        body_start += len(BOM)
    body = text[body_start:]
    if len(body) > limit:
        return ()
    line_starts = structure.line_starts(body)
    first_line = line_at(text, body_start)

    outline: list[Section] = []
    open_by_rank: dict[int, int] = {}  # The index in `outline` of each section not yet ended.
    for token, next_token in pairwise(structure.blocks(body)):
        if token.type != "heading_open" or not token.map:
            continue
        if token.level > 0:
            continue  # It is inside a list or a quote.
        line_index = token.map[0]
        start = body_start + line_starts[line_index]
        rank = structure.heading_rank(token)
        _end_open_sections(outline, open_by_rank, rank, end=start)

        titles_above = [outline[index].title for index in open_by_rank.values()]
        title = collapse_spaces(next_token.content)
        open_by_rank[rank] = len(outline)
        # It runs to the text's end, unless a later heading ends it.
        outline.append(Section((*titles_above, title), first_line + line_index, start, len(text)))
    return tuple(outline)


def _end_open_sections(
    outline: list[Section], open_by_rank: dict[int, int], rank: int, end: int
) -> None:
    """End the open sections of this rank and deeper ones at an offset, in place.

    `open_by_rank` holds the index in `outline` of each open section, and loses those that end.
    """
    for open_rank in list(open_by_rank):
        if open_rank >= rank:
            index = open_by_rank.pop(open_rank)
            outline[index] = outline[index]._replace(end=end)


def take_out_sections(text: str, chosen: Sequence[Section]) -> Parted:
    """Split a text into the chosen sections and the rest. None of them may lie within another.

    Footnotes and link definitions go wherever they are used, so that each piece stands alone.
    """
    defined = definitions(text)
    bare_rest = _delete_spans(text, [(section.start, section.end) for section in chosen])
    used_by_rest = _labels_needed(bare_rest, text, defined)
    parts = [_extract_section(text, section, defined, used_by_rest) for section in chosen]
    defined_in_parts: set[str] = set()
    for part in parts:
        defined_in_parts.update(definition.label for definition in definitions(part))

    # A section leaves behind those of its definitions that the rest uses.
    replacements = []
    for section in chosen:
        left_behind = _select_by_label(_definitions_in(section, defined), used_by_rest)
        replacements.append(((section.start, section.end), _list_definitions(text, left_behind)))
    # A definition elsewhere goes if only the sections use it.
    for definition in _select_by_label(defined, defined_in_parts - used_by_rest):
        if not any(_contains(section, definition) for section in chosen):
            replacements.append(((definition.start, definition.end), ""))
    return Parted(_replace_blocks(text, replacements), parts)


def _extract_section(
    text: str, section: Section, defined: Sequence[Definition], used_by_rest: set[str]
) -> str:
    """Return a section's text with the definitions that it uses, less those only the rest uses.

    `defined` holds all of the text's definitions. Those from elsewhere are added at the end.
    """
    inside = _definitions_in(section, defined)
    # First find what the section itself uses. The rest's footnotes are left out for that, since
    # they may refer to further definitions.
    bare_section = _section_text_without(text, section, _select_by_label(inside, used_by_rest))
    used_by_section = _labels_needed(bare_section, text, defined)

    only_for_rest = _select_by_label(inside, used_by_rest - used_by_section)
    part = _section_text_without(text, section, only_for_rest)
    outside = [definition for definition in defined if not _contains(section, definition)]
    borrowed = _select_by_label(outside, used_by_section)
    return _join_blocks(part, _list_definitions(text, borrowed), followed_blank_line=True)


def _labels_needed(piece: str, text: str, defined: Sequence[Definition]) -> set[str]:
    """Return the labels that a piece of a text uses, and those that their footnotes use in turn."""
    if not defined:
        return set()
    needed: set[str] = set()
    new_labels = labels_used(piece)
    while new_labels:
        needed |= new_labels
        their_definitions = _list_definitions(text, _select_by_label(defined, new_labels))
        new_labels = labels_used(their_definitions) - needed
    return needed


def _contains(section: Section, definition: Definition) -> bool:
    return section.start <= definition.start < section.end


def _definitions_in(section: Section, defined: Sequence[Definition]) -> list[Definition]:
    """Return those of the definitions that stand within a section."""
    return [definition for definition in defined if _contains(section, definition)]


def _select_by_label(defined: Sequence[Definition], labels: set[str]) -> list[Definition]:
    """Return those of the definitions that have one of these labels."""
    return [definition for definition in defined if definition.label in labels]


def _section_text_without(text: str, section: Section, unwanted: Sequence[Definition]) -> str:
    """Return a section's text, less some of the definitions that stand in it."""
    spans_in_section = []
    for definition in unwanted:
        spans_in_section.append((definition.start - section.start, definition.end - section.start))
    return _delete_spans(text[section.start : section.end], spans_in_section)


def _delete_spans(text: str, spans: Sequence[Span]) -> str:
    return replace_spans(text, [(span, "") for span in spans])


def _list_definitions(text: str, chosen: Sequence[Definition]) -> str:
    """Return the text of some of a text's definitions, one under another."""
    newline = usual_line_end(text)
    pieces = []
    follows_footnote = False
    for definition in chosen:
        if follows_footnote and not definition.is_footnote:
            # Without a blank line, it would be read as part of the footnote.
            pieces.append(newline)
        written = text[definition.start : definition.end]
        pieces.append(written.rstrip("\r\n") + newline)
        follows_footnote = definition.is_footnote
    return "".join(pieces)


def _replace_blocks(text: str, replacements: Sequence[tuple[Span, str]]) -> str:
    """Put new text in the place of each span, with blank lines where blocks would run together."""
    result = ""
    copied_to = 0
    followed_blank_line = False  # Whether the original has a blank line just before `copied_to`.
    for (start, end), new_text in sorted(replacements):
        result = _join_blocks(result, text[copied_to:start], followed_blank_line)
        result = _join_blocks(result, new_text, followed_blank_line=True)
        copied_to = end
        followed_blank_line = _ends_in_blank_line(text[:copied_to])
    return _join_blocks(result, text[copied_to:], followed_blank_line)


def _join_blocks(first: str, second: str, followed_blank_line: bool) -> str:
    """Join two pieces, with a blank line if the second needs one to start a block of its own.

    A heading needs none, but gets one if it followed a blank line in its old place.
    """
    if not first.strip() or not second.strip() or _ends_in_blank_line(first):
        return first + second
    starts_own_block = re.match(_HEADING_OR_BLANK_LINE, second)
    is_spaced_heading = followed_blank_line and second.startswith("#")
    if starts_own_block and not is_spaced_heading:
        return first + second
    newline = usual_line_end(first)
    if not first.endswith("\n"):
        first += newline
    return first + newline + second


def _ends_in_blank_line(text: str) -> bool:
    """Whether the text's last complete line is blank, with nothing but spaces after that line."""
    if not text.rstrip(" \t\r").endswith("\n"):
        return False
    trailing_space = text.removeprefix(text.rstrip())
    return trailing_space.count("\n") > 1
