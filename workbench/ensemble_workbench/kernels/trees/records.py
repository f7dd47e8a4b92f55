"""A tree's list of rows, in which those of each node are contiguous.

A record is a row's number, class and weight in one word. Where weights are whole and columns have
few values, a node is counted, searched and split on its records alone.
"""

import numpy as np

from ...typing import Array
from ..jit import signed, step, unsigned
from .ordering import Node
from .splitting import Split
from .vectors import MAX_WHOLE

MAX_COPIES = (1 << 16) - 1
MAX_POSITION = (1 << 32) - 1
ONE, FOUR, LABEL_SHIFT, COPIES_SHIFT = unsigned(1), unsigned(4), unsigned(32), unsigned(48)


@step
def row_of(record: np.uint64) -> np.uint32:
    return np.uint32(record)


@step
def label_of(record: np.uint64) -> np.uint16:
    return np.uint16(record >> LABEL_SHIFT)


@step
def copies_of(record: np.uint64) -> int:
    """The row's weight, if the tree's weights are whole."""
    return signed(record >> COPIES_SHIFT)


@step
def list_rows(y: Array, weight: Array, records: Array) -> tuple[int, bool]:
    """List the rows of positive weight. Return their count, and whether the weights are whole.

    They count as whole only if they fit a record, and float32 holds their sum and every rank.
    """
    n_used, total, whole = 0, 0, len(weight) < MAX_WHOLE
    for row in range(len(weight)):
        record = unsigned(row) | unsigned(y[row]) << LABEL_SHIFT
        if whole:
            copies = signed(min(weight[row], MAX_COPIES))
            record |= unsigned(copies) << COPIES_SHIFT
            total, whole = total + copies, copies == weight[row]
        records[unsigned(n_used)] = record
        n_used += weight[row] > 0
    return n_used, whole and total < MAX_WHOLE


@step
def count_copies(
    records: Array, start: int, n: int, node: Node, counts: Array
) -> tuple[int, np.float32]:
    """Renumber a node's classes and sum their whole weights. Return their count, and the sum.

    `counts` has four zeros for each class, since consecutive additions to one cell would stall.
    """
    own, k, node_weight, n_classes = records[start:], unsigned(0), 0, len(counts) // 4
    for i in range(n):
        counts[label_of(own[i]) * FOUR + unsigned(i & 3)] += copies_of(own[i])
    for i in range(min(n, n_classes)):
        label, total = unsigned(i if n_classes <= n else label_of(own[i])), 0
        for copy in range(FOUR):
            total += counts[label * FOUR + copy]
            counts[label * FOUR + copy] = 0
        node.present[k], node.total[k] = label, total
        k += unsigned(total > 0)
        node_weight += total
    for c in range(k):
        node.renumbered[node.present[c]] = c
    return signed(k), np.float32(node_weight)


@step
def sum_weights(
    records: Array, start: int, n: int, weight: Array, node: Node, sums: Array
) -> tuple[int, np.float32]:
    """As `count_copies`, for any weights, whose sums are slower and are not exact.

    The classes are numbered in order of appearance. Another order would round differently, and so
    break some ties differently.
    """
    own, k, node_weight, n_classes = records[start:], unsigned(0), np.float32(0), len(sums) // 4
    for i in range(n):
        sums[label_of(own[i]) * FOUR + unsigned(i & 3)] += weight[row_of(own[i])]
    # If the classes are few, count those present, so that the search for them can end early.
    n_present = unsigned(0 if n_classes <= n else n)
    for label in range(unsigned(n_classes if n_classes <= n else 0)):
        n_present += unsigned(_sum_of_four(sums, label * FOUR) > 0)
    for i in range(n):
        label = unsigned(label_of(own[i]))
        total = _sum_of_four(sums, label * FOUR)
        if total > 0:
            for copy in range(FOUR):
                sums[label * FOUR + copy] = 0.0
            node.present[k], node.total[k], node.renumbered[label] = label, total, k
            node_weight = np.float32(node_weight + total)
            k += ONE
            if k == n_present:
                break
    return signed(k), node_weight


@step
def _sum_of_four(sums: Array, at: np.uintp) -> float:
    return float((sums[at] + sums[at + ONE]) + (sums[at + unsigned(2)] + sums[at + unsigned(3)]))


@step
def unpack(records: Array, start: int, n: int, weight: Array, node: Node, free: int) -> int:
    """Copy a node's rows into `node`, with positions from `free` on. Return the next free one."""
    if free + n > MAX_POSITION:
        for i in range(len(node.position)):
            node.position[i] = 0
        free = 1
    own = records[start:]
    for i in range(n):
        row, label = row_of(own[i]), node.renumbered[label_of(own[i])]
        node.row[i], node.label[i], node.weight[i] = row, label, weight[row]
    for i in range(n if n < len(node.position) else 0):  # no filter is needed for all the rows
        node.position[node.row[i]] = free + i
    return free + n


@step
def partition(
    records: Array, start: int, n: int, rank: Array, split: Split, spare: Array
) -> tuple[int, int]:
    """Move the left child's rows to the front. Return their count, and the others' copies."""
    own, ranks = records[start:], rank[unsigned(split.column)]
    low = unsigned(not split.missing_right)  # subtracting 1 wraps a missing value to the left
    span, n_left, right_copies = unsigned(split.above) + ONE - low, unsigned(0), 0
    for i in range(unsigned(n)):
        own[n_left] = spare[i - n_left] = record = own[i]
        n_left += unsigned(ranks[row_of(record)] - low >= span)
    for i in range(unsigned(n) - n_left):
        own[n_left + i] = spare[i]
        right_copies += copies_of(spare[i])
    return signed(n_left), right_copies


@step
def right_excess(node: Node, n: int, rank: Array, split: Split) -> float:
    """The right side's weight less the left's, for an unpacked node without missing values."""
    excess = 0.0
    for i in range(n):
        right = rank[unsigned(split.column), node.row[i]] <= split.above
        excess += node.weight[i] * (2 * right - 1)
    return excess
