"""Nearest neighbours with a separate k for each training row."""

from typing import Any

import numpy as np

from ..core.classifier import Classifier
from ..core.dataset import Dataset
from ..core.leave_out import other_rows
from ..core.parts import check_count, parameters
from ..core.roles import TIE_TOLERANCE
from ..core.run import Run
from ..data.encoding.rows import Rows
from ..kernels.learners.adaptive import least_right_k, totals_at
from ..kernels.neighbours.search import build_index
from ..typing import Array


@parameters
class AdaptiveNeighbours(Classifier):
    """Nearest neighbours with a separate k for each training row.

    A training row's k grows until its k nearest other rows vote for its class. A new row is
    classified with the k of its nearest training row. Each k is found when it is first needed, and
    then kept, so `fit` searches no neighbours.

    Parameters
    ----------
    k_init : int
        The k that every training row starts with.
    k_max : int
        The largest k. A row that is still misclassified keeps this k.

    Attributes
    ----------
    degrees_ : ndarray
        The k of each training row that was kept.
    row_numbers_ : ndarray
        The positions of those rows in the training table.

    References
    ----------
    Murrugarra-Llerena & Lopes (2011).
    """

    k_init: int = 1
    k_max: int = 15
    random_state: Any = None
    weights_are_copies = False

    def _fit(self, dataset: Dataset) -> None:
        check_count("k_max", self.k_max, check_count("k_init", self.k_init))
        dataset = dataset.used().thinned(Run.of(self.random_state).generator())
        self.scale_, self.y_, self.weight_ = dataset.scale, dataset.y, dataset.weight
        X, self.row_numbers_ = self.scale_.apply(dataset.rows.matrix), dataset.rows.index
        self.index_, self.units_ = build_index(X), dataset.units
        self.degrees_ = np.zeros(len(X), np.int64)  # 0 until the row's k is found

    @property
    def degrees_(self) -> Array:
        """The k of each training row that was kept."""
        return self._degrees_of(np.arange(len(self.y_)))

    @degrees_.setter
    def degrees_(self, known: Array) -> None:
        self.__dict__["degrees_"] = known  # where saving and loading look for it

    def __getstate__(self) -> dict[str, Any]:
        if hasattr(self, "y_"):
            self._degrees_of(np.arange(len(self.y_)))  # a loaded array may be read-only
        return dict(super().__getstate__())

    def _degrees_of(self, rows: Array) -> Array:
        known: Array = self.__dict__["degrees_"]
        if len(new := np.unique(rows[known[rows] == 0])):
            # Most rows are right with the first k, and need no wider search.
            degrees = self._least_k(new, self.k_init + 1)
            wrong, high = degrees > self.k_init, max(self.k_init, min(self.k_max, len(known)))
            degrees[wrong] = self._least_k(new[wrong], high)
            known[new] = degrees  # in one step, since another thread may be predicting too
        return known[rows]

    def _least_k(self, rows: Array, high: int) -> Array:
        """The least k at which the other rows vote for each row's class, but at most `high`."""
        points, widest, units = self.index_.points[rows], max(1, high - 1), self.units_
        near, _, is_other = other_rows(
            lambda some, n: self.index_.nearest(points[some], n), widest, units, units[rows]
        )
        return least_right_k(
            self.y_[near], self.weight_[near] * is_other, self.y_[rows], self.k_init, high,
            len(self.classes_), TIE_TOLERANCE,
        )  # fmt: skip

    def proba_of(self, rows: Rows) -> Array:
        near, _ = self.index_.nearest(self.scale_.apply(rows.matrix), self.k_max)
        k, n_classes = self._degrees_of(near[:, 0]), len(self.classes_)
        totals = totals_at(self.y_[near], self.weight_[near], k, n_classes, TIE_TOLERANCE)
        return totals / totals.sum(axis=1, keepdims=True)
