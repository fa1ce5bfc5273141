"""Searching the text of rules and memories."""

import os

from tests.samples import RULE, memory


def test_search_finds_names_content_slips_and_chinese(world):
    world.write({RULE: "Validate input.\n提交前运行测试\n", "MEM/user_a.md": memory("Postgres")})

    def found(*words):
        return [
            (os.path.basename(r["path"]), r["line"])
            for r in world.json("search", *words)["results"]
        ]

    assert found("input", "validate") == [("r.md", 1)]
    assert found("运行测试") == [("r.md", 2)]
    assert found("postgers")[0][0] == "user_a.md"
    assert found("kubernetes") == []


def test_a_chinese_query_finds_a_line_that_has_most_of_its_words(world):
    world.write({RULE: "Validate input.\n提交前运行全部测试\n"})
    (result,) = world.json("search", "提交前运行测试")["results"]
    assert result["line"] == 2
