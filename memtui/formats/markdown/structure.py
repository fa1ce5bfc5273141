"""Questions about Markdown's structure, answered by a CommonMark parser.

A token's `map` holds the index of its first line and of the line after its last, counted from 0.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from memtui.formats.frontmatter.header import frontmatter_end
from memtui.text.lines import BOM, split_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_PARSED = 100_000  # Characters. The parser takes about a second for a megabyte.
MAX_EDITED = 1_000_000  # A change may take longer than a screen, so it parses more.
_CACHED_TEXTS = 8  # Tokens take much memory, and callers keep what they make of them.

_HEADING_LINE = r"#{1,6} .*"
_LIST_MARKER = r" {0,3}(?:[-*+]|\d{1,9}\.) "
_WORDS = r"(?:\*{1,2}|[`\[])?[^\W\d_].*"  # They start with a letter, perhaps after *, ` or [.
# A line that is a # heading, a list item, a paragraph's or blank, whatever stands around it.
_SIMPLE_LINE = rf"(?:{_HEADING_LINE}|(?:{_LIST_MARKER})?{_WORDS}|\r?)"
_ONLY_SIMPLE_LINES = rf"(?>{_SIMPLE_LINE}\n)*+"

_CODE_BLOCKS = ("fence", "code_block")
_TEXT_BLOCKS = ("inline", "html_block")
_MAY_HOLD_CODE = re.compile(r"`|~~~|\t| {4}|<!--")
# The parts without a name are matched only to be passed over.
_CODE_OR_COMMENT = re.compile(
    r"(?s)\\."  # An escaped character.
    r"|(?P<code>(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`))"
    r"|`++"  # Backticks that nothing closes.
    r"|(?P<comment><!--.*?-->)"
    r"|<!--.*"  # A comment that nothing closes.
)
_BLANK = "\x1a"  # Stands in for each character that is blanked out.


class LineKinds(NamedTuple):
    """The lines of a text that aren't ordinary prose, by their numbers."""

    heading_ranks: dict[int, int]  # 1 for `#`, 2 for `##`, and so on.
    code_or_headings: set[int]
    html_or_rulers: set[int]


@cache
def _parser() -> "MarkdownIt":
    """Return the shared parser of plain CommonMark."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["text_join", "entity"])
    _build_rules(parser)
    return parser


@cache
def _extended_parser() -> "MarkdownIt":
    """Return the shared parser that also gives tokens for tables, footnotes and definitions."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    parser.enable("table").use(footnote_plugin)
    _build_rules(parser)
    return parser


def _build_rules(parser: "MarkdownIt") -> None:
    """Make a parser build its rules now. A thread that met them half built could loop for ever."""
    parser.parse("text")


@lru_cache(maxsize=_CACHED_TEXTS)
def blocks(text: str) -> Sequence["Token"]:
    """Return a text's block tokens. The text inside them is left unparsed."""
    return _parse_blocks(_parser(), text)


@lru_cache(maxsize=_CACHED_TEXTS)
def extended_blocks(text: str) -> Sequence["Token"]:
    """Return the block tokens as GitHub has them: with tables and footnotes, less frontmatter."""
    body = without_frontmatter(text[:MAX_EDITED]).removeprefix(BOM)
    return _parse_blocks(_extended_parser(), body)


def _parse_blocks(parser: "MarkdownIt", text: str) -> list["Token"]:
    """Run only the block stage of a parser, so that the tokens' lines are the file's own."""
    source = text.replace("\r\n", "\n")
    source = source.replace("\r", " ")  # A lone CR must not end a line here.
    source = source.replace("\0", "\ufffd")
    tokens: list[Token] = []
    parser.block.parse(source, parser, env={}, outTokens=tokens)
    return tokens


def inline_tokens(text: str) -> Sequence["Token"]:
    """Parse the text inside one block into its tokens: words, emphasis, code, links and so on."""
    block = _parser().parseInline(text)[0]
    return block.children or ()


