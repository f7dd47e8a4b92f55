"""The clock plans nothing. It only stops work that runs over."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from time import monotonic

from ...core.run import checkpoint, stop_when


class _OutOfTime(BaseException):
    """Not `Cancelled`, so that a caller's own request to stop still gets through."""


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Leave the block at the first checkpoint after `deadline`, a value of `monotonic`."""
    caller = copy_context()

    def watch() -> bool:
        caller.copy().run(checkpoint)
        if monotonic() > deadline:
            raise _OutOfTime
        return False

    with suppress(_OutOfTime), stop_when(watch):
        yield
