"""Lists scroll, fold and hold still, and the menu runs what can be done to a row."""

import re

import pytest

from memtui.tui.actions.table import ACTIONS, ALIASES, GROUPS
from tests.driving import asynchronous, has, using
from tests.samples import CLAUDE_RULE, RULE, scoped

MAIN = "CODEBUDDY.md"
TEXT = "# Shop\n\n## Database\n\nUse ids.\n\n### Keys\n\nShort ones.\n\n## Style\n\nUse tabs.\n"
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
    async with using(world, {MAIN: TEXT}) as user:
        screen = await user("l j l")
        costs = dict(re.findall(r"(CODEBUDDY.md|Database|Keys|Style) +(\d+) │", screen))
        assert int(costs["Keys"]) < int(costs["Database"]) < int(costs["CODEBUDDY.md"])
        has(screen, f"{costs['Database']} tokens", "CODEBUDDY.md:3")
        await user("h h")
        assert user.main.selection.section is None


def test_a_key_has_one_meaning():
    keys = [action.key for group in GROUPS.values() for action in group if action.key]
    assert len(keys) == len(ACTIONS)
    assert not {"j", "k", *ALIASES} & set(keys)


@asynchronous
async def test_compare_joins_the_tabs_with_a_second_agent(world):
    async with using(world, {RULE: "a"}) as user:
        assert "Compare" not in await user()
        world.write({CLAUDE_RULE: "a"})
        await user.sees("6 Compare")


@asynchronous
async def test_the_menu_offers_what_fits_the_row(world):
    async with using(world, {MAIN: TEXT, RULE: scoped("src/*.ts"), "src/a.ts": ""}) as user:
        screen = await user("?")
        assert screen.index("This row") < screen.index("The project")
        assert "List all the files" not in screen
        has(await user("escape j ?"), "List all the files", "space  Turn the rule on or off")


@asynchronous
@pytest.mark.parametrize("keys", ["? d", "? / =delete enter", "? j j j j j j enter"])
async def test_a_line_of_the_menu_runs_by_its_key_by_its_words_or_by_the_cursor(world, keys):
    async with using(world, {RULE: scoped("src/*.ts"), "src/a.ts": ""}) as user:
        await user(f"{keys} enter")
    assert not world.path(RULE).exists()


@asynchronous
async def test_marks_count_wherever_the_cursor_is(world):
    async with using(world, {RULE: "a"}) as user:
        await user("V G d enter")
    assert not world.path(RULE).exists()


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
