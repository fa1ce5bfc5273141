"""The Compare tab."""

import pytest

from tests.driving import asynchronous, demo_app, has, using
from tests.samples import CLAUDE_RULE, COPILOT_RULE, RULE
from tests.systems import need_links


@asynchronous
@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_compare_and_switching_agent(world, size):
    need_links()
    async with using(world, app=demo_app(world.root / "demo"), size=size) as user:
        row = next(line for line in (await user("6 + j")).split("\n") if "testing.md" in line)
        has(row, " 0 ", " 2 ")
        screen = await user("p =tests/a.ts escape")
        has(next(line for line in screen.split("\n") if "testing.md" in line), "○", "✓")
        screen = await user("1 a down down down down enter home e")
    assert ("On match" in screen, "○ Off" in screen, ".claude" in screen) == (True, True, True)


@asynchronous
async def test_compare_joins_the_tabs_with_a_second_agent(world):
    async with using(world, {RULE: "a"}) as user:
        assert "Compare" not in await user()
        world.write({CLAUDE_RULE: "a"})
        await user.sees("6 Compare")


@asynchronous
async def test_a_drifted_pair_shows_its_diff_and_is_copied_either_way(world):
    async with using(world, {RULE: "Old\n", CLAUDE_RULE: "New\n"}) as user:
        has(await user("6"), "Drifted in text", "-Old", "+New")
        assert "They agree" in await user("y down enter enter")
    assert world.read(RULE).endswith("New\n")


@asynchronous
async def test_another_agents_rule_on_request_is_copied_as_a_skill(world):
    files = {"CLAUDE.md": "Text", ".cursor/rules/sql.mdc": "---\ndescription: For SQL\n---\nBody\n"}
    async with using(world, files) as user:
        has(await user("6"), "on request", "Copy it to another agent")
        has(await user("y"), "Cursor → Claude Code")
        await user("enter enter")
    assert world.read(".claude/skills/sql/SKILL.md").endswith("For SQL\n---\nBody\n")


@asynchronous
async def test_an_agent_that_reads_both_copies_needs_only_one(world):
    files = {CLAUDE_RULE: "Old\n", COPILOT_RULE: '---\napplyTo: "**"\n---\nNew\n'}
    async with using(world, files, size=(160, 36)) as user:
        screen = await user("6")
    has(screen, "Copilot CLI reads both copies", f"delete {COPILOT_RULE}")
    assert "Copy one over" not in screen
