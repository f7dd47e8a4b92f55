"""Spare Python the system calls that deep recursion costs it."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

FRAME_SLOTS = 1 << 16  # half a megabyte, which is reserved and never touched


def with_roomy_stack(function: Callable[P, R]) -> Callable[P, R]:
    """The function, with one large block of memory for the frames of all that it calls.

    CPython keeps frames in blocks of 16 KB, and maps or unmaps one whenever a call crosses a
    block's end. Numba's compiler does so 100,000 times for one kernel. A larger frame gets a block
    of the next power of two, and the rest of that block is free for the frames above it.
    """

    def call(*arguments: P.args, **options: P.kwargs) -> R:
        return function(*arguments, **options)

    call.__code__ = call.__code__.replace(co_stacksize=FRAME_SLOTS)
    return wraps(function)(call)
