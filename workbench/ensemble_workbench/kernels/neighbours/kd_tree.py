"""The neighbour search for few dimensions: a k-d tree with two levels, each `LANES` wide.

A leaf holds `LANES` points and a branch holds `LANES` leaves, and each has a bounding box.
Branches, leaves and points are all visited nearest first, until the next is further than the k-th
neighbour.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from ...typing import Array
from ..bits import LANES, first_bit
from ..jit import kernel, step, unsigned
from ..lanes import VECTOR, at_most, in_lanes, lanes, larger, least, load, smaller, spread, store
from .nearest import FAR, DistinctPoints, float32_error, insert_group

AXES = 24  # principal axes that are kept; leaving out the others gives a lower bound


class KDSearch(NamedTuple):
    distinct: DistinctPoints  # in the order of the leaves
    centre: Array
    power: int  # of the Minkowski distance: 1, 2 or 3
    axes: Array | None  # only for the power 2, since a rotation changes the other distances
    unit: float
    leaves: Array  # (leaves, columns, LANES)
    leaf_boxes: Array  # (branches, columns, low and high, LANES)
    branch_boxes: Array

    @classmethod
    def of(cls, distinct: DistinctPoints, power: int) -> "KDSearch":
        centre = distinct.sample(1000).mean(axis=0)
        points32, unit = distinct.shifted(centre)
        axes = None
        if power == 2:
            some = points32[:: max(1, len(points32) // 2000)]
            axes = np.linalg.eigh(some.T @ some)[1][:, ::-1][:, :AXES].copy()
            points32 = points32 @ axes
        points32 = points32.astype(np.float32)
        _tree_order(points32, order := np.arange(len(points32)))
        leaves = in_lanes(points32[order])
        leaf_boxes = in_lanes(np.stack([leaves.min(axis=2), leaves.max(axis=2)], axis=2))
        corners = [leaf_boxes[:, :, 0].min(axis=2), leaf_boxes[:, :, 1].max(axis=2)]
        distinct = distinct._replace(starts=distinct.starts[order], ends=distinct.ends[order])
        branch_boxes = in_lanes(np.stack(corners, axis=2))
        return cls(distinct, centre, power, axes, unit, leaves, leaf_boxes, branch_boxes)

    def search(self, queries: Array, found: Array, distances: Array) -> float:
        """Fill in the neighbours. Return an estimate of the processor cycles that this took."""
        n_columns = queries.shape[1]
        with np.errstate(over="ignore", invalid="ignore"):
            scaled_queries = (queries - self.centre) / self.unit
            lengths = np.abs(scaled_queries).sum(axis=1)
            if self.axes is not None:
                scaled_queries = scaled_queries @ self.axes
        visited, measured = _search(
            self.distinct, self.leaves, self.leaf_boxes, self.branch_boxes, self.unit,
            float32_error(n_columns), self.power, queries, scaled_queries, lengths, found,
            distances,
        )  # fmt: skip
        return visited * (50 + 4 * scaled_queries.shape[1]) + measured * (80 + n_columns)


@kernel
def _tree_order(points32: Array, order: Array) -> None:
    """Order the points into branches and leaves, by halving them along the widest column."""
    keys, ends = np.empty(len(points32), np.float32), np.empty(64, np.int64)
    start, depth, ends[0] = 0, 0, len(points32)  # where each of the enclosing parts ends
    while depth >= 0:
        end = ends[depth]
        if end - start <= LANES:
            start, depth = end, depth - 1
            continue
        widest, most, stride = 0, -1.0, max(1, (end - start) // 48)
        for column in range(points32.shape[1]):
            count, total, squares = 0, 0.0, 0.0
            for at in range(start, end, stride):
                value = np.float64(points32[order[at], column])
                count, total, squares = count + 1, total + value, squares + value * value
            if squares - total * total / count > most:
                widest, most = column, squares - total * total / count
        for at in range(start, end):
            keys[at] = points32[order[at], widest]
        block = LANES * LANES if end - start > LANES * LANES else LANES
        middle = start + (end - start + block - 1) // block // 2 * block
        _partition(keys, order, start, end - 1, middle)
        depth += 1
        ends[depth] = middle


@step
def _partition(keys: Array, order: Array, low: int, high: int, middle: int) -> None:
    """Hoare's quickselect: afterwards, no key before `middle` is larger than one after it."""
    while low < high:
        pivot, i, j = keys[(low + high) // 2], low, high
        while i <= j:
            while keys[unsigned(i)] < pivot:
                i += 1
            while keys[unsigned(j)] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j], order[i], order[j] = keys[j], keys[i], order[j], order[i]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


