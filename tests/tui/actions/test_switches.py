"""Turning rules and features on and off."""

import json

import pytest

from tests.driving import asynchronous, has, using
from tests.projects import SMALL_PROJECT
from tests.samples import CADAU_TEA, CLAUDE_RULE


@asynchronous
async def test_the_switches(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "costs ~2,800" in await user("s")
        has(await user("j enter"), "Auto memory ○ off", "Auto memory is off")
    assert "false" in world.read(".codebuddy/settings.json")
    world.monkeypatch.setenv("CODEBUDDY_DISABLE_AUTO_MEMORY", "0")
    async with using(world) as user:
        assert "overrides every setting" in await user("s enter")


@asynchronous
@pytest.mark.parametrize(
    ("keys", "settings"), [("enter", "settings.local.json"), ("j enter", "settings.json")]
)
async def test_a_switch_that_can_be_personal_asks_whose_it_is(world, keys, settings):
    world.git()
    world.write({".gitignore": "settings.local.json\n", CLAUDE_RULE: "MARK_r"})
    async with using(world) as user:
        has(await user("space"), "For you alone", "For the team")
        assert f"is off in .claude/{settings}, and z undoes that" in await user(keys)
        assert json.loads(world.read(f".claude/{settings}"))["claudeMdExcludes"]
        assert not user.main.snapshot.analysis.at_start
        assert "“”" not in await user("z")
        await user("escape")
        assert "is on" in await user("space")
    assert world.sent() == ["r"]


@asynchronous
async def test_a_switch_that_cannot_be_changed_is_still_shown(world):
    async with using(world, CADAU_TEA) as user:
        has(await user("s"), "Switches", "database")
