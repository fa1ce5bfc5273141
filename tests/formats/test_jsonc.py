"""The readers and editors that changes rest on, against independent ones, on seeded inputs."""

import json
import os
import random

import pytest
from markdown_it import MarkdownIt

from memtui.formats.frontmatter.header import frontmatter_end
from memtui.formats.markdown.links import links
from memtui.formats.settings import jsonc
from memtui.text import secrets

SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "4")))
PIECES = [
    *["[a](N.md)", "![b](N.png 'T')", "[![c](N.png)](N.md)", "[d](<N.md>)", "\\[e\\](N.md)"],
    *["`", "``", " ", " ", "text", "*", "\n", "\n", "\n\n", "\n- ", "\n> ", "\n# ", "\n```\n"],
    *["\n\n    ", " <!-- [f](N.md) --> "],
]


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


@pytest.mark.parametrize(
    ("text", "frontmatter"),
    [
        ("---\na: 1\n---\nText", "---\na: 1\n---\n"),
        ("\ufeff---\r\n# Why\r\n\r\na:\r\n  - b\r\n--- \r\nText", "\ufeff---\r\n# Why\r\n\r\na:\r\n  - b\r\n--- \r\n"),
        ("---\n---", "---\n---"),
        ("---\n\nSome prose.\n\n---\nText", ""),
        ("---\n# A heading\n---\n", ""),
        ("---\na: 1\n", ""),
        ("\n---\na: 1\n---\n", ""),
    ],
)  # fmt: skip
def test_frontmatter_is_told_from_rulers(text, frontmatter):
    assert text[: frontmatter_end(text)] == frontmatter


def random_list(rng, items):
    """A settings file with a list, in some layout. Also returns the comments in it."""
    newline = rng.choice(["", "\n", "\r\n"])
    comments = []
    text = '{"a": {"list": [' + newline
    for number, item in enumerate(items):
        is_last = number == len(items) - 1
        comma = rng.choice([",", ""] if is_last else [",", ", ", " ,"])
        comment = rng.choice(["", f"/* {number}, ] */", f" // {number}" if newline else ""])
        comments += [comment.strip()] if comment else []
        text += ("    " if newline else "") + json.dumps(item) + comma + comment + newline
    return text + '], "z": 1}}', comments


@pytest.mark.parametrize("seed", SEEDS)
def test_editing_a_list_keeps_its_comments_and_its_layout(seed):
    rng = random.Random(seed)
    for _ in range(300):
        items = rng.sample(["a", "b,", "c]", "// d"], rng.randint(0, 4))
        text, comments = random_list(rng, items)

        added = jsonc.add_items(text, ("a", "list"), ["x", "y"])
        assert jsonc.loads(added) == {"a": {"list": [*items, "x", "y"], "z": 1}}, text
        rest = iter(added)
        assert all(character in rest for character in text)

        unwanted = rng.sample(items, rng.randint(0, len(items)))
        removed = jsonc.remove_items(text, ("a", "list"), unwanted)
        kept = [item for item in items if item not in unwanted]
        assert jsonc.loads(removed) == {"a": {"list": kept, "z": 1}}, text
        assert all(comment in removed for comment in comments)


@pytest.mark.parametrize("text", ['{"k": ["a", "b"]}', '{\n  "k": [\n    "a",\n    "b"\n  ]\n}\n'])
def test_an_item_that_is_added_and_removed_leaves_strict_json_as_it_was(text):
    added = jsonc.add_items(text, ["k"], ["c"])
    assert added.count("\n") == text.count("\n") + ("\n" in text)
    assert json.loads(added) == {"k": ["a", "b", "c"]}
    assert jsonc.remove_items(added, ["k"], ["c"]) == text


def test_secrets_that_overlap_are_masked_in_place():
    key = "AKIA" + "Q7R2MZ4W9T1BXK5D"
    assert secrets.redacted(f"a token: {key} b {key}") == f"a token: {'•' * 20} b {'•' * 20}"
