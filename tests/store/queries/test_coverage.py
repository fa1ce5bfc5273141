"""Which files the rules cover, and which cost the most."""

import random

import pytest

from memtui.conversation import Conversation
from memtui.report.rows import total_tokens
from memtui.store.queries.coverage import Coverage
from tests.driving import has
from tests.projects import SHOP_FILES
from tests.samples import MAIN, RULE, scoped


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("agent", ["codebuddy", "claude"])
def test_the_costliest_files_are_those_whose_read_sends_the_most(world, agent, seed):
    rng = random.Random(seed)
    folders = ["a/", "a/b/", "c/", ""]
    files = {f"{folder}f.{end}": "" for folder in folders for end in ("ts", "py", "md")}
    for number in range(12):
        pattern = rng.choice(folders) + rng.choice(["**", "**/*.ts", "*.py", "**/*.{md,py}"])
        body = "word " * rng.randint(1, 400)
        files[f".{agent}/rules/r{number}.md"] = scoped(pattern, body=body)
    files[f"a/{agent.upper()}.md"] = "nested " * rng.randint(1, 400)
    analysis = world.write(files).project(agent).with_files().analysis

    paths = analysis.files.paths
    sent = []
    for path in paths:
        conversation = Conversation(analysis, [analysis.touch(world.cwd / path)])
        sent.append(total_tokens(conversation.turns[0].injected))
    costliest = Coverage(analysis, analysis.files).costliest
    highest = sorted(set(sent) - {0}, reverse=True)
    assert [each.tokens for each in costliest] == highest[: max(1, len(costliest))]
    for each in costliest:
        assert (sent[each.file_index], sent.count(each.tokens)) == (each.tokens, each.files)


def test_coverage_counts_every_folder(world):
    world.write(SHOP_FILES | {RULE: scoped("src/**/*.ts"), "src/api/" + MAIN: "a"})
    folders = {row["path"]: row for row in world.json("coverage")["folders"]}
    source, nested = folders[str(world.path("src"))], str(world.path("src/api/" + MAIN))
    assert (source["files"], source["uncovered"]) == (4, 0)
    assert source["rules"] == [str(world.path(RULE)), nested]
    assert folders[str(world.path("db"))] | {"path": ""} == {
        "path": "",
        "files": 1,
        "uncovered": 1,
        "rules": [],
    }
    assert len(world.json("coverage", "src")["folders"]) == 2
    has(world.ok("coverage", "src"), "Rules cover 4 of 4", "overlap")
    assert "Did you mean" in world.refused("coverage", "scr/api")