def without_frontmatter(text: str) -> str:
    """Return the text with empty lines in the frontmatter's place, so lines keep their numbers."""
    end = frontmatter_end(text)
    line_count = text.count("\n", 0, end)
    return "\n" * line_count + text[end:]


def line_starts(text: str) -> list[int]:
    """Return the offset at which each line starts, and after those the text's length.

    So both numbers of a token's `map` are indexes into it.
    """
    lengths_with_ends = [len(line) + 1 for line in text.split("\n")]
    starts = list(accumulate(lengths_with_ends, initial=0))
    starts[-1] = len(text)
    return starts


def without_code(text: str, comments: bool = False) -> str:
    """Return the text with a filler over its code, and with `comments` over HTML comments too.

    Every offset stays.
    """
    if not _MAY_HOLD_CODE.search(text):
        return text

    def blank_inline(match: re.Match[str]) -> str:
        if match["code"] or (comments and match["comment"]):
            return _blank_out(match[0])
        return match[0]

    starts = line_starts(text)
    pieces = []
    copied_to = 0
    for token in extended_blocks(text):
        is_code = token.type in _CODE_BLOCKS
        if not token.map or not (is_code or token.type in _TEXT_BLOCKS):
            continue
        first_line, end_line = token.map
        start = starts[first_line]
        end = starts[end_line]
        if start < copied_to:
            continue  # The cells of a table's row share their line.
        pieces.append(text[copied_to:start])
        if is_code:
            pieces.append(_blank_out(text[start:end]))
        else:
            pieces.append(_CODE_OR_COMMENT.sub(blank_inline, text[start:end]))
        copied_to = end
    pieces.append(text[copied_to:])
    return "".join(pieces)


def _blank_out(text: str) -> str:
    """Replace each character but the line feeds with a filler."""
    return "\n".join(_BLANK * len(line) for line in text.split("\n"))


def find_open_fence_over_headings(text: str) -> int:
    """Return the line of a fence that is never closed and turns headings into code, or else 0."""
    for token in blocks(text):
        if token.type != "fence" or token.level or not token.map:
            continue
        lines_above, last_line = token.map
        is_closed = len(split_lines(token.content)) < last_line - lines_above - 1
        if not is_closed and re.search(f"(?m)^{_HEADING_LINE}", token.content):
            return lines_above + 1
    return 0


def classify_lines(text: str) -> LineKinds:
    """Find which of a text's lines are headings, code, HTML or rulers."""
    if re.fullmatch(_ONLY_SIMPLE_LINES, text + "\n"):
        return _classify_simple_lines(text)
    heading_ranks = {}
    for token in blocks(text):
        if token.type == "heading_open" and token.map:
            line_number = token.map[0] + 1
            heading_ranks[line_number] = heading_rank(token)
    return LineKinds(
        heading_ranks,
        code_or_headings=_lines_of_blocks(text, "fence", "code_block", "heading_open"),
        html_or_rulers=_lines_of_blocks(text, "html_block", "hr"),
    )


def _classify_simple_lines(text: str) -> LineKinds:
    """Find the headings of a text that has only `#` headings and prose, without the slow parser."""
    heading_ranks = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#"):
            hash_count = line.index(" ")
            heading_ranks[number] = hash_count
    return LineKinds(heading_ranks, code_or_headings=set(heading_ranks), html_or_rulers=set())


def heading_rank(heading: "Token") -> int:
    """Return the rank of a heading's token: 1 for `h1`, 2 for `h2`, and so on."""
    return int(heading.tag.removeprefix("h"))


def _lines_of_blocks(text: str, *types: str) -> set[int]:
    """Return the numbers of the lines that blocks of these types cover."""
    numbers: set[int] = set()
    for token in blocks(text):
        if token.type in types and token.map:
            first_line, end_line = token.map
            numbers.update(range(first_line + 1, end_line + 1))
    return numbers
