"""How a view does slow work without holding up a key."""

from collections.abc import Callable
from typing import Generic, TypeVar

from textual.widget import Widget

from memtui.background import run_in_thread

T = TypeVar("T")


class Loader(Generic[T]):
    """Runs a view's slow job in a thread, one job at a time, and keeps the newest result.

    A view calls `request` each time it draws, and draws whatever `result` holds. When a job ends
    the view draws again, so a request that came while the job ran is simply made again.
    """

    def __init__(self, view: Widget, on_loaded: Callable[[], None]) -> None:
        self._view = view
        self._on_loaded = on_loaded
        self._inputs: object = None  # Those of the last job that was started.
        self.result: T | None = None  # While a job runs, that of the one before it.
        self.is_running = False

    def request(self, inputs: object, job: Callable[[], T]) -> None:
        """Start a job, unless one is running or the last one had the same inputs.

        `inputs` is all that the result depends on. The job must change no widget.
        """
        if self.is_running or inputs == self._inputs:
            return
        self._inputs = inputs
        self.is_running = True
        self._view.run_worker(self._run(job))

    async def _run(self, job: Callable[[], T]) -> None:
        self.result = await run_in_thread(job)
        self.is_running = False
        self._on_loaded()
