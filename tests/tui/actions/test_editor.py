"""Editing a file in the user's own editor."""

import contextlib

from memtui.tui.app import Memtui
from tests.driving import asynchronous, using
from tests.projects import SMALL_PROJECT
from tests.samples import MAIN, RULE, scoped
from tests.systems import posix_only, python_command


@asynchronous
async def test_the_editor_gets_a_copy_and_the_diff_is_shown(world):
    script = "import sys; open(sys.argv[1], 'a').write(' more')"
    world.monkeypatch.setenv("EDITOR", python_command("raise SystemExit(1)"))
    world.monkeypatch.setenv("VISUAL", python_command(script))
    world.monkeypatch.setattr(Memtui, "suspend", lambda app: contextlib.nullcontext())
    async with using(world, SMALL_PROJECT) as user:
        assert "+Main text more" in await user("E")
        assert world.read("CODEBUDDY.md") == "Main text"
        await user("enter")
        world.monkeypatch.delenv("VISUAL")
        assert "ended with code 1" in await user("E")
    assert world.read("CODEBUDDY.md") == "Main text more"


@asynchronous
async def test_an_editor_that_does_not_wait_loses_nothing(world):
    world.monkeypatch.setenv("VISUAL", python_command("pass"))
    world.monkeypatch.setattr(Memtui, "suspend", lambda app: contextlib.nullcontext())
    async with using(world, SMALL_PROJECT) as user:
        assert "returned at once with no change" in await user("E")
    (copy,) = world.home.rglob("CODEBUDDY.md")
    copy.write_text("Saved later")
    async with using(world) as user:
        await user.sees("from an earlier run")
        await user("ctrl+s enter")
    assert (world.read("CODEBUDDY.md"), copy.exists()) == ("Saved later", False)


def use_editor_that_appends_its_line(world):
    editor = world.root / "vim"
    editor.write_text('#!/bin/sh\necho "$1" >> "$2"\n')
    editor.chmod(0o755)
    world.monkeypatch.setenv("VISUAL", str(editor))
    world.monkeypatch.setattr(Memtui, "suspend", lambda app: contextlib.nullcontext())


@posix_only("shell scripts")
@asynchronous
async def test_the_editor_opens_at_the_line_of_a_problem(world):
    use_editor_that_appends_its_line(world)
    async with using(world, {MAIN: "a\n\n@gone.md\n"}) as user:
        await user("3 E enter")
    assert world.read(MAIN).endswith("\n+3\n")


@posix_only("shell scripts")
@asynchronous
async def test_the_editor_opens_at_the_pattern_that_decides(world):
    use_editor_that_appends_its_line(world)
    async with using(world, {RULE: scoped("lib/**", "src/**")}) as user:
        await user("p =src/a.ts escape E enter")
    assert world.read(RULE).endswith("\n+5\n")
