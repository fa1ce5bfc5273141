"""Copying rules to another agent."""

from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, RULE, rule


@asynchronous
async def test_marked_rules_are_copied(world):
    async with using(world, {RULE: "a", ".codebuddy/rules/s.md": "b"}) as user:
        await user("A y enter enter")
    assert world.read(".claude/rules/s.md") == "b\n"


@asynchronous
async def test_a_marked_file_that_is_no_rule_holds_no_copy_up(world):
    async with using(world, {RULE: "a", "CODEBUDDY.md": "b"}) as user:
        assert "Only a rule can be copied" in await user("y")
        assert "CODEBUDDY.md can't be copied: it is no rule" in await user("A y enter")
        await user("enter")
    assert world.read(CLAUDE_RULE) == "a\n"


@asynchronous
async def test_the_app_offers_an_agent_without_rules_for_an_always_rule(world):
    async with using(world, {RULE: "MARK_r\n", ".codex": {}}) as user:
        assert "CodeBuddy → Codex" in await user("y")
        await user("enter enter")
    assert world.sent("--agent", "codex") == ["r"]


@asynchronous
async def test_many_warnings_leave_the_diff_in_view(world):
    rules = {f".codebuddy/rules/r{n}.md": rule("enabled: false") for n in range(9)}
    async with using(world, rules | {RULE: "a"}, size=(80, 24)) as user:
        screen = await user("A ] A y enter")
    has(screen, "would get 1 more line", "below the diff", "+a")
