"""The threads on which a long file is read."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias

import pyarrow as pa
from joblib import cpu_count

Map: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
MAX_THREADS = 6  # More would mostly wait for the GIL.


@contextmanager
def thread_map(wanted: bool = True) -> Iterator[Map]:
    """A `map` that runs on several threads. Arrow's thread count is the user's limit."""
    n_threads = min(pa.cpu_count(), cpu_count(), MAX_THREADS) if wanted else 1
    if n_threads == 1:
        yield map
        return
    pool = ThreadPoolExecutor(n_threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
