"""Find the extreme outliers of each column, and shrink them towards the other values."""

import numpy as np

from ...typing import Array
from ..jit import kernel, step

OUTLIER_RATIO = 10.0  # An outlier is this many times as far from the median as any inlier.
MAX_OUTLIER_SHARE = 0.05  # More of the values that differ from the median would be a cluster.
N_SAMPLED = 31  # The median is estimated from about this many rows.
MARGIN = 0.5  # The farthest outlier ends up this share of the inliers' range beyond that range.


def find_tails(matrix: Array, weight: Array) -> Array:
    """Four rows: each column's lowest and highest inlier, and the slopes below and above those.

    The bounds of a column without outliers are infinite. Rows of weight 0 are ignored.
    """
    tails = np.repeat([[-np.inf], [np.inf], [1.0], [1.0]], matrix.shape[1], axis=1)
    _find_tails(matrix, np.flatnonzero(weight), tails)
    return tails


@kernel
def _find_tails(matrix: Array, rows: Array, tails: Array) -> None:
    width = matrix.shape[1]
    centre, spread, sample = np.empty(width), np.empty(width), np.empty(2 * N_SAMPLED)
    nearest, farthest, column = np.empty(width), np.empty(width), np.empty(len(rows))
    for c in range(width):
        centre[c], spread[c] = _median_and_spread(matrix, rows, c, sample)
        nearest[c], farthest[c] = np.inf, 0.0
    for row in rows:
        for c in range(width):
            distance = abs(matrix[row, c] - centre[c])
            nearest[c] = distance if 0 < distance < nearest[c] else nearest[c]
            farthest[c] = distance if distance > farthest[c] else farthest[c]
    for c in range(width):
        radius = max(spread[c], nearest[c])
        if farthest[c] > OUTLIER_RATIO * radius:
            for at in range(len(rows)):
                column[at] = matrix[rows[at], c]
            _bound(column, centre[c], radius, tails[:, c])


@step
def _median_and_spread(matrix: Array, rows: Array, c: int, sample: Array) -> tuple[float, float]:
    """A column's median in a small sample, and its distance to a quartile."""
    n, stride = 0, max(1, len(rows) // N_SAMPLED)
    for start in range(0, len(rows), stride):
        for at in range(start, min(start + stride, len(rows))):
            value = matrix[rows[at], c]
            if value == value:
                place = n
                while place and sample[place - 1] > value:
                    sample[place] = sample[place - 1]
                    place -= 1
                sample[place], n = value, n + 1
                break
    if not n:
        return 0.0, 0.0
    centre = sample[n // 2]
    below, above = centre - sample[n // 4], sample[n - 1 - n // 4] - centre
    near, far = min(below, above), max(below, above)
    return centre, far if far <= OUTLIER_RATIO * near else near  # a quartile may be an outlier


@step
def _bound(column: Array, centre: float, radius: float, tail: Array) -> None:
    """Widen the radius until it holds all values, or all but a few outliers, and fill `tail`."""
    while True:
        low, high, minimum, maximum = centre, centre, centre, centre
        nearest_out, n_in, n_out = np.inf, 0, 0
        for value in column:
            distance = abs(value - centre)
            if distance > OUTLIER_RATIO * radius:
                minimum, maximum = min(minimum, value), max(maximum, value)
                nearest_out, n_out = min(nearest_out, distance), n_out + 1
            elif distance > 0:
                low, high, n_in = min(low, value), max(high, value), n_in + 1
        if not n_out:
            return
        radius = max(high - centre, centre - low)
        # One outlier may repeat, as a code for "unknown" or in a bootstrap sample.
        one_value = nearest_out == max(maximum - centre, centre - minimum)
        few = n_out <= (n_in if one_value else max(2, MAX_OUTLIER_SHARE * (n_in + n_out)))
        if n_in and few and nearest_out > OUTLIER_RATIO * radius:
            room = MARGIN * (high - low)
            if minimum < low:
                tail[0], tail[2] = low, room / (low - minimum)
            if maximum > high:
                tail[1], tail[3] = high, room / (maximum - high)
            return
        radius = nearest_out


@kernel
def shrink_tails(matrix: Array, tails: Array) -> Array:
    """The matrix with the values beyond the bounds shrunk towards them, keeping their order."""
    shrunk = np.empty(matrix.shape)
    for row in range(len(matrix)):
        for c in range(matrix.shape[1]):
            value = matrix[row, c]
            if value < tails[0, c]:
                value = tails[0, c] + (value - tails[0, c]) * tails[2, c]
            elif value > tails[1, c]:
                value = tails[1, c] + (value - tails[1, c]) * tails[3, c]
            shrunk[row, c] = value
    return shrunk
