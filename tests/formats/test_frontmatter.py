"""Where a file's frontmatter ends."""

import pytest

from memtui.formats.frontmatter.header import frontmatter_end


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
