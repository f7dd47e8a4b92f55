"""Spare Python's garbage collector the work that makes many objects and little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    if was_enabled := gc.isenabled():  # if another thread has paused it, that one will resume it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_seldom() -> None:
    """For a program of ours. Importing and compiling make millions of objects that stay alive."""
    gc.set_threshold(100_000)
