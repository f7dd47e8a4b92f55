"""Passes over rows of class scores, which are too short for NumPy to reduce quickly."""

import numpy as np

from .jit import Array, kernel, read_only


@kernel
def to_shares(scores: Array) -> Array:
    """Negative scores become 0, a row of zeros becomes equal, and each row sums to 1."""
    n_rows, width = scores.shape
    shares = np.empty((n_rows, width))
    for row in range(n_rows):
        total = 0.0
        for c in range(width):
            shares[row, c] = 0.0 if scores[row, c] < 0 else scores[row, c]
            total += shares[row, c]
        for c in range(width):
            shares[row, c] = shares[row, c] / total if total != 0 else 1 / width
    return shares


@kernel
def level_ties(scores: Array, slack: float) -> Array:
    """Scores within this share of their row's top are raised to it."""
    n_rows, width = scores.shape
    levelled = np.empty((n_rows, width))
    for row in range(n_rows):
        top = 0.0
        for c in range(width):
            top = max(top, scores[row, c])
        for c in range(width):
            levelled[row, c] = top if scores[row, c] >= top * (1 - slack) else scores[row, c]
    return levelled


def as_rows(scores: Array) -> Array:
    """Any array as these kernels take it, with its last axis as the classes."""
    rows = np.ascontiguousarray(scores, np.float64)
    return read_only(rows.reshape(-1, rows.shape[-1]))
