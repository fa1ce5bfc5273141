"""Questions about Markdown's structure, answered by a CommonMark parser."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_PARSED = 100_000  # Characters. The parser takes about a second for a megabyte.

# A line that is a # heading, a list item or a paragraph's, whatever stands around it.
_PLAIN_LINE = r"(?:#{1,6} .*|(?: {0,3}(?:[-*+]|\d{1,9}\.) )?(?:\*{1,2}|[`\[])?[^\W\d_].*|\r?)"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["text_join", "entity"])


@lru_cache(maxsize=64)
def blocks(text: str) -> Sequence["Token"]:
    """The block tokens. `inline` parses the text inside one, for those who need it."""
    parser, tokens = _parser(), list["Token"]()
    # A lone CR must not end a line here, or the lines would not be the file's.
    source = text.replace("\r\n", "\n").replace("\r", " ").replace("\0", "\ufffd")
    parser.block.parse(source, parser, {}, tokens)
    return tokens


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
