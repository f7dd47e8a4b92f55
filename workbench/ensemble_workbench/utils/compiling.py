"""Tell a caller when Numba compiles, which takes seconds the first time after installing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any

from numba.core import event

COMPILING = "Compiling code for its first use…"


class _Watcher(event.Listener):
    def __init__(self, tell: Callable[[bool], None], thread: int | None) -> None:
        self._tell, self._thread, self._depth = tell, thread, 0

    def on_start(self, _: Any) -> None:
        if self._thread in (None, get_ident()):
            self._depth += 1  # each function that a kernel calls is an event too
            if self._depth == 1:
                self._tell(True)

    def on_end(self, _: Any) -> None:
        if self._thread in (None, get_ident()):
            self._depth -= 1
            if not self._depth:
                self._tell(False)


@contextmanager
def watching_compiler(tell: Callable[[bool], None], any_thread: bool = False) -> Iterator[None]:
    """Call `tell(True)` before this thread compiles a kernel, and `tell(False)` after it.

    Loading a kernel from the cache does not count. With `any_thread`, other threads do.
    """
    with event.install_listener(
        "numba:compile", _Watcher(tell, None if any_thread else get_ident())
    ):
        yield
