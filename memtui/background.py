"""Run slow work in threads that hold up neither a key nor the exit.

A tab doesn't call these itself. It uses its `Loader`, from `tui/views/loader.py`.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start_thread(job: Callable[[], T]) -> Future[T]:
    """Start a job in a new thread, and return the future of its result.

    Unlike Textual's and an executor's threads, this one isn't waited for on the way out.
    """
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def run_in_thread(job: Callable[[], T]) -> T:
    """Run a job in a new thread, and await its result."""
    import asyncio  # Commands run threads too, and are spared this import.

    return await asyncio.wrap_future(start_thread(job))
