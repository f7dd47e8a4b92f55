"""Sort one node's rows by one column, with whichever method is cheapest for that node.

The methods are a histogram, an all-pairs count, a bit set, and filtering the presorted column. All
fill the same `SortedEntries`, so one scan finds the best split after any of them. The loops avoid
data-dependent branches, because a misprediction costs as much as ten entries.
"""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..bits import LANES, count_bits, mask_below
from ..jit import signed, step, unsigned
from .ranks import Ranked

FEW_ROWS = 128  # up to this many rows are sorted by comparing all pairs, with vector instructions
FILTER_RATIO = 4  # filtering a presorted column pays if one row in this many is the node's
MAX_CELLS = 1 << 15  # a histogram too large for the cache is no faster than sorting


class Node(NamedTuple):
    """The node being split. The classes that it holds are renumbered from 0.

    Its rows are copied here only if a column needs sorting.
    """

    row: Array
    label: Array
    weight: Array
    position: Array  # of each table row; the node's are consecutive, and higher than any other's
    total: Array  # weight of each class
    present: Array  # the old number of each class
    renumbered: Array  # the new number of each class that it holds


class SortedEntries(NamedTuple):
    """Entries of (rank, class, weight), sorted by rank. One entry may stand for several rows."""

    rank: Array
    label: Array
    weight: Array


class Scratch(NamedTuple):
    picked: Array
    key: Array
    sorted_position: Array
    bits: Array  # all zero between uses
    before: Array
    cells: Array  # all zero between uses


@step
def sort_node(
    ranked: Ranked, f: np.uintp, last: int, node: Node, start: int, n: int, n_classes: int,
    entries: SortedEntries, scratch: Scratch,
) -> int:  # fmt: skip
    """Fill `entries` from the node's `n` rows, which begin at position `start`. Return their count.

    No split lies beyond column `f`'s smallest value, of rank `last`, so one entry without weight
    stands for all the rows with that value. This makes sparse columns cheap.
    """
    n_cells = (last + 1) * n_classes
    n_rows = ranked.rank.shape[1]
    n_above = n_rows - ranked.n_lowest[f]
    sparse = 3 * ranked.n_lowest[f] > n_rows
    if n == n_rows and 32 * n_cells <= n:  # a row costs a quarter as much to count as to scan
        sparse = 4 * n_above < n_rows
    if (sparse or 2 * n_cells > n) and n_above < FILTER_RATIO * n:
        size = _filter_presorted(ranked, f, n_above, node, start, n, entries, scratch.picked)
        return _append_lowest(entries, size, last, size < n)
    cells, m, low, high = scratch.cells, n, 0, last
    if n > 16 and n_cells <= min(len(cells), 3 * n) and not sparse:
        # Consecutive additions to one cell stall, so a small histogram is kept in four copies.
        stride = n_cells if 32 * n_cells <= min(n, MAX_CELLS) else 0
        if n == n_rows:
            _count_rows(cells, stride, ranked.rank[f], None, node, n, n_classes)
        else:
            _count_rows(cells, stride, ranked.rank[f], node.row, node, n, n_classes)
        for copy in range(1, 4):
            for cell in range(unsigned(stride)):
                at = unsigned(copy * stride) + cell
                cells[cell], cells[at] = cells[cell] + cells[at], 0.0
    else:
        m, low, high = 0, last, 0
        for i in range(n):  # a separate loop, so that the cache misses overlap
            scratch.key[i] = ranked.rank[f, node.row[i]]
        for i in range(n):
            rank = scratch.key[i]
            scratch.key[unsigned(m)] = rank
            scratch.picked[unsigned(m)] = i
            m += rank != last
        for i in range(m):
            low, high = min(low, signed(scratch.key[i])), max(high, signed(scratch.key[i]))
        if m == 0 or (low == high and m == n):
            return 0
        if m <= 16 or (high - low + 1) * n_classes > min(len(cells), 3 * m):
            if m <= FEW_ROWS:
                _sort_few(node, m, entries, scratch)
            else:
                # Without ties the rank equals the sorted position, and it is in the cache already.
                position = ranked.rank if last == n_rows else ranked.sorted_position
                _sort_by_bitset(position, f, node, m, entries, scratch)
            return _append_lowest(entries, m, last, m < n)
        for i in range(m):
            j = scratch.picked[i]
            cells[unsigned((scratch.key[i] - low) * n_classes + node.label[j])] += node.weight[j]
    size = _drain_histogram(cells, low, high, n_classes, entries)
    return _append_lowest(entries, size, last, m < n)


