"""The cells of a text file or a sheet, before the table is found among them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ...typing import Array
from ..cells import Cells
from ..cells.texts import Texts, are_filled, to_numpy


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells as text without spaces around them. A line that ends early is padded with blanks.

    Attributes
    ----------
    columns : list of Texts
        The cells of each column.
    lines : ndarray of int
        The line of the file on which each row starts, from 1.
    widths : ndarray of int
        How many cells each row has in the file, blank ones included.
    stored : ndarray of bool or None
        By column and row, the cells in which a workbook holds a number.
    may_have_row_names : bool
        Whether it is written as R writes tables, whose header lacks a cell for the rows' names.
    hides_blanks : bool
        Whether a blank cell leaves no trace, as among runs of spaces.
    """

    columns: list[Texts]
    lines: Array
    widths: Array
    stored: Array | None = None
    may_have_row_names: bool = False
    hides_blanks: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def filled(self) -> Array:
        """By column and row, the cells that are not blank."""
        return np.array([are_filled(column) for column in self.columns]).reshape(-1, len(self))

    @cached_property
    def n_filled(self) -> Array:
        return self.filled.sum(axis=0, dtype=np.int32)

    @cached_property
    def _batch(self) -> Any:
        return pa.record_batch(self.columns, [""] * len(self.columns))

    def numbers(self, rows: Array, column: int) -> Array:
        """Some cells of a column as floats, with NaN for all that are no numbers."""
        stored = None if self.stored is None else self.stored[column, rows]
        return Cells(self.columns[column].take(rows), None, stored, ["number"]).numbers_or_nan()

    def cells(self, rows: Array) -> Array:
        """Some rows as an array of Python strings, by row and column."""
        flat = pa.concat_arrays(self._batch.take(pa.array(rows, pa.int64())).columns)
        return to_numpy(flat).reshape(len(self.columns), len(rows)).T

    def take(self, rows: Array) -> "Grid":
        """Some rows, in rising order."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:  # A slice needs no copy.
            columns = [column.slice(rows[0], len(rows)) for column in self.columns]
        else:
            columns = [column.take(rows) for column in self.columns]
        stored = None if self.stored is None else self.stored[:, rows]
        return replace(
            self, columns=columns, lines=self.lines[rows], widths=self.widths[rows], stored=stored
        )
