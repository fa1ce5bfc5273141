"""Keys take effect in the order of typing, even when they come faster than the screen.

Textual sends each key to whatever has the focus as it arrives. After a quick `p` and a path, the
path's first letters would run as commands.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from textual import events
from textual.message_pump import MessagePump

if TYPE_CHECKING:
    from memtui.tui.app import Memtui

PATIENCE_SECONDS = 3
Input = events.Key | events.Paste


class TypeAhead:
    def __init__(self, app: "Memtui", deliver: Callable[[Input], Awaitable[None]]) -> None:
        self.app, self._deliver = app, deliver
        self._waiting: deque[Input] = deque()
        self.active = False

    def add(self, event: Input) -> None:
        self._waiting.append(event)
        if not self.active:
            self.active = True
            self.app.run_worker(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            await self._deliver(self._next())
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await self._handled()
        self.active = False

    def _next(self) -> Input:
        """A burst of text for a text field is taken at once, as if it had been pasted."""
        event, focused = self._waiting.popleft(), self.app.focused
        text = _character(event)
        if not (text and focused and focused.check_consume_key("a", "a")):
            return event
        while self._waiting and _character(self._waiting[0]):
            text += _character(self._waiting.popleft())
        return events.Paste(text) if len(text) > 1 else event

    async def _handled(self) -> None:
        app = self.app
        for node in (app.focused or app.screen).ancestors_with_self:
            await _caught_up(node)
        # An action may go on to open a dialog or a form, which the next key is meant for.
        while app.busy and not (len(app.screen_stack) > 1 and app.screen.focused):
            await asyncio.sleep(0.005)
        await _caught_up(app)


def _character(event: Input) -> str:
    return event.character or "" if isinstance(event, events.Key) and event.is_printable else ""


async def _caught_up(node: MessagePump) -> None:
    done = asyncio.Event()
    if node.call_later(done.set):
        while node.is_running and not done.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(0.05):  # In case the key closes this very widget.
                    await done.wait()
