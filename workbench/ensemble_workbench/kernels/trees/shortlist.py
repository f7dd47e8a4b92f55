"""Rule out nearly all of a column's cuts by their Gini gain in float32, many cuts at a time.

The weights must be whole numbers, so that their sums are exact in any order. The rows between the
remaining cuts are merged into a few `SortedEntries`, in which the exact scan finds the same split
as in all the rows.
"""

import numpy as np

from ...typing import Array
from ..bits import LANES, first_bit
from ..jit import signed, step, unsigned
from ..lanes import at_most, least, load, smaller, spread, store
from .ordering import Node, SortedEntries
from .records import copies_of, label_of, row_of
from .vectors import running_sums, where

MAX_COUNTS = 1 << 16
RULED_OUT = -1
# Rounding moves a cut's contrast, over the node's weight squared, by less than a share of itself
# plus SLACK times that square.
NEARLY, SLACK = np.float32(1 - 5e-4), np.float32(4e-10)
ONE, WIDTH, ZERO = unsigned(1), unsigned(LANES), np.float32(0)


@step
def shortlist_pays(last: int, n_above: int, n_rows: int, n: int, k: int, room: int) -> bool:
    """Whether it takes fewer cycles than to sort the `n_above` of `n_rows` over the lowest rank."""
    n_blocks = (last + LANES - 1) // LANES
    sorting = min(1.5 * n_above, 4.0 * n) + 6 * n * n_above / n_rows + 100
    return 2 * n + n_blocks * (10 * k + 30) < sorting and n_blocks * LANES * (k + 2) <= room


@step
def shortlist(
    rank: Array, f: np.uintp, last: int, records: Array, first: int, node: Node, n: int, k: int,
    node_weight: np.float32, lightest: np.float32, best: float,
    lines: Array, counts: Array, sums: Array, entries: SortedEntries,
) -> int:  # fmt: skip
    """Fill `entries` with the cuts of a column without missing values that might beat `best`.

    The node's `n` records start at `first`.

    Returns the number of entries: 0 if no cut is allowed, and `RULED_OUT` if none is good enough.
    """
    # Each array has a line for each class, with rank 1 first. `sums` has two more.
    line = unsigned((last + LANES - 1) // LANES * LANES)
    sides = unsigned(k) * line
    bounds = sides + line
    # Consecutive additions to one cell stall, so a small histogram is kept in four copies.
    stride = sides if signed(sides) <= min(n, len(counts) // 4) else unsigned(0)
    for cell in range(sides + unsigned(3) * stride):
        counts[cell] = 0
    own_ranks, own_records, fours = rank[f], records[first:], unsigned(n & ~3)
    for c in range(k):
        lines[node.present[c]] = unsigned(c) * line
    for start in range(unsigned(0), fours, unsigned(4)):
        for copy in range(unsigned(4)):
            record = own_records[start + copy]
            cell = lines[label_of(record)] + own_ranks[row_of(record)] - ONE
            counts[cell + copy * stride] += copies_of(record)
    for i in range(fours, unsigned(n)):
        record = own_records[i]
        counts[lines[label_of(record)] + own_ranks[row_of(record)] - ONE] += copies_of(record)
    for cell in range(stride):
        second, third = cell + stride, cell + stride + stride
        counts[cell] += counts[second] + counts[third] + counts[third + stride]

    # Gains are negated here, and divided by the node's weight squared.
    zero, whole, limit = spread(ZERO), spread(node_weight), spread(lightest)
    slack, inverse = spread(SLACK * node_weight * node_weight), 1 / np.float64(node_weight)
    surely, any_allowed = zero, unsigned(0)
    for start in range(unsigned(0), line, WIDTH):
        side = zero
        for c in range(k):
            at = unsigned(c) * line + start
            own = running_sums(load(counts, at)) + spread(sums[at - ONE] if start else ZERO)
            store(sums, at, own)
            side = side + own
        contrast = zero
        for c in range(k):
            share = spread(np.float32(node.total[c] * inverse))
            excess = load(sums, unsigned(c) * line + start) - side * share
            contrast = contrast + excess * excess
        allowed = at_most(limit, side) & at_most(limit, whole - side)
        scale = where(allowed, spread(np.float32(1)) / (side * (side - whole)), zero)
        surely, any_allowed = smaller(surely, (contrast - slack) * scale), any_allowed | allowed
        store(sums, sides + start, side)
        store(sums, bounds + start, where(allowed, (contrast + slack) * scale, whole))
    if not any_allowed:
        return 0

    bar = spread(min(least(surely), np.float32(-best * inverse * inverse)) * NEARLY)
    size, done, previous = unsigned(0), ZERO, unsigned(0)
    for start in range(unsigned(0), line, WIDTH):
        near = at_most(load(sums, bounds + start), bar)
        while near:
            cut = start + unsigned(first_bit(near))
            near &= near - ONE
            if sums[sides + cut] == done:  # no row has this rank, so it repeats the cut before
                continue
            for c in range(k):
                at = unsigned(c) * line
                added = sums[at + cut] - (sums[at + previous] if done else ZERO)
                entries.rank[size], entries.label[size], entries.weight[size] = cut + ONE, c, added
                size += unsigned(added > 0)
            done, previous = sums[sides + cut], cut
            while sums[sides + cut] == done:
                cut += ONE
            # The next rank, without weight, gives the threshold.
            entries.rank[size], entries.label[size], entries.weight[size] = cut + ONE, 0, 0.0
            size += ONE
    return signed(size) if size else RULED_OUT
