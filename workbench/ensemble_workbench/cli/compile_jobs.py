"""What the second process compiles, by doing on a tiny table what the first is about to do."""

import os

import numpy as np
import psutil
from numba.core import event

from ..learners import SVM, Logistic, NaiveBayes, Neighbours
from ..learners.svm import EXACT_ROWS
from ..study.comparison.compare import compare
from ..typing import Array


class _EndWithParent(event.Listener):
    """It looks between two of the compiler's passes, when no file of the cache is half written."""

    def __init__(self, parent_id: int) -> None:
        self._parent = psutil.Process(parent_id)

    def on_start(self, _: object) -> None:
        if not self._parent.is_running():
            os._exit(0)

    on_end = on_start


def run(job: str, parent_id: str) -> None:
    with event.install_listener("numba:run_pass", _EndWithParent(int(parent_id))):
        JOBS[job]()


def _table(n_rows: int) -> tuple[Array, Array]:
    X = np.random.default_rng(0).normal(size=(n_rows, 3))
    return X, X[:, 0] > X[:, 1]


def _trees_first() -> None:
    """The workbench opens on bagged trees."""
    X, y = _table(100)
    compare(X, y, ["bagging"], cv=2, progress=False)
    _all_but_trees()


def _all_but_trees() -> None:
    """What the default `compare` needs after its trees, in the order in which it needs it."""
    X, y = _table(EXACT_ROWS + 1)
    for learner in (SVM(), NaiveBayes(), Neighbours()):
        learner.fit(X, y).predict(X[:1])
    methods, pool = ["cbca", "knora-e", "knora-u"], [NaiveBayes(), Logistic()]
    compare(X[:60], y[:60], methods, pool=pool, cv=2, progress=False)


JOBS = {"workbench": _trees_first, "compare": _all_but_trees}
