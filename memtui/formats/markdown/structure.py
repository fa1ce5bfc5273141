"""Questions about Markdown's structure, answered by a CommonMark parser."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from memtui.formats.frontmatter.header import frontmatter_end
from memtui.text.lines import BOM

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_PARSED = 100_000  # Characters. The parser takes about a second for a megabyte.
MAX_EDITED = 1_000_000  # A change may take longer than a screen, so it parses more.

# A line that is a # heading, a list item or a paragraph's, whatever stands around it.
_PLAIN_LINE = r"(?:#{1,6} .*|(?: {0,3}(?:[-*+]|\d{1,9}\.) )?(?:\*{1,2}|[`\[])?[^\W\d_].*|\r?)"
_MAY_HOLD_CODE = re.compile(r"`|~~~|\t| {4}|<!--")
_CODE_OR_COMMENT = re.compile(
    r"(?s)\\.|(?P<code>(`++).*?(?<!`)\2(?!`))|`++|(?P<comment><!--.*?-->)|<!--.*"
)
_BLANK = "\x1a"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["text_join", "entity"])
    return _ready_to_share(parser)


@cache
def _extended_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    parser.enable("table").use(footnote_plugin)
    return _ready_to_share(parser)


def _ready_to_share(parser: "MarkdownIt") -> "MarkdownIt":
    """Make a parser build its rules now. A thread that met them half built could loop for ever."""
    parser.parse("text")
    return parser


@lru_cache(maxsize=64)
def blocks(text: str) -> Sequence["Token"]:
    """The block tokens. `inline` parses the text inside one, for those who need it."""
    return _parse(_parser(), text)


@lru_cache(maxsize=64)
def extended_blocks(text: str) -> Sequence["Token"]:
    """The block tokens as GitHub has them: with tables and footnotes, and without frontmatter."""
    body = without_frontmatter(text[:MAX_EDITED]).removeprefix(BOM)
    return _parse(_extended_parser(), body)


def _parse(parser: "MarkdownIt", text: str) -> list["Token"]:
    # A lone CR must not end a line here, or the lines would not be the file's.
    source = text.replace("\r\n", "\n").replace("\r", " ").replace("\0", "\ufffd")
    tokens: list[Token] = []
    parser.block.parse(source, parser, {}, tokens)
    return tokens


def without_frontmatter(text: str) -> str:
    """The text with empty lines in the frontmatter's place, so that lines keep their numbers."""
    end = frontmatter_end(text)
    return "\n" * text.count("\n", 0, end) + text[end:]


def line_starts(text: str) -> list[int]:
    """Where each line starts, as a token's `map` counts them. The text's length comes last."""
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    starts[-1] = len(text)
    return starts


def without_code(text: str, comments: bool = False) -> str:
    """The text with its code blanked out, and its comments if asked. Every offset stays."""
    if not _MAY_HOLD_CODE.search(text):
        return text

    def blank_inline(found: re.Match[str]) -> str:
        is_hidden = found["code"] or (comments and found["comment"])
        return _blanked(found[0]) if is_hidden else found[0]

    starts = line_starts(text)
    pieces = []
    done = 0
    for token in extended_blocks(text):
        if not token.map or token.type not in ("fence", "code_block", "inline", "html_block"):
            continue
        start = starts[token.map[0]]
        end = starts[token.map[1]]
        if start < done:
            continue  # The cells of a table's row share their line.
        pieces.append(text[done:start])
        if token.type in ("fence", "code_block"):
            pieces.append(_blanked(text[start:end]))
        else:
            pieces.append(_CODE_OR_COMMENT.sub(blank_inline, text[start:end]))
        done = end
    return "".join(pieces) + text[done:]


def _blanked(text: str) -> str:
    return "\n".join(_BLANK * len(line) for line in text.split("\n"))


def inline(text: str) -> Sequence["Token"]:
    return _parser().parseInline(text)[0].children or ()


def lines_of(text: str, *types: str) -> set[int]:
    """The numbers of the lines that blocks of these types cover."""
    return {
        number
        for token in blocks(text)
        if token.type in types and token.map
        for number in range(token.map[0] + 1, token.map[1] + 1)
    }


def structure(text: str) -> tuple[dict[int, int], set[int], set[int]]:
    """By line number: each heading's rank, the lines of code or headings, and of HTML or rulers."""
    if re.fullmatch(f"(?:{_PLAIN_LINE}\n)*+", text + "\n"):  # Such a text needs no parser.
        lines = enumerate(text.split("\n"), 1)
        ranks = {number: line.index(" ") for number, line in lines if line.startswith("#")}
        return ranks, set(ranks), set()
    headings = (token for token in blocks(text) if token.type == "heading_open")
    return (
        {token.map[0] + 1: int(token.tag[1]) for token in headings if token.map},
        lines_of(text, "fence", "code_block", "heading_open"),
        lines_of(text, "html_block", "hr"),
    )
