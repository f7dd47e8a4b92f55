"""Confusion matrices and their metrics. Leading axes hold many matrices, one for each threshold.

A matrix has the true class in its rows and the answer in its columns. A ratio with nothing in its
denominator is 0, as in scikit-learn.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from ..typing import Array

F_BETA = re.compile(r"f(\d+(?:\.\d+)?)")
AVERAGES = ("macro", "weighted", "micro")


def confusion_matrix(y: Array, answers: Array, n_classes: int, weight: Array | None) -> Array:
    cells = np.bincount(y.astype(np.int64) * n_classes + answers, weight, n_classes**2)
    return cells.reshape(n_classes, n_classes).astype(np.float64)


def sweep(score: Array, is_positive: Array, weight: Array | None) -> tuple[Array, Array]:
    """Every distinct threshold from the highest down, and the 2 by 2 matrix at each.

    A row is answered positive, the second class, if its score is at least the threshold. The first
    threshold is infinite, and answers no row positive.
    """
    order = np.argsort(-score)
    score = score[order]
    weight = np.ones(len(score)) if weight is None else weight[order]
    of_positives = weight * is_positive[order]
    last = np.flatnonzero(np.append(score[1:] != score[:-1], True))
    # The thresholds lie side by side in memory, so that a metric works on whole arrays.
    cells = np.zeros((2, 2, len(last) + 1))
    for own, (passed, flagged) in zip((weight - of_positives, of_positives), cells, strict=True):
        own.cumsum().take(last, out=flagged[1:], mode="clip")
        np.subtract(flagged[-1], flagged, out=passed)
    return np.append(np.inf, score[last]), cells.transpose(2, 0, 1)


def ratio(numerator: Array, denominator: Array) -> Array:
    return numerator / np.where(denominator > 0, denominator, np.inf)


def accuracy(matrix: Array) -> Array:
    return ratio(np.einsum("...ii", matrix), np.einsum("...ij->...", matrix))


def mean_cost(matrix: Array, costs: Array) -> Array:
    return ratio(np.einsum("...ij,ij", matrix, costs), np.einsum("...ij->...", matrix))


def balanced_accuracy(matrix: Array) -> Array:
    right, actual, _ = margins(matrix)
    return ratio(right, actual).sum(axis=-1) / (actual > 0).sum(axis=-1)


def matthews_corrcoef(matrix: Array) -> Array:
    right, actual, answered = margins(matrix)
    total = actual.sum(axis=-1)
    covariance = right.sum(axis=-1) * total - (actual * answered).sum(axis=-1)
    variances = [total**2 - (counts**2).sum(axis=-1) for counts in (actual, answered)]
    return ratio(covariance, np.sqrt(np.maximum(variances[0] * variances[1], 0)))


def margins(matrix: Array) -> tuple[Array, Array, Array]:
    """For each class, the weight of its right answers, of its rows, and of all its answers."""
    return (
        np.einsum("...ii->...i", matrix),
        np.einsum("...ij->...i", matrix),
        np.einsum("...ij->...j", matrix),
    )


def _f_beta(beta: float, right: Array, actual: Array, answered: Array) -> Array:
    return ratio((1 + beta**2) * right, beta**2 * actual + answered)


OF_ALL_CLASSES: dict[str, Callable[[Array], Array]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "matthews_corrcoef": matthews_corrcoef,
}
OF_ONE_CLASS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "recall": lambda right, actual, answered: ratio(right, actual),
    "precision": lambda right, actual, answered: ratio(right, answered),
    "jaccard": lambda right, actual, answered: ratio(right, actual + answered - right),
}


def class_metric(name: str) -> Callable[[Array, Array, Array], Array] | None:
    """The metric of one class with this name, as a function of the `margins`."""
    if found := F_BETA.fullmatch(name):
        return partial(_f_beta, float(found[1]))
    return OF_ONE_CLASS.get(name)


def matrix_metric(name: str, positive: int | None) -> Callable[[Array], Array] | None:
    """The metric with this scikit-learn name as a function of the matrix, if it is one."""
    stem, _, average = name.rpartition("_")
    if average in AVERAGES and (metric := class_metric(stem)):
        return partial(_averaged, metric, average)
    if metric := class_metric(name):
        return lambda matrix: metric(*margins(matrix))[..., positive]
    return OF_ALL_CLASSES.get(name)


def _averaged(metric: Callable[..., Array], average: str, matrix: Array) -> Array:
    right, actual, answered = counts = margins(matrix)
    if average == "micro":
        return metric(*(count.sum(axis=-1) for count in counts))
    weight = actual if average == "weighted" else actual + answered > 0
    return (metric(right, actual, answered) * weight).sum(axis=-1) / weight.sum(axis=-1)
