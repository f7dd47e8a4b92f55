"""Grow decision trees with exact splits, sample weights, missing values and feature sampling."""

import numpy as np

from ...typing import Array
from ..bits import LANES
from ..draws import draw, draw_next
from ..jit import kernel, signed, step, unsigned
from ..lanes import empty_lanes
from .gini import TIE_FACTOR, perfect_gain
from .nodes import Nodes, set_leaf, set_split
from .ordering import MAX_CELLS, Node, Scratch, SortedEntries, sort_node
from .ranks import Ranked
from .records import (
    MAX_POSITION,
    count_copies,
    list_rows,
    partition,
    right_excess,
    sum_weights,
    unpack,
)
from .shortlist import MAX_COUNTS, RULED_OUT, shortlist, shortlist_pays
from .splitting import (
    GAIN_RATIO,
    GINI,
    RANDOM,
    best_gain_ratio,
    best_split,
    between_ranks,
    no_split,
    random_split,
    record_split,
)
from .subtree import CONTENDER_SIZE, LOADED, MAX_WEIGHT, RANKS, fill_lanes, grow_subtree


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
    records, spare = np.empty(n_rows + 1, np.uint64), np.empty(n_rows, np.uint64)
    node = Node(
        np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32), np.empty(n_rows),
        np.empty(n_rows, np.uint32), np.empty(n_classes + 1), np.empty(n_classes + 1, np.uint32),
        np.empty(n_classes, np.uint32),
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
    class_counts, lines = np.empty(4 * n_classes, np.uint32), np.empty(n_classes, np.uint32)
    class_sums = np.empty(4 * n_classes)
    _clear(scratch.bits, scratch.cells, class_counts, class_sums)
    work, candidates = np.empty((4, n_classes + 1)), np.empty((n_columns, 7))
    vectors = empty_lanes(signed(RANKS) + n_columns * LANES)
    indices = np.empty(signed(LOADED) + n_columns, np.uint32)
    contenders = empty_lanes(signed(CONTENDER_SIZE) * (2 * n_columns + 1))
    columns, varying = np.empty(n_columns, np.int64), np.empty(ranked.marks.shape[1], np.uint64)
    # Nodes are visited depth first. So if a column is constant in a node, it is constant in every
    # later node whose rows end no further on, since those are its descendants.
    constant_until = np.empty(n_columns, np.int64)

    lightest = np.float32(np.ceil(max(min_leaf, 1.0)))  # of a leaf, if weights are whole

    free = MAX_POSITION  # so that the first `unpack` clears the positions
    trees: list[tuple[Array, ...]] = []
    for t in range(len(seeds)):
        weight, state = weights[t], np.uint64(seeds[t])
        n_used, whole = list_rows(y, weight, records)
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
            if in_lanes:
                k, node_weight = count_copies(records, start, n, node, class_counts)
            else:
                k, node_weight = sum_weights(records, start, n, weight, node, class_sums)
            nodes.weight[at], unpacked = node_weight, False
            if in_lanes and k > 1 and n <= LANES and node_weight <= MAX_WEIGHT:
                fill_lanes(records, start, n, vectors, indices, scratch.key)
                n_nodes, n_mixed, state = grow_subtree(
                    ranked, nodes, shares, varying, vectors, indices,
                    contenders, node.total, node.present, pending[n_pending:], columns,
                    at, n, levels, max_features, lightest, n_nodes, n_mixed, state,
                )  # fmt: skip
                continue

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
                f = unsigned(column)
                last = ranked.offset[column + 1] - ranked.offset[f] - 1
                listed = (
                    in_lanes
                    and shortlist_pays(last, n_rows - ranked.n_lowest[f], n_rows, n, k, room)
                    and ranked.sorted_rank[f, 0] != 0
                )
                if not (listed or unpacked):
                    free, unpacked = unpack(records, start, n, weight, node, free), True
                if criterion == RANDOM:
                    state, random_bits = draw(state, signed(0), signed(1 << 31))
                    own = random_split(
                        ranked, column, node, n, k, min_leaf, random_bits / (1 << 31),
                        random_bits % 2 == 1, scratch.key, work[0],
                    )  # fmt: skip
                    best = own if own.gain > max(best.gain * TIE_FACTOR, -0.5) else best
                    continue
                if listed:
                    size = shortlist(
                        ranked.rank, f, last, records, start, node, n, k, node_weight, lightest,
                        best.gain, lines, counts, sums, entries,
                    )  # fmt: skip
                    if size == RULED_OUT:
                        continue
                else:
                    size = sort_node(ranked, f, last, node, free - n, n, k, entries, scratch)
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
                n_mixed = set_leaf(
                    nodes, unsigned(at), shares, n_mixed, node.total, node.present, k
                )
                continue
            n_left, right_copies = partition(records, start, n, ranked.rank, best, spare)
            if best.has_missing:
                missing_right = best.missing_right
            elif whole:
                missing_right = 2 * right_copies > signed(node_weight)
            else:
                missing_right = right_excess(node, n, ranked.rank, best) > 0
            threshold = best.threshold
            if criterion != RANDOM:
                threshold = between_ranks(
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
def _clear(bits: Array, cells: Array, counts: Array, sums: Array) -> None:
    """Fill with zeros, which compiles faster than `np.zeros` for each type."""
    for i in range(len(bits)):
        bits[i] = 0
    for i in range(len(cells)):
        cells[i] = 0.0
    for i in range(len(counts)):
        counts[i], sums[i] = 0, 0.0


@step
def _push(pending: Array, slot: int, at: int, start: int, end: int, levels: int) -> None:
    pending[slot, 0], pending[slot, 1], pending[slot, 2], pending[slot, 3] = at, start, end, levels
