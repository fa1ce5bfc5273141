"""One action on many marked rows."""

from tests.driving import asynchronous, using
from tests.projects import THREE_RULES
from tests.samples import ENTRIES, MAIN, RULE


@asynchronous
async def test_marks_count_wherever_the_cursor_is(world):
    async with using(world, {RULE: "a"}) as user:
        await user("V G d enter")
    assert not world.path(RULE).exists()


@asynchronous
async def test_all_that_a_search_finds_is_switched_moved_and_deleted(world):
    async with using(world, THREE_RULES) as user:
        assert "2 marked" in await user("/ =old ctrl+a")
        await user("space")
        assert ["enabled: false" in world.read(name) for name in THREE_RULES] == [True, True, False]
        await user("/ =old ctrl+a space / =old ctrl+a R enter =sub enter enter")
        assert "enabled: true" in world.read(".codebuddy/rules/sub/a.md")
        await user("home A d enter")
    assert (world.rows(), len(world.json("history")["changes"])) == ({}, 4)


@asynchronous
async def test_a_mark_never_passes_to_other_text(world):
    async with using(world, {ENTRIES: "- alpha\n- bravo\n"}) as user:
        assert "1 marked" in await user("2 j V")
        world.write({ENTRIES: "- first\n- alpha\n- bravo\n"})
        await user.sees("first")
        assert "1 marked" not in await user()


@asynchronous
async def test_the_rules_that_a_search_names_become_conditional_with_one_answer(world):
    rules = {f".codebuddy/rules/zeta-{name}.md": f"MARK_{name}\n" for name in "ab"}
    async with using(world, rules | {MAIN: "MARK_main zeta-\n"}) as user:
        assert "Send these 2 only" in await user("/ =zeta- ctrl+g M")
        screen = await user("=web/** enter")
        assert (screen.count("Warning"), "In zeta-a, zeta-b: web/**" in screen) == (1, True)
        await user("enter")
    assert world.sent() == ["main"]
