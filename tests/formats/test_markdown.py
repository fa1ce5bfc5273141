"""Markdown's links and structure are those that a full parser finds."""

import random

import pytest
from markdown_it import MarkdownIt

from memtui.formats.markdown import structure
from memtui.formats.markdown.links import links
from tests.fuzzing import SEEDS

PIECES = [
    *["[a](N.md)", "![b](N.png 'T')", "[![c](N.png)](N.md)", "[d](<N.md>)", "\\[e\\](N.md)"],
    *["`", "``", " ", " ", "text", "*", "\n", "\n", "\n\n", "\n- ", "\n> ", "\n# ", "\n```\n"],
    *["\n\n    ", " <!-- [f](N.md) --> "],
]
LINES = ["# A", "## b #", "#", "- a", "  - **b**", "1. `c`", "[d]: e", "text", "", "\r", "    code"]
LINES += ["- # no", "===", "---", "```", "<div>", "> q", "* * *", "####### x", "文档"]


@pytest.mark.parametrize("seed", SEEDS)
def test_plain_markdown_needs_no_parser(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = "\n".join(rng.choices(LINES[: rng.choice((10, 20))], k=rng.randint(1, 6)))
        # A last comment has the parser read it, and changes nothing above.
        ranks, code, breaks = structure.classify_lines(text + "\n\n<!-- -->")
        own = set(range(1, text.count("\n") + 2))
        found = structure.classify_lines(text)
        filled = {number for number in own if text.split("\n")[number - 1].strip()}
        assert (found[0], found[1] & filled, found[2] & filled) == (
            ranks,
            code & filled,
            breaks & filled,
        )


def targets(tokens):
    for token in tokens:
        if token.type in ("link_open", "image"):
            yield token.attrs.get("href") or token.attrs["src"]
        yield from targets(token.children or ())


@pytest.mark.parametrize("seed", SEEDS)
def test_links_are_those_that_a_full_parser_finds(seed):
    rng = random.Random(seed)
    parser = MarkdownIt("commonmark")
    for _ in range(300):
        pieces = "".join(rng.choices(PIECES, k=rng.randint(1, 10))).split("N")
        text = "".join(f"{number}{piece}" for number, piece in enumerate(pieces))[1:]
        tokens = parser.parse(text)
        if any(token.type == "html_block" for token in tokens):
            continue  # A model reads the links in such a block, though a browser doesn't.
        assert sorted(link.target for link in links(text)) == sorted(targets(tokens)), text
        assert all(text[link.start : link.end] == link.target for link in links(text))
