"""Markdown's colours, a line at a time, so that only the lines in view cost anything."""

import re
from collections.abc import Sequence

from memtui.formats.frontmatter.header import frontmatter_end
from memtui.report import Line, Role

_INLINE_MARKUP = re.compile(
    r"(?P<marker>^\s*(?:[-*+>]|\d+[.)])(?= ))"  # A bullet, a quote's mark or an item's number.
    r"|(?P<code>`[^`]+`)"
    r"|(?P<bold>\*\*[^*]+\*\*)"
    r"|(?P<mention>(?<!\S)@[\w./~-]+)"
    r"|(?P<link_target>(?<=\])\([^()]*\))"
    r"|(?P<comment><!--.{0,2000}?-->)"
    r"|(?P<table_bar>\|)"
)
_ROLES_BY_GROUP: dict[str | None, Role] = {
    "marker": "accent",
    "code": "code",
    "bold": "bold",
    "mention": "waiting",
    "link_target": "dim",
    "comment": "dim",
    "table_bar": "dim",
}
_FENCE = r"\s*(`{3,}|~{3,})"
_HEADING = r"#{1,6}(\s|$)"
_MAX_COLOURED = 4000  # Characters of one line.


def find_fenced_lines(lines: Sequence[str]) -> set[int]:
    """Return the indexes of the lines in code blocks and in frontmatter, fences included.

    Frontmatter counts because its stars are globs, and not emphasis.
    """
    fenced = set(range(_count_frontmatter_lines(lines)))
    open_fence = ""
    for index, line in enumerate(lines):
        fence = ""
        if "```" in line or "~~~" in line:  # A quick test, which spares most lines the match.
            fence = _read_fence(line)
        if open_fence or fence:
            fenced.add(index)
        if not fence:
            continue
        if not open_fence:
            open_fence = fence
        elif fence.startswith(open_fence):  # The same character, and at least as many.
            open_fence = ""
    return fenced


def _read_fence(line: str) -> str:
    """Return the run of backticks or tildes that a line starts with, or "" if it is no fence."""
    match = re.match(_FENCE, line)
    return match[1] if match else ""


def _count_frontmatter_lines(lines: Sequence[str]) -> int:
    """Return how many of the first lines are frontmatter. They may come with or without ends."""
    if not lines or "---" not in lines[0]:
        return 0
    text = "".join(line.removesuffix("\n") + "\n" for line in lines)
    return text.count("\n", 0, frontmatter_end(text))


def highlight_line(text: str, is_fenced: bool = False) -> Line:
    """Split one line of Markdown into parts, each with the role that colours it."""
    if is_fenced:
        return [(text, "code")]
    if re.match(_HEADING, text):
        return [(text, "head")]
    line: Line = []
    plain_start = 0
    for markup in _INLINE_MARKUP.finditer(text, endpos=_MAX_COLOURED):
        line.append((text[plain_start : markup.start()], ""))
        line.append((markup[0], _ROLES_BY_GROUP[markup.lastgroup]))
        plain_start = markup.end()
    line.append((text[plain_start:], ""))
    return line
