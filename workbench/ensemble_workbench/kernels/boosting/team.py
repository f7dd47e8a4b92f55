"""Run one kernel on several threads at once, as long as each of them has a core."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter, thread_time

from ...typing import Array
from .barrier import abandon

BUSY_SHARE = 0.7  # threads that ran for less than this share of the time had to share their cores
CALLS_ALONE = 8  # before the whole team is tried again
TICK = 1 / 64 if sys.platform == "win32" else 0  # seconds that a thread's clock may fail to count


class Team:
    """Threads that meet at a barrier every few microseconds.

    On a busy machine they mostly wait for whichever has lost its core, and one thread alone is
    faster. The result is the same either way, so the team then falls back to one for a while.
    """

    def __init__(self, size: int) -> None:
        self.size, self._calls_alone = size, 0

    def next_size(self) -> int:
        """The number of threads for the next call of `run`."""
        return 1 if self._calls_alone else self.size

    def run(self, work: Callable[[int], int], barrier: Array) -> int:
        """Call `work(thread)` for each thread of the barrier, and return the first's result."""
        if len(barrier) == 1:
            self._calls_alone = max(0, self._calls_alone - 1)
            return work(0)

        def timed(thread: int) -> tuple[int, float]:
            try:
                start = thread_time()
                return work(thread), thread_time() - start + TICK
            except BaseException:
                abandon(barrier, thread)
                raise

        began = perf_counter()
        with ThreadPoolExecutor(len(barrier) - 1) as pool:
            try:
                helpers = [pool.submit(timed, thread) for thread in range(1, len(barrier))]
                result, busy = timed(0)
            except BaseException:
                abandon(barrier, 0)
                raise
        busy += sum(helper.result()[1] for helper in helpers)
        if busy < BUSY_SHARE * len(barrier) * (perf_counter() - began):
            self._calls_alone = CALLS_ALONE
        return result
