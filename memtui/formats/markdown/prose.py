"""The lines of prose in Markdown, each with the headings and lead-ins that it stands under."""

import re
from functools import lru_cache
from typing import NamedTuple

from memtui.formats.markdown import structure
from memtui.text.display import width

BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +")
_QUOTED_BULLET = re.compile(f"(?:> *)?{BULLET.pattern}")
_LETTER = re.compile(r"[^\W\d_]")
_ALL_BOLD = re.compile(r"(\*\*|__)[^*]+\1")
_SENTENCE_ENDS = (".", "。", "!", "?")
_TABLE_ROW_OR_IMPORT = ("|", "@")  # How such lines start.
_MIN_SEPARABLE_WIDTH = 8


class Context(NamedTuple):
    """What a line stands under. Lines with different contexts belong to different procedures."""

    title: str = ""  # The heading that opens the text, if no other is of its rank.
    path: tuple[str, ...] = ()  # The other headings, then lead-ins and parent items.
    section: int = 0  # The line of the nearest heading or ruler.


class ProseLine(NamedTuple):
    """One line of a paragraph or a list, with what is known of its surroundings."""

    text: str  # Without its bullet.
    context: Context
    separable: bool  # Taking it out leaves the text around it whole.
    alone: bool  # Its heading has no other text.


class _ContextTracker:
    """Keeps track of what the current line stands under, while a text is read from the top."""

    def __init__(self) -> None:
        self.title = ""
        self.headings_by_rank: dict[int, str] = {}
        self.start_section(0)

    def start_section(self, line_number: int, lead_in: str = "") -> None:
        """Start afresh at a heading, a ruler or HTML: forget all but the title and the headings."""
        self.section = line_number
        self.lead_in = lead_in
        self.paragraph = ""  # The latest line that is neither indented nor a list item.
        self.items_by_indent: dict[int, str] = {}

    def add_heading(self, text: str, rank: int) -> None:
        """Note a heading, which takes the place of those of its own rank and below."""
        _drop_levels_from(self.headings_by_rank, rank)
        self.headings_by_rank[rank] = text

    def add_line(self, text: str, indent: int, bullet: str) -> Context:
        """Return what a line of prose stands under, and note it for the lines after it.

        A line stands under the headings, the latest lead-in (such as "Steps:") and its parent
        items. A list item also stands under the paragraph before its list.
        `text` is the stripped line, and `bullet` its list marker, if it starts with one.
        """
        _drop_levels_from(self.items_by_indent, indent)
        path = list(self.headings_by_rank.values())
        if self.lead_in:
            path.append(self.lead_in)
        if bullet and self.paragraph:
            path.append(self.paragraph)
        path += self.items_by_indent.values()

        if bullet:
            self.items_by_indent[indent] = text
        elif indent == 0:
            self.paragraph = text
        if indent == 0 and is_lead_in(text.removeprefix(bullet)):
            self.lead_in = text
        return Context(self.title, tuple(path), self.section)


def _drop_levels_from(texts_by_level: dict[int, str], first_level: int) -> None:
    """Remove the entries for this level and all deeper ones."""
    for level in list(texts_by_level):
        if level >= first_level:
            del texts_by_level[level]


def is_lead_in(text: str) -> bool:
    """Whether a line introduces what follows: it ends in a colon, is all bold, or only * and _."""
    before_emphasis = text.rstrip("*_")
    if not before_emphasis or before_emphasis.endswith((":", "：")):
        return True
    return bool(_ALL_BOLD.fullmatch(text))


@lru_cache(maxsize=4096)
def prose_lines(body: str) -> dict[int, ProseLine]:
    """Return a text's lines of prose by their numbers, each with what it stands under.

    Frontmatter, code, headings, HTML, tables, imports and lines without a letter aren't prose.
    """
    # Some agents send the frontmatter too, and as Markdown its last key would be a heading.
    body = structure.without_frontmatter(body[: structure.MAX_PARSED])
    lines = body.split("\n")
    heading_ranks, code_or_headings, html_or_rulers = structure.classify_lines(body)
    non_blank = [number for number, line in enumerate(lines, 1) if line.strip()]
    title_line = _find_title_line(non_blank, heading_ranks)

    tracker = _ContextTracker()
    prose = {}
    for position, number in enumerate(non_blank):
        line = lines[number - 1]
        text = line.strip()
        if number == title_line:
            tracker.start_section(number)
            tracker.title = text
        elif number in heading_ranks:
            tracker.start_section(number)
            tracker.add_heading(text, heading_ranks[number])
        elif number in html_or_rulers:
            tracker.start_section(number, lead_in=text)
        elif number not in code_or_headings and not text.startswith(_TABLE_ROW_OR_IMPORT):
            bullet = _bullet_of(text)
            indent = len(line) - len(line.lstrip())
            context = tracker.add_line(text, indent, bullet)
            if _LETTER.search(text):
                separable = _is_separable(lines, number - 1)
                alone = _is_alone_under_heading(non_blank, position, heading_ranks)
                prose[number] = ProseLine(text.removeprefix(bullet), context, separable, alone)
    return prose


def _find_title_line(non_blank: list[int], heading_ranks: dict[int, int]) -> int | None:
    """Return the first non-blank line's number, if that line is the only heading of rank 1."""
    top_headings = [number for number, rank in heading_ranks.items() if rank == 1]
    if non_blank and top_headings == [non_blank[0]]:
        return non_blank[0]
    return None


def _bullet_of(text: str) -> str:
    """Return the list marker that starts a line, with any `>` before it, or "" if it has none."""
    bullet = _QUOTED_BULLET.match(text)
    if bullet:
        return bullet[0]
    return ""


def _is_alone_under_heading(
    non_blank: list[int], position: int, heading_ranks: dict[int, int]
) -> bool:
    """Whether line `non_blank[position]` has a heading before it, and another or the end after."""
    follows_heading = position > 0 and non_blank[position - 1] in heading_ranks
    if not follows_heading:
        return False
    is_last = position == len(non_blank) - 1
    return is_last or non_blank[position + 1] in heading_ranks


def _is_separable(lines: list[str], index: int) -> bool:
    """Whether a line can be taken out, and leave the text around it whole.

    It can't if it is indented, quoted, numbered, a lead-in or very short, or if it shares a
    sentence or a list item with a neighbour.
    """
    line = lines[index]
    text = line.strip()
    is_indented = line[0].isspace()
    is_quoted_or_numbered = text[0] in ">0123456789"
    if is_indented or is_quoted_or_numbered or is_lead_in(text):
        return False
    if index > 0 and _continues_previous(text, lines[index - 1]):
        return False
    if index + 1 < len(lines) and _runs_on_into_next(text, lines[index + 1]):
        return False
    # Only its start is measured, which is quicker.
    return width(text[:_MIN_SEPARABLE_WIDTH]) >= _MIN_SEPARABLE_WIDTH


def _continues_previous(text: str, previous_line: str) -> bool:
    """Whether a line goes on with a sentence that the line before it began. A repeat doesn't."""
    previous = previous_line.strip()
    if not previous or previous == text or BULLET.match(text):
        return False
    return not previous.endswith(_SENTENCE_ENDS) and not previous.startswith("#")


def _runs_on_into_next(text: str, next_line: str) -> bool:
    """Whether the next line belongs to this one: it is indented, or goes on with the sentence."""
    is_blank_or_repeat = next_line.strip() in ("", text)
    if is_blank_or_repeat:
        return False
    if next_line[0].isspace():
        return True
    if next_line.startswith("#") or BULLET.match(next_line):
        return False
    return not text.endswith(_SENTENCE_ENDS)
