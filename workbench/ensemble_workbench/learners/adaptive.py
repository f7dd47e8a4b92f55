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
    classified with the k of its nearest training row.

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
        self.index_ = build_index(X)
        # Most rows are right with the first k, and need no wider search.
        high = max(self.k_init, min(self.k_max, len(X)))
        self.degrees_ = self._degrees(np.arange(len(X)), self.k_init + 1, dataset.units)
        wrong = np.flatnonzero(self.degrees_ > self.k_init)
        self.degrees_[wrong] = self._degrees(wrong, high, dataset.units)

    def _degrees(self, rows: Array, high: int, units: Array) -> Array:
        """The least k at which the other rows vote for each row's class, but at most `high`."""
        points, widest = self.index_.points[rows], max(1, high - 1)
        near, _, is_other = other_rows(
            lambda some, n: self.index_.nearest(points[some], n), widest, units, units[rows]
        )
        return least_right_k(
            self.y_[near], self.weight_[near] * is_other, self.y_[rows], self.k_init, high,
            len(self.classes_), TIE_TOLERANCE,
        )  # fmt: skip

    def proba_of(self, rows: Rows) -> Array:
        near, _ = self.index_.nearest(self.scale_.apply(rows.matrix), self.k_max)
        k, n_classes = self.degrees_[near[:, 0]], len(self.classes_)
        totals = totals_at(self.y_[near], self.weight_[near], k, n_classes, TIE_TOLERANCE)
        return totals / totals.sum(axis=1, keepdims=True)