@step
def _count_rows(
    cells: Array, stride: int, rank: Array, rows: Array | None, node: Node, n: int, n_classes: int
) -> None:
    """Add the rows to four histograms in turn, `stride` apart. None stands for the whole table."""
    for start in range(0, n - 3, 4):
        for copy in range(4):
            i = unsigned(start + copy)
            cell = rank[i if rows is None else rows[i]] * n_classes + node.label[i]
            cells[unsigned(cell + copy * stride)] += node.weight[i]
    for i in range(n & ~3, n):
        cell = rank[node.row[i]] * n_classes + node.label[i]
        cells[unsigned(cell + (i & 3) * stride)] += node.weight[i]


@step
def _filter_presorted(
    ranked: Ranked, f: np.uintp, n_above: int, node: Node, start: int, n: int,
    entries: SortedEntries, picked: Array,
) -> int:  # fmt: skip
    """Select the node's rows from the presorted column."""
    if n == len(node.position):  # the node holds every row, as the root does in boosting
        for i in range(n_above):
            row = ranked.order[f, i]
            entries.rank[i] = ranked.sorted_rank[f, i]
            entries.label[i], entries.weight[i] = node.label[row], node.weight[row]
        return n_above
    size = 0
    for i in range(n_above):
        j = unsigned(node.position[ranked.order[f, i]]) - unsigned(start)
        picked[unsigned(size)], entries.rank[unsigned(size)] = j, ranked.sorted_rank[f, i]
        size += j < unsigned(n)
    for i in range(size):
        entries.label[i], entries.weight[i] = node.label[picked[i]], node.weight[picked[i]]
    return size


@step
def _append_lowest(entries: SortedEntries, size: int, last: int, has_lowest: bool) -> int:
    """Add the entry for the column's smallest value, if the node has it. Return the new size."""
    entries.rank[size], entries.label[size], entries.weight[size] = last, 0, 0.0
    return size + has_lowest


@step
def _drain_histogram(
    cells: Array, low: int, high: int, n_classes: int, entries: SortedEntries
) -> int:
    """Move the non-empty cells of a rank-by-class histogram to `entries`, and zero them."""
    size, rank, label = 0, low, 0
    for cell in range((high - low + 1) * n_classes):
        weight = cells[cell]
        cells[cell] = 0.0
        at = unsigned(size)
        entries.rank[at], entries.label[at], entries.weight[at] = rank, label, weight
        size += weight > 0.0
        label += 1
        wrap = label == n_classes
        rank += wrap
        label = 0 if wrap else label
    return size


@step
def _sort_few(node: Node, m: int, entries: SortedEntries, scratch: Scratch) -> None:
    """Sort by counting: an entry's position is the number of keys below its own."""
    key = scratch.key
    for i in range(m):
        key[i] = key[i] * FEW_ROWS + i
    for i in range(LANES):
        key[unsigned(m + i)] = 2**31 - 1
    for i in range(m):
        at = unsigned(0)
        for start in range(0, m, LANES):
            at += count_bits(mask_below(key, start, key[i]))
        j = scratch.picked[i]
        entries.rank[at] = key[i] // FEW_ROWS
        entries.label[at], entries.weight[at] = node.label[j], node.weight[j]


@step
def _sort_by_bitset(
    sorted_position: Array,
    f: np.uintp,
    node: Node,
    m: int,
    entries: SortedEntries,
    scratch: Scratch,
) -> None:
    """Set a bit at each row's position in the sorted column, then count the bits before it."""
    one, bits, before = unsigned(1), scratch.bits, scratch.before
    for i in range(m):
        own = sorted_position[f, node.row[scratch.picked[i]]]
        scratch.sorted_position[i] = own
        bits[unsigned(own >> 6)] |= one << unsigned(own & 63)
    seen = unsigned(0)
    for word in range(len(bits)):
        before[word] = seen
        seen += count_bits(bits[word])
    for i in range(m):
        own, j = scratch.sorted_position[i], scratch.picked[i]
        word = unsigned(own >> 6)
        at = before[word] + count_bits(bits[word] & ((one << unsigned(own & 63)) - one))
        entries.rank[at] = scratch.key[i]
        entries.label[at], entries.weight[at] = node.label[j], node.weight[j]
    for word in range(len(bits)):
        bits[word] = 0
