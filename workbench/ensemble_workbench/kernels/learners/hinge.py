"""A linear support vector machine on dense rows, by dual coordinate descent (Hsieh et al. 2008).

It reads the rows in place. LIBLINEAR would copy them into a sparse format for each pair of classes.
"""

import numpy as np

from ...typing import Array
from ..bits import LANES
from ..draws import draw_next
from ..jit import kernel, step, unsigned
from ..lanes import load, spread, store, summed
from ..prefetch import prefetch

MAX_EPOCHS = 30
TOLERANCE = 0.1
AHEAD = 2  # a row is asked of memory so many steps before its turn
CACHE_LINE = 16  # float32 values


@kernel
def fit_hinge(features: Array, rows: Array, sign: Array, cost: Array, seed: int) -> Array:
    """Minimise |w|^2 / 2 + sum_i cost_i * max(0, 1 - sign_i * w.features[rows_i]).

    `features` is float32, and its width a multiple of `LANES`.
    """
    n_rows, width = len(rows), features.shape[1]
    w, alpha, squares = np.zeros(width, np.float32), np.zeros(n_rows), np.zeros(n_rows)
    active, n_active, state = np.empty(n_rows, np.int64), 0, np.uint64(seed)
    for epoch in range(MAX_EPOCHS):
        if epoch % 10 == 0:
            n_active = n_rows
            for i in range(n_rows):
                active[i] = i
        order, largest_violation, n_active = active[:n_active], 0.0, 0
        for at in range(len(order)):
            state, _ = draw_next(state, order, at)
        for at in range(len(order)):
            i, later = order[at], rows[order[min(at + AHEAD, len(order) - 1)]] * width
            for column in range(0, width, CACHE_LINE):
                prefetch(features, unsigned(later + column))
            x = features[rows[i]]
            gradient = sign[i] * _dot(w, x) - 1
            if alpha[i] == 0 and gradient > 0.5:  # far outside the margin: skip it for some passes
                continue
            active[n_active] = i
            n_active += 1
            if (gradient < 0 and alpha[i] < cost[i]) or (gradient > 0 and alpha[i] > 0):
                largest_violation = max(largest_violation, abs(gradient))
                if squares[i] == 0:
                    squares[i] = _dot(x, x)
                new_alpha = min(max(alpha[i] - gradient / squares[i], 0.0), cost[i])
                change, alpha[i] = spread(np.float32((new_alpha - alpha[i]) * sign[i])), new_alpha
                for column in range(0, width, LANES):
                    store(w, column, load(w, column) + change * load(x, column))
        if largest_violation < TOLERANCE and epoch % 10 == 0:
            break
    return w


@step
def _dot(first: Array, second: Array) -> np.float32:
    sums = spread(np.float32(0))
    for column in range(0, len(first), LANES):
        sums = sums + load(first, column) * load(second, column)
    return summed(sums)
