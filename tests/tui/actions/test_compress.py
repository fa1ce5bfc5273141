"""Compressing, and choosing between near copies."""

import pytest
from textual import events

from tests.driving import asynchronous, has, using
from tests.projects import kept_memories, write_alike_memories
from tests.samples import RULE
from tests.systems import python_command


@asynchronous
async def test_compress_init_and_rewrite(world):
    line = "- Run the tests before each commit.\n"
    async with using(world, {RULE: line + line.replace("each", "every")}) as user:
        assert "nearly the same (1 of 1)" in await user(":Compress")
        assert "Saves ~" in await user("j enter")
        await user("enter")
        assert world.read(RULE) == line.replace("each", "every")
        await user(":Shorten")
        user.app.post_message(events.Paste(python_command("print('Test')")))
        await user("enter enter i enter enter")
    assert world.read(RULE) == "Test\n"
    assert world.path("CODEBUDDY.md").exists()


@pytest.mark.parametrize(
    ("answers", "left"), [("1 1", "a"), ("1 2", "c"), ("2 1", "b"), ("2 2", "c"), ("2 b", "bc")]
)
@asynchronous
async def test_a_dropped_memory_is_not_asked_about_again(world, answers, left):
    first, second = answers.split()
    keys = {"1": "enter", "2": "j enter", "b": "j j enter"}  # The first, the second, or both.
    async with using(write_alike_memories(world)) as user:
        has(await user(":Compress"), "before each commit", "before every commit")
        screen = await user(keys[first])
        assert ("before each" in screen, "before every" in screen) == (first == "1", first == "2")
        await user(f"{keys[second]} enter")
    assert kept_memories(world) == list(left)
