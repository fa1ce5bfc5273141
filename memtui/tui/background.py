"""Slow work, in threads that neither hold up a key nor the exit."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App

T = TypeVar("T")


class Background:
    """One job of each name runs at a time. Of those that wait for it, only the last is run."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self.running: set[str] = set()
        self._waiting: dict[str, Callable[[], None]] = {}

    def run(self, name: str, work: Callable[[], T], done: Callable[[T], None]) -> None:
        def finish(outcome: Callable[[], None]) -> None:
            self.running.discard(name)
            if following := self._waiting.pop(name, None):
                following()
            if self._app.screen_stack:  # Else the app is on its way out.
                outcome()

        def job() -> None:
            try:
                result = work()
                self._app.call_later(finish, lambda: done(result))
            except Exception as error:
                self._app.call_later(finish, _raising(error))

        def start() -> None:
            self.running.add(name)
            threading.Thread(target=job, daemon=True).start()

        if name in self.running:
            self._waiting[name] = start
        else:
            start()


def _raising(error: Exception) -> Callable[[], None]:
    def fail() -> None:
        raise error

    return fail
