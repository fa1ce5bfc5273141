"""The one reader of Markdown's links, images, definitions and anchors. Code holds none of them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from memtui.formats.markdown import structure
from memtui.model import Span

Style = Literal["plain", "angle", "html"]

_BRACKET = re.compile(r"\\.|[\[\]]")
_TITLE = r"""(?:"[^"\n]*"|'[^'\n]*')"""
# A model reads `(my file.md)` as a link, so unlike CommonMark a target may hold spaces.
_BARE_TARGET = rf"(?:\\[()]|[^()\s]|\([^()\n]*+\)| ++(?!{_TITLE}\s*\)|\)))*+"
_TARGET = re.compile(
    rf"\(\s*+(?:<(?P<angle>[^<>\n]*+)>|(?P<plain>{_BARE_TARGET}))\s*+{_TITLE}?\s*+\)"
)
_DEFINED_TARGET = re.compile(r"\]:\s*+(?:<(?P<angle>[^<>\n]*+)>|(?P<plain>\S++))")
_TAG = re.compile(r"<[A-Za-z][^<>]*+>")
_TAG_TARGET = re.compile(r"""\s(?:src|href)\s*=\s*(["'])(?P<html>.*?)\1""")
_TAG_ANCHOR = re.compile(r"""\s(?:id|name)\s*=\s*(["'])(?P<anchor>.*?)\1""")


class Link(NamedTuple):
    target: str  # As it is written.
    start: int  # Where the target stands in the text.
    line: int
    style: Style
    whole: Span | None = None  # Of `[title](target)`. A definition or a tag has none.
    title: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.target)

    @property
    def written_path(self) -> str:
        """The target without its anchor, and without a query such as `?raw=true`."""
        without_anchor = self.target.partition("#")[0]
        return re.sub(r"(\.\w+)\?.*", r"\1", without_anchor)

    @property
    def path(self) -> str:
        """The file that it names. Empty for a link within its own file."""
        unescaped = re.sub(r"\\([()\[\]_*])", r"\1", self.written_path)
        return unquote(unescaped, errors="surrogateescape")

    @property
    def anchor(self) -> str:
        return unquote(self.target.partition("#")[2])

    @property
    def is_address(self) -> bool:
        return bool(re.match(r"[A-Za-z][\w+.-]*:|//", self.target))

    def spell(self, path: str) -> str:
        """Write a path so that it can stand in this link."""
        special = r"[%#]" if self.style == "angle" else r"""[\s()%#"']"""
        return re.sub(special, lambda found: quote(found[0]), path)


class Definition(NamedTuple):
    """A footnote, or the target of links of the form `[title][label]`."""

    label: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def links(text: str) -> tuple[Link, ...]:
    """Every link and image, in order."""
    if not re.search(r"\]\(|\]:|\s(?:src|href)\s*=", text):
        return ()
    prose = structure.without_code(text, comments=True)
    found = [*_inline_links(text, prose), *_defined_links(text), *_tag_links(prose)]
    found.sort(key=lambda link: link.start)
    starts = structure.line_starts(text)
    return tuple(link._replace(line=bisect_right(starts, link.start)) for link in found)


def _inline_links(text: str, prose: str) -> Iterator[Link]:
    opened = []
    for bracket in _BRACKET.finditer(prose):
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif bracket[0] == "]" and opened:
            start = opened.pop()
            target = _TARGET.match(prose, bracket.end())
            if target:
                title = text[start + 1 : bracket.start()]
                yield _link(text, target)._replace(whole=(start, target.end()), title=title)


def _defined_links(text: str) -> Iterator[Link]:
    for definition in definitions(text):
        target = _DEFINED_TARGET.search(text, definition.start, definition.end)
        if target and not definition.label.startswith("^"):
            yield _link(text, target)


def _link(text: str, target: re.Match[str]) -> Link:
    style: Style = "plain" if target["angle"] is None else "angle"
    start, end = target.span(style)
    return Link(text[start:end], start, 0, style)


def _tag_links(prose: str) -> Iterator[Link]:
    for tag in _TAG.finditer(prose):
        for target in _TAG_TARGET.finditer(prose, *tag.span()):
            yield Link(target["html"], target.start("html"), 0, "html")


def definitions(text: str) -> list[Definition]:
    if "]:" not in text:
        return []
    starts = structure.line_starts(text)
    found = []
    for token in structure.extended_blocks(text):
        if not token.map or token.type not in ("definition", "footnote_reference_open"):
            continue
        label = _as_label(token.meta["label"])
        if token.type == "footnote_reference_open":
            label = "^" + label
        first, last = token.map
        while not text[starts[last - 1] : starts[last]].strip():
            last -= 1
        found.append(Definition(label, starts[first], starts[last]))
    return found


def labels_used(text: str) -> set[str]:
    """The labels of the footnotes and definitions that a text may refer to."""
    prose = structure.without_code(text, comments=True)
    defined_at = {prose.find("[", definition.start) for definition in definitions(text)}
    brackets = re.finditer(r"\[([^\[\]]++)\](?!\()", prose)
    return {
        _as_label(text[found.start(1) : found.end(1)])
        for found in brackets
        if found.start() not in defined_at
    }


def _as_label(written: str) -> str:
    return " ".join(written.lower().split())


def anchors(text: str) -> list[tuple[int, str]]:
    """Where each heading and named tag starts, and its anchor as GitHub makes it."""
    starts = structure.line_starts(text)
    seen = Counter[str]()
    found = []
    for token, content in pairwise(structure.extended_blocks(text)):
        if token.type != "heading_open" or not token.map:
            continue
        parts = structure.inline(content.content)
        title = "".join(part.content for part in parts if part.type != "html_inline")
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        number = f"-{seen[anchor]}" if seen[anchor] else ""
        seen[anchor] += 1
        found.append((starts[token.map[0]], anchor + number))
    for tag in _TAG.finditer(structure.without_code(text, comments=True)):
        for named in _TAG_ANCHOR.finditer(tag[0]):
            found.append((tag.start(), named["anchor"].lower()))
    return sorted(found)
