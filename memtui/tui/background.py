"""Slow work, in threads that hold up neither a key nor the exit."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from textual.widget import Widget

T = TypeVar("T")


def start(job: Callable[[], T]) -> Future[T]:
    """Unlike Textual's and an executor's threads, this one isn't waited for on the way out."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


async def in_thread(job: Callable[[], T]) -> T:
    return await asyncio.wrap_future(start(job))


class Latest(Generic[T]):
    """The result of slow work for the newest input. One job runs at a time."""

    def __init__(self, widget: "Widget", arrived: Callable[[], None]) -> None:
        """`arrived` should ask again, since the input may have changed meanwhile."""
        self._widget, self._arrived = widget, arrived
        self._input: object = None
        self.result: T | None = None  # While it is working, that of an earlier input.
        self.is_working = False

    def ask(self, input: object, job: Callable[[], T]) -> None:
        if input != self._input and not self.is_working:
            self._input, self.is_working = input, True
            self._widget.run_worker(self._work(job))

    async def _work(self, job: Callable[[], T]) -> None:
        self.result, self.is_working = await in_thread(job), False
        self._arrived()
