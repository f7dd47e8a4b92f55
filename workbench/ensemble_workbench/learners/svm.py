"""Support vector machines with an RBF kernel: exact on small tables, and approximate on long."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf
from sklearn import svm

from ..core.classifier import Classifier
from ..core.dataset import Dataset
from ..core.parts import check_number, parameters
from ..core.run import Run, checkpoint
from ..data.encoding.rows import Rows
from ..kernels.bits import LANES
from ..kernels.combining.shares import softmax
from ..kernels.lanes import empty_aligned
from ..kernels.learners.hinge import fit_hinge
from ..typing import Array
from ..utils.blocks import blocks
from ..utils.limits import require_memory

EXACT_ROWS = 3_000
LANDMARKS = 500
MAX_PAIRED_CLASSES = 100  # they have 4,950 pairs, and 1,000 classes have half a million
PIVOT_TOLERANCE = 1e-3  # a landmark is dropped if the others explain all but this much of it
SIGMOID_SLOPE = 3.0  # it gives a row on the margin odds of about 20 to 1
BLOCK_CELLS = 1 << 20
PANEL = 128  # columns of a triangular matrix that are multiplied at once


@parameters
class SVM(Classifier):
    """Support vector machines with an RBF kernel, one for each pair of classes.

    Up to 3,000 rows, LIBSVM solves them exactly. On more rows, the kernel is approximated from up
    to 500 of them by the Nystroem method. The probabilities come from a fixed sigmoid of each
    pair's decision value, coupled by the rule of Price et al. (1995). They rank rows well, but are
    not calibrated.

    Above 100 classes, there is instead one machine for each class against the rest, always on the
    approximate kernel. The class's own rows cost `n_classes - 1` times as much, which balances the
    two sides, and the probabilities are a softmax of the decision values.

    Parameters
    ----------
    C : float
        The cost of violating the margin. A smaller value regularises more.
    gamma : float or None
        The coefficient of the kernel exp(-gamma * distance^2). None means 1 over the total variance
        of the columns.
    standardise : bool
        Whether to scale each column to unit variance. If False, the columns are only centred.

    Attributes
    ----------
    gamma_ : float
        The kernel coefficient that was used.
    vectors_ : ndarray of shape (n_vectors, n_columns)
        The support vectors, or the Nystroem landmarks, in the standardised columns.
    coef_ : ndarray of shape (n_vectors, n_machines)
        The coefficient of each vector in each machine's decision function.
    intercept_ : ndarray of shape (n_machines,)
        The intercept of each machine's decision function.
    """

    C: float = 1.0
    gamma: float | None = None
    standardise: bool = True
    random_state: Any = None

    def _fit(self, dataset: Dataset) -> None:
        dataset = dataset.used()
        self.scale_ = dataset.scale_for(self.standardise)
        self.present_ = np.flatnonzero(dataset.class_weights)
        X = self.scale_.apply(dataset.rows.matrix)
        cost = check_number("C", self.C, positive=True) * dataset.weight
        if self.gamma is None:
            self.gamma_ = 1 / (float(np.average((X**2).sum(axis=1), weights=dataset.weight)) or 1)
        else:
            self.gamma_ = check_number("gamma", self.gamma, positive=True)
        y = np.searchsorted(self.present_, dataset.y)
        if len(X) <= EXACT_ROWS and len(self.present_) <= MAX_PAIRED_CLASSES:
            self._fit_exact(X, y, cost)
        else:
            self._fit_approximate(X, y, cost)

    def _fit_exact(self, X: Array, y: Array, cost: Array) -> None:
        # LIBSVM stops near the optimum, at a point that depends on the last bits of its input.
        # Those differ between processors, so round to the single precision that it keeps anyway.
        kernel, cost = self._kernel(X, X).astype(np.float32), cost.astype(np.float32)
        model = svm.SVC(kernel="precomputed").fit(kernel, y, cost)
        self.vectors_, vector_class = X[model.support_], y[model.support_]
        first, second = self._pairs()
        # LIBSVM stores a vector's coefficient against class j in row j, skipping its own class.
        dual = model.dual_coef_.T
        coef = dual[:, second - 1] * (vector_class[:, None] == first) + dual[:, first] * (
            vector_class[:, None] == second
        )
        sign = -1 if len(self.present_) == 2 else 1  # scikit-learn flips it for two classes
        self.coef_, self.intercept_ = sign * coef, sign * model.intercept_

    def _fit_approximate(self, X: Array, y: Array, cost: Array) -> None:
        n_classes = len(self.present_)
        require_memory(
            LANDMARKS * (4 * len(X) + 8 * min(n_classes, MAX_PAIRED_CLASSES) ** 2),
            f"An SVM on {len(X):,} rows and {n_classes} classes",
            "Use fewer rows, or a pool without the SVM.",
        )
        run = Run.of(self.random_state)
        drawn = X[run.generator().choice(len(X), min(len(X), LANDMARKS), replace=False)]
        # A pivoted Cholesky factorisation drops redundant landmarks: most, under a wide kernel.
        factor, order, rank, _ = dpstrf(self._kernel(drawn, drawn), tol=PIVOT_TOLERANCE)
        self.vectors_ = drawn[order[:rank] - 1]
        single = factor[:rank, :rank].astype(np.float32)
        whiten = solve_triangular(single, np.eye(rank, dtype=np.float32), check_finite=False)
        features = self._features(X, whiten)
        problems = _one_against_one if n_classes <= MAX_PAIRED_CLASSES else _one_against_rest
        solutions = []
        for problem in problems(y, cost, n_classes):
            checkpoint()
            solutions.append(fit_hinge(features, *problem, run.seed % 2**31))
        w = np.array(solutions, np.float64).T
        self.coef_, self.intercept_ = whiten @ w[:rank], w[rank]

    def _features(self, X: Array, whiten: Array) -> Array:
        """The rows' whitened kernel values in float32, then a one, and zeros to fill the lanes."""
        X, vectors, rank = X.astype(np.float32), self.vectors_.astype(np.float32), len(whiten)
        features = empty_aligned((len(X), (rank // LANES + 1) * LANES))
        for block in blocks(len(X), 4 * rank, BLOCK_CELLS):
            kernel = self._kernel(X[block], vectors)
            for start in range(0, rank, PANEL):  # below its diagonal, `whiten` is zero
                end = min(start + PANEL, rank)
                np.matmul(kernel[:, :end], whiten[:end, start:end], features[block, start:end])
            features[block, rank], features[block, rank + 1 :] = 1, 0
        return features

    def is_paired(self) -> bool:
        """Whether the fitted machines are for pairs of classes, and not for single classes."""
        n = len(self.present_)
        return len(self.intercept_) == n * (n - 1) // 2

    def decision_values(self, rows: Rows) -> Array:
        """The decision values, as rows by machines. A positive one favours the first class."""
        X = self.scale_.apply(rows.matrix)
        return self._kernel(X, self.vectors_) @ self.coef_ + self.intercept_

    def proba_of(self, rows: Rows) -> Array:
        n, paired = len(self.present_), self.is_paired()
        proba = np.zeros((len(rows), len(self.classes_)))
        for block in blocks(
            len(rows), max(len(self.vectors_), n * n if paired else n), BLOCK_CELLS
        ):
            values = self.decision_values(Rows.of_matrix(rows.matrix[block]))
            proba[block, self.present_] = (self._couple if paired else softmax)(
                SIGMOID_SLOPE * values
            )
        return proba / proba.sum(axis=1, keepdims=True)

    def _couple(self, log_odds: Array) -> Array:
        (first, second), n = self._pairs(), len(self.present_)
        odds, against = np.exp(log_odds.clip(-100, 100)), np.zeros((len(log_odds), n, n))
        against[:, first, second], against[:, second, first] = 1 / odds, odds
        return 1 / (1 + against.sum(axis=2))

    def _pairs(self) -> tuple[Array, ...]:
        return np.triu_indices(len(self.present_), 1)

    def _kernel(self, A: Array, B: Array) -> Array:
        exponent = A @ (2 * self.gamma_ * B.T)
        exponent -= self.gamma_ * np.einsum("ij,ij->i", A, A)[:, None]
        exponent -= self.gamma_ * np.einsum("ij,ij->i", B, B)
        return np.exp(exponent.clip(-60, 0, out=exponent), out=exponent)  # denormals are slow


def _one_against_one(y: Array, cost: Array, n_classes: int) -> Iterator[tuple[Array, Array, Array]]:
    """The rows of each pair's machine, with their signs and costs."""
    of_class = [np.flatnonzero(y == c) for c in range(n_classes)]
    for i, j in combinations(range(n_classes), 2):
        rows = np.concatenate([of_class[i], of_class[j]])
        yield rows, np.where(y[rows] == i, 1.0, -1.0), cost[rows]


def _one_against_rest(
    y: Array, cost: Array, n_classes: int
) -> Iterator[tuple[Array, Array, Array]]:
    """The rows of each class's machine, with their signs and costs."""
    rows = np.arange(len(y))
    for c in range(n_classes):
        # One factor for all classes, so that the rows' weights and the priors still count.
        yield rows, np.where(y == c, 1.0, -1.0), np.where(y == c, n_classes - 1, 1) * cost
