"""A draft outlives a crash, and a change of its file."""

import pytest

from memtui.model import Target
from memtui.store.workspace import Workspace
from tests.driving import asynchronous, has, until, using
from tests.projects import SMALL_PROJECT
from tests.samples import RULE, scoped


@asynchronous
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("m enter", scoped("src/*.tsx")),
        ("t", scoped("src/*.ts", body="Theirs\n")),
        ("b enter", scoped("src/*.tsx", body="Theirs\n")),
        ("escape", scoped("src/*.ts", body="Theirs\n")),
    ],
)
async def test_a_file_that_changed_under_a_draft(world, keys, expected):
    async with using(world, SMALL_PROJECT) as user:
        await user("j e =x")
        world.write({RULE: scoped("src/*.ts", body="Theirs\n")})
        screen = await user("ctrl+s")
        has(screen, "+Theirs", '+  - "src/*.tsx"')
        await user(keys)
    assert world.read(RULE) == expected


@asynchronous
async def test_renaming_a_file_that_has_been_deleted_meanwhile(world):
    async with using(world, SMALL_PROJECT) as user:
        await user("j R =2")
        world.path(RULE).unlink()
        await user("ctrl+s m enter")
    assert world.read(".codebuddy/rules/r2.md") == SMALL_PROJECT[RULE]
    assert world.run("list").err == ""


@asynchronous
async def test_quitting_asks_and_a_draft_outlives_a_crash(world):
    async with using(world, SMALL_PROJECT) as user:
        assert "There is an unsaved draft" in await user("e =New_ ctrl+q")
        assert "Save the draft" in await user("escape escape d")
        await until(user.pilot, lambda: user.main.workspace.draft.slot.load())
    async with using(world) as user:
        await user.sees("from an earlier run")
        await user("ctrl+s enter")
    assert world.read("CODEBUDDY.md") == "New Main text"
    async with using(world) as user:
        assert "Unsaved" not in await user("e =x escape X enter")
    assert not list(world.path("~/.local/state/memtui/drafts").iterdir())


@asynchronous
async def test_a_running_window_keeps_its_draft(world):
    first = Workspace(world.write(SMALL_PROJECT).project())
    first.begin_draft(Target("text", world.path("CODEBUDDY.md"))).update({"body": "Mine"})
    first.draft.keep()
    async with using(world) as user:
        assert "earlier run" not in await user()
    first.draft.slot.release()
    async with using(world) as user:
        await user.sees("from an earlier run")
        assert not Workspace(world.project()).restore_draft()
