"""Keep numerical libraries on one thread, so that `n_jobs` is the only source of parallel work.

NumPy and SciPy each bring their own BLAS, whose idle threads spin; with both at work a logistic
regression took ten times longer on two cores than on one. Sums also round differently by thread
count, which would make results depend on it.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import sklearn  # noqa: F401  (it loads the libraries to limit, which are looked for only once)
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_callers = 0
_shared: dict[Any, int] = {}  # the process-wide limits that we lowered, and what they were


def thread_count(n_jobs: int | None) -> int:
    """The threads that `n_jobs` asks for on this machine; -1 is all cores, -2 all but one.

    joblib's `effective_n_jobs` asks its backend, and Dask's answers with the cluster's size.
    """
    n_jobs = n_jobs or 1
    return n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. A process-wide limit is lifted by the last caller to leave."""
    global _callers
    own: dict[Any, int] = {}
    with _lock:
        for library in _libraries("blas").lib_controllers:
            before = library.num_threads
            if before != 1 and _set_limit(library, 1):
                (own if _is_per_thread(library) else _shared)[library] = before
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                own |= _shared
                _shared.clear()
            for library, before in own.items():
                if library.num_threads == 1:  # otherwise the user has changed the limit
                    _set_limit(library, before)


def one_openmp_thread() -> Any:
    """Limit OpenMP to one thread for scikit-learn's k-means. Users' members are not limited."""
    return openmp_threads(1)


def openmp_threads(n_threads: int) -> Any:
    return _libraries("openmp").limit(limits=n_threads)


@cache
def _libraries(api: str) -> Any:
    return ThreadpoolController().select(user_api=api)


def _is_per_thread(library: Any) -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


def _set_limit(library: Any, n_threads: int) -> bool:
    """Set the limit. Return False if that failed because another thread owns it."""
    # The thread that sets OpenBLAS's limit owns it until its outermost `limit` block ends. This
    # block limits nothing, and only hands ownership back. An ordinary one around our work would
    # shut out other threads, and of two that overlap, the later would leave the limit at 1.
    with _libraries("none").limit():
        library.set_num_threads(n_threads)
    return bool(library.num_threads == n_threads)
