"""Sort each column once, so that no tree of a pool has to compare values again."""

from typing import NamedTuple

import numpy as np

from .jit import Array, kernel


class Ranked(NamedTuple):
    """A matrix as ranks. Rank 0 is a missing value, rank 1 the column's largest value."""

    order: Array  # (columns, rows); the row at each position of the sorted column
    rank: Array  # (columns, rows); equal values share a rank
    rising: Array  # (columns, rows); the rank at each position of the sorted column
    place: Array  # (columns, rows); position in the sorted column, unique to the row
    values: Array  # the value of each rank, column after column
    offset: Array  # (columns + 1,); where each column starts in `values`
    n_lowest: Array  # (columns,); how many rows hold the last rank

    def columns(self, some: Array) -> "Ranked":
        values = [self.values[self.offset[c] : self.offset[c + 1]] for c in some]
        offset = np.cumsum([0, *map(len, values)])
        return Ranked(
            *(part[some] for part in self[:4]), np.concatenate(values), offset, self.n_lowest[some]
        )


def rank_columns(matrix: Array) -> Ranked:
    """Rank a matrix of rows by columns, which may hold NaN."""
    columns = np.array(matrix.T, dtype=np.float64, order="C")
    # Half the bytes to fetch. The wider kernels are compiled only when a table needs them.
    kind = np.uint16 if len(matrix) < 1 << 16 else np.uint32
    order = np.argsort(columns, axis=1)[:, ::-1].astype(kind, order="C")
    return Ranked(order, *_rank(columns, order))


@kernel
def _rank(columns: Array, order: Array) -> tuple[Array, ...]:
    n_columns, n_rows = columns.shape
    rank, rising, place = np.empty_like(order), np.empty_like(order), np.empty_like(order)
    values = np.empty(n_columns * (n_rows + 1))
    offset = np.empty(n_columns + 1, np.int64)
    n_lowest = np.empty(n_columns, np.int64)
    at = 0
    for column in range(n_columns):
        offset[column] = at
        values[at] = np.nan
        repeats = 0
        for position in range(n_rows):
            row = order[column, position]
            value = columns[column, row]
            if value == value and value != values[at]:
                at += 1
                values[at] = value
                repeats = 0
            repeats += 1
            rank[column, row] = rising[column, position] = at - offset[column]
            place[column, row] = position
        n_lowest[column] = repeats
        at += 1
    offset[n_columns] = at
    return rank, rising, place, values[:at].copy(), offset, n_lowest
