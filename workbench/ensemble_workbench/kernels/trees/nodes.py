"""What both growers do at a node: draw the next column, and record a split or a leaf."""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..jit import signed, step, unsigned


class Nodes(NamedTuple):
    """The tree being grown, as the arrays of a `Forest` and the weight that reaches each node."""

    feature: Array
    threshold: Array
    missing_right: Array
    left: Array
    leaf: Array
    weight: Array


@step
def draw(state: np.uint64, low: int, high: int) -> tuple[np.uint64, int]:
    """The next state of Knuth's linear congruential generator, and an integer in [low, high)."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, low + (signed(state >> np.uint64(33)) * (high - low) >> 31)


@step
def draw_column(state: np.uint64, columns: Array, n_drawn: int) -> tuple[np.uint64, int]:
    """The next state, and a column from beyond the first `n_drawn`, which is moved to join them."""
    state, pick = draw(state, n_drawn, len(columns))
    column = columns[unsigned(pick)]
    columns[unsigned(pick)], columns[unsigned(n_drawn)] = columns[unsigned(n_drawn)], column
    return state, column


@step
def set_split(
    nodes: Nodes, at: np.uintp, column: int, threshold: float, missing_right: bool, left: int
) -> None:
    nodes.feature[at], nodes.threshold[at], nodes.left[at] = column, threshold, left
    nodes.missing_right[at], nodes.leaf[at] = missing_right, 0


@step
def set_leaf(
    nodes: Nodes, at: np.uintp, shares: Array, n_mixed: int, total: Array, present: Array, k: int
) -> int:
    """Make a leaf of `k` classes, with a row of `shares` if it is impure. Return the rows used."""
    nodes.feature[at], nodes.threshold[at], nodes.left[at] = 0, np.inf, at
    nodes.missing_right[at], nodes.leaf[at] = False, present[0]
    if k <= 1:
        return n_mixed
    n_classes, node_weight = shares.shape[1], 0.0
    for c in range(k):
        node_weight += total[c]
    for c in range(n_classes):
        shares[n_mixed, c] = 0.0
    for c in range(k):
        shares[n_mixed, present[c]] = total[c] / node_weight
    nodes.leaf[at] = n_classes + n_mixed
    return n_mixed + 1
