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
from memtui.text.lines import collapse_spaces

# How a target is written: as it is, in `<angle brackets>`, or in an attribute of an HTML tag.
Style = Literal["plain", "angle", "html"]

_MAY_HOLD_LINK = r"\]\(|\]:|\s(?:src|href)\s*="
_ESCAPE_OR_BRACKET = re.compile(r"\\.|[\[\]]")
_TOOLTIP = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_ANGLE_TARGET = r"<(?P<angle>[^<>\n]*+)>"
_BARE_TARGET = (
    r"(?>\\[()]"  # An escaped parenthesis,
    r"|[^()\s]"  # an ordinary character,
    r"|\([^()\n]*+\)"  # a pair of parentheses,
    # or spaces within it. Unlike CommonMark, a model reads `(my file.md)` as a link.
    rf"| ++(?!{_TOOLTIP}\s*\)|\)))*+"
)
_INLINE_TARGET = re.compile(
    rf"\(\s*+(?:{_ANGLE_TARGET}|(?P<plain>{_BARE_TARGET}))\s*+{_TOOLTIP}?\s*+\)"
)
_DEFINED_TARGET = re.compile(rf"\]:\s*+(?:{_ANGLE_TARGET}|(?P<plain>\S++))")
_REFERENCE = r"\[(?P<label>[^\[\]]++)\](?!\()"  # Words in brackets, with no `(target)` after them.
_TAG = re.compile(r"<[A-Za-z][^<>]*+>")
_TAG_TARGET = re.compile(r"""\s(?:src|href)\s*=\s*(["'])(?P<target>.*?)\1""")
_TAG_ANCHOR = re.compile(r"""\s(?:id|name)\s*=\s*(["'])(?P<anchor>.*?)\1""")
_EXTENSION_AND_QUERY = r"(?P<extension>\.\w+)\?.*"
_ESCAPED_MARK = r"\\(?P<mark>[()\[\]_*])"
_FROM_TOP = "mdc:"
_URL_START = r"[A-Za-z][\w+.-]*:|//"


class Link(NamedTuple):
    """A link or an image: what it points to, and where that is written."""

    target: str  # As it is written.
    start: int  # Where the target stands in the text.
    line: int
    style: Style
    whole: Span | None = None  # Of `[title](target)`. A definition or a tag has none.
    title: str = ""
    is_from_top: bool = False  # It starts at the project's top, as one after `mdc:` does.

    @property
    def end(self) -> int:
        """Where the target ends in the text."""
        return self.start + len(self.target)

    @property
    def written_path(self) -> str:
        """The target without its anchor, and without a query such as `?raw=true`."""
        without_anchor = self.target.partition("#")[0]
        return re.sub(_EXTENSION_AND_QUERY, r"\g<extension>", without_anchor)

    @property
    def path(self) -> str:
        """The file that it names, with escapes undone. Empty for a link within its own file."""
        unescaped = re.sub(_ESCAPED_MARK, r"\g<mark>", self.written_path)
        return unquote(unescaped, errors="surrogateescape")

    @property
    def anchor(self) -> str:
        """What follows the `#` in the target, with escapes such as `%20` undone."""
        _, _, anchor = self.target.partition("#")
        return unquote(anchor)

    @property
    def is_url(self) -> bool:
        """Whether the target is a URL, such as `https://...` or `mailto:...`, and not a path."""
        return bool(re.match(_URL_START, self.target))

    def encode_path(self, path: str) -> str:
        """Percent-encode those characters of a path that couldn't stand in this link's target."""
        special_character = r"""[\s()%#"']"""
        if self.style == "angle":
            special_character = r"[%#]"  # Angle brackets protect the others.
        return re.sub(special_character, lambda match: quote(match[0]), path)


class Definition(NamedTuple):
    """A footnote, or the target of links of the form `[title][label]`. It spans whole lines."""

    label: str  # A footnote's starts with `^`.
    start: int
    end: int

    @property
    def is_footnote(self) -> bool:
        return self.label.startswith("^")


class Anchor(NamedTuple):
    """A place in a text that a link can point to, as `#name`."""

    start: int
    name: str


@lru_cache(maxsize=4096)
def links(text: str) -> tuple[Link, ...]:
    """Return every link and image that is outside code and comments, in the text's order."""
    if not re.search(_MAY_HOLD_LINK, text):
        return ()
    prose = structure.without_code(text, comments=True)
    unnumbered = [*_find_inline_links(text, prose), *_find_defined_links(text)]
    unnumbered += _find_tag_links(prose)
    unnumbered.sort(key=lambda link: link.start)

    line_starts = structure.line_starts(text)
    numbered = []
    for link in unnumbered:
        line = bisect_right(line_starts, link.start)
        numbered.append(link._replace(line=line))
    return tuple(numbered)


def possible_links(text: str) -> Iterator[Link]:
    """Yield whatever is written like a link's target, in code too. Unlike `links`, it is quick."""
    for bracket in re.finditer(r"\][(:]", text):
        target = _INLINE_TARGET.match(text, bracket.start() + 1)
        target = target or _DEFINED_TARGET.match(text, bracket.start())
        if target:
            yield _link_for_target(text, target)


