import numpy as np

from ..core.classifier import Classifier
from ..core.parts import parameters
from ..core.sample import Sample
from ..data.limits import require_memory
from ..data.rows import Rows
from ..kernels.jit import Array
from ..kernels.shares import softmax

RIDGE = 1e-4  # added to the variance of each standardised column, so that none is 0 within a class


@parameters
class Discriminant(Classifier):
    """Linear discriminant analysis: Gaussian classes that share one covariance.

    After fitting, `directions_` takes standardised features to Fisher's discriminant scores, one
    fewer than there are classes. Unlike scikit-learn's, it takes row weights.
    """

    def _fit(self, sample: Sample) -> None:
        n_columns = sample.rows.matrix.shape[1]
        require_memory(40 * n_columns**2, f"A covariance of {n_columns:,} columns", "Use fewer.")
        self.scale_, present = sample.scale, np.flatnonzero(sample.class_weights)
        X, priors = self.scale_.apply(sample.rows.matrix), sample.priors
        share = sample.weight / sample.weight.sum()
        means = np.zeros((len(priors), n_columns))
        means[present] = ((sample.y == present[:, None]) * share) @ X / priors[present, None]
        X -= means[sample.y]
        spread, basis = np.linalg.eigh((X.T * share) @ X)
        whiten = basis / np.sqrt(spread.clip(0) + RIDGE)
        _, _, axes = np.linalg.svd(np.sqrt(priors)[:, None] * means @ whiten, full_matrices=False)
        self.directions_ = upright(whiten @ axes[: len(present) - 1].T)
        centres = means @ self.directions_
        self.coef_ = centres @ self.directions_.T
        self.intercept_ = np.full(len(priors), -np.inf)
        self.intercept_[present] = np.log(priors[present]) - (centres[present] ** 2).sum(1) / 2

    def proba_of(self, rows: Rows) -> Array:
        return softmax(self.scale_.apply(rows.matrix) @ self.coef_.T + self.intercept_)


def upright(vectors: Array) -> Array:
    """Columns turned so that their largest entry is positive: solvers leave the sign to chance."""
    largest = np.abs(vectors).round(9).argmax(axis=-2, keepdims=True)
    return vectors * np.where(np.take_along_axis(vectors, largest, axis=-2) < 0, -1, 1)
