"""Drive the app through Textual's pilot, as a user would."""

import os
import time
from datetime import UTC, datetime

from memtui.store import opening
from memtui.tui.app import Memtui
from memtui.tui.widgets import Surface

NOW = datetime(2026, 11, 2, 12, tzinfo=UTC)


def demo_app(folder, agent="", budget=0):
    environment = opening.demo(folder, {"PATH": os.environ["PATH"]}, NOW)
    return Memtui(opening.open_project(environment, agent, budget))


async def until(pilot, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, screen_text(pilot.app)
        await pilot.pause(0.01)


async def settle(pilot):
    """Wait until nothing is at work, or a dialog waits for an answer."""
    app = pilot.app

    def is_idle():
        waiting = (not app.busy or len(app.screen_stack) > 1) and not app.type_ahead.active
        checked = app.watcher.is_current and not app.background.running - {"poll"}
        checked = checked and not any(view.resizing for view in app.screen.query(Surface))
        return not app.is_running or app.return_code is not None or (waiting and checked)

    for _ in range(2):
        await pilot.pause(0)
        await until(pilot, is_idle)


async def press(pilot, keys):
    """Keys by name, separated by spaces. A word that starts with = is typed, with _ as a space."""
    await settle(pilot)
    for key in keys.split():
        await pilot.press(*(key[1:].replace("_", " ") if key[0] == "=" and key[1:] else [key]))
        await settle(pilot)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())
