"""Run folds side by side on threads, which start at once where a process takes a second."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil, comb
from threading import Event
from time import thread_time
from typing import Any, TypeVar, cast

from ....core.run import Cancelled, Run, stop_when
from ....core.threads import thread_count
from ....utils.memo import timing_by
from ....utils.memory import free_memory
from ..folds import CrossValidation
from .versions import PACKAGE

T = TypeVar("T")
R = TypeVar("R")

MOST_CORES = 4  # more threads would only wait for the GIL
MOST_BYTES = 2e9  # for all the folds that run at once
# A generous estimate of a fold's memory. A cell is one column or one class of one row.
FOLD_BYTES, ROW_BYTES, CELL_BYTES = 150e6, 6_000, 200
PAIR_BYTES = 100  # for each row and pair of classes, which the SVM and Troika work on


def fold_threads(validations: Sequence[CrossValidation], models: Iterable[Any]) -> int:
    """How many folds to run at once. `validations` has the table of each fold."""
    n_cores = min(thread_count(-1), MOST_CORES)
    if n_cores == 1 or not validations or not all(map(_suits_threads, models)):
        return 1
    # Five folds on two cores go as three and then two, so that no core is idle at the end.
    wanted = ceil(len(validations) / max(len(validations) // n_cores, 1))
    room = min(MOST_BYTES, free_memory() / 2) // max(map(_fold_bytes, validations))
    return max(min(wanted, int(room)), 1)


def on_threads(function: Callable[[T], R], items: Sequence[T], n_threads: int) -> list[R]:
    """The results in order. Ctrl-C or an error stops the other threads at their next checkpoint."""
    stopped = Event()

    def call(item: T) -> R | None:
        try:
            return function(item)
        except Cancelled:
            return None  # so that the error that stopped it is the one to be raised
        except BaseException:
            stopped.set()
            raise

    try:
        # A thread's own processor time leaves out its waits for a core and for the GIL.
        with stop_when(stopped.is_set), timing_by(thread_time):
            return cast(list[R], Run(0, n_threads).map(call, items))
    finally:
        stopped.set()


def _fold_bytes(validation: CrossValidation) -> float:
    (n_rows, n_columns), n_classes = validation.table.shape, len(validation.classes)
    of_row = ROW_BYTES + CELL_BYTES * (n_columns + n_classes) + PAIR_BYTES * comb(n_classes, 2)
    return FOLD_BYTES + n_rows * of_row


def _suits_threads(value: Any) -> bool:
    """False for others' code, which may not be thread-safe, and for a search against the clock."""
    if isinstance(value, list | tuple | dict):
        return all(map(_suits_threads, value.values() if isinstance(value, dict) else value))
    if not hasattr(value, "get_params"):
        return not callable(value)
    params = value.get_params(deep=False)
    is_ours = type(value).__module__.startswith(f"{PACKAGE.name}.")
    has_threads = params.get("n_jobs") not in (None, 1)
    return is_ours and not has_threads and "time_budget" not in params and _suits_threads(params)