def _find_inline_links(text: str, prose: str) -> Iterator[Link]:
    """Yield the links of the form `[title](target)`. `prose` is the text with its code blanked."""
    open_brackets = []
    for bracket in _ESCAPE_OR_BRACKET.finditer(prose):
        if bracket[0] == "[":
            open_brackets.append(bracket.start())
        elif bracket[0] == "]" and open_brackets:
            link_start = open_brackets.pop()
            target = _INLINE_TARGET.match(prose, bracket.end())
            if target:
                title = text[link_start + 1 : bracket.start()]
                link = _link_for_target(text, target)
                yield link._replace(whole=(link_start, target.end()), title=title)


def _find_defined_links(text: str) -> Iterator[Link]:
    """Yield the links of the form `[label]: target`."""
    for definition in definitions(text):
        if definition.is_footnote:
            continue
        target = _DEFINED_TARGET.search(text, definition.start, definition.end)
        if target:
            yield _link_for_target(text, target)


def _link_for_target(text: str, target: re.Match[str]) -> Link:
    """Make a link from a matched target, plain or in angle brackets. Its line is left at 0."""
    style: Style = "plain" if target["angle"] is None else "angle"
    start, end = target.span(style)  # The groups are named after the styles.
    is_from_top = text.startswith(_FROM_TOP, start, end)
    if is_from_top:
        start += len(_FROM_TOP)
    return Link(text[start:end], start, line=0, style=style, is_from_top=is_from_top)


def _find_tag_links(prose: str) -> Iterator[Link]:
    """Yield a link for each `src` or `href` in an HTML tag. Its line is left at 0."""
    for tag in _TAG.finditer(prose):
        for attribute in _TAG_TARGET.finditer(prose, tag.start(), tag.end()):
            yield Link(attribute["target"], attribute.start("target"), line=0, style="html")


def definitions(text: str) -> list[Definition]:
    """Return a text's footnotes and link definitions, each without the blank lines after it."""
    if "]:" not in text:
        return []
    line_starts = structure.line_starts(text)

    def is_blank(line_index: int) -> bool:
        line = text[line_starts[line_index] : line_starts[line_index + 1]]
        return not line.strip()

    all_definitions = []
    for token in structure.extended_blocks(text):
        if not token.map or token.type not in ("definition", "footnote_reference_open"):
            continue
        label = _normalize_label(token.meta["label"])
        if token.type == "footnote_reference_open":
            label = "^" + label
        first_line, end_line = token.map
        while is_blank(end_line - 1):
            end_line -= 1
        all_definitions.append(Definition(label, line_starts[first_line], line_starts[end_line]))
    return all_definitions


def labels_used(text: str) -> set[str]:
    """Return the labels of the footnotes and definitions that a text may refer to.

    Any words in square brackets count, unless they start an inline link or a definition.
    """
    prose = structure.without_code(text, comments=True)
    defining_brackets = {prose.find("[", definition.start) for definition in definitions(text)}
    labels = set()
    for reference in re.finditer(_REFERENCE, prose):
        if reference.start() not in defining_brackets:
            start, end = reference.span("label")
            labels.add(_normalize_label(text[start:end]))
    return labels


def _normalize_label(written: str) -> str:
    """Return a label in the form in which labels are compared: lower case, with single spaces."""
    return collapse_spaces(written.lower())


def anchors(text: str) -> list[Anchor]:
    """Return the anchors of a text's headings and named HTML tags, in the text's order."""
    return sorted([*_find_heading_anchors(text), *_find_tag_anchors(text)])


def _find_heading_anchors(text: str) -> Iterator[Anchor]:
    """Yield each heading's anchor as GitHub makes it. A repeated one gets `-1`, then `-2`."""
    line_starts = structure.line_starts(text)
    times_seen = Counter[str]()
    for token, next_token in pairwise(structure.extended_blocks(text)):
        if token.type != "heading_open" or not token.map:
            continue
        start = line_starts[token.map[0]]
        slug = _slug_of(next_token.content)
        if times_seen[slug]:
            yield Anchor(start, f"{slug}-{times_seen[slug]}")
        else:
            yield Anchor(start, slug)
        times_seen[slug] += 1


def _slug_of(heading: str) -> str:
    """Return a heading's words in lower case, with hyphens for spaces and no markup or marks."""
    tokens = structure.inline_tokens(heading)
    title = "".join(token.content for token in tokens if token.type != "html_inline")
    without_punctuation = re.sub(r"[^\w -]", "", title.lower())
    return without_punctuation.replace(" ", "-")


def _find_tag_anchors(text: str) -> Iterator[Anchor]:
    """Yield an anchor for each `id` or `name` in an HTML tag that is outside code and comments."""
    prose = structure.without_code(text, comments=True)
    for tag in _TAG.finditer(prose):
        for attribute in _TAG_ANCHOR.finditer(tag[0]):
            yield Anchor(tag.start(), attribute["anchor"].lower())
