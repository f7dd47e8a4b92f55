"""Growing the trees of stacking, whose impurities are not those of a classification tree."""

import numpy as np

from .jit import Array, kernel, step, unsigned


@kernel
def grow_splits(
    columns: Array, order: Array, tallies: Array, kind: Array, by_deviation: bool,
    min_rows: int, min_leaf: int, pure_enough: float,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    """Take the split with the largest fall in impurity, while there is one.

    `columns` is columns by rows, and `order` sorts each; it ends with every node's rows side by
    side. A row's `tallies` are its weight times 1, y and y^2 for the standard deviation, or else
    times 1 and each member's hit, for the best member's error. Rows of one `kind` have the same y
    or hits. A node stays whole under `min_rows`, or under `pure_enough` of the root's impurity.

    For each node: its column, its threshold, its left child (0 at a leaf), and its span in `order`.
    """
    n_columns, n_rows = columns.shape
    width, room = tallies.shape[1], 2 * n_rows + 1
    feature, threshold = np.zeros(room, np.int32), np.zeros(room)
    left, span = np.zeros(room, np.int32), np.zeros((room, 2), np.int32)
    total, below = np.empty(width), np.empty(width)
    goes_left, spare = np.empty(n_rows, np.bool_), np.empty(n_rows + 1, np.uint32)
    span[0, 1], n_nodes, floor = n_rows, 1, 0.0
    for node in range(room):
        if node == n_nodes:
            break
        start, end = span[node, 0], span[node, 1]
        total[:], below[:] = 0.0, 0.0
        for i in range(start, end):
            for k in range(width):
                total[k] += tallies[order[0, i], k]
        impurity = _impurity(below, total, by_deviation)
        if node == 0:
            floor = max(pure_enough * impurity / total[0], 1e-12)
        if end - start < min_rows or impurity / total[0] < floor:
            continue

        slack = 1e-9 * total[0]  # so that rounding settles no tie
        least, column, cut = impurity, -1, 0
        first, last = start + min_leaf - 1, end - min_leaf - 1
        for j in range(n_columns):
            rows, values = order[j], columns[j]
            if values[rows[start]] == values[rows[end - 1]]:
                continue
            below[:] = 0.0
            row = rows[start]
            value, was_gap = values[row], False
            for i in range(start, last + 1):
                for k in range(width):
                    below[k] += tallies[row, k]
                after = rows[unsigned(i + 1)]
                is_gap = value < values[after]
                if is_gap and i >= first:
                    # Impurity is concave, so the best cut is not inside a run of like rows.
                    inside = was_gap and first < i < last and kind[row] == kind[after]
                    if not (inside and values[after] < values[rows[unsigned(i + 2)]]):
                        reached = _impurity(below, total, by_deviation)
                        if reached < least - slack:
                            least, column, cut = reached, j, i
                row, value, was_gap = after, values[after], is_gap
        if column < 0:
            continue

        low, high = columns[column, order[column, cut]], columns[column, order[column, cut + 1]]
        middle = low * (0.5 - 1e-9) + high * (0.5 + 1e-9)
        feature[node], left[node] = column, n_nodes
        threshold[node] = middle if low <= middle < high else low
        span[n_nodes, 0], span[n_nodes, 1] = start, cut + 1
        span[n_nodes + 1, 0], span[n_nodes + 1, 1] = cut + 1, end
        n_nodes += 2
        for i in range(start, end):
            goes_left[order[column, i]] = i <= cut
        for j in range(n_columns):
            _part(order[j], start, end, goes_left, spare)
    return (
        feature[:n_nodes].copy(),
        threshold[:n_nodes].copy(),
        left[:n_nodes].copy(),
        span[:n_nodes],
    )


@step
def _impurity(below: Array, total: Array, by_deviation: bool) -> float:
    """Of both sides of a cut, each times its weight."""
    if by_deviation:
        weight, ys, squares = total[0] - below[0], total[1] - below[1], total[2] - below[2]
        return _spread(below[0], below[1], below[2]) + _spread(weight, ys, squares)
    best_below, best_above = 0.0, 0.0
    for k in range(1, len(total)):
        best_below, best_above = max(best_below, below[k]), max(best_above, total[k] - below[k])
    return total[0] - best_below - best_above


@step
def _spread(weight: float, ys: float, squares: float) -> float:
    scatter = weight * squares - ys * ys
    return np.sqrt(scatter) if scatter > 1e-12 * weight * weight else 0.0


@step
def _part(rows: Array, start: int, end: int, goes_left: Array, spare: Array) -> None:
    at, n_right = unsigned(start), unsigned(0)
    for i in range(start, end):
        row = rows[unsigned(i)]
        rows[at], spare[n_right] = row, row
        at += unsigned(goes_left[row])
        n_right += unsigned(not goes_left[row])
    for i in range(n_right):
        rows[at + unsigned(i)] = spare[i]
