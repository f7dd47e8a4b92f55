"""Sort each column once, so that no tree of a pool has to compare values again."""

from typing import NamedTuple

import numpy as np

from ...typing import Array
from ..jit import kernel, signed, step, unsigned

ONE = unsigned(1)
BLOCK = 1024


class Ranked(NamedTuple):
    """A matrix as ranks. Rank 0 is a missing value, rank 1 the column's largest value."""

    order: Array  # (columns, rows); the row at each position of the sorted column
    rank: Array  # (columns, rows); equal values share a rank
    sorted_rank: Array  # (columns, rows); the rank at each position of the sorted column
    sorted_position: Array  # (columns, rows); each row's position in the sorted column
    values: Array  # the value of each rank, column after column
    offset: Array  # (columns + 1,); where each column starts in `values`
    n_lowest: Array  # (columns,); how many rows hold the smallest value

    def columns(self, some: Array) -> "Ranked":
        values = [self.values[self.offset[c] : self.offset[c + 1]] for c in some]
        offset, lowest = np.cumsum([0, *map(len, values)]), self.n_lowest[some]
        order, rank, sorted_rank, sorted_position = (part[some] for part in self[:4])
        return Ranked(
            order, rank, sorted_rank, sorted_position, np.concatenate(values), offset, lowest
        )


def rank_columns(matrix: Array) -> Ranked:
    """Rank a matrix of rows by columns, which may hold NaN."""
    columns = np.array(matrix.T, dtype=np.float64, order="C")
    # 16-bit ranks halve the memory traffic. The 32-bit kernels are compiled only for long tables.
    kind = np.uint16 if len(matrix) < 1 << 16 else np.uint32
    order, rank, sorted_rank, sorted_position = np.empty((4, *columns.shape), kind)
    # NumPy's argsort is ten times slower on repeated values, and orders ties by processor type.
    rest = _rank(columns, np.sort(columns, axis=1), order, rank, sorted_rank, sorted_position)
    return Ranked(order, rank, sorted_rank, sorted_position, *rest)


@kernel
def _rank(
    columns: Array,
    in_order: Array,
    order: Array,
    rank: Array,
    sorted_rank: Array,
    sorted_position: Array,
) -> tuple[Array, Array, Array]:
    """Fill the four arrays of columns by rows, and return the other fields of a `Ranked`."""
    n_columns, n_rows = columns.shape
    values, offset = np.empty(n_columns * (n_rows + 1) + 1), np.empty(n_columns + 1, np.int64)
    n_lowest, next_position = np.empty(n_columns, np.int64), np.empty(n_rows + 2, np.int64)
    offset[0] = 0
    for column in range(n_columns):
        own, last = values[offset[column] :], unsigned(0)
        own[0], next_position[0], previous = np.nan, 0, np.nan
        for position in range(n_rows):
            value = in_order[column, unsigned(n_rows - 1 - position)]
            own[last + ONE], next_position[last + ONE] = (
                value,
                position,
            )  # each rank's first position
            last += unsigned((value == value) & (value != previous))
            sorted_rank[column, position], previous = last, value
        offset[column + 1] = offset[column] + signed(last) + 1
        n_lowest[column] = n_rows - next_position[last]
        for start in range(0, n_rows, BLOCK):
            _search_ranks(own, last, columns[column, start : start + BLOCK], rank[column, start:])
        for row in range(n_rows):
            at = unsigned(next_position[rank[column, row]])
            order[column, at], sorted_position[column, row], next_position[rank[column, row]] = (
                row,
                at,
                at + ONE,
            )
    return values[: offset[n_columns]].copy(), offset, n_lowest


@step
def _search_ranks(values: Array, last: np.uintp, cells: Array, rank: Array) -> None:
    """Find each cell's rank by binary search. All cells advance together, so it has no branch."""
    bit = ONE
    while bit + bit <= last:
        bit += bit
    for i in range(len(cells)):
        rank[i] = 0
    while bit:
        for i in range(len(cells)):
            doubled = unsigned(rank[i]) << ONE
            rank[i] = doubled + unsigned(values[min((doubled + ONE) * bit, last)] >= cells[i])
        bit >>= ONE
    for i in range(len(cells)):
        rank[i] = min(rank[i], last)
