"""Sort each column once, so that no tree of a pool has to compare values again."""

from typing import Any, NamedTuple

import numpy as np

from ...typing import Array
from ..jit import kernel, signed, step, unsigned

ONE = unsigned(1)
BLOCK = 1024  # cells whose ranks are searched together
CACHED_CELLS = 1 << 15  # columns are copied and sorted a few at a time, to stay in the cache
WIDE, SPARSE = 64, 0.75  # a matrix is sparse from so many columns, and this share of lowest values


class Ranked(NamedTuple):
    """A matrix as ranks. Rank 0 is a missing value, rank 1 the column's largest value."""

    order: Array  # (columns, rows); the row at each position of the sorted column
    rank: Array  # (columns, rows); equal values share a rank
    sorted_rank: Array  # (columns, rows); the rank at each position of the sorted column
    sorted_position: Array  # (columns, rows); each row's position in the sorted column
    values: Array  # the value of each rank, column after column
    offset: Array  # (columns + 1,); where each column starts in `values`
    n_lowest: Array  # (columns,); how many rows hold the smallest value
    marks: Array  # (rows, words); a bit for each cell without that value; no words unless sparse

    def columns(self, some: Array) -> "Ranked":
        values = [self.values[self.offset[c] : self.offset[c + 1]] for c in some]
        offset, lowest = np.cumsum([0, *map(len, values)]), self.n_lowest[some]
        return _ranked([part[some] for part in self[:4]], values, offset, lowest)


def rank_columns(matrix: Array) -> Ranked:
    """Rank a matrix of rows by columns, which may hold NaN."""
    n_rows, n_columns = matrix.shape
    # 16-bit ranks halve the memory traffic. The 32-bit kernels are compiled only for long tables.
    tables = np.empty((4, n_columns, n_rows), np.uint16 if n_rows < 1 << 16 else np.uint32)
    offset, n_lowest = np.zeros(n_columns + 1, np.int64), np.empty(n_columns, np.int64)
    values, width = [np.empty(0)], max(1, CACHED_CELLS // max(n_rows, 1))
    for start in range(0, n_columns, width):
        some = slice(start, start + width)
        columns = np.array(matrix[:, some].T, dtype=np.float64, order="C")
        # NumPy's argsort is ten times slower on repeated values, and orders ties by processor type.
        in_order = np.sort(columns, axis=1)
        fields = *tables[:, some], offset[start:], n_lowest[some]
        values.append(_rank(columns, in_order, *fields))
    return _ranked(tables, values, offset, n_lowest)


def _ranked(tables: Any, values: list[Array], offset: Array, n_lowest: Array) -> Ranked:
    order, rank, sorted_rank, sorted_position = tables
    n_columns, n_rows = rank.shape
    is_sparse = n_columns >= WIDE and n_lowest.sum() > SPARSE * rank.size
    marks = np.zeros((n_rows, -(-n_columns // 64) if is_sparse else 0), np.uint64)
    if is_sparse:
        _mark(order, n_lowest, marks)
    return Ranked(
        order, rank, sorted_rank, sorted_position, np.concatenate(values), offset, n_lowest, marks
    )


@kernel
def _mark(order: Array, n_lowest: Array, marks: Array) -> None:
    for column in range(len(order)):
        for row in order[column, : len(marks) - n_lowest[column]]:
            marks[row, column >> 6] |= ONE << unsigned(column & 63)


@kernel
def _rank(
    columns: Array, in_order: Array, order: Array, rank: Array, sorted_rank: Array,
    sorted_position: Array, offset: Array, n_lowest: Array,
) -> Array:  # fmt: skip
    """Fill the fields of a `Ranked` for some columns, and return their `values`."""
    n_columns, n_rows = columns.shape
    values = np.empty(n_columns * (n_rows + 1) + 1)
    next_position = np.empty(n_rows + 2, np.int64)  # of each rank in the sorted column
    others = np.empty(n_rows, np.uint32)  # the rows without the smallest value, from the end
    cells, found = np.empty(n_rows), np.empty(n_rows, np.uint32)  # their values and ranks
    for column in range(n_columns):
        own, last = values[offset[column] - offset[0] :], unsigned(0)
        own[0], next_position[0], previous = np.nan, 0, np.nan
        for position in range(n_rows):
            value = in_order[column, unsigned(n_rows - 1 - position)]
            own[last + ONE], next_position[last + ONE] = value, position
            last += unsigned((value == value) & (value != previous))
            sorted_rank[column, position], previous = last, value
        offset[column + 1] = offset[column] + signed(last) + 1
        n_lowest[column] = n_rows - next_position[last]
        # Rows with the smallest value need no search, which makes sparse columns cheap. Every row
        # is written both as one of those and as one of the others, so that the loop has no branch.
        first = at = unsigned(n_rows - 1)
        for back in range(n_rows):
            row = unsigned(n_rows - 1 - back)
            others[first], cells[first] = row, columns[column, row]
            rank[column, row], order[column, at], sorted_position[column, row] = last, row, at
            is_lowest = unsigned(columns[column, row] == own[last])
            first, at = first + is_lowest - ONE, at - is_lowest
        for start in range(signed(first + ONE), n_rows, BLOCK):
            _search_ranks(own, last, cells[start : start + BLOCK], found[start:])
        for i in range(first + ONE, unsigned(n_rows)):
            row, at = others[i], unsigned(next_position[found[i]])
            rank[column, row], order[column, at], sorted_position[column, row] = found[i], row, at
            next_position[found[i]] = at + ONE
    return values[: offset[n_columns] - offset[0]].copy()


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
