"""Each glob dialect agrees with its reference, and with itself in bulk."""

import json
import random
from pathlib import Path

import pytest
from pathspec import GitIgnoreSpec

from memtui.formats.globs.dialects import GITIGNORE, MINIMATCH
from memtui.formats.globs.explain import explain
from memtui.formats.globs.search import PathSearch
from memtui.model import Pattern, Trigger
from tests.fuzzing import SEEDS, noise
from tests.layout import CASES


def test_every_minimatch_verdict_one_by_one_and_in_bulk():
    table, root = json.loads((CASES / "minimatch.json").read_text("utf-8")), Path("/project")
    search = PathSearch(root, table["paths"])
    for pattern, verdicts in table["patterns"].items():
        wanted = {path for path, bit in zip(table["paths"], verdicts, strict=True) if bit == "1"}
        alone = {p for p in table["paths"] if MINIMATCH.decide([pattern], root / p, root)[0]}
        assert alone == wanted, pattern
        assert set(search.list_paths(search.by_pattern(MINIMATCH, pattern, root))) == wanted, (
            pattern
        )


NAMES = ["a", "b", "src", "Src", ".x", "a.ts", "b.md", "aa", "[id]", "文档", "a" * 30 + ".ts"]
PIECES = ["*", "**", "?", "a", "b", "src", ".ts", ".x", "[ab]", "/", "/", "/", "**/", "文档"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dialect", [MINIMATCH, GITIGNORE], ids=["minimatch", "gitignore"])
def test_verdict_explanation_and_bulk_search_agree(dialect, seed):
    rng, root = random.Random(seed), Path("/top/src")
    folders = {
        "/".join(rng.choices(NAMES, k=rng.randint(0, 3))): rng.sample(NAMES, 3) for _ in range(12)
    }
    search = PathSearch(root, (f"{f}/{n}".lstrip("/") for f in folders for n in folders[f]))
    for _ in range(80):
        pieces = [*PIECES, "{a,b}", "@(a|b)", "{", "[", "..", "./", "a" * 30]
        texts = [rng.choice(["", "", "!"]) + (noise(rng, pieces, 4) or "a") for _ in range(2)]
        base = rng.choice([root, root.parent, root / "a"] if dialect is GITIGNORE else [root])
        trigger = Trigger(tuple(map(Pattern, texts)), base)
        in_bulk = set(search.iter_paths(search.by_trigger(dialect, trigger)))
        for path in search.paths:
            verdict = explain(dialect, trigger, root / path, None)
            assert verdict.hit == (path in in_bulk), (texts, path)
            if verdict.patterns:
                assert dialect.decide(verdict.patterns, root / path, base)[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_plain_gitignore_patterns_agree_with_a_gitignore_library(seed):
    rng, root = random.Random(seed), Path("/top")
    steps = ["a", "src", "*.ts", "a*", "?", "[ab]", "**"]
    for _ in range(200):
        pattern = rng.choice(["", "/"]) + "/".join(
            [*rng.choices(steps, k=rng.randint(0, 2)), rng.choice(steps[:-1])]
        )
        pattern += rng.choice(["", "/"])
        path = "/".join(rng.choices(["a", "b", "src", "a.ts", ".x"], k=rng.randint(1, 4)))
        expected = GitIgnoreSpec.from_lines([pattern]).match_file(path)
        assert GITIGNORE.decide([pattern], root / path, root)[0] == expected, (pattern, path)
