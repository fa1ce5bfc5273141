"""Drive the app through Textual's pilot, as a user would."""

import asyncio
import contextlib
import functools
import os
import time
from datetime import UTC, datetime

from textual import events
from textual.keys import _character_to_key

from memtui.store import opening
from memtui.tui.app import Memtui
from memtui.tui.widgets.dialogs import WaitDialog

NOW = datetime(2026, 11, 2, 12, tzinfo=UTC)


def demo_app(folder, agent="", budget=0, theme=""):
    environment = opening.demo(folder, {"PATH": os.environ["PATH"]}, NOW)
    return Memtui(opening.open_project(environment, agent, budget), theme=theme)


async def until(pilot, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, screen_text(pilot.app)
        await asyncio.sleep(0.01)


async def settle(pilot):
    """Wait until nothing is at work, or a dialog waits for an answer."""
    app, main = pilot.app, pilot.app.main

    def is_idle():
        asks = app.screen is not main and not isinstance(app.screen, WaitDialog)
        asks = asks and app.focused and app.focused.size.width
        waiting = (not app.controller.is_busy or asks) and not app.type_ahead.is_delivering
        is_checked = main.watcher.last_checked is main.workspace.saved_project
        checked = asks or (is_checked and main.snapshot.settled)
        checked = checked and (asks or not main.view.is_loading_rows)
        return waiting and checked and not any(w.group == "completions" for w in app.workers)

    for _ in range(2):
        await until(pilot, lambda: not app.is_running or app.return_code is not None or is_idle())
        await pilot.pause(0)


async def press(pilot, keys):
    """Keys by name, separated by spaces.

    A word that starts with = is typed, and one that starts with : is run from the menu. In both,
    _ stands for a space.
    """
    await settle(pilot)
    for key in keys.split():
        if key[0] == ":":
            await press(pilot, f"? / ={key[1:]} enter")
            continue
        for each in key[1:].replace("_", " ") if key[0] == "=" and key[1:] else [key]:
            send(pilot.app, each)
        await pilot.pause(0)
        await settle(pilot)


def send(app, key):
    """Without waiting for the screen, as a terminal sends it."""
    named = {"space": " "}.get(key, key)
    is_character = len(named) == 1
    app.post_message(
        events.Key(_character_to_key(named), named) if is_character else events.Key(key, None)
    )


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def asynchronous(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        asyncio.run(test(*arguments, **options))

    return run


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main

    async def __call__(self, keys=""):
        """Press keys, and read the screen."""
        await press(self.pilot, keys)
        return screen_text(self.app)

    async def sees(self, text):
        await until(self.pilot, lambda: text in screen_text(self.app))

    async def clicks(self, text):
        lines = (await self()).split("\n")
        y = next(y for y, line in enumerate(lines) if text in line)
        await self.pilot.click(offset=(lines[y].index(text), y))
        return await self()


@contextlib.asynccontextmanager
async def using(world, files=None, agent="", size=(120, 36), app=None):
    app = app or Memtui(world.write(files or {}).project(agent))
    async with app.run_test(size=size) as pilot:
        await settle(pilot)
        yield User(pilot)


def has(screen, *parts):
    assert [part for part in parts if part not in screen] == [], screen
