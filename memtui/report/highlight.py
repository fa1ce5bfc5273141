"""Markdown's colours, a line at a time, so that only the lines in view cost anything."""

import re
from collections.abc import Sequence

from memtui.formats.frontmatter.header import frontmatter_end
from memtui.report import Line, Role

_INLINE = re.compile(
    r"(?P<accent>^\s*(?:[-*+>]|\d+[.)])(?= ))|(?P<code>`[^`]+`)|(?P<bold>\*\*[^*]+\*\*)"
    r"|(?P<waiting>(?<!\S)@[\w./~-]+)|(?P<dim>(?<=\])\([^()]*\)|<!--.{0,2000}?-->|\|)"
)
_ROLES: dict[str | None, Role] = {r: r for r in ("accent", "code", "bold", "waiting", "dim")}


def fenced_lines(lines: Sequence[str]) -> set[int]:
    """Code blocks, and frontmatter, whose stars are globs and not emphasis."""
    fenced = set(range(_frontmatter_lines(lines)))
    fence = ""
    for at, line in enumerate(lines):
        marks = re.match(r"\s*(`{3,}|~{3,})", line) if "```" in line or "~~~" in line else None
        if fence or marks:
            fenced.add(at)
        if marks:
            fence = ("" if marks[1].startswith(fence) else fence) if fence else marks[1]
    return fenced


def _frontmatter_lines(lines: Sequence[str]) -> int:
    if not (lines and "---" in lines[0]):
        return 0
    text = "".join(line.removesuffix("\n") + "\n" for line in lines)
    return text.count("\n", 0, frontmatter_end(text))


def highlighted(text: str, is_fenced: bool = False) -> Line:
    if is_fenced or re.match(r"#{1,6}(\s|$)", text):
        return [(text, "code" if is_fenced else "head")]
    line: Line = []
    end = 0
    for match in _INLINE.finditer(text, 0, 4000):
        line += [(text[end : match.start()], ""), (match[0], _ROLES[match.lastgroup])]
        end = match.end()
    return [*line, (text[end:], "")]
