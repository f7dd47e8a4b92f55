"""The votes of nearest neighbours, with a separate k for each row.

`labels` and `weights` are rows by neighbours, nearest first. A neighbour of weight 0 has no vote.
"""

import numpy as np

from ...typing import Array
from ..combining.shares import first_top
from ..jit import kernel, step


@kernel
def totals_at(labels: Array, weights: Array, k: Array, n_classes: int, tolerance: float) -> Array:
    """Rows by classes: the vote totals of each row's `k` nearest neighbours."""
    totals = np.empty((len(labels), n_classes))
    for row in range(len(labels)):
        _vote(labels[row, : k[row]], weights[row], tolerance, totals[row])
    return totals


@kernel
def least_right_k(
    labels: Array, weights: Array, y: Array, low: int, high: int, n_classes: int, tolerance: float
) -> Array:
    """Each row's least k from `low` on at which its class wins the vote, but at most `high`."""
    least, totals = np.empty(len(labels), np.int64), np.empty(n_classes)
    for row in range(len(labels)):
        k = low
        while k < high:
            _vote(labels[row, :k], weights[row], tolerance, totals)
            if first_top(totals) == y[row]:
                break
            k += 1
        least[row] = k
    return least


@step
def _vote(labels: Array, weights: Array, tolerance: float, totals: Array) -> None:
    """Fill in the totals. A tie goes to the class of the nearest row, by a tiny increase."""
    for c in range(len(totals)):
        totals[c] = 0.0
    for j in range(len(labels)):
        if not 0 <= labels[j] < len(totals):
            raise ValueError("A neighbour's label is not one of the classes.")
        totals[labels[j]] += weights[j]
    most = totals[first_top(totals)]
    for j in range(len(labels)):
        if weights[j] > 0 and totals[labels[j]] >= most - tolerance:
            totals[labels[j]] *= 1 + 1e-9
            return
