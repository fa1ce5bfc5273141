"""Keys take effect in the order of typing, even when they come faster than the screen.

Textual sends each key to whatever has the focus as it arrives. After a quick `p` and a path, the
path's first letters would run as commands.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

PATIENCE_SECONDS = 3
Input = events.Key | events.Paste


class TypeAhead:
    def __init__(
        self,
        app: App[Any],
        deliver: Callable[[Input], Awaitable[None]],
        is_busy: Callable[[], bool],
    ) -> None:
        self.app, self._deliver, self._is_busy = app, deliver, is_busy
        self._waiting: deque[Input] = deque()
        self.active = False

    def add(self, event: Input) -> None:
        self._waiting.append(event)
        if not self.active:
            self.active = True
            self.app.run_worker(self._drain())

    async def _drain(self) -> None:
        while self._waiting:
            event = self._next()
            is_text = bool(_character(event)) and self._is_typing()
            # One frame shows a typed key and all that follows from it.
            with self.app.batch_update() if is_text else nullcontext():
                await self._deliver(event)
                with suppress(TimeoutError):
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        await self._handled(is_text)
            if self.app.screen_stack:
                self.app.screen.check_idle()
        self.active = False

    def _is_typing(self) -> bool:
        return bool(self.app.focused and self.app.focused.check_consume_key("a", "a"))

    def _next(self) -> Input:
        """A burst of text for a text field is taken at once, as if it had been pasted."""
        event = self._waiting.popleft()
        if not ((text := _character(event)) and self._is_typing()):
            return event
        while self._waiting and _character(self._waiting[0]):
            text += _character(self._waiting.popleft())
        return events.Paste(text) if len(text) > 1 else event

    async def _handled(self, is_text: bool) -> None:
        app = self.app
        focused = app.focused or app.screen
        if is_text:  # The field takes the key, and tells the screen.
            await _caught_up(focused)
            await _caught_up(app.screen)
            return
        # A key goes up to the app, whose binding may then send a message up the same way.
        for node in focused.ancestors_with_self * 2:
            await _caught_up(node)
        # An action may go on to open a dialog or a form, which the next key is meant for.
        while self._is_busy() and not (len(app.screen_stack) > 1 and app.screen.focused):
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
