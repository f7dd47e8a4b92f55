"""A first try at the Euclidean search, which settles nearly every query with few decisions.

The points lie in the leaves of a k-d tree, rounded to a grid of 16-bit integers, so that one
instruction measures two columns. A first round visits the few nearest leaves, which gives a bound
on the k-th neighbour's distance. A second visits all the others within that bound, and tightens it.
The points within it are the shortlist, and only they are measured exactly.

A query is left to the other searches if it lies off the grid, or if the grid is too coarse to give
a short list.
"""

from typing import Any, NamedTuple

import numpy as np

from ...typing import Array
from ..bits import LANES, count_bits, first_bit
from ..integer_lanes import add_squared_differences, as_floats, clipped_pairs, repeated
from ..jit import kernel, signed, step, unsigned
from ..lanes import at_most, empty_lanes, in_lanes, load, smaller, spread, store
from .kd_tree import KDSearch
from .nearest import DistinctPoints, insert_group
from .sorting import kth_smallest

MAX_NEIGHBOURS = 24  # with more, the minima of `LANES` lanes give a poor bound
MAX_LISTED = 256
# Queries may lie a little further out than the points. No squared distance reaches 2^30.
POINT_RADIUS, QUERY_RADIUS = 12_000, 20_000
WIDEST = np.float32(2**30)  # so this bound admits every point, but not the padding
BOX_PAIRS = 8  # boxes have twice this many axes; the later axes rule out few leaves
FIRST_LEAVES = 6
BATCH = 16  # queries that take each step together, so that their delays overlap


class Outcome(NamedTuple):
    """Which queries a search has left, and estimates of the processor cycles that it took."""

    unsettled: Array
    on_boxes: int
    on_points: int


class Shortlist(NamedTuple):
    distinct: DistinctPoints  # in the order of the leaves
    centre: Array
    to_grid: Array  # a rotation and a change of scale, to an even number of columns
    leaves: Array  # (leaves, pairs of columns, LANES)
    boxes: Array  # (blocks of leaves, pairs of columns, low and high, LANES)

    @classmethod
    def of(cls, tree: KDSearch) -> "Shortlist":
        assert tree.axes is not None  # the tree is Euclidean
        shifted, unit = tree.distinct.shifted(tree.centre)
        radius = np.sqrt(np.einsum("ij,ij->i", shifted, shifted).max())
        axes = np.linalg.qr(tree.axes, "complete")[0] * (POINT_RADIUS / radius)
        axes = np.hstack([axes, np.zeros((len(axes), len(axes) % 2))])
        points = np.rint(shifted @ axes).astype(np.int16)
        leading = np.ascontiguousarray(points[:, : 2 * BOX_PAIRS].T)
        starts = np.arange(0, len(points), LANES)
        corners = [
            end.reduceat(leading, starts, axis=1).T.copy() for end in (np.minimum, np.maximum)
        ]
        boxes = np.stack([corner.view(np.int32) for corner in corners], axis=2)
        leaves, boxes = (
            in_lanes(pairs.view(np.float32)).view(np.int32)
            for pairs in (points.view(np.int32), boxes)
        )
        return cls(tree.distinct, tree.centre, axes / unit, leaves, boxes)

    def search(self, queries: Array, found: Array, distances: Array) -> Outcome:
        """Fill in the neighbours of the queries that it can settle."""
        with np.errstate(over="ignore", invalid="ignore"):
            placed = (queries - self.centre) @ self.to_grid
            unsettled = ~(np.einsum("ij,ij->i", placed, placed) < QUERY_RADIUS**2)
        placed[unsettled] = 0
        pairs = np.rint(placed, out=placed).astype(np.int16).view(np.int32)
        visited, measured = _search(
            self.distinct, self.leaves, self.boxes, queries, pairs, unsettled, found, distances
        )
        on_points = visited * (8 + 3 * pairs.shape[1]) + measured * (40 + queries.shape[1])
        return Outcome(
            unsettled, 30 * len(queries) * len(self.boxes), on_points + 500 * len(queries)
        )


