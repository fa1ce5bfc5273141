"""Ruling out imports by their first letters gives the same plan as parsing every file."""

import random

import pytest

from memtui.agents.claude import markdown
from memtui.agents.kit.loading.at_words import AtWords
from memtui.formats.markdown import structure
from tests.fuzzing import NOISE, SEEDS, noise

FILES = ["docs/a.md", "docs/b.ts", "my notes.ts", "Guide", "café.ts", "_x.ts", "x.ts", "a-b.ts"]
BEFORE = ["", " ", "\n", "\n\n- ", "\n\n    ", "`", "*", "_", "(", "x", "\n```\n", "<b>", "'"]
WORDS = [*FILES, "scope/name", "/lib/y", "gone.md", "docs/gone.ts", "guide", "../x.ts", "my\\ no"]
AFTER = ["", "", ".", ",", "`", "*", "_", ")", "#top", "@2", "</b>", " notes.ts"]


@pytest.mark.parametrize("agent", ["claude", "codebuddy"])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_import_and_no_failed_one_is_missed(world, agent, seed):
    rng = random.Random(seed)
    world.write(dict.fromkeys(FILES, "text"))
    row_count = 0
    for _ in range(60):
        text = "Start"
        for _ in range(rng.randint(1, 2)):
            text += f"{rng.choice(BEFORE)}@{rng.choice(WORDS)}{rng.choice(AFTER)}"
        world.write({"CLAUDE.md": text, "CODEBUDDY.md": text})
        quick = world.project(agent).analysis.plan.sources
        with world.monkeypatch.context() as patch:
            patch.setattr(AtWords, "may_name_a_file", lambda self, importer: True)
            assert quick == world.project(agent).analysis.plan.sources, text
        row_count += len([row for row in quick if row.kind == "import"])
    assert row_count > 10


def test_a_rule_that_names_only_packages_is_not_parsed(world):
    rule = "Use @scope/name and `@/components/x`.\n\n```ts\nimport a from '@scope/a';\n```\n"
    world.write({".claude/rules/packages.md": rule})
    world.monkeypatch.setattr(structure, "blocks", None)
    assert world.rows("--agent", "claude")["packages.md"]["state"] == "loaded"


@pytest.mark.parametrize("seed", SEEDS)
def test_an_opening_import_is_read_as_the_parser_reads_it(monkeypatch, seed):
    rng = random.Random(seed)
    pieces = [piece for piece in NOISE if piece != "@"]
    texts = []
    for _ in range(300):
        title = rng.choice(["", f"# {noise(rng, pieces, most=3)}\n"])
        texts.append(f"{title}@a/b.md{rng.choice(NOISE)}{noise(rng, pieces, most=6)}")
    quick = [markdown.find_mentions(text, 1) for text in texts]
    monkeypatch.setattr(markdown, "_SOLE_IMPORT", "(?!)")
    assert quick == [markdown.find_mentions(text, 1) for text in texts]
