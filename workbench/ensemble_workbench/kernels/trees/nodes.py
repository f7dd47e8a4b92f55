"""How both growers record a split or a leaf."""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..jit import step


class Nodes(NamedTuple):
    """The tree being grown, as the arrays of a `Forest` and the weight that reaches each node."""

    feature: Array
    threshold: Array
    missing_right: Array
    left: Array
    leaf: Array
    weight: Array


@step
def set_split(
    nodes: Nodes, at: np.uintp, column: int, threshold: float, missing_right: bool, left: int
) -> None:
    nodes.feature[at], nodes.threshold[at], nodes.left[at] = column, threshold, left
    nodes.missing_right[at], nodes.leaf[at] = missing_right, 0


@step
def set_pure_leaf(nodes: Nodes, at: np.uintp, label: int) -> None:
    nodes.feature[at], nodes.threshold[at], nodes.left[at] = 0, np.inf, at
    nodes.missing_right[at], nodes.leaf[at] = False, label


@step
def set_leaf(
    nodes: Nodes, at: np.uintp, shares: Array, n_mixed: int, total: Array, present: Array, k: int
) -> int:
    """Make a leaf of `k` classes, with a row of `shares` if it is impure. Return the rows used."""
    set_pure_leaf(nodes, at, present[0])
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
