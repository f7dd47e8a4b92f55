"""Standardised features, so that no column's unit decides a distance."""

from dataclasses import dataclass

import numpy as np

from ..kernels.jit import Array
from .blocks import blocks
from .rows import Rows

BLOCK_CELLS = 1 << 22


@dataclass(frozen=True, eq=False)
class Scale:
    mean: Array
    factor: Array

    @classmethod
    def learn(cls, rows: Rows, weight: Array) -> "Scale":
        """Weighted statistics of the values that are present."""
        parts = blocks(rows.matrix.shape[1] or 1, len(rows), BLOCK_CELLS)
        mean, spread = np.hstack([_moments(rows.matrix[:, some], weight) for some in parts])
        varies = spread > 1e-12 * np.abs(mean)
        factor = np.divide(1, spread, out=np.zeros_like(mean), where=varies)
        # Scaling the mark of a rare category would let it outweigh every other column.
        factor[rows.schema.indicators] = 1
        return cls(mean, factor)

    @classmethod
    def to_unit_range(cls, rows: Rows) -> "Scale":
        """The smallest value of each column becomes 0, and the largest 1."""
        low, high = (np.nan_to_num(end.reduce(rows.matrix)) for end in (np.fmin, np.fmax))
        return cls(low, np.divide(1, high - low, out=np.zeros_like(low), where=high > low))

    @property
    def spread(self) -> Array:
        return np.divide(1, self.factor, out=np.zeros_like(self.factor), where=self.factor > 0)

    def in_own_units(self) -> "Scale":
        return Scale(self.mean, np.ones_like(self.factor))

    def apply(self, matrix: Array) -> Array:
        """Centred and scaled; a missing value sits at the mean."""
        scaled = matrix - self.mean
        scaled *= self.factor
        scaled[np.isnan(scaled)] = 0
        return scaled

    def fill(self, matrix: Array) -> Array:
        """In its own units, with the mean for each missing value."""
        return np.where(np.isnan(matrix), self.mean, matrix)


def _moments(matrix: Array, weight: Array) -> tuple[Array, Array]:
    present = ~np.isnan(matrix)
    values = np.where(present, matrix, 0)
    total = np.maximum(weight @ present, 1e-300)
    mean = weight @ values / total
    values -= mean
    values *= present
    return mean, np.sqrt(weight @ np.square(values, out=values) / total)
