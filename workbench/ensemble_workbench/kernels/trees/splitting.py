"""Find one column's candidate split at a node, under each of the splitting criteria."""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..jit import signed, step, unsigned
from .gini import ROUNDING_FLOOR, TIE_FACTOR, best_gini_cut
from .information_gain import best_entropy_cut
from .ordering import Node, SortedEntries
from .ranks import Ranked

# Numba drops the branches that an argument of None rules out, so Gini compiles no other criterion.
GINI, ENTROPY, GAIN_RATIO, RANDOM = None, 1, 2, 3


class Split(NamedTuple):
    gain: float
    column: int  # -1 for no split
    above: int  # the ranks up to this one go right
    below: int  # the node's next rank; the threshold is looked up only for the split that wins
    threshold: float  # unless it was drawn at random
    missing_right: bool
    has_missing: bool
    information: float  # C4.5's split information, the denominator of the gain ratio


@step
def no_split() -> Split:
    return Split(-1.0, -1, 0, 0, 0.0, False, False, 0.0)


@step
def best_split(
    criterion: int | None, column: int, entries: SortedEntries, size: int,
    total: Array, n_classes: int, min_leaf: float, best: Split, work: Array,
) -> Split:  # fmt: skip
    """The best split of a sorted column if it beats `best`, and otherwise `best`."""
    n_missing = 0
    while entries.rank[n_missing] == 0:
        n_missing += 1
    # Try the missing values on the side of the large values, and then on that of the small ones.
    for missing_side in range(2 if n_missing else 1):
        start, information = missing_side * n_missing, 0.0
        if criterion is GINI:
            cut, gain = best_gini_cut(
                entries, start, size, total, n_classes, min_leaf, best.gain, work[0]
            )
        else:
            cut, gain, information = best_entropy_cut(
                entries, start, size, total, n_classes, min_leaf, best.gain, work
            )
        if cut >= 0:
            above, below = signed(entries.rank[cut]), signed(entries.rank[cut + 1])
            best = Split(
                gain, column, above, below, 0.0, missing_side == 0, n_missing > 0, information
            )
    return best


@step
def between_ranks(values: Array, first: int, below: int, above: int) -> float:
    """The threshold between two ranks of the column whose `values` start at `first`."""
    return between(values[unsigned(first + below)], values[unsigned(first + above)])


@step
def between(low: float, high: float) -> float:
    """The threshold between two values. If `high` is NaN, it splits off the missing values."""
    if high != high:
        return np.inf
    # Just above the midpoint, so that a value exactly on it goes left despite rounding errors.
    middle = low * (0.5 - 1e-9) + high * (0.5 + 1e-9)
    return middle if low <= middle < high else low


@step
def random_split(
    ranked: Ranked, column: int, node: Node, n: int, n_classes: int, min_leaf: float,
    fraction: float, missing_right: bool, keys: Array, side: Array,
) -> Split:  # fmt: skip
    """The split at `fraction` of the range of the node's values, with its Gini gain."""
    ranks, first = ranked.rank[unsigned(column)], ranked.offset[column]
    for i in range(n):
        keys[i] = ranks[node.row[i]]
    # Subtracting 1 wraps a missing value's rank of 0 to the maximum, so no branch is needed.
    smallest_key, last_rank, n_missing = np.uint32(2**32 - 1), 0, 0
    for i in range(n):
        smallest_key, last_rank = min(smallest_key, np.uint32(keys[i] - 1)), max(last_rank, keys[i])
        n_missing += keys[i] == 0
    first_rank = signed(smallest_key) + 1
    if first_rank < last_rank:
        low, high = ranked.values[first + last_rank], ranked.values[first + first_rank]
        threshold = low + fraction * (high - low)
        threshold = threshold if threshold < high else low
    elif 0 < n_missing < n:
        threshold, missing_right = np.inf, True
    else:
        return no_split()

    for c in range(n_classes):
        side[c] = 0.0
    above, values = 0, ranked.values[first:]
    for i in range(n):
        over = values[unsigned(keys[i])] > threshold
        above = max(above, keys[i] * over)
        side[node.label[i]] += node.weight[i] * (over | (missing_right & (keys[i] == 0)))
    node_weight, side_weight, contrast = 0.0, 0.0, 0.0
    for c in range(n_classes):
        node_weight += node.total[c]
        side_weight += side[c]
    if min(side_weight, node_weight - side_weight) < min_leaf:
        return no_split()
    for c in range(n_classes):
        excess = node_weight * side[c] - side_weight * node.total[c]
        contrast += excess * excess
    gain = contrast / (
        side_weight * (node_weight - side_weight) + ROUNDING_FLOOR * node_weight * node_weight
    )
    return Split(gain, column, above, 0, threshold, missing_right, n_missing > 0, 0.0)


@step
def record_split(candidates: Array, at: int, split: Split) -> None:
    candidates[at, 0], candidates[at, 1], candidates[at, 2] = split.gain, split.column, split.above
    candidates[at, 3], candidates[at, 4], candidates[at, 5] = (
        split.below,
        split.missing_right,
        split.has_missing,
    )
    candidates[at, 6] = split.information


@step
def best_gain_ratio(candidates: Array, n: int, n_tried: int) -> Split:
    """C4.5's choice: the highest gain ratio among the candidates with at least average gain."""
    average = 0.0
    for at in range(n):
        average += candidates[at, 0] / n_tried
    best, ratio = no_split(), 0.0
    for at in range(n):
        own = candidates[at]
        if own[0] >= average * (1 - 1e-9) and own[0] > ratio * own[6] * TIE_FACTOR * (1 + 1e-9):
            ratio = own[0] / own[6]
            best = Split(
                own[0], int(own[1]), int(own[2]), int(own[3]), 0.0, own[4] > 0, own[5] > 0, own[6]
            )
    return best
