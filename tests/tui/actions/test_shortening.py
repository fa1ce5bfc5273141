"""Shortening a file with a model."""

from textual import events

from tests.driving import asynchronous, using
from tests.samples import RULE
from tests.systems import python_command


@asynchronous
async def test_rewrite_and_init(world):
    async with using(world, {RULE: "- Run the tests before each commit.\n"}) as user:
        await user(":Shorten")
        user.app.post_message(events.Paste(python_command("print('Test')")))
        await user("enter enter i enter enter")
    assert world.read(RULE) == "Test\n"
    assert world.path("CODEBUDDY.md").exists()
