"""The Problems tab, and its fixes."""

from tests.driving import asynchronous, demo_app, has, using
from tests.projects import SMALL_PROJECT
from tests.samples import AWS_KEY, MAIN, RULE, rule, scoped
from tests.systems import need_links


@asynchronous
async def test_problems_has_what_check_has_for_every_agent(world):
    world.write({RULE: rule("globs: src/**"), ".claude/rules/s.md": scoped("gone/**")})
    async with using(world, {"src/a.ts": ""}) as user:
        has(await user("3"), "CodeBuddy", "Claude Code", "gone/**")
        shown = [found.code for group in user.main.view.rows.groups for found in group.items]
    assert shown == [row["code"] for row in world.json("check")["findings"]]
    assert len(set(shown)) > 1


@asynchronous
async def test_a_fix_that_helps_one_of_two_agents_is_made_and_says_so(world):
    agents = 'agents = ["codebuddy", "codebuddy-ide"]'
    async with using(world, {MAIN: "a\n", "AGENTS.md": "b", ".memtui.toml": agents}) as user:
        assert "This doesn't help CodeBuddy IDE" in await user("3 f")
        await user("enter")
    assert "@AGENTS.md" in world.read(MAIN)


@asynchronous
async def test_converting_shows_the_text_and_takes_another_encoding(world):
    async with using(world, {RULE: "Zażółć gęślą jaźń".encode("iso8859-2")}) as user:
        assert "(a guess) → UTF-8" in await user("f")
        has(await user("o =nope enter"), "called", "nope")
        assert "+Zażółć gęślą jaźń" in await user("o =latin2 enter")
        await user("enter")
    assert world.read(RULE) == "Zażółć gęślą jaźń"


@asynchronous
async def test_every_mistake_of_the_demo_is_mended_from_problems(world):
    need_links()
    async with using(world, app=demo_app(world.root / "demo")) as user:
        assert "Problems (9)" in await user("3")
        for _ in range(7):
            await user("g")
            while "codebuddy" not in user.main.selection.finding.agents:
                await user("j")
            await user("f enter")
        assert "Problems (2)" in await user()  # Cursor's and Copilot's.
        (left,) = user.main.snapshot.problems.values()
        assert [finding.code for finding in left] == ["unsupported"]  # It is meant for the IDE.


@asynchronous
async def test_enter_goes_to_a_problems_line_and_a_verdict_is_pinned(world):
    async with using(world, SMALL_PROJECT | {"CODEBUDDY.md": "a\n\n@gone.md\n"}) as user:
        await user("3 enter =x ctrl+s enter 1 p =src/a.ts enter :Pin enter")
    assert world.read("CODEBUDDY.md") == "a\n\nx@gone.md\n"
    assert 'path = "src/a.ts"\ntriggers = true' in world.read(".memtui.toml")


@asynchronous
async def test_the_app_withholds_it_too(world):
    async with using(world, {"CLAUDE.md": "a", "AGENTS.md": f"Use {AWS_KEY}"}) as user:
        assert "no ready fix" in await user("3 j f")


@asynchronous
async def test_a_fix_that_renames_is_followed(world):
    files = {"CODEBUDDY.md": "[s](.codebuddy/rules/style.txt)", ".codebuddy/rules/style.txt": "a"}
    async with using(world, files) as user:
        await user("3 f enter")
    assert world.read("CODEBUDDY.md") == "[s](.codebuddy/rules/style.md)"