@kernel
def _search(
    distinct: DistinctPoints, leaves: Array, leaf_boxes: Array, branch_boxes: Array, unit: float,
    error: float, power: int, queries: Array, scaled_queries: Array, lengths: Array,
    found: Array, distances: Array,
) -> tuple[int, int]:  # fmt: skip
    projected_query = np.empty(scaled_queries.shape[1], np.float32)
    to_branch = np.empty(len(branch_boxes) * LANES, np.float32)
    to_leaf, to_point = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    visited = measured = 0
    largest = np.float32(3e38)
    for q in range(len(queries)):
        query, rows, own_distances = queries[q], found[q], distances[q]
        in_range = lengths[q] < FAR
        for column in range(len(projected_query)):
            projected_query[column] = scaled_queries[q, column] if in_range else 0.0
        slack, bound = error * lengths[q] + 1e-15, largest
        for block in range(len(branch_boxes)):
            _to_boxes(branch_boxes, block, projected_query, power, to_branch, block * LANES)
        while True:
            branch = _pop(to_branch, bound)
            if branch < 0:
                break
            if branch >= len(leaf_boxes):
                continue
            _to_boxes(leaf_boxes, branch, projected_query, power, to_leaf, 0)
            unseen_leaves = load(to_leaf, 0)
            while at_most(unseen_leaves, spread(bound)):
                lane, unseen_leaves = _pop_lane(unseen_leaves)
                leaf = branch * LANES + lane
                if leaf >= len(leaves):
                    continue
                _to_points(leaves, leaf, projected_query, power, to_point)
                visited += 1
                unseen_points = load(to_point, 0)
                while at_most(unseen_points, spread(bound)):
                    lane, unseen_points = _pop_lane(unseen_points)
                    if leaf * LANES + lane >= len(distinct.starts):
                        continue
                    insert_group(distinct, leaf * LANES + lane, query, power, rows, own_distances)
                    measured += 1
                    if in_range:
                        radius = _root(own_distances[-1], power) / unit * (1 + error) + slack
                        bound = min(np.float32(radius**power + 1e-36), largest)
    return visited, measured


@step
def _pop(bounds: Array, bound: np.float32) -> int:
    """Remove the smallest of `bounds` and return its position, or -1 if it exceeds `bound`."""
    lowest = load(bounds, 0)
    for start in range(LANES, len(bounds), LANES):
        lowest = smaller(lowest, load(bounds, start))
    if not at_most(lowest, spread(bound)):
        return -1
    lowest, start = spread(least(lowest)), 0
    while not at_most(load(bounds, start), lowest):
        start += LANES
    position: int = start + first_bit(at_most(load(bounds, start), lowest))
    bounds[unsigned(position)] = np.inf
    return position


@step
def _pop_lane(bounds: Any) -> tuple[int, Any]:
    """Like `_pop` in registers: the lane of the smallest bound, and the bounds without it."""
    lane = first_bit(at_most(bounds, spread(least(bounds))))
    return lane, _without(bounds, lane)


@intrinsic
def _without(typing_context: Any, vector: Any, lane: Any) -> Any:
    """`_without(vector, lane)`: the vector with infinity in that lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(LANES)
        bit = builder.shl(word(1), builder.trunc(arguments[1], word))
        mask = builder.bitcast(bit, ir.VectorType(ir.IntType(1), LANES))
        return builder.select(mask, VECTOR([np.inf] * LANES), arguments[0])

    return lanes(lanes, numba.intp), generate


@step
def _to_boxes(
    boxes: Array, block: int, projected_query: Array, power: int, bounds: Array, start: int
) -> None:
    total = zero = spread(0)
    for column in range(len(projected_query)):
        at, own = (
            (block * len(projected_query) + column) * 2 * LANES,
            spread(projected_query[column]),
        )
        difference = larger(larger(load(boxes, at) - own, own - load(boxes, at + LANES)), zero)
        total = _add_power(total, difference, power)
    store(bounds, start, total)


@step
def _to_points(leaves: Array, leaf: int, projected_query: Array, power: int, bounds: Array) -> None:
    total = zero = spread(0)
    for column in range(len(projected_query)):
        difference = load(leaves, (leaf * len(projected_query) + column) * LANES) - spread(
            projected_query[column]
        )
        total = _add_power(
            total, difference if power == 2 else larger(difference, zero - difference), power
        )
    store(bounds, 0, total)


@step
def _add_power(total: Any, difference: Any, power: int) -> Any:
    if power == 2:
        return total + difference * difference
    return total + difference if power == 1 else total + difference * difference * difference


@step
def _root(distances: float, power: int) -> float:
    if power == 2:
        return np.sqrt(distances)
    return distances if power == 1 else np.cbrt(distances)
