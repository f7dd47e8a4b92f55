"""Sum the packed gradients of a node's rows, for each bin of each column."""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..jit import step, unsigned
from ..prefetch import prefetch
from .layout import GROUP, STRIDE, TILE, WIDE, Binned

AHEAD = 64  # rows between asking memory for a row and using it


class Histograms(NamedTuple):
    """Each thread sums its own rows into `partial`. A leaf keeps the total in `cumulative`.

    Cumulative sums give every split's left side at once, and can be subtracted like plain ones.
    """

    partial: Array  # (threads, bins), laid out by `Binned.start`
    cumulative: Array  # (leaves, bins)
    start: Array  # of each column in `cumulative`, and then the end

    @classmethod
    def empty(cls, binned: Binned, max_leaves: int, n_threads: int) -> "Histograms":
        return cls(
            np.zeros((n_threads, binned.histogram_size + 8), np.int64),
            np.empty((max_leaves, binned.n_bins.sum()), np.int64),
            np.r_[0, binned.n_bins.cumsum()],
        )


@step
def accumulate(binned: Binned, packed: Array, rows: Array, sums: Array) -> None:
    """Fill one thread's partial histograms from `rows`."""
    for column in range(len(binned.start)):
        own = sums[binned.start[column] : binned.start[column] + binned.n_bins[column]]
        for b in range(len(own)):
            own[b] = 0
        if binned.kind[column] == WIDE:
            bins = binned.by_column[column]
            for i in range(len(rows)):
                own[bins[rows[i]]] += packed[rows[i]]
    if len(binned.first_entry):
        _add_sparse(binned, packed, rows, sums)
    width, last = unsigned(binned.tiles.shape[2]), unsigned(len(rows) - 1)
    for t in range(len(binned.tiles)):
        tile, own, n_columns = binned.tiles[t], sums[t * TILE * STRIDE :], binned.n_dense - t * TILE
        for i in range(unsigned(len(rows))):
            coming = unsigned(rows[min(i + unsigned(AHEAD), last)])
            prefetch(tile, coming * width)
            prefetch(packed, coming)
            cells, value = tile[rows[i]], packed[rows[i]]
            for first in range(0, TILE, GROUP):  # the compiler unrolls both loops
                if first < n_columns:
                    for j in range(first, first + GROUP):
                        own[unsigned(j * STRIDE) + cells[j]] += value


@step
def _add_sparse(binned: Binned, packed: Array, rows: Array, sums: Array) -> None:
    """A column's most frequent bin gets what its other bins leave of the rows' total."""
    total, first_entry = 0, binned.first_entry
    for i in range(len(rows)):
        row, value = unsigned(rows[i]), packed[rows[i]]
        total += value
        for entry in range(first_entry[row], first_entry[row + unsigned(1)]):
            sums[binned.entries[entry]] += value
    for column in range(len(binned.start)):
        if binned.kind[column] >= 0:
            own, rest = sums[binned.start[column] :], total
            for b in range(binned.n_bins[column]):
                rest -= own[b]
            own[binned.kind[column]] = rest


@step
def merge(partial: Array, start: int, cumulative: Array) -> None:
    """Add up the threads' partial histograms of one column, as cumulative sums."""
    first = partial[0, start:]
    for thread in range(1, len(partial)):
        other = partial[thread, start:]
        for b in range(len(cumulative)):
            cumulative[b] = first[b] + other[b]
        first = cumulative
    total = 0
    for b in range(len(cumulative)):
        total += first[b]
        cumulative[b] = total
