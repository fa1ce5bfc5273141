"""Questions about Markdown's structure, answered by a CommonMark parser."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_PARSED = 100_000  # Characters. The parser takes about a second for a megabyte.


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
