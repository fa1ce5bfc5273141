"""Seeds and random text for the tests of properties."""

import os

# Set FUZZ_ROUNDS for a longer run.
SEEDS = range(int(os.environ.get("FUZZ_ROUNDS", "4")))
NOISE = [
    *"\n\n\r\t \"'`@#:,-*[]{}()|>!&\\/\0\x1b\f\u2028\ufeff中😀",
    *["---\n", "\n---\n", "paths", "paths: ", "enabled: ", "\n  - ", "false", "a.md", "```"],
    *["<!--", "-->", "\r\n", "- ", "<!-- atomcode-memory:v1 ", "2026-13-45", "//", "/*", "1"],
]


def noise(rng, pieces=NOISE, most=30):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))
