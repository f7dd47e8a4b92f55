"""Column statistics that skip missing values, for which NumPy is slow on narrow matrices."""

import numpy as np

from ...typing import Array
from ..jit import kernel

BLOCK = 128  # rows that are copied column by column, so that a loop over them is vectorised


@kernel
def moments(matrix: Array, weight: Array, group: Array, n_groups: int) -> tuple[Array, ...]:
    """The total weight, mean and variance of the present values, each as groups by columns."""
    shape = n_groups, matrix.shape[1]
    total, mean, variance = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for row in range(len(matrix)):
        g, own = group[row], weight[row]
        for c in range(matrix.shape[1]):
            value = matrix[row, c]
            total[g, c] += own if value == value else 0.0
            mean[g, c] += own * value if value == value else 0.0
    for g in range(n_groups):
        for c in range(matrix.shape[1]):
            mean[g, c] /= max(total[g, c], 1e-300)
    correction = np.zeros(shape)  # The mean's rounding error, which must not count as variance.
    for row in range(len(matrix)):
        g, own = group[row], weight[row]
        for c in range(matrix.shape[1]):
            deviation = matrix[row, c] - mean[g, c]
            correction[g, c] += own * deviation if deviation == deviation else 0.0
            variance[g, c] += own * deviation * deviation if deviation == deviation else 0.0
    for g in range(n_groups):
        for c in range(matrix.shape[1]):
            whole = max(total[g, c], 1e-300)
            mean[g, c] += correction[g, c] / whole
            variance[g, c] = max(variance[g, c] / whole - (correction[g, c] / whole) ** 2, 0.0)
    return total, mean, variance


@kernel
def standardised(matrix: Array, mean: Array, factor: Array, missing: float) -> Array:
    """The matrix, centred and scaled. A missing value becomes `missing`."""
    scaled = np.empty(matrix.shape)
    for row in range(len(matrix)):
        for c in range(len(mean)):
            value = (matrix[row, c] - mean[c]) * factor[c]
            scaled[row, c] = value if value == value else missing
    return scaled


@kernel
def log_densities(values: Array, mean: Array, variance: Array) -> Array:
    """Rows by groups: the log density under independent Gaussians, up to a constant."""
    if not values.shape[1] == mean.shape[1] == variance.shape[1] or len(mean) != len(variance):
        raise ValueError("The rows, the means and the variances have different shapes.")
    logs, log_variance = np.empty((len(values), len(mean))), np.log(variance)
    columns, totals = np.empty((values.shape[1], BLOCK)), np.empty(BLOCK)
    for first in range(0, len(values), BLOCK):
        block, block_logs = values[first : first + BLOCK], logs[first:]
        for row in range(len(block)):
            for c in range(len(columns)):
                columns[c, row] = block[row, c]
        for g in range(len(mean)):
            for row in range(len(block)):
                totals[row] = 0.0
            for c in range(len(columns)):
                centre, spread, log_spread = mean[g, c], variance[g, c], log_variance[g, c]
                for row in range(len(block)):
                    deviation = columns[c, row] - centre
                    term = min(deviation * deviation, 1e200) / spread + log_spread
                    totals[row] += term if deviation == deviation else 0.0
            for row in range(len(block)):
                block_logs[row, g] = -totals[row] / 2
    return logs


@kernel
def any_beyond(values: Array, limit: float) -> bool:
    count = 0
    for i in range(len(values)):
        count += abs(values[i]) > limit
    return count > 0
