"""What the second process compiles, by doing on a tiny table what the first is about to do."""

import os

import numpy as np
import psutil
from numba.core import event

from ..catalogue import make
from ..kernels.neighbours.search import build_index
from ..learners import SVM, Logistic, NaiveBayes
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
    """What the default `compare` needs after its trees, in reverse so that the two meet midway."""
    X, y = _table(EXACT_ROWS + 1)
    make("cbca", pool=[NaiveBayes(), Logistic()], n_clusters=2).fit(X[:100], y[:100]).predict(X)
    build_index(X).nearest(X, 5)
    SVM().fit(X, y).predict(X[:1])


JOBS = {"workbench": _trees_first, "compare": _all_but_trees}