@kernel
def _search(
    distinct: DistinctPoints, leaves: Array, boxes: Array, queries: Array, pairs: Array,
    unsettled: Array, found: Array, distances: Array,
) -> tuple[int, int]:  # fmt: skip
    n_leaves, n_blocks, k, most = len(leaves), len(boxes), found.shape[1], min(BATCH, len(queries))
    # For each query of a batch: its squared distances to the boxes and to the points of the `kept`
    # leaves, and the least in each lane. A round visits the leaves between `done` and `bound`.
    to_leaf = empty_lanes(most * n_blocks * LANES).reshape(most, n_blocks * LANES)
    to_point = empty_lanes(most * n_leaves * LANES).reshape(most, n_leaves * LANES)
    minima, keys = empty_lanes(most * LANES).reshape(most, LANES), np.empty(LANES, np.float32)
    done, bound = np.empty(most, np.float32), np.empty(most, np.float32)
    kept, n_kept = np.empty((most, n_leaves), np.int64), np.empty(most, np.int64)
    chosen, ordered = np.empty(max(n_leaves, MAX_LISTED), np.int64), np.empty(MAX_LISTED, np.int64)
    masks = np.empty((n_leaves, 2), np.uint64)
    last_leaf, last_block = empty_lanes(2 * LANES), empty_lanes(2 * LANES)
    _pad(last_leaf, len(distinct.starts))
    _pad(last_block, n_leaves)
    # Rounding moves two distances, the k-th and its rival's, each by up to the root of the columns.
    slack, visited, measured = np.float32(2 * np.sqrt(queries.shape[1]) + 1), 0, 0
    for first in range(0, len(queries), BATCH):
        height = min(BATCH, len(queries) - first)
        for i in range(height):
            nearest = _to_leaves(boxes, last_block, pairs[first + i], to_leaf[i])
            store(minima[i], 0, spread(np.inf))
            done[i], bound[i], n_kept[i] = -1, min(kth_smallest(nearest, FIRST_LEAVES), WIDEST), 0
        for is_second in range(2):
            for i in range(height):
                n_chosen = _between(to_leaf[i], n_blocks, done[i], bound[i], masks, chosen)
                n_kept[i] = _visit(
                    leaves, last_leaf, chosen[:n_chosen], pairs[first + i],
                    bound[i] if is_second else WIDEST, minima[i], to_point[i], kept[i],
                    n_kept[i],
                )  # fmt: skip
                visited += n_chosen
            for i in range(height):
                radius = np.sqrt(kth_smallest(load(minima[i], 0), k)) + slack
                done[i], bound[i] = bound[i], min(radius * radius, WIDEST)
        for i in range(height):
            q = first + i
            n_listed = _between(to_point[i], n_kept[i], np.float32(-1), bound[i], masks, chosen)
            if unsettled[q] or n_listed > MAX_LISTED:
                unsettled[q] = True
                continue
            _nearest_first(chosen, n_listed, to_point[i], keys, ordered)
            for place in ordered[:n_listed]:
                group = kept[i, unsigned(place // LANES)] * LANES + place % LANES
                insert_group(distinct, group, queries[q], 2, found[q], distances[q])
            measured += n_listed
    return visited, measured


@step
def _pad(padding: Array, n_items: int) -> None:
    """Fill two `Lanes`: zeros, and infinity where the items leave their last block empty."""
    for at in range(2 * LANES):
        padding[at] = np.inf if at - LANES > (n_items - 1) % LANES else 0.0


@step
def _to_leaves(boxes: Array, padding: Array, query: Array, to_leaf: Array) -> Any:
    """Write the squared distance to each leaf's box, and return the least in each lane."""
    nearest, n_pairs = spread(np.inf), boxes.shape[1]
    for block in range(len(boxes)):
        total = repeated(0)
        for pair in range(n_pairs):
            at, own = (block * n_pairs + pair) * 2 * LANES, repeated(query[pair])
            inside = clipped_pairs(own, load(boxes, at), load(boxes, at + LANES))
            total = add_squared_differences(total, inside, own)
        squares = as_floats(total) + load(padding, LANES * (block == len(boxes) - 1))
        store(to_leaf, block * LANES, squares)
        nearest = smaller(nearest, squares)
    return nearest


@step
def _visit(
    leaves: Array, padding: Array, chosen: Array, query: Array, bound: np.float32, minima: Array,
    to_point: Array, kept: Array, n_kept: int,
) -> int:  # fmt: skip
    """Measure the chosen leaves on the grid, and lower the `minima` of the lanes.

    A leaf with a point within the bound is added to `kept` and `to_point`. Return their new length.
    """
    lowest = load(minima, 0)
    for at in range(len(chosen)):
        leaf, total = chosen[at], repeated(0)
        for pair in range(len(query)):
            points = load(leaves, (leaf * len(query) + pair) * LANES)
            total = add_squared_differences(total, repeated(query[pair]), points)
        squares = as_floats(total) + load(padding, LANES * (leaf == len(leaves) - 1))
        lowest = smaller(lowest, squares)
        store(to_point, n_kept * LANES, squares)
        kept[unsigned(n_kept)] = leaf
        n_kept += at_most(squares, spread(bound)) != 0
    store(minima, 0, lowest)
    return n_kept


@step
def _between(
    values: Array, n_blocks: int, low: np.float32, high: np.float32, masks: Array, chosen: Array
) -> int:
    """Count the values in (low, high], and list their positions if there is room."""
    n_masks = n_chosen = 0
    for block in range(n_blocks):
        some = load(values, block * LANES)
        bits = at_most(some, spread(high)) & ~at_most(some, spread(low))
        masks[unsigned(n_masks), 0], masks[unsigned(n_masks), 1] = bits, block * LANES
        n_masks += bits != 0
        n_chosen += signed(count_bits(bits))
    at = unsigned(0)
    for m in range(n_masks if n_chosen <= len(chosen) else 0):
        bits, start = masks[m, 0], signed(masks[m, 1])
        while bits:
            chosen[at] = start + first_bit(bits)
            bits &= bits - unsigned(1)
            at += unsigned(1)
    return n_chosen


@step
def _nearest_first(chosen: Array, n: int, to_point: Array, keys: Array, ordered: Array) -> None:
    """Sort the first `LANES` of the chosen by counting, so that inserting them moves few."""
    store(keys, 0, spread(np.inf))
    for at in range(min(n, LANES)):
        keys[at] = to_point[unsigned(chosen[at])]
    every, taken = load(keys, 0), unsigned(0)
    for at in range(min(n, LANES)):
        place = unsigned(LANES) - count_bits(at_most(spread(keys[at]), every))
        place += unsigned(first_bit(~taken >> place))
        ordered[place] = chosen[at]
        taken |= unsigned(1) << place
    for at in range(LANES, n):
        ordered[at] = chosen[at]
