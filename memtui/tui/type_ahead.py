"""Make keys take effect in the order of typing, even when they come faster than the screen.

Textual sends each key to whatever has the focus as it arrives. After a quick `p` and a path, the
path's first letters would run as commands.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

PATIENCE_SECONDS = 3  # The longest that a key waits for the one before it.
BUSY_POLL_SECONDS = 0.005
CLOSED_POLL_SECONDS = 0.05
Input = events.Key | events.Paste


class TypeAhead:
    """A queue of keys and pastes. Each is delivered once the one before it has taken effect."""

    def __init__(
        self,
        app: App[Any],
        deliver: Callable[[Input], Awaitable[None]],
        is_busy: Callable[[], bool],
    ) -> None:
        """Make an empty queue. `is_busy` says whether an action is running."""
        self._app = app
        self._deliver = deliver
        self._is_busy = is_busy
        self._queue: deque[Input] = deque()
        self.is_delivering = False

    def add(self, event: Input) -> None:
        """Queue a key or a paste, and start to deliver the queue unless that is under way."""
        self._queue.append(event)
        if not self.is_delivering:
            self.is_delivering = True
            self._app.run_worker(self._deliver_all())

    async def _deliver_all(self) -> None:
        """Deliver the queued events one by one, until none is left."""
        while self._queue:
            event = self._take_next()
            if self._is_typed_text(event):
                with self._app.batch_update():  # One frame shows it and all that follows from it.
                    await self._deliver(event)
                    await _wait_with_patience(self._wait_for_typed_text())
            else:
                await self._deliver(event)
                await _wait_with_patience(self._wait_for_command())
            if self._app.screen_stack:
                self._app.screen.check_idle()
        self.is_delivering = False

    def _is_typed_text(self, event: Input) -> bool:
        """Whether an event is a printable key, and a text field has the focus."""
        if not _printable_character(event):
            return False
        focused = self._app.focused
        if not focused:
            return False
        # Only a text field takes a plain letter.
        return focused.check_consume_key(key="a", character="a")

    def _take_next(self) -> Input:
        """Take the next event off the queue. A burst of text for a field becomes one paste."""
        event = self._queue.popleft()
        if not self._is_typed_text(event):
            return event
        text = _printable_character(event)
        while self._queue and _printable_character(self._queue[0]):
            text += _printable_character(self._queue.popleft())
        if len(text) > 1:
            return events.Paste(text)
        return event

    async def _wait_for_typed_text(self) -> None:
        """Wait until the field in focus has taken a key, and the screen has heard of it."""
        await _wait_until_caught_up(self._app.focused or self._app.screen)
        await _wait_until_caught_up(self._app.screen)

    async def _wait_for_command(self) -> None:
        """Wait until a key has been handled, and its action has ended or is asking the user."""
        focused = self._app.focused or self._app.screen
        way_up = focused.ancestors_with_self
        # A key goes up to the app, whose binding may then send a message up the same way.
        for node in way_up + way_up:
            await _wait_until_caught_up(node)
        # An action may go on to open a dialog or a form, which the next key is meant for.
        while self._is_busy() and not self._is_dialog_ready():
            await asyncio.sleep(BUSY_POLL_SECONDS)
        await _wait_until_caught_up(self._app)

    def _is_dialog_ready(self) -> bool:
        """Whether a dialog is open, and something in it has the focus."""
        has_dialog = len(self._app.screen_stack) > 1
        return has_dialog and self._app.screen.focused is not None


def _printable_character(event: Input) -> str:
    """Return the character that a key types, or "" for any other key and for a paste."""
    if isinstance(event, events.Key) and event.is_printable:
        return event.character or ""
    return ""


async def _wait_with_patience(waiting: Awaitable[None]) -> None:
    """Await something, but give up quietly after `PATIENCE_SECONDS`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            await waiting


async def _wait_until_caught_up(node: MessagePump) -> None:
    """Wait until a widget has handled every message that is in its queue now, or has closed."""
    caught_up = asyncio.Event()
    is_queued = node.call_later(caught_up.set)
    if not is_queued:
        return
    # The wait is taken in short turns, in case the key closes this very widget.
    while node.is_running and not caught_up.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSED_POLL_SECONDS):
                await caught_up.wait()
