"""Grow decision trees with exact splits, sample weights, missing values and feature sampling."""

import numpy as np

from ...typing import Array
from ..bits import LANES
from ..draws import draw, draw_next
from ..jit import kernel, signed, step, unsigned
from .gini import TIE_FACTOR, perfect_gain
from .nodes import Nodes, set_leaf, set_split
from .ordering import MAX_CELLS, PADDING, Node, Scratch, SortedEntries, sort_node
from .ranks import Ranked
from .shortlist import MAX_COUNTS, RULED_OUT, shortlist, shortlist_pays
from .splitting import (
    GAIN_RATIO,
    GINI,
    RANDOM,
    Split,
    best_gain_ratio,
    best_split,
    between,
    no_split,
    random_split,
    record_split,
)
from .subtree import CONTENDER_SIZE, LOADED, MAX_WEIGHT, RANKS, fill_lanes, grow_subtree
from .vectors import MAX_WHOLE, empty_lanes


@kernel
def grow(
    ranked: Ranked, y: Array, weights: Array, n_classes: int,
    max_features: int, max_depth: int, min_leaf: float, seeds: Array, criterion: int | None,
) -> list[tuple[Array, ...]]:  # fmt: skip
    """Grow a tree for each row of `weights`, on the training rows that have positive weight there.

    For each tree, returns the arrays of a `Forest` and the share of the weight that reaches each
    node.
    """
    # One function grows all the trees, because Numba optimises a part again in each of its callers.
    n_columns, n_rows = ranked.rank.shape
    capacity = 2 * min(n_rows, 1 << min(max_depth, 40))
    nodes = Nodes(
        np.empty(capacity, np.uint32), np.empty(capacity), np.empty(capacity, np.bool_),
        np.empty(capacity, np.uint32), np.empty(capacity, np.int32), np.empty(capacity, np.float32),
    )  # fmt: skip
    shares, pending = np.empty((LANES, n_classes)), np.empty((capacity, 4), np.int64)
    rows = np.empty(n_rows + 1, np.uint32)
    room = n_rows + PADDING
    node = Node(
        np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(n_rows),
        np.empty(room, np.int32), np.empty(n_classes), np.empty(n_rows, np.uint32),
    )  # fmt: skip
    room = 2 * n_rows + 1  # a shortlist has up to two entries for each row
    entries = SortedEntries(np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room))
    room = min(MAX_COUNTS, LANES * n_rows)
    counts, sums = np.empty(room, np.int32), empty_lanes(room)
    scratch = Scratch(
        np.empty(n_rows + 1, np.uint32), np.empty(n_rows + LANES, np.int32),
        np.empty(n_rows, np.uint32), np.empty(n_rows // 64 + 1, np.uint64),
        np.empty(n_rows // 64 + 1, np.uint64), np.empty(min(MAX_CELLS, 3 * n_rows)),
    )  # fmt: skip
    present, renumbered = np.empty(n_classes, np.uint32), np.empty(n_classes, np.uint32)
    _clear(scratch.bits, scratch.cells, renumbered)
    work, candidates = np.empty((4, n_classes + 1)), np.empty((n_columns, 7))
    vectors = empty_lanes(signed(RANKS) + n_columns * LANES)
    indices = np.empty(signed(LOADED) + n_columns, np.uint32)
    contenders = empty_lanes(signed(CONTENDER_SIZE) * (2 * n_columns + 1))
    columns = np.empty(n_columns, np.int64)
    # Nodes are visited depth first. So if a column is constant in a node, it is constant in every
    # later node whose rows end no further on, since those are its descendants.
    constant_until = np.empty(n_columns, np.int64)

    lightest = np.float32(np.ceil(max(min_leaf, 1.0)))  # of a leaf, if weights are whole

    trees: list[tuple[Array, ...]] = []
    for t in range(len(seeds)):
        weight, state = weights[t], np.uint64(seeds[t])
        n_used, whole = _list_rows(weight, rows, node.position)
        in_lanes = whole and criterion is GINI
        for column in range(n_columns):
            columns[column], constant_until[column] = column, 0
            indices[LOADED + unsigned(column)] = capacity  # no node's ranks are in the lanes yet
        pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, 0, n_used, max_depth
        n_pending, n_nodes, n_mixed = 1, 1, 0
        while n_pending:
            n_pending -= 1
            at, start, end = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
            levels, n = pending[n_pending, 3], end - start
            if n_mixed + LANES // 2 > len(shares):  # the most that a subtree in lanes can add
                shares, full = np.empty((2 * len(shares), n_classes)), shares
                for i in range(n_mixed):
                    for c in range(n_classes):
                        shares[i, c] = full[i, c]
            node_weight, mixed = _copy_rows(node, rows, start, n, y, weight)
            if in_lanes and mixed and n <= LANES and node_weight <= MAX_WEIGHT:
                nodes.weight[at] = node_weight
                fill_lanes(node.row, n, y, weight, vectors, indices, scratch.key)
                n_nodes, n_mixed, state = grow_subtree(
                    ranked.rank, ranked.values, ranked.offset, nodes, shares, vectors, indices,
                    contenders, node.total, present, pending[n_pending:], columns,
                    at, n, levels, max_features, lightest, n_nodes, n_mixed, state,
                )  # fmt: skip
                continue

            k, node_weight = _count_classes(node, n, present, renumbered, work)
            nodes.weight[at] = node_weight
            best, n_candidates, n_tried = no_split(), 0, 0
            perfect = perfect_gain(node.total, k) if criterion is GINI else np.inf
            for drawn in range(n_columns if k > 1 and levels > 0 else 0):
                # As in scikit-learn, columns beyond max_features are drawn until one can be split.
                if (best.column >= 0 or n_candidates) and (
                    drawn >= max_features or best.gain >= perfect
                ):
                    break
                state, column = draw_next(state, columns, drawn)
                if end <= constant_until[column]:
                    continue
                if criterion == RANDOM:
                    state, random_bits = draw(state, signed(0), signed(1 << 31))
                    own = random_split(
                        ranked, column, node, n, k, min_leaf, random_bits / (1 << 31),
                        random_bits % 2 == 1, scratch.key, work[0],
                    )  # fmt: skip
                    best = own if own.gain > max(best.gain * TIE_FACTOR, -0.5) else best
                    continue
                f = unsigned(column)
                last = ranked.offset[column + 1] - ranked.offset[f] - 1
                if (
                    in_lanes
                    and shortlist_pays(last, n_rows - ranked.n_lowest[f], n_rows, n, k, room)
                    and ranked.sorted_rank[f, 0] != 0
                ):
                    size = shortlist(
                        ranked.rank, f, last, node, n, k, node_weight, lightest, best.gain,
                        counts, sums, entries,
                    )  # fmt: skip
                    if size == RULED_OUT:
                        continue
                else:
                    size = sort_node(ranked, f, last, node, start, n, k, entries, scratch)
                if size == 0 or entries.rank[0] == entries.rank[size - 1]:
                    constant_until[column] = end
                    continue
                best = best_split(
                    criterion, column, entries, size, node.total, k, min_leaf, best, work
                )
                if criterion == GAIN_RATIO:  # the choice needs the best split of every column
                    record_split(candidates, n_candidates, best)
                    n_candidates, n_tried = n_candidates + (best.column >= 0), n_tried + 1
                    best = no_split()
            if criterion == GAIN_RATIO:
                best = best_gain_ratio(candidates, n_candidates, n_tried)

            if best.column < 0:
                n_mixed = set_leaf(nodes, unsigned(at), shares, n_mixed, node.total, present, k)
                continue
            n_left, excess = _partition(ranked.rank, best, node, n, rows, start, scratch.picked)
            missing_right = best.missing_right if best.has_missing else excess > 0
            threshold = best.threshold
            if criterion != RANDOM:
                threshold = between(
                    ranked.values, ranked.offset[best.column], best.below, best.above
                )
            set_split(nodes, unsigned(at), best.column, threshold, missing_right, n_nodes)
            _push(pending, n_pending, n_nodes + 1, start + n_left, end, levels - 1)
            _push(pending, n_pending + 1, n_nodes, start, start + n_left, levels - 1)
            n_pending += 2
            n_nodes += 2

        coverage = np.empty(n_nodes, np.float32)
        for at in range(n_nodes):
            coverage[at] = nodes.weight[at] / nodes.weight[0]
        trees.append((
            nodes.feature[:n_nodes].copy(), nodes.threshold[:n_nodes].copy(),
            nodes.missing_right[:n_nodes].copy(), nodes.left[:n_nodes].copy(),
            nodes.leaf[:n_nodes].copy(), shares[:n_mixed].copy(), coverage,
        ))  # fmt: skip
    return trees


@step
def _clear(bits: Array, cells: Array, renumbered: Array) -> None:
    """Fill with zeros, which compiles faster than `np.zeros` for three types."""
    for i in range(len(bits)):
        bits[i] = 0
    for i in range(len(cells)):
        cells[i] = 0.0
    for i in range(len(renumbered)):
        renumbered[i] = 0


@step
def _list_rows(weight: Array, rows: Array, position: Array) -> tuple[int, bool]:
    """List the rows of positive weight. Return their count, and whether float32 is exact.

    It is if the weights are whole numbers, and neither their sum nor a rank can be too large.
    """
    n_used, total = 0, 0.0
    for row in range(len(weight)):
        used = weight[row] > 0
        rows[unsigned(n_used)], position[row] = row, n_used if used else len(weight)
        n_used += used
    for row in range(len(weight)):
        if weight[row] != np.floor(weight[row]):
            return n_used, False
        total += weight[row]
    return n_used, total < MAX_WHOLE and len(weight) < MAX_WHOLE


@step
def _push(pending: Array, slot: int, at: int, start: int, end: int, levels: int) -> None:
    pending[slot, 0], pending[slot, 1], pending[slot, 2], pending[slot, 3] = at, start, end, levels


@step
def _copy_rows(
    node: Node, rows: Array, start: int, n: int, y: Array, weight: Array
) -> tuple[np.float32, bool]:
    """Copy a node's rows into `node`. Return their weight if whole, and whether classes differ."""
    whole_weight, differences, first = 0, 0, y[rows[unsigned(start)]]
    for i in range(n):
        row = rows[unsigned(start + i)]
        label, own = y[row], weight[row]
        node.row[i], node.label[i], node.weight[i] = row, label, own
        node.copies[i] = copies = signed(own)
        whole_weight += copies
        differences |= label ^ first
    for i in range(n, n + PADDING):
        node.row[i], node.label[i], node.copies[i] = node.row[0], 0, 0
    return np.float32(whole_weight), differences != 0


@step
def _count_classes(
    node: Node, n: int, present: Array, renumbered: Array, sums: Array
) -> tuple[int, np.float32]:
    """Renumber the node's classes and sum their weights. Return their count, and the whole."""
    k, node_weight = 0, np.float32(0)
    for i in range(n):
        label = node.label[i]
        if renumbered[label] == 0:
            present[k] = label
            sums[0, k] = sums[1, k] = sums[2, k] = sums[3, k] = 0.0
            k += 1
            renumbered[label] = k
        node.label[i] = own = unsigned(renumbered[label] - 1)
        sums[unsigned(i & 3), own] += node.weight[i]  # four partial sums avoid a stall
    for c in range(k):
        node.total[c] = (sums[0, c] + sums[1, c]) + (sums[2, c] + sums[3, c])
        node_weight = np.float32(node_weight + node.total[c])
        renumbered[present[c]] = 0
    return k, node_weight


@step
def _partition(
    rank: Array, split: Split, node: Node, n: int,
    rows: Array, start: int, spare: Array,
) -> tuple[int, float]:  # fmt: skip
    """Move the left child's rows to the front. Return their count, and right minus left weight."""
    n_left, n_right, right_excess = 0, 0, 0.0
    for i in range(n):
        row = node.row[i]
        own = rank[unsigned(split.column), row]
        right = (own <= split.above) & (split.missing_right | (own != 0))
        rows[unsigned(start + n_left)] = row
        spare[unsigned(n_right)] = row
        node.position[row] = start + n_left
        n_left += 1 - right
        n_right += right
        right_excess += node.weight[i] * (2 * right - 1)
    for i in range(n_right):
        rows[unsigned(start + n_left + i)], node.position[spare[i]] = spare[i], start + n_left + i
    return n_left, right_excess
