"""The menu, the keys and the mouse run what can be done to a row."""

import pytest

from memtui.tui.actions.table import ACTIONS, ALIASES, GROUPS
from tests.driving import asynchronous, has, using
from tests.projects import NESTED_HEADINGS, SMALL_PROJECT
from tests.samples import MAIN, RULE, rule, scoped


@asynchronous
async def test_the_mouse(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "◇ On match: src/*.ts" in await user.clicks("src/*.ts")
        assert "No problems" in await user.clicks("Problems")
        assert "Search rules, skills and memories" in await user.clicks("more")
        assert "words in the text" in await user.clicks("Search rules, skills and memories")


def test_a_key_has_one_meaning():
    keys = [action.key for group in GROUPS.values() for action in group if action.key]
    assert len(keys) == len(ACTIONS)
    assert not {"j", "k", *ALIASES} & set(keys)


@asynchronous
async def test_the_menu_offers_what_fits_the_row(world):
    async with using(
        world, {MAIN: NESTED_HEADINGS, RULE: scoped("src/*.ts"), "src/a.ts": ""}
    ) as user:
        screen = await user("?")
        assert screen.index("This row") < screen.index("The project")
        assert "List all the files" not in screen
        has(
            await user("escape j ?"),
            "List all the files",
            "space  Turn the rule or skill on or off",
        )


@asynchronous
@pytest.mark.parametrize("keys", ["? d", "? / =delete enter", "? j j j j j j j enter"])
async def test_a_line_of_the_menu_runs_by_its_key_by_its_words_or_by_the_cursor(world, keys):
    async with using(world, {RULE: scoped("src/*.ts"), "src/a.ts": ""}) as user:
        await user(f"{keys} enter")
    assert not world.path(RULE).exists()


@asynchronous
async def test_what_a_key_says_fits_what_the_screen_shows(world):
    files = {
        RULE: rule("alwaysApply: false"),
        "CODEBUDDY.md": "a",
        ".gitignore": "CODEBUDDY.local.md",
    }
    async with using(world, files) as user:
        has(await user("3 F"), "1 fix", "No fix here is safe to make unseen")
        screen = await user("i")
        assert ("Start CODEBUDDY.local.md" in screen, "Start CODEBUDDY.md" in screen) == (
            True,
            False,
        )
        has(await user("escape 1 e"), "● Always: ", "● Always  ○ On match")
        has(await user("up =*.md"), "◇ On match: *.md", "● On match")
