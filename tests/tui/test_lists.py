"""Lists scroll, fold, sort and hold still."""

import re

import pytest

from tests.driving import asynchronous, has, using
from tests.projects import MANY_RULES, NESTED_HEADINGS, THREE_RULES
from tests.samples import MAIN, memory, scoped

RULES = {f".codebuddy/rules/always{n:02}.md": f"Rule {n}" for n in range(40)}
RULES |= {f".codebuddy/rules/match{n:02}.md": scoped("src/**", body=f"On {n}") for n in range(40)}
RULES |= {"src/a.ts": ""}


def names_in_view(screen):
    """With the line that each stands on."""
    found = (re.search(r"^ ?│.{6}((?:always|match)\d\d)", line) for line in screen.split("\n"))
    return {name[1]: at for at, name in enumerate(found) if name}


@asynchronous
@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_every_row_is_reached_and_the_list_moves_by_one_line_at_most(world, size):
    async with using(world, RULES, size=size) as user:
        before = names_in_view(await user())
        seen = set(before)
        for _ in range(80):
            now = names_in_view(await user("j"))
            shifts = {before[name] - now[name] for name in before.keys() & now.keys()}
            # Passing a group's heading takes two lines.
            assert shifts in ({0}, {1}, {2})
            seen |= now.keys()
            before = now
    assert len(seen) == 80


@asynchronous
@pytest.mark.parametrize(("fold", "unfold"), [("h", "l"), ("left", "right")])
async def test_a_group_stays_folded_until_the_user_unfolds_it(world, fold, unfold):
    async with using(world, RULES) as user:
        has(await user(fold), "▸ At every start  40", "match00", "start 40 · on match 40")
        world.write({".codebuddy/rules/always40.md": "New"})
        await user.sees("▸ At every start  41")
        assert "always00" not in await user("G g 2 1")
        assert "always00" in await user(unfold)


@asynchronous
async def test_a_row_opens_into_its_headings_with_their_costs(world):
    async with using(world, {MAIN: NESTED_HEADINGS}) as user:
        screen = await user("l j l")
        costs = dict(re.findall(r"(CODEBUDDY.md|Database|Keys|Style) +(\d+) │", screen))
        assert int(costs["Keys"]) < int(costs["Database"]) < int(costs["CODEBUDDY.md"])
        has(screen, f"{costs['Database']} tokens", "CODEBUDDY.md:3")
        await user("h h")
        assert user.main.selection.section is None


@asynchronous
async def test_in_a_large_project_the_answer_follows_each_key_and_the_list_a_pause(world):
    async with using(world, RULES) as user:
        workspace = user.main.workspace
        workspace.test_path("src/a.ts")
        user.main.publish()
        await user.sees("40 trigger")
        assert user.main.view.rows.groups[0].title == "At every start"
        workspace.settle()
        user.main.publish()
        await user.sees("Triggered  40")


@asynchronous
async def test_sorting(world):
    async with using(world, THREE_RULES) as user:
        has(await user("S"), "by cost", "Rule b")
        has(await user("S"), "by name", "Rule a")


@asynchronous
async def test_each_tab_keeps_its_own_place(world):
    memories = {f"MEM/user_{n}.md": memory(f"Note{n}") for n in range(3)}
    async with using(world, MANY_RULES | memories, size=(80, 24)) as user:
        has(await user("j j j 2"), "1 of 3")
        has(await user("j 1"), "rules/always03.md", "4 of ")
        has(await user("2"), "2 of 3")
