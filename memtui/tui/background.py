"""Slow work, in threads that hold up neither a key nor the exit."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


async def in_thread(job: Callable[[], T]) -> T:
    """Unlike Textual's and asyncio's threads, this one isn't waited for on the way out."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()

    def finish(outcome: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The app has closed.
            loop.call_soon_threadsafe(lambda: None if future.done() else outcome())

    def run() -> None:
        try:
            result = job()
            finish(lambda: future.set_result(result))
        except Exception as error:
            failure = error
            finish(lambda: future.set_exception(failure))

    threading.Thread(target=run, daemon=True).start()
    return await future
