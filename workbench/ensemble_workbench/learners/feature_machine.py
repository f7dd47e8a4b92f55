"""The recursive feature machine: kernel ridge regression with a learnt Mahalanobis distance."""

from typing import Any

import numpy as np
from scipy.linalg import cho_solve

from ..core.classifier import Classifier
from ..core.dataset import Dataset
from ..core.domains import parameter
from ..core.parts import check_count, check_number, parameters
from ..core.run import Run, checkpoint
from ..data.encoding.rows import Rows
from ..kernels.learners.cholesky import factor_in_place
from ..typing import Array
from ..utils.blocks import blocks
from ..utils.limits import require_memory
from .discriminant import with_fixed_signs

REGION_ROWS = 2_500  # the most rows in one kernel matrix
OVERLAP = 0.05  # the share of a region's rows that each half also takes from the other half
GRADIENT_ROWS = 500  # the rows at which the gradients are computed
MIN_EIGENVALUE = 0.01  # relative to the mean; it lets a shrunk direction grow in a later round
BLOCK_CELLS = 1 << 15


@parameters
class FeatureMachine(Classifier):
    """The recursive feature machine: kernel ridge regression with a distance that it learns.

    It regresses the one-hot classes on the rows. Each round then transforms the columns by the
    average gradient outer product of that fit, which stretches the directions that matter, and fits
    again.

    Parameters
    ----------
    n_rounds : int
        How many times the distance is updated. 0 gives plain kernel ridge regression.
    width : float
        The kernel's bandwidth, as a multiple of the root mean square distance between rows.
    penalty : float
        The ridge penalty.
    power : float
        The power to which the gradient outer product is raised. The paper uses 1, and a smaller
        power changes the distance less.
    diagonal : bool
        Whether to use only the diagonal of the outer product, which weights the columns without
        mixing them.
    standardise : bool
        Whether to scale each column to unit variance. If False, the columns are only centred.

    Attributes
    ----------
    stretch_ : ndarray of shape (n_columns, n_columns)
        The learnt linear transform of the standardised columns.

    Notes
    -----
    It departs from the paper in these ways. The kernel is Matern 3/2 and not Laplace. The gradients
    are computed at 500 rows. No direction shrinks to zero, the space is rescaled in each round, and
    the number of rounds is fixed. Above 2,500 rows, the rounds use a random 2,500 of them, and the
    final model is fitted separately in overlapping regions.

    References
    ----------
    Radhakrishnan et al. (2024).
    """

    n_rounds: int = 2
    width: float = 1.0
    penalty: float = 0.01
    power: float = parameter(1.0, range=(0.5, 8, 0.5))
    diagonal: bool = False
    standardise: bool = True
    random_state: Any = None

    def _fit(self, dataset: Dataset) -> None:
        for name in ("width", "penalty", "power"):
            check_number(name, getattr(self, name), positive=True)
        dataset, generator = dataset.used(), Run.of(self.random_state).generator()
        n, d = dataset.rows.matrix.shape
        require_memory(
            48 * d * d + 40 * n * (d + len(dataset.classes)) + 16 * min(n, REGION_ROWS) ** 2,
            f"A recursive feature machine on {n:,} rows and {d:,} columns",
            "Use fewer rows or columns.",
        )
        self.scale_ = dataset.scale_for(self.standardise)
        self.priors_, X = dataset.priors, self.scale_.apply(dataset.rows.matrix)
        targets = np.eye(len(self.priors_))[dataset.y] - self.priors_
        order = generator.permutation(n)  # the table may be sorted by class
        subset = order[:REGION_ROWS]
        self.stretch_ = self._learn_transform(X[subset], targets[subset], dataset.weight[subset])
        points = X @ self.stretch_
        self.cuts_, regions = _regions(points, order)
        self.points_ = points[regions]
        self.coef_ = np.stack(
            [self._solve(points[r], targets[r], dataset.weight[r]) for r in regions]
        )

    def _learn_transform(self, X: Array, targets: Array, weight: Array) -> Array:
        def rescaled(transform: Array) -> Array:
            square = 2 * np.average(((X @ transform) ** 2).sum(axis=1), weights=weight)
            return transform / (self.width * np.sqrt(square or 1))

        transform = rescaled(np.eye(X.shape[1]))
        for _ in range(check_count("n_rounds", self.n_rounds, 0)):
            points = X @ transform
            outer = _average_gradient_outer_product(
                points, self._solve(points, targets, weight), weight
            )
            outer = transform @ outer @ transform.T
            if self.diagonal:
                eigenvalues, eigenvectors = outer.diagonal(), np.eye(len(outer))
            else:
                eigenvalues, eigenvectors = np.linalg.eigh(outer)
            eigenvalues = eigenvalues / max(eigenvalues.mean(), 1e-12) + MIN_EIGENVALUE
            transform = rescaled(eigenvectors * eigenvalues ** (self.power / 2) @ eigenvectors.T)
        return transform

    def _solve(self, points: Array, targets: Array, weight: Array) -> Array:
        checkpoint()
        gram = np.zeros((len(points), len(points)))
        for block in blocks(len(points), len(points), BLOCK_CELLS, min_rows=32):
            gram[block, block.start :] = _matern(points[block], points[block.start :])
        gram.flat[:: len(gram) + 1] = 1 + self.penalty / weight.clip(1e-100)
        factor_in_place(gram.T)
        return cho_solve((gram.T, True), targets, check_finite=False)

    def proba_of(self, rows: Rows) -> Array:
        points = self.scale_.apply(rows.matrix) @ self.stretch_
        node = np.zeros(len(points), np.intp)
        for _ in range(len(self.cuts_).bit_length()):
            projection = np.einsum("ij,ij->i", points, self.cuts_[node, :-1]).round(9)
            node = 2 * node + 1 + (projection > self.cuts_[node, -1])
        scores, region = np.empty((len(points), len(self.priors_))), node - len(self.cuts_)
        for r in np.unique(region):
            own = np.flatnonzero(region == r)
            for block in blocks(len(own), self.points_.shape[1], BLOCK_CELLS, min_rows=32):
                scores[own[block]] = _matern(points[own[block]], self.points_[r]) @ self.coef_[r]
        return _project_onto_simplex(scores + self.priors_)


