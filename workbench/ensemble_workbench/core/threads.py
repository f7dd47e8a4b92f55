"""Keep numerical libraries on one thread, so that `n_jobs` is the only source of parallel work.

NumPy and SciPy each bring their own BLAS, whose idle threads spin; with both at work a logistic
regression took ten times longer on two cores than on one. Sums also round differently by thread
count, which would make results depend on it.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limits = ExitStack()
_users = 0


@cache
def _libraries(api: str) -> Any:
    return ThreadpoolController().select(user_api=api)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last caller to leave lifts it."""
    global _users
    with _lock:
        if not _users:
            # `limit` would do this too, but takes longer than predicting a row.
            for library in _libraries("blas").lib_controllers:
                if (before := library.num_threads) != 1:
                    library.set_num_threads(1)
                    _limits.callback(library.set_num_threads, before)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


def one_openmp_thread() -> Any:
    """For scikit-learn's k-means. A user's own member keeps its OpenMP threads."""
    return openmp_threads(1)


def openmp_threads(n_threads: int) -> Any:
    return _libraries("openmp").limit(limits=n_threads)
