"""Moving a section of a file into a rule of its own."""

import pytest

from tests.driving import has
from tests.projects import (
    DATABASE_SECTION,
    SHOP_FILES,
    SHOP_INTRO,
    SPLIT_INTO_SQL,
    SQL_RULE,
    STYLE_SECTION,
)
from tests.samples import MAIN, RULE


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_section_moves_whole_and_nothing_else_changes(world, start, end):
    before = world.write(
        SHOP_FILES
        | {MAIN: start + (SHOP_INTRO + DATABASE_SECTION + STYLE_SECTION).replace("\n", end)}
    ).tree()
    assert world.json(*SPLIT_INTO_SQL, "Database")["tokens"] < 0
    assert world.read(MAIN) == start + (SHOP_INTRO + STYLE_SECTION).replace("\n", end)
    assert world.read(SQL_RULE).endswith(
        DATABASE_SECTION.replace("docs/", "../../docs/").replace("\n", end)
    )
    assert world.json("why", "db/1.sql")["touches"][0]["injected"] == [str(world.path(SQL_RULE))]
    world.ok("undo")
    assert world.tree() == before


def test_imports_definitions_and_anchors_still_lead_where_they_did(world):
    text = "# A\n\n## B\n\n@docs/x.md and `@docs/x.md`, [y][why], [up](#a), @nobody\n\n"
    text += "## C\n\n[why]: docs/x.md\n"
    world.write({MAIN: text, "docs/x.md": "MARK_x", "db/1.sql": ""})
    assert "still load at every start" in world.ok(*SPLIT_INTO_SQL, "## b")
    has(
        world.read(SQL_RULE),
        "@../../docs/x.md and `@docs/x.md`",
        "[why]: ../../docs/x.md",
        "(../../CODEBUDDY.md#a), @nobody",
    )
    assert world.sent() == ["x"]


def test_an_unknown_or_ambiguous_heading_is_refused_with_the_choices(world):
    world.write({MAIN: SHOP_INTRO + DATABASE_SECTION + STYLE_SECTION})
    has(world.refused(*SPLIT_INTO_SQL, "Keys"), "2 headings", "Database > Keys", "Style > Keys")
    has(world.refused(*SPLIT_INTO_SQL, "no heading"), "Database", "Style")
    world.ok(*SPLIT_INTO_SQL, "Style > Keys")
    assert world.read(MAIN).endswith("## Style\n\n")


def test_a_split_names_the_other_agents_that_read_the_file(world):
    world.write({"AGENTS.md": SHOP_INTRO + DATABASE_SECTION, ".codebuddy": {}, ".codex": {}})
    said = world.ok("rule", "split", "AGENTS.md", *SPLIT_INTO_SQL[3:], "Database")
    assert "Codex would lose “This applies to" in said


@pytest.mark.parametrize(
    ("agent", "pattern", "said"),
    [("codebuddy", " ", "needs"), ("claude", "", "needs"), ("copilot", "**", "at every start")],
)
def test_a_split_whose_rule_would_not_wait_is_refused(world, agent, pattern, said):
    words = ("rule", "split", "AGENTS.md", "--section", "Style", "--name", "s", "--agent", agent)
    assert said in world.write({"AGENTS.md": SHOP_INTRO + STYLE_SECTION}).refused(
        *words, "--paths", pattern
    )


def test_a_split_says_that_disabled_text_will_be_sent(world):
    world.write({RULE: "---\nenabled: false\n---\n" + STYLE_SECTION})
    assert "will be sent" in world.ok("rule", "split", "r", *SPLIT_INTO_SQL[3:], "Style")


def test_a_section_that_an_open_fence_makes_longer_is_refused(world):
    world.write({MAIN: "# P\n\n## Names\n\n```\nsample\n\n## Build\n\nNever build.\n"})
    command = ("rule", "split", MAIN, "--section", "Names", "--name", "n", "--paths", "src/**")
    assert f"{MAIN}:5: this code block is never closed" in world.refused(*command)
    world.write({MAIN: "# P\n\n## Names\n\n```\n# sample\n```"}).ok(*command)
