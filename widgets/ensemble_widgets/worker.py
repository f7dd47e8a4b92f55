"""Run work off the kernel's main thread, so that controls and Cancel stay alive."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ensemble_workbench.core.run import Cancelled, checkpoint, stop_when


class Worker:
    """One job at a time. A new job stops the one before it, whose result is then never shown."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # held while anything is shown
        self._thread = ThreadPoolExecutor(1, "workbench")
        self._current: object | None = None
        self._future: Future[None] | None = None
        self.doing = ""  # the step that the thread is on, whether or not its job is still wanted

    def start(
        self, work: Callable[[Callable[..., None]], None], on_error: Callable[[Exception], None]
    ) -> None:
        """Call `work(show)`. `show(function, *news)` calls on only while the job is wanted."""
        ticket = object()

        def show(function: Callable[..., None], *news: Any) -> None:
            with self.lock:
                checkpoint()
                function(*news)

        def job() -> None:
            with suppress(Cancelled), stop_when(lambda: self._current is not ticket):
                try:
                    checkpoint()
                    work(show)
                except Exception as error:  # a thread's traceback would go nowhere
                    show(on_error, error)
                finally:
                    self.doing = ""

        with self.lock:
            self._current = ticket
            self._future = self._thread.submit(job)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Wait for a turn on the thread, and for the answer. An interrupt stops the work."""
        given_up = threading.Event()

        def job() -> Any:
            with stop_when(given_up.is_set):
                return function(*arguments)

        try:
            return self._thread.submit(job).result()
        finally:
            given_up.set()

    def cancel(self) -> None:
        with self.lock:
            self._current = None

    def wait(self, timeout: float | None = None) -> None:
        if self._future is not None:
            self._future.result(timeout)

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown(wait=False)
