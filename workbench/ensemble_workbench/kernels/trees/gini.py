"""Find the split of a sorted node that lowers the Gini impurity most.

Let L_c be the weight of class c on one side and T_c its weight in the node, with the sums l and W.
The impurity falls in proportion to sum_c (W L_c - l T_c)^2 / (l (W - l)), which is the gain here.
"""

import numpy as np

from ...typing import Array
from ..jit import signed, step, unsigned
from .ordering import SortedEntries

TIE_FACTOR = 1 + 1e-12  # gains this close count as equal, and the first one found wins
# Added to the denominator, so that rounding error is no gain when one side has almost no weight.
ROUNDING_FLOOR = 1e-13


@step
def best_gini_cut(
    entries: SortedEntries, start: int, size: int, total: Array, n_classes: int, min_leaf: float,
    best: float, side: Array,
) -> tuple[int, float]:  # fmt: skip
    """The entry after which to cut, and the gain. The entry is -1 if no cut beats `best`.

    The entries before `start` count for the side after the cut. `side` is a work array, one longer
    than the number of classes.
    """
    node_weight, squares = 0.0, 0.0
    for c in range(n_classes):
        node_weight += total[c]
        squares += total[c] * total[c]
        side[c] = 0.0
    floor, second_class_weight = ROUNDING_FLOOR * node_weight * node_weight, total[1]
    cut, side_weight, side_squares, cross_products = -1, 0.0, 0.0, 0.0
    class_weight, previous = 0.0, np.uint32(n_classes)
    for i in range(unsigned(start), unsigned(size - 1)):
        label, weight = entries.label[i], entries.weight[i]
        side_weight += weight
        if n_classes == 2:  # the same formula, simplified so that it needs no array
            side_squares += weight * label
            excess = node_weight * side_squares - side_weight * second_class_weight
            contrast = 2 * (excess * excess)
        else:
            # Within a run of one class its sum stays in a register, as a reload would stall.
            stored = side[unsigned(n_classes if label == previous else label)]
            class_weight = class_weight if label == previous else stored
            side_squares += weight * (2 * class_weight + weight)
            side[label] = class_weight = class_weight + weight
            previous = label
            cross_products += weight * total[label]
            contrast = (
                node_weight * (node_weight * side_squares - 2 * side_weight * cross_products)
                + side_weight * side_weight * squares
            )
        sizes = side_weight * (node_weight - side_weight) + floor
        if (
            contrast > best * sizes
            and entries.rank[i] != entries.rank[i + unsigned(1)]
            and min(side_weight, node_weight - side_weight) >= min_leaf
        ):
            cut, best = signed(i), contrast / sizes * TIE_FACTOR
    return cut, best


@step
def perfect_gain(total: Array, n_classes: int) -> float:
    """The gain from which a split separates two classes completely, so that none is better."""
    return 2 * total[0] * total[1] * (1 - 1e-10) if n_classes == 2 else np.inf