def _distances(A: Array, B: Array) -> Array:
    squares = (-2 * A) @ B.T
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return np.sqrt(squares.clip(0, 60**2, out=squares), out=squares)  # denormals are slow


def _matern(A: Array, B: Array) -> Array:
    distance = _distances(A, B)
    return (1 + distance) / np.exp(distance)


def _average_gradient_outer_product(points: Array, coef: Array, weight: Array) -> Array:
    """The outer product of the fit's gradient, summed over classes and averaged over rows."""
    at, share = points[:GRADIENT_ROWS], weight[:GRADIENT_ROWS] / weight[:GRADIENT_ROWS].sum()
    kernel_derivative = np.exp(-_distances(at, points)) * np.sqrt(share)[:, None]
    outer = np.zeros((points.shape[1], points.shape[1]))
    for own in coef.T[: 1 if coef.shape[1] == 2 else None]:  # the second of two adds nothing
        gradients = (
            kernel_derivative @ (own[:, None] * points) - (kernel_derivative @ own)[:, None] * at
        )
        outer += gradients.T @ gradients
    return outer


def _regions(points: Array, order: Array) -> tuple[Array, Array]:
    """Halve the rows along their first principal axis until each region is small enough.

    Returns the cuts, level by level, each as a direction followed by a threshold; and the rows of
    each region.
    """
    regions, cuts = [order], []
    while (n := len(regions[0])) > REGION_ROWS:
        halves, kept = [], int(n * (0.5 + OVERLAP))
        for rows in regions:
            axis = with_fixed_signs(np.linalg.eigh(np.atleast_2d(np.cov(points[rows].T)))[1])[:, -1]
            projection = (points[rows] @ axis).round(9)
            order_on_axis = np.argsort(projection, kind="stable")
            sorted_rows, middle = rows[order_on_axis], projection[order_on_axis[n // 2]]
            # Points exactly on the cut are predicted by the half that holds more of them.
            goes_up = (projection < middle).sum() > (projection > middle).sum()
            cuts.append([*axis, middle + (-5e-10 if goes_up else 5e-10)])
            halves += [sorted_rows[:kept], sorted_rows[-kept:]]
        regions = halves
    return np.reshape(cuts, (-1, points.shape[1] + 1)), np.array(regions)


def _project_onto_simplex(scores: Array) -> Array:
    """The Euclidean projection of each row onto the probability simplex."""
    cumulative = np.sort(scores, axis=1)[:, ::-1].cumsum(axis=1)
    shift = ((cumulative - 1) / np.arange(1, scores.shape[1] + 1)).max(axis=1, keepdims=True)
    return (scores - shift).clip(0, 1)
