"""The lines of prose in Markdown, each with the headings and lead-ins that it stands under."""

import re
from functools import lru_cache
from typing import NamedTuple

from memtui.formats.markdown import structure
from memtui.text.display import width

_BULLET = re.compile(r"(?:[-*+]|\d+[.)]) +")
_QUOTED_BULLET = re.compile(f"(?:> *)?{_BULLET.pattern}")
_LETTER = re.compile(r"[^\W\d_]")
_ALL_BOLD = re.compile(r"(\*\*|__)[^*]+\1")
_SENTENCE_ENDS = (".", "。", "!", "?")


class Context(NamedTuple):
    """Two lines with different contexts belong to different procedures."""

    title: str = ""  # The heading that opens the text, if no other is of its rank.
    path: tuple[str, ...] = ()  # The other headings, then lead-ins and parent items.
    section: int = 0  # The line of the nearest heading or ruler.


class ProseLine(NamedTuple):
    text: str  # Without its bullet.
    context: Context
    separable: bool  # Taking it out leaves the text around it whole.
    alone: bool  # Its heading has no other text.


def leads_in(text: str) -> bool:
    return text.rstrip("*_")[-1:] in ":：" or bool(_ALL_BOLD.fullmatch(text))


@lru_cache(maxsize=4096)
def prose_lines(body: str) -> dict[int, ProseLine]:
    """By line number. Frontmatter, code, headings, HTML and tables aren't prose."""
    # Some agents send the frontmatter too, and as Markdown its last key would be a heading.
    body = structure.without_frontmatter(body[: structure.MAX_PARSED])
    lines, (ranks, code, breaks) = body.split("\n"), structure.structure(body)
    filled = [number for number, line in enumerate(lines, 1) if line.strip()]
    has_title = filled and ranks.get(filled[0]) == 1 and list(ranks.values()).count(1) == 1
    headings: dict[int, str] = {}
    parents: dict[int, str] = {}  # By their indent.
    title, section, lead, paragraph, found = "", 0, "", "", {}
    for place, number in enumerate(filled):
        line = lines[number - 1]
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if number in ranks or number in breaks:
            section, lead, paragraph, parents = number, text * (number in breaks), "", {}
            if has_title and not place:
                title = text
            elif rank := ranks.get(number):
                headings = {r: h for r, h in headings.items() if r < rank} | {rank: text}
        if number in code or number in breaks or text.startswith(("|", "@")):
            continue
        bullet = _QUOTED_BULLET.match(text)
        parents = {depth: item for depth, item in parents.items() if depth < indent}
        path = (*headings.values(), lead, paragraph if bullet else "", *parents.values())
        around = [filled[at] if 0 <= at < len(filled) else 0 for at in (place - 1, place + 1)]
        if _LETTER.search(text):
            found[number] = ProseLine(
                text[bullet.end() if bullet else 0 :],
                Context(title, tuple(filter(None, path)), section),
                _is_separable(lines, number - 1),
                around[0] in ranks and (not around[1] or around[1] in ranks),
            )
        if bullet:
            parents[indent] = text
        elif not indent:
            paragraph = text
        if not indent and leads_in(text[bullet.end() if bullet else 0 :]):
            lead = text
    return found


def _is_separable(lines: list[str], at: int) -> bool:
    line, text = lines[at], lines[at].strip()
    before, after = lines[at - 1].strip() if at else "", "".join(lines[at + 1 : at + 2])
    continues = not _BULLET.match(text) and before not in ("", text)
    continues = continues and not (before.endswith(_SENTENCE_ENDS) or before[0] == "#")
    runs_on = after.strip() not in ("", text) and (
        after[0].isspace()
        or not (after[0] == "#" or _BULLET.match(after) or text.endswith(_SENTENCE_ENDS))
    )
    structural = line[0].isspace() or text[0] in ">0123456789" or leads_in(text)
    return not (continues or runs_on or structural) and width(text[:8]) >= 8
