"""Logistic regression on every category value and every word."""

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ...core.classifier import Classifier
from ...core.dataset import Dataset
from ...core.parts import check_number, parameters
from ...data.encoding.rows import Rows
from ...kernels.combining.shares import softmax
from ...typing import Array
from ...utils.warning_filter import ignoring
from .spaces import soft_clip

NUMBER_SCALE = 0.3  # about the spread of a one-hot column, which helps the solver converge


@parameters
class SparseLogistic(Classifier):
    """Logistic regression on the one-hot columns of all category values, TF-IDF and the numbers.

    The penalty shrinks the effect of a rare value or word towards zero, so it suits columns with
    thousands of values. It uses no target encoding.

    Parameters
    ----------
    C : float
        The inverse strength of the L2 penalty.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes, n_inputs)
        The coefficients of the standardised numbers, and then those of the sparse columns.
    intercept_ : ndarray of shape (n_classes,)
        The intercept of each class.
    """

    C: float = 1.0

    def _fit(self, dataset: Dataset) -> None:
        cost, dataset = check_number("C", self.C, positive=True), dataset.used()
        schema, present = dataset.rows.schema, np.flatnonzero(dataset.class_weights)
        is_number = np.array([one.kind not in ("category", "text") for one in schema.columns])
        self.scale_, self.numbers_ = dataset.scale, np.flatnonzero(is_number[schema.origin])
        X = self._inputs(dataset.rows)
        with ignoring(category=ConvergenceWarning):
            # The cost goes into the weights, as scikit-learn 1.9 and 1.10 name it differently.
            model = LogisticRegression(max_iter=200).fit(X, dataset.y, cost * dataset.weight)
        self.coef_ = np.zeros((len(dataset.classes), X.shape[1]))
        self.intercept_ = np.where(dataset.class_weights > 0, 0, -np.inf)
        lines = present[-len(model.coef_) :]
        self.coef_[lines], self.intercept_[lines] = model.coef_, model.intercept_

    def proba_of(self, rows: Rows) -> Array:
        return softmax(self._inputs(rows) @ self.coef_.T + self.intercept_)

    def _inputs(self, rows: Rows) -> csr_array:
        numbers = soft_clip(self.scale_.apply(rows.matrix)[:, self.numbers_])
        return hstack([csr_array(NUMBER_SCALE * numbers), rows.sparse], format="csr")
