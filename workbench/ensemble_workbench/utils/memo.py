"""Caches for work that several methods share, and the time that each would have needed alone."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_NO_LOCK = nullcontext()


@dataclass
class Timing:
    """The time that a block of code took, including the cached work that it used."""

    own: float = 0.0  # The seconds spent outside any shared work.
    shared: dict[object, float] = field(default_factory=dict)  # Seconds for each cached value.

    @property
    def seconds(self) -> float:
        return max(self.own, 0) + sum(self.shared.values())


_timing: ContextVar[Timing | None] = ContextVar("timing", default=None)
_clock: ContextVar[Callable[[], float]] = ContextVar("clock", default=perf_counter)


@contextmanager
def timing_by(clock: Callable[[], float]) -> Iterator[None]:
    """Inside this block, `timed` reads this clock."""
    token = _clock.set(clock)
    try:
        yield
    finally:
        _clock.reset(token)


@contextmanager
def timed() -> Iterator[Timing]:
    """Time a block as if none of the shared work that it uses had been done before."""
    clock = _clock.get()
    timing, start = Timing(), clock()
    token = _timing.set(timing)
    try:
        yield timing
    finally:
        _timing.reset(token)
        elapsed = clock() - start
        timing.own += elapsed
        if outer := _timing.get():
            outer.own -= elapsed


class Lazy(Generic[T]):
    """A value that is computed when first called for. With a `lock`, one thread computes it."""

    def __init__(
        self, compute: Callable[[], T], lock: AbstractContextManager[Any] = _NO_LOCK
    ) -> None:
        self._compute: Callable[[], T] | None = compute
        self._lock = lock

    @property
    def is_computed(self) -> bool:
        return self._compute is None

    def __call__(self) -> T:
        if self._compute is not None:
            with self._lock:
                if (compute := self._compute) is not None:
                    with timed() as timing:
                        self._value = compute()
                    self._costs = timing.shared | {object(): max(timing.own, 0)}
                    self._compute = None
        if outer := _timing.get():
            outer.shared |= self._costs
        return self._value


class Memo:
    """A cache of results for the next method that needs them. It is off unless it is `shared`."""

    def __init__(self, shared: bool = False) -> None:
        self._store: dict[Hashable, Lazy[Any]] | None = {} if shared else None
        self._owner = object()

    def branch(self) -> "Memo":
        """A cache with keys of its own, for derived rows or datasets. `clear` empties it too."""
        memo = Memo()
        memo._store = self._store
        return memo

    def get(self, key: Callable[[], Hashable], compute: Callable[[], T]) -> T:
        if self._store is None:
            return compute()
        value: T = self._store.setdefault((self._owner, key()), Lazy(compute))()
        return value

    def clear(self) -> None:
        """Free the results now. They refer back to their rows, so reference counting cannot."""
        if self._store is not None:
            self._store.clear()
